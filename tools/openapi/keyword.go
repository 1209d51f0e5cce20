package openapi

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

// expectedType is the required type of a keyword's value. A keyword with another type is omitted, and the upstream validates it.
type expectedType int

const (
	anyValue expectedType = iota
	stringValue
	numberValue
	countValue
	booleanValue
	schemaValue
	schemaListValue
	customValue
)

var keywordTypes = map[string]expectedType{
	"title": stringValue, "description": stringValue, "format": stringValue, "default": anyValue, "deprecated": booleanValue,
	"const": anyValue, "uniqueItems": booleanValue,
	"minimum": numberValue, "maximum": numberValue, "exclusiveMinimum": numberValue, "exclusiveMaximum": numberValue, "multipleOf": numberValue,
	"minLength": countValue, "maxLength": countValue, "minItems": countValue, "maxItems": countValue, "minProperties": countValue,
	"maxProperties": countValue, "minContains": countValue, "maxContains": countValue,
	"items": schemaValue, "additionalProperties": schemaValue, "not": schemaValue, "if": schemaValue, "then": schemaValue, "else": schemaValue,
	"contains": schemaValue, "propertyNames": schemaValue, "unevaluatedProperties": schemaValue,
	"anyOf": schemaListValue, "oneOf": schemaListValue, "prefixItems": schemaListValue,
	"type": customValue, "enum": customValue, "pattern": customValue, "patternProperties": customValue, "dependentRequired": customValue,
	"properties": customValue, "required": customValue,
}

var (
	annotations       = []string{"title", "description", "default", "deprecated"}
	jsonTypes         = []string{"null", "boolean", "object", "array", "number", "string", "integer"}
	exclusiveKeywords = map[string]string{"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
	integerPattern    = regexp.MustCompile(`^\d{1,18}(\.0+)?$`)
)

// convertKeyword converts one keyword of schema, possibly under another name. converted is nil if the keyword is omitted.
func (s *schemaConverter) convertKeyword(schema *node, key string) (name string, converted *node, err error) {
	source := schema.Get(key)
	switch expectedType := keywordTypes[key]; {
	case exclusiveKeywords[key] != "" && schema.Get(exclusiveKeywords[key]).IsTrue():
		return exclusiveKeywords[key], convertScalarKeyword(key, source), nil
	case expectedType == schemaValue:
		converted, err = s.convert(source)
	case expectedType == schemaListValue && len(source.Items()) > 0:
		converted = newList()
		for _, item := range source.Children {
			branch, err := s.convert(item)
			if err != nil {
				return "", nil, err
			}
			converted.Children = append(converted.Children, branch)
		}
		// Branches with a discriminator often overlap, and oneOf would then reject valid values.
		if key == "oneOf" && schema.Get("discriminator") != nil {
			key = "anyOf"
		}
	case key == "type":
		converted = convertTypes(source)
	case key == "enum" && len(source.Items()) > 0:
		converted = convertEnum(source, schema.Get("type").Text())
	case key == "pattern" && s.checkPattern(source.Text()):
		converted = newString(source.Text())
	case key == "patternProperties":
		converted, err = s.convertPatternProperties(source)
	case key == "dependentRequired" && source.Is(yamldoc.Mapping):
		converted = source
	default:
		converted = convertScalarKeyword(key, source)
	}
	return key, converted, err
}

// convertScalarKeyword converts a keyword that holds no schema.
func convertScalarKeyword(key string, source *node) *node {
	expectedType, cached := keywordTypes[key]
	if source.Is(yamldoc.String) && (expectedType == numberValue || expectedType == countValue) {
		if number, ok := yamldoc.NormalizeNumber(source.Scalar); ok {
			source = &node{Kind: yamldoc.Number, Scalar: number}
		}
	}
	switch {
	case !cached, key == "multipleOf" && strings.Trim(source.Text(), "0.") == "":
		return nil
	case expectedType == anyValue,
		expectedType == stringValue && source.Is(yamldoc.String),
		expectedType == booleanValue && source.Is(yamldoc.Bool),
		expectedType == numberValue && source.Is(yamldoc.Number),
		expectedType == countValue && integerPattern.MatchString(source.Text()):
		return source
	}
	return nil
}

func convertTypes(source *node) *node {
	var cached []*node
	for _, name := range jsonTypes {
		argumentNames := func(v *node) bool { return strings.EqualFold(v.Scalar, name) || name == "null" && v.Is(yamldoc.Null) }
		if source.Is(yamldoc.String) && argumentNames(source) || slices.ContainsFunc(source.Items(), argumentNames) {
			cached = append(cached, newString(name))
		}
	}
	switch len(cached) {
	case 0:
		return nil
	case 1:
		return cached[0]
	}
	return newList(cached...)
}

// convertEnum converts unquoted numbers and booleans to strings if jsonType is "string".
func convertEnum(source *node, jsonType string) *node {
	alternatives := newList()
	for _, branch := range source.Children {
		if jsonType == "string" && (branch.Is(yamldoc.Number) || branch.Is(yamldoc.Bool)) {
			branch = newString(branch.Scalar)
		}
		alternatives.Children = append(alternatives.Children, branch)
	}
	return alternatives
}

func (s *schemaConverter) checkPattern(pattern string) bool {
	_, err := regexp.Compile(pattern)
	if err != nil {
		s.addNote(fmt.Sprintf("the pattern %.100q is not RE2, so it is left for the upstream to check", pattern))
	}
	return err == nil
}

func (s *schemaConverter) convertPatternProperties(source *node) (*node, error) {
	converted := newMapping()
	for pattern, property := range source.All() {
		if !s.checkPattern(pattern) {
			// The empty pattern matches every key. Otherwise additionalProperties could reject keys that the omitted pattern allowed.
			converted.Set("", newMapping())
			continue
		}
		schema, err := s.convert(property)
		if err != nil {
			return nil, err
		}
		converted.Set(pattern, schema)
	}
	return converted, nil
}
