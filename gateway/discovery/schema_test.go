package discovery_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tollgate/tollgate/gateway/discovery"
	"github.com/tollgate/tollgate/tools"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newCatalog(schema string) (*tools.Catalog, *tools.Tool) {
	catalog := must(tools.NewCatalog([]tools.Definition{{
		Name: "t", Price: 1, InputSchema: json.RawMessage(schema), Prepare: func(json.RawMessage) (tools.Run, error) { return nil, nil },
	}}))
	return catalog, catalog.All()[0]
}

func isValidAt(document []byte, pointer, arguments string) bool {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(nil)
	if err := compiler.AddResource("test:///document", must(jsonschema.UnmarshalJSON(strings.NewReader(string(document))))); err != nil {
		panic(err)
	}
	return compiler.MustCompile("test:///document#"+pointer).Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(arguments)))) == nil
}

func TestRelocatedSchemaAcceptsTheSameArguments(t *testing.T) {
	for name, c := range map[string]struct{ schema, valid, invalid string }{
		"definitions":   {`{"properties":{"a":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer"}}}`, `{"a":1}`, `{"a":"x"}`},
		"the root":      {`{"properties":{"a":{"$ref":"#"},"n":{"type":"integer"}}}`, `{"a":{"a":{"n":1}}}`, `{"a":{"a":{"n":"x"}}}`},
		"escaped names": {`{"properties":{"a/b ~%":{"$ref":"#/$defs/c~1d%20é"}},"$defs":{"c/d é":{"type":"integer"}}}`, `{"a/b ~%":1}`, `{"a/b ~%":"x"}`},
		"an anchor":     {`{"properties":{"a":{"$ref":"#n"}},"$defs":{"x":{"$anchor":"n","type":"integer"}}}`, `{"a":1}`, `{"a":"x"}`},
		"ids":           {`{"$id":"https://a.example/s","properties":{"a":{"$ref":"n"}},"$defs":{"x":{"$id":"n","$ref":"#/$defs/x","$defs":{"x":{"type":"integer"}}}}}`, `{"a":1}`, `{"a":"x"}`},
		"a dynamic ref": {`{"$dynamicAnchor":"n","properties":{"a":{"$dynamicRef":"#n"}},"additionalProperties":false}`, `{"a":{}}`, `{"a":{"b":1}}`},
		"keyword names": {`{"properties":{"default":{"$ref":"#/$defs/n"},"no":false},"$defs":{"n":{"const":9007199254740993}}}`, `{"default":9007199254740993}`, `{"default":9007199254740992}`},
		"draft 7":       {`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"items":[{"$ref":"#/definitions/n","maximum":0}],"additionalItems":false}},"definitions":{"n":{"type":"integer"}}}`, `{"a":[1]}`, `{"a":[1,2]}`},
		"dependencies":  {`{"$schema":"http://json-schema.org/draft-07/schema#","dependencies":{"a":["b"]}}`, `{"a":1,"b":1}`, `{"a":1}`},
		"draft 4":       {`{"$schema":"http://json-schema.org/draft-04/schema#","properties":{"a":{"minimum":1,"exclusiveMinimum":true}}}`, `{"a":2}`, `{"a":1}`},
	} {
		t.Run(name, func(t *testing.T) {
			catalog, tool := newCatalog(c.schema)
			document := must(io.ReadAll(must(discovery.New(catalog, discovery.Gateway{}).BuildOpenAPI("http://localhost"))))
			if err := must(openapi3.NewLoader().LoadFromData(document)).Validate(t.Context()); err != nil {
				t.Fatal(err)
			}
			var bazaar struct{ Schema json.RawMessage }
			if err := json.Unmarshal(must(discovery.BuildBazaarVariants(tool, discovery.ByPath))[0], &bazaar); err != nil {
				t.Fatal(err)
			}
			for pointer, text := range map[string][]byte{
				"": tool.InputSchema, "/properties/input/properties/body": bazaar.Schema,
				"/paths/~1tools~1t~1call/post/requestBody/content/application~1json/schema": document,
			} {
				if valid, invalid := isValidAt(text, pointer, c.valid), isValidAt(text, pointer, c.invalid); !valid || invalid {
					t.Errorf("at %q, valid arguments accepted = %t, invalid arguments accepted = %t", pointer, valid, invalid)
				}
			}
		})
	}
}

func TestArgumentListFollowsReferencesAndIsBounded(t *testing.T) {
	_, tool := newCatalog(`{"allOf":[{"$ref":"#/$defs/base"},{"required":["side"]}],"properties":{"legs":{"type":"array","items":{"$ref":"#/$defs/leg"}}},
		"$defs":{"base":{"properties":{"side":{"type":"string","enum":["buy","sell"],"description":"Which way"}}},
		"leg":{"type":"object","required":["size"],"properties":{"size":{"type":"integer","minimum":2}}}}}`)
	schema := must(discovery.ParseSchema(tool))
	const expected = `[{side string Which way true [{one of buy, sell}]} {legs array of object  false []} {legs[].size integer  true [{at least 2}]}]`
	if actual := fmt.Sprint(schema.ListArguments()); actual != expected {
		t.Errorf("the arguments are %s", actual)
	}
	if actual := string(schema.BuildExample()); actual != `{"side":"buy"}` {
		t.Errorf("the example is %s", actual)
	}

	_, tool = newCatalog(`{"required":["a","b","c","d"],"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"},"c":{"$ref":"#"},"d":{"$ref":"#"}}}`)
	schema = must(discovery.ParseSchema(tool))
	if rowCount, example := len(schema.ListArguments()), schema.BuildExample(); rowCount != 200 || !json.Valid(example) {
		t.Errorf("a recursive schema has %d rows and the example %s", rowCount, example)
	}
}
