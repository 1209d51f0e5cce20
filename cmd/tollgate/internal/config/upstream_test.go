package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
)

func TestInvalidRequestMappingsAreRejected(t *testing.T) {
	for setting, expected := range map[string]string{
		"method: TRACE":                      "method: must be one of",
		"body_encoding: xml":                 "body_encoding: must be json, form or none",
		"body: a, body_encoding: none":       "body: cannot be set",
		"query: [KEY]":                       "query: names a parameter that the upstream's URL sets",
		"query: [a, {argument: b, name: a}]": "query: names a parameter twice",
		"query: [{name: a}]":                 "query: has an entry with no argument",
	} {
		_, err := loadText(t, "network: base\ntools: [{name: a, price: 1, upstream: 'http://127.0.0.1/?key=1', "+setting+"}]")
		if err == nil || !strings.Contains(err.Error(), ":2: tools[0]."+expected) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}

func TestOnlyLiteralPathAcceptsArguments(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "t.yaml"), "network: base\ntools: [{name: a, price: 1, upstream: 'http://127.0.0.1/${KEY}'}]")
	settings, err := config.Load(path, environment{"KEY": "a{b}"}.get)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := settings.Tools[0].Prepare([]byte("{}")); err != nil {
		t.Errorf("a secret's braces were read as an argument: %v", err)
	}
	if _, err := loadText(t, "network: base\ntools: [{name: a, price: 1, upstream: 'http://{host}/'}]"); err == nil {
		t.Error("an argument may choose the host")
	}
}

const largeCatalogSize = 5000

func writeLargeCatalog(t testing.TB) string {
	directory := filepath.Join(t.TempDir(), "tools.d")
	if err := os.Mkdir(directory, 0o700); err != nil {
		t.Fatal(err)
	}
	var entries strings.Builder
	for i := range largeCatalogSize {
		fmt.Fprintf(&entries, `- name: tool_%d
  price: "0.01"
  method: GET
  upstream: "http://127.0.0.1/things/{id}"
  query: ["limit"]
  input_schema: {"type": "object", "properties": {"id": {"type": "string"}, "limit": {"type": "integer", "maximum": 100}}, "required": ["id"]}
`, i)
	}
	writeFile(t, filepath.Join(directory, "all.yaml"), entries.String())
	return writeFile(t, filepath.Join(directory, "..", "t.yaml"), "network: base\ntools_dir: tools.d")
}

func TestLargeCatalogLoadsFromOneFile(t *testing.T) {
	settings, err := config.Load(writeLargeCatalog(t), sampleEnvironment.get)
	if err != nil || len(settings.Tools) != largeCatalogSize {
		t.Errorf("got %d tools, %.300v", len(settings.Tools), err)
	}
}

func BenchmarkLoadLargeCatalog(b *testing.B) {
	path := writeLargeCatalog(b)
	for b.Loop() {
		if _, err := config.Load(path, sampleEnvironment.get); err != nil {
			b.Fatal(err)
		}
	}
}
