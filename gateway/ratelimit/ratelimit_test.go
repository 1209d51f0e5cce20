package ratelimit_test

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/ethereum/go-ethereum/common"
	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/gateway/ratelimit"
)

var wallet, otherWallet = common.Address{1}, common.Address{2}

func newLimiter(t *testing.T, url string, limits ratelimit.Limits) *ratelimit.Limiter {
	options, err := redis.ParseURL(url)
	if err != nil {
		t.Fatal(err)
	}
	options.MaxRetries, options.DialerRetries = -1, 1
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	return ratelimit.New(client, limits, slog.New(slog.DiscardHandler))
}

// runOnEachRedis runs the test on redis-server, where it is installed, and on the miniredis that `tollgate dev` uses.
func runOnEachRedis(t *testing.T, limits ratelimit.Limits, test func(*testing.T, *ratelimit.Limiter)) {
	t.Run("installed", func(t *testing.T) { test(t, newLimiter(t, devstacktest.NewRedis(t).URL(), limits)) })
	t.Run("miniredis", func(t *testing.T) { test(t, newLimiter(t, "redis://"+miniredis.RunT(t).Addr(), limits)) })
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// requireExceeded expects a RetryAfter of up to 30 s, the token interval at two requests a minute.
func requireExceeded(t *testing.T, err error) {
	t.Helper()
	if exceeded, ok := errors.AsType[*ratelimit.ExceededError](err); !ok || exceeded.RetryAfter <= 0 || exceeded.RetryAfter > 30*time.Second {
		t.Fatalf("got %#v, expected a RetryAfter of up to 30 s", err)
	}
}

func TestAddressesCountByHost(t *testing.T) {
	runOnEachRedis(t, ratelimit.Limits{PerIP: 2}, func(t *testing.T, l *ratelimit.Limiter) {
		for _, host := range [][3]string{
			{"192.0.2.1", "::ffff:192.0.2.1", "192.0.2.1"},
			{"192.0.2.2", "192.0.2.2", "192.0.2.2"},
			{"2001:db8::1", "2001:db8::ffff:0:0:2", "2001:db8::3%eth0"},
			{"2001:db8:0:1::1", "2001:db8:0:1::1", "2001:db8:0:1::1"},
		} {
			requireNoError(t, l.AllowIP(t.Context(), netip.MustParseAddr(host[0])))
			requireNoError(t, l.AllowIP(t.Context(), netip.MustParseAddr(host[1])))
			requireExceeded(t, l.AllowIP(t.Context(), netip.MustParseAddr(host[2])))
		}
	})
}

func TestReleaseWalletTokenRestoresLimit(t *testing.T) {
	runOnEachRedis(t, ratelimit.Limits{PerWallet: 2}, func(t *testing.T, l *ratelimit.Limiter) {
		for range 2 {
			for range 5 {
				requireNoError(t, l.AllowWallet(t.Context(), wallet))
				l.ReleaseWalletToken(t.Context(), wallet)
			}
			requireNoError(t, l.AllowWallet(t.Context(), wallet))
		}
		requireExceeded(t, l.AllowWallet(t.Context(), wallet))

		l.ReleaseWalletToken(t.Context(), otherWallet)
		requireNoError(t, l.AllowWallet(t.Context(), otherWallet))
		requireNoError(t, l.AllowWallet(t.Context(), otherWallet))
		requireExceeded(t, l.AllowWallet(t.Context(), otherWallet))
	})
}

func TestAllowWalletReturnsRedisError(t *testing.T) {
	server := devstacktest.NewRedis(t)
	l := newLimiter(t, server.URL(), ratelimit.Limits{PerWallet: 2})
	server.Stop()
	err := l.AllowWallet(t.Context(), wallet)
	if _, exceeded := errors.AsType[*ratelimit.ExceededError](err); err == nil || exceeded {
		t.Errorf("got %v", err)
	}
}

func TestAddressesAreCountedLocallyWithoutRedis(t *testing.T) {
	for name, fail := range map[string]func(*testing.T, *devstack.Redis, *redis.Client){
		"stopped": func(_ *testing.T, server *devstack.Redis, _ *redis.Client) { server.Stop() },
		"stalled": func(t *testing.T, _ *devstack.Redis, client *redis.Client) {
			client.AddHook(stallHook{t.Context()})
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := devstacktest.NewRedis(t)
			options, err := redis.ParseURL(server.URL())
			requireNoError(t, err)
			client := redis.NewClient(options)
			t.Cleanup(func() { _ = client.Close() })
			l := ratelimit.New(client, ratelimit.Limits{PerIP: 2}, slog.New(slog.DiscardHandler), ratelimit.WithFallbackAfter(10*time.Millisecond))
			fail(t, server, client)
			for _, ip := range []netip.Addr{netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")} {
				requireNoError(t, l.AllowIP(t.Context(), ip))
				requireNoError(t, l.AllowIP(t.Context(), ip))
				requireExceeded(t, l.AllowIP(t.Context(), ip))
			}
		})
	}
}

// stallHook blocks every command until its context ends.
type stallHook struct{ until context.Context }

func (stallHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (stallHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (h stallHook) ProcessHook(redis.ProcessHook) redis.ProcessHook {
	return func(context.Context, redis.Cmder) error {
		<-h.until.Done()
		return h.until.Err()
	}
}

func TestPrefetchingReplicasShareOneLimit(t *testing.T) {
	const limit, replicas = 6000, 3
	// The server's clock is frozen, so no tokens are refilled.
	server := miniredis.RunT(t)
	server.SetTime(time.Now())
	var allowedCount atomic.Int64
	var callers sync.WaitGroup
	for range replicas {
		l := newLimiter(t, "redis://"+server.Addr(), ratelimit.Limits{PerIP: limit})
		for range 4 {
			callers.Go(func() {
				err := l.AllowIP(t.Context(), netip.MustParseAddr("192.0.2.1"))
				for ; err == nil; err = l.AllowIP(t.Context(), netip.MustParseAddr("192.0.2.1")) {
					allowedCount.Add(1)
				}
				if _, exceeded := errors.AsType[*ratelimit.ExceededError](err); !exceeded {
					t.Error(err)
				}
			})
		}
	}
	callers.Wait()
	// The Redis script uses floating point, which may lose the last token.
	if actual := allowedCount.Load(); actual > limit || actual < limit-1 {
		t.Errorf("%d requests passed a limit of %d", actual, limit)
	}
	if commandCount := server.CommandCount(); commandCount > limit {
		t.Errorf("%d commands for %d requests", commandCount, limit)
	}
}

func TestTokensAccumulateBelowRate(t *testing.T) {
	server, now := miniredis.RunT(t), time.Now()
	server.SetTime(now)
	l, ip := newLimiter(t, "redis://"+server.Addr(), ratelimit.Limits{PerIP: 6000}), netip.MustParseAddr("192.0.2.1")
	drainTokens := func() (allowedCount int) {
		for l.AllowIP(t.Context(), ip) == nil {
			allowedCount++
		}
		return allowedCount
	}
	drainTokens()
	// That is 300 requests in a time that allows 450.
	for range 300 {
		now = now.Add(15 * time.Millisecond)
		server.SetTime(now)
		requireNoError(t, l.AllowIP(t.Context(), ip))
	}
	if accumulated := drainTokens(); accumulated < 149 || accumulated > 151 {
		t.Errorf("%d tokens accumulated, expected 150", accumulated)
	}
}
