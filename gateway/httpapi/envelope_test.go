package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/audit"
)

func decodeJSON(text []byte) (value any, valid bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	valid = json.Valid(text) && decoder.Decode(&value) == nil
	return value, valid
}

func FuzzParseEnvelope(f *testing.F) {
	for _, seed := range []string{
		``, `null`, `[]`, `{}`, `{"tool_name":""}`, `{"tool_name":7}`, `{"tool_name":null}`, `{"Tool_Name":"a"}`, `{"tool_name":"a"} x`,
		`{"tool_name":"a"}`, "\ufeff" + `{"tool_name":"a","arguments":[1]}`, `{"tool_name":"a","arguments": null }`, `{"tool_name":"a","arguments":{"n":1e999}}`,
		`{"tool_name":"a","argument":{}}`, `{"tool_name":"a","tool_name":"\u0062","arguments":"text"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		value, _ := decodeJSON(bytes.TrimPrefix(body, []byte("\ufeff")))
		fields, _ := value.(map[string]any)
		name, _ := fields["tool_name"].(string)
		call, err := parseEnvelope(body)
		if errors.Is(err, errTooManyFields) {
			return
		}
		if (err == nil) != (name != "") || string(call.Tool) != name {
			t.Fatalf("tool %q, error %v; the body names %q", call.Tool, err, name)
		}
		if err != nil {
			return
		}
		if arguments, isValid := decodeJSON(call.Arguments); isValid != (fields["arguments"] != nil) || !reflect.DeepEqual(arguments, fields["arguments"]) {
			t.Errorf("arguments %q, expected %v", call.Arguments, fields["arguments"])
		}
		delete(fields, "arguments")
		if (call.RequestErrors != nil) != (len(fields) > 1) {
			t.Errorf("request errors %v, with the fields %v", call.RequestErrors, fields)
		}
	})
}

// The call is already paid for, so wrapOutput must accept any output.
func TestWrapOutputAcceptsAnyBodyWithAJSONContentType(t *testing.T) {
	deepest := strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000)
	const asText = `,"content_type":"application/json"`
	for body, expected := range map[string]string{
		"":                                  `null`,
		`{"a": 1, "a": 9007199254740993.0}`: `{"a":1,"a":9007199254740993.0}`,
		`1,"tool_name":"other"`:             `"1,\"tool_name\":\"other\""` + asText,
		" ":                                 `" "` + asText,
		"\xff":                              `"/w=="` + asText + `,"encoding":"base64"`,
		deepest:                             `"` + deepest + `"` + asText,
	} {
		actual, err := wrapOutput("t", audit.Result{ContentType: "application/json", Body: []byte(body)})
		if err != nil || string(actual) != `{"tool_name":"t","result":`+expected+`}` {
			t.Errorf("%.40q: result is %.80s, error %v", body, actual, err)
		}
	}
}
