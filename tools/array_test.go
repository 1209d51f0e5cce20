package tools_test

import (
	"context"
	"flag"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/tools"
)

func TestArrayValidationMatchesTheLibrary(t *testing.T) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	parse := func(text string) any {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	const draft7 = `"$schema":"http://json-schema.org/draft-07/schema#",`
	for _, c := range [][2]string{
		{"", `{"items":{"type":"integer"}}`},
		{"", `{"items":false}`},
		{"", `{"prefixItems":[{"type":"string"}],"items":{"type":"integer"}}`},
		{"", `{"items":{"type":"integer"},"unevaluatedItems":false}`},
		{"", `{"anyOf":[{"items":{"type":"integer"}},{"maxItems":1}],"unevaluatedItems":false}`},
		{"", `{"oneOf":[{"items":{"type":"integer"}},{"items":{"type":["integer","string"]}}]}`},
		{"", `{"type":["array","integer"],"items":{"$ref":"#/properties/a"}}`},
		{draft7, `{"items":{"type":"integer"}}`},
		{draft7, `{"items":{"type":"integer"},"additionalItems":false}`},
		{draft7, `{"items":[{"type":"string"}],"additionalItems":{"type":"integer"}}`},
	} {
		schema := `{` + c[0] + `"properties":{"a":` + c[1] + `}}`
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("test:///s", parse(schema)); err != nil {
			t.Fatal(err)
		}
		reference, tool := compiler.MustCompile("test:///s"), newTool(t, tools.Definition{InputSchema: []byte(schema)})
		rapid.Check(t, func(r *rapid.T) {
			items := rapid.SliceOfN(rapid.SampledFrom([]string{`1`, `2`, `"x"`, `[1]`, `["x"]`}), 0, 3).Draw(r, "items")
			body := `{"a":[` + strings.Join(items, ",") + `]}`
			_, got := tool.PrepareJob(context.Background(), []byte(body))
			if expected := reference.Validate(parse(body)); (got == nil) != (expected == nil) {
				r.Fatalf("%s under %s: got %v, expected %v", body, schema, got, expected)
			}
		})
	}
}

func TestInvalidItemIsReportedAtALargeIndex(t *testing.T) {
	tool := newTool(t, tools.Definition{InputSchema: []byte(orderSchema)})
	got := requireValidationErrors(t, tool, `{"symbol":"A","equity":1,"bars":[`+strings.Repeat(`{"close":1},`, 1000)+`{}]}`).Error()
	if expected := "Missing required argument: bars[1000].close"; got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}
