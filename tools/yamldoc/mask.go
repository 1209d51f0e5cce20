package yamldoc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// The library follows YAML 1.1 in rejecting surrogate escapes such as \ud83d\ude00, and in treating U+0085, U+2028
// and U+2029 as line breaks. It also drops input after a U+FEFF at a buffer boundary, and rejects a control character
// without a line number. Each of these passes through the library as maskRune followed by four hexadecimal digits.
const (
	// maskRune is a noncharacter, which Unicode reserves for a program's internal use.
	maskRune   = "\uFDD0"
	maskEscape = `\uFDD0`
)

var (
	version12Directive = regexp.MustCompile(`\A((?:\s|#.*\n)*%YAML[ \t]+1\.)2\b`)
	surrogateEscape    = regexp.MustCompile(`\\u((?i:d[89a-f][0-9a-f]{2}|fdd0))`)
	maskedSequence     = regexp.MustCompile(`(?:` + maskRune + `[[:xdigit:]]{4})+`)
	characterMasker    = newCharacterMasker()
)

func newCharacterMasker() *strings.Replacer {
	characters := []rune("\u0085\u2028\u2029\uFEFF\uFFFE\uFFFF" + maskRune)
	for control := range ' ' {
		if !strings.ContainsRune("\t\n\r", control) {
			characters = append(characters, control)
		}
	}
	pairs := []string{"\r\n", "\n", "\r", "\n"}
	for _, character := range characters {
		pairs = append(pairs, string(character), fmt.Sprintf("%s%04x", maskRune, character))
	}
	return strings.NewReplacer(pairs...)
}

// maskSource rewrites the parts of a YAML 1.2 document that the library rejects or misreads.
// It ends each line with "\n", and preserves line numbers.
func maskSource(text string) string {
	text = version12Directive.ReplaceAllString(text, "${1}1")
	return surrogateEscape.ReplaceAllString(characterMasker.Replace(text), maskEscape+"$1")
}

// unmaskScalar reverses maskSource in a parsed scalar. Outside double quotes an escape is literal text.
func unmaskScalar(scalar string) string {
	scalar = strings.ReplaceAll(scalar, maskEscape, `\u`)
	if !strings.Contains(scalar, maskRune) {
		return scalar
	}
	return maskedSequence.ReplaceAllStringFunc(scalar, func(sequence string) string {
		var codeUnits []uint16
		for _, digits := range strings.Split(sequence, maskRune)[1:] {
			codeUnit, _ := strconv.ParseUint(digits, 16, 16)
			codeUnits = append(codeUnits, uint16(codeUnit))
		}
		return string(utf16.Decode(codeUnits))
	})
}
