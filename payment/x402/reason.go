package x402

import "fmt"

// Reason is the code that tells a client why it got no result.
type Reason string

// Reasons from the x402 specification.
const (
	InvalidPayload          Reason = "invalid_payload"
	InvalidVersion          Reason = "invalid_x402_version"
	InvalidNetwork          Reason = "invalid_network"
	InvalidRequirements     Reason = "invalid_payment_requirements"
	UnsupportedScheme       Reason = "unsupported_scheme"
	InsufficientFunds       Reason = "insufficient_funds"
	InvalidTransactionState Reason = "invalid_transaction_state"
	InvalidSignature        Reason = "invalid_exact_evm_payload_signature"
	RecipientMismatch       Reason = "invalid_exact_evm_payload_recipient_mismatch"
	ValueMismatch           Reason = "invalid_exact_evm_payload_authorization_value_mismatch"
	NotYetValid             Reason = "invalid_exact_evm_payload_authorization_valid_after"
	Expired                 Reason = "invalid_exact_evm_payload_authorization_valid_before"
)

// Tollgate's own reasons.
const (
	ReasonPaymentRequired Reason = "payment_required"
	MemoMismatch          Reason = "memo_mismatch"
	ChallengeExpired      Reason = "challenge_expired"
	Replay                Reason = "replay"
	PaymentInProgress     Reason = "payment_in_progress"
	IdempotencyConflict   Reason = "idempotency_conflict"
	SettlementPending     Reason = "settlement_pending"
	StatusUnknown         Reason = "payment_status_unknown"
	ResultNotKept         Reason = "result_not_kept"
)

// RejectedError reports an invalid payment, so the client may pay again.
// It is never used for an outage, or for a payment that may still be included.
type RejectedError struct {
	Reason Reason
	Detail string
}

// Rejectf returns a RejectedError with a formatted detail.
func Rejectf(reason Reason, format string, args ...any) *RejectedError {
	return &RejectedError{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

func (r *RejectedError) Error() string { return string(r.Reason) + ": " + r.Detail }
