package validation

import (
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

const (
	// maxScopeDepth bounds the call stack. It allows 32 nested subschemas on each of MaxNesting levels.
	maxScopeDepth = 32 * MaxNesting
	// scopeBytesPerEntry includes the arrays that evaluator.scope outgrows.
	scopeBytesPerEntry = 64
)

// evaluator is the state of one validation.
type evaluator struct {
	schema *Schema
	budget budget
	// scope has the evaluations in progress, outermost first.
	scope        []scopeEntry
	initialScope [8]scopeEntry
	// path has the node indexes of the values from the root, exclusive, to the value being reported on.
	path       [MaxNesting]uint32
	pathLength int
	violations []*recordedViolation

	memo memo
	// hasSeenCycle disables the memo, since results then depend on the scope.
	hasSeenCycle bool
	annotations  []uint64
	duplicates   duplicateFinder
	division     *divisionScratch
	matcher      *matcher
}

type scopeEntry struct {
	schema     *subschema
	valueIndex uint32
}

// mode selects what an evaluation does after its first failure.
type mode bool

const (
	stopAtFailure    mode = false
	reportViolations mode = true
)

// frame is the evaluation of one subschema on one value.
type frame struct {
	schema    *subschema
	value     value
	mode      mode
	hasFailed bool
	evaluated childSet
}

func (f *frame) isFinished() bool { return f.hasFailed && f.mode == stopAtFailure }

// evaluate reports whether v satisfies s. If so, it adds the children of v that s evaluated to parentEvaluated.
func (e *evaluator) evaluate(s *subschema, v value, m mode, parentEvaluated childSet) bool {
	e.budget.spend(1)
	f := frame{schema: s, value: v, mode: m, evaluated: untracked}
	if s.source.Bool != nil {
		if !*s.source.Bool {
			e.recordFailure(&f, violation{rank: rankUnnamed, kind: &kind.FalseSchema{}})
		}
		return !f.hasFailed
	}
	if (s.referenceCount > 1 || e.schema.hasDynamicScope) && e.isInScope(s, v) {
		e.hasSeenCycle = true
		e.recordFailure(&f, violation{rank: rankUnnamed, kind: referenceCycle{}, ordinal: 1})
		return false
	}
	if e.evaluateGeneralKeywords(&f); f.hasFailed {
		return false
	}

	useMemo := s.isMemoized && parentEvaluated == untracked && v.isContainer()
	if useMemo && !e.hasSeenCycle {
		if result := e.memo.getResult(&e.budget, s, v); result != resultUnknown && (result != resultInvalid || m == stopAtFailure) {
			return result == resultValid
		}
	}
	stepsBefore := e.budget.used
	e.evaluateInScope(&f, parentEvaluated)
	if useMemo && e.budget.used-stepsBefore >= minMemoizedSteps {
		e.memo.setResult(&e.budget, s, v, f.getResult())
	}
	return !f.hasFailed
}

func (f *frame) getResult() memoResult {
	switch {
	case !f.hasFailed:
		return resultValid
	case f.mode == reportViolations:
		return resultReported
	}
	return resultInvalid
}

func (e *evaluator) isInScope(s *subschema, v value) bool {
	for depth := len(e.scope) - 1; depth >= 0 && e.scope[depth].valueIndex == v.index; depth-- {
		if e.scope[depth].schema == s {
			return true
		}
		if depth%8 == 0 {
			e.budget.spend(1)
		}
	}
	return false
}

func checkScopeDepth(depth int) {
	if depth >= maxScopeDepth {
		abort(newLimitError("validation exceeds the limit of %d nested subschemas", maxScopeDepth))
	}
}

// evaluateGeneralKeywords checks the keywords after whose failure nothing else is reported about the value.
func (e *evaluator) evaluateGeneralKeywords(f *frame) {
	switch s, v := f.schema, f.value; {
	case s.types != 0 && s.types&v.jsonType() == 0 && (s.types&typeInteger == 0 || !isInteger(&e.budget, v)):
		e.recordFailure(f, violation{rank: rankType})
	case s.constant != nil && !s.constant.contains(&e.budget, v):
		e.recordFailure(f, violation{rank: rankConst, kind: s.constKind})
	case s.enum != nil && !s.enum.contains(&e.budget, v):
		e.recordFailure(f, violation{rank: rankEnum, kind: s.enumKind})
	case s.source.Format != nil && v.jsonType() == typeString && !matchFormat(&e.budget, s.source.Format, v.text()):
		e.recordFailure(f, violation{rank: rankFormat})
	}
}

func isInteger(b *budget, v value) bool {
	if v.jsonType() != typeNumber {
		return false
	}
	var n number
	n.load(b, v)
	return n.isInteger()
}

func (e *evaluator) evaluateInScope(f *frame, parentEvaluated childSet) {
	s, jsonType := f.schema, f.value.jsonType()
	checkScopeDepth(len(e.scope))
	e.scope = append(e.scope, scopeEntry{s, f.value.index})
	unevaluatedSchema := s.getUnevaluatedSchema(jsonType)
	if parentEvaluated != untracked || unevaluatedSchema != nil {
		f.evaluated = e.pushChildSet(f.value)
	}

	// Before draft 2019-09, $ref overrides its sibling keywords.
	if s.ref == nil || s.source.DraftVersion >= 2019 {
		switch jsonType {
		case typeObject:
			e.evaluateObject(f)
		case typeArray:
			e.evaluateArray(f)
		case typeString:
			e.evaluateString(f)
		case typeNumber:
			e.evaluateNumber(f)
		}
		e.evaluateApplicators(f)
	}
	e.evaluateInPlace(f, s.ref)
	if unevaluatedSchema != nil && !f.isFinished() {
		e.evaluateRemainingChildren(f, unevaluatedSchema)
	}

	if f.evaluated != untracked {
		if f.hasFailed {
			parentEvaluated = untracked
		}
		e.popChildSet(f.evaluated, parentEvaluated)
	}
	e.scope = e.scope[:len(e.scope)-1]
}

// evaluateInPlace requires the frame's value to satisfy s, which may be nil.
func (e *evaluator) evaluateInPlace(f *frame, s *subschema) {
	if s != nil && !f.isFinished() && !e.evaluate(s, f.value, f.mode, f.evaluated) {
		f.hasFailed = true
	}
}

// evaluateChild requires an item or a member's value to satisfy s.
func (e *evaluator) evaluateChild(f *frame, s *subschema, child value) (isValid bool) {
	e.path[e.pathLength] = child.index
	e.pathLength++
	isValid = e.evaluate(s, child, f.mode, untracked)
	e.pathLength--
	f.hasFailed = f.hasFailed || !isValid
	return isValid
}

func (e *evaluator) evaluateApplicators(f *frame) {
	s := f.schema
	if s.recursiveRef != nil {
		e.evaluateInPlace(f, e.resolveRecursiveRef(s))
	}
	if s.dynamicRef != nil {
		e.evaluateInPlace(f, e.resolveDynamicRef(s))
	}
	if s.not != nil && !f.isFinished() && e.evaluate(s.not, f.value, stopAtFailure, f.evaluated) {
		e.recordFailure(f, violation{rank: rankUnnamed, kind: &kind.Not{}})
	}
	for index := 0; index < len(s.allOf) && !f.isFinished(); index++ {
		e.evaluateInPlace(f, s.allOf[index])
	}
	if s.anyOf != nil && !f.isFinished() {
		e.evaluateAnyOf(f)
	}
	if s.oneOf != nil && !f.isFinished() {
		e.evaluateOneOf(f)
	}
	if s.condition != nil && !f.isFinished() {
		if e.evaluate(s.condition, f.value, stopAtFailure, f.evaluated) {
			e.evaluateInPlace(f, s.then)
		} else {
			e.evaluateInPlace(f, s.orElse)
		}
	}
}

// checkCount applies a pair of keywords such as minItems and maxItems. Either limit may be nil.
func (e *evaluator) checkCount(f *frame, count int, minimum, maximum *int, minimumRank, maximumRank rank) {
	if minimum != nil && count < *minimum {
		e.recordFailure(f, violation{rank: minimumRank, count: count})
	}
	if maximum != nil && count > *maximum {
		e.recordFailure(f, violation{rank: maximumRank, count: count})
	}
}

func (e *evaluator) evaluateString(f *frame) {
	source, text := f.schema.source, f.value.text()
	if source.MinLength != nil || source.MaxLength != nil {
		e.budget.spend(len(text) / 8)
		e.checkCount(f, countRunes(text), source.MinLength, source.MaxLength, rankMinLength, rankMaxLength)
	}
	if f.schema.pattern != nil && !f.isFinished() && !e.matchPattern(f.schema.pattern, text) {
		e.recordFailure(f, violation{rank: rankPattern})
	}
}

// countRunes takes valid UTF-8. Unlike utf8.RuneCount, it does not copy text that is not ASCII.
func countRunes(text []byte) (count int) {
	for _, character := range text {
		if utf8.RuneStart(character) {
			count++
		}
	}
	return count
}

func (e *evaluator) evaluateNumber(f *frame) {
	s := f.schema
	if len(s.bounds) == 0 && s.multipleOf == nil {
		return
	}
	var n number
	n.load(&e.budget, f.value)
	for index := range s.bounds {
		b := &s.bounds[index]
		if order := b.direction * n.compare(&b.limit); order < 0 || order == 0 && b.isExclusive {
			e.recordFailure(f, violation{rank: b.rank, kind: b.kind})
		}
	}
	if s.multipleOf != nil && !f.isFinished() && !e.isMultiple(&n, s.multipleOf) {
		e.recordFailure(f, violation{rank: rankMultipleOf})
	}
}
