package validation

import "math/bits"

// memoResult is what is known of one subschema applied to one container.
type memoResult uint8

const (
	resultUnknown memoResult = iota
	resultValid
	resultInvalid
	// resultReported is invalid, with the violations already recorded.
	resultReported
)

// memo makes recursive unions linear: the branches that descend into one value share its result.
// It is an open-addressing hash table whose size is proportional to the input.
type memo struct {
	// A slot holds a key above its two low bits, and a memoResult in them.
	slots      []uint64
	entryCount int
}

const (
	memoSlotBytes = 8
	// minMemoizedSteps keeps results that are cheap to compute again out of the table.
	minMemoizedSteps = 24
)

func countMemoSlots(shape Shape) int { return 64 + 4*shape.containerCount }

func makeMemoKey(s *subschema, v value) uint64 { return uint64(s.id)<<32 | uint64(v.index) }

// findSlot returns the slot of key, or the empty slot where it belongs.
func (m *memo) findSlot(b *budget, key uint64) *uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	position, _ := bits.Mul64(key*goldenRatio, uint64(len(m.slots)))
	for ; m.slots[position] != 0 && m.slots[position]>>2 != key; position = (position + 1) % uint64(len(m.slots)) {
		b.spend(1)
	}
	return &m.slots[position]
}

func (m *memo) getResult(b *budget, s *subschema, v value) memoResult {
	if m.slots == nil {
		return resultUnknown
	}
	return memoResult(*m.findSlot(b, makeMemoKey(s, v)) & 3)
}

func (m *memo) setResult(b *budget, s *subschema, v value, result memoResult) {
	if m.slots == nil {
		m.slots = make([]uint64, countMemoSlots(v.document.shape))
	}
	if m.entryCount >= len(m.slots)/4*3 {
		// Evaluation is depth-first, so the entries to come are the ones that will be looked up.
		clear(m.slots)
		m.entryCount = 0
	}
	key := makeMemoKey(s, v)
	*m.findSlot(b, key) = key<<2 | uint64(result)
	m.entryCount++
}
