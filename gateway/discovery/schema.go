package discovery

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tollgate/tollgate/tools"
)

// node is a JSON Schema object, with its numbers as they were written.
type node = map[string]any

// Schema is a tool's input schema in draft 2020-12, in a form that can be embedded in another document:
// each target of a reference is a definition of its own, and nothing has an id.
type Schema struct {
	tool *tools.Tool
	root node
	// definitions are by name, and a reference is prefix plus name.
	definitions map[string]node
	prefix      string
	patterns    []string
}

// The keywords that are copied. Others assert nothing here, but other validators would enforce or reject some.
var (
	valueKeywords = strings.Fields(`type enum const multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength
		pattern maxItems minItems uniqueItems maxContains minContains maxProperties minProperties required dependentRequired format
		title description default deprecated readOnly writeOnly examples contentEncoding contentMediaType`)
	schemaKeywords = strings.Fields(`not if then else items contains propertyNames additionalProperties unevaluatedItems unevaluatedProperties`)
	listKeywords   = strings.Fields(`allOf anyOf oneOf prefixItems`)
	mapKeywords    = strings.Fields(`properties patternProperties dependentSchemas`)
)

// ParseSchema reads the tool's input schema.
func ParseSchema(tool *tools.Tool) (*Schema, error) { return relocateSchema(tool, "#/$defs/") }

func relocateSchema(tool *tools.Tool, prefix string) (*Schema, error) {
	source, err := jsonschema.UnmarshalJSON(bytes.NewReader(tool.InputSchema))
	if err != nil {
		return nil, err
	}
	r := refRewriter{Schema: &Schema{tool: tool, prefix: prefix, definitions: map[string]node{}}, source: source, names: map[string]string{}}
	if r.compiler, err = tools.NewSchemaCompiler(source); err != nil {
		return nil, err
	}
	r.root = r.copySchema(source, "")
	return r.Schema, nil
}

// refRewriter copies a schema and rewrites its references. The library that validates calls resolves them, so the two agree.
type refRewriter struct {
	*Schema
	source   any
	compiler *jsonschema.Compiler
	// names are the definitions' names, by their JSON pointers in the source.
	names map[string]string
}

var (
	tokenEscaper         = strings.NewReplacer("~", "~0", "/", "~1")
	tokenUnescaper       = strings.NewReplacer("~1", "/", "~0", "~")
	invalidNameCharacter = regexp.MustCompile(`[^A-Za-z0-9_-]`)
)

// copySchema copies the subschema at the escaped JSON pointer.
func (r *refRewriter) copySchema(value any, pointer string) node {
	if value == false {
		return node{"not": node{}}
	}
	from, _ := value.(node)
	to := node{}
	for _, keyword := range slices.Sorted(maps.Keys(from)) {
		value, pointer := from[keyword], pointer+"/"+keyword
		members, isList := value.([]any)
		switch {
		case slices.Contains(valueKeywords, keyword):
			to[keyword] = value
		case keyword == "items" && isList:
			to["prefixItems"] = r.copyList(members, pointer)
		case keyword == "additionalItems":
			if _, tuple := from["items"].([]any); tuple {
				to["items"] = r.copySchema(value, pointer)
			}
		case keyword == "additionalProperties" && value == false:
			to[keyword] = false
		case slices.Contains(schemaKeywords, keyword):
			to[keyword] = r.copySchema(value, pointer)
		case slices.Contains(listKeywords, keyword):
			to[keyword] = r.copyList(members, pointer)
		case slices.Contains(mapKeywords, keyword):
			to[keyword] = r.copyMap(value, pointer)
		case keyword == "dependencies":
			to["dependentSchemas"] = r.copyMap(value, pointer)
		}
	}
	if pattern, ok := to["pattern"].(string); ok {
		r.patterns = append(r.patterns, pattern)
	}
	r.patterns = slices.AppendSeq(r.patterns, maps.Keys(getObject(to, "patternProperties")))
	// In draft 4 these are flags on the bound.
	for flag, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		switch to[flag] {
		case true:
			to[flag] = to[bound]
			delete(to, bound)
		case false:
			delete(to, flag)
		}
	}
	if from["$ref"] != nil || from["$dynamicRef"] != nil || from["$recursiveRef"] != nil {
		return r.rewriteRef(to, pointer)
	}
	return to
}

func (r *refRewriter) copyList(members []any, pointer string) []any {
	copied := make([]any, len(members))
	for i, value := range members {
		copied[i] = r.copySchema(value, pointer+"/"+strconv.Itoa(i))
	}
	return copied
}

func (r *refRewriter) copyMap(value any, pointer string) node {
	from, _ := value.(node)
	copied := node{}
	for _, name := range slices.Sorted(maps.Keys(from)) {
		if required, ok := from[name].([]any); ok {
			copied[name] = node{"required": required}
		} else {
			copied[name] = r.copySchema(from[name], pointer+"/"+url.PathEscape(tokenEscaper.Replace(name)))
		}
	}
	return copied
}

// rewriteRef adds a subschema's reference to its copy. One that leads to a standard metaschema is omitted.
func (r *refRewriter) rewriteRef(to node, pointer string) node {
	compiled, err := r.compiler.Compile(tools.SchemaURL + "#" + pointer)
	if err != nil {
		// The catalog compiled all that the schema's draft gives a meaning to, so this reference has none.
		return to
	}
	target := compiled.Ref
	if target == nil && compiled.DynamicRef != nil {
		target = compiled.DynamicRef.Ref
	} else if target == nil {
		target = compiled.RecursiveRef
	}
	if target == nil {
		return to
	}
	if compiled.DraftVersion < 2019 {
		// These drafts ignore the siblings of a reference.
		maps.DeleteFunc(to, func(keyword string, _ any) bool { return keyword != "description" })
	}
	if pointer, isLocal := strings.CutPrefix(target.Location, tools.SchemaURL+"#"); isLocal {
		to["$ref"] = r.prefix + r.addDefinition(pointer)
	}
	return to
}

// addDefinition names the subschema at pointer. The name is unique in a catalog, since only its tool's part can hold a dot.
func (r *refRewriter) addDefinition(pointer string) string {
	if r.names[pointer] == "" {
		label := invalidNameCharacter.ReplaceAllString(path.Base("Arguments"+pointer), "")
		r.names[pointer] = fmt.Sprintf("%.40s_%d.%s", label, len(r.names)+1, r.tool.Name)
		r.definitions[r.names[pointer]] = r.copySchema(resolvePointer(r.source, pointer), pointer)
	}
	return r.names[pointer]
}

func resolvePointer(value any, pointer string) any {
	for _, token := range strings.Split(pointer, "/")[1:] {
		token, _ = url.PathUnescape(token)
		switch container := value.(type) {
		case node:
			value = container[tokenUnescaper.Replace(token)]
		case []any:
			index, _ := strconv.Atoi(token)
			value = container[index]
		}
	}
	return value
}

func getObject(parent node, name string) node {
	found, _ := parent[name].(node)
	return found
}

func getArray(parent node, name string) []any {
	found, _ := parent[name].([]any)
	return found
}
