package payment

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/settlement"
	"github.com/tollgate/tollgate/payment/x402"
)

// runBeforeSettlement is FlowAuthorization: it simulates payment within ctx, runs the tool with its output buffered,
// and settles only if the run succeeds. The caller is sent nothing until the payment has settled.
func (s *session) runBeforeSettlement(caller, ctx context.Context, payment *audit.Payment, reservation LossReservation) (*ChargeResult, error) {
	simulation := s.settler.simulate(ctx, payment)
	var err error
	if simulation.Status == settlement.SubmitSimulated {
		err = s.waitForStart(ctx, payment, func() bool {
			payment.SimulatedBlock = simulation.LastUnusedBlock
			return s.startRun(payment, nil)
		})
	} else {
		err = s.abortCharge(ctx, payment, cmp.Or(getUnsentError(simulation), error(ErrNotSubmitted)))
	}
	if err != nil {
		reservation.Finish(OutcomeNotSent)
		return nil, err
	}
	return s.newDelivery(payment, reservation).runCall(caller)
}

// settleAfterRun returns nil once the payment of a successful run has settled. After an error the delivery
// has ended with no output sent: its payment is voided or failed, or its result is stored for a retry.
func (d *delivery) settleAfterRun(caller context.Context) error {
	if d.payment.State != audit.Authorized {
		return nil
	}
	ctx := caller
	if d.payment.HasSideEffects {
		// The tool has acted, so its payment is due even if the caller disconnects. A retry must then be able to join the call.
		ctx = context.WithoutCancel(caller)
		lease := d.lease
		stopWatching := context.AfterFunc(caller, func() { d.recordDisconnect(lease) })
		defer stopWatching()
	}
	ctx, cancel := context.WithTimeout(ctx, d.timing.SettleTimeout)
	defer cancel()
	startedAt := time.Now()
	inclusion, err := d.submitOnce(ctx)
	if err == nil {
		err = d.waitForSettlement(ctx, inclusion)
	}
	if err == nil {
		d.recordSettlementTime(time.Since(startedAt))
		return nil
	}
	return d.endUnsettled(caller, err)
}

// submitOnce submits the payment unless an earlier request may have broadcast it.
func (d *delivery) submitOnce(ctx context.Context) (*audit.Inclusion, error) {
	if d.payment.MayBeBroadcast {
		return nil, nil
	}
	if ctx.Err() != nil {
		return nil, errWaitEnded
	}
	if d.reservation == nil {
		// The request that ran the tool has finished its reservation, and this one is about to spend gas.
		reservation, err := d.reserveLoss(ctx, new(d.payment), FlowAuthorization)
		if err != nil {
			return nil, err
		}
		d.reservation = reservation
	}
	inclusion, err := d.submitPayment(ctx, &d.payment)
	d.payment.MayBeBroadcast = err == nil
	return inclusion, err
}

func (d *delivery) waitForSettlement(ctx context.Context, inclusion *audit.Inclusion) error {
	recordInclusion := func() bool {
		if inclusion == nil {
			return false
		}
		applied, err := d.store.RecordInclusion(&d.payment, *inclusion, d.timing.LeaseMargin)
		if err != nil {
			d.log.Warn("could not commit a settlement, and will retry", "payment_id", d.payment.ID, "error", err)
		}
		if applied {
			d.payment.State, d.payment.Inclusion = audit.Settled, *inclusion
		}
		return applied
	}
	return d.waitForTransition(ctx, &d.payment, recordInclusion, func(stored *audit.Payment) bool { return stored.State == audit.Settled })
}

// endUnsettled ends a delivery whose settlement returned cause, and returns the error for the caller.
func (d *delivery) endUnsettled(caller context.Context, cause error) error {
	if _, hasFailed := errors.AsType[*SettlementError](cause); hasFailed {
		d.lease.stop()
		d.finishLoss(OutcomeSettlementFailed)
		return cause
	}
	rejection, isRejected := errors.AsType[*x402.RejectedError](cause)
	if replay, isReplay := errors.AsType[*ReplayError](cause); isReplay {
		rejection, isRejected = x402.Rejectf(x402.Replay, "%v", replay), true
	}
	if isRejected && d.voidRejected(rejection) {
		d.finishLoss(OutcomeSettlementRejected)
		return &SettlementError{ID: d.payment.ID, State: audit.Voided, Rejection: rejection}
	}
	if d.payment.MayBeBroadcast && caller.Err() == nil {
		d.finishLoss(OutcomeSettlementPending)
	}
	d.commitSuccess(DeliveryNone)
	// A rejection that was not recorded must not become a 402, since another request may have broadcast the payment.
	// After an outage, recovery settles a call that has acted.
	if isRejected || errors.Is(cause, errWaitEnded) || d.payment.HasSideEffects {
		return newPendingError(&d.payment)
	}
	return cause
}

// voidRejected voids a payment that failed its simulation after the run, and discards the result.
// It reports false if the payment may have been broadcast, or if the commit failed.
func (d *delivery) voidRejected(rejection *x402.RejectedError) bool {
	end := d.newRunEnd(audit.Voided)
	end.ResponseSent = true
	end.Failure = audit.Failure{Code: audit.FailureCode(rejection.Reason), Message: "the payment could not be settled after the run: " + rejection.Detail}
	voided, err := d.store.EndRun(end)
	if err != nil {
		d.log.Warn("could not void a rejected payment", "payment_id", d.payment.ID, "error", err)
	}
	if voided {
		d.lease.stop()
	}
	return voided
}
