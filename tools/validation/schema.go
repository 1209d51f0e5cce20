package validation

import (
	"cmp"
	"errors"
	"maps"
	"math/big"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// Schema is a compiled schema with its lookup tables. It is safe for concurrent use.
type Schema struct {
	root          *subschema
	coerceTypes   bool
	declaredNames declaredNames

	// These fields determine which tables a validation may allocate.
	subschemaCount, maxInstructionCount         int
	hasUniqueItems, hasUnevaluated              bool
	hasMemoized                                 bool
	hasFormats, hasRegexFormat, hasDynamicScope bool
}

// subschema is one schema object or boolean. Keywords that need no table are read from source.
type subschema struct {
	source *jsonschema.Schema
	id     uint32
	// referenceCount counts the keywords that apply this subschema. Above one, it can meet the same value twice.
	referenceCount int
	isMemoized     bool

	types                              typeSet
	constant, enum                     *valueSet
	constKind, enumKind                jsonschema.ErrorKind
	ref, not, condition, then, orElse  *subschema
	allOf                              []*subschema
	anyOf, oneOf                       *union
	recursiveRef, dynamicRef, resource *subschema
	dynamicAnchors                     map[string]*subschema
	// inPlace has all the subschemas that can apply to the same value.
	inPlace []*subschema

	properties                                                 map[string]property
	patternProperties                                          []patternProperty
	additionalProperties, propertyNames, unevaluatedProperties *subschema
	forbidsAdditionalProperties                                bool

	// items applies after prefixItems, under whichever names the draft has for the two.
	prefixItems                       []*subschema
	items, contains, unevaluatedItems *subschema
	forbidsAdditionalItems            bool

	pattern    *pattern
	bounds     []bound
	multipleOf *divisor
	// enumByFoldedHash is set only if the schema coerces types.
	enumByFoldedHash map[uint64][][]byte
}

// property holds an object schema's constraints on one key.
type property struct {
	schema     *subschema
	isRequired bool
	// These apply to the whole object if it has the key.
	dependentSchemas []*subschema
	dependentKeys    []dependentKeys
}

type dependentKeys struct {
	rank  rank
	names []string
}

type patternProperty struct {
	pattern *pattern
	schema  *subschema
}

// bound is a minimum or a maximum.
type bound struct {
	limit number
	// direction is 1 for a minimum and -1 for a maximum.
	direction   int
	isExclusive bool
	rank        rank
	kind        jsonschema.ErrorKind
}

type builder struct {
	schema     *Schema
	compiler   *jsonschema.Compiler
	bySource   map[*jsonschema.Schema]*subschema
	subschemas []*subschema
	err        error
}

// NewSchema prepares source, which compiler compiled from a text that passes CheckSyntax.
// With coerceTypes, Validate converts decimals and enum values before it evaluates them.
func NewSchema(compiler *jsonschema.Compiler, source *jsonschema.Schema, coerceTypes bool) (*Schema, error) {
	b := &builder{schema: &Schema{coerceTypes: coerceTypes}, compiler: compiler, bySource: map[*jsonschema.Schema]*subschema{}}
	b.schema.root = b.addReference(source)
	// Each pass may append to b.subschemas.
	for built, linked := 0, 0; built < len(b.subschemas); {
		for ; built < len(b.subschemas); built++ {
			b.buildSubschema(b.subschemas[built])
		}
		for ; b.schema.hasDynamicScope && linked < built; linked++ {
			b.linkResource(b.subschemas[linked])
		}
	}
	if b.err != nil {
		return nil, b.err
	}
	for _, s := range b.subschemas {
		s.inPlace = s.listInPlace()
		s.anyOf.buildIndex()
		s.oneOf.buildIndex()
		// Under a dynamic scope, a result also depends on the path that reached the subschema.
		s.isMemoized = !b.schema.hasDynamicScope && (s.referenceCount > 1 || s.unevaluatedProperties != nil || s.unevaluatedItems != nil)
		b.schema.hasMemoized = b.schema.hasMemoized || s.isMemoized
	}
	b.schema.subschemaCount, b.schema.declaredNames = len(b.subschemas), collectDeclaredNames(b.subschemas)
	return b.schema, nil
}

// addReference returns the subschema of a keyword's value, or nil if that is not a schema.
func (b *builder) addReference(keywordValue any) *subschema {
	source, _ := keywordValue.(*jsonschema.Schema)
	if source == nil {
		return nil
	}
	s := b.bySource[source]
	if s == nil {
		s = &subschema{source: source, id: uint32(len(b.subschemas))}
		b.bySource[source], b.subschemas = s, append(b.subschemas, s)
	}
	s.referenceCount++
	return s
}

func (b *builder) addReferences(sources []*jsonschema.Schema) (subschemas []*subschema) {
	for _, source := range sources {
		subschemas = append(subschemas, b.addReference(source))
	}
	return subschemas
}

func (b *builder) buildSubschema(s *subschema) {
	source := s.source
	if source.Types != nil {
		names := source.Types.ToStrings()
		for jsonType, name := range typeNames {
			if slices.Contains(names, name) {
				s.types |= jsonType
			}
		}
	}
	if source.Const != nil {
		s.constant, s.constKind = b.buildValueSet([]any{*source.Const}), &kind.Const{Want: truncateValue(*source.Const)}
	}
	if source.Enum != nil {
		s.enum, s.enumKind = b.buildValueSet(source.Enum.Values), &kind.Enum{Want: truncateEnum(source.Enum.Values)}
		if b.schema.coerceTypes {
			s.enumByFoldedHash = indexFoldedStrings(source.Enum.Values)
		}
	}
	if source.Format != nil {
		b.schema.hasFormats = true
		b.schema.hasRegexFormat = b.schema.hasRegexFormat || source.Format.Name == regexFormat
	}
	if source.Pattern != nil {
		s.pattern = b.buildPattern(source.Pattern)
	}
	s.ref, s.recursiveRef = b.addReference(source.Ref), b.addReference(source.RecursiveRef)
	if source.DynamicRef != nil {
		s.dynamicRef = b.addReference(source.DynamicRef.Ref)
	}
	b.schema.hasDynamicScope = b.schema.hasDynamicScope || s.hasRecursiveAnchorRef() || s.hasDynamicAnchorRef()
	s.not, s.allOf = b.addReference(source.Not), b.addReferences(source.AllOf)
	s.anyOf, s.oneOf = newUnion(b.addReferences(source.AnyOf)), newUnion(b.addReferences(source.OneOf))
	s.condition, s.then, s.orElse = b.addReference(source.If), b.addReference(source.Then), b.addReference(source.Else)
	s.unevaluatedProperties, s.unevaluatedItems = b.addReference(source.UnevaluatedProperties), b.addReference(source.UnevaluatedItems)
	b.schema.hasUnevaluated = b.schema.hasUnevaluated || s.unevaluatedProperties != nil || s.unevaluatedItems != nil
	b.buildObjectKeywords(s)
	b.buildArrayKeywords(s)
	buildNumberKeywords(s)
}

func (b *builder) buildObjectKeywords(s *subschema) {
	source := s.source
	update := func(name string, change func(*property)) {
		if s.properties == nil {
			s.properties = map[string]property{}
		}
		entry := s.properties[name]
		change(&entry)
		s.properties[name] = entry
	}
	addDependency := func(name string, dependency any, keysRank rank) {
		update(name, func(p *property) {
			if names, ok := dependency.([]string); ok {
				p.dependentKeys = append(p.dependentKeys, dependentKeys{keysRank, names})
			} else {
				p.dependentSchemas = append(p.dependentSchemas, b.addReference(dependency))
			}
		})
	}
	for name := range source.Properties {
		update(name, func(p *property) { p.schema = b.addReference(source.Properties[name]) })
	}
	for _, name := range source.Required {
		update(name, func(p *property) { p.isRequired = true })
	}
	for name, dependency := range source.Dependencies {
		addDependency(name, dependency, rankDependency)
	}
	for name, dependency := range source.DependentSchemas {
		addDependency(name, dependency, rankDependency)
	}
	for name, names := range source.DependentRequired {
		addDependency(name, names, rankDependentRequired)
	}
	byExpression := func(left, right jsonschema.Regexp) int { return cmp.Compare(left.String(), right.String()) }
	for _, expression := range slices.SortedFunc(maps.Keys(source.PatternProperties), byExpression) {
		s.patternProperties = append(s.patternProperties, patternProperty{b.buildPattern(expression), b.addReference(source.PatternProperties[expression])})
	}
	s.additionalProperties, s.forbidsAdditionalProperties = b.addReference(source.AdditionalProperties), source.AdditionalProperties == false
	s.propertyNames = b.addReference(source.PropertyNames)
}

func (b *builder) buildArrayKeywords(s *subschema) {
	source := s.source
	if tuple, ok := source.Items.([]*jsonschema.Schema); ok {
		s.prefixItems, s.items = b.addReferences(tuple), b.addReference(source.AdditionalItems)
		s.forbidsAdditionalItems = source.AdditionalItems == false
	} else {
		s.prefixItems, s.items = b.addReferences(source.PrefixItems), cmp.Or(b.addReference(source.Items2020), b.addReference(source.Items))
	}
	s.contains = b.addReference(source.Contains)
	b.schema.hasUniqueItems = b.schema.hasUniqueItems || source.UniqueItems
}

func buildNumberKeywords(s *subschema) {
	source := s.source
	addBound := func(limit *big.Rat, b bound) {
		if limit != nil {
			b.limit = convertRational(limit)
			s.bounds = append(s.bounds, b)
		}
	}
	addBound(source.Minimum, bound{direction: 1, rank: rankMinimum, kind: &kind.Minimum{Want: source.Minimum}})
	addBound(source.Maximum, bound{direction: -1, rank: rankMaximum, kind: &kind.Maximum{Want: source.Maximum}})
	addBound(source.ExclusiveMinimum, bound{direction: 1, isExclusive: true, rank: rankExclusiveMinimum, kind: &kind.ExclusiveMinimum{Want: source.ExclusiveMinimum}})
	addBound(source.ExclusiveMaximum, bound{direction: -1, isExclusive: true, rank: rankExclusiveMaximum, kind: &kind.ExclusiveMaximum{Want: source.ExclusiveMaximum}})
	if source.MultipleOf != nil {
		s.multipleOf = newDivisor(source.MultipleOf)
	}
}

func (b *builder) buildValueSet(values []any) *valueSet {
	set, err := newValueSet(values)
	b.err = errors.Join(b.err, err)
	return set
}

func (b *builder) buildPattern(expression jsonschema.Regexp) *pattern {
	compiled, err := compilePattern(expression.String())
	if err != nil {
		b.err = errors.Join(b.err, err)
		return nil
	}
	b.schema.maxInstructionCount = max(b.schema.maxInstructionCount, len(compiled.program.Inst))
	return compiled
}
