package yamldoc_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

func convertToJSON(source string) (string, error) {
	text, err := yamldoc.ReadText(strings.NewReader(source), 1<<20)
	if err != nil {
		return "", err
	}
	root, err := yamldoc.ParseStrict("t.yaml", text)
	if err != nil {
		return "", err
	}
	encoded, err := root.EncodeJSON()
	return string(encoded), err
}

func TestParseStrictPreservesValues(t *testing.T) {
	utf16Source, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a: é\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for source, expected := range map[string]string{
		"":                                 `null`,
		"# \x1b\n":                         `null`,
		utf16Source:                        `{"a":"é"}`,
		"\uFEFFa: |\r\n  x\r\n  y\r\n":     `{"a":"x\ny\n"}`,
		"# c\n%YAML 1.2\n---\na: 1\n...\n": `{"a":1}`,
		"---\na: 1\n---\n":                 `{"a":1}`,
		"{\n\t\"a\":\t\"\\/\"\n\t\n}":      `{"a":"/"}`,
		"[1.10, 1e999, 123456789012345678901234567890]":         `[1.10,1e999,123456789012345678901234567890]`,
		"[0x01, 01089, 2024-01-02, '1', yes, TRUE, ~]":          `["0x01","01089","2024-01-02","1","yes",true,null]`,
		`["\ud83d\uDE00", '\ud83d\uDE00', "\\ud83d"]`:           `["😀","\\ud83d\\uDE00","\\ud83d"]`,
		`["\uFDD0abcd", '\uFDD0abcd']`:                          "[\"\uFDD0abcd\",\"\\\\uFDD0abcd\"]",
		"a: x \u0085 y":                                         "{\"a\":\"x \u0085 y\"}",
		"{type:object, maximum:1, a:'b'}":                       `{"type":"object","maximum":1,"a":"b"}`,
		"a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}":                 `{"a":{"x":1,"y":2},"b":{"y":3,"x":1}}`,
		"{required:[a], b:{c:1}}":                               `{"required":["a"],"b":{"c":1}}`,
		"é: 1\r\né2: \"1\"#c":                                   `{"é":1,"é2":"1"}`,
		"a:\n    b: {\n\t\"c\": {\n\t\t\"d\": 1\n\t},\ne: 2\n}": `{"a":{"b":{"c":{"d":1},"e":2}}}`,
		`{"<<": 1, b: <<}`:                                      `{"<<":1,"b":"<<"}`,
	} {
		if actual, err := convertToJSON(source); err != nil || actual != expected {
			t.Errorf("%q: got %s, %v; expected %s", source, actual, err, expected)
		}
	}
}

func TestParseStrictErrorsHaveAPositionAndNoValue(t *testing.T) {
	for source, expected := range map[string]string{
		"a: 1\na: SECRET":                                 "t.yaml:2: a: is already set on line 1",
		"a: &a {}\nb:\n  <<: *a\n  <<: *a":                "t.yaml:4: b: is already set on line 3",
		"a: 1\n---\nb: SECRET":                            "t.yaml:3: YAML: a file holds one document",
		"a: 1\nb: *SECRET":                                "t.yaml:2: YAML: is an alias of no earlier anchor",
		"a: &a [*a]":                                      "t.yaml:1: a[0]: is an alias of no earlier anchor",
		"a:\n  b: !SECRET x":                              "t.yaml:2: a.b: tags are not supported",
		"a:\n  b: ! SECRET":                               "t.yaml:2: a.b: tags are not supported",
		"a:\n  b: !SECRET! x":                             "t.yaml:2: YAML: tags are not supported",
		"a: 1\nb: \"SECRET\nc: 1\n":                       "t.yaml:2: YAML: ",
		"a: 1\nb: >SECRET\n":                              "t.yaml:2: YAML: ",
		"a: {Bearer SECRET: .5}":                          "t.yaml:1: a.…: write this number as JSON does",
		"a: {<<: [SECRET]}":                               "t.yaml:1: a: << takes one mapping",
		"? [SECRET]\n: 1":                                 "t.yaml:1: …: a key must be plain or quoted text",
		`{a:"SECRET, b"}`:                                 "t.yaml:1: …: put a space after",
		"a:\n\tb: SECRET":                                 "t.yaml:2: YAML: indent with spaces, not tabs",
		"a: 1\n\tb: SECRET":                               "t.yaml:2: YAML: indent with spaces, not tabs",
		"a: b: SECRET":                                    "t.yaml:1: YAML: mapping values are not allowed",
		"[" + strings.Repeat("'a'#\n,", 20_000) + "]":     "comment without preceding whitespace",
		"a: \xff":                                         "not UTF-8",
		"\na: " + strings.Repeat("[", 100_000):            "t.yaml:2: YAML: nested more than 64",
		strings.Repeat("[", 70) + strings.Repeat("]", 70): "nested more than 64",
		"a: &a [1,1,1,1,1,1,1,1]\nb: &b [" + strings.Repeat("*a,", 200) + "]\nc: [" + strings.Repeat("*b,", 200) + "]": "expands to more than",
	} {
		_, err := convertToJSON(source)
		if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%.80q: got %.200v; expected %s", source, err, expected)
		}
	}
}

func TestParseSharesAliasesAndAcceptsThirdPartyYAML(t *testing.T) {
	root, err := yamldoc.Parse("t.yaml", "a: &a {x: 1}\nb: *a\nc: {<<: [*a], y: 1, y: !!str 2}\nd: &d [*d, .5, +1, 007, TRUE]\n---\n]")
	if err != nil {
		t.Fatal(err)
	}
	if root.Get("a") != root.Get("b") {
		t.Error("the alias does not share its anchor's node")
	}
	expected := `{"a":{"x":1},"b":{"x":1},"c":{"x":1,"y":"2"},"d":[null,0.5,1,"007",true]}`
	if actual, err := root.EncodeJSON(); err != nil || string(actual) != expected {
		t.Errorf("got %s, %v; expected %s", actual, err, expected)
	}
}

func TestJSONRoundTrips(t *testing.T) {
	fragment := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{" ", "\u0085", "\u007f", "\uFDD0", "\uFEFF", "\uFFFF", `\ud83d`, `\uFDD0`, "d83d", "#", ": "}))
	text := rapid.Map(rapid.SliceOfN(fragment, 0, 5), func(fragments []string) string { return strings.Join(fragments, "") })
	rapid.Check(t, func(r *rapid.T) {
		expected := rapid.MapOf(text, text).Draw(r, "value")
		source, _ := json.MarshalIndent(expected, "", "\t")
		encoded, err := convertToJSON(string(source))
		var actual map[string]string
		if err != nil || json.Unmarshal([]byte(encoded), &actual) != nil || !reflect.DeepEqual(actual, expected) {
			r.Fatalf("%q: got %q, %v", source, encoded, err)
		}
	})
}
