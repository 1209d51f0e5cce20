package payment

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/internal/wait"
	"github.com/tollgate/tollgate/payment/settlement"
	"github.com/tollgate/tollgate/payment/x402"
)

// settleAndRun completes a payment that this request has leased, and whose tool has not started.
func (s *session) settleAndRun(caller context.Context, payment *audit.Payment) (*ChargeResult, error) {
	ctx, cancel := context.WithTimeout(caller, s.timing.SettleTimeout)
	defer cancel()
	// The request that broadcast a payment has reserved its loss.
	var reservation LossReservation
	if !payment.MayBeBroadcast {
		var err error
		reservation, err = s.reserveLoss(ctx, payment, s.request.flow)
		if err != nil {
			return nil, s.abortCharge(ctx, payment, err)
		}
		if reservation.Flow() == FlowAuthorization {
			return s.runBeforeSettlement(caller, ctx, payment, reservation)
		}
	}
	if err := s.settleAndStart(ctx, payment); err != nil {
		s.recordOutcome(payment, reservation, classifySettlementError(caller, err))
		return nil, err
	}
	if payment.Kind == audit.KindDeposit {
		s.recordOutcome(payment, reservation, OutcomeCharged)
		return s.waitForCredit(caller, payment)
	}
	// A resumed payment was claimed by an earlier request, and may have settled before this one began.
	s.recordSettlementTime(cmp.Or(payment.SettledAt, new(time.Now())).Sub(cmp.Or(payment.CreatedAt, s.startedAt)))
	return s.runSettled(caller, payment, reservation)
}

func classifySettlementError(caller context.Context, err error) CallOutcome {
	_, hasFailed := errors.AsType[*SettlementError](err)
	_, isPending := errors.AsType[*PendingError](err)
	switch {
	case hasFailed:
		return OutcomeSettlementFailed
	case isPending && caller.Err() != nil:
		return OutcomeAbandoned
	case isPending:
		return OutcomeSettlementPending
	}
	return OutcomeNotSent
}

// settleAndStart submits payment unless it may have been broadcast, and returns nil once it has settled and its tool is marked as started.
func (s *session) settleAndStart(ctx context.Context, payment *audit.Payment) error {
	var inclusion *audit.Inclusion
	if payment.State == audit.Authorized && !payment.MayBeBroadcast {
		var err error
		inclusion, err = s.submitPayment(ctx, payment)
		if err != nil {
			return s.abortCharge(ctx, payment, err)
		}
	}
	return s.waitForStart(ctx, payment, func() bool {
		if payment.State != audit.Authorized {
			return s.startRun(payment, nil)
		}
		return inclusion != nil && s.startRun(payment, inclusion)
	})
}

// submitPayment returns the payment's inclusion, or nil if recovery must find its outcome. After an error this request has sent nothing.
func (p *Processor) submitPayment(ctx context.Context, payment *audit.Payment) (*audit.Inclusion, error) {
	result := p.settler.submit(ctx, payment, false)
	if result.Status == settlement.SubmitIncluded {
		return &result.Inclusion, nil
	}
	if result.Status == settlement.SubmitPending && ctx.Err() == nil {
		if err := p.store.ScheduleRecovery(ctx, payment.ID, cmp.Or(result.LastUnusedBlock, payment.SimulatedBlock)); err != nil {
			p.log.WarnContext(ctx, "could not schedule a pending payment for recovery", "payment_id", payment.ID, "error", err)
		}
		p.wakeRecovery()
	}
	return nil, getUnsentError(result)
}

// startRun marks the tool as started, and records inclusion, if set, in the same commit. It updates payment.
func (s *session) startRun(payment *audit.Payment, inclusion *audit.Inclusion) bool {
	payment.HasSideEffects = s.operation.SideEffects
	requestedAt := time.Now()
	applied, err := s.store.StartRun(audit.RunStart{Payment: payment, Inclusion: inclusion, Lease: s.getRunLease()})
	if err != nil {
		s.log.Warn("could not commit the start of a run, and will retry", "payment_id", payment.ID, "error", err)
	}
	if !applied {
		return false
	}
	payment.Started, payment.LeaseRequestedAt = true, requestedAt
	if inclusion != nil {
		payment.State, payment.Inclusion = audit.Settled, *inclusion
	}
	return true
}

// waitForStart calls tryStart until the tool is marked as started, and aborts the charge when ctx ends.
func (s *session) waitForStart(ctx context.Context, payment *audit.Payment, tryStart func() bool) error {
	// Only the lease owner starts a tool, so a stored start is this request's own commit, whose acknowledgement was lost.
	err := s.waitForTransition(ctx, payment, tryStart, func(stored *audit.Payment) bool { return stored.Started })
	if errors.Is(err, errWaitEnded) {
		return s.abortCharge(ctx, payment, ErrNotSubmitted)
	}
	return err
}

var errWaitEnded = errors.New("the context ended before the payment's transition")

// waitForTransition returns nil once tryCommit succeeds, which it normally does at once, or isCommitted holds for the stored payment.
// Between attempts it reloads payment, since recovery on any replica may have observed its settlement.
func (p *Processor) waitForTransition(ctx context.Context, payment *audit.Payment, tryCommit func() bool, isCommitted func(*audit.Payment) bool) error {
	for delay := p.timing.SettlementPoll.Min; ctx.Err() == nil; delay = p.timing.SettlementPoll.getNextDelay(delay) {
		if tryCommit() {
			return nil
		}
		if !wait.Sleep(ctx, delay) {
			break
		}
		stored, err := p.store.GetPayment(ctx, payment.ID)
		switch {
		case errors.Is(err, audit.ErrNotFound):
			return ErrNotSubmitted
		case err != nil:
			continue
		case stored.State == audit.Failed:
			rejection := x402.Rejectf(x402.Reason(stored.FailureCode), "the payment failed on chain: %s", stored.FailureMessage)
			return &SettlementError{ID: stored.ID, State: stored.State, Rejection: rejection}
		case stored.Kind == audit.KindDeposit && stored.State == audit.Delivered:
			*payment = stored
			return nil
		case stored.LeaseOwner != payment.LeaseOwner || !isOpen(&stored):
			return newPendingError(&stored)
		}
		*payment = stored
		if isCommitted(payment) {
			return nil
		}
	}
	return errWaitEnded
}

// abortCharge ends a request whose tool has not run. It returns errIfUnsent only if the claim can be deleted,
// which proves that the payment was never broadcast. Otherwise the payment may still be included.
func (p *Processor) abortCharge(ctx context.Context, payment *audit.Payment, errIfUnsent error) error {
	ctx = context.WithoutCancel(ctx)
	deleted, err := p.store.DeleteUnsentClaim(ctx, payment.ID, payment.LeaseOwner)
	if deleted {
		return errIfUnsent
	}
	if err == nil {
		err = p.store.ReleaseLease(ctx, payment.ID, payment.LeaseOwner)
	}
	if err != nil {
		p.log.WarnContext(ctx, "could not release a payment's lease, which will expire", "payment_id", payment.ID, "error", err)
		return newPendingError(payment)
	}
	stored, err := p.store.GetPayment(ctx, payment.ID)
	if errors.Is(err, audit.ErrNotFound) {
		return ErrNotSubmitted
	} else if err != nil {
		return newPendingError(payment)
	}
	return newPendingError(&stored)
}
