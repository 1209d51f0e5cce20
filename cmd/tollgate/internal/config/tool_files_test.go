package config_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/tools"
)

// configTree is a directory that holds tollgate.yaml and its tools_dir, tools.d.
type configTree struct {
	t           *testing.T
	directory   string
	environment environment
}

func newConfigTree(t *testing.T) *configTree {
	tree := &configTree{t, t.TempDir(), environment{}}
	tree.writeMain("")
	tree.writeFile("tools.d/.keep", "")
	return tree
}

func (c *configTree) requireNoError(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// preparePath returns the path of name in the tree, and creates its parent directory.
func (c *configTree) preparePath(name string) string {
	path := filepath.Join(c.directory, name)
	c.requireNoError(os.MkdirAll(filepath.Dir(path), 0o700))
	return path
}

func (c *configTree) writeFile(name, text string) string {
	return writeFile(c.t, c.preparePath(name), text)
}

func (c *configTree) writeMain(settings string) {
	c.writeFile("tollgate.yaml", "network: base\ntools_dir: tools.d\n"+settings)
}

func (c *configTree) createSymlink(name, target string) {
	c.requireNoError(os.Symlink(target, c.preparePath(name)))
}

func (c *configTree) loadSettings() (config.Settings, error) {
	return config.Load(c.preparePath("tollgate.yaml"), c.environment.get)
}

func (c *configTree) loadCatalog(previous *tools.Catalog) *tools.Catalog {
	c.t.Helper()
	settings, err := c.loadSettings()
	c.requireNoError(err)
	catalog, err := settings.BuildCatalog(previous)
	c.requireNoError(err)
	return catalog
}

// assertCatalog loads the tree, and compares its tools, as "name=price ...", and a part of each file's error.
func (c *configTree) assertCatalog(previous *tools.Catalog, expectedTools string, expectedErrors ...string) *tools.Catalog {
	c.t.Helper()
	catalog := c.loadCatalog(previous)
	var listed []string
	for _, tool := range catalog.All() {
		listed = append(listed, fmt.Sprintf("%s=%d", tool.Name, tool.Price/1_000_000))
	}
	fileErrors := catalog.ListFileErrors()
	errorsMatch := slices.EqualFunc(fileErrors, expectedErrors, func(e tools.FileError, part string) bool { return strings.Contains(e.Message, part) })
	if strings.Join(listed, " ") != expectedTools || !errorsMatch {
		c.t.Errorf("got tools %q and errors %+v\nexpected %q and %q", listed, fileErrors, expectedTools, expectedErrors)
	}
	return catalog
}

func formatTool(name string, price any, fields ...string) string {
	return fmt.Sprintf("- {%s}\n", strings.Join(append([]string{fmt.Sprintf("name: %s, price: %v, upstream: 'http://127.0.0.1:9000'", name, price)}, fields...), ", "))
}

func TestInvalidFileKeepsItsLastValidTools(t *testing.T) {
	tree := newConfigTree(t)
	tree.writeFile("tools.d/a.yaml", formatTool("a", 1)+formatTool("b", "invalid"))
	catalog := tree.assertCatalog(nil, "", "a.yaml:2: [1].price")

	tree.writeFile("tools.d/a.yaml", formatTool("a", 1)+formatTool("b", 1))
	tree.writeFile("tools.d/c.yaml", formatTool("c", 1))
	tree.writeFile("tools.d/directory.yaml/d.yaml", formatTool("d", 1))
	catalog = tree.assertCatalog(catalog, "a=1 b=1 c=1")

	for i, invalidText := range []string{formatTool("a", 2) + formatTool("b", "invalid"), "tools: [", "\xff", "tool: []", ""} {
		tree.writeFile("tools.d/a.yaml", invalidText)
		tree.writeFile("tools.d/c.yaml", formatTool("c", i))
		catalog = tree.assertCatalog(catalog, fmt.Sprintf("a=1 b=1 c=%d", i), "a.yaml")
		if count := catalog.ListFileErrors()[0].RetainedToolCount; count != 2 {
			t.Errorf("got %d retained tools, expected 2", count)
		}
	}
	tree.requireNoError(os.Remove(tree.preparePath("tools.d/a.yaml")))
	tree.assertCatalog(catalog, "c=4")
}

func TestFileCannotTakeAnotherFilesToolName(t *testing.T) {
	tree := newConfigTree(t)
	tree.writeMain("tools:\n" + formatTool("main", 1))
	tree.writeFile("tools.d/owner.yaml", formatTool("weather", 1))
	tree.writeFile("tools.d/a.yaml", formatTool("weather", 9)+formatTool("other", "invalid"))
	catalog := tree.assertCatalog(nil, "main=1 weather=1", "a.yaml:2")

	tree.writeFile("tools.d/a.yaml", formatTool("weather", 9)+formatTool("main", 9)+formatTool("other", 9))
	catalog = tree.assertCatalog(catalog, "main=1 other=9 weather=1", "weather is already defined at")
	// At startup there is no previous catalog to decide which file owns the name.
	tree.assertCatalog(nil, "main=1 other=9", "main is already defined at", "weather is also defined at")

	tree.writeFile("tools.d/owner.yaml", "[")
	catalog = tree.assertCatalog(catalog, "main=1 other=9 weather=1", "weather is already defined at", "owner.yaml")

	tree.writeFile("tools.d/owner.yaml", "[]")
	tree.writeFile("tools.d/a.yaml", formatTool("weather", 9))
	tree.assertCatalog(catalog, "main=1 weather=9")
}

func TestReloadsOfOtherFilesNeverChangeAFilesTools(t *testing.T) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	tree := newConfigTree(t)
	tree.writeFile("tools.d/m.yaml", formatTool("x", 1)+formatTool("y", 1))
	initial := tree.loadCatalog(nil)
	fragments := rapid.SliceOfN(rapid.SampledFrom([]string{
		formatTool("x", 9), formatTool("y", 9), formatTool("z", 9), formatTool("w", "invalid"), formatTool("v", 9, "headers: {A: '${UNSET}'}"), "[",
	}), 0, 3)
	rapid.Check(t, func(r *rapid.T) {
		catalog := initial
		for range 3 {
			tree.writeFile("tools.d/a.yaml", strings.Join(fragments.Draw(r, "a.yaml"), ""))
			tree.writeFile("tools.d/z.yaml", strings.Join(fragments.Draw(r, "z.yaml"), ""))
			catalog = tree.loadCatalog(catalog)
			for _, name := range []tools.Name{"x", "y"} {
				if tool, found := catalog.Find(name); !found || tool.Price != 1_000_000 {
					r.Fatalf("%s is missing or replaced: %+v", name, catalog.ListFileErrors())
				}
			}
		}
	})
}

func TestEachUnsetVariableIsReportedOnce(t *testing.T) {
	var entries strings.Builder
	for i := range 300 {
		entries.WriteString(formatTool(fmt.Sprint("tool", i), 1, fmt.Sprintf("headers: {H%d: '${V0}:${V%d}'}", i, 1+i%4)))
	}
	tree := newConfigTree(t)
	tree.writeFile("tools.d/a.yaml", entries.String())
	directoryMessage := tree.loadCatalog(nil).ListFileErrors()[0].Message
	tree.writeMain("tools:\n" + entries.String())
	_, mainErr := tree.loadSettings()
	for _, message := range []string{directoryMessage, fmt.Sprint(mainErr)} {
		lines := strings.Split(message, "\n")
		if len(lines) != 5 || !strings.HasSuffix(lines[0], "(300 occurrences)") {
			t.Fatalf("got %.2000s", message)
		}
		for i, line := range lines {
			if !strings.Contains(line, fmt.Sprintf("variable V%d is not set", i)) {
				t.Errorf("line %d is %s", i+1, line)
			}
		}
	}
}

func TestOperatorCommandsNeedNoUpstreamCredential(t *testing.T) {
	tree := newConfigTree(t)
	tree.writeMain("tools:\n" + formatTool("main", 1, "headers: {A: '${UNSET}'}"))
	tree.writeFile("tools.d/a.yaml", formatTool("a", 1, "headers: {A: '${UNSET}'}"))
	settings, err := config.LoadForOperator(tree.preparePath("tollgate.yaml"), tree.environment.get)
	tree.requireNoError(err)
	for name, expected := range map[string]bool{"main": true, "a": true, "mistyped": false} {
		if settings.MayDefineTool(name) != expected {
			t.Errorf("MayDefineTool(%q) is not %t", name, expected)
		}
	}
}

func TestPaymentFlowDefaultsToTopLevelSetting(t *testing.T) {
	for setting, expectedDefault := range map[string]tools.PaymentFlow{
		"":                            tools.FlowUpfront,
		"payment_flow: upfront":       tools.FlowUpfront,
		"payment_flow: authorization": tools.FlowAuthorization,
		"payment_flow: Authorization": tools.FlowAuthorization,
	} {
		formatTools := func(prefix string) (entries string) {
			for suffix, field := range map[string]string{"default": "", "upfront": "payment_flow: upfront", "authorization": "payment_flow: authorization"} {
				entries += formatTool(prefix+"_proxied."+suffix, 1, field)
				entries += fmt.Sprintf("- {builtin: calculate_position_size, name: %s_builtin.%s, %s}\n", prefix, suffix, field)
			}
			return entries
		}
		tree := newConfigTree(t)
		// The setting follows the tools that it applies to.
		tree.writeMain("tools:\n" + formatTools("main") + setting)
		tree.writeFile("tools.d/a.yaml", formatTools("directory"))
		loaded := tree.loadCatalog(nil).All()
		if len(loaded) != 12 {
			t.Errorf("%q: got %d tools, expected 12", setting, len(loaded))
		}
		for _, tool := range loaded {
			_, suffix, _ := strings.Cut(string(tool.Name), ".")
			expected := tools.PaymentFlow(strings.Replace(suffix, "default", string(expectedDefault), 1))
			if tool.PaymentFlow != expected {
				t.Errorf("%q: %s has flow %q, expected %q", setting, tool.Name, tool.PaymentFlow, expected)
			}
		}
	}
}

func TestInvalidPaymentFlowAffectsOnlyItsFile(t *testing.T) {
	tree := newConfigTree(t)
	tree.writeFile("tools.d/a.yaml", formatTool("a", 1, "payment_flow: deferred"))
	tree.writeFile("tools.d/b.yaml", formatTool("b", 1))
	tree.assertCatalog(nil, "b=1", "a.yaml:1: [0].payment_flow: must be upfront or authorization")
}
