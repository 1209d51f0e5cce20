package tools

import (
	"encoding/json/jsontext"
	"strings"
	"unicode/utf8"
)

// OutputFormat is how a tool's output is embedded in a JSON response.
type OutputFormat int

const (
	// FormatEmpty is an output of zero bytes.
	FormatEmpty OutputFormat = iota
	// FormatJSON is one valid JSON value in UTF-8, under a media type that contains "json".
	FormatJSON
	// FormatText is any other valid UTF-8.
	FormatText
	// FormatBinary is not UTF-8, so it needs base64.
	FormatBinary
)

// ClassifyOutput returns the format of body. Every transport uses this rule.
func ClassifyOutput(contentType string, body []byte) OutputFormat {
	mediaType, _, _ := strings.Cut(contentType, ";")
	switch {
	case len(body) == 0:
		return FormatEmpty
	case !utf8.Valid(body):
		return FormatBinary
	case strings.Contains(strings.ToLower(mediaType), "json") && ValidJSON(body):
		return FormatJSON
	}
	return FormatText
}

// ValidJSON reports whether an output is JSON. Unlike arguments, it may have duplicate keys and invalid UTF-8.
func ValidJSON(text []byte) bool {
	return jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
