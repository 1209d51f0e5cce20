package mcpserver

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
)

// RequestCopyCount is how many copies of a request's text are held during a call: the body, the SDK's own copy of it,
// the raw params and the raw arguments.
const RequestCopyCount = 4

const (
	// MaxEnvelopeTokens bounds the JSON tokens of a message outside the arguments of a tools/call. The SDK decodes
	// those into untyped maps, several times. The limit leaves room for a payment that echoes a large schema.
	MaxEnvelopeTokens = 8192
	// bytesPerToken covers two decodings of the costliest shape, an object with one member.
	bytesPerToken = 256
)

// ErrTooManyTokens rejects a message that is over MaxEnvelopeTokens.
var ErrTooManyTokens = fmt.Errorf("outside params.arguments, an MCP message is limited to %d JSON tokens", MaxEnvelopeTokens)

// EstimateRequestBytes returns the memory that the SDK's decoded form of a message takes, beyond the copies of its text.
// Malformed JSON is an error only if it is too long to leave to the SDK.
func EstimateRequestBytes(message []byte) (int64, error) {
	scan := envelopeScan{decoder: jsontext.NewDecoder(bytes.NewBuffer(message), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	err := scan.readMessage()
	tokenCount := scan.tokenCount
	// Other methods decode their arguments too. A token takes at least one byte.
	if err != nil {
		tokenCount = len(message)
	} else if !scan.isToolCall {
		tokenCount += scan.argumentBytes
	}
	switch {
	case tokenCount <= MaxEnvelopeTokens:
		return int64(tokenCount) * bytesPerToken, nil
	case err != nil:
		return 0, err
	}
	return 0, ErrTooManyTokens
}

// envelopeScan counts the tokens of a message, and skips params.arguments.
type envelopeScan struct {
	decoder                   *jsontext.Decoder
	tokenCount, argumentBytes int
	isToolCall                bool
}

func (s *envelopeScan) readMessage() error {
	var topLevelName string
	for {
		token, err := s.decoder.ReadToken()
		if err != nil {
			return err
		}
		if s.tokenCount++; s.tokenCount > MaxEnvelopeTokens {
			return ErrTooManyTokens
		}
		depth := s.decoder.StackDepth()
		if depth == 0 {
			return nil
		}
		container, length := s.decoder.StackIndex(depth)
		isName := container == '{' && length%2 == 1
		switch {
		case depth == 1 && isName:
			topLevelName = token.String()
		// Of repeated names the SDK takes the last, as this does.
		case depth == 1 && topLevelName == "method":
			s.isToolCall = token.Kind() == '"' && token.String() == "tools/call"
		case depth == 2 && isName && topLevelName == "params" && token.String() == "arguments":
			arguments, err := s.decoder.ReadValue()
			if err != nil {
				return err
			}
			s.argumentBytes += len(arguments)
		}
	}
}
