package proxy

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"
)

// The functions here read arguments that have passed validation, so they ignore errors.
// They run before payment, so they allocate nothing per value.

// resetDecoder skips the check for duplicate names, which stores every name.
func resetDecoder(decoder *jsontext.Decoder, source *bytes.Buffer, text []byte) {
	*source = *bytes.NewBuffer(text)
	decoder.Reset(source, jsontext.AllowDuplicateNames(true))
}

// unquoter reuses one buffer for unescaped strings.
type unquoter struct{ buffer []byte }

// readScalar returns a string's content, and a number or a boolean as it was written. The result is valid until the next call.
func (u *unquoter) readScalar(value jsontext.Value) (text []byte, ok bool) {
	switch value.Kind() {
	case '"':
		if bytes.IndexByte(value, '\\') < 0 {
			return value[1 : len(value)-1], true
		}
		u.buffer, _ = jsontext.AppendUnquote(u.buffer[:0], value)
		return u.buffer, true
	case '0', 't', 'f':
		return value, true
	default:
		return nil, false
	}
}

// iterateMembers yields the names and values of an object, or with nil names the items of an array.
// A value is a slice of container. A name is valid until the next iteration.
func iterateMembers(container jsontext.Value) iter.Seq2[[]byte, jsontext.Value] {
	return func(yield func([]byte, jsontext.Value) bool) {
		var decoder jsontext.Decoder
		var names unquoter
		resetDecoder(&decoder, new(bytes.Buffer), container)
		readValue := func() jsontext.Value {
			// The decoder's own result is valid only until its next call.
			value, _ := decoder.ReadValue()
			end := int(decoder.InputOffset())
			return container[end-len(value) : end : end]
		}
		for _, _ = decoder.ReadToken(); hasNextValue(&decoder); {
			var name []byte
			if container.Kind() == '{' {
				name, _ = names.readScalar(readValue())
			}
			if !yield(name, readValue()) {
				return
			}
		}
	}
}

func hasNextValue(decoder *jsontext.Decoder) bool {
	kind := decoder.PeekKind()
	return kind != '}' && kind != ']' && kind != 0
}

// joinScalars returns a scalar, or an array of scalars joined by separator. It rejects an item that contains separator.
func joinScalars(value jsontext.Value, separator string) (joined []byte, ok bool) {
	var scalars unquoter
	if value.Kind() != '[' {
		return scalars.readScalar(value)
	}
	joined, separatorBytes, isFirst := make([]byte, 0, len(value)), []byte(separator), true
	for _, item := range iterateMembers(value) {
		text, ok := scalars.readScalar(item)
		if !ok || bytes.Contains(text, separatorBytes) {
			return nil, false
		}
		if !isFirst {
			joined = append(joined, separator...)
		}
		joined, isFirst = append(joined, text...), false
	}
	return joined, true
}
