package tools

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"pgregory.net/rapid"
)

var (
	sampleKeys    = []string{"a", "b", "c", "ab", "é"}
	sampleNumbers = []string{"0", "-0.0", "1", "1.0", "10e-1", "2", "3", "-1", "0.5", "1.5", "6", "1e2", "1e-2", "1e400", "36893488147419103230"}
	sampleScalars = append([]string{"null", "true", "false", `""`, `"a"`, `"\u0061"`, `"b"`, `"ab"`, `"é\n"`, `"1"`, `"2027-01-07"`, `"("`}, sampleNumbers...)
	sampleDrafts  = []string{
		"https://json-schema.org/draft/2020-12/schema", "https://json-schema.org/draft/2020-12/schema",
		"https://json-schema.org/draft/2019-09/schema", "http://json-schema.org/draft-07/schema#",
	}
)

func drawOneOf(t *rapid.T, choices ...string) string {
	return rapid.SampledFrom(choices).Draw(t, "choice")
}

func drawList(t *rapid.T, minCount, maxCount int, drawItem func() string) string {
	items := make([]string, rapid.IntRange(minCount, maxCount).Draw(t, "count"))
	for index := range items {
		items[index] = drawItem()
	}
	return "[" + strings.Join(items, ",") + "]"
}

func drawKeys(t *rapid.T, keys []string) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 0, min(4, len(keys)), rapid.ID).Draw(t, "keys")
}

func drawObject(t *rapid.T, keys []string, drawMember func() string) string {
	var members []string
	for _, key := range drawKeys(t, keys) {
		members = append(members, fmt.Sprintf("%q: %s", key, drawMember()))
	}
	return "{" + strings.Join(members, " , ") + "}"
}

func drawValue(t *rapid.T, depth int) string {
	drawChild := func() string { return drawValue(t, depth-1) }
	switch shape := rapid.IntRange(0, 3).Draw(t, "shape"); {
	case depth > 0 && shape == 0:
		return drawObject(t, sampleKeys, drawChild)
	case depth > 0 && shape == 1:
		return drawList(t, 0, 4, drawChild)
	}
	return drawOneOf(t, sampleScalars...)
}

var sampleKeywords = strings.Fields(`type const enum format $ref $ref not allOf anyOf oneOf if then else
	properties properties patternProperties additionalProperties propertyNames required minProperties maxProperties
	dependencies dependentRequired dependentSchemas unevaluatedProperties
	items items prefixItems additionalItems contains minContains maxContains minItems maxItems uniqueItems unevaluatedItems
	minLength maxLength pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`)

func drawSchema(t *rapid.T, draft string, depth int) string {
	if depth == 0 {
		return drawOneOf(t, "true", "false", `{"type":"integer"}`, `{"$ref":"#/$defs/x"}`, `{"$ref":"#/$defs/y"}`, `{"const":"a"}`, `{"enum":[1,"b"]}`)
	}
	drawChild := func() string { return drawSchema(t, draft, rapid.IntRange(0, depth-1).Draw(t, "depth")) }
	drawNames := func() string {
		names, _ := json.Marshal(append([]string{}, drawKeys(t, sampleKeys)...))
		return string(names)
	}
	drawBranch := func() string {
		if rapid.Bool().Draw(t, "discriminated") {
			return fmt.Sprintf(`{"properties":{"a":{"const":%s},"b":%s}}`, drawOneOf(t, sampleScalars...), drawChild())
		}
		return drawChild()
	}
	var members []string
	for _, keyword := range drawKeys(t, sampleKeywords) {
		var text string
		switch keyword {
		case "type":
			text = drawOneOf(t, `"object"`, `"array"`, `"string"`, `"number"`, `["integer","null"]`, `["boolean","object","array"]`)
		case "const":
			text = drawValue(t, 1)
		case "enum":
			text = `["z",` + drawValue(t, 2) + `]`
		case "format":
			text = drawOneOf(t, `"date"`, `"regex"`)
		case "$ref":
			text = drawOneOf(t, `"#"`, `"#/$defs/x"`, `"#/$defs/y"`)
		case "allOf":
			text = drawList(t, 1, 3, drawChild)
		case "anyOf", "oneOf":
			text = drawList(t, 1, 6, drawBranch)
		case "prefixItems":
			text = drawList(t, 1, 2, drawChild)
		case "properties", "dependentSchemas":
			text = drawObject(t, sampleKeys, drawChild)
		case "patternProperties":
			text = drawObject(t, []string{"^a", "b$", "^.$"}, drawChild)
		case "required":
			text = drawNames()
		case "dependentRequired":
			text = drawObject(t, sampleKeys, drawNames)
		case "dependencies":
			text = drawObject(t, sampleKeys, func() string { return drawOneOf(t, drawNames(), drawChild()) })
		case "minProperties", "maxProperties", "minContains", "maxContains", "minItems", "maxItems", "minLength", "maxLength":
			text = drawOneOf(t, "0", "1", "2", "3")
		case "uniqueItems":
			text = "true"
		case "pattern":
			text = drawOneOf(t, `"^a"`, `"b$"`, `"^[0-9-]+$"`, `"^.?$"`)
		case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
			text = drawOneOf(t, sampleNumbers...)
		case "multipleOf":
			text = drawOneOf(t, "2", "3", "0.5", "0.01", "1e2", "18446744073709551615")
		default:
			text = drawChild()
			if keyword == "items" && !strings.Contains(draft, "2020") && rapid.Bool().Draw(t, "tuple") {
				text = drawList(t, 1, 2, drawChild)
			}
		}
		members = append(members, fmt.Sprintf("%q:%s", keyword, text))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// listLibraryErrors formats the library's violations. A violation that it reaches by two paths is listed once.
func listLibraryErrors(err error, arguments any) (validationErrors ValidationErrors, hasCycle bool) {
	root, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return nil, false
	}
	var violations []*jsonschema.ValidationError
	for pending := []*jsonschema.ValidationError{root}; len(pending) > 0; pending = pending[1:] {
		switch violation := pending[0]; violation.ErrorKind.(type) {
		case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
			pending = append(pending, violation.Causes...)
		case *kind.RefCycle:
			hasCycle = true
		default:
			violations = append(violations, collectFirstViolations(nil, violation)...)
		}
	}
	slices.SortFunc(violations, compareViolations)
	violations = slices.CompactFunc(violations, func(left, right *jsonschema.ValidationError) bool { return compareViolations(left, right) == 0 })
	for _, violation := range violations {
		validationErrors = append(validationErrors, convertViolation(violation.ErrorKind, resolvePath(arguments, violation.InstanceLocation))...)
	}
	return validationErrors.truncate(), hasCycle
}

type failureReporter interface{ Fatalf(string, ...any) }

// compareWithLibrary fails unless PrepareJob and the library return the same errors for each body.
func compareWithLibrary(t failureReporter, schema string, bodies ...string) {
	parse := func(text string) any {
		parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatalf("parse %s: %v", text, err)
		}
		return parsed
	}
	tool, err := newTool(Definition{Name: "sample", InputSchema: []byte(schema), Prepare: func(json.RawMessage) (Run, error) { return nil, nil }})
	if err != nil {
		t.Fatalf("compile %s: %v", schema, err)
	}
	compiler, err := NewSchemaCompiler(parse(schema))
	if err != nil {
		t.Fatalf("compile %s: %v", schema, err)
	}
	reference := compiler.MustCompile(SchemaURL)
	for _, body := range bodies {
		_, actualErr := tool.PrepareJob(context.Background(), []byte(body))
		expectedErr := reference.Validate(parse(body))
		if (actualErr == nil) != (expectedErr == nil) {
			t.Fatalf("schema %s\nbody %s\nactual %v\nexpected %v", schema, body, actualErr, expectedErr)
		}
		actual, _ := errors.AsType[ValidationErrors](actualErr)
		expected, hasCycle := listLibraryErrors(expectedErr, parse(body))
		// The message for a reference cycle is not the library's, which quotes internal URLs.
		if !hasCycle && !reflect.DeepEqual(actual, expected) {
			t.Fatalf("schema %s\nbody %s\nactual   %#v\nexpected %#v", schema, body, actual, expected)
		}
	}
}

func compareRandomSchema(t *rapid.T) {
	draft := drawOneOf(t, sampleDrafts...)
	schema := fmt.Sprintf(`{"$schema":%q,"additionalProperties":%s,"$defs":{"x":%s,"y":%s}}`,
		draft, drawSchema(t, draft, 3), drawSchema(t, draft, 2), drawSchema(t, draft, 1))
	bodies := make([]string, 10)
	for index := range bodies {
		bodies[index] = fmt.Sprintf(`{"a":%s,"b":%s}`, drawValue(t, 3), drawValue(t, 1))
	}
	compareWithLibrary(t, schema, bodies...)
}

func TestRandomSchemaErrorsMatchTheLibrary(t *testing.T) {
	for _, seed := range []string{"402", "40200", "4020000"} {
		if err := flag.Set("rapid.seed", seed); err != nil {
			t.Fatal(err)
		}
		rapid.Check(t, compareRandomSchema)
	}
}

func FuzzSchemasAgainstLibrary(f *testing.F) {
	f.Add([]byte(strings.Repeat("\x9d\x37\xc4\x1b\x62\xf0\x58", 4000)))
	f.Fuzz(rapid.MakeFuzz(compareRandomSchema))
}

func TestDynamicReferenceErrorsMatchTheLibrary(t *testing.T) {
	trees := []string{`{"children":[{"data":1}]}`, `{"children":[{"children":[{"daat":1}]}]}`, `{"children":[7]}`}
	compareWithLibrary(t, `{"$id":"https://example.com/strict","$dynamicAnchor":"node","$ref":"tree","unevaluatedProperties":false,
		"$defs":{"tree":{"$id":"tree","$dynamicAnchor":"node","type":"object","properties":{"data":true,"children":{"items":{"$dynamicRef":"#node"}}}}}}`, trees...)
	compareWithLibrary(t, `{"$schema":"https://json-schema.org/draft/2019-09/schema","$id":"https://example.com/strict","$recursiveAnchor":true,"$ref":"tree","unevaluatedProperties":false,
		"$defs":{"tree":{"$id":"tree","$recursiveAnchor":true,"type":"object","properties":{"data":true,"children":{"items":{"$recursiveRef":"#"}}}}}}`, trees...)
	// No keyword refers to "override" statically.
	compareWithLibrary(t, `{"$id":"https://example.com/root","$ref":"list","$defs":{"override":{"$dynamicAnchor":"item","type":"string"},
		"list":{"$id":"list","additionalProperties":{"$dynamicRef":"#item"},"$defs":{"default":{"$dynamicAnchor":"item"}}}}}`, `{"a":"x"}`, `{"a":1}`)
	for _, draft := range append(sampleDrafts[1:], "http://json-schema.org/draft-04/schema#") {
		compareWithLibrary(t, fmt.Sprintf(`{"$ref":%q}`, draft),
			`{"properties":{"a":{"items":{"type":"string"}}}}`, `{"properties":{"a":{"not":{"minLength":-1}}}}`, `{"pattern":"("}`)
	}
}

func TestTruncatedMessagesMatchTheLibrary(t *testing.T) {
	long := strings.Repeat("é", 2000)
	var numbers, names []string
	for index := range 1500 {
		numbers, names = append(numbers, fmt.Sprint(index)), append(names, fmt.Sprintf(`"n%d"`, index))
	}
	numberList, nameList := "["+strings.Join(numbers, ",")+"]", "["+strings.Join(names, ",")+"]"
	compareWithLibrary(t, fmt.Sprintf(`{"propertyNames":{"maxLength":9},"dependentRequired":{"a":%[3]s},"additionalProperties":false,"properties":{
		"a":{"enum":%[1]s},"b":{"const":%[2]q},"c":{"enum":[%[2]q,1]},"d":{"pattern":%[2]q},"e":{"contains":true,"maxContains":1200,"minContains":2000},"f":{"required":%[3]s}}}`,
		numberList, long, nameList), fmt.Sprintf(`{"a":-1,"b":1,"c":2,"d":"","e":%s,"f":{},%q:1}`, numberList, long))
}
