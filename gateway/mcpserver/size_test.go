package mcpserver_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tollgate/tollgate/gateway/mcpserver"
)

func TestOnlyToolArgumentsAreExemptFromTheTokenLimit(t *testing.T) {
	bulk := `{"a":[` + strings.Repeat(`{"":0},`, mcpserver.MaxEnvelopeTokens) + `0]}`
	for template, expected := range map[string]error{
		`{"method":"tools/call","params":{"arguments":BULK}}`:                        nil,
		`{"params":{"_meta":{"a":[1]},"arguments":BULK},"method":"tools\/call"}`:     nil,
		`{"method":"tools/call","params":{"_meta":BULK}}`:                            mcpserver.ErrTooManyTokens,
		`{"method":"tools/call","params":{"_meta":{"arguments":BULK}}}`:              mcpserver.ErrTooManyTokens,
		`{"method":"tools/call","params":{"name":"arguments","_meta":BULK}}`:         mcpserver.ErrTooManyTokens,
		`{"method":"tools/call","params":{},"id":{"arguments":BULK}}`:                mcpserver.ErrTooManyTokens,
		`{"method":"prompts/get","params":{"arguments":BULK}}`:                       mcpserver.ErrTooManyTokens,
		`{"method":"tools/call","params":{"arguments":BULK},"method":"prompts/get"}`: mcpserver.ErrTooManyTokens,
	} {
		if _, err := mcpserver.EstimateRequestBytes([]byte(strings.Replace(template, "BULK", bulk, 1))); !errors.Is(err, expected) {
			t.Errorf("%s: error is %v, expected %v", template, err, expected)
		}
	}
}

func FuzzEstimateRequestBytes(f *testing.F) {
	for _, seed := range []string{``, `1`, `{`, `[{"method":1}]`, `{"method":"tools/call","params":{"arguments":{"a":1}}}`, `{"params":{"arguments"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		size, err := mcpserver.EstimateRequestBytes(message)
		if err != nil && len(message) <= mcpserver.MaxEnvelopeTokens || size > 256*int64(len(message)) {
			t.Fatalf("%d bytes gave an estimate of %d and the error %v", len(message), size, err)
		}
	})
}

func FuzzEstimateEncodedBytesIsAnUpperBound(f *testing.F) {
	for _, seed := range []string{"", "plain", "\xff\xfe", "<&>\x00\"\\\n\b\u2028\x7f"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var value any = append([]byte{}, body...)
		if utf8.Valid(body) {
			value = string(body)
		}
		encoded, err := json.Marshal(value)
		if estimate := mcpserver.EstimateEncodedBytes(body); err != nil || estimate < int64(len(encoded)) {
			t.Fatalf("the estimate is %d for an encoding of %d bytes, error %v", estimate, len(encoded), err)
		}
	})
}
