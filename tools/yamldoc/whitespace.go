package yamldoc

import (
	"errors"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	// maxReparsedBytes bounds the work of insertMissingSpace, each use of which parses the file again.
	maxReparsedBytes = 8 << 20
	// paddingColumns is deeper than the indentation of any block that holds pasted JSON.
	paddingColumns = 100
)

// splitAtMark returns the text before and after a position that the library reported. Lines must end in "\n".
func splitAtMark(text string, mark yaml.Mark) (before, after string) {
	after = text
	for range mark.Line - 1 {
		_, after, _ = strings.Cut(after, "\n")
	}
	for range mark.Column - 1 {
		_, width := utf8.DecodeRuneInString(after)
		after = after[width:]
	}
	return text[:len(text)-len(after)], after
}

// insertMissingSpace corrects a syntax error that has one reading and lacks only whitespace: "a"#comment, {a:[1]},
// and pasted JSON that is indented less than its key. It reports whether err is such an error.
func insertMissingSpace(text string, err error) (corrected string, ok bool) {
	syntax, isSyntax := errors.AsType[*yaml.LoadError](err)
	if !isSyntax {
		return text, false
	}
	before, after := splitAtMark(text, syntax.Mark)
	switch message := syntax.Message; {
	case strings.Contains(message, "comment without preceding whitespace"),
		strings.Contains(message, "expected ',' or '}'") && strings.HasSuffix(before, ":"):
		return before + " " + after, true
	case strings.Contains(message, "mapping values are not allowed") && syntax.Mark.Column <= paddingColumns,
		strings.Contains(message, "tab character") && strings.IndexAny(strings.TrimLeft(after, " \t"), ",]}") == 0:
		return before + strings.Repeat(" ", paddingColumns) + after, true
	}
	return text, false
}
