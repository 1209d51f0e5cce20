package tools_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/internal/allocation"
)

const megabyte = 1 << 20

func joinRange(count int, format string) string {
	items := make([]string, count)
	for index := range items {
		items[index] = fmt.Sprintf(format, index)
	}
	return strings.Join(items, ",")
}

// repeatItem returns an array of about byteCount bytes.
func repeatItem(item string, byteCount int) string {
	return "[" + strings.Repeat(item+",", byteCount/(len(item)+1)) + item + "]"
}

func nestValue(prefix, innermost, suffix string, depth int) string {
	return strings.Repeat(prefix, depth) + innermost + strings.Repeat(suffix, depth)
}

// buildFilterSchema returns the union that the OpenAPI import writes for a discriminator.
func buildFilterSchema(unionKeyword string) string {
	group := func(operator string) string {
		return `{"type":"object","required":["op","args"],"properties":{"op":{"enum":["` + operator + `"]},"args":{"type":"array","items":{"$ref":"#/$defs/Filter"}}}}`
	}
	return `{"properties":{"v":{"$ref":"#/$defs/Filter"}},"$defs":{"Filter":{"` + unionKeyword + `":[` + group("and") + "," + group("or") + "," + group("not") +
		`,{"type":"object","required":["field"],"properties":{"op":{"enum":["term"]},"field":{"type":"string"}}}]}}}`
}

func buildFilter(innermost string, depth int) string {
	return nestValue(`{"op":"not","args":[`, innermost, `]}`, depth)
}

const filterTerm = `{"op":"term","field":"x"}`

// buildRecursiveSchema applies node to the argument v. In node, SELF is a recursive reference.
func buildRecursiveSchema(node string) string {
	return strings.ReplaceAll(`{"properties":{"v":SELF},"$defs":{"node":`+node+`}}`, "SELF", `{"$ref":"#/$defs/node"}`)
}

func buildValueSchema(schema string) string { return `{"properties":{"v":` + schema + `}}` }

// buildDoublingSchema applies its last definition 2^levelCount times to the argument v.
func buildDoublingSchema(levelCount int) string {
	var definitions string
	for level := range levelCount {
		definitions += fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%[2]d"},{"$ref":"#/$defs/d%[2]d"}]},`, level, level+1)
	}
	return fmt.Sprintf(`{"properties":{"v":{"$ref":"#/$defs/d0"}},"$defs":{%s"d%d":{"type":"integer"}}}`, definitions, levelCount)
}

// costlyCase is an argument v that is expensive for a naive validator.
type costlyCase struct {
	name, schema, value string
	// expectedType is the type of the first error, or empty for valid input.
	expectedType string
	coerceTypes  bool
}

func (c costlyCase) build(t testing.TB) (*tools.Tool, []byte) {
	return newTool(t, tools.Definition{InputSchema: []byte(c.schema), CoerceTypes: c.coerceTypes}), []byte(`{"v":` + c.value + `}`)
}

// listCostlyCases makes most values about byteCount long.
func listCostlyCases(byteCount int) []costlyCase {
	const draft7 = `{"$schema":"http://json-schema.org/draft-07/schema#",`
	enumSchema := buildValueSchema(`{"items":{"enum":[` + joinRange(100, "%d") + `]}}`)
	// Only the innermost value distinguishes these branches.
	chain := nestValue(`{"a":`, "1", "}", 29)
	chains, branch := repeatItem(chain, byteCount), `{"items":SELF,"properties":{"a":SELF}}`
	failsLast := `{"allOf":[` + branch + `,false]}`
	manyKeys := "{" + joinRange(byteCount/10, `"%x":0`) + "}"
	longText := `"` + strings.Repeat("a", byteCount) + `"`
	longKey := strings.Repeat("~", byteCount/30)
	return []costlyCase{
		{name: "recursive_union", schema: buildFilterSchema("anyOf"), value: buildFilter(filterTerm, 15)},
		{name: "recursive_union_invalid", schema: buildFilterSchema("anyOf"), value: buildFilter(`{}`, 15), expectedType: "anyOf"},
		{name: "recursive_union_large", schema: buildFilterSchema("oneOf"), value: `{"args":` + repeatItem(buildFilter(filterTerm, 14), byteCount) + `,"op":"or"}`},
		{name: "recursive_anyOf", schema: buildRecursiveSchema(`{"anyOf":[` + failsLast + `,` + failsLast + `,` + branch + `]}`), value: chains},
		{name: "recursive_oneOf", schema: buildRecursiveSchema(`{"oneOf":[` + branch + `,` + failsLast + `]}`), value: chains},
		{name: "recursive_allOf", schema: buildRecursiveSchema(`{"allOf":[` + branch + `,` + branch + `]}`), value: chains},
		{name: "recursive_if_not", schema: buildRecursiveSchema(`{"if":` + branch + `,"then":{"not":` + failsLast + `}}`), value: chains},
		{name: "recursive_unevaluated", schema: buildRecursiveSchema(`{"anyOf":[` + branch + `,` + branch + `],"unevaluatedProperties":false}`), value: chains},
		{name: "recursive_allOf_invalid", schema: buildRecursiveSchema(`{"allOf":[` + branch + `,` + branch + `],"minimum":2}`), value: chains, expectedType: "minimum"},
		{name: "wide_union", schema: buildValueSchema(`{"items":{"oneOf":[` + joinRange(500, `{"properties":{"k":{"const":%d}}}`) + `]}}`), value: repeatItem(`{"k":499}`, byteCount)},
		{name: "wide_union_of_constants", schema: buildValueSchema(`{"items":{"oneOf":[` + joinRange(500, `{"const":%d}`) + `]}}`), value: repeatItem("7", byteCount)},
		{name: "enum_100KB", schema: enumSchema, value: repeatItem("99", 100_000)},
		{name: "enum_100KB_invalid", schema: enumSchema, value: repeatItem("100", 100_000), expectedType: "enum"},
		{name: "enum_of_objects", schema: buildValueSchema(`{"items":{"enum":[` + joinRange(2000, `{"a":[%d]}`) + `]}}`), value: repeatItem(`{"a":[1999.0]}`, byteCount)},
		{name: "unique_items", schema: buildValueSchema(`{"uniqueItems":true}`), value: "[" + joinRange(byteCount/10, "%de400") + "]"},
		{name: "unique_items_invalid", schema: buildValueSchema(`{"uniqueItems":true}`), value: repeatItem("1", byteCount), expectedType: "uniqueItems"},
		{name: "large_exponents", schema: buildValueSchema(`{"items":{"type":"integer","minimum":1e-400,"multipleOf":7e-400}}`), value: repeatItem("7e400", byteCount)},
		{name: "contains_invalid", schema: buildValueSchema(`{"contains":{"const":1},"maxContains":1}`), value: repeatItem("1", byteCount), expectedType: "maxContains"},
		{name: "tuple_invalid", schema: buildValueSchema(`{"prefixItems":[true],"items":{"type":"string"}}`), value: repeatItem("1", byteCount), expectedType: "type"},
		{name: "unevaluated_items_invalid", schema: buildValueSchema(`{"unevaluatedItems":{"type":"string"}}`), value: repeatItem("1", byteCount), expectedType: "type"},
		{name: "small_objects", schema: `{}`, value: repeatItem(`{"":0}`, byteCount)},
		{name: "nested_arrays", schema: buildRecursiveSchema(`{"items":SELF}`), value: repeatItem(nestValue("[", "", "]", 30), byteCount)},
		{name: "many_keys", schema: buildValueSchema(`{"patternProperties":{"^[0-9a-f]+$":{"type":"integer"},"^x-":false},"propertyNames":{"maxLength":9}}`), value: manyKeys},
		{name: "many_keys_unknown", schema: buildValueSchema(`{"additionalProperties":false}`), value: manyKeys, expectedType: "extra_forbidden"},
		{name: "many_keys_invalid", schema: buildValueSchema(`{"additionalProperties":{"required":["a"],"type":"object"}}`), value: manyKeys, expectedType: "type"},
		{name: "long_keys_invalid", schema: buildRecursiveSchema(`{"additionalProperties":SELF,"items":false}`), value: nestValue(`{"`+longKey+`":`, repeatItem("1", 100), "}", 30), expectedType: "value_error"},
		{name: "long_keys_malformed", schema: `{}`, value: nestValue(`{"`+longKey+`":`, "?", "}", 30), expectedType: "json_invalid"},
		{name: "long_key_long_number", schema: `{}`, value: `{"` + strings.Repeat("~", byteCount) + `":1e999}`, expectedType: "limit_exceeded"},
		{name: "escapes", schema: `{}`, value: repeatItem(`"\n"`, byteCount)},
		{name: "long_text_pattern", schema: buildValueSchema(`{"pattern":"^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==)?$"}`), value: longText},
		{name: "counted_pattern", schema: buildValueSchema(`{"items":{"pattern":"^([a-z]{1,63}\\.)+[a-z]{2,63}$"}}`), value: repeatItem(`"www.example.com"`, byteCount)},
		{name: "quadratic_pattern", schema: buildValueSchema(`{"pattern":"[a-z]{1000}!"}`), value: longText[:100_000] + `"`, expectedType: "limit_exceeded"},
		{name: "exponential_schema", schema: buildDoublingSchema(60), value: "1", expectedType: "limit_exceeded"},
		{name: "splitting_format", schema: draft7 + `"properties":{"v":{"format":"json-pointer"}}}`, value: `"` + strings.Repeat("/", byteCount) + `"`},
		{name: "regex_format_classes", schema: draft7 + `"properties":{"v":{"format":"regex"}}}`, value: `"` + strings.Repeat(`[^\\pL]`, 90) + `"`},
		{name: "regex_format_folding", schema: draft7 + `"properties":{"v":{"format":"regex"}}}`, value: `"(?i)` + strings.Repeat("[B-\U0001e942]", 400) + `"`, expectedType: "limit_exceeded"},
		{name: "coerced_enum", coerceTypes: true, schema: buildValueSchema(`{"items":{"enum":[` + joinRange(2000, `"v%d"`) + `]}}`), value: repeatItem(`"V1999"`, byteCount)},
		{name: "coerced_decimals", coerceTypes: true, schema: buildValueSchema(fmt.Sprintf(`{"items":{"pattern":%q}}`, tools.DecimalPattern)), value: repeatItem("1e-30", 100_000)},
		{name: "coerced_expansion", coerceTypes: true, schema: buildValueSchema(`{"items":{"type":"integer"}}`), value: repeatItem("1e400", byteCount), expectedType: "limit_exceeded"},
		{name: "coerced_cycle", coerceTypes: true, schema: buildRecursiveSchema("SELF"), value: "1", expectedType: "limit_exceeded"},
	}
}

func (c costlyCase) checkOutcome(t testing.TB, err error) {
	t.Helper()
	validationErrors, _ := errors.AsType[tools.ValidationErrors](err)
	if (err == nil) != (c.expectedType == "") || err != nil && validationErrors[0].Type != c.expectedType {
		t.Fatalf("actual error %.300v, expected type %q", err, c.expectedType)
	}
}

// The work budget is linear in the input, so any outcome but limit_exceeded shows that validation took linear time.
func TestCostlyInputsStayWithinTheWorkBudgetAndTheMemoryEstimate(t *testing.T) {
	for _, c := range listCostlyCases(megabyte / 4) {
		t.Run(c.name, func(t *testing.T) {
			tool, body := c.build(t)
			var err error
			allocatedBytes := allocation.MeasureTotalBytes(func() { _, err = tool.PrepareJob(t.Context(), body) })
			c.checkOutcome(t, err)
			if estimate := tool.EstimateCheckBytes(body); allocatedBytes > estimate {
				t.Errorf("PrepareJob allocated %d bytes, above the estimate of %d", allocatedBytes, estimate)
			}
		})
	}
}

func TestEstimateOfSmallObjectsIsBelowTenBytesPerByte(t *testing.T) {
	body := []byte(`{"v":` + repeatItem(`{"":0}`, megabyte) + `}`)
	if estimate := newTool(t, tools.Definition{}).EstimateCheckBytes(body); estimate > 10*int64(len(body)) {
		t.Errorf("the estimate is %d bytes for %d input bytes", estimate, len(body))
	}
}

func TestExhaustedBudgetNamesTheLimit(t *testing.T) {
	// Under "not", an abort that was treated as a failure would accept the input.
	schema := strings.Replace(buildDoublingSchema(60), `{"$ref":"#/$defs/d0"}`, `{"not":{"$ref":"#/$defs/d0"}}`, 1)
	validationErrors := requireValidationErrors(t, newTool(t, tools.Definition{InputSchema: []byte(schema)}), `{"v":1}`)
	const expected = "Invalid arguments: validation exceeds the work limit of 1000224 steps (1000000, plus 32 per byte of arguments)"
	if len(validationErrors) != 1 || validationErrors[0].Type != "limit_exceeded" || validationErrors.Error() != expected {
		t.Errorf("actual %#v, expected %q", validationErrors, expected)
	}
}

// countdownContext is canceled from a given call of Err onwards.
type countdownContext struct {
	context.Context
	remainingCalls int
}

func (c *countdownContext) Err() error {
	if c.remainingCalls--; c.remainingCalls < 0 {
		return context.Canceled
	}
	return nil
}

func TestPrepareJobStopsOnCancellation(t *testing.T) {
	for name, c := range map[string]struct {
		schema, value string
		callCount     int
	}{
		"before parsing":    {`{}`, "1", 0},
		"before Prepare":    {`{}`, "1", 1},
		"during parsing":    {`{}`, repeatItem("1", 100_000) + "malformed", 3},
		"during evaluation": {buildDoublingSchema(60), "1", 3},
		"during one match":  {buildValueSchema(`{"pattern":"[a-z]{1000}!"}`), `"` + strings.Repeat("a", 1000) + `"`, 3},
	} {
		tool := newTool(t, tools.Definition{InputSchema: []byte(c.schema), Prepare: func(json.RawMessage) (tools.Run, error) {
			t.Errorf("%s: Prepare ran", name)
			return nil, nil
		}})
		ctx := &countdownContext{t.Context(), c.callCount}
		if job, err := tool.PrepareJob(ctx, []byte(`{"v":`+c.value+`}`)); job != nil || !errors.Is(err, context.Canceled) || ctx.remainingCalls != -1 {
			t.Errorf("%s: job %v, error %v, %d calls of Err after cancellation", name, job, err, -ctx.remainingCalls)
		}
	}
}

func BenchmarkCostlyInputs(b *testing.B) {
	for _, c := range listCostlyCases(megabyte) {
		b.Run(c.name, func(b *testing.B) {
			tool, body := c.build(b)
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				_, err := tool.PrepareJob(b.Context(), body)
				c.checkOutcome(b, err)
			}
		})
	}
}
