package openapi_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/tollgate/tollgate/tools/openapi"
)

func importText(t *testing.T, document string) (openapi.Result, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "api.yaml")
	if err := os.WriteFile(path, []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	return openapi.Import(path, openapi.Options{MaxBytes: 1 << 20})
}

const documentHeader = "openapi: 3.1.0\nservers: [{url: 'http://127.0.0.1:1'}]\n"

func TestNonOpenAPIFilesAreRejected(t *testing.T) {
	for document, expected := range map[string]string{`{"swagger":"2.0"}`: "Swagger 2", "a: b": "not OpenAPI 3", "": "empty", "a: b\nc: ]\nd: e": "api.yaml:2: "} {
		if _, err := importText(t, document); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v", document, err)
		}
	}
}

func TestFileEncodingsGiveTheSameResult(t *testing.T) {
	const unescaped = documentHeader + "paths:\n  /a:\n    get:\n      description: |\n        one\n        two\n"
	for _, document := range []string{
		unescaped, "\uFEFF" + strings.ReplaceAll(unescaped, "\n", "\r\n"),
		"\uFEFF{\t" + `"openapi":"3.0.0","servers":[{"url":"http:\/\/127.0.0.1:1"}],"paths":{"/a":{"get":{"description":"one\ntwo","x-icon":"\ud83d\ude00"}}}}`,
	} {
		result, err := importText(t, document)
		if err != nil || !strings.Contains(string(result.YAML), `description: "one\ntwo"`) || !strings.Contains(string(result.YAML), `"http://127.0.0.1:1/a"`) {
			t.Errorf("%q: got %s, %v", document, result.YAML, err)
		}
	}
}

// Each level uses the one below it twice, so written out in full there would be 2^60 schemas.
func TestSharedSchemasAreNotMultiplied(t *testing.T) {
	for level, imported := range map[string]int{
		"{properties: {a: {$ref: '#/s%[1]d'}, b: {$ref: '#/s%[1]d'}}}": 1,
		"{allOf: [{$ref: '#/s%[1]d'}, {$ref: '#/s%[1]d'}]}":            1,
		"{anyOf: [{$ref: '#/s%[1]d'}, {$ref: '#/s%[1]d'}]}":            0,
		"{properties: {a: *s%[1]d, b: *s%[1]d}}":                       0,
	} {
		document := documentHeader + "s0: &s0 {type: object}\n"
		for i := range 60 {
			document += fmt.Sprintf("s%[1]d: &s%[1]d ", i+1) + fmt.Sprintf(level, i) + "\n"
		}
		result, err := importText(t, document+"paths: {/a: {post: {requestBody: {content: {application/json: {schema: {$ref: '#/s60'}}}}}}}")
		if err != nil || result.Tools != imported || len(result.Skipped) != 1-imported || len(result.YAML) > 2*len(document) {
			t.Errorf("%s: got %d bytes, %q, %v", level, len(result.YAML), result.Skipped, err)
		}
	}
}

func FuzzImport(f *testing.F) {
	sample, err := os.ReadFile("testdata/shop.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(strings.Replace(string(sample), "url: /", "url: http://127.0.0.1:1/", 1))
	f.Fuzz(func(t *testing.T, document string) {
		result, err := importText(t, document)
		if err != nil {
			return
		}
		var file struct {
			Tools []struct {
				Upstream string
				Headers  map[string]string
			}
		}
		if err := yaml.Unmarshal(result.YAML, &file); err != nil || len(file.Tools) != result.Tools {
			t.Fatalf("%v in %s", err, result.YAML)
		}
		if expanded := fmt.Sprint(file); strings.Count(expanded, "${") != strings.Count(expanded, "${UPSTREAM_") {
			t.Fatalf("the document chose a variable: %s", expanded)
		}
	})
}
