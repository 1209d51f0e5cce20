package payment

import (
	"context"
	"sync"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/internal/wait"
)

// leaseKeeper renews the leases of the request that runs a call or collects its result.
// Most calls end before its first renewal, and cost only a timer.
type leaseKeeper struct {
	store  LeaseStore
	timing *Timing
	id     audit.PaymentID
	owner  audit.LeaseOwner

	// mu is held during a renewal, so that none is in progress after stop.
	mu    sync.Mutex
	timer *time.Timer
	// renewedAt and expiresAt are local times from before the commit, so the stored lease expires no earlier.
	renewedAt, expiresAt        time.Time
	callerDisconnected, stopped bool
}

// keepLease maintains a lease that was requested at renewedAt. The first renewal comes after firstDelay.
func (p *Processor) keepLease(id audit.PaymentID, owner audit.LeaseOwner, renewedAt time.Time, lease, firstDelay time.Duration) *leaseKeeper {
	k := &leaseKeeper{store: p.store, timing: &p.timing, id: id, owner: owner, renewedAt: renewedAt, expiresAt: renewedAt.Add(lease)}
	k.mu.Lock()
	defer k.mu.Unlock()
	// After an error, renew resets the timer.
	k.timer = time.AfterFunc(firstDelay, func() { _, _ = k.renew() })
	return k
}

// keepCollectorLease maintains a collector lease of LeaseMargin that was requested at renewedAt.
func (p *Processor) keepCollectorLease(id audit.PaymentID, collector audit.LeaseOwner, renewedAt time.Time) *leaseKeeper {
	return p.keepLease(id, collector, renewedAt, p.timing.LeaseMargin, p.timing.LeaseMargin/3)
}

// acquireCollectorLease returns nil if call has a collector, or cannot be joined.
func (p *Processor) acquireCollectorLease(ctx context.Context, call *audit.Payment) (*leaseKeeper, error) {
	collector, requestedAt := newLeaseOwner(), time.Now()
	acquired, err := p.store.AcquireCollectorLease(context.WithoutCancel(ctx), call.ID, collector, p.timing.LeaseMargin)
	if err != nil {
		return nil, newPendingError(call)
	}
	if !acquired {
		return nil, nil
	}
	return p.keepCollectorLease(call.ID, collector, requestedAt), nil
}

// renew reports false if this request no longer owns a lease on the call.
func (k *leaseKeeper) renew() (bool, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.stopped {
		return false, nil
	}
	now, margin := time.Now(), k.timing.LeaseMargin
	lease := max(margin, k.expiresAt.Sub(now))
	isOwner, err := k.store.RenewLease(audit.Renewal{ID: k.id, Owner: k.owner, Lease: lease, CallerDisconnected: k.callerDisconnected})
	if err != nil {
		k.timer.Reset(k.timing.WriteRetryDelay)
	} else if isOwner {
		k.renewedAt, k.expiresAt = now, now.Add(lease)
		k.timer.Reset(time.Until(k.expiresAt) - 2*margin/3)
	}
	return isOwner, err
}

// recordDisconnect lets an identical request become the call's collector.
func (k *leaseKeeper) recordDisconnect() {
	k.mu.Lock()
	recorded := k.callerDisconnected
	k.callerDisconnected = true
	k.mu.Unlock()
	if !recorded {
		// After an error the timer repeats the write, or the collector lease expires.
		_, _ = k.renew()
	}
}

// release ends the collector lease and its renewals.
func (k *leaseKeeper) release() {
	k.recordDisconnect()
	k.stop()
}

// stop ends the renewals, and waits for one that is in progress.
func (k *leaseKeeper) stop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stopped = true
	k.timer.Stop()
}

// confirm reports false if the lease has been lost, as when this replica was frozen and recovery refunded the call.
// It queries the database only if enough time has passed for that. While the database is unreachable it relies
// on the local clock, and once that shows the lease as expired it waits for the database until ctx ends.
func (k *leaseKeeper) confirm(ctx context.Context) bool {
	if renewedAt, _ := k.getTimes(); time.Since(renewedAt) < k.timing.LeaseMargin/2 {
		return true
	}
	for deadline := time.Now().Add(k.timing.LeaseConfirmTimeout); ; {
		// The last attempt starts after the deadline. One that only ends after it may have failed because this replica froze.
		isLastAttempt := time.Now().After(deadline)
		isOwner, err := k.renew()
		if err == nil {
			return isOwner
		}
		_, expiresAt := k.getTimes()
		if isLastAttempt && time.Until(expiresAt) > k.timing.LeaseConfirmTimeout || !wait.Sleep(ctx, k.timing.WriteRetryDelay) {
			return true
		}
	}
}

func (k *leaseKeeper) getTimes() (renewedAt, expiresAt time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.renewedAt, k.expiresAt
}
