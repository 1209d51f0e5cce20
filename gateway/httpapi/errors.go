package httpapi

import (
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/auth"
	"github.com/tollgate/tollgate/gateway/queryparams"
	"github.com/tollgate/tollgate/gateway/ratelimit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/scheme/exact"
	"github.com/tollgate/tollgate/payment/scheme/prepaid"
	"github.com/tollgate/tollgate/payment/treasury"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/membudget"
)

// simpleErrors are the errors whose own text is the response's detail.
var simpleErrors = []struct {
	matches  func(error) bool
	response apiError
}{
	{matchValue(payment.ErrInProgress), inProgress},
	{matchValue(payment.ErrIdempotencyConflict), idempotencyConflict},
	{matchValue(treasury.ErrTooManyWithdrawals), rateLimited.withRetryAfter(time.Hour)},
	{hasType[*gateway.BadArgumentsError], apiError{Status: http.StatusBadRequest}},
	{hasType[*queryparams.Error], apiError{Status: http.StatusBadRequest}},
	{hasType[*treasury.WithdrawalError], apiError{Status: http.StatusBadRequest}},
	{matchValue(payment.ErrInvalidIdempotencyKey), apiError{Status: http.StatusBadRequest}},
	{matchValue(auth.ErrTooManyKeys), apiError{Status: http.StatusBadRequest}},
	{matchValue(payment.ErrInvalidAPIKey), apiError{Status: http.StatusUnauthorized}},
	{hasType[*payment.InsufficientBalanceError], apiError{Status: http.StatusPaymentRequired}},
	{matchValue(payment.ErrOverBudget), newForbiddenError("budget_exceeded")},
	{matchValue(prepaid.ErrToolNotAllowed), newForbiddenError("tool_not_allowed")},
	{matchValue(exact.ErrWalletBlocked), newForbiddenError("wallet_blocked")},
	{matchValue(auth.ErrLimitedKey), newForbiddenError("limited_key")},
	{matchValue(treasury.ErrNotADepositor), newForbiddenError("not_a_depositor")},
}

func matchValue(target error) func(error) bool {
	return func(err error) bool { return errors.Is(err, target) }
}

func hasType[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

func newForbiddenError(reason x402.Reason) apiError {
	return apiError{Status: http.StatusForbidden, Body: errorBody{Reason: reason}}
}

// errorMapper converts errors to responses, and logs the outages and bugs among them.
type errorMapper struct {
	log *slog.Logger
	// outageLog keeps an outage from flooding the log.
	outageLog rate.Sometimes
}

func newErrorMapper(log *slog.Logger) *errorMapper {
	return &errorMapper{log: log, outageLog: rate.Sometimes{Interval: time.Second}}
}

// toAPIError is the one mapping of errors to statuses and bodies, for HTTP and MCP.
// It does not cover a *gateway.PaymentRequiredError, which the protocols encode.
func (m *errorMapper) toAPIError(err error) *apiError {
	if response, found := errors.AsType[*apiError](err); found {
		return response
	}
	if invalid, found := errors.AsType[tools.ValidationErrors](err); found {
		return invalidArguments.withDetail(invalid)
	}
	for _, simple := range simpleErrors {
		if simple.matches(err) {
			return simple.response.withDetail(err.Error())
		}
	}
	if failure, found := errors.AsType[*gateway.ToolError](err); found {
		return describeToolError(failure)
	}
	if memory, found := errors.AsType[*gateway.MemoryError](err); found {
		return describeMemoryError(memory.Cause)
	}
	if gone, found := errors.AsType[*payment.ResultGoneError](err); found {
		response := resultGone
		response.Body.PaymentID, response.Body.PaymentStatus = gone.ID, gone.State
		return &response
	}
	if exceeded, found := errors.AsType[*ratelimit.ExceededError](err); found {
		return rateLimited.withRetryAfter(exceeded.RetryAfter).withDetail("Rate limit exceeded: " + exceeded.Error())
	}
	if limit, found := errors.AsType[*payment.LimitError](err); found {
		return rateLimited.withRetryAfter(limit.RetryAfter).withDetail(limit.Detail)
	}
	if pending, found := errors.AsType[*payment.PendingError](err); found {
		return describePendingError(pending)
	}
	if outage, found := errors.AsType[*payment.UnavailableError](err); found {
		m.outageLog.Do(func() { m.log.Warn("responding with 503", "cause", errors.Join(outage, outage.Cause)) })
		if outage.ClaimUnknown {
			return statusUnknown.withDetail(outage.Message + statusUnknownAdvice)
		}
		return unavailable.withDetail(outage.Message)
	}
	if routing, found := errors.AsType[*echo.HTTPError](err); found {
		return newAPIError(routing.Code, "%s", http.StatusText(routing.Code))
	}
	m.log.Error("unexpected error", "error", err)
	return newAPIError(http.StatusInternalServerError, "Internal Server Error")
}

func describeToolError(failure *gateway.ToolError) *apiError {
	response := toolFailed
	body := &response.Body
	body.Tool, body.Cause, body.PaymentID, body.PaymentStatus = failure.Tool, failure.Message, failure.PaymentID, failure.PaymentState
	body.UpstreamStatus, body.UpstreamMessage = failure.UpstreamStatus, failure.UpstreamMessage
	return &response
}

func describePendingError(pending *payment.PendingError) *apiError {
	response := settlementPending
	response.Body.PaymentID, response.Body.Transaction = pending.ID, new("")
	if pending.Tx != (common.Hash{}) {
		response.Body.Transaction = new(pending.Tx.Hex())
	}
	return &response
}

// describeMemoryError maps an error of the memory budget. No lookup of the payment's claim follows it,
// so the response cannot promise that the payment is unused.
func describeMemoryError(err error) *apiError {
	if hasType[*membudget.TooLargeError](err) {
		return tooLarge.withDetail(err.Error())
	}
	response := statusUnknown
	if exhausted, found := errors.AsType[*membudget.ExhaustedError](err); found && exhausted.AddressShare {
		response = rateLimited.withRetryAfter(statusUnknown.retryAfter)
		response.Body.Reason = x402.StatusUnknown
	}
	return response.withDetail(err.Error() + statusUnknownAdvice)
}

func (m *errorMapper) writeError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	response := m.toAPIError(err)
	if !response.Body.PaymentID.IsZero() {
		c.Response().Header().Set(x402.HeaderPaymentID, response.Body.PaymentID.String())
	}
	if response.retryAfter > 0 {
		c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(response.getRetryAfterSeconds()))
	}
	// It fails only if the caller has disconnected.
	_ = c.JSON(response.Status, response.Body)
}
