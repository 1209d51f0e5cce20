package validation

import "github.com/santhosh-tekuri/jsonschema/v6/kind"

func (e *evaluator) evaluateArray(f *frame) {
	s, source := f.schema, f.schema.source
	if source.MinItems != nil || source.MaxItems != nil || s.forbidsAdditionalItems {
		itemCount := countChildren(&e.budget, f.value)
		e.checkCount(f, itemCount, source.MinItems, source.MaxItems, rankMinItems, rankMaxItems)
		if s.forbidsAdditionalItems && itemCount > len(s.prefixItems) {
			e.recordFailure(f, violation{rank: rankAdditionalItems, count: itemCount - len(s.prefixItems)})
		}
	}
	if !f.isFinished() {
		e.evaluateItems(f)
	}
	if source.UniqueItems && !f.isFinished() {
		e.duplicates.maxChildCount = f.value.document.shape.maxItemCount
		if original, duplicate, found := e.duplicates.findDuplicate(&e.budget, f.value); found {
			e.recordFailure(f, violation{rank: rankUniqueItems, pair: [2]int{int(original.index), int(duplicate.index)}})
		}
	}
	if s.contains != nil && !f.isFinished() {
		e.evaluateContains(f)
	}
}

func (e *evaluator) evaluateItems(f *frame) {
	s, invalidCount := f.schema, 0
	for position, item := range f.value.children {
		itemSchema := s.items
		if position < len(s.prefixItems) {
			itemSchema = s.prefixItems[position]
		}
		if itemSchema == nil && s.source.AdditionalItems == nil {
			return
		}
		e.markEvaluated(f.evaluated, position)
		// The violations of later items would sort after those already recorded.
		if itemSchema != nil && invalidCount < MaxViolations {
			if !e.evaluateChild(f, itemSchema, item) {
				invalidCount++
			}
		} else if f.evaluated == untracked {
			return
		}
		if f.isFinished() {
			return
		}
	}
}

func (e *evaluator) evaluateContains(f *frame) {
	source := f.schema.source
	var matches matchList
	for position, item := range f.value.children {
		if !e.evaluate(f.schema.contains, item, stopAtFailure, untracked) {
			continue
		}
		if matches.count < len(matches.positions) {
			matches.positions[matches.count] = uint32(position)
		}
		matches.count++
		if source.DraftVersion >= 2020 {
			e.markEvaluated(f.evaluated, position)
		}
	}
	report := func(keyword rank) {
		if stored := e.recordFailure(f, violation{rank: keyword}); stored != nil {
			stored.matches = matches
		}
	}
	if source.MinContains == nil && matches.count == 0 {
		e.recordFailure(f, violation{rank: rankContains, kind: &kind.Contains{}})
	}
	if source.MinContains != nil && matches.count < *source.MinContains {
		report(rankMinContains)
	}
	if source.MaxContains != nil && matches.count > *source.MaxContains {
		report(rankMaxContains)
	}
}
