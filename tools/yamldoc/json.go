package yamldoc

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"strings"
)

func isJSONNumber(text string) bool {
	value := jsontext.Value(text)
	return value.Kind() == '0' && value.IsValid()
}

// NormalizeNumber rewrites +1, 1. and .5 in JSON's syntax. It reports whether the result is a JSON number, which 007 is not.
func NormalizeNumber(text string) (normalized string, ok bool) {
	normalized = strings.TrimSuffix(strings.TrimPrefix(text, "+"), ".")
	if strings.HasPrefix(strings.TrimPrefix(normalized, "-"), ".") {
		normalized = strings.Replace(normalized, ".", "0.", 1)
	}
	return normalized, isJSONNumber(normalized)
}

// EncodeJSON returns a node from ParseStrict as compact JSON, with its key order and the digits of its numbers.
// Its error is an *Error.
func (n *Node) EncodeJSON() ([]byte, error) {
	var encoded bytes.Buffer
	if err := n.writeJSON(jsontext.NewEncoder(&encoded)); err != nil {
		return nil, err
	}
	return bytes.TrimSpace(encoded.Bytes()), nil
}

func (n *Node) writeJSON(encoder *jsontext.Encoder) error {
	begin, end := jsontext.BeginArray, jsontext.EndArray
	switch n.Kind {
	case Null:
		return n.WrapError(encoder.WriteToken(jsontext.Null))
	case String:
		return n.WrapError(encoder.WriteToken(jsontext.String(n.Scalar)))
	case Bool:
		return n.WrapError(encoder.WriteToken(jsontext.Bool(strings.EqualFold(n.Scalar, "true"))))
	case Number:
		if !isJSONNumber(n.Scalar) {
			return n.WrapError(errors.New("write this number as JSON does, or quote it if it is text"))
		}
		return n.WrapError(encoder.WriteValue(jsontext.Value(n.Scalar)))
	case Mapping:
		begin, end = jsontext.BeginObject, jsontext.EndObject
	}
	if err := encoder.WriteToken(begin); err != nil {
		return n.WrapError(err)
	}
	for i, child := range n.Children {
		if n.Kind == Mapping {
			if err := encoder.WriteToken(jsontext.String(n.Keys[i])); err != nil {
				return child.WrapError(err)
			}
		}
		if err := child.writeJSON(encoder); err != nil {
			return err
		}
	}
	return n.WrapError(encoder.WriteToken(end))
}
