package discovery

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tollgate/tollgate/tools"
)

// Route is one of the two HTTP routes that call a tool.
type Route int

const (
	// ByPath takes the arguments as its body.
	ByPath Route = iota
	// ByBody takes the tool's name and its arguments.
	ByBody
)

var (
	// Directories compile patterns as JavaScript's, which rejects much that Go accepts. portablePattern matches the common subset.
	portablePattern = regexp.MustCompile(`^(?:[^\\\[\]{}(]|\(\?:|\(+[^\\\[\]{}(?]|\(*\\[dDwWsS.\\/+*?^$()\[\]{}|]|\{\d+(?:,\d*)?\}|\(*\[[^\\\[\]]+\])*$`)
	// Directories also reject these keys at any position, even as the name of an argument.
	foreignReference = regexp.MustCompile(`"\$(?:ref|id)":(?:[^"]|"[^#])`)
)

// BuildBazaarVariants returns the variants of a tool's bazaar extension, from the most detailed to one that fits any header.
func BuildBazaarVariants(tool *tools.Tool, route Route) ([]json.RawMessage, error) {
	schema, err := ParseSchema(tool)
	if err != nil {
		return nil, err
	}
	example := schema.BuildExample()
	var candidates []bazaarVariant
	if !slices.ContainsFunc(schema.patterns, func(pattern string) bool { return !portablePattern.MatchString(pattern) }) {
		candidates = append(candidates,
			bazaarVariant{schema.root, schema.definitions, example, tool.ExampleOutput},
			bazaarVariant{schema.root, schema.definitions, example, nil})
	}
	outline := schema.buildOutline()
	candidates = append(candidates, bazaarVariant{body: outline, example: example}, bazaarVariant{body: outline},
		bazaarVariant{body: node{"type": "object"}, example: json.RawMessage("{}")})

	var variants []json.RawMessage
	for _, candidate := range candidates {
		if route == ByBody {
			candidate = candidate.wrapInEnvelope(tool.Name)
		}
		if variant, ok := candidate.encodeExtension(); ok {
			variants = append(variants, variant)
		}
	}
	return slices.CompactFunc(variants, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }), nil
}

// buildOutline keeps only the arguments' names and types, and which are required.
func (s *Schema) buildOutline() node {
	root, properties := s.flattenSchema(s.root), node{}
	for name, property := range getObject(root, "properties") {
		outline := node{}
		if types := s.flattenSchema(property)["type"]; types != nil {
			outline["type"] = types
		}
		properties[name] = outline
	}
	required := slices.AppendSeq([]string{}, maps.Keys(getRequiredNames(root)))
	slices.Sort(required)
	return node{"type": "object", "properties": properties, "required": required}
}

type bazaarVariant struct {
	body        node
	definitions map[string]node
	// Either example may be nil.
	example, output json.RawMessage
}

func (v bazaarVariant) wrapInEnvelope(name tools.Name) bazaarVariant {
	v.body = node{"type": "object", "required": []string{"tool_name"}, "properties": node{"tool_name": node{"const": name}, "arguments": v.body}}
	if v.example != nil {
		v.example = encodeJSON(node{"tool_name": name, "arguments": v.example})
	}
	if v.output != nil {
		v.output = encodeJSON(node{"tool_name": name, "result": v.output})
	}
	return v
}

// encodeExtension reports false for a variant that directories would reject. They validate info against schema,
// so an example that fails is omitted.
func (v bazaarVariant) encodeExtension() (json.RawMessage, bool) {
	schema := node{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "required": []string{"input"},
		"properties": node{"input": node{
			"type": "object", "required": []string{"type", "method", "bodyType"},
			"properties": node{"type": node{"const": "http"}, "method": node{"enum": []string{http.MethodPost}}, "bodyType": node{"const": "json"}, "body": v.body},
		}},
	}
	if len(v.definitions) > 0 {
		schema["$defs"] = v.definitions
	}
	text := encodeJSON(schema)
	compiled, err := compileSchema(text)
	if err != nil || foreignReference.Match(text) {
		return nil, false
	}
	input := node{"type": "http", "method": http.MethodPost, "bodyType": "json", "body": v.example}
	info := node{"input": input}
	if value, err := jsonschema.UnmarshalJSON(bytes.NewReader(encodeJSON(info))); err != nil || v.example == nil || compiled.Validate(value) != nil {
		delete(input, "body")
	}
	if v.output != nil {
		info["output"] = node{"type": "json", "example": v.output}
	}
	return encodeJSON(node{"info": info, "schema": text}), true
}

func compileSchema(text []byte) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler, err := tools.NewSchemaCompiler(document)
	if err != nil {
		return nil, err
	}
	return compiler.Compile(tools.SchemaURL)
}
