package payment

import (
	"context"

	"github.com/tollgate/tollgate/audit"
)

// LossLimiter bounds the gas and the tool runs that end with no revenue.
type LossLimiter interface {
	// Reserve waits until the payment fits the loss budget. Its error is a *LimitError or an *UnavailableError.
	Reserve(ctx context.Context, request LossRequest) (LossReservation, error)
	// CreditLateCharge reverses the loss of a payment that finished as OutcomeAbandoned or OutcomeSettlementPending,
	// possibly on another replica, and that a later request has collected. It does not block.
	CreditLateCharge(payment *audit.Payment)
}

// LossRequest asks for room in the loss budget for a call or deposit.
type LossRequest struct {
	Payment *audit.Payment
	Flow    Flow
	// MayFallBack lets the limiter admit the call under FlowAuthorization when the deployment's budget is spent.
	MayFallBack bool
}

// LossReservation is an admitted payment.
type LossReservation interface {
	// Flow is the flow that the payment was admitted under.
	Flow() Flow
	// Finish must be called exactly once. It does not block.
	Finish(outcome CallOutcome)
}

// CallOutcome is how a request that holds a LossReservation ended.
type CallOutcome int

const (
	// OutcomeNotSent means that nothing was broadcast or debited, and no tool ran.
	OutcomeNotSent CallOutcome = iota
	// OutcomeCharged means that the call was delivered or the deposit settled.
	OutcomeCharged
	// OutcomeSettlementFailed means that the authorization was broadcast, and then reverted or expired.
	OutcomeSettlementFailed
	// OutcomeSettlementPending means that the authorization was broadcast, and settle_timeout passed with the caller still waiting.
	OutcomeSettlementPending
	// OutcomeAbandoned means that the caller disconnected after the broadcast or debit. The payment is refunded unless it retries.
	OutcomeAbandoned
	// OutcomeToolRejected means that the upstream rejected the caller's arguments, and the payment is refunded.
	OutcomeToolRejected
	// OutcomeToolFailed means that the tool failed for another reason, and the payment is refunded.
	OutcomeToolFailed
	// OutcomeRunVoided means that the tool failed under FlowAuthorization, which cost no gas.
	OutcomeRunVoided
	// OutcomeResultNotSubmitted means that the tool succeeded under FlowAuthorization and nothing was broadcast,
	// because the caller disconnected or the back end was unavailable. A retry may still settle it.
	OutcomeResultNotSubmitted
	// OutcomeSettlementRejected means that the tool succeeded under FlowAuthorization, and its payment then failed simulation.
	OutcomeSettlementRejected
)

// recordOutcome reports the outcome of payment to the loss limiter. The reservation is nil if an earlier request made it.
func (p *Processor) recordOutcome(payment *audit.Payment, reservation LossReservation, outcome CallOutcome) {
	if reservation != nil {
		reservation.Finish(outcome)
	} else if outcome == OutcomeCharged {
		p.losses.CreditLateCharge(payment)
	}
}
