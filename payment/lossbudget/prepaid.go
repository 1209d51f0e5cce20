package lossbudget

import (
	"context"
	"time"
)

// An account's balance on a tool is in quarters of a call. A new account can therefore have 256 calls in
// flight, or fail 64 times in sequence, and then once a second.
const (
	unitsPerCall           = 4
	accountLimitUnits      = 256
	accountRefillPerSecond = 1
	maxAccountCreditUnits  = 100_000 * unitsPerCall

	// accountWriteInterval is how long other replicas may not know of an account's calls in flight and deliveries.
	accountWriteInterval = time.Second
)

type accountTool struct{ account, tool string }

// accountRecord is the budget of one account on one tool.
type accountRecord struct {
	RefilledAt refillClock `json:"refilled"`
	// BalanceUnits is delivered calls less failed ones. It is refilled only while negative.
	BalanceUnits int64 `json:"balance"`
	// Leases count calls.
	Leases []lease[int64] `json:"leases,omitempty"`
}

// addUnits refills the balance and adds delta. The lower bound keeps an outage from blocking the account for long.
func (r *accountRecord) addUnits(now time.Time, delta int64) {
	refilled := min(max(0, -r.BalanceUnits), r.RefilledAt.advance(now)*accountRefillPerSecond)
	r.BalanceUnits = min(max(r.BalanceUnits+refilled+delta, -accountLimitUnits), maxAccountCreditUnits)
}

// getMaxInFlight returns the calls that the account may have in flight. Each delivered call adds one.
func (r *accountRecord) getMaxInFlight() int64 {
	return accountLimitUnits + min(r.BalanceUnits, r.BalanceUnits/unitsPerCall)
}

// accountEntry is this replica's state for one account on one tool.
type accountEntry struct {
	schedule
	// view is the cached record with unwrittenUnits added, and only the leases of other replicas.
	view           accountRecord
	unwrittenUnits int64
	inFlightCount  int64
	waiters        []*waiter

	// Only Run uses the fields below.
	cachedRecord[accountRecord]
	batchUnits, batchInFlightCount int64
}

// PrepaidReservation is a prepaid call in flight. Exactly one of its methods must be called. None of them blocks.
type PrepaidReservation struct {
	budget *Budget
	key    accountTool
}

// ReservePrepaid waits until a call fits the budget of account on tool, for at most timeout.
// Its error is an *ExceededError or a context error. It never waits for the Store.
func (b *Budget) ReservePrepaid(ctx context.Context, account, tool string, timeout time.Duration) (PrepaidReservation, error) {
	r := PrepaidReservation{b, accountTool{account, tool}}
	now := time.Now()
	b.mu.Lock()
	e := b.getAccountEntry(r.key, now)
	if len(e.waiters) == 0 && e.getInFlightCount() < e.view.getMaxInFlight() {
		e.inFlightCount++
		b.mu.Unlock()
		return r, nil
	}
	exceeded := &ExceededError{ScopeAccountTool, queueRetryAfter}
	w := &waiter{result: make(chan error, 1), blockedBy: exceeded}
	e.waiters = append(e.waiters, w)
	b.stats.QueuedCount++
	e.scheduleBy(now.Add(pollInterval))
	b.admitPrepaidCalls(e)
	b.mu.Unlock()
	return r, b.waitForAdmission(ctx, w, timeout)
}

// Release ends a reservation whose tool did not run.
func (r PrepaidReservation) Release() { r.budget.updateAccount(r.key, -1, 0, 0) }

// RecordDelivery ends a reservation whose call was charged. margin goes to the wallets that funded the account.
func (r PrepaidReservation) RecordDelivery(margin Gas) {
	r.budget.updateAccount(r.key, -1, unitsPerCall, margin)
}

// RecordLoss ends a reservation whose tool ran and was not charged.
func (r PrepaidReservation) RecordLoss() { r.budget.updateAccount(r.key, -1, -unitsPerCall, 0) }

// RecordLatePrepaidDelivery reverses a PrepaidReservation.RecordLoss on any replica, and records the delivery. It does not block.
func (b *Budget) RecordLatePrepaidDelivery(account, tool string, margin Gas) {
	b.updateAccount(accountTool{account, tool}, 0, 2*unitsPerCall, margin)
}

func (b *Budget) updateAccount(key accountTool, inFlightDelta, units int64, margin Gas) {
	now := time.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.getAccountEntry(key, now)
	e.inFlightCount += inFlightDelta
	e.unwrittenUnits += units
	e.view.addUnits(now, units)
	if units < 0 {
		b.markDirty(e)
	}
	if margin > 0 {
		b.addPrepaidMargin(key.account, margin, now)
	}
	b.admitPrepaidCalls(e)
}

// getAccountEntry returns the entry with its view refilled and its next write scheduled. The caller holds b.mu.
func (b *Budget) getAccountEntry(key accountTool, now time.Time) *accountEntry {
	e := b.accounts[key]
	if e == nil {
		e = &accountEntry{}
		e.key = "account:" + key.account + ":" + key.tool
		b.accounts[key] = e
		b.markDirty(e)
	}
	e.view.addUnits(now, 0)
	e.scheduleBy(now.Add(accountWriteInterval))
	return e
}

func (e *accountEntry) getInFlightCount() int64 {
	count := e.inFlightCount
	for _, other := range e.view.Leases {
		count += other.Usage
	}
	return count
}

// admitPrepaidCalls admits the queued calls that fit, and rejects them all if none can. The caller holds b.mu.
func (b *Budget) admitPrepaidCalls(e *accountEntry) {
	for ; len(e.waiters) > 0; e.waiters = e.waiters[1:] {
		head, inFlightCount := e.waiters[0], e.getInFlightCount()
		switch {
		case head.done:
		case inFlightCount < e.view.getMaxInFlight():
			b.resolveWaiter(head, nil)
			e.inFlightCount++
		case inFlightCount == 0:
			b.resolveWaiter(head, head.blockedBy)
		default:
			return
		}
	}
}

func (e *accountEntry) beginBatch() {
	e.batchUnits, e.unwrittenUnits = e.unwrittenUnits, 0
	e.batchInFlightCount = e.inFlightCount
}

func (e *accountEntry) prepareWrite(b *Budget, current *batch) Write {
	e.next = e.record
	e.next.addUnits(current.now, e.batchUnits)
	e.next.Leases = filterOtherLeases(e.record.Leases, b.replicaID, current.now)
	if e.batchInFlightCount > 0 {
		e.next.Leases = append(e.next.Leases, newLease(b.replicaID, current.now, e.batchInFlightCount))
	}
	return e.encodeNext(lossTTL)
}

func (e *accountEntry) commitBatch(b *Budget, current *batch) {
	e.commitNext(current.stored)
	e.view = e.record
	e.view.addUnits(current.now, e.unwrittenUnits)
	// Without the Store, this replica would not learn that another one's calls have ended.
	e.view.Leases = nil
	if current.stored {
		e.view.Leases = filterOtherLeases(e.record.Leases, b.replicaID, current.now)
	}
	b.admitPrepaidCalls(e)
	if len(e.waiters) > 0 {
		e.scheduleBy(current.now.Add(pollInterval))
	} else if e.inFlightCount > 0 {
		e.scheduleBy(current.now.Add(leaseRenewalInterval))
	}
}
