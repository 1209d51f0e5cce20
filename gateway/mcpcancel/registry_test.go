package mcpcancel

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestCancellationThatOvertakesItsRequestAppliesOnceAndExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry, key := NewRegistry(nil), NewKey("session", []byte("1"))
		for _, c := range []struct {
			delay    time.Duration
			expected bool
		}{{unmatchedTTL - 1, true}, {unmatchedTTL, false}} {
			registry.cancelLocally(key)
			time.Sleep(c.delay)
			for _, expected := range []bool{c.expected, false} {
				ctx, request := registry.Register(t.Context(), key)
				request.Unregister()
				if cancelled := ctx.Err() != nil; cancelled != expected {
					t.Errorf("after %s: cancelled = %t, expected %t", c.delay, cancelled, expected)
				}
			}
		}
	})
}

func TestCancellationAfterUnregisterHasNoEffect(t *testing.T) {
	registry, key := NewRegistry(nil), NewKey("session", []byte("1"))
	ctx, request := registry.Register(t.Context(), key)
	request.Unregister()
	if found := registry.cancelLocally(key); found || ctx.Err() != nil {
		t.Errorf("found = %t, context error = %v", found, ctx.Err())
	}
}
