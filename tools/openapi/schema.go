package openapi

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

// definition is an entry of a tool's $defs. It is converted once, however many tools use it.
type definition struct {
	name   string
	source *node
}

// schemaConverter converts OpenAPI's schemas to JSON Schema 2020-12, as they apply to a request.
type schemaConverter struct {
	*document
	definitions map[*node]*definition
	// references has the definition of each $ref value that the import has written.
	references map[*node]*definition
	names      nameAllocator
	converted  map[*node]cachedResult
	branches   map[*node]int
	// work counts schemas visited and bytes written, across all operations.
	work    int
	addNote func(string)
}

// convert returns the schema to use where source appears. It does not expand a $ref, so recursion terminates.
func (s *schemaConverter) convert(source *node) (*node, error) {
	inner := source
	if all := source.Get("allOf").Items(); len(all) == 1 && source.Get("$ref") == nil && hasOnlyAnnotations(source, "allOf") {
		inner = all[0]
	}
	switch {
	case inner.Get("$ref").Is(yamldoc.String) && hasOnlyAnnotations(inner, "$ref"):
		target, err := s.resolveRef(inner)
		if err != nil {
			return nil, err
		}
		use := s.newReference(target, path.Base(inner.Get("$ref").Text()))
		if source.Get("nullable").IsTrue() {
			use = makeNullable(use)
		}
		for _, key := range annotations {
			use.Set(key, convertScalarKeyword(key, source.Get(key)))
		}
		return use, nil
	case source.Get("$ref") != nil || source.Get("allOf") != nil:
		return s.newReference(source, cmp.Or(source.Get("title").Text(), "Merged")), nil
	default:
		return s.expand(source)
	}
}

// hasOnlyAnnotations reports whether source has no constraint other than exceptKeyword.
func hasOnlyAnnotations(source *node, exceptKeyword string) bool {
	return !slices.ContainsFunc(source.Keys, func(key string) bool {
		_, cached := keywordTypes[key]
		return key != exceptKeyword && (cached || key == "$ref" || key == "allOf") && !slices.Contains(annotations, key)
	})
}

func (s *schemaConverter) newReference(source *node, name string) *node {
	d := s.definitions[source]
	if d == nil {
		d = &definition{name: s.names.allocate(cmp.Or(sanitizeName(name), "Schema")), source: source}
		s.definitions[source] = d
	}
	ref := newString("#/$defs/" + d.name)
	s.references[ref] = d
	return newMapping().Set("$ref", ref)
}

// expand returns source as one schema, with its own $ref and allOf merged in.
func (s *schemaConverter) expand(source *node) (*node, error) {
	switch {
	case source.Is(yamldoc.Bool):
		return source, nil
	case !source.Is(yamldoc.Mapping):
		return newMapping(), nil
	}
	cached, ok := s.converted[source]
	if !ok {
		cached.value, cached.err = s.merge(source)
		s.converted[source] = cached
	}
	return cached.value, cached.err
}

// collectParts returns source and every schema that it includes through $ref and allOf, each once.
func (s *schemaConverter) collectParts(source *node) ([]*node, error) {
	var parts []*node
	seen := map[*node]bool{}
	for queue := []*node{source}; len(queue) > 0; queue = queue[1:] {
		part := queue[0]
		if s.work++; !part.Is(yamldoc.Mapping) || seen[part] {
			continue
		}
		if s.work += len(part.Keys); s.work > maxWork {
			return nil, errTooLarge
		}
		parts, seen[part] = append(parts, part), true
		if part.Get("$ref").Is(yamldoc.String) {
			target, err := s.resolveRef(part)
			if err != nil {
				return nil, err
			}
			queue = append(queue, target)
		}
		queue = append(queue, part.Get("allOf").Items()...)
	}
	return parts, nil
}

// merge combines the parts of source into one schema. Unlike in a plain allOf, additionalProperties, readOnly
// and nullable in one part then apply to the properties of the others, as OpenAPI authors intend.
func (s *schemaConverter) merge(source *node) (*node, error) {
	parts, err := s.collectParts(source)
	if err != nil {
		return nil, err
	}
	merged, extraConstraints, nullable := newMapping(), newList(), false
	for _, part := range parts {
		nullable = nullable || part.Get("nullable").IsTrue()
		for key := range part.All() {
			if (key == "oneOf" || key == "anyOf") && s.isBaseOf(part.Get(key), parts) {
				continue
			}
			name, converted, err := s.convertKeyword(part, key)
			switch {
			case err != nil:
				return nil, err
			case converted == nil:
			case merged.Get(name) == nil:
				merged.Set(name, converted)
			case name != "type" && name != "additionalProperties" && !slices.Contains(annotations, name):
				extraConstraints.Children = append(extraConstraints.Children, newMapping().Set(name, converted))
			}
		}
	}
	if err := s.mergeProperties(merged, parts); err != nil {
		return nil, err
	}
	if len(extraConstraints.Children) > 0 {
		merged.Set("allOf", extraConstraints)
	}
	if nullable {
		return makeNullable(merged), nil
	}
	return merged, nil
}

// isBaseOf reports whether a base schema's union lists one of parts as a subtype. Keeping that union would create a cycle.
func (s *schemaConverter) isBaseOf(alternatives *node, parts []*node) bool {
	s.work += len(alternatives.Items())
	return slices.ContainsFunc(alternatives.Items(), func(branch *node) bool {
		target, err := s.resolveRefChain(branch)
		return err == nil && slices.Contains(parts, target)
	})
}

func (s *schemaConverter) mergeProperties(merged *node, parts []*node) error {
	properties, required, omitted := newMapping(), newList(), map[string]bool{}
	for _, part := range parts {
		for name, property := range part.Get("properties").All() {
			s.work++
			omitted[name] = omitted[name] || s.isReadOnly(property)
		}
	}
	for _, part := range parts {
		for name, property := range part.Get("properties").All() {
			if omitted[name] {
				continue
			}
			converted, err := s.convert(property)
			if err != nil {
				return err
			}
			if earlier := properties.Get(name); earlier != nil {
				converted = newMapping().Set("allOf", newList(earlier, converted))
			}
			properties.Set(name, converted)
		}
	}
	for _, part := range parts {
		for _, name := range part.Get("required").Items() {
			if !omitted[name.Scalar] {
				required.Children, omitted[name.Scalar] = append(required.Children, newString(name.Scalar)), true
			}
		}
	}
	if len(required.Children) > 0 {
		merged.Set("required", required)
	}
	if len(properties.Keys) > 0 {
		merged.Set("properties", properties)
	}
	return nil
}

func (s *schemaConverter) isReadOnly(property *node) bool {
	return slices.ContainsFunc(append([]*node{property}, property.Get("allOf").Items()...), func(part *node) bool {
		target, _ := s.resolveRefChain(part)
		return part.Get("readOnly").IsTrue() || target.Get("readOnly").IsTrue()
	})
}

func makeNullable(schema *node) *node {
	constrainsNull := slices.ContainsFunc([]string{"$ref", "enum", "const", "allOf", "anyOf", "oneOf", "not"}, func(key string) bool { return schema.Get(key) != nil })
	if declaredType := schema.Get("type"); !constrainsNull && declaredType.Is(yamldoc.String) && declaredType.Scalar != "null" {
		return schema.Set("type", newList(declaredType, newString("null")))
	}
	return newMapping().Set("anyOf", newList(schema, newMapping().Set("type", newString("null"))))
}

// maxBranches bounds the schemas that one value is validated against. Nested unions of shared schemas multiply.
const maxBranches = 10_000

func (s *schemaConverter) countBranches(schema *node) int {
	if count, ok := s.branches[schema]; ok || schema == nil {
		return count
	}
	s.branches[schema] = 1
	inner := []*node{schema.Get("not"), schema.Get("if"), schema.Get("then"), schema.Get("else")}
	if ref := schema.Get("$ref"); ref != nil {
		target, _ := s.expand(s.references[ref].source)
		inner = append(inner, target)
	}
	count := 1
	for _, branch := range slices.Concat(inner, schema.Get("allOf").Items(), schema.Get("anyOf").Items(), schema.Get("oneOf").Items()) {
		count = min(count+s.countBranches(branch), maxBranches)
	}
	s.branches[schema] = count
	return count
}

// encodeSchema returns an object schema as JSON, with the definitions that it references.
func (s *schemaConverter) encodeSchema(schema *node) ([]byte, error) {
	w := jsonWriter{references: s.references, seen: map[*definition]bool{}}
	defer func() { s.work += len(w.json) }()
	if err := w.write(schema, 0); err != nil || len(w.used) == 0 {
		return w.json, err
	}
	w.json = append(w.json[:len(w.json)-1], `, "$defs": {`...)
	for i := 0; i < len(w.used); i++ {
		converted, err := s.expand(w.used[i].source)
		if err != nil {
			return nil, err
		}
		if s.countBranches(converted) >= maxBranches {
			return nil, errors.New("its schema has too many nested unions to validate efficiently")
		}
		if err := w.writeMember(i, w.used[i].name, converted, 1); err != nil {
			return nil, err
		}
	}
	return append(w.json, "}}"...), nil
}
