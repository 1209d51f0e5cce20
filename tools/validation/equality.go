package validation

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"slices"
)

// hashSeed is random, so that no input can be built to collide.
var hashSeed = maphash.MakeSeed()

// hashValue gives equal values equal hashes, whatever their key order and number notation.
func hashValue(b *budget, v value) uint64 {
	combine := func(first, second uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{first, second}) }
	hash := uint64(v.jsonType())
	b.spend(1)
	switch v.jsonType() {
	case typeObject:
		for _, key := range v.children {
			hash += combine(hashValue(b, key), hashValue(b, key.nextSibling()))
		}
	case typeArray:
		for _, item := range v.children {
			hash = combine(hash, hashValue(b, item))
		}
	case typeNumber:
		var n number
		n.load(b, v)
		hash = combine(maphash.Bytes(hashSeed, n.digits()), uint64(4*n.exponent+n.sign))
	default:
		b.spendBytes(v.text())
		hash += maphash.Bytes(hashSeed, v.text())
	}
	return hash
}

func areEqual(b *budget, left, right value) bool {
	if left.jsonType() != right.jsonType() || left.isContainer() && countChildren(b, left) != countChildren(b, right) {
		return false
	}
	switch left.jsonType() {
	case typeObject:
		for _, key := range left.children {
			if member, found := findMember(b, right, key.text()); !found || !areEqual(b, key.nextSibling(), member) {
				return false
			}
		}
		return true
	case typeArray:
		rightItem := value{right.document, right.index + 1}
		for _, item := range left.children {
			if !areEqual(b, item, rightItem) {
				return false
			}
			rightItem = rightItem.nextSibling()
		}
		return true
	case typeNumber:
		var leftNumber, rightNumber number
		leftNumber.load(b, left)
		rightNumber.load(b, right)
		return leftNumber.compare(&rightNumber) == 0
	default:
		b.spendBytes(left.text())
		return bytes.Equal(left.text(), right.text())
	}
}

// valueSet holds the values of "enum" or "const".
type valueSet struct {
	types  typeSet
	byHash map[uint64][]value
}

func newValueSet(values []any) (*valueSet, error) {
	set := &valueSet{byHash: make(map[uint64][]value, len(values))}
	text, err := json.Marshal(struct{ Values []any }{values})
	if err != nil {
		return nil, err
	}
	root, err := parseObject(newUnlimitedBudget(), text)
	if err != nil {
		return nil, err
	}
	list := value{root.document, root.index + 2}
	for _, member := range list.children {
		hash := hashValue(newUnlimitedBudget(), member)
		set.types |= member.jsonType()
		set.byHash[hash] = append(set.byHash[hash], member)
	}
	return set, nil
}

func (s *valueSet) contains(b *budget, v value) bool {
	return s.types&v.jsonType() != 0 &&
		slices.ContainsFunc(s.byHash[hashValue(b, v)], func(member value) bool { return areEqual(b, v, member) })
}

// duplicateFinder is an open-addressing hash table that is allocated once, for the largest container.
type duplicateFinder struct {
	maxChildCount int
	slots         []duplicateSlot
}

// duplicateSlot is empty if index is zero, which is the root and so never a child.
type duplicateSlot struct{ hash, index uint32 }

const (
	duplicateSlotBytes     = 8
	duplicateSlotsPerChild = 2
)

func estimateDuplicateFinderBytes(maxChildCount int) int64 {
	return duplicateSlotBytes * duplicateSlotsPerChild * int64(maxChildCount)
}

// findDuplicate returns the first key or item of container that equals an earlier one, and that earlier one.
func (f *duplicateFinder) findDuplicate(b *budget, container value) (original, duplicate value, found bool) {
	childCount := countChildren(b, container)
	if childCount < 2 {
		return value{}, value{}, false
	}
	if f.slots == nil {
		f.slots = make([]duplicateSlot, duplicateSlotsPerChild*f.maxChildCount)
	}
	slots := f.slots[:duplicateSlotsPerChild*childCount]
	clear(slots)
	for _, child := range container.children {
		hash := uint32(hashValue(b, child))
		position := int(hash % uint32(len(slots)))
		for ; slots[position].index != 0; position = (position + 1) % len(slots) {
			earlier := value{container.document, slots[position].index}
			if slots[position].hash == hash && areEqual(b, earlier, child) {
				return earlier, child, true
			}
		}
		slots[position] = duplicateSlot{hash, child.index}
	}
	return value{}, value{}, false
}
