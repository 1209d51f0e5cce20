package tools_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/tools"
)

const orderSchema = `{
	"type": "object", "required": ["symbol", "equity"], "additionalProperties": false,
	"properties": {
		"symbol": {"type": "string", "pattern": "^[A-Z]+$"},
		"equity": {"type": "number", "minimum": 0.00001},
		"note": {"type": "string"},
		"bars": {"type": "array", "items": {"$ref": "#/$defs/bar"}},
		"tags": {"type": "object", "propertyNames": {"maxLength": 3}}
	},
	"$defs": {"bar": {"type": "object", "required": ["close"], "properties": {"close": {"type": "number", "minimum": 0}}}}
}`

func prepareEcho(arguments json.RawMessage) (tools.Run, error) {
	return func(context.Context, tools.Caller) (tools.Output, error) { return tools.Output{Body: arguments}, nil }, nil
}

func newTool(t testing.TB, definition tools.Definition) *tools.Tool {
	t.Helper()
	definition.Name = "sample"
	if definition.Prepare == nil {
		definition.Prepare = prepareEcho
	}
	catalog, err := tools.NewCatalog([]tools.Definition{definition})
	if err != nil {
		t.Fatal(err)
	}
	return catalog.All()[0]
}

func requireValidationErrors(t testing.TB, tool *tools.Tool, body string) tools.ValidationErrors {
	t.Helper()
	job, err := tool.PrepareJob(context.Background(), []byte(body))
	validationErrors, ok := errors.AsType[tools.ValidationErrors](err)
	if !ok || job != nil {
		t.Fatalf("PrepareJob(%.80s) = %v, %v; expected validation errors", body, job, err)
	}
	return validationErrors
}

func getReceivedArguments(t testing.TB, tool *tools.Tool, body string) string {
	t.Helper()
	job, err := tool.PrepareJob(context.Background(), []byte(body))
	if err != nil {
		t.Fatalf("PrepareJob(%.80s): %v", body, err)
	}
	output, failure := job.Run(t.Context(), tools.Caller{})
	if failure != nil {
		t.Fatal(failure)
	}
	return string(output.Body)
}

func buildNestedJSON(levels int) string {
	return `{"a":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "}"
}

func TestPrepareJobRejectsUnsafeJSON(t *testing.T) {
	tool := newTool(t, tools.Definition{})
	for body, expected := range map[string]string{
		`{"a":`:                                  "malformed JSON",
		`{"a":[1,]}`:                             "malformed JSON",
		`{"a":NaN}`:                              "malformed JSON",
		`{} {}`:                                  "more data follows",
		`{}]`:                                    "more data follows",
		`[]`:                                     "must be a JSON object",
		`null`:                                   "must be a JSON object",
		"{\"a\":\"\xff\"}":                       "invalid UTF-8",
		`{"a":"\ud800 alone"}`:                   "surrogate",
		`{"a":1,"a":2}`:                          `"a" appears twice`,
		`{"b":{"a":1,"\u0061":2}}`:               `"a" appears twice`,
		`{"a":1e999999999}`:                      "exponent",
		`{"a":1E-401}`:                           "exponent",
		`{"a":1e99999999999999999999}`:           "exponent",
		`{"a":` + strings.Repeat("9", 101) + `}`: "longer than 100",
		buildNestedJSON(33):                      "more than 32 levels",
		buildNestedJSON(500_000):                 "more than 32 levels",
	} {
		if got := requireValidationErrors(t, tool, body).Error(); !strings.Contains(got, expected) {
			t.Errorf("%.40s: got %q, expected %q", body, got, expected)
		}
	}
}

func TestPrepareJobPreservesArguments(t *testing.T) {
	tool := newTool(t, tools.Definition{})
	for _, body := range []string{buildNestedJSON(32), `{"z": 1.10, "a": "<é>", "n": 1e400}`, `{"a":` + strings.Repeat("9", 100) + `}`} {
		if got := getReceivedArguments(t, tool, body); got != body {
			t.Errorf("got %s, expected %s", got, body)
		}
	}
	for _, blank := range []string{"", " \r\n\t"} {
		if got := getReceivedArguments(t, tool, blank); got != "{}" {
			t.Errorf("%q became %s", blank, got)
		}
	}
}

func TestValidationErrorMessages(t *testing.T) {
	tool := newTool(t, tools.Definition{InputSchema: []byte(orderSchema)})
	for body, expected := range map[string]string{
		`{}`:                                                "Missing required argument: symbol",
		`{"symbol":"A","equty":1}`:                          "Missing required argument: equity",
		`{"symbol":"A","equity":1,"nte":"x"}`:               "Unknown argument: nte",
		`{"symbol":"A","equity":"1"}`:                       "Invalid argument equity: must be of type number, not string",
		`{"symbol":"A","equity":0}`:                         "Invalid argument equity: must be at least 0.00001",
		`{"symbol":"a","equity":1}`:                         "Invalid argument symbol: must match the pattern ^[A-Z]+$",
		`{"symbol":"A","equity":1,"bars":[{"close":1},{}]}`: "Missing required argument: bars[1].close",
	} {
		if got := requireValidationErrors(t, tool, body).Error(); got != expected {
			t.Errorf("%s: got %q, expected %q", body, got, expected)
		}
	}
}

func TestValidationErrorOrderIsDeterministic(t *testing.T) {
	tool := newTool(t, tools.Definition{InputSchema: []byte(orderSchema)})
	expected := [][]any{
		{"body", "symbol"}, {"body", "equity"}, {"body", "x"}, {"body", "y"}, {"body"},
		{"body", "bars", 0, "close"}, {"body", "note"},
	}
	// Map iteration order is random, so a single run could be sorted by chance.
	for range 50 {
		var got [][]any
		for _, validationError := range requireValidationErrors(t, tool, `{"y":1,"note":1,"x":1,"tags":{"long":1},"bars":[{"close":-1}]}`) {
			got = append(got, validationError.Loc)
		}
		if !reflect.DeepEqual(got, expected) {
			t.Fatalf("got %v, expected %v", got, expected)
		}
	}
}

func TestValidationErrorsAreBounded(t *testing.T) {
	tool := newTool(t, tools.Definition{InputSchema: []byte(orderSchema)})
	long := strings.Repeat("é", 100_000)
	validationErrors := requireValidationErrors(t, tool, fmt.Sprintf(`{"symbol":"A","equity":1,%q:1,"tags":{%[1]q:1},"bars":[%s1]}`, long, strings.Repeat("1,", 5000)))
	encoded, err := json.Marshal(validationErrors)
	if err != nil || len(validationErrors) != 20 || len(encoded) > 4096 {
		t.Fatalf("%d errors in %d bytes: %v", len(validationErrors), len(encoded), err)
	}
	if last := validationErrors[19].Loc; !reflect.DeepEqual(last, []any{"body", "bars", 17}) {
		t.Errorf("the last error is at %v", last)
	}
}

func TestPrepareErrorsBecomeValidationErrors(t *testing.T) {
	for expected, reject := range map[string]func() error{
		"Invalid argument side: must be long":                         func() error { return tools.NewArgumentError("side", "must be long") },
		"Invalid arguments: no":                                       func() error { return errors.New("no") },
		"Invalid arguments: the tool could not check these arguments": func() error { panic("private") },
	} {
		tool := newTool(t, tools.Definition{Prepare: func(json.RawMessage) (tools.Run, error) { return nil, reject() }})
		if got := requireValidationErrors(t, tool, "{}").Error(); got != expected {
			t.Errorf("got %q, expected %q", got, expected)
		}
	}
}

var coercionSchema = fmt.Sprintf(`{"type":"object","properties":{
	"price":{"type":"string","pattern":%q}, "count":{"type":"integer"}, "side":{"enum":["long","short"]}, "text":{"type":"string"},
	"series":{"additionalProperties":{"items":{"$ref":"#/$defs/n"}}}}, "$defs":{"n":{"type":"number"}}}`, tools.DecimalPattern)

func TestTypeCoercion(t *testing.T) {
	tool := newTool(t, tools.Definition{CoerceTypes: true, InputSchema: []byte(coercionSchema)})
	got := getReceivedArguments(t, tool, `{"price":1.5e-7,"count":1e3,"side":"LONG","text":"Long 1e3","series":{"ETH":["2.5",3]}}`)
	if expected := `{"count":1000,"price":"0.00000015","series":{"ETH":[2.5,3]},"side":"long","text":"Long 1e3"}`; got != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
	for _, body := range []string{`{"price":"1e999999999"}`, `{"price":"1,5"}`, `{"price":1e18}`, `{"price":".-5"}`, `{"price":""}`, `{"count":"1.5"}`, `{"text":5}`} {
		_ = requireValidationErrors(t, tool, body)
	}
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{"", `{"symbol":"A","equity":1e3,"bars":[{"close":1}],"tags":{"long":1}}`, `{"price":"1E-7","count":"3","series":{"a":["1"]}}`, `{"a":1,"a":2}`, buildNestedJSON(33)} {
		f.Add([]byte(seed))
	}
	toolsUnderTest := []*tools.Tool{
		newTool(f, tools.Definition{InputSchema: []byte(orderSchema)}),
		newTool(f, tools.Definition{InputSchema: []byte(coercionSchema), CoerceTypes: true}),
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, tool := range toolsUnderTest {
			if _, err := tool.PrepareJob(context.Background(), body); err == nil {
				if strings.TrimSpace(string(body)) != "" && !json.Valid(body) {
					t.Fatalf("accepted %q", body)
				}
				continue
			}
			validationErrors := requireValidationErrors(t, tool, string(body))
			if len(validationErrors) == 0 || len(validationErrors) > tools.MaxValidationErrors || validationErrors[0].Loc[0] != "body" || validationErrors[0].Type == "internal_error" {
				t.Fatalf("%q returned %#v", body, validationErrors)
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	tool := newTool(b, tools.Definition{InputSchema: []byte(orderSchema)})
	const start = `{"symbol":"ETH","equity":100000,`
	for _, c := range []struct {
		name, body string
		valid      bool
	}{
		{"small", start + `"note":"hello"}`, true},
		{"1MB_text", start + `"note":"` + strings.Repeat("word ", 200_000) + `"}`, true},
		{"1MB_objects", start + `"bars":[` + strings.Repeat(`{"close":185.25},`, 59_000) + `{"close":1}]}`, true},
		{"1MB_all_wrong", start + `"bars":[` + strings.Repeat(`1,`, 500_000) + `1]}`, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			body := []byte(c.body)
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := tool.PrepareJob(context.Background(), body); (err == nil) != c.valid {
					b.Fatal(err)
				}
			}
		})
	}
}
