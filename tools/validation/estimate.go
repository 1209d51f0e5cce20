package validation

// Shape has upper bounds of the sizes that determine how much memory the validation of a text takes.
type Shape struct {
	// NodeCount counts values and keys.
	NodeCount int
	// MemberCount counts the members of all objects.
	MemberCount int

	inputBytes, maxDepth, containerCount int
	maxMemberCount, maxItemCount         int
	maxKeyBytes, maxStringBytes          int
	hasEscapes                           bool
}

// MeasureShape scans text once and allocates nothing. For malformed text, the bounds cover what a parser reads before it fails.
func MeasureShape(text []byte) Shape {
	shape := Shape{NodeCount: 1, inputBytes: len(text)}
	var open [MaxNesting + 2]struct {
		isObject               bool
		commaCount, colonCount int
	}
	depth := 0
	for offset := 0; offset < len(text) && depth >= 0 && depth <= MaxNesting; offset++ {
		switch text[offset] {
		case '"':
			start := offset
			for offset++; offset < len(text) && text[offset] != '"'; offset++ {
				if text[offset] == '\\' {
					shape.hasEscapes = true
					offset++
				}
			}
			stringBytes := offset - start
			shape.maxStringBytes = max(shape.maxStringBytes, stringBytes)
			if open[depth].isObject && open[depth].colonCount == open[depth].commaCount {
				shape.maxKeyBytes = max(shape.maxKeyBytes, stringBytes)
			}
		case '{', '[':
			shape.NodeCount++
			shape.containerCount++
			depth++
			shape.maxDepth = max(shape.maxDepth, depth)
			open[depth].isObject, open[depth].commaCount, open[depth].colonCount = text[offset] == '{', 0, 0
		case '}', ']':
			depth--
		case ',':
			shape.NodeCount++
			open[depth].commaCount++
			if !open[depth].isObject {
				shape.maxItemCount = max(shape.maxItemCount, open[depth].commaCount+1)
			}
		case ':':
			shape.NodeCount++
			shape.MemberCount++
			open[depth].colonCount++
			shape.maxMemberCount = max(shape.maxMemberCount, open[depth].colonCount)
		}
	}
	// Valid JSON takes at least two bytes per node, apart from the containers that are still open.
	shape.NodeCount = min(shape.NodeCount, len(text)/2+MaxNesting+2)
	return shape
}

const (
	// fixedBytes covers the evaluator and MaxViolations messages.
	fixedBytes = 96 << 10
	// A syntax error holds its JSON pointer, which is escaped to twice the keys' length and built by appending.
	syntaxErrorBytesPerKeyByte = 20
	// Each violation copies the truncated keys of its path, and the caller copies them again.
	violationBytesPerKeyByte = 4 * MaxViolations
)

// EstimateBytes returns an upper bound of the heap bytes that Validate needs for a text of the given shape.
// Only the temporary values of the "format" keyword are counted at their peak; the rest is counted in total.
func (s *Schema) EstimateBytes(shape Shape) int64 {
	inputBytes := int64(shape.inputBytes)
	pathBytes := min(inputBytes, (MaxNesting+1)*int64(shape.maxKeyBytes))
	total := fixedBytes + syntaxErrorBytesPerKeyByte*pathBytes + violationBytesPerKeyByte*min(pathBytes, MaxNesting*maxKeyBytes)
	total += nodeBytes*int64(shape.NodeCount) + estimateDuplicateFinderBytes(shape.maxMemberCount)
	total += matcherBytesPerInstruction * int64(s.maxInstructionCount)
	total += estimateCaseSearchBytes(s.subschemaCount, shape.maxDepth)
	total += scopeBytesPerEntry * int64(min(maxScopeDepth, s.subschemaCount*(shape.maxDepth+1)))
	if shape.hasEscapes {
		total += inputBytes
	}
	if s.hasUniqueItems {
		total += estimateDuplicateFinderBytes(shape.maxItemCount)
	}
	if s.hasMemoized {
		total += memoSlotBytes * int64(countMemoSlots(shape))
	}
	if s.hasUnevaluated {
		total += estimateAnnotationBytes(shape)
	}
	if s.hasFormats {
		total += formatBytesPerByte * int64(shape.maxStringBytes)
	}
	if s.hasRegexFormat {
		total += regexFormatBytesPerByte * int64(min(shape.maxStringBytes, maxRegexFormatBytes))
	}
	if s.coerceTypes {
		total += estimateCoercionBytes(shape)
	}
	// The allocator rounds sizes up by at most an eighth.
	return total + total/8
}
