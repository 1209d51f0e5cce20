package queryparams_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/gateway/queryparams"
)

func TestParseReportsTheInvalidParameter(t *testing.T) {
	for _, c := range []struct{ query, expected, expectedStrict string }{
		{"limit=7", "7 <nil>", "7 <nil>"},
		{"limit=", "1 <nil>", "1 <nil>"},
		{"limit=7&other=1", "7 <nil>", "1 Invalid other: the parameters are limit"},
		{"limit=7&limit=8", "1 Invalid limit: it is given more than once", "1 Invalid limit: it is given more than once"},
		{"limit=x", "0 Invalid limit: ", "0 Invalid limit: "},
		{"limit=%zz", "1 Invalid query: ", "1 Invalid query: "},
	} {
		assertResult := func(parse func(queryparams.Parsers, string) error, expected string) {
			limit := 1
			err := parse(queryparams.Parsers{"limit": queryparams.Into(&limit, strconv.Atoi)}, c.query)
			if actual := fmt.Sprint(limit, " ", err); !strings.HasPrefix(actual, expected) {
				t.Errorf("%s: result is %q, expected %q", c.query, actual, expected)
			}
		}
		assertResult(queryparams.Parsers.Parse, c.expected)
		assertResult(queryparams.Parsers.ParseStrict, c.expectedStrict)
	}
}
