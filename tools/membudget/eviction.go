package membudget

import (
	"cmp"
	"slices"
	"time"
)

const (
	evictionInterval = 50 * time.Millisecond
	// maxLag is how far a client may fall behind while others wait. It covers a TCP retransmission and the steps
	// in which the kernel drains a large send buffer.
	maxLag = 2 * time.Second
	// An address with repeatedEvictions, each within evictionExpiry of the last, gets reducedMaxLag.
	// Its stalled requests then leave the queue before the calls behind them time out.
	reducedMaxLag     = 250 * time.Millisecond
	repeatedEvictions = 8
	evictionExpiry    = 5 * time.Second
)

func (a *account) getMaxLag(now time.Time) time.Duration {
	if now.Sub(a.lastEviction) > evictionExpiry {
		a.evictionCount = 0
	}
	if a.evictionCount >= repeatedEvictions {
		return reducedMaxLag
	}
	return maxLag
}

// scheduleEviction keeps a timer running for as long as there are waiters. b.mu must be held.
func (b *Budget) scheduleEviction() {
	if b.evictionScheduled || b.waiterCounts == [classCount]int{} {
		return
	}
	b.evictionScheduled = true
	time.AfterFunc(evictionInterval, func() {
		b.mu.Lock()
		evicted := b.selectEvictions(time.Now())
		b.evictionScheduled = false
		b.scheduleEviction()
		b.mu.Unlock()
		for _, conn := range evicted {
			conn.evict()
		}
	})
}

// selectEvictions returns lagging connections that hold as many bytes as the waiters need, from the addresses with
// the highest usage. A waiter above its address's share evicts only that address's connections. b.mu must be held.
func (b *Budget) selectEvictions(now time.Time) (evicted []*Conn) {
	var replicaDemand int64
	addressDemand := make(map[*account]int64)
	for c := range classCount {
		for a := range b.queued[c] {
			for _, w := range a.queues[c] {
				if b.fitsAddress(a, c, w.size) || a.total == w.reservation.used.total {
					replicaDemand += w.size
				} else {
					addressDemand[a] += w.size
				}
			}
		}
	}
	var lagging []*Reservation
	for r := range b.reservations {
		if r.conn != nil && r.conn.getLag(now) > r.account.getMaxLag(now) {
			lagging = append(lagging, r)
		}
	}
	slices.SortFunc(lagging, func(x, y *Reservation) int {
		return cmp.Or(cmp.Compare(y.account.total, x.account.total), cmp.Compare(x.sequence, y.sequence))
	})
	for _, r := range lagging {
		switch size := r.used.total + r.overdraftBytes; {
		case size == 0:
			continue
		case addressDemand[r.account] > 0:
			addressDemand[r.account] -= size
		// Any waiter may depend on the overdraft.
		case replicaDemand > 0 || b.overdraftHolder == r && len(addressDemand) > 0:
			replicaDemand -= size
		default:
			continue
		}
		r.account.evictionCount++
		r.account.lastEviction = now
		evicted = append(evicted, r.conn)
	}
	return evicted
}
