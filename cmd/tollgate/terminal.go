package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode/utf16"
)

// unprintablePattern matches characters that can move a terminal's cursor, break a line or reorder text.
var unprintablePattern = regexp.MustCompile(`[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]`)

// escapeUnprintable replaces them with JSON escapes, so compact JSON keeps its meaning.
func escapeUnprintable(text string) string {
	return unprintablePattern.ReplaceAllStringFunc(strings.ToValidUTF8(text, "\uFFFD"), func(character string) (escaped string) {
		for _, unit := range utf16.Encode([]rune(character)) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})
}

func printJSON(value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		_, err = fmt.Println(escapeUnprintable(string(text)))
	}
	return err
}

// textTable aligns rows in columns on standard output. Nothing is written before flush.
type textTable struct {
	text strings.Builder
}

func (t *textTable) addRow(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = escapeUnprintable(fmt.Sprint(cell))
	}
	t.text.WriteString(strings.TrimRight(strings.Join(texts, "\t"), "\t") + "\n")
}

func (t *textTable) flush() error {
	aligned := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if _, err := aligned.Write([]byte(t.text.String())); err != nil {
		return err
	}
	return aligned.Flush()
}

// formatNonZero returns an empty string for the zero value, such as an unset id or hash.
func formatNonZero[T comparable](value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprint(value)
}
