package client

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	initialRetryDelay = 100 * time.Millisecond
	maxRetryDelay     = 5 * time.Second
)

// backoff computes the retry delays of one request. Its timeout starts at the first failure.
type backoff struct {
	timeout  time.Duration
	deadline time.Time
	step     time.Duration
}

// nextDelay returns the delay before the next attempt, or false if that attempt would start after the deadline.
// response is nil after a network error.
func (b *backoff) nextDelay(response *http.Response) (time.Duration, bool) {
	if b.deadline.IsZero() {
		b.deadline = time.Now().Add(b.timeout)
	}
	b.step = min(max(2*b.step, initialRetryDelay), maxRetryDelay)
	requestedDelay, remaining := parseRetryAfter(response), time.Until(b.deadline)
	if requestedDelay >= remaining {
		return 0, false
	}
	// Jitter is added to Retry-After, because a server sends the same value to all callers.
	return min(max(requestedDelay, b.step/2)+rand.N(b.step/2), remaining), true
}

func parseRetryAfter(response *http.Response) time.Duration {
	if response == nil {
		return 0
	}
	value := response.Header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	// ParseUint returns 0 for malformed text, and the maximum value on overflow.
	seconds, _ := strconv.ParseUint(value, 10, 32)
	return time.Duration(seconds) * time.Second
}

func sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	return ctx.Err()
}
