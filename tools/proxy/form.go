package proxy

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// MaxFormBytes bounds a form body. A form repeats names, so small arguments can expand to a very large body.
const MaxFormBytes = 4 << 20

const maxFormNameBytes = 512

var errFormNameTooLong = fmt.Errorf("makes a parameter name of over %d bytes", maxFormNameBytes)

// form writes a query or a form body, in one pass over each value.
type form struct {
	// text is incomplete once length exceeds maxBuiltBytes: from there the form is only checked and measured.
	text                         []byte
	length, maxBuiltBytes, limit int
	fixedNames                   map[string]bool

	// name is that of the value being written, with a pair of brackets per level.
	name, lowerName []byte
	decoder         jsontext.Decoder
	source          bytes.Buffer
	scalars         unquoter
}

// add writes one argument. An empty separator repeats the name for an array's items.
func (f *form) add(name []byte, separator string, value jsontext.Value) error {
	if len(name) > maxFormNameBytes {
		return errFormNameTooLong
	}
	f.name = append(f.name[:0], name...)
	if separator == "" || value.Kind() != '[' {
		resetDecoder(&f.decoder, &f.source, value)
		return f.addNextValue()
	}
	text, ok := joinScalars(value, separator)
	if !ok {
		return fmt.Errorf("must hold only strings, numbers and booleans, with no %q in any", separator)
	}
	if len(text) == 0 {
		return nil
	}
	return f.addPair(text)
}

// addNextValue repeats the name for an array's items, nests with brackets, and omits null.
func (f *form) addNextValue() error {
	kind := f.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		value, _ := f.decoder.ReadValue()
		if text, ok := f.scalars.readScalar(value); ok {
			return f.addPair(text)
		}
		return nil
	}
	_, _ = f.decoder.ReadToken()
	for index, nameLength := 0, len(f.name); hasNextValue(&f.decoder); index++ {
		if err := f.extendName(kind, index); err != nil {
			return err
		}
		if err := f.addNextValue(); err != nil {
			return err
		}
		f.name = f.name[:nameLength]
	}
	_, _ = f.decoder.ReadToken()
	return nil
}

// extendName appends the key of the next member, or the index of the next item if that is a container.
func (f *form) extendName(containerKind jsontext.Kind, index int) error {
	var digits [20]byte
	var segment []byte
	if containerKind == '{' {
		key, _ := f.decoder.ReadValue()
		segment, _ = f.scalars.readScalar(key)
	} else if kind := f.decoder.PeekKind(); kind == '{' || kind == '[' {
		segment = strconv.AppendInt(digits[:0], int64(index), 10)
	} else {
		return nil
	}
	if bytes.ContainsAny(segment, "[]") {
		return errors.New("must have no brackets in its keys")
	}
	if len(f.name)+len(segment)+len("[]") > maxFormNameBytes {
		return errFormNameTooLong
	}
	f.name = append(append(append(f.name, '['), segment...), ']')
	return nil
}

func (f *form) addPair(text []byte) error {
	if f.replacesFixedParameter() {
		return errors.New("would replace a parameter that the tool sets itself")
	}
	separator := "&"
	if f.length == 0 {
		separator = ""
	}
	f.length += len(separator) + measureEscaped(f.name) + len("=") + measureEscaped(text)
	if f.length > f.limit {
		return fmt.Errorf("is too long: a URL takes %d bytes of arguments, and a form %d MiB", MaxURLBytes, MaxFormBytes>>20)
	}
	if f.length <= f.maxBuiltBytes {
		f.text = appendEscaped(append(f.text, separator...), f.name)
		f.text = appendEscaped(append(f.text, '='), text)
	}
	return nil
}

func (f *form) replacesFixedParameter() bool {
	if len(f.fixedNames) == 0 {
		return false
	}
	f.lowerName = f.lowerName[:0]
	for rest := f.name; len(rest) > 0; {
		character, width := utf8.DecodeRune(rest)
		f.lowerName, rest = utf8.AppendRune(f.lowerName, unicode.ToLower(character)), rest[width:]
	}
	// To a server that reads brackets, key[] and key[x] replace key.
	outer, _, _ := bytes.Cut(f.lowerName, []byte("["))
	return f.fixedNames[string(f.lowerName)] || f.fixedNames[string(outer)]
}

func isUnreserved(character byte) bool {
	return 'a' <= character && character <= 'z' || 'A' <= character && character <= 'Z' || '0' <= character && character <= '9' ||
		character == '-' || character == '.' || character == '_' || character == '~'
}

func measureEscaped(text []byte) int {
	length := len(text)
	for _, character := range text {
		if !isUnreserved(character) {
			length += len("XX")
		}
	}
	return length
}

// appendEscaped leaves only unreserved characters, so the result means the same in a path, a query and a form.
func appendEscaped(escaped, text []byte) []byte {
	const hexDigits = "0123456789ABCDEF"
	for _, character := range text {
		if isUnreserved(character) {
			escaped = append(escaped, character)
		} else {
			escaped = append(escaped, '%', hexDigits[character>>4], hexDigits[character&0xf])
		}
	}
	return escaped
}
