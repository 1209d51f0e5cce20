package openapi

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/proxy"
)

// entry is one tool of the generated configuration.
type entry struct {
	tools.Definition
	proxy.Upstream
	fixedQuery []string
}

// validate applies the checks that the configuration loader will apply.
func (e *entry) validate() error {
	// The operator's base URL may be a variable, which only the gateway can expand.
	if err := proxy.CheckURL(e.URL); err != nil && !strings.Contains(strings.SplitN(e.URL, "?", 2)[0], "${") {
		return fmt.Errorf("upstream: %w", err)
	}
	if setting, err := e.Check(); err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	}
	e.Prepare = proxy.New(e.Upstream)
	_, err := tools.NewCatalog([]tools.Definition{e.Definition})
	return err
}

// writeYAML writes every string in JSON quotes, so that none is parsed as YAML syntax.
func (e *entry) writeYAML(out *bytes.Buffer) {
	line := func(key, json string) {
		if json != "" && json != `""` {
			fmt.Fprintf(out, "    %s: %s\n", key, json)
		}
	}
	fmt.Fprintf(out, "  - name: %s\n", quoteString(string(e.Name)))
	line("description", quoteString(e.Description))
	line("price", quoteString(e.Price.String()))
	if e.Seller != nil {
		line("seller", fmt.Sprintf("{address: %q, share: %q}", e.Seller.Address.Hex(), e.Seller.Share.String()))
	}
	line("method", e.Method)
	if e.SideEffects {
		line("side_effects", "true")
	}
	line("upstream", quoteString(e.URL))
	var headers, query []string
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		headers = append(headers, quoteString(name)+": "+quoteString(e.Headers[name]))
	}
	if len(headers) > 0 {
		line("headers", "{"+strings.Join(headers, ", ")+"}")
	}
	for _, parameter := range e.Query {
		query = append(query, formatParameter(parameter))
	}
	if len(query) > 0 {
		line("query", "["+strings.Join(query, ", ")+"]")
	}
	line("body", quoteString(e.Body))
	line("body_encoding", string(e.Encoding))
	line("input_schema", string(e.InputSchema))
	line("example_input", string(e.ExampleInput))
	line("example_output", string(e.ExampleOutput))
}

func formatParameter(parameter proxy.Parameter) string {
	var options string
	if parameter.Name != parameter.Argument {
		options += ", name: " + quoteString(parameter.Name)
	}
	if parameter.Separator != "" {
		options += ", separator: " + quoteString(parameter.Separator)
	}
	if options == "" {
		return quoteString(parameter.Argument)
	}
	return "{argument: " + quoteString(parameter.Argument) + options + "}"
}
