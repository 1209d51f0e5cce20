package lossbudget

import (
	"encoding/hex"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// maxUnsentGas is how much of a wallet's gas may be released unsent in sequence before its queued payments are rejected.
// A wallet with no funds records no loss, so its queue would otherwise hold calls until they time out.
const maxUnsentGas = walletLimit / 2

// walletUpdate changes a wallet's record, and returns the change in each shared budget's loss.
type walletUpdate func(*walletRecord) sharedGas

// walletEvent releases a reservation, updates the record, or both. A payment that was never sent has no update.
type walletEvent struct {
	released *Reservation
	update   walletUpdate
}

// walletEntry is this replica's state for one wallet.
type walletEntry struct {
	schedule
	wallet  common.Address
	events  []walletEvent
	waiters []*Reservation

	// Only Run uses the fields below.
	cachedRecord[walletRecord]
	inFlight, nextInFlight walletUsage
	batchEvents            []walletEvent
	batchWaiters           []*Reservation
	admissions             []admission
	positions              [sharedCount]queuePosition
	// unsentGas is the gas of the reservations released unsent since the last one that had an outcome.
	unsentGas        Gas
	isLoadingHistory bool
	historyRetryAt   time.Time
}

// getWalletEntry creates the entry if it does not exist. The caller holds b.mu.
func (b *Budget) getWalletEntry(wallet common.Address) *walletEntry {
	e := b.wallets[wallet]
	if e == nil {
		e = &walletEntry{wallet: wallet}
		e.key = "wallet:" + hex.EncodeToString(wallet[:])
		b.wallets[wallet] = e
	}
	return e
}

// addWalletEvent puts event into the next batch. The caller holds b.mu.
func (b *Budget) addWalletEvent(wallet common.Address, event walletEvent) {
	e := b.getWalletEntry(wallet)
	e.events = append(e.events, event)
	b.markDirty(e)
}

func (e *walletEntry) removeDoneWaiters() {
	e.waiters = slices.DeleteFunc(e.waiters, func(r *Reservation) bool { return r.done })
}

func (e *walletEntry) beginBatch() {
	e.removeDoneWaiters()
	e.batchEvents, e.events = e.events, nil
	e.batchWaiters = append(e.batchWaiters[:0], e.waiters...)
}

func (e *walletEntry) prepareWrite(b *Budget, current *batch) Write {
	e.next, e.nextInFlight = e.record, e.inFlight
	e.next.refill(current.now)
	for _, event := range e.batchEvents {
		if event.released != nil {
			e.addInFlight(current, event.released.payment.Tool, -event.released.payment.Gas, event.released.charge)
		}
		if event.update != nil {
			for index, delta := range event.update(&e.next) {
				current.shared[index].addLoss(delta)
			}
		}
	}

	e.next.Leases = filterOtherLeases(e.record.Leases, b.replicaID, current.now)
	allInFlight := e.nextInFlight
	for _, other := range e.next.Leases {
		allInFlight.merge(other.Usage)
	}
	e.admissions = e.admissions[:0]
	for _, r := range e.batchWaiters {
		decision := e.decideAdmission(b, current, r.payment, allInFlight)
		if decision.exceeded == nil {
			e.addInFlight(current, r.payment.Tool, r.payment.Gas, decision.charge)
			allInFlight.add(r.payment.Tool, r.payment.Gas, decision.charge.exempt)
		}
		e.admissions = append(e.admissions, decision)
	}
	if e.nextInFlight.Total > 0 {
		e.next.Leases = append(e.next.Leases, newLease(b.replicaID, current.now, e.nextInFlight))
	}
	return e.encodeNext(e.next.getTTL())
}

func (e *walletEntry) addInFlight(current *batch, tool string, gas Gas, charge sharedCharge) {
	e.nextInFlight.add(tool, gas, charge.exempt)
	if !charge.exempt {
		current.shared[charge.index].addInFlight(gas)
	}
}

// countUnsentGas applies the batch's events to unsentGas. At maxUnsentGas it resets the count and reports true.
func (e *walletEntry) countUnsentGas() bool {
	for _, event := range e.batchEvents {
		if event.released != nil && event.update == nil {
			e.unsentGas += event.released.payment.Gas
		} else if event.released != nil {
			e.unsentGas = 0
		}
	}
	if e.unsentGas < maxUnsentGas {
		return false
	}
	e.unsentGas = 0
	return true
}

func (e *walletEntry) commitBatch(b *Budget, current *batch) {
	e.commitNext(current.stored)
	rejectQueued := e.countUnsentGas()
	e.inFlight, e.batchEvents = e.nextInFlight, nil
	for index := range sharedCount {
		e.positions[index].hasPriority = false
	}
	isBlocked := false
	for i, r := range e.batchWaiters {
		decision := e.admissions[i]
		switch {
		case decision.exceeded == nil:
			r.charge = decision.charge
			if !b.resolveWaiter(&r.waiter, nil) {
				b.addWalletEvent(e.wallet, walletEvent{released: r})
			}
		case !decision.mustWait || rejectQueued:
			b.resolveWaiter(&r.waiter, decision.exceeded)
		default:
			r.blockedBy, isBlocked = decision.exceeded, true
			if decision.mustQueue {
				b.enqueue(decision.charge.index, e, r.payment.Gas)
			}
		}
	}
	clear(e.batchWaiters)
	e.removeDoneWaiters()

	if isBlocked && e.needsHistory(current.now) {
		b.startHistoryLoad(current.ctx, e)
	}
	// Only other replicas can change the record without an event here.
	hasOtherLeases := slices.ContainsFunc(e.record.Leases, func(l lease[walletUsage]) bool { return l.ReplicaID != b.replicaID })
	if isBlocked && hasOtherLeases {
		e.scheduleBy(current.now.Add(pollInterval))
	} else if isBlocked || e.inFlight.Total > 0 {
		e.scheduleBy(current.now.Add(leaseRenewalInterval))
	}
}
