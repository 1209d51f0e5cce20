package validation

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
)

type parser struct {
	budget     *budget
	input      []byte
	decoder    *jsontext.Decoder
	document   *document
	duplicates duplicateFinder
}

// parseObject rejects duplicate keys and invalid UTF-8, which an upstream might interpret differently.
func parseObject(b *budget, text []byte) (value, error) {
	if len(text) > maxInputBytes {
		return value{}, newLimitError("longer than %d bytes", maxInputBytes)
	}
	shape := MeasureShape(text)
	p := parser{
		budget: b, input: text,
		// The decoder's own check for duplicate keys takes ten times the memory of duplicateFinder.
		decoder:    jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)),
		document:   &document{text: text, nodes: make([]node, 0, shape.NodeCount), shape: shape},
		duplicates: duplicateFinder{maxChildCount: shape.maxMemberCount},
	}
	if _, err := p.parseValue(); err != nil {
		return value{}, err
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return value{}, &SyntaxError{"malformed JSON: more data follows the first value"}
	}
	root := value{p.document, 0}
	if root.jsonType() != typeObject {
		return value{}, ErrNotObject
	}
	return root, nil
}

// parseValue appends the nodes of the next key or value. It returns false at the end of the enclosing container.
func (p *parser) parseValue() (found bool, err error) {
	start := p.decoder.InputOffset()
	token, err := p.decoder.ReadToken()
	if err != nil {
		return false, newSyntaxError(err)
	}
	tokenKind := token.Kind()
	if tokenKind == '}' || tokenKind == ']' {
		return false, nil
	}
	p.budget.spend(1)
	for typeByFirstByte[p.input[start]] == 0 {
		start++
	}
	end := p.decoder.InputOffset()
	current := value{p.document, uint32(len(p.document.nodes))}
	p.document.nodes = append(p.document.nodes, node{uint32(start), uint32(end)})
	switch literal := p.input[start:end]; tokenKind {
	case '{', '[':
		err = p.parseChildren(current)
	case '"':
		err = p.unescapeString(current, literal)
	case '0':
		if !isWithinNumberLimits(literal) {
			err = newLimitError("the number at %.64q is longer than %d characters or has an exponent beyond ±%d",
				p.decoder.StackPointer(), MaxNumberLength, MaxExponent)
		}
	}
	return true, err
}

func (p *parser) parseChildren(container value) error {
	if p.decoder.StackDepth() > MaxNesting {
		return newLimitError("nested more than %d levels deep", MaxNesting)
	}
	for {
		found, err := p.parseValue()
		if err != nil {
			return err
		}
		if !found {
			break
		}
	}
	p.document.nodes[container.index].end = uint32(len(p.document.nodes))
	if container.jsonType() != typeObject {
		return nil
	}
	if _, key, found := p.duplicates.findDuplicate(p.budget, container); found {
		return &SyntaxError{fmt.Sprintf("the key %.64q appears twice in one object", key.text())}
	}
	return nil
}

// unescapeString overwrites the literal with its content, which is never longer, in a copy of the input.
func (p *parser) unescapeString(current value, literal []byte) error {
	location := &p.document.nodes[current.index]
	location.end--
	if bytes.IndexByte(literal, '\\') < 0 {
		return nil
	}
	if !p.document.ownsText {
		p.document.text, p.document.ownsText = bytes.Clone(p.input), true
	}
	// The destination starts at the quote, so that its capacity holds the whole literal and nothing is reallocated.
	content, err := jsontext.AppendUnquote(p.document.text[location.start:location.start], literal)
	if err != nil {
		return newSyntaxError(err)
	}
	location.end = location.start + 1 + uint32(copy(p.document.text[location.start+1:], content))
	p.document.text[location.start] = '"'
	return nil
}

func newSyntaxError(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &SyntaxError{fmt.Sprintf("malformed JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)}
	}
	return &SyntaxError{"malformed JSON: " + err.Error()}
}
