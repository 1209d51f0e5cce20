package mcpserver

import (
	"encoding/base64"
	"unicode/utf8"
)

// encodedCopyCount is how many encodings of a result are held at once: the content's, the result's and the message's.
const encodedCopyCount = 3

// EstimateOutputBytes returns the memory that Output and the SDK's encoding of it take, beyond body itself.
func EstimateOutputBytes(body []byte) int64 {
	// JSON appears twice, as text and as structured content, and the text is a copy.
	return int64(len(body)) + encodedCopyCount*(EstimateEncodedBytes(body)+int64(len(body)))
}

// EstimateEncodedBytes returns an upper bound of the size of body as a JSON string, in base64 or as text.
func EstimateEncodedBytes(body []byte) int64 {
	const quoteBytes, unicodeEscapeBytes = 2, len(`\u0000`)
	size := base64.StdEncoding.EncodedLen(len(body))
	if !utf8.Valid(body) {
		return int64(size + quoteBytes)
	}
	textSize := len(body)
	for _, b := range body {
		switch {
		case b == '"' || b == '\\' || b == '\n' || b == '\r' || b == '\t':
			textSize++
		// U+2028 and U+2029 are escaped too, and start with 0xe2.
		case b < ' ' || b == '<' || b == '>' || b == '&' || b == 0xe2:
			textSize += unicodeEscapeBytes - 1
		}
	}
	return int64(max(size, textSize) + quoteBytes)
}
