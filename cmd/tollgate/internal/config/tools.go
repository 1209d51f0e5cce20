package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/builtin"
	"github.com/tollgate/tollgate/tools/proxy"
	"github.com/tollgate/tollgate/tools/yamldoc"
)

// methodsWithSideEffects are the upstream methods for which side_effects defaults to true.
var methodsWithSideEffects = []string{http.MethodPut, http.MethodPatch, http.MethodDelete}

// toolFileReader reads the tools of one file.
type toolFileReader struct {
	file        ToolFile
	resolver    *credentialResolver
	builtins    []tools.Definition
	defaultFlow tools.PaymentFlow
	// upstreamURLs is shared by the readers of all files.
	upstreamURLs map[toolKey]string
	defined      map[tools.Name]*yamldoc.Node
}

// readRoot reads a file of tools_dir.
func (r *toolFileReader) readRoot(root *yamldoc.Node) error {
	if root.Kind == yamldoc.List {
		return r.readTools(root)
	}
	return mappingReader{"tools": r.readTools}.read(root)
}

func (r *toolFileReader) readTools(n *yamldoc.Node) error {
	sellers := map[common.Address]bool{}
	for _, tool := range n.Children {
		r.file.declaredNames = append(r.file.declaredNames, tools.Name(strings.TrimSpace(cmp.Or(tool.Get("name").Text(), strings.ToLower(tool.Get("builtin").Text())))))
		sellers[readSellerAddress(tool)] = true
	}
	r.resolver.hasMultipleSellers = len(sellers) > 1
	return readChildren(n, yamldoc.List, r.readTool)
}

func (r *toolFileReader) readTool(n *yamldoc.Node) error {
	if !n.Is(yamldoc.Mapping) {
		return newKindError(n, yamldoc.Mapping)
	}
	read := r.readUpstreamTool
	if n.Get("builtin") != nil {
		read = r.readBuiltinTool
	}
	definition, err := read(n)
	if err != nil {
		return err
	}
	definition.PaymentFlow = cmp.Or(definition.PaymentFlow, r.defaultFlow)
	// Compile the tool while its position is known, so that an error has a line number.
	if _, err := tools.NewCatalog([]tools.Definition{definition}); err != nil {
		if invalid, ok := errors.AsType[*tools.DefinitionError](err); ok {
			return newKeyError(n, invalid.Field, invalid.Err)
		}
		return n.WrapError(err)
	}
	if first := r.defined[definition.Name]; first != nil {
		return newKeyError(n, "name", newDuplicateNameError(definition.Name, first))
	}
	r.defined[definition.Name] = n
	r.file.entries = append(r.file.entries, toolEntry{definition, copyPosition(cmp.Or(n.Get("name"), n.Get("builtin")))})
	return nil
}

func bindCommonSettings(definition *tools.Definition) mappingReader {
	return mappingReader{
		"name":                bindScalar(&definition.Name, parseText),
		"description":         bindScalar(&definition.Description, parseText),
		"price":               bindScalar(&definition.Price, ParsePrice),
		"timeout":             bindScalar(&definition.Timeout, newDurationParser("10ms", tools.MaxTimeout.String())),
		"max_stream_duration": bindScalar(&definition.MaxStreamDuration, newDurationParser("1s", "24h")),
		"side_effects":        bindScalar(&definition.SideEffects, parseBool),
		"payment_flow":        bindScalar(&definition.PaymentFlow, parsePaymentFlow),
		"seller": func(n *yamldoc.Node) error {
			seller := new(tools.Seller)
			definition.Seller = seller
			readers := mappingReader{"address": bindScalar(&seller.Address, usdc.ParseAddress), "share": bindScalar(&seller.Share, parseShare)}
			return errors.Join(readers.read(n), requireKeys(n, "address", "share"))
		},
	}
}

// ParseSeller parses the address and share of a tool's seller setting.
func ParseSeller(address, share string) (seller tools.Seller, err error) {
	if seller.Address, err = usdc.ParseAddress(address); err != nil {
		return seller, fmt.Errorf("the seller %w", err)
	}
	if seller.Share, err = parseShare(share); err != nil {
		return seller, fmt.Errorf("the share %w", err)
	}
	return seller, nil
}

func (r *toolFileReader) readBuiltinTool(n *yamldoc.Node) (tools.Definition, error) {
	var definition tools.Definition
	if err := bindScalar(&definition, r.findBuiltin)(n.Get("builtin")); err != nil {
		return definition, err
	}
	readers := bindCommonSettings(&definition)
	readers["builtin"] = skipNode
	err := readers.read(n)
	return definition, err
}

func (r *toolFileReader) findBuiltin(name string) (tools.Definition, error) {
	definition, found := builtin.Find(r.builtins, tools.Name(name))
	if !found {
		var names []string
		for _, candidate := range r.builtins {
			names = append(names, string(candidate.Name))
		}
		return definition, fmt.Errorf("unknown built-in tool: choose from %s", strings.Join(names, ", "))
	}
	return definition, nil
}

func (r *toolFileReader) readUpstreamTool(n *yamldoc.Node) (tools.Definition, error) {
	var definition tools.Definition
	upstream := upstreamReader{resolver: r.resolver, scope: readScope(n)}
	readers := bindCommonSettings(&definition)
	readers["upstream"] = upstream.readURL
	readers["method"] = bindScalar(&upstream.Method, parseText)
	readers["query"] = upstream.readQuery
	readers["body"] = bindScalar(&upstream.Body, parseText)
	readers["body_encoding"] = bindScalar(&upstream.Encoding, parseText)
	readers["headers"] = upstream.readHeaders
	readers["input_schema"] = bindJSON(&definition.InputSchema)
	readers["example_input"] = bindJSON(&definition.ExampleInput)
	readers["example_output"] = bindJSON(&definition.ExampleOutput)
	// price has no default, so that omitting it cannot make a tool free.
	if err := errors.Join(readers.read(n), requireKeys(n, "name", "price", "upstream")); err != nil {
		return definition, err
	}
	if setting, err := upstream.Check(); err != nil {
		return definition, newKeyError(n, setting, err)
	}
	if n.Get("side_effects") == nil {
		definition.SideEffects = slices.Contains(methodsWithSideEffects, strings.ToUpper(upstream.Method))
	}
	r.upstreamURLs[toolKey{r.file.path, definition.Name}] = upstream.URL
	definition.Prepare = proxy.New(upstream.Upstream)
	return definition, nil
}
