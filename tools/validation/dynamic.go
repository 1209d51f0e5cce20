package validation

import (
	"errors"
	"reflect"
)

func (s *subschema) hasRecursiveAnchorRef() bool {
	return s.recursiveRef != nil && s.recursiveRef.source.RecursiveAnchor
}

func (s *subschema) hasDynamicAnchorRef() bool {
	reference := s.source.DynamicRef
	return reference != nil && reference.Anchor != "" && reference.Anchor == reference.Ref.DynamicAnchor
}

// linkResource sets the schema resource that contains s, and the dynamic anchors of s if it is a resource.
// The library exports neither, so their locations are read by reflection and resolved by its compiler.
func (b *builder) linkResource(s *subschema) {
	resolve := func(pointer reflect.Value) *subschema {
		source, err := b.compiler.Compile(pointer.Elem().FieldByName("Location").String())
		b.err = errors.Join(b.err, err)
		return b.addReference(source)
	}
	fields := reflect.ValueOf(s.source).Elem()
	resource, anchors := fields.FieldByName("resource"), fields.FieldByName("dynamicAnchors")
	if !resource.IsValid() || !anchors.IsValid() {
		b.err = errors.New("this version of the jsonschema library does not expose the scope of $dynamicRef and $recursiveRef")
		return
	}
	s.resource, s.dynamicAnchors = resolve(resource), map[string]*subschema{}
	for name, target := range anchors.Seq2() {
		s.dynamicAnchors[name.String()] = resolve(target)
	}
}

// resolveRecursiveRef returns the outermost subschema in scope whose resource has $recursiveAnchor.
func (e *evaluator) resolveRecursiveRef(s *subschema) *subschema {
	if s.hasRecursiveAnchorRef() {
		for _, entry := range e.scope {
			e.budget.spend(1)
			if entry.schema.resource.source.RecursiveAnchor {
				return entry.schema
			}
		}
	}
	return s.recursiveRef
}

// resolveDynamicRef returns the anchor of the outermost resource in scope that declares it.
func (e *evaluator) resolveDynamicRef(s *subschema) *subschema {
	if s.hasDynamicAnchorRef() {
		for _, entry := range e.scope {
			e.budget.spend(1)
			if target := entry.schema.resource.dynamicAnchors[s.source.DynamicRef.Anchor]; target != nil {
				return target
			}
		}
	}
	return s.dynamicRef
}
