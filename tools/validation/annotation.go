package validation

import "slices"

// childSet is the set of children of one container that keywords have evaluated, for "unevaluatedProperties"
// and "unevaluatedItems". It is the offset of a bitmap in evaluator.annotations, which is a stack.
type childSet int

// untracked means that no keyword needs the set.
const untracked childSet = -1

func countMaxAnnotationWords(shape Shape) int {
	return min(maxScopeDepth*(1+shape.NodeCount/64), maxScopeDepth+shape.NodeCount/2)
}

// estimateAnnotationBytes allows for a stack that grows by doubling.
func estimateAnnotationBytes(shape Shape) int64 { return 5 * 8 * int64(countMaxAnnotationWords(shape)) }

func (e *evaluator) pushChildSet(container value) childSet {
	offset, wordCount := len(e.annotations), (countChildren(&e.budget, container)+63)/64
	if limit := countMaxAnnotationWords(container.document.shape); offset+wordCount > limit {
		abort(newLimitError("tracking unevaluated properties and items exceeds the limit of %d bytes", 8*limit))
	}
	if offset+wordCount > cap(e.annotations) {
		e.annotations = slices.Grow(e.annotations, offset+wordCount)
	}
	e.annotations = e.annotations[:offset+wordCount]
	clear(e.annotations[offset:])
	return childSet(offset)
}

// popChildSet removes the top set, and adds its members to target.
func (e *evaluator) popChildSet(top, target childSet) {
	if target != untracked {
		for index, word := range e.annotations[top:] {
			e.annotations[int(target)+index] |= word
		}
	}
	e.annotations = e.annotations[:top]
}

func (e *evaluator) markEvaluated(set childSet, position int) {
	if set != untracked {
		e.annotations[int(set)+position/64] |= 1 << (position % 64)
	}
}

func (s *subschema) getUnevaluatedSchema(jsonType typeSet) *subschema {
	switch jsonType {
	case typeObject:
		return s.unevaluatedProperties
	case typeArray:
		return s.unevaluatedItems
	}
	return nil
}

func (e *evaluator) evaluateRemainingChildren(f *frame, s *subschema) {
	for position, child := range f.value.children {
		if e.annotations[int(f.evaluated)+position/64]&(1<<(position%64)) != 0 {
			continue
		}
		if f.value.jsonType() == typeObject {
			child = child.nextSibling()
		}
		e.evaluateChild(f, s, child)
		e.markEvaluated(f.evaluated, position)
		if f.isFinished() {
			return
		}
	}
}
