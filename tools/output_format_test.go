package tools_test

import (
	"testing"

	"github.com/tollgate/tollgate/tools"
)

func TestClassifyOutput(t *testing.T) {
	for _, c := range []struct {
		contentType, body string
		expected          tools.OutputFormat
	}{
		{"application/json", "", tools.FormatEmpty},
		{"Application/JSON; charset=utf-8", `{"a":1,"a":2}`, tools.FormatJSON},
		{"application/problem+json", `1`, tools.FormatJSON},
		{"application/x-ndjson", "{}\n{}\n", tools.FormatText},
		{"text/plain; name=a.json", `{}`, tools.FormatText},
		{"application/json", "\"\xe9\"", tools.FormatBinary},
	} {
		if actual := tools.ClassifyOutput(c.contentType, []byte(c.body)); actual != c.expected {
			t.Errorf("%s %q: got %d, expected %d", c.contentType, c.body, actual, c.expected)
		}
	}
}
