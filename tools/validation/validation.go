// Package validation checks untrusted JSON against a JSON Schema in bounded time and memory.
//
// The jsonschema library compiles the schema: it handles drafts, references and the metaschema. Its evaluator
// cannot be interrupted, is exponential on recursive unions and needs the input as Go maps, so this package
// evaluates the compiled schema itself, over a flat index of the input text, and charges every step to a budget.
package validation

import (
	"context"
	"errors"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Limits on the input.
const (
	// MaxNesting counts objects and arrays, the outermost object included.
	MaxNesting = 32
	// MaxNumberLength is in characters. It leaves room for a 256-bit integer.
	MaxNumberLength = 100
	// MaxExponent is the largest exponent of either sign. It leaves room for any float64.
	MaxExponent = 400
	// maxInputBytes keeps every offset within 32 bits, after coercion too.
	maxInputBytes = 256 << 20
)

// Limits on the result.
const (
	// MaxViolations is the largest number of violations that Validate returns.
	MaxViolations = 20
	// MaxMessageRunes is the length up to which a violation's message is exact. Callers truncate it there.
	MaxMessageRunes = 300
	// MaxKeyRunes is the length up to which a key in a violation's path is exact.
	MaxKeyRunes = 64
)

// ErrNotObject reports valid JSON whose top-level value is not an object.
var ErrNotObject = errors.New("must be a JSON object")

// SyntaxError reports input that is not JSON, or that has duplicate keys or invalid UTF-8.
type SyntaxError struct{ message string }

func (e *SyntaxError) Error() string { return e.message }

// LimitError reports input that exceeds a limit. Its message names the limit.
type LimitError struct{ message string }

func (e *LimitError) Error() string { return e.message }

func newLimitError(format string, arguments ...any) error {
	return &LimitError{fmt.Sprintf(format, arguments...)}
}

// Violation is one keyword that one value does not satisfy.
type Violation struct {
	// Path has the string keys and int indexes that lead to the value.
	Path []any
	Kind jsonschema.ErrorKind
}

// Result is the outcome of a validation that ran to its end.
type Result struct {
	// Violations is empty for valid input. It is sorted by path and then by keyword.
	Violations []Violation
	// Text is the valid input: unchanged, or with coerced values and sorted keys if the schema coerces types.
	Text []byte
}

// Validate checks that text is one JSON object that satisfies the schema, and that none of its keys
// differs from a name that the schema declares there only in letter case. Its error is a *SyntaxError,
// a *LimitError, ErrNotObject or the error of ctx. It does not modify text.
func (s *Schema) Validate(ctx context.Context, text []byte) (result Result, err error) {
	defer recoverAbort(&err)
	e := &evaluator{schema: s, budget: newBudget(ctx, len(text))}
	e.scope = e.initialScope[:0]
	defer e.releaseMatcher()
	root, err := parseObject(&e.budget, text)
	if err != nil {
		return Result{}, err
	}
	if s.coerceTypes {
		coerceValue(&e.budget, s.root, root, 0)
	}
	isValid := e.evaluate(s.root, root, reportViolations, untracked)
	if isValid && len(s.declaredNames.byFoldedHash) > 0 {
		search := caseSearch{evaluator: e}
		search.reportCaseVariants(root)
	}
	if !isValid || len(e.violations) > 0 {
		return Result{Violations: e.exportViolations(root)}, nil
	}
	if s.coerceTypes {
		text = encodeDocument(root)
	}
	return Result{Text: text}, nil
}

// CheckSyntax applies the checks of Validate that need no schema.
func CheckSyntax(text []byte) error {
	_, err := parseObject(newUnlimitedBudget(), text)
	return err
}
