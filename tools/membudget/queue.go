package membudget

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// Limits on the waiting requests of one class. Each holds a connection and a body prefix.
const (
	maxWaitersPerAddress = 256
	maxWaiters           = 1024
)

type waiter struct {
	reservation *Reservation
	class       class
	size        int64
	done        chan struct{}
}

// grantOrEnqueue adds size bytes to r. It returns a waiter only if they were neither granted nor rejected.
// It does nothing once r has been released.
func (b *Budget) grantOrEnqueue(r *Reservation, c class, size int64) (*waiter, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.register(r) {
		return nil, nil
	}
	queue := r.account.queues[c]
	// The holder of the overdraft must not queue behind the reservations that wait for it to finish.
	if len(queue) == 0 && b.fits(r.account, c, size) || b.overdraftHolder == r && c != largeParse {
		b.grant(r, c, size)
		return nil, nil
	}
	if c.isRequest() && (len(queue) >= maxWaitersPerAddress || b.waiterCounts[c] >= maxWaiters) {
		return nil, &ExhaustedError{AddressShare: len(queue) >= maxWaitersPerAddress, Capacity: b.capacity}
	}
	w := &waiter{reservation: r, class: c, size: size, done: make(chan struct{})}
	index, _ := slices.BinarySearchFunc(queue, r.sequence+1, func(w *waiter, sequence uint64) int { return cmp.Compare(w.reservation.sequence, sequence) })
	r.account.queues[c], r.waiters = slices.Insert(queue, index, w), append(r.waiters, w)
	b.queued[c][r.account] = struct{}{}
	b.waiterCounts[c]++
	b.dispatch()
	b.scheduleEviction()
	return w, nil
}

// wait returns an *ExhaustedError if ctx ends or the timeout passes first.
func (b *Budget) wait(ctx context.Context, w *waiter, timeout time.Duration) error {
	select {
	case <-w.done:
		return nil
	case <-ctx.Done():
	case <-time.After(timeout):
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Contains(w.reservation.waiters, w) {
		return nil
	}
	err := &ExhaustedError{AddressShare: b.used.fits(w.class, w.size, b.capacity), Capacity: b.capacity}
	b.wake(w)
	b.dispatch()
	return err
}

// wake removes w from its queue. b.mu must be held.
func (b *Budget) wake(w *waiter) {
	r := w.reservation
	r.waiters, r.account.queues[w.class] = removeWaiter(r.waiters, w), removeWaiter(r.account.queues[w.class], w)
	if len(r.account.queues[w.class]) == 0 {
		delete(b.queued[w.class], r.account)
	}
	b.waiterCounts[w.class]--
	close(w.done)
}

func removeWaiter(waiters []*waiter, w *waiter) []*waiter {
	index := slices.Index(waiters, w)
	return slices.Delete(waiters, index, index+1)
}

// dispatch grants every waiter that can be granted now. b.mu must be held.
func (b *Budget) dispatch() {
	for w := b.selectWaiter(); w != nil; w = b.selectWaiter() {
		b.grant(w.reservation, w.class, w.size)
		b.wake(w)
	}
}

// selectWaiter returns the first waiter of the address that holds least, in the lowest class in which one fits.
// If none fits, it returns the one that gets the overdraft, or nil.
func (b *Budget) selectWaiter() *waiter {
	var overdrawing *waiter
	for c := range classCount {
		if b.waiterCounts[c] == 0 {
			continue
		}
		var fitting *waiter
		for a := range b.queued[c] {
			w := a.queues[c][0]
			if b.fits(a, c, w.size) {
				fitting = selectLeastUsed(fitting, w)
			} else if b.overdraftHolder == nil && b.mayOverdraw(c, w.size) {
				overdrawing = selectOldest(overdrawing, w)
			}
		}
		if fitting != nil {
			return fitting
		}
	}
	return overdrawing
}

func selectLeastUsed(best, w *waiter) *waiter {
	switch {
	case best == nil || w.reservation.account.total < best.reservation.account.total:
		return w
	case w.reservation.account.total > best.reservation.account.total:
		return best
	}
	return selectOldest(best, w)
}

func selectOldest(best, w *waiter) *waiter {
	if best == nil || w.reservation.sequence < best.reservation.sequence {
		return w
	}
	return best
}
