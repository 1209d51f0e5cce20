package validation

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"reflect"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{"b":[1,-2.5e3,true,null,{}], "a" : {"":"\u00e9\n\ud83d\ude00\"","\\":"\"x"}}`, `{"a":1,"\u0061":2}`, `{"a":[[[`, `[1,1]`, `{"a":"\`, `]]{,,::`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		original := bytes.Clone(text)
		root, err := parseObject(newUnlimitedBudget(), text)
		if !bytes.Equal(text, original) {
			t.Fatalf("the input %q was modified", original)
		}
		if _, isLimit := errors.AsType[*LimitError](err); isLimit {
			return
		}
		if expected := jsontext.Value(text).IsValid() && jsontext.Value(text).Kind() == '{'; (err == nil) != expected {
			t.Fatalf("%q: error %v, expected validity %t", text, err, expected)
		}
		if err != nil {
			return
		}
		if nodeCount := len(root.document.nodes); nodeCount > root.document.shape.NodeCount {
			t.Fatalf("%q has %d nodes, above the measured %d", text, nodeCount, root.document.shape.NodeCount)
		}
		encoded := encodeDocument(root)
		actual, actualErr := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
		expected, expectedErr := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err := errors.Join(actualErr, expectedErr); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Fatalf("%q is encoded as %q: %v", text, encoded, err)
		}
	})
}
