package validation

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// rank identifies a keyword, and orders the violations of one value: missing keys, unknown keys, invalid keys,
// the keywords that the library leaves unnamed, and then the rest alphabetically.
type rank uint8

const (
	rankRequired rank = iota
	rankAdditionalProperties
	rankPropertyNames
	rankUnnamed
	rankAdditionalItems
	rankAnyOf
	rankConst
	rankContains
	rankDependency
	rankDependentRequired
	rankEnum
	rankExclusiveMaximum
	rankExclusiveMinimum
	rankFormat
	rankMaxContains
	rankMaxItems
	rankMaxLength
	rankMaxProperties
	rankMaximum
	rankMinContains
	rankMinItems
	rankMinLength
	rankMinProperties
	rankMinimum
	rankMultipleOf
	rankOneOf
	rankPattern
	rankType
	rankUniqueItems
	// rankLetterCase is reported only for input that satisfies every keyword.
	rankLetterCase
)

// violation has what a message needs and owns no memory, because an input can fail a million times.
type violation struct {
	rank rank
	// kind is set if the message depends only on the schema.
	kind jsonschema.ErrorKind
	// key is the object key that is unknown, invalid or lacks its dependentNames. For rankLetterCase it is the declared name.
	key            []byte
	dependentNames []string
	// ordinal orders the violations of one rank in one subschema. For rankRequired it is the index of the name.
	ordinal int
	// count is the measured size, for the keywords that limit one.
	count int
	// pair has the branch indexes for rankOneOf, and the node indexes for rankUniqueItems.
	pair [2]int
}

type recordedViolation struct {
	violation
	schema     *subschema
	value      value
	path       [MaxNesting]uint32
	pathLength int
	matches    matchList
}

// matchList has the items that satisfy "contains", and as many of their positions as a message can show.
type matchList struct {
	count     int
	positions [MaxMessageRunes / 3]uint32
}

// recordFailure marks the frame as failed. It returns the recorded violation if that is among the first MaxViolations so far.
func (e *evaluator) recordFailure(f *frame, details violation) *recordedViolation {
	f.hasFailed = true
	if f.mode == stopAtFailure {
		return nil
	}
	return e.recordViolation(f, details)
}

func (e *evaluator) recordViolation(f *frame, details violation) *recordedViolation {
	candidate := recordedViolation{violation: details, schema: f.schema, value: f.value, path: e.path, pathLength: e.pathLength}
	if details.rank == rankPropertyNames {
		// An invalid key is reported at the root.
		candidate.schema, candidate.pathLength = f.schema.propertyNames, 0
	}
	position := len(e.violations)
	for ; position > 0; position-- {
		order := compareViolations(&e.budget, &candidate, e.violations[position-1])
		if order == 0 {
			return e.violations[position-1]
		}
		if order > 0 {
			break
		}
	}
	if position == MaxViolations {
		return nil
	}
	var stored *recordedViolation
	if len(e.violations) == MaxViolations {
		stored, e.violations = e.violations[MaxViolations-1], e.violations[:MaxViolations-1]
	} else {
		stored = new(recordedViolation)
	}
	*stored = candidate
	e.violations = slices.Insert(e.violations, position, stored)
	return stored
}

func compareViolations(b *budget, left, right *recordedViolation) int {
	b.spend(1 + left.pathLength/8)
	container := value{left.value.document, 0}
	for depth := range min(left.pathLength, right.pathLength) {
		leftIndex, rightIndex := left.path[depth], right.path[depth]
		switch {
		case leftIndex == rightIndex:
			container.index = leftIndex
		case container.jsonType() == typeArray:
			return cmp.Compare(leftIndex, rightIndex)
		default:
			leftKey, rightKey := value{container.document, leftIndex - 1}.text(), value{container.document, rightIndex - 1}.text()
			if len(leftKey) != len(rightKey) {
				return cmp.Compare(len(leftKey), len(rightKey))
			}
			return compareKeys(b, leftKey, rightKey)
		}
	}
	if order := cmp.Or(cmp.Compare(left.pathLength, right.pathLength), cmp.Compare(left.rank, right.rank)); order != 0 {
		return order
	}
	byKey, bySchema := compareKeys(b, left.key, right.key), cmp.Compare(left.schema.source.Location, right.schema.source.Location)
	if left.rank == rankAdditionalProperties {
		return cmp.Or(bySchema, byKey)
	}
	return cmp.Or(byKey, bySchema, cmp.Compare(left.ordinal, right.ordinal))
}

func compareKeys(b *budget, left, right []byte) int {
	b.spend(min(len(left), len(right)) / bytesPerStep)
	return bytes.Compare(left, right)
}
