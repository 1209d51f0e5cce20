package payment

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tollgate/tollgate/audit"
)

// fakeStore is a Store in memory. It enforces the conditions that the processor relies on.
// The embedded interface is nil, so a method that no test needs panics.
type fakeStore struct {
	Store

	mu      sync.Mutex
	rows    map[audit.PaymentID]*fakeRow
	results map[audit.PaymentID]audit.Result
	// isDown fails every transition.
	isDown atomic.Bool
}

type fakeRow struct {
	audit.Payment
	leaseUntil, collectorUntil time.Time
	// history lists the states that the row has had.
	history []audit.State
}

var errStoreDown = errors.New("the fake store is down")

func newFakeStore() *fakeStore {
	return &fakeStore{rows: make(map[audit.PaymentID]*fakeRow), results: make(map[audit.PaymentID]audit.Result)}
}

func (row *fakeRow) moveTo(state audit.State) {
	if len(row.history) == 0 || row.State != state {
		row.history = append(row.history, state)
	}
	row.State = state
	if !isOpen(&row.Payment) && state != audit.Delivered {
		row.collectorUntil = time.Time{}
	}
}

// read returns the row as a query would. The caller holds s.mu.
func (s *fakeStore) read(row *fakeRow) audit.Payment {
	payment := row.Payment
	payment.LeaseRemaining, payment.IdleTime = time.Until(row.leaseUntil), time.Since(row.leaseUntil)
	payment.Joinable = !row.collectorUntil.IsZero()
	if payment.Joinable {
		_, payment.HasResult = s.results[row.ID]
		payment.CollectorLeaseRemaining = time.Until(row.collectorUntil)
		payment.IdleTime = min(payment.IdleTime, time.Since(row.collectorUntil))
	}
	return payment
}

func (s *fakeStore) list(matches func(*audit.Payment) bool) (payments []audit.Payment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, row := range s.rows {
		if payment := s.read(row); matches(&payment) {
			payments = append(payments, payment)
		}
	}
	return payments
}

func (s *fakeStore) find(matches func(*audit.Payment) bool) (audit.Payment, error) {
	payments := s.list(matches)
	if len(payments) == 0 {
		return audit.Payment{}, audit.ErrNotFound
	}
	return payments[0], nil
}

// update applies change to the row id, if it exists. change reports whether its conditions held.
func (s *fakeStore) update(id audit.PaymentID, change func(*fakeRow) bool) (bool, error) {
	if s.isDown.Load() {
		return false, errStoreDown
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rows[id] != nil && change(s.rows[id]), nil
}

// transition is update for a row that is still in the state of payment.
func (s *fakeStore) transition(payment *audit.Payment, change func(*fakeRow) bool) (bool, error) {
	return s.update(payment.ID, func(row *fakeRow) bool { return row.State == payment.State && change(row) })
}

func (s *fakeStore) ClaimPayment(request audit.ClaimRequest) (audit.ClaimResult, error) {
	payment, ctx := request.Payment, context.Background()
	if _, err := s.FindClaim(ctx, payment); err == nil {
		return audit.ClaimResult{Status: audit.ClaimDuplicate}, nil
	}
	joinable, _ := s.ListJoinable(ctx, payment, 0)
	if payment.Kind == audit.KindPrepaid && len(joinable) > 0 && !request.IgnoreJoinable {
		return audit.ClaimResult{Status: audit.ClaimDeferred, HasJoinable: true}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows[payment.ID] = &fakeRow{Payment: *payment, leaseUntil: time.Now().Add(request.Lease), history: []audit.State{payment.State}}
	return audit.ClaimResult{Status: audit.Claimed, HasJoinable: len(joinable) > 0}, nil
}

func (s *fakeStore) GetPayment(_ context.Context, id audit.PaymentID) (audit.Payment, error) {
	return s.find(func(payment *audit.Payment) bool { return payment.ID == id })
}

func (s *fakeStore) FindClaim(_ context.Context, like *audit.Payment) (audit.Payment, error) {
	return s.find(func(payment *audit.Payment) bool {
		return like.Kind != audit.KindPrepaid && payment.Nonce == like.Nonce || like.IdempotencyKey != "" && payment.IdempotencyKey == like.IdempotencyKey
	})
}

func (s *fakeStore) ListJoinable(_ context.Context, like *audit.Payment, _ time.Duration) ([]audit.Payment, error) {
	return s.list(func(payment *audit.Payment) bool {
		return payment.Joinable && payment.ID != like.ID && payment.RequestHash == like.RequestHash
	}), nil
}

func (s *fakeStore) VoidJoined(_ context.Context, payment *audit.Payment, joinedTo audit.PaymentID) (bool, error) {
	s.mu.Lock()
	if s.rows[payment.ID] == nil {
		s.rows[payment.ID] = &fakeRow{Payment: *payment}
	}
	s.mu.Unlock()
	return s.update(payment.ID, func(row *fakeRow) bool {
		row.moveTo(audit.Voided)
		row.JoinedTo = joinedTo
		return true
	})
}

func (s *fakeStore) deleteIf(id audit.PaymentID, condition func(*fakeRow) bool) (bool, error) {
	return s.update(id, func(row *fakeRow) bool {
		if !condition(row) {
			return false
		}
		delete(s.rows, id)
		return true
	})
}

func (s *fakeStore) DeleteVoided(_ context.Context, id audit.PaymentID) error {
	_, err := s.deleteIf(id, func(row *fakeRow) bool { return row.State == audit.Voided && !row.Started })
	return err
}

func (s *fakeStore) DeleteUnsentClaim(_ context.Context, id audit.PaymentID, _ audit.LeaseOwner) (bool, error) {
	return s.deleteIf(id, func(row *fakeRow) bool { return row.State == audit.Authorized && !row.MayBeBroadcast && !row.Started })
}

func (s *fakeStore) ClearIdempotencyKey(_ context.Context, id audit.PaymentID) error {
	_, err := s.update(id, func(row *fakeRow) bool {
		row.IdempotencyKey = ""
		return true
	})
	return err
}

func (s *fakeStore) StartRun(start audit.RunStart) (bool, error) {
	return s.transition(start.Payment, func(row *fakeRow) bool {
		if row.Started || row.LeaseOwner != start.Payment.LeaseOwner {
			return false
		}
		row.Started, row.leaseUntil = true, time.Now().Add(start.Lease)
		row.HasSideEffects, row.SimulatedBlock = start.Payment.HasSideEffects, start.Payment.SimulatedBlock
		if start.Inclusion != nil {
			row.moveTo(audit.Settled)
			row.Inclusion = *start.Inclusion
		}
		return true
	})
}

func (s *fakeStore) EndRun(end audit.RunEnd) (bool, error) {
	return s.transition(end.Payment, func(row *fakeRow) bool {
		if end.LeaseOwner != 0 && end.LeaseOwner != row.LeaseOwner || end.To == audit.Voided && row.MayBeBroadcast {
			return false
		}
		row.leaseUntil, row.ResponseSent, row.FailureCode = time.Now(), end.ResponseSent, end.Failure.Code
		if end.ResponseSent {
			row.collectorUntil = time.Time{}
		} else if end.Collector != 0 {
			row.Collector, row.collectorUntil = end.Collector, time.Now().Add(end.CollectorLease)
		}
		if end.Result != nil {
			s.results[row.ID] = *end.Result
		}
		row.moveTo(end.To)
		return true
	})
}

func (s *fakeStore) RecordInclusion(payment *audit.Payment, inclusion audit.Inclusion, _ time.Duration) (bool, error) {
	return s.transition(payment, func(row *fakeRow) bool {
		row.Inclusion = inclusion
		switch row.State {
		case audit.Authorized:
			row.moveTo(audit.Settled)
		case audit.Failed:
			row.moveTo(audit.RefundPending)
		}
		return true
	})
}

func (s *fakeStore) RecordTerminalFailure(payment *audit.Payment, to audit.State, failure audit.Failure) (bool, error) {
	return s.transition(payment, func(row *fakeRow) bool {
		row.moveTo(to)
		row.FailureCode = failure.Code
		return true
	})
}

func (s *fakeStore) AbandonCall(payment *audit.Payment, failure audit.Failure) (bool, error) {
	return s.RecordTerminalFailure(payment, payment.UnchargedState(), failure)
}

func (s *fakeStore) Reschedule(audit.Reschedule) (bool, error) { return true, nil }

func (s *fakeStore) StopRecovery(*audit.Payment) (bool, error) { return true, nil }

func (s *fakeStore) ScheduleRecovery(context.Context, audit.PaymentID, *uint64) error { return nil }

func (s *fakeStore) AcquireLease(_ context.Context, id audit.PaymentID, owner audit.LeaseOwner, lease time.Duration) (bool, error) {
	return s.update(id, func(row *fakeRow) bool {
		row.LeaseOwner, row.leaseUntil = owner, time.Now().Add(lease)
		return true
	})
}

func (s *fakeStore) AcquireCollectorLease(_ context.Context, id audit.PaymentID, collector audit.LeaseOwner, lease time.Duration) (bool, error) {
	return s.update(id, func(row *fakeRow) bool {
		if row.collectorUntil.IsZero() || row.collectorUntil.After(time.Now()) {
			return false
		}
		row.Collector, row.collectorUntil = collector, time.Now().Add(lease)
		return true
	})
}

func (s *fakeStore) RenewLease(renewal audit.Renewal) (bool, error) {
	return s.update(renewal.ID, func(row *fakeRow) bool {
		if !isOpen(&row.Payment) || renewal.Owner != row.LeaseOwner && renewal.Owner != row.Collector {
			return false
		}
		expiresAt := time.Now().Add(renewal.Lease)
		if renewal.Owner == row.LeaseOwner {
			row.leaseUntil = expiresAt
		}
		row.Collector = cmp.Or(row.Collector, renewal.Owner)
		if renewal.CallerDisconnected {
			expiresAt = time.Now()
		}
		if renewal.Owner == row.Collector {
			row.collectorUntil = expiresAt
		}
		return true
	})
}

func (s *fakeStore) ReleaseLease(_ context.Context, id audit.PaymentID, owner audit.LeaseOwner) error {
	_, err := s.update(id, func(row *fakeRow) bool {
		row.LeaseOwner, row.Started, row.Collector, row.leaseUntil, row.collectorUntil = 0, false, owner, time.Now(), time.Now()
		return true
	})
	return err
}

func (s *fakeStore) GetResult(_ context.Context, id audit.PaymentID) (audit.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	result, found := s.results[id]
	if !found {
		return result, audit.ErrNotFound
	}
	return result, nil
}

func (s *fakeStore) GetResultSize(ctx context.Context, id audit.PaymentID) (int64, error) {
	result, err := s.GetResult(ctx, id)
	return int64(len(result.Body)), err
}
