package payment

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/internal/wait"
)

// collectOutcome waits for the outcome of a call whose collector this request is. It runs the tool itself if no request
// has started it. It returns ErrNoClaim if the call ends with no outcome to give, and nothing has been sent.
func (s *session) collectOutcome(ctx context.Context, call *audit.Payment, lease *leaseKeeper) (*ChargeResult, error) {
	id, forwardedBytes := call.ID, 0
	for delay := time.Duration(0); wait.Sleep(ctx, delay); delay = s.timing.ResultPoll.getNextDelay(delay) {
		stored, err := s.store.GetPayment(ctx, id)
		if errors.Is(err, audit.ErrNotFound) {
			lease.stop()
			return nil, ErrNoClaim
		} else if err != nil {
			break
		}
		call = &stored
		switch {
		case call.Kind == audit.KindDeposit && call.State == audit.Delivered:
			lease.stop()
			return &ChargeResult{Payment: *call}, nil
		case !call.Joinable || call.Collector != lease.owner:
			lease.stop()
			return s.loadFailure(ctx, call, forwardedBytes > 0)
		case call.HasResult:
			return s.deliverStored(ctx, call, lease, forwardedBytes)
		case !call.Started && !call.IsLeased():
			return s.resumeUnstarted(ctx, call, lease)
		case call.Kind == audit.KindDeposit && call.Started:
			lease.release()
			return &ChargeResult{Payment: *call}, nil
		case call.LeaseRemaining < -s.timing.LeaseMargin:
			// The replica that ran the tool has stopped, and the refund waits for the chain.
			lease.release()
			return nil, ErrInProgress
		}
		byteCount, err := s.forwardStream(ctx, call, lease.owner, forwardedBytes)
		if err != nil {
			break
		}
		if byteCount > 0 {
			forwardedBytes, delay = forwardedBytes+byteCount, 0
		}
	}
	lease.release()
	return nil, newPendingError(call)
}

// resumeUnstarted takes over a call whose first request ended before the tool started.
func (s *session) resumeUnstarted(ctx context.Context, call *audit.Payment, lease *leaseKeeper) (*ChargeResult, error) {
	acquired, err := s.store.AcquireLease(context.WithoutCancel(ctx), call.ID, lease.owner, s.getSettlementLease())
	if err != nil {
		lease.release()
		return nil, newPendingError(call)
	} else if !acquired {
		lease.release()
		return nil, ErrInProgress
	}
	lease.stop()
	call.LeaseOwner = lease.owner
	// The result is then kept for this request's key, which refers to this call through its voided payment.
	call.IdempotencyKey = cmp.Or(call.IdempotencyKey, s.request.claim.IdempotencyKey)
	return s.settleAndRun(ctx, call)
}

// forwardStream sends the caller the stored chunk of a running stream that begins at offset, and returns its length.
func (s *session) forwardStream(ctx context.Context, call *audit.Payment, collector audit.LeaseOwner, offset int) (int, error) {
	if s.operation.Forward == nil {
		return 0, nil
	}
	chunk, err := s.store.ReadStreamChunk(ctx, call.ID, offset)
	if errors.Is(err, audit.ErrNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if !call.PartlySent {
		// The mark precedes the chunk, or a caller could read the stream, disconnect before its end and be refunded.
		marked, err := s.store.MarkPartlySent(ctx, call.ID, collector)
		if !marked {
			return 0, err
		}
	}
	return len(chunk.Body), s.operation.Forward(call, chunk)
}

// deliverStored returns the stored result of call, after settling a payment that has not settled yet.
// The caller has been sent the first forwardedBytes of the result.
func (s *session) deliverStored(ctx context.Context, call *audit.Payment, lease *leaseKeeper, forwardedBytes int) (*ChargeResult, error) {
	result, err := s.loadResult(ctx, call.ID)
	if err != nil {
		lease.release()
		return nil, newPendingError(call)
	}
	d := &delivery{session: s, payment: *call, result: result, lease: lease, resultStored: true, hasSentContent: call.PartlySent}
	if err := d.settleAfterRun(ctx); err != nil {
		return nil, err
	}
	if !lease.confirm(ctx) || ctx.Err() != nil {
		lease.release()
		d.finishLoss(OutcomeAbandoned)
		return nil, newPendingError(&d.payment)
	}
	return &ChargeResult{Payment: d.payment, Result: result, StreamedBytes: forwardedBytes, delivery: d}, nil
}

// loadFailure returns the stored failure of a call that this request can no longer collect.
// It returns ErrNoClaim if there is none, unless part of the call's stream has been sent.
func (s *session) loadFailure(ctx context.Context, call *audit.Payment, hasSentContent bool) (*ChargeResult, error) {
	if isCanceled(call) {
		result, err := s.loadResult(ctx, call.ID)
		if err != nil && !errors.Is(err, audit.ErrNotFound) {
			return nil, newPendingError(call)
		}
		if result.Failed {
			return &ChargeResult{Payment: *call, Result: result}, nil
		}
	}
	if hasSentContent {
		return newFailedResult(call), nil
	}
	return nil, ErrNoClaim
}

// loadDeliveredResult returns the result of a delivered call again.
func (s *session) loadDeliveredResult(ctx context.Context, call *audit.Payment) (*ChargeResult, error) {
	result, err := s.loadResult(ctx, call.ID)
	if errors.Is(err, audit.ErrNotFound) {
		return nil, &ResultGoneError{ID: call.ID, State: call.State}
	} else if err != nil {
		return nil, newPendingError(call)
	}
	return &ChargeResult{Payment: *call, Result: result}, nil
}

// loadResult reads a stored result within the memory budget, or returns audit.ErrNotFound.
func (s *session) loadResult(ctx context.Context, id audit.PaymentID) (audit.Result, error) {
	size, err := s.store.GetResultSize(ctx, id)
	if err != nil {
		return audit.Result{}, err
	}
	if err := s.operation.ReserveMemory(ctx, size); err != nil {
		return audit.Result{}, err
	}
	return s.store.GetResult(ctx, id)
}
