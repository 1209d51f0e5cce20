package tools

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Every failed call costs gas for a settlement and a refund, so the breaker opens when a tool fails for several callers.
const (
	minFailureCount            = 10
	minFailingCallers          = 5
	breakerWindow              = time.Minute
	defaultBreakerOpenDuration = 15 * time.Second
	// exclusionFactor times the open duration is how long the failures of callers that opened the breaker are ignored.
	// Five callers can therefore keep it open for at most 2.5% of the time.
	exclusionFactor   = 40
	maxTrackedCallers = 1024
)

var errOutcomeIgnored = errors.New("the outcome does not count toward the breaker")

// breaker pauses a tool on the failures of several callers. The loss budget limits a single caller's failures.
type breaker struct {
	openDuration time.Duration
	// openUntil is in Unix nanoseconds.
	openUntil atomic.Int64

	mu      sync.Mutex
	callers map[string]callerState
	// successCount orders failures and successes, whose times may be equal.
	successCount uint64
	// pausedDuration is the sum of all pauses so far.
	pausedDuration time.Duration
}

// callerState is one caller's recent outcomes on a tool.
type callerState struct {
	// lastCallAt is on the clock of getUnpausedTime.
	lastCallAt   time.Time
	hasSucceeded bool
	// failureCount is the caller's failures since its last success.
	failureCount int
	// successCount is breaker.successCount at the caller's last failure.
	successCount uint64
	// excludedUntil is when the caller's failures count again.
	excludedUntil time.Time
}

func newBreaker(openDuration time.Duration) *breaker {
	return &breaker{openDuration: openDuration, callers: map[string]callerState{}}
}

func (b *breaker) isOpen(now time.Time) bool { return now.UnixNano() < b.openUntil.Load() }

// newReporter returns the function that reports the outcome of a call. An unsettled call fails at no cost to its caller,
// so its failure counts only if the tool has served that caller before.
func (b *breaker) newReporter(caller Caller) (report func(error)) {
	return func(outcome error) {
		isIgnored := errors.Is(outcome, errOutcomeIgnored) || outcome != nil && caller.IsUnsettled && !b.hasServed(caller.ID)
		if !isIgnored {
			b.recordOutcome(caller.ID, outcome == nil, time.Now())
		}
	}
}

func (b *breaker) hasServed(callerID string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.callers[callerID].hasSucceeded
}

func (b *breaker) recordOutcome(callerID string, succeeded bool, now time.Time) {
	// These calls began before the breaker opened. Counting them would extend the pause.
	if !succeeded && b.isOpen(now) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	caller, tracked := b.callers[callerID]
	if !tracked && len(b.callers) >= maxTrackedCallers {
		// Map iteration starts at a random key.
		for evictedID := range b.callers {
			delete(b.callers, evictedID)
			break
		}
	}
	caller.lastCallAt = b.getUnpausedTime(now)
	if succeeded {
		b.successCount++
		caller.hasSucceeded, caller.failureCount = true, 0
	} else {
		caller.successCount = b.successCount
		caller.failureCount++
	}
	b.callers[callerID] = caller
	if !succeeded && b.shouldOpen(now) {
		b.open(now)
	}
}

// getUnpausedTime is a clock that omits pauses. Otherwise pauses would age out the successes that prevent the next one.
func (b *breaker) getUnpausedTime(now time.Time) time.Time { return now.Add(-b.pausedDuration) }

func (b *breaker) isInWindow(caller callerState, now time.Time) bool {
	return b.getUnpausedTime(now).Sub(caller.lastCallAt) < breakerWindow
}

// isFailing reports whether the caller's last call failed, within breakerWindow or after the tool's last success.
func (b *breaker) isFailing(caller callerState, now time.Time) bool {
	isRecent := b.isInWindow(caller, now) || caller.successCount == b.successCount
	return caller.failureCount > 0 && isRecent && !now.Before(caller.excludedUntil)
}

// shouldOpen requires minFailureCount failures by minFailingCallers callers. While the tool works for
// anybody, only callers that it has worked for count, since new wallets and addresses cost nothing.
func (b *breaker) shouldOpen(now time.Time) bool {
	var failureCount, failingCount, servedCount int
	// These count the failing callers that have succeeded before: all, and those since the tool's last success.
	var knownFailingCount, knownConsecutiveCount int
	for _, caller := range b.callers {
		if caller.failureCount == 0 && caller.hasSucceeded && b.isInWindow(caller, now) {
			servedCount++
		}
		if !b.isFailing(caller, now) {
			continue
		}
		failureCount += caller.failureCount
		failingCount++
		if caller.hasSucceeded {
			knownFailingCount++
			if caller.successCount == b.successCount {
				knownConsecutiveCount++
			}
		}
	}
	if failureCount < minFailureCount || failingCount < minFailingCallers {
		return false
	}
	return servedCount == 0 || knownConsecutiveCount >= minFailureCount || knownFailingCount >= max(minFailingCallers, servedCount)
}

func (b *breaker) open(now time.Time) {
	b.openUntil.Store(now.Add(b.openDuration).UnixNano())
	for callerID, caller := range b.callers {
		if b.isFailing(caller, now) {
			caller.excludedUntil = now.Add(exclusionFactor * b.openDuration)
			b.callers[callerID] = caller
		}
	}
	b.pausedDuration += b.openDuration
}

// CheckAvailable returns an error, safe to show to callers, while the tool's breaker is open or it is not ready.
func (t *Tool) CheckAvailable() error {
	if t.breaker.isOpen(time.Now()) {
		return fmt.Errorf("tool '%s' is paused after repeated failures", t.Name)
	}
	if t.Ready != nil {
		if err := t.Ready(); err != nil {
			return fmt.Errorf("tool '%s' is paused: %w", t.Name, err)
		}
	}
	return nil
}
