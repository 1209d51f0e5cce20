package gateway

import (
	"errors"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway/ratelimit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/tools"
)

// ErrUnknownTool means that the catalog has no tool of the requested name.
var ErrUnknownTool = errors.New("unknown tool")

// ToolError describes a failed run. All of it is safe to show to the caller.
type ToolError struct {
	Tool            tools.Name
	Message         string
	UpstreamStatus  int
	UpstreamMessage string
	// PaymentID and PaymentState are zero for a free tool.
	PaymentID    audit.PaymentID
	PaymentState audit.State
}

func (e *ToolError) Error() string { return e.Message }

// BadArgumentsError reports invalid arguments of a call that has no single-use payment to resend with corrected ones.
type BadArgumentsError struct{ Errors tools.ValidationErrors }

func (e *BadArgumentsError) Error() string { return e.Errors.Error() }

// wrapValidationErrors converts tools.ValidationErrors to a *BadArgumentsError, and returns any other error unchanged.
func wrapValidationErrors(err error) error {
	if invalid, isInvalid := errors.AsType[tools.ValidationErrors](err); isInvalid {
		return &BadArgumentsError{invalid}
	}
	return err
}

// MemoryError means that the memory budget rejected a request. It does not imply that the request's payment is unused.
type MemoryError struct{ Cause error }

func (e *MemoryError) Error() string { return e.Cause.Error() }

// WrapLimiterError converts a failure of the rate limiter to an outage. It returns nil and a *ratelimit.ExceededError unchanged.
func WrapLimiterError(err error) error {
	if err != nil && !hasType[*ratelimit.ExceededError](err) {
		return &payment.UnavailableError{Message: "the rate limiter is unreachable", Cause: err}
	}
	return err
}

func hasType[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
