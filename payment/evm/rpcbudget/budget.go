// Package rpcbudget bounds the JSON-RPC calls that requests cause without paying for anything.
package rpcbudget

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common/lru"
)

const (
	// maxWait is how long Reserve waits for a token.
	maxWait = 10 * time.Second
	// waitersPerToken times a bucket's burst is the length of its queue.
	waitersPerToken = 64
	// maxKeyCount bounds the buckets. An evicted key starts again with a full one, and the total limit still holds.
	maxKeyCount = 1 << 14
)

// ErrExhausted means that no token became available in time.
var ErrExhausted = errors.New("the RPC budget is exhausted")

// Limit describes a token bucket. Burst also bounds the calls in flight.
type Limit struct {
	PerSecond float64
	Burst     int
}

// bucket is a token bucket that differs from x/time/rate's in two ways: a call in flight holds a token
// that it may return, and a late charge can leave a debt.
type bucket struct {
	Limit
	tokens                   float64
	updatedAt                time.Time
	inFlightCount, waitCount int
}

func newBucket(limit Limit) *bucket {
	return &bucket{Limit: limit, tokens: float64(limit.Burst), updatedAt: time.Now()}
}

func (b *bucket) refill() {
	now := time.Now()
	b.tokens, b.updatedAt = min(b.tokens+now.Sub(b.updatedAt).Seconds()*b.PerSecond, float64(b.Burst)), now
}

// getDelay returns how long the bucket needs to refill a token that no call holds.
func (b *bucket) getDelay() time.Duration {
	b.refill()
	missing := 1 + float64(b.inFlightCount) - b.tokens
	if missing <= 0 {
		return 0
	}
	return time.Duration(missing/b.PerSecond*float64(time.Second)) + time.Millisecond
}

// isQueueFull reports whether another waiter would time out. With no call in flight, only the refill can serve the queue.
func (b *bucket) isQueueFull() bool {
	onlyRefills := b.inFlightCount == 0 && b.getDelay() > 0
	return b.waitCount >= waitersPerToken*b.Burst || onlyRefills && float64(b.waitCount) >= b.PerSecond*maxWait.Seconds()/2
}

// Budget limits calls for each key, and for all keys together. Only charged calls consume it.
type Budget[Key comparable] struct {
	perKey Limit

	mu      sync.Mutex
	total   *bucket
	buckets lru.BasicLRU[Key, *bucket]
	// released is closed and replaced when a call ends.
	released chan struct{}
}

// New returns a budget whose buckets are full.
func New[Key comparable](total, perKey Limit) *Budget[Key] {
	return &Budget[Key]{perKey: perKey, total: newBucket(total), buckets: lru.NewBasicLRU[Key, *bucket](maxKeyCount), released: make(chan struct{})}
}

// Reservation permits one call.
type Reservation struct {
	// Release ends the call. It must be called exactly once.
	Release func()
	// Charge consumes the token, because the call led to no payment. It may be called before or after Release.
	Charge func()
}

// TryReserve returns a reservation if a token is available now, and nil otherwise.
func (b *Budget[Key]) TryReserve(key Key) *Reservation {
	b.mu.Lock()
	defer b.mu.Unlock()
	reservation, _ := b.takeToken(b.getBucket(key))
	return reservation
}

// Reserve waits for a token. It fails with ErrExhausted, at once if the queue is full, or with the context's error.
func (b *Budget[Key]) Reserve(ctx context.Context, key Key) (*Reservation, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	keyBucket := b.getBucket(key)
	reservation, delay := b.takeToken(keyBucket)
	if reservation != nil {
		return reservation, nil
	}
	if keyBucket.isQueueFull() || b.total.isQueueFull() {
		return nil, ErrExhausted
	}
	keyBucket.waitCount++
	b.total.waitCount++
	defer func() {
		keyBucket.waitCount--
		b.total.waitCount--
	}()
	ctx, cancel := context.WithTimeoutCause(ctx, maxWait, ErrExhausted)
	defer cancel()
	for reservation == nil {
		released := b.released
		b.mu.Unlock()
		select {
		case <-released:
		case <-time.After(delay):
		case <-ctx.Done():
		}
		b.mu.Lock()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		reservation, delay = b.takeToken(keyBucket)
	}
	return reservation, nil
}

func (b *Budget[Key]) getBucket(key Key) *bucket {
	keyBucket, found := b.buckets.Get(key)
	if !found {
		keyBucket = newBucket(b.perKey)
		b.buckets.Add(key, keyBucket)
	}
	return keyBucket
}

// takeToken returns a reservation, or else how long to wait for one. The caller holds the mutex.
func (b *Budget[Key]) takeToken(keyBucket *bucket) (*Reservation, time.Duration) {
	if delay := max(keyBucket.getDelay(), b.total.getDelay()); delay > 0 {
		return nil, delay
	}
	keyBucket.inFlightCount++
	b.total.inFlightCount++
	return &Reservation{Release: func() { b.release(keyBucket) }, Charge: func() { b.charge(keyBucket) }}, 0
}

func (b *Budget[Key]) release(keyBucket *bucket) {
	b.mu.Lock()
	defer b.mu.Unlock()
	keyBucket.inFlightCount--
	b.total.inFlightCount--
	close(b.released)
	b.released = make(chan struct{})
}

func (b *Budget[Key]) charge(keyBucket *bucket) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, charged := range []*bucket{keyBucket, b.total} {
		charged.refill()
		// The debt is capped, so that a burst of late charges cannot lock callers out for minutes.
		charged.tokens = max(charged.tokens-1, -float64(charged.Burst))
	}
}
