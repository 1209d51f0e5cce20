package httpapi

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// errorBody is the body of every error but a challenge.
type errorBody struct {
	// Detail is a sentence, or tools.ValidationErrors in a 422.
	Detail          any             `json:"detail"`
	Error           string          `json:"error,omitempty"`
	Reason          x402.Reason     `json:"reason,omitempty"`
	PaymentStatus   audit.State     `json:"payment_status,omitempty"`
	Tool            tools.Name      `json:"tool,omitempty"`
	PaymentID       audit.PaymentID `json:"payment_id,omitzero"`
	Cause           string          `json:"cause,omitempty"`
	Transaction     *string         `json:"transaction,omitempty"`
	UpstreamStatus  int             `json:"upstream_status,omitempty"`
	UpstreamMessage string          `json:"upstream_message,omitempty"`
	Version         x402.Version    `json:"x402Version,omitempty"`
}

// apiError is an error response. Its JSON form is a row of the error table in each 402.
type apiError struct {
	Status int       `json:"status"`
	When   string    `json:"when"`
	Body   errorBody `json:"body"`
	Retry  string    `json:"retry"`

	retryAfter time.Duration
}

func newAPIError(status int, format string, args ...any) *apiError {
	return &apiError{Status: status, Body: errorBody{Detail: fmt.Sprintf(format, args...)}}
}

func (e *apiError) Error() string { return fmt.Sprint(e.Body.Detail) }

func (e apiError) withDetail(detail any) *apiError {
	e.Body.Detail = detail
	return &e
}

func (e apiError) withRetryAfter(delay time.Duration) apiError {
	e.retryAfter = delay
	return e
}

func (e *apiError) getRetryAfterSeconds() int { return int(math.Ceil(e.retryAfter.Seconds())) }

const (
	resendAdvice = "send the same request and payment after Retry-After"
	// statusUnknownAdvice ends the detail of a payment_status_unknown.
	statusUnknownAdvice = ": this request charged nothing, but an earlier one may have, so send it again and do not pay again"
)

// The errors of a paid call.
var (
	paymentRequired = apiError{Status: http.StatusPaymentRequired, When: "no payment, or it was rejected", Retry: "pay the new challenge",
		Body: errorBody{Detail: "Payment required", Error: "Payment required", Reason: x402.ReasonPaymentRequired, Version: x402.V1}}
	invalidArguments = apiError{Status: http.StatusUnprocessableEntity, When: "the body is malformed or invalid", Retry: "correct it and send the same payment",
		Body: errorBody{Detail: tools.ValidationErrors{{Loc: []any{"body", "name"}, Msg: "Field required", Type: "missing"}}}}
	inProgress = apiError{Status: http.StatusConflict, When: "another request is processing the payment", Retry: resendAdvice, retryAfter: time.Second,
		Body: errorBody{Detail: payment.ErrInProgress.Error(), Reason: x402.PaymentInProgress}}
	idempotencyConflict = apiError{Status: http.StatusConflict, When: "the Idempotency-Key belongs to another request", Retry: "use a new key",
		Body: errorBody{Detail: payment.ErrIdempotencyConflict.Error(), Reason: x402.IdempotencyConflict}}
	resultGone = apiError{Status: http.StatusGone, When: "a retry came after the result expired", Retry: "no",
		Body: errorBody{Detail: "the result is no longer kept", Reason: x402.ResultNotKept, PaymentStatus: audit.Delivered}}
	tooLarge = apiError{Status: http.StatusRequestEntityTooLarge, When: "the body is over the limit", Retry: "shorten it and send the same payment",
		Body: errorBody{Detail: "the body is over the limit"}}
	rateLimited = apiError{Status: http.StatusTooManyRequests, When: "the address or wallet is over its limit", Retry: resendAdvice,
		Body: errorBody{Detail: "Rate limit exceeded", Error: "Rate limit exceeded"}}
	toolFailed = apiError{Status: http.StatusInternalServerError, When: "the tool failed", Retry: "pay again; this payment is refunded or voided",
		Body: errorBody{Detail: "Tool execution failed", Error: "Tool execution failed"}}
	unavailable = apiError{Status: http.StatusServiceUnavailable, When: "an outage; nothing was charged", Retry: resendAdvice, retryAfter: 2 * time.Second,
		Body: errorBody{Detail: "the chain is unreachable"}}
	settlementPending = apiError{Status: http.StatusServiceUnavailable, When: "the payment may still settle", Retry: resendAdvice, retryAfter: time.Second,
		Body: errorBody{Detail: "the payment is not known to have settled yet: send the same request again, and do not pay again", Reason: x402.SettlementPending}}
	statusUnknown = apiError{Status: http.StatusServiceUnavailable, When: "an outage hides whether this payment was taken earlier", Retry: resendAdvice, retryAfter: 2 * time.Second,
		Body: errorBody{Detail: "the database is unreachable", Reason: x402.StatusUnknown}}
)

// listPaidCallErrors returns the error table, with toolFailure as its row for a failed run.
func listPaidCallErrors(toolFailure apiError) []apiError {
	return []apiError{
		paymentRequired, inProgress, idempotencyConflict, resultGone, tooLarge, invalidArguments, rateLimited, toolFailure, unavailable, settlementPending, statusUnknown,
	}
}

// encodeErrorTable returns the error table for the payment flow of tool.
func encodeErrorTable(tool *tools.Tool) (json.RawMessage, error) {
	row := toolFailed
	if tool.PaymentFlow == tools.FlowAuthorization {
		row.When, row.Retry, row.Body.PaymentStatus = "the tool failed before settlement", "pay again; this payment is voided and never charged", audit.Voided
	} else {
		row.When, row.Retry, row.Body.PaymentStatus = "the tool failed after settlement", "pay again; this payment is refunded", audit.RefundPending
	}
	return json.Marshal(listPaidCallErrors(row))
}
