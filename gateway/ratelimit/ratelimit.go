// Package ratelimit counts requests by address and by wallet in Redis, so that replicas share the limits.
package ratelimit

import (
	"context"
	"encoding/hex"
	"fmt"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/lru"
	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"
)

// Limits are requests a minute, and registrations an hour. Zero turns one off.
type Limits struct{ PerIP, PerWallet, Registrations int }

// ExceededError reports an exceeded rate limit.
type ExceededError struct {
	Limit      string
	RetryAfter time.Duration
}

func (e *ExceededError) Error() string { return "too many " + e.Limit }

// Limiter enforces Limits. Any error other than an *ExceededError comes from Redis.
type Limiter struct {
	limits Limits
	rates  *redis_rate.Limiter
	log    *slog.Logger

	tokenCaches   *lru.Cache[netip.Addr, *localTokenCache]
	fallbackAfter time.Duration
	// overdueCount is the number of refills that have been pending for longer than fallbackAfter.
	overdueCount atomic.Int64
}

// Option configures a Limiter.
type Option func(*Limiter)

// WithFallbackAfter sets how long AllowIP waits for Redis before it counts locally. The default is a minute.
func WithFallbackAfter(timeout time.Duration) Option {
	return func(l *Limiter) { l.fallbackAfter = timeout }
}

// New returns a Limiter that stores its counters in client.
func New(client redis.Cmdable, limits Limits, log *slog.Logger, options ...Option) *Limiter {
	l := &Limiter{
		limits: limits, rates: redis_rate.NewLimiter(client), log: log,
		tokenCaches: lru.NewCache[netip.Addr, *localTokenCache](maxCachedAddresses), fallbackAfter: time.Minute,
	}
	for _, apply := range options {
		apply(l)
	}
	return l
}

// acquireTokens acquires up to requested tokens. It returns an *ExceededError if none is available.
func (l *Limiter) acquireTokens(ctx context.Context, key string, limit redis_rate.Limit, requested int, limitName string) (granted int, _ error) {
	if limit.Rate == 0 {
		return requested, nil
	}
	// AllowAtMost would discard a remaining fractional token.
	for tokenInterval := limit.Period / time.Duration(limit.Rate); ; {
		result, err := l.rates.AllowN(ctx, key, limit, requested)
		switch {
		case err != nil:
			return 0, fmt.Errorf("count %s: %w", limitName, err)
		case result.RetryAfter <= 0:
			return requested, nil
		case requested == 1:
			return 0, &ExceededError{Limit: limitName, RetryAfter: result.RetryAfter}
		}
		requested = max(1, requested-1-int(result.RetryAfter/tokenInterval))
	}
}

func walletKey(purpose string, wallet common.Address) string {
	return "tollgate:" + purpose + ":" + hex.EncodeToString(wallet[:])
}

// AllowWallet counts a verified payment.
func (l *Limiter) AllowWallet(ctx context.Context, wallet common.Address) error {
	_, err := l.acquireTokens(ctx, walletKey("wallet", wallet), redis_rate.PerMinute(l.limits.PerWallet), 1, "payments from this wallet")
	return err
}

// ReleaseWalletToken returns the token that AllowWallet acquired. Anyone can replay a mined signature,
// and a replay must not consume the signer's limit.
func (l *Limiter) ReleaseWalletToken(ctx context.Context, wallet common.Address) {
	if l.limits.PerWallet == 0 {
		return
	}
	key := walletKey("wallet", wallet)
	result, err := l.rates.AllowN(ctx, key, redis_rate.PerMinute(l.limits.PerWallet), -1)
	// redis_rate does not store a count of zero, which would leave the previous count in place.
	if err == nil && result.ResetAfter <= 0 {
		err = l.rates.Reset(ctx, key)
	}
	if err != nil {
		l.log.DebugContext(ctx, "release of wallet rate token failed", "error", err)
	}
}
