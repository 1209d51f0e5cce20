package losspolicy

import (
	"context"
	"errors"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/lossbudget"
)

// reservation holds either onChain or prepaid, by the payment's kind.
type reservation struct {
	policy  *Policy
	payment *audit.Payment
	flow    payment.Flow
	onChain *lossbudget.Reservation
	prepaid lossbudget.PrepaidReservation
}

// Reserve waits until the payment, a call, prepaid call or deposit, fits the loss budget. Its error is a *LimitError or an *UnavailableError.
// The caller must call Finish exactly once.
func (l *Policy) Reserve(ctx context.Context, request payment.LossRequest) (payment.LossReservation, error) {
	p := request.Payment
	timeout := l.getQueueTimeout()
	r := &reservation{policy: l, payment: p, flow: request.Flow}
	var err error
	if p.Kind == audit.KindPrepaid {
		r.prepaid, err = l.budget.ReservePrepaid(ctx, string(p.Account), p.Tool, timeout)
	} else {
		r.onChain, err = l.budget.Reserve(ctx, lossbudget.Payment{
			Wallet: p.From, Tool: p.Tool, Gas: l.getMaxLoss(p), MayFallBack: request.MayFallBack, HasRun: p.Started,
		}, timeout)
	}
	if err != nil {
		return nil, translateLossError(err)
	}
	return r, nil
}

// getQueueTimeout leaves a payment that waited a sixth of settle_timeout to reach a block.
func (l *Policy) getQueueTimeout() time.Duration {
	return l.config.SettleTimeout - l.config.SettleTimeout/6
}

// translateLossError converts the error of a reservation to a *LimitError or an *UnavailableError.
func translateLossError(err error) error {
	if exceeded, isExceeded := errors.AsType[*lossbudget.ExceededError](err); isExceeded {
		return &payment.LimitError{Detail: exceeded.Error(), RetryAfter: exceeded.RetryAfter}
	}
	return payment.ErrNotSubmitted
}

// Finish releases the reservation, and charges or credits the budget by the outcome. It does not block.
func (r *reservation) Finish(outcome payment.CallOutcome) {
	l, p := r.policy, r.payment
	if p.Kind == audit.KindPrepaid {
		r.finishPrepaid(outcome)
		return
	}
	switch {
	case outcome == payment.OutcomeNotSent:
		r.onChain.Release()
	case outcome == payment.OutcomeRunVoided:
		r.onChain.RecordFailedRun()
	case outcome == payment.OutcomeResultNotSubmitted:
		r.onChain.RecordReversibleLoss(lossbudget.UnpaidRunGas)
	case outcome == payment.OutcomeSettlementRejected:
		r.onChain.RecordLoss(lossbudget.UnpaidRunGas)
	case p.Kind == audit.KindDeposit:
		// A deposit can be withdrawn in full, so it is a loss until its account's calls are delivered.
		r.onChain.RecordLoss(l.getLoss(p))
		if outcome != payment.OutcomeSettlementFailed {
			l.budget.RecordDeposit(string(p.Account), p.From, l.getGasPricing().convertToGas(p.Value))
		}
	case outcome == payment.OutcomeCharged:
		r.onChain.RecordDelivery(l.getMargin(p))
	case outcome == payment.OutcomeAbandoned || outcome == payment.OutcomeSettlementPending:
		r.onChain.RecordReversibleLoss(l.getLoss(p))
	default:
		r.onChain.RecordLoss(l.getLoss(p))
	}
}

func (r *reservation) finishPrepaid(outcome payment.CallOutcome) {
	switch outcome {
	case payment.OutcomeNotSent:
		r.prepaid.Release()
	case payment.OutcomeCharged:
		r.prepaid.RecordDelivery(r.policy.getMargin(r.payment))
	default:
		r.prepaid.RecordLoss()
	}
}

// CreditLateCharge reverses the loss of a payment that finished as payment.OutcomeAbandoned or payment.OutcomeSettlementPending,
// possibly on another replica, and that a later request has collected. It does not block.
func (l *Policy) CreditLateCharge(p *audit.Payment) {
	switch p.Kind {
	case audit.KindPrepaid:
		l.budget.RecordLatePrepaidDelivery(string(p.Account), p.Tool, l.getMargin(p))
	case audit.KindCall:
		l.budget.RecordLateDelivery(lossbudget.Payment{Wallet: p.From, Tool: p.Tool, Gas: l.getLoss(p)}, l.getMargin(p))
	}
}

// Flow implements payment.LossReservation.
func (r *reservation) Flow() payment.Flow {
	if r.onChain != nil && r.onChain.IsFallback() {
		return payment.FlowAuthorization
	}
	return r.flow
}
