package payment

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/internal/wait"
)

// commitLag is the longest that a disconnect or a delivery on another replica normally takes to show in the database.
const commitLag = 200 * time.Millisecond

// joinEarlierCall returns the outcome of an identical call of the same payer whose caller has disconnected, and voids payment.
// It returns ErrNoClaim if there is no such call, or if that call ends with no outcome to give.
func (s *session) joinEarlierCall(ctx context.Context, payment *audit.Payment) (*ChargeResult, error) {
	call, lease, err := s.acquireJoinableCall(ctx, payment)
	if err != nil {
		return nil, err
	}
	if err := s.recordJoin(context.WithoutCancel(ctx), *payment, call.ID); err != nil {
		lease.release()
		return nil, err
	}
	result, err := s.collectOutcome(ctx, call, lease)
	if _, hasFailed := errors.AsType[*SettlementError](err); hasFailed {
		// Only the earlier call's payment was rejected, so this one may still buy a run.
		err = ErrNoClaim
	}
	// A caller that disconnects again has received nothing for its payment, and must not add a row with each attempt.
	disconnected := result == nil && ctx.Err() != nil && payment.Kind != audit.KindDeposit
	if errors.Is(err, ErrNoClaim) || disconnected {
		if err := s.store.DeleteVoided(context.WithoutCancel(ctx), payment.ID); err != nil {
			return nil, NewDatabaseError(err)
		}
	}
	return result, err
}

// recordJoin voids payment, so that its authorization and idempotency key refer to the call that it joined.
func (s *session) recordJoin(ctx context.Context, payment audit.Payment, call audit.PaymentID) error {
	key := payment.IdempotencyKey
	// A call with side effects serves one key only, or a caller with two keys would take one action for two.
	// The earlier key is freed, and its retry runs as a separate call.
	replacesKey := s.operation.SideEffects && key != ""
	if replacesKey {
		payment.IdempotencyKey = ""
	}
	recorded := true
	var err error
	// Without an idempotency key, a debit has nothing that could be presented again.
	if s.request.flow != FlowDebit || payment.IdempotencyKey != "" {
		recorded, err = s.store.VoidJoined(ctx, &payment, call)
	}
	if recorded && replacesKey {
		recorded, err = s.store.ReplaceIdempotencyKey(ctx, call, key)
	}
	if err != nil {
		return newClaimUnknownError(err)
	}
	if !recorded {
		return ErrInProgress
	}
	return nil
}

// acquireJoinableCall makes this request the collector of a call identical to payment, or returns ErrNoClaim.
// A call whose caller is connected is a separate purchase. That is certain once commitLag has passed,
// or, if its result is being sent, once the response has ended.
func (s *session) acquireJoinableCall(ctx context.Context, payment *audit.Payment) (*audit.Payment, *leaseKeeper, error) {
	// A caller that cut a response on purpose must not get it back much later, but an action is not repeated while its result is kept.
	maxIdle := s.timing.ResumeWindow
	if s.operation.SideEffects {
		maxIdle = math.MaxInt64
	}
	startedAt, isProven := time.Now(), false
	// Only calls that exist at the start count, or a series of identical calls would keep the request waiting.
	var candidates []audit.PaymentID
	for delay := commitLag / 8; ; delay = min(2*delay, commitLag) {
		calls, err := s.store.ListJoinable(ctx, payment, maxIdle)
		if err != nil {
			return nil, nil, NewDatabaseError(err)
		}
		if candidates == nil {
			for i := range calls {
				candidates = append(candidates, calls[i].ID)
			}
		}
		isUndecided := false
		for i := range calls {
			call := &calls[i]
			if call.HasCollector() {
				isUndecided = isUndecided || slices.Contains(candidates, call.ID) && (call.HasResult || time.Since(startedAt) < commitLag)
				continue
			}
			if !isProven {
				err := s.request.authorization.ProvePossession(ctx)
				if errors.Is(err, ErrMayBePublic) {
					return nil, nil, ErrNoClaim
				} else if err != nil {
					return nil, nil, err
				}
				isProven = true
			}
			lease, err := s.acquireCollectorLease(ctx, call)
			if lease != nil || err != nil {
				return call, lease, err
			}
		}
		if !isUndecided {
			return nil, nil, ErrNoClaim
		}
		if !wait.Sleep(ctx, delay) {
			return nil, nil, ErrNotSubmitted
		}
	}
}
