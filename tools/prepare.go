package tools

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"runtime/debug"

	"github.com/tollgate/tollgate/tools/validation"
)

// PrepareJob validates arguments against the schema and then calls Prepare. It has no side effects.
// Its error is ValidationErrors, or the error of ctx. The job may retain arguments, so the caller must not reuse the slice.
func (t *Tool) PrepareJob(ctx context.Context, arguments []byte) (job *Job, err error) {
	defer func() {
		// The breaker ignores this panic: the request is unpaid, so anyone could open the breaker with it.
		if cause := recover(); cause != nil {
			slog.Error("argument validation panicked", "tool", t.Name, "panic", cause, "stack", string(debug.Stack()))
			job, err = nil, newValidationErrors(nil, typeInternal, "the tool could not check these arguments")
		}
	}()

	if arguments = bytes.Trim(arguments, " \t\r\n"); len(arguments) == 0 {
		arguments = []byte("{}")
	}
	result, err := t.schema.Validate(ctx, arguments)
	if err != nil {
		return nil, convertValidationError(err)
	}
	if len(result.Violations) > 0 {
		var validationErrors ValidationErrors
		for _, violation := range result.Violations {
			validationErrors = append(validationErrors, convertViolation(violation.Kind, violation.Path)...)
		}
		return nil, validationErrors
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	run, err := t.Prepare(result.Text)
	if err != nil {
		return nil, toValidationErrors(err)
	}
	return &Job{tool: t, run: run}, nil
}

func toValidationErrors(err error) ValidationErrors {
	if validationErrors, ok := errors.AsType[ValidationErrors](err); ok && len(validationErrors) > 0 {
		return validationErrors.truncate()
	}
	return newValidationErrors(nil, typeInvalid, err.Error())
}

// convertValidationError converts a parse or limit error to ValidationErrors, and returns a context's error unchanged.
func convertValidationError(err error) error {
	if _, ok := errors.AsType[*validation.SyntaxError](err); ok {
		return newValidationErrors(nil, typeMalformed, err.Error())
	}
	if _, ok := errors.AsType[*validation.LimitError](err); ok {
		return newValidationErrors(nil, typeLimit, err.Error())
	}
	if errors.Is(err, validation.ErrNotObject) {
		return newValidationErrors(nil, "type", err.Error())
	}
	return err
}
