package tools_test

import (
	"testing"

	"github.com/tollgate/tollgate/tools"
)

func TestCaseVariantOfADeclaredKeyIsRejected(t *testing.T) {
	tool := newTool(t, tools.Definition{InputSchema: []byte(`{
		"properties": {
			"text": {"maxLength": 3},
			"rows": {"prefixItems": [true], "items": {"$ref": "#/$defs/row"}},
			"either": {"anyOf": [{"properties": {"id": true}}, {"properties": {"ID": true}}, true]},
			"guarded": {"not": {"required": ["admin"]}},
			"byName": {"patternProperties": {"^x": {"$ref": "#/$defs/row"}}, "additionalProperties": {"properties": {"text": true}}},
			"labels": {"type": "object"}
		},
		"$defs": {"row": {"properties": {"kind": {"const": "a"}}}}}`)})
	for body, expected := range map[string]string{
		`{"text":"a","TEXT":"too long"}`:                  `Invalid argument TEXT: must be spelled "text", in that letter case`,
		`{"rows":[{"Kind":1},{"kind":"a"},{"Kind":1}]}`:   `Invalid argument rows[2].Kind: must be spelled "kind", in that letter case`,
		`{"rows":[1,{"\u212aind":1}]}`:                    "Invalid argument rows[1].\u212aind: must be spelled \"kind\", in that letter case",
		`{"either":{"Id":1}}`:                             `Invalid argument either.Id: must be spelled "ID", in that letter case`,
		`{"guarded":{"Admin":true}}`:                      `Invalid argument guarded.Admin: must be spelled "admin", in that letter case`,
		`{"byName":{"x":{"Text":1},"y":{"Text":1}}}`:      `Invalid argument byName.y.Text: must be spelled "text", in that letter case`,
		`{"labels":{"Kind":1},"byName":{"x":{"Kind":1}}}`: `Invalid argument byName.x.Kind: must be spelled "kind", in that letter case`,
	} {
		if validationErrors := requireValidationErrors(t, tool, body); len(validationErrors) != 1 || validationErrors.Error() != expected {
			t.Errorf("%s: actual %#v, expected %q", body, validationErrors, expected)
		}
	}
	for _, body := range []string{`{"either":{"id":1,"ID":2}}`, `{"labels":{"Text":1,"KIND":2}}`, `{"Kind":1,"other":{"TEXT":1}}`} {
		if actual := getReceivedArguments(t, tool, body); actual != body {
			t.Errorf("actual %s, expected %s", actual, body)
		}
	}
}
