package validation

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/text/message"
)

// An upstream that ignores the letter case of keys, as encoding/json does, would read an unchecked "TEXT" in place
// of the checked "text". So a valid input is searched for keys that match a declared name only when case is ignored.
// The search is separate from evaluation, because "not" or a permissive branch of a union would hide a failure there.

// declaredNames has the keys that any subschema declares.
type declaredNames struct {
	// byFoldedHash has each distinct name once.
	byFoldedHash map[uint64][][]byte
	// unambiguous has the names that no other name equals when case is ignored.
	unambiguous map[string]bool
}

func collectDeclaredNames(subschemas []*subschema) declaredNames {
	var names []string
	for _, s := range subschemas {
		for name := range s.properties {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	declared := declaredNames{indexFoldedStrings(slices.Compact(names)), map[string]bool{}}
	for _, spellings := range declared.byFoldedHash {
		if len(spellings) == 1 {
			declared.unambiguous[string(spellings[0])] = true
		}
	}
	return declared
}

// caseSearch holds, for each container on evaluator.path, the subschemas that can apply to it.
// They are computed only above a key that resembles a declared name.
type caseSearch struct {
	evaluator  *evaluator
	applicable [MaxNesting][]*subschema
	positions  [MaxNesting]int
	// knownDepthCount is how many entries of applicable belong to the current path.
	knownDepthCount int
	// addedAt holds, per subschema id, the last generation of applicable that included it.
	addedAt    []uint32
	generation uint32
}

// estimateCaseSearchBytes allows for one growing list of all subschemas per level.
func estimateCaseSearchBytes(subschemaCount, depth int) int64 {
	return int64(subschemaCount) * int64(4+5*8*depth)
}

func (c *caseSearch) reportCaseVariants(container value) {
	e := c.evaluator
	depth, isObject := e.pathLength, container.jsonType() == typeObject
	for position, child := range container.children {
		e.budget.spend(1)
		c.positions[depth], c.knownDepthCount = position, min(c.knownDepthCount, depth+1)
		if isObject {
			key := child
			child = key.nextSibling()
			e.path[depth] = child.index
			c.checkKeyCase(key)
		}
		if child.isContainer() {
			e.path[depth] = child.index
			e.pathLength++
			c.reportCaseVariants(child)
			e.pathLength--
		}
	}
}

func (c *caseSearch) checkKeyCase(key value) {
	e := c.evaluator
	name, declared := key.text(), &e.schema.declaredNames
	if declared.unambiguous[string(name)] {
		return
	}
	e.budget.spend(len(name) / 2)
	spellings := declared.byFoldedHash[hashFolded(name)]
	if len(spellings) == 0 {
		return
	}
	applicable := c.listApplicable(key.document)
	isDeclared := func(spelling []byte) bool {
		e.budget.spend(1 + len(applicable))
		return slices.ContainsFunc(applicable, func(s *subschema) bool {
			_, found := s.properties[string(spelling)]
			return found
		})
	}
	if isDeclared(name) {
		return
	}
	for _, spelling := range spellings {
		if bytes.EqualFold(spelling, name) && isDeclared(spelling) {
			e.pathLength++
			e.recordViolation(&frame{schema: e.schema.root, value: key}, violation{rank: rankLetterCase, key: spelling})
			e.pathLength--
			return
		}
	}
}

// listApplicable returns the subschemas that can apply to the container at the end of evaluator.path.
func (c *caseSearch) listApplicable(d *document) []*subschema {
	e := c.evaluator
	if c.addedAt == nil {
		c.addedAt = make([]uint32, e.schema.subschemaCount)
	}
	for depth := c.knownDepthCount; depth <= e.pathLength; depth++ {
		c.generation++
		c.applicable[depth] = c.applicable[depth][:0]
		if depth == 0 {
			c.addApplicable(depth, e.schema.root)
			continue
		}
		parent := value{d, 0}
		if depth > 1 {
			parent.index = e.path[depth-2]
		}
		for _, s := range c.applicable[depth-1] {
			switch position := c.positions[depth-1]; {
			case parent.jsonType() == typeObject:
				c.addMemberSchemas(depth, s, value{d, e.path[depth-1] - 1})
			case position < len(s.prefixItems):
				c.addApplicable(depth, s.prefixItems[position], s.contains)
			default:
				c.addApplicable(depth, s.items, s.contains, s.unevaluatedItems)
			}
		}
	}
	c.knownDepthCount = e.pathLength + 1
	return c.applicable[e.pathLength]
}

func (c *caseSearch) addMemberSchemas(depth int, s *subschema, key value) {
	e := c.evaluator
	propertySchema := getProperty(&e.budget, s, key).schema
	c.addApplicable(depth, propertySchema)
	isCovered := propertySchema != nil
	for _, candidate := range s.patternProperties {
		if e.matchPattern(candidate.pattern, key.text()) {
			isCovered = true
			c.addApplicable(depth, candidate.schema)
		}
	}
	if !isCovered {
		c.addApplicable(depth, s.additionalProperties, s.unevaluatedProperties)
	}
}

// addApplicable adds the subschemas that are not nil, and those that they apply to the same value.
func (c *caseSearch) addApplicable(depth int, subschemas ...*subschema) {
	e := c.evaluator
	for _, s := range subschemas {
		if s == nil {
			continue
		}
		e.budget.spend(1)
		if c.addedAt[s.id] != c.generation {
			c.addedAt[s.id], c.applicable[depth] = c.generation, append(c.applicable[depth], s)
			c.addApplicable(depth, s.inPlace...)
		}
	}
}

// listInPlace returns the subschemas that s can apply to its own value.
func (s *subschema) listInPlace() []*subschema {
	list := append([]*subschema{s.ref, s.recursiveRef, s.dynamicRef, s.not, s.condition, s.then, s.orElse}, s.allOf...)
	for _, u := range []*union{s.anyOf, s.oneOf} {
		if u != nil {
			list = append(list, u.branches...)
		}
	}
	for _, entry := range s.properties {
		list = append(list, entry.dependentSchemas...)
	}
	return slices.DeleteFunc(list, func(entry *subschema) bool { return entry == nil })
}

// caseVariant reports a key that equals a declared name only when letter case is ignored.
type caseVariant struct{ declaredName string }

func (caseVariant) KeywordPath() []string { return nil }

func (c caseVariant) LocalizedString(*message.Printer) string {
	return fmt.Sprintf("must be spelled %q, in that letter case", c.declaredName)
}
