// Package wait provides cancelable sleeps and wake-up signals for background loops.
package wait

import (
	"context"
	"math"
	"time"
)

// Signal wakes one waiter. It buffers one notification while there is no waiter.
type Signal chan struct{}

// NewSignal returns a signal with no buffered notification.
func NewSignal() Signal { return make(Signal, 1) }

// Notify wakes the waiter. It never blocks.
func (s Signal) Notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Wait blocks until a notification, the timeout or the end of ctx. It reports whether ctx is still active.
func (s Signal) Wait(ctx context.Context, timeout time.Duration) bool {
	select {
	case <-s:
	case <-time.After(timeout):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Sleep blocks for duration or until ctx ends. It reports whether ctx is still active.
func Sleep(ctx context.Context, duration time.Duration) bool { return Signal(nil).Wait(ctx, duration) }

// Scale returns duration multiplied by timeScale.
func Scale(duration time.Duration, timeScale float64) time.Duration {
	return time.Duration(math.Round(float64(duration) * timeScale))
}
