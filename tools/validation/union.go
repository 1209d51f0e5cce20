package validation

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// union is the branches of "anyOf" or "oneOf". If several branches fix the value itself, or one of its members,
// with "const" or "enum", an index selects the branches that can match, so the width of the union costs nothing.
type union struct {
	branches []*subschema
	// The next three fields hold ascending indexes into branches.
	all []int
	// unconstrained has the branches that accept any discriminator value.
	unconstrained []int
	// byHash has the other branches, by the hashes of their discriminator values. It is nil without a discriminator.
	byHash        map[uint64][]int
	discriminator discriminator
}

// discriminator is empty for the value itself. For a member, it is a slash and the member's name.
type discriminator string

const (
	minIndexedBranches = 4
	// maxDiscriminatorSearch is how many subschemas are searched per branch.
	maxDiscriminatorSearch = 32
)

func newUnion(branches []*subschema) *union {
	if len(branches) == 0 {
		return nil
	}
	u := &union{branches: branches}
	for index := range branches {
		u.all = append(u.all, index)
	}
	return u
}

// listConjuncts returns s and subschemas that every value of s satisfies.
func listConjuncts(s *subschema) []*subschema {
	conjuncts := []*subschema{s}
	for index := 0; index < min(len(conjuncts), maxDiscriminatorSearch); index++ {
		if ref := conjuncts[index].ref; ref != nil {
			conjuncts = append(conjuncts, ref)
		}
		conjuncts = append(conjuncts, conjuncts[index].allOf...)
	}
	return conjuncts[:min(len(conjuncts), maxDiscriminatorSearch)]
}

// findDiscriminators returns the smallest set of scalars to which branch restricts each discriminator.
func findDiscriminators(branch *subschema) map[discriminator]*valueSet {
	found := map[discriminator]*valueSet{}
	record := func(candidate discriminator, s *subschema) {
		for _, conjunct := range listConjuncts(s) {
			for _, set := range []*valueSet{conjunct.constant, conjunct.enum} {
				if set != nil && set.types&typeContainer == 0 && (found[candidate] == nil || len(set.byHash) < len(found[candidate].byHash)) {
					found[candidate] = set
				}
			}
		}
	}
	record("", branch)
	for _, conjunct := range listConjuncts(branch) {
		for name, entry := range conjunct.properties {
			if entry.schema != nil {
				record(discriminator("/"+name), entry.schema)
			}
		}
	}
	return found
}

// buildIndex needs every subschema to be built.
func (u *union) buildIndex() {
	if u == nil || len(u.branches) < minIndexedBranches {
		return
	}
	branchCounts, byBranch := map[discriminator]int{}, make([]map[discriminator]*valueSet, len(u.branches))
	for index, branch := range u.branches {
		byBranch[index] = findDiscriminators(branch)
		for candidate := range byBranch[index] {
			branchCounts[candidate]++
		}
	}
	// The best discriminator selects the fewest branches in its worst case.
	bestCost := len(u.branches)
	for _, candidate := range slices.Sorted(maps.Keys(branchCounts)) {
		if len(u.branches)-branchCounts[candidate] >= bestCost {
			continue
		}
		byHash, unconstrained, largestBucket := map[uint64][]int{}, []int(nil), 0
		for index, sets := range byBranch {
			if sets[candidate] == nil {
				unconstrained = append(unconstrained, index)
				continue
			}
			for hash := range sets[candidate].byHash {
				byHash[hash] = append(byHash[hash], index)
				largestBucket = max(largestBucket, len(byHash[hash]))
			}
		}
		if cost := len(unconstrained) + largestBucket; cost < bestCost {
			bestCost, u.discriminator, u.byHash, u.unconstrained = cost, candidate, byHash, unconstrained
		}
	}
}

// selectBranches returns the indexes of the branches that v can match.
func (u *union) selectBranches(b *budget, v value) branchCursor {
	if u.byHash == nil || u.discriminator != "" && v.jsonType() != typeObject {
		return branchCursor{first: u.all}
	}
	if u.discriminator != "" {
		member, found := findMember(b, v, string(u.discriminator[1:]))
		if !found {
			return branchCursor{first: u.all}
		}
		v = member
	}
	if v.isContainer() {
		return branchCursor{first: u.unconstrained}
	}
	return branchCursor{u.unconstrained, u.byHash[hashValue(b, v)]}
}

// branchCursor merges two ascending lists of branch indexes.
type branchCursor struct{ first, second []int }

func (c *branchCursor) takeNext() (index int, ok bool) {
	if len(c.first) == 0 || len(c.second) > 0 && c.second[0] < c.first[0] {
		c.first, c.second = c.second, c.first
	}
	if len(c.first) == 0 {
		return 0, false
	}
	index, c.first = c.first[0], c.first[1:]
	return index, true
}

func (e *evaluator) evaluateAnyOf(f *frame) {
	u, isMatched := f.schema.anyOf, false
	cursor := u.selectBranches(&e.budget, f.value)
	for index, ok := cursor.takeNext(); ok; index, ok = cursor.takeNext() {
		isMatched = e.evaluate(u.branches[index], f.value, stopAtFailure, f.evaluated) || isMatched
		// Every matching branch contributes to what counts as evaluated.
		if isMatched && f.evaluated == untracked {
			return
		}
	}
	if !isMatched {
		e.recordFailure(f, violation{rank: rankAnyOf, kind: &kind.AnyOf{}})
	}
}

func (e *evaluator) evaluateOneOf(f *frame) {
	u, firstMatch := f.schema.oneOf, -1
	cursor := u.selectBranches(&e.budget, f.value)
	for index, ok := cursor.takeNext(); ok; index, ok = cursor.takeNext() {
		if !e.evaluate(u.branches[index], f.value, stopAtFailure, f.evaluated) {
			continue
		}
		if firstMatch >= 0 {
			e.recordFailure(f, violation{rank: rankOneOf, pair: [2]int{firstMatch, index}})
			return
		}
		firstMatch = index
	}
	if firstMatch < 0 {
		e.recordFailure(f, violation{rank: rankOneOf, kind: noBranchMatches})
	}
}

var noBranchMatches = &kind.OneOf{}
