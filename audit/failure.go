package audit

// FailureCode is the stored, stable part of a Failure. For a payment that failed on chain it is an x402 reason.
type FailureCode string

const (
	// ResultUncollected marks a call that succeeded, and was not charged because nobody collected its result.
	ResultUncollected FailureCode = "result_uncollected"
	// TransferBlocked marks an outbound transfer that cannot be sent now.
	TransferBlocked FailureCode = "blocked"
)

// Failure says why a payment failed, is refunded or cannot be sent. Programs read Code, and people read Message.
type Failure struct {
	Code    FailureCode
	Message string
}

// IsBlocked reports whether the last attempt to send a pending outbound transfer failed.
func (p *Payment) IsBlocked() bool { return p.State == Authorized && p.FailureCode == TransferBlocked }
