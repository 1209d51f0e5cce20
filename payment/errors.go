package payment

import (
	"errors"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/challenge"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

// A charge that gives no result ends in an *x402.RejectedError, which lets the client pay again, or in an error of this file.
var (
	// ErrInProgress means that another request is processing this payment.
	ErrInProgress = errors.New("this payment is being processed by another request")
	// ErrIdempotencyConflict means that the payer has used the idempotency key for a different request.
	ErrIdempotencyConflict = errors.New("this Idempotency-Key was used for another request")
	// ErrInvalidIdempotencyKey means that an idempotency key cannot be used. Ignoring the key would let a retry pay twice.
	ErrInvalidIdempotencyKey = errors.New("an Idempotency-Key or payment-identifier must be 16 to 255 visible ASCII characters, and the same if both are sent")
	// ErrNoClaim means that no earlier claim applies to the request.
	ErrNoClaim = errors.New("the payment has no claim")
	// ErrInvalidAPIKey means that the API key does not exist or is no longer active.
	ErrInvalidAPIKey = errors.New("the API key is unknown, revoked or expired")
	// ErrOverBudget means that a call would exceed its API key's max_spend or daily_limit.
	ErrOverBudget = errors.New("the call would exceed this key's budget")
	// ErrNotSubmitted means that settle_timeout passed, or the caller disconnected, before the payment was broadcast.
	ErrNotSubmitted = &UnavailableError{Message: "the payment could not be sent to the chain in time"}
)

// InsufficientBalanceError means that an account cannot pay for a call.
type InsufficientBalanceError struct{ Required, Available usdc.Amount }

func (e *InsufficientBalanceError) Error() string {
	return fmt.Sprintf("Insufficient balance. Required: $%s, Available: $%s", e.Required, e.Available)
}

// LimitError means that the caller is over the limit that Detail names. Nothing was charged.
type LimitError struct {
	Detail     string
	RetryAfter time.Duration
}

func (e *LimitError) Error() string { return e.Detail }

// UnavailableError is an outage of the gateway or of a service that it needs. This request charged nothing.
type UnavailableError struct {
	// Message is safe to show to the caller, and Cause is for the log.
	Message string
	Cause   error
	// ClaimUnknown means that the outage also hid whether an earlier request claimed this payment.
	ClaimUnknown bool
}

func (e *UnavailableError) Error() string { return e.Message }

func (e *UnavailableError) Unwrap() error { return e.Cause }

// NewDatabaseError returns the outage for an error of Postgres.
func NewDatabaseError(cause error) *UnavailableError {
	return &UnavailableError{Message: "the database is unreachable", Cause: cause}
}

// NewChainError returns the outage for an error of a node.
func NewChainError(cause error) *UnavailableError {
	return &UnavailableError{Message: "the chain is unreachable", Cause: cause}
}

// NewChallengeStoreError returns the outage for an error of Redis.
func NewChallengeStoreError(cause error) *UnavailableError {
	return &UnavailableError{Message: "the challenge store is " + challenge.ClassifyError(cause).Condition, Cause: cause}
}

// WithClaimUnknown returns a copy of e that has ClaimUnknown set.
func (e *UnavailableError) WithClaimUnknown() *UnavailableError {
	return &UnavailableError{Message: e.Message, Cause: e.Cause, ClaimUnknown: true}
}

// WrapStoreError converts any error but nil and audit.ErrNotFound to a database outage.
func WrapStoreError(err error) error {
	if err == nil || errors.Is(err, audit.ErrNotFound) {
		return err
	}
	return NewDatabaseError(err)
}

func newClaimUnknownError(cause error) error { return NewDatabaseError(cause).WithClaimUnknown() }

// PendingError means that the payment has settled or still may, and that repeating the request resumes it.
type PendingError struct {
	ID audit.PaymentID
	// Tx is zero if the transaction is not known.
	Tx common.Hash
}

func (e *PendingError) Error() string {
	return fmt.Sprintf("%s is not known to have settled yet", e.ID)
}

func newPendingError(payment *audit.Payment) error {
	return &PendingError{ID: payment.ID, Tx: getTransactionHash(payment)}
}

// SettlementError means that a claimed payment can no longer buy its call, and ended in State. Any output is withheld.
type SettlementError struct {
	ID        audit.PaymentID
	State     audit.State
	Rejection *x402.RejectedError
}

func (e *SettlementError) Error() string { return e.Rejection.Error() }

func (e *SettlementError) Unwrap() error { return e.Rejection }

// ReplayError means that the payment has been used. State is empty if it was not used here, or not by this payer.
type ReplayError struct{ State audit.State }

func (e *ReplayError) Error() string { return "this payment or its challenge has been used" }

// ResultGoneError means that the call has ended in State, and that its result is not stored.
type ResultGoneError struct {
	ID    audit.PaymentID
	State audit.State
}

func (e *ResultGoneError) Error() string {
	return fmt.Sprintf("the result of %s is no longer kept", e.ID)
}
