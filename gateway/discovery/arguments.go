package discovery

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A schema can be recursive, so these limits bound each traversal of its references.
const (
	maxNesting   = 4
	maxArguments = 200
)

// Argument is one argument, or a field inside one, as the storefront displays it.
type Argument struct {
	// Name is a path such as "legs[].side".
	Name, Type, Description string
	Required                bool
	Rules                   []Rule
}

// Rule is a limit on an argument, or its default.
type Rule struct{ Label, Value string }

var ruleLabels = []struct{ keyword, label string }{
	{"enum", "one of"}, {"const", "always"}, {"default", "default"}, {"format", "format"},
	{"minimum", "at least"}, {"exclusiveMinimum", "above"}, {"maximum", "at most"}, {"exclusiveMaximum", "below"},
	{"minLength", "min length"}, {"maxLength", "max length"}, {"minItems", "min items"}, {"maxItems", "max items"}, {"pattern", "pattern"},
}

// ListArguments lists the required arguments first, and each one's fields after it.
func (s *Schema) ListArguments() []Argument {
	return s.appendFields(nil, s.flattenSchema(s.root), "", 1)
}

func (s *Schema) appendFields(arguments []Argument, object node, prefix string, depth int) []Argument {
	properties, required := getObject(object, "properties"), getRequiredNames(object)
	names := slices.Sorted(maps.Keys(properties))
	for _, isRequired := range []bool{true, false} {
		for _, name := range names {
			if required[name] != isRequired || len(arguments) == maxArguments {
				continue
			}
			field := s.flattenSchema(properties[name])
			description, _ := field["description"].(string)
			arguments = append(arguments, Argument{prefix + name, s.formatType(field, depth), description, isRequired, listRules(field)})
			if depth < maxNesting {
				arguments = s.appendFields(arguments, field, prefix+name+".", depth+1)
				arguments = s.appendFields(arguments, s.flattenSchema(field["items"]), prefix+name+"[].", depth+1)
			}
		}
	}
	return arguments
}

func getRequiredNames(object node) map[string]bool {
	required := map[string]bool{}
	for _, name := range getArray(object, "required") {
		required[fmt.Sprint(name)] = true
	}
	return required
}

// flattenSchema merges a subschema with what it refers to and with its allOf. The nearest keyword wins.
func (s *Schema) flattenSchema(value any) node {
	flat, properties, followed := node{}, node{}, map[string]bool{}
	var required []any
	for queue := []any{value}; len(queue) > 0; queue = queue[1:] {
		part, _ := queue[0].(node)
		copyMissingKeys(flat, part)
		copyMissingKeys(properties, getObject(part, "properties"))
		required = append(required, getArray(part, "required")...)
		queue = append(queue, getArray(part, "allOf")...)
		if reference, ok := part["$ref"].(string); ok && !followed[reference] {
			followed[reference] = true
			queue = append(queue, s.definitions[strings.TrimPrefix(reference, s.prefix)])
		}
	}
	flat["properties"], flat["required"] = properties, required
	return flat
}

func copyMissingKeys(to, from node) {
	for name, value := range from {
		if _, found := to[name]; !found {
			to[name] = value
		}
	}
}

func listTypes(field node) []any {
	if name, ok := field["type"].(string); ok {
		return []any{name}
	}
	return getArray(field, "type")
}

func listAlternatives(field node) []any {
	return slices.Concat(getArray(field, "oneOf"), getArray(field, "anyOf"))
}

func (s *Schema) formatType(field node, depth int) string {
	types := listTypes(field)
	if types == nil {
		for _, alternative := range listAlternatives(field) {
			types = append(types, listTypes(s.flattenSchema(alternative))...)
		}
	}
	var names []string
	for _, name := range types {
		if name == "array" && field["items"] != nil && depth < maxNesting {
			name = "array of " + s.formatType(s.flattenSchema(field["items"]), depth+1)
		}
		if text := fmt.Sprint(name); !slices.Contains(names, text) {
			names = append(names, text)
		}
	}
	return cmp.Or(strings.Join(names, " or "), "any")
}

func listRules(field node) (rules []Rule) {
	for _, rule := range ruleLabels {
		value, found := field[rule.keyword]
		if !found {
			continue
		}
		values := []any{value}
		if rule.keyword == "enum" {
			values = getArray(field, "enum")
		}
		texts := make([]string, len(values))
		for i, value := range values {
			if texts[i], _ = value.(string); texts[i] == "" {
				texts[i] = string(encodeJSON(value))
			}
		}
		rules = append(rules, Rule{rule.label, strings.Join(texts, ", ")})
	}
	return rules
}

// BuildExample returns the tool's own example. Without one it generates values for the required arguments, which may be invalid.
func (s *Schema) BuildExample() json.RawMessage {
	if s.tool.ExampleInput != nil {
		return s.tool.ExampleInput
	}
	remainingCount := maxArguments
	return encodeJSON(s.generateObject(s.flattenSchema(s.root), 1, &remainingCount))
}

func (s *Schema) generateObject(object node, depth int, remainingCount *int) node {
	example := node{}
	for _, name := range slices.Sorted(maps.Keys(getRequiredNames(object))) {
		if *remainingCount--; *remainingCount >= 0 && depth <= maxNesting {
			example[name] = s.generateValue(s.flattenSchema(getObject(object, "properties")[name]), depth, remainingCount)
		}
	}
	return example
}

func (s *Schema) generateValue(field node, depth int, remainingCount *int) any {
	for _, candidate := range slices.Concat([]any{field["const"]}, getArray(field, "examples"), []any{field["default"]}, getArray(field, "enum")) {
		if candidate != nil {
			return candidate
		}
	}
	types := listTypes(field)
	switch alternatives := listAlternatives(field); {
	case types == nil && len(alternatives) > 0 && depth < maxNesting:
		return s.generateValue(s.flattenSchema(alternatives[0]), depth+1, remainingCount)
	case slices.Contains(types, "object") || len(getObject(field, "properties")) > 0:
		return s.generateObject(field, depth+1, remainingCount)
	case slices.Contains(types, "array") && depth < maxNesting:
		return []any{s.generateValue(s.flattenSchema(field["items"]), depth+1, remainingCount)}
	case slices.Contains(types, "array"):
		return []any{}
	case slices.Contains(types, "integer") || slices.Contains(types, "number"):
		return cmp.Or[any](field["minimum"], field["maximum"], 1)
	case slices.Contains(types, "boolean"):
		return true
	default:
		return "text"
	}
}

// encodeJSON is for values that were decoded from JSON, which cannot fail to encode.
func encodeJSON(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
