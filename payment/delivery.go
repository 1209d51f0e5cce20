package payment

import (
	"context"
	"time"

	"github.com/tollgate/tollgate/audit"
)

// delivery is a call whose tool has started, and whose outcome this request has yet to commit.
type delivery struct {
	*session
	payment audit.Payment
	result  audit.Result
	lease   *leaseKeeper
	// reservation is nil if an earlier request made it.
	reservation LossReservation
	// ranTool is false for a request that collects a stored result.
	ranTool bool
	// keepResult stores the result even if it is sent in full, and resultStored means that the database has it.
	keepResult, resultStored bool
	// hasSentContent means that part of the result has been sent as a stream.
	hasSentContent bool

	finished, lossRecorded bool
}

func (d *delivery) newRunEnd(to audit.State) audit.RunEnd {
	end := audit.RunEnd{Payment: new(d.payment), To: to, NextCheckIn: d.timing.ConfirmationDelay}
	if to == audit.Authorized {
		// Only recovery can still record the settlement, so a retry that disconnects must not postpone it.
		end.NextCheckIn = 0
	}
	if d.ranTool {
		end.LeaseOwner = d.lease.owner
	}
	return end
}

// finishLoss reports the delivery's first outcome to the loss limiter. A run whose payment was never broadcast has cost no gas.
func (d *delivery) finishLoss(outcome CallOutcome) {
	if d.lossRecorded {
		return
	}
	d.lossRecorded = true
	if d.payment.State == audit.Authorized && !d.payment.MayBeBroadcast {
		switch outcome {
		case OutcomeAbandoned:
			outcome = OutcomeResultNotSubmitted
		case OutcomeToolFailed, OutcomeToolRejected:
			outcome = OutcomeRunVoided
		}
	}
	d.recordOutcome(&d.payment, d.reservation, outcome)
}

// prepareToSend reports whether the result may be sent. The result of a call with side effects
// is charged and stored first, since the tool has acted whatever happens to the response.
func (d *delivery) prepareToSend(ctx context.Context) bool {
	if !d.operation.SideEffects {
		if d.result.IsLarge() {
			// The caller may cut a long download and retry at once, so the call must be joinable by then.
			isOwner, err := d.lease.renew()
			if err == nil {
				return isOwner
			}
		}
		return d.lease.confirm(ctx)
	}
	owner, requestedAt := d.lease.owner, time.Now()
	end := d.newRunEnd(audit.Delivered)
	end.Result, end.Collector, end.CollectorLease = &d.result, owner, d.timing.LeaseMargin
	state, err := d.commitRunEnd(context.WithoutCancel(ctx), end, d.lease)
	if err != nil {
		d.lease.stop()
		renewedAt, expiresAt := d.lease.getTimes()
		d.lease = d.keepLease(d.payment.ID, owner, renewedAt, expiresAt.Sub(renewedAt), d.timing.WriteRetryDelay)
		return d.lease.confirm(ctx)
	}
	if state != audit.Delivered {
		return false
	}
	d.finishLoss(OutcomeCharged)
	d.payment.State, d.resultStored = state, true
	d.lease = d.keepCollectorLease(d.payment.ID, owner, requestedAt)
	return true
}

// commitSuccess commits the outcome of a successful run, and returns the payment's state.
func (d *delivery) commitSuccess(sent Delivery) audit.State {
	d.finished = true
	end := d.newRunEnd(d.payment.State)
	if d.payment.State != audit.Authorized && (sent != DeliveryNone || d.hasSentContent || d.operation.SideEffects) {
		end.To = audit.Delivered
	}
	end.ResponseSent = sent == DeliveryComplete
	if !end.ResponseSent {
		// A retry can then wait for the result while it is being stored.
		d.lease.recordDisconnect()
		end.Collector = d.lease.owner
	}
	if !d.resultStored && (d.keepResult || !end.ResponseSent) {
		end.Result = &d.result
	}
	state := d.commitOrRetry(end, d.lease)
	switch {
	case d.payment.State == audit.Delivered:
	case state == audit.Delivered:
		d.finishLoss(OutcomeCharged)
	default:
		d.finishLoss(OutcomeAbandoned)
	}
	return state
}

// commitFailure commits a failed run, which voids, credits back or refunds its payment.
func (d *delivery) commitFailure(ctx context.Context, run RunResult) *ChargeResult {
	end := d.newRunEnd(d.payment.UnchargedState())
	end.Failure.Message, end.NextCheckIn, end.ResponseSent = run.FailureMessage, 0, ctx.Err() == nil
	if d.keepResult || !end.ResponseSent {
		end.Result = &d.result
	}
	result := &ChargeResult{Payment: d.payment, Result: d.result}
	result.Payment.State, result.Payment.FailureMessage = d.commitOrRetry(end, d.lease), run.FailureMessage
	if end.To == audit.RefundPending {
		d.wakeRecovery()
	}
	if run.CallerAtFault {
		d.finishLoss(OutcomeToolRejected)
	} else {
		d.finishLoss(OutcomeToolFailed)
	}
	return result
}

// withholdResult ends a request whose call recovery has refunded, voided or reversed meanwhile. The result is withheld.
func (d *delivery) withholdResult(ctx context.Context) (*ChargeResult, error) {
	d.lease.stop()
	d.finishLoss(OutcomeToolFailed)
	stored, err := d.store.GetPayment(context.WithoutCancel(ctx), d.payment.ID)
	if err != nil {
		return nil, newPendingError(&d.payment)
	}
	return newFailedResult(&stored), nil
}

func (d *delivery) reopenCall(ctx context.Context) {
	if err := d.store.ReopenCall(context.WithoutCancel(ctx), d.payment.ID, d.result); err != nil {
		d.log.WarnContext(ctx, "could not store the result of an interrupted response", "payment_id", d.payment.ID, "error", err)
	}
}
