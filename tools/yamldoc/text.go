package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText reads at most maxBytes of text as UTF-8. A byte order mark selects UTF-8 or UTF-16, and is removed.
func ReadText(reader io.Reader, maxBytes int) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(reader, unicode.BOMOverride(transform.Nop)), int64(maxBytes)+1))
	switch {
	case err != nil:
		return "", err
	case len(text) > maxBytes:
		return "", fmt.Errorf("the file is over %d MiB", maxBytes>>20)
	case !utf8.Valid(text):
		return "", errors.New("the file is not UTF-8 text: save it as UTF-8")
	}
	return string(text), nil
}
