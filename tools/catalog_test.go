package tools_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/tools"
)

func TestCatalogSortsAndFillsDefaults(t *testing.T) {
	catalog, err := tools.NewCatalog([]tools.Definition{
		{Name: "b", Prepare: prepareEcho},
		{Name: "a", Price: 3000, Prepare: prepareEcho, ExampleOutput: []byte("{ \"x\" :\n1 }")},
	})
	if err != nil {
		t.Fatal(err)
	}
	a, b := catalog.All()[0], catalog.All()[1]
	if a.Name != "a" || a.Cost() != "0.003" || string(a.ExampleOutput) != `{"x":1}` {
		t.Errorf("first tool: %+v", a.Definition)
	}
	if b.Cost() != "free" || b.Timeout != 30*time.Second || string(b.InputSchema) != `{"type":"object"}` || b.ExampleInput != nil {
		t.Errorf("second tool: %+v", b.Definition)
	}
	if found, ok := catalog.Find("b"); !ok || found != b {
		t.Error("b was not found")
	}
	if _, ok := catalog.Find("c"); ok {
		t.Error("c was found")
	}
}

func TestCatalogRejectsInvalidDefinitions(t *testing.T) {
	schemaPath := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(schemaPath, []byte(`{"type":"object"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		definition tools.Definition
		expected   string
	}{
		{tools.Definition{Name: "taken"}, "name: is used by two tools"},
		{tools.Definition{Name: "a/b"}, "name: must be"},
		{tools.Definition{Name: ".."}, "name: must be"},
		{tools.Definition{Name: tools.Name(strings.Repeat("a", 65))}, "name: must be"},
		{tools.Definition{Name: "a", Price: -1}, "price: is negative"},
		{tools.Definition{Name: "a", InputSchema: []byte(`{"required":"text"}`)}, "not a valid JSON Schema: required: must be of type array"},
		{tools.Definition{Name: "a", InputSchema: []byte(`{"type":"string"}`)}, "its type must be object"},
		{tools.Definition{Name: "a", InputSchema: fmt.Appendf(nil, `{"$ref":"file://%s"}`, filepath.ToSlash(schemaPath))}, "only inside the schema"},
		{tools.Definition{Name: "a", InputSchema: []byte(orderSchema), ExampleInput: []byte(`{}`)}, "example_input: Missing required argument: symbol"},
	} {
		c.definition.Prepare = prepareEcho
		_, err := tools.NewCatalog([]tools.Definition{{Name: "taken", Prepare: prepareEcho}, c.definition})
		if _, ok := errors.AsType[*tools.DefinitionError](err); !ok || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("got %v, expected %q", err, c.expected)
		}
	}
}
