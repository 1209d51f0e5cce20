package venue

import (
	"sync"
	"time"
)

const (
	initialBackoff = 5 * time.Second
	maxBackoff     = time.Minute
	// Bybit returns 403 both for a blocked region and for a ban, which lasts at least this long.
	blockedBackoff = 10 * time.Minute
	// Binance's longest ban.
	maxRetryAfter = 72 * time.Hour
)

// backoff is the exponential backoff of a host or an endpoint.
type backoff struct {
	mu    sync.Mutex
	until time.Time
	delay time.Duration
	cause error
}

func (b *backoff) check(now time.Time) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if now.Before(b.until) {
		return b.cause
	}
	return nil
}

func (b *backoff) recordFailure(now time.Time, cause error, minDelay time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Requests that were in flight together count as one failure.
	if !now.Before(b.until) {
		b.delay = min(max(2*b.delay, initialBackoff), maxBackoff)
	}
	if until := now.Add(max(b.delay, minDelay)); until.After(b.until) {
		b.until, b.cause = until, cause
	}
}

// recordSuccess resets the delay but does not end a backoff: the request may have been sent before the one that failed.
func (b *backoff) recordSuccess() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.delay = 0
}
