package validation

import (
	"bytes"
	"regexp"
	"regexp/syntax"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	// formatBytesPerByte covers a format that splits its string at every byte, or quotes it in an error.
	formatBytesPerByte = 48

	regexFormat         = "regex"
	maxRegexFormatBytes = 4096
	// Three bytes such as \pL expand to a table of several hundred ranges.
	regexFormatBytesPerByte = 16 << 10
	unicodeClassSteps       = 10_000
	// The parser folds a case-insensitive range one rune at a time, for up to 125,000 runes.
	foldedRangeSteps = 250_000
)

var (
	caseInsensitiveFlag = regexp.MustCompile(`\(\?[msU]*i`)
	nonASCIIRangeEnd    = regexp.MustCompile(`-(?:[^\x00-\x7f]|\\x\{)`)
)

// matchFormat checks a string against a format that the schema's draft asserts.
func matchFormat(b *budget, format *jsonschema.Format, text []byte) bool {
	b.spend(16 + len(text))
	if format.Name != regexFormat {
		return format.Validate(string(text)) == nil
	}
	if len(text) > maxRegexFormatBytes {
		abort(newLimitError("a string of format regex is longer than %d bytes", maxRegexFormatBytes))
	}
	b.spend(16*len(text) + unicodeClassSteps*(bytes.Count(text, []byte(`\p`))+bytes.Count(text, []byte(`\P`))))
	if caseInsensitiveFlag.Match(text) {
		b.spend(foldedRangeSteps * len(nonASCIIRangeEnd.FindAllIndex(text, -1)))
	}
	// Parsing finds every error. The library would also compile the expression, which expands each repetition.
	_, err := syntax.Parse(string(text), syntax.Perl)
	return err == nil
}
