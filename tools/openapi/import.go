// Package openapi converts an OpenAPI 3 document to the entries of a tools file.
package openapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"mime"
	"regexp"
	"slices"
	"strings"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/proxy"
	"github.com/tollgate/tollgate/tools/yamldoc"
)

// Each tool includes the definitions that it uses, so a small document can expand to a very large result.
// maxWork bounds that work, including the work on operations that are later skipped.
const maxWork = 32 << 20

const (
	maxDescriptionRunes = 2000
	maxExampleBytes     = 16 << 10
)

// Options configures Import. They are trusted, so BaseURL and the values of Headers may contain a ${VARIABLE}.
type Options struct {
	Price  usdc.Amount
	Seller *tools.Seller
	// BaseURL replaces the document's servers. If it has no path, it keeps that of a relative server.
	BaseURL string
	// Prefix is prepended to each tool's name.
	Prefix string
	// Headers are keyed by their canonical names.
	Headers map[string]string
	// Only, unless nil, selects operations by matching a label such as "GET /pets/{id}".
	Only *regexp.Regexp
	// IncludeUnsafe imports destructive and administrative operations too.
	IncludeUnsafe bool
	// SecretGuard, unless nil, checks each file that a $ref names.
	SecretGuard SecretGuard
	// MaxBytes is the size limit of Result.YAML.
	MaxBytes int
}

// Result is the generated tools file and the messages for the operator.
type Result struct {
	YAML  []byte
	Tools int
	// Skipped has a line for each operation that is not a tool, with the reason.
	Skipped []string
	// Unsafe has a line for each destructive or administrative operation, with the reason.
	// These are tools only under Options.IncludeUnsafe.
	Unsafe []string
	Notes  []string
}

type importer struct {
	Options
	schemaConverter
	result                   Result
	toolNames, variableNames nameAllocator
	variables                map[secretKey]string
}

var methods = []string{"get", "post", "put", "patch", "delete", "head", "options", "trace", "query"}

// Import converts the document at path. It reads no file outside that document's directory.
func Import(path string, options Options) (Result, error) {
	source, err := openDocument(path, options.SecretGuard)
	if err != nil {
		return Result{}, err
	}
	im := newImporter(source, options)
	out := bytes.NewBufferString("tools:\n")
	for route, declared := range source.root.Get("paths").All() {
		item, err := im.resolveRefChain(declared)
		if err != nil {
			im.recordSkipped(route, err)
		}
		for method, operation := range item.All() {
			if !slices.Contains(methods, method) || strings.HasPrefix(route, "x-") || im.Only != nil && !im.Only.MatchString(formatLabel(method, route)) {
				continue
			}
			im.importOperation(out, method, route, item, operation)
			if out.Len() > im.MaxBytes || im.work > maxWork {
				return Result{}, fmt.Errorf("the generated tools exceed %d MiB: import a subset with --only", im.MaxBytes>>20)
			}
		}
	}
	for name := range source.root.Get("webhooks").All() {
		im.recordSkipped("webhook "+name, errors.New("a webhook is a request that the API sends"))
	}
	im.result.YAML = out.Bytes()
	return im.result, nil
}

func formatLabel(method, route string) string { return strings.ToUpper(method) + " " + route }

// importOperation writes an operation's entry to out, or records why it has none.
func (im *importer) importOperation(out *bytes.Buffer, method, route string, item, operation *node) {
	label := formatLabel(method, route)
	unsafeReason := findUnsafeReason(method, route, operation, im.listSecurityRequirements(operation))
	if unsafeReason != "" && !im.IncludeUnsafe {
		im.result.Unsafe = append(im.result.Unsafe, formatReason(label, unsafeReason))
		return
	}
	e, err := im.buildEntry(method, route, item, operation)
	if err != nil {
		im.recordSkipped(label, err)
		return
	}
	if unsafeReason != "" {
		im.result.Unsafe = append(im.result.Unsafe, formatReason(label, unsafeReason))
		e.SideEffects = !slices.Contains(readOnlyMethods, method)
	}
	e.writeYAML(out)
	im.result.Tools++
}

func (im *importer) listSecurityRequirements(operation *node) []*node {
	return cmp.Or(operation.Get("security"), im.root.Get("security")).Items()
}

func newImporter(source *document, options Options) *importer {
	im := &importer{Options: options, toolNames: nameAllocator{}, variableNames: nameAllocator{}, variables: map[secretKey]string{}}
	noted := map[string]bool{}
	im.schemaConverter = schemaConverter{
		document: source, names: nameAllocator{}, definitions: map[*node]*definition{}, references: map[*node]*definition{},
		converted: map[*node]cachedResult{}, branches: map[*node]int{},
		addNote: func(note string) {
			if !noted[note] {
				im.result.Notes, noted[note] = append(im.result.Notes, note), true
			}
		},
	}
	return im
}

func (im *importer) recordSkipped(label string, cause error) {
	im.result.Skipped = append(im.result.Skipped, formatReason(label, cause.Error()))
}

// formatReason quotes the label, since a document's text could hold a terminal's control codes.
func formatReason(label, reason string) string { return fmt.Sprintf("%.200q: %s", label, reason) }

func (im *importer) buildEntry(method, route string, item, operation *node) (*entry, error) {
	e := &entry{
		Definition: tools.Definition{Price: im.Price, Seller: im.Seller, Description: buildDescription(item, operation)},
		Upstream:   proxy.Upstream{Method: strings.ToUpper(method), Headers: map[string]string{}, Encoding: proxy.NoBody},
	}
	maps.Copy(e.Headers, im.Headers)
	a := &argumentBuilder{importer: im, entry: e, properties: newMapping(), required: newList(), example: newMapping()}
	if err := a.addOperation(route, item, operation); err != nil {
		return nil, err
	}
	schema := newMapping().Set("type", newString("object")).Set("properties", a.properties).Set("additionalProperties", &node{Kind: yamldoc.Bool, Scalar: "false"})
	if len(a.required.Children) > 0 {
		schema.Set("required", a.required)
	}
	var err error
	if e.InputSchema, err = im.encodeSchema(schema); err != nil {
		return nil, err
	}
	name := cmp.Or(sanitizeName(operation.Get("operationId").Text()), sanitizeName(method+"_"+route))
	e.Name = tools.Name(im.toolNames.allocate(im.Prefix + name))
	e.ExampleOutput = im.encodeExample(im.findResponseExample(operation))
	if len(a.example.Keys) > 0 {
		e.ExampleInput = im.encodeExample(a.example)
	}
	err = e.validate()
	if invalid, ok := errors.AsType[*tools.DefinitionError](err); ok && invalid.Field == "example_input" {
		im.addNote(fmt.Sprintf("the example of %s is left out: %q", e.Name, invalid.Err))
		e.ExampleInput, err = nil, nil
	}
	return e, err
}

func (a *argumentBuilder) addOperation(route string, item, operation *node) error {
	e := a.entry
	base, err := a.resolveBaseURL(operation, item, a.root)
	if err != nil {
		return err
	}
	// Some documents add a fragment or a query to a path to distinguish operations.
	route, _, _ = strings.Cut(route, "#")
	route, query, _ := strings.Cut(route, "?")
	if strings.ContainsAny(query, "{}") {
		return errors.New("its path has a template for the query")
	}
	if query != "" {
		e.fixedQuery = []string{query}
	}
	parameters, err := a.collectParameters(item, operation)
	if err != nil {
		return err
	}
	path, err := a.addPath("/"+strings.TrimPrefix(route, "/"), parameters)
	if err != nil {
		return err
	}
	if err := a.applySecurity(e, base, a.listSecurityRequirements(operation)); err != nil {
		return err
	}
	e.URL = strings.TrimSuffix(base+path+"?"+strings.Join(e.fixedQuery, "&"), "?")
	if err := a.addNonPathParameters(parameters); err != nil {
		return err
	}
	return a.addBody(operation.Get("requestBody"))
}

func buildDescription(item, operation *node) string {
	owner := operation
	if owner.Get("summary") == nil && owner.Get("description") == nil {
		owner = item
	}
	parts := slices.Compact([]string{strings.TrimSpace(owner.Get("summary").Text()), strings.TrimSpace(owner.Get("description").Text())})
	description := strings.TrimSpace(strings.Join(parts, "\n\n"))
	if operation.Get("deprecated").IsTrue() {
		description = "Deprecated. " + description
	}
	return fmt.Sprintf("%.*s", maxDescriptionRunes, description)
}

func (im *importer) findResponseExample(operation *node) *node {
	for status, declared := range operation.Get("responses").All() {
		response, _ := im.resolveRefChain(declared)
		for contentType, media := range response.Get("content").All() {
			if mediaType, _, _ := mime.ParseMediaType(contentType); strings.HasPrefix(status, "2") && proxy.IsJSON(mediaType) {
				return im.findExample(media)
			}
		}
	}
	return nil
}

// encodeExample returns nil if example is nil or longer than maxExampleBytes.
func (im *importer) encodeExample(example *node) []byte {
	if example == nil {
		return nil
	}
	json, err := im.encodeSchema(example)
	if err != nil || len(json) > maxExampleBytes {
		return nil
	}
	return json
}
