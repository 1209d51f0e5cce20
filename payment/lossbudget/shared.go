package lossbudget

import "time"

// sharedIndex identifies a budget that all wallets with no history share.
type sharedIndex int

const (
	// deploymentIndex is the budget of Config.DeploymentLimit.
	deploymentIndex sharedIndex = iota
	// fallbackIndex admits the calls with Payment.MayFallBack while the deployment's budget is spent.
	fallbackIndex
	sharedCount
)

const (
	// fallbackDivisor is the ratio of Config.DeploymentLimit to the fallback's limit.
	fallbackDivisor = 2
	// spentDivisor makes a budget count as spent with under a tenth of its limit left. Otherwise the
	// first refill would end the fallback, and every new wallet would queue behind one payment.
	spentDivisor = 10
)

// sharedGas is an amount of gas for each shared budget.
type sharedGas [sharedCount]Gas

// sharedRecord is a shared budget as it is stored.
type sharedRecord struct {
	RefilledAt refillClock  `json:"refilled"`
	Loss       Gas          `json:"loss"`
	Leases     []lease[Gas] `json:"leases,omitempty"`
}

// sharedState is a shared budget while a batch is applied to it.
type sharedState struct {
	scope                      Scope
	limit, loss                Gas
	ownInFlight, otherInFlight Gas
	// used is set once the batch has read or changed the state. Other batches omit its record.
	used bool
	// isChanged means that the batch replaces the record, and does not only compare it.
	isChanged bool
}

func (s *sharedState) getRefillPerSecond() Gas { return max(1, s.limit/Gas(lossTTL/time.Second)) }

// getExcess returns how far gas is over the limit with nothing in flight. A payment larger than the limit needs all of it.
func (s *sharedState) getExcess(gas Gas) Gas { return s.loss + min(gas, s.limit) - s.limit }

// isSpent reports whether losses, rather than calls in flight, are what blocks a payment of gas.
func (s *sharedState) isSpent(gas Gas) bool { return s.getExcess(max(gas, s.limit/spentDivisor)) > 0 }

// checkLimit returns nil if gas fits.
func (s *sharedState) checkLimit(gas Gas) *ExceededError {
	s.used = true
	if s.getExcess(gas)+s.ownInFlight+s.otherInFlight <= 0 {
		return nil
	}
	return &ExceededError{s.scope, getRefillTime(s.getExcess(gas), s.getRefillPerSecond())}
}

// addLoss stops at the limit, so that withdrawals cannot block new wallets for longer than the refill of one payment.
func (s *sharedState) addLoss(delta Gas) {
	s.loss = min(max(0, s.loss+delta), s.limit)
	s.used = s.used || delta != 0
}

func (s *sharedState) addInFlight(delta Gas) {
	s.ownInFlight += delta
	s.used = true
}

func (s *sharedState) getUsage() Usage {
	return Usage{Limit: s.limit, Lost: s.loss, InFlight: s.ownInFlight + s.otherInFlight}
}

// sharedEntry is this replica's copy of a shared budget. Only Run uses it.
type sharedEntry struct {
	cachedRecord[sharedRecord]
	scope              Scope
	limit, ownInFlight Gas
	// readAt and writtenAt are the times of the last batch that compared the record, and that replaced it.
	readAt, writtenAt time.Time
	// queue lists the wallets that wait for this budget's calls in flight, in arrival order.
	queue []*walletEntry
}

// newSharedEntry stores each budget under its own key, since a replica of an older version drops the fields that it does not know.
func newSharedEntry(scope Scope, limit Gas) sharedEntry {
	return sharedEntry{cachedRecord: cachedRecord[sharedRecord]{key: scope.String()}, scope: scope, limit: limit}
}

// isDue reports whether the record must be read for a queued wallet, the lease or the metrics.
func (e *sharedEntry) isDue(now time.Time) bool {
	age := now.Sub(e.readAt)
	return age >= time.Second || len(e.queue) > 0 && age >= pollInterval
}

// beginState refills the cached record into e.next, and returns its state.
func (e *sharedEntry) beginState(replicaID string, now time.Time) sharedState {
	e.next = e.record
	e.next.Leases = filterOtherLeases(e.record.Leases, replicaID, now)
	state := sharedState{scope: e.scope, limit: e.limit, ownInFlight: e.ownInFlight, used: e.isDue(now)}
	e.next.Loss = max(0, e.next.Loss-Gas(e.next.RefilledAt.advance(now))*state.getRefillPerSecond())
	state.loss = e.next.Loss
	for _, other := range e.next.Leases {
		state.otherInFlight += other.Usage
	}
	return state
}

// prepareWrite returns the write for the batch's final state. It only compares if nothing has changed.
func (e *sharedEntry) prepareWrite(state *sharedState, replicaID string, now time.Time) Write {
	needsRenewal := (state.ownInFlight > 0 || state.loss > 0) && now.Sub(e.writtenAt) >= leaseRenewalInterval
	state.isChanged = state.loss != e.next.Loss || state.ownInFlight != e.ownInFlight || needsRenewal
	if !state.isChanged {
		return Write{Key: e.key, ExpectedVersion: e.version}
	}
	e.next.Loss = state.loss
	if state.ownInFlight > 0 {
		e.next.Leases = append(e.next.Leases, newLease(replicaID, now, state.ownInFlight))
	}
	return e.encodeNext(creditTTL)
}

// commitState makes the last prepareWrite take effect.
func (e *sharedEntry) commitState(state sharedState, current *batch) {
	if state.used {
		e.ownInFlight, e.readAt = state.ownInFlight, current.now
	}
	if state.isChanged {
		e.commitNext(current.stored)
		e.writtenAt = current.now
	}
}

// queuePosition is a wallet's state in the queue of one shared budget.
type queuePosition struct {
	// isQueued means that the wallet is in the queue, for gas. hasPriority means that it just left it.
	isQueued, hasPriority bool
	gas                   Gas
}

// enqueue adds wallet to the queue of a shared budget, unless it is in it.
func (b *Budget) enqueue(index sharedIndex, wallet *walletEntry, gas Gas) {
	if !wallet.positions[index].isQueued {
		wallet.positions[index] = queuePosition{isQueued: true, gas: gas}
		b.shared[index].queue = append(b.shared[index].queue, wallet)
	}
}

// advanceQueue schedules the queued wallets that now fit, or that no call in flight can free enough capacity for. The caller holds b.mu.
func (b *Budget) advanceQueue(index sharedIndex, state sharedState) {
	for e := &b.shared[index]; len(e.queue) > 0; e.queue = e.queue[1:] {
		head := e.queue[0]
		gas, hasWaiters := head.positions[index].gas, len(head.waiters) > 0
		if hasWaiters && state.getExcess(gas) <= 0 {
			if state.checkLimit(gas) != nil {
				return
			}
			state.addInFlight(gas)
		}
		head.positions[index] = queuePosition{hasPriority: hasWaiters}
		if hasWaiters {
			b.markDirty(head)
		}
	}
}
