package tools

import (
	"fmt"
	"strings"

	"github.com/tollgate/tollgate/tools/validation"
)

// These limits bound the size of an error response for any request body.
const (
	// MaxValidationErrors is the maximum number of errors in one response.
	MaxValidationErrors = validation.MaxViolations

	maxMessageRunes = validation.MaxMessageRunes
	maxKeyRunes     = validation.MaxKeyRunes
)

// Values of ValidationError.Type. Any other schema violation uses its keyword, such as "minimum".
const (
	typeMissing   = "missing"
	typeUnknown   = "extra_forbidden"
	typeMalformed = "json_invalid"
	typeLimit     = "limit_exceeded"
	typeInvalid   = "value_error"
	typeInternal  = "internal_error"
)

// ValidationError is one invalid argument.
type ValidationError struct {
	// Loc is "body", then the keys and indexes that lead to the value.
	Loc  []any  `json:"loc"`
	Msg  string `json:"msg"`
	Type string `json:"type"`
}

// ValidationErrors is the error for rejected arguments.
type ValidationErrors []ValidationError

// NewArgumentError returns the error with which a Prepare rejects one argument.
// reason is a predicate that follows the argument's name, such as "must be above zero".
func NewArgumentError(argument, reason string) error {
	return newValidationErrors([]any{argument}, typeInvalid, reason)
}

// Error formats the first error as one sentence.
func (p ValidationErrors) Error() string {
	if len(p) == 0 {
		return "Invalid arguments"
	}
	switch first := p[0]; {
	case len(first.Loc) < 2:
		return "Invalid arguments: " + first.Msg
	case first.Type == typeMissing:
		return "Missing required argument: " + first.formatPath()
	case first.Type == typeUnknown:
		return "Unknown argument: " + first.formatPath()
	default:
		return "Invalid argument " + first.formatPath() + ": " + first.Msg
	}
}

// formatPath returns Loc in the form bars[2].close.
func (p ValidationError) formatPath() string {
	var path strings.Builder
	for _, segment := range p.Loc[1:] {
		if index, ok := segment.(int); ok {
			fmt.Fprintf(&path, "[%d]", index)
		} else {
			fmt.Fprintf(&path, ".%v", segment)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func (p ValidationErrors) truncate() ValidationErrors { return p[:min(len(p), MaxValidationErrors)] }

func newValidationErrors(path []any, errorType, text string) ValidationErrors {
	loc := append([]any{"body"}, path...)
	for i, segment := range loc {
		if key, ok := segment.(string); ok {
			loc[i] = truncateRunes(key, maxKeyRunes)
		}
	}
	return ValidationErrors{{Loc: loc, Msg: truncateRunes(text, maxMessageRunes), Type: errorType}}
}

func truncateRunes(text string, maxRunes int) string {
	if start := fmt.Sprintf("%.*s", maxRunes, text); len(start) < len(text) {
		return start + "…"
	}
	return text
}
