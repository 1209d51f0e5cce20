package validation

import "slices"

// evaluateObject checks keys and scalar members before it descends, so that the wrong branch of a union fails early.
func (e *evaluator) evaluateObject(f *frame) {
	s, source := f.schema, f.schema.source
	if source.MinProperties != nil || source.MaxProperties != nil {
		e.checkCount(f, countChildren(&e.budget, f.value), source.MinProperties, source.MaxProperties, rankMinProperties, rankMaxProperties)
	}
	if s.properties == nil && s.patternProperties == nil && source.AdditionalProperties == nil && s.propertyNames == nil {
		return
	}
	requiredCount, hasContainers := 0, false
	for position, key := range f.value.children {
		if f.isFinished() {
			return
		}
		entry := getProperty(&e.budget, s, key)
		if entry.isRequired {
			requiredCount++
		}
		e.evaluateKey(f, key, entry)
		if key.nextSibling().isContainer() {
			hasContainers = true
		} else {
			e.evaluateMember(f, position, key, entry.schema)
		}
	}
	if requiredCount < len(source.Required) {
		f.hasFailed = true
		if f.mode == reportViolations {
			e.reportMissingKeys(f)
		}
	}
	if !hasContainers {
		return
	}
	for position, key := range f.value.children {
		if f.isFinished() {
			return
		}
		if key.nextSibling().isContainer() {
			e.evaluateMember(f, position, key, getProperty(&e.budget, s, key).schema)
		}
	}
}

func getProperty(b *budget, s *subschema, key value) property {
	name := key.text()
	b.spendBytes(name)
	return s.properties[string(name)]
}

// evaluateKey applies the keywords that depend on a key and not on its value.
func (e *evaluator) evaluateKey(f *frame, key value, entry property) {
	if names := f.schema.propertyNames; names != nil && !e.evaluate(names, key, stopAtFailure, untracked) {
		e.recordFailure(f, violation{rank: rankPropertyNames, key: key.text()})
	}
	for _, dependency := range entry.dependentKeys {
		if slices.ContainsFunc(dependency.names, func(name string) bool { return isMissing(&e.budget, f.value, name) }) {
			e.recordFailure(f, violation{rank: dependency.rank, key: key.text(), dependentNames: dependency.names})
		}
	}
	for _, dependency := range entry.dependentSchemas {
		e.evaluateInPlace(f, dependency)
	}
}

// evaluateMember takes the member's schema under "properties", or nil.
func (e *evaluator) evaluateMember(f *frame, position int, key value, propertySchema *subschema) {
	s, member, isEvaluated := f.schema, key.nextSibling(), propertySchema != nil
	if isEvaluated {
		e.evaluateChild(f, propertySchema, member)
	}
	for _, candidate := range s.patternProperties {
		if !f.isFinished() && e.matchPattern(candidate.pattern, key.text()) {
			isEvaluated = true
			e.evaluateChild(f, candidate.schema, member)
		}
	}
	switch {
	case isEvaluated || f.isFinished():
	case s.forbidsAdditionalProperties:
		e.recordFailure(f, violation{rank: rankAdditionalProperties, key: key.text()})
	case s.additionalProperties != nil:
		e.evaluateChild(f, s.additionalProperties, member)
	}
	if isEvaluated || s.source.AdditionalProperties != nil {
		e.markEvaluated(f.evaluated, position)
	}
}

func isMissing(b *budget, object value, name string) bool {
	b.spend(1)
	_, found := findMember(b, object, name)
	return !found
}

func (e *evaluator) reportMissingKeys(f *frame) {
	for ordinal, name := range f.schema.source.Required {
		// The names that follow one that was not kept sort after it.
		if isMissing(&e.budget, f.value, name) && e.recordFailure(f, violation{rank: rankRequired, ordinal: ordinal}) == nil {
			return
		}
	}
}
