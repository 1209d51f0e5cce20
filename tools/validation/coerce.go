package validation

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"unicode"
	"unicode/utf8"
)

// DecimalPattern marks a string in a schema as a decimal. A schema that coerces types also accepts a number there.
const DecimalPattern = `^-?[0-9]{1,18}(\.[0-9]{1,30})?$`

// Coercion appends replacements to the document's text. The factor admits an input that consists of the decimal
// with the largest expansion, 1e-30.
const (
	coercedBytesPerByte = 7
	coercedBaseBytes    = 4096
	// maxPlainNumberBytes holds any number within the limits, with a quote, a sign, a zero and a point.
	maxPlainNumberBytes = MaxNumberLength + MaxExponent + 4
)

func countMaxCoercedBytes(shape Shape) int {
	return coercedBaseBytes + coercedBytesPerByte*shape.inputBytes
}

// estimateCoercionBytes covers the text as it grows to twice, four times and its limit, the output, and the sorted keys.
func estimateCoercionBytes(shape Shape) int64 {
	return 3*int64(countMaxCoercedBytes(shape)) + int64(shape.NodeCount) + 4*int64(shape.MemberCount)
}

// coerceValue rewrites v in the notation of s, which may be nil, where the meaning is unambiguous: a decimal as
// a string or a number, and an enum value in its listed letter case.
func coerceValue(b *budget, s *subschema, v value, depth int) {
	if s == nil {
		return
	}
	b.spend(1)
	checkScopeDepth(depth)
	coerceValue(b, s.ref, v, depth+1)
	isDecimalString := s.source.Pattern != nil && s.source.Pattern.String() == DecimalPattern
	switch v.jsonType() {
	case typeObject:
		for _, key := range v.children {
			memberSchema := getProperty(b, s, key).schema
			if memberSchema == nil {
				memberSchema = s.additionalProperties
			}
			coerceValue(b, memberSchema, key.nextSibling(), depth+1)
		}
	case typeArray:
		if s.items == nil || s.prefixItems != nil {
			return
		}
		for _, item := range v.children {
			coerceValue(b, s.items, item, depth+1)
		}
	case typeNumber:
		// encoding/json decodes 1000 into an integer, but not 1000.0 or 1e3.
		if isDecimalString || s.types&typeInteger != 0 {
			coerceDecimal(b, v, isDecimalString)
		}
	case typeString:
		if isDecimalString || s.types&(typeInteger|typeNumber) != 0 {
			coerceDecimal(b, v, isDecimalString)
		} else if s.enumByFoldedHash != nil {
			coerceLetterCase(b, v, s.enumByFoldedHash)
		}
	}
}

func coerceDecimal(b *budget, v value, asString bool) {
	var n number
	if !isWithinNumberLimits(v.text()) || !n.parse(v.text()) {
		return
	}
	var buffer [maxPlainNumberBytes]byte
	plain := n.appendPlain(buffer[:0])
	b.spend(2 + (len(v.text())+len(plain))/8)
	replaceScalar(v, plain, asString)
}

func coerceLetterCase(b *budget, v value, byFoldedHash map[uint64][][]byte) {
	text := v.text()
	b.spend(1 + len(text))
	for _, listed := range byFoldedHash[hashFolded(text)] {
		if bytes.EqualFold(listed, text) {
			replaceScalar(v, listed, true)
			return
		}
	}
}

func indexFoldedStrings[Element any](values []Element) map[uint64][][]byte {
	byFoldedHash := map[uint64][][]byte{}
	for _, element := range values {
		if text, ok := any(element).(string); ok {
			hash := hashFolded([]byte(text))
			byFoldedHash[hash] = append(byFoldedHash[hash], []byte(text))
		}
	}
	return byFoldedHash
}

// hashFolded is equal for texts that bytes.EqualFold finds equal. Only the schema's strings are stored under it.
func hashFolded(text []byte) (hash uint64) {
	const fnvPrime = 1099511628211
	for len(text) > 0 {
		character, width := utf8.DecodeRune(text)
		smallest := character
		for folded := unicode.SimpleFold(character); folded != character; folded = unicode.SimpleFold(folded) {
			smallest = min(smallest, folded)
		}
		hash, text = (hash^uint64(smallest))*fnvPrime, text[width:]
	}
	return hash
}

// replaceScalar makes v a string with the given content, or a number with the given literal.
func replaceScalar(v value, text []byte, asString bool) {
	if asString == (v.jsonType() == typeString) && bytes.Equal(text, v.text()) {
		return
	}
	d := v.document
	start := len(d.text)
	if needed, limit := start+1+len(text), countMaxCoercedBytes(d.shape); needed > limit {
		abort(newLimitError("writing the decimals without exponents exceeds the limit of %d bytes", limit))
	} else if !d.ownsText || needed > cap(d.text) {
		d.text, d.ownsText = append(make([]byte, 0, min(2*needed, limit)), d.text...), true
	}
	if asString {
		d.text = append(d.text, '"')
	}
	d.text = append(d.text, text...)
	d.nodes[v.index] = node{uint32(start), uint32(len(d.text))}
}

// encodeDocument writes compact JSON with sorted keys.
func encodeDocument(root value) []byte {
	d := root.document
	// A replaced string lacks its closing quote, and nothing else is longer than in the text.
	encoder := encoder{output: make([]byte, 0, len(d.text)+len(d.nodes)), keyStack: make([]uint32, 0, d.shape.MemberCount)}
	encoder.encodeValue(root)
	return encoder.output
}

type encoder struct {
	output []byte
	// keyStack has the node indexes of the sorted keys of each open object.
	keyStack []uint32
}

func (e *encoder) encodeValue(v value) {
	switch v.jsonType() {
	case typeObject:
		e.encodeObject(v)
	case typeArray:
		e.output = append(e.output, '[')
		for position, item := range v.children {
			if position > 0 {
				e.output = append(e.output, ',')
			}
			e.encodeValue(item)
		}
		e.output = append(e.output, ']')
	case typeString:
		// The only error is for invalid UTF-8, which the parser has rejected.
		e.output, _ = jsontext.AppendQuote(e.output, v.text())
	default:
		e.output = append(e.output, v.text()...)
	}
}

func (e *encoder) encodeObject(object value) {
	base := len(e.keyStack)
	for _, key := range object.children {
		e.keyStack = append(e.keyStack, key.index)
	}
	keyIndexes := e.keyStack[base:]
	slices.SortFunc(keyIndexes, func(left, right uint32) int {
		return bytes.Compare(value{object.document, left}.text(), value{object.document, right}.text())
	})
	e.output = append(e.output, '{')
	for position, keyIndex := range keyIndexes {
		if position > 0 {
			e.output = append(e.output, ',')
		}
		key := value{object.document, keyIndex}
		e.encodeValue(key)
		e.output = append(e.output, ':')
		e.encodeValue(key.nextSibling())
	}
	e.output, e.keyStack = append(e.output, '}'), e.keyStack[:base]
}
