package ratelimit

import (
	"context"
	"errors"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	// A replica prefetches a tenth of a second's tokens from Redis, up to this many, and spends them locally.
	maxPrefetchedTokens = 256
	// An evicted address loses only its prefetched tokens.
	maxCachedAddresses = 1 << 14
)

// localTokenCache holds the tokens of one address that this replica has prefetched from Redis.
type localTokenCache struct {
	tokenCount, waiterCount atomic.Int64
	refills                 singleflight.Group
	// fallback applies the limit on this replica alone while Redis is unavailable.
	fallback *rate.Limiter
}

func (cache *localTokenCache) takeToken() bool {
	for count := cache.tokenCount.Load(); count > 0; count = cache.tokenCount.Load() {
		if cache.tokenCount.CompareAndSwap(count, count-1) {
			return true
		}
	}
	return false
}

// GetHostAddress returns the address under which ip is counted: its /64 prefix for IPv6, since a host can use any address in it.
func GetHostAddress(ip netip.Addr) netip.Addr {
	if ip = ip.Unmap(); ip.Is6() {
		return netip.PrefixFrom(ip.WithZone(""), 64).Masked().Addr()
	}
	return ip
}

func addressKey(purpose string, ip netip.Addr) string {
	return "tollgate:" + purpose + ":" + GetHostAddress(ip).String()
}

const addressLimitName = "requests from this address"

var errRefillOverdue = errors.New("no reply from Redis within the fallback timeout")

// AllowIP counts a request. Its only error is an *ExceededError: while Redis fails or stalls, each replica counts by itself.
func (l *Limiter) AllowIP(ctx context.Context, ip netip.Addr) error {
	if l.limits.PerIP == 0 {
		return nil
	}
	cache, found := l.tokenCaches.Get(GetHostAddress(ip))
	if !found {
		cache = &localTokenCache{fallback: rate.NewLimiter(rate.Limit(l.limits.PerIP)/60, l.limits.PerIP)}
		l.tokenCaches.Add(GetHostAddress(ip), cache)
	}
	cache.waiterCount.Add(1)
	defer cache.waiterCount.Add(-1)
	for !cache.takeToken() {
		_, err, _ := cache.refills.Do("", func() (any, error) { return nil, l.prefetchTokens(ctx, ip, cache) })
		if exceeded, ok := errors.AsType[*ExceededError](err); ok {
			return exceeded
		} else if err != nil {
			return l.allowLocally(cache)
		}
	}
	return nil
}

// prefetchTokens acquires tokens for ip from Redis. It waits for at most fallbackAfter, and fails at once while another refill is overdue.
func (l *Limiter) prefetchTokens(ctx context.Context, ip netip.Addr, cache *localTokenCache) error {
	if cache.tokenCount.Load() > 0 {
		return nil
	}
	if l.overdueCount.Load() > 0 {
		return errRefillOverdue
	}
	result := make(chan error, 1)
	go func() {
		count := max(int(cache.waiterCount.Load()), min(l.limits.PerIP/600, maxPrefetchedTokens))
		granted, err := l.acquireTokens(context.WithoutCancel(ctx), addressKey("ip", ip), redis_rate.PerMinute(l.limits.PerIP), count, addressLimitName)
		cache.tokenCount.Add(int64(granted))
		result <- err
	}()
	select {
	case err := <-result:
		return err
	case <-time.After(l.fallbackAfter):
		l.overdueCount.Add(1)
		go func() {
			if err := <-result; err != nil {
				l.log.Debug("overdue token refill failed", "error", err)
			}
			l.overdueCount.Add(-1)
		}()
		return errRefillOverdue
	}
}

func (l *Limiter) allowLocally(cache *localTokenCache) error {
	if cache.fallback.Allow() {
		return nil
	}
	return &ExceededError{Limit: addressLimitName, RetryAfter: time.Minute / time.Duration(l.limits.PerIP)}
}

// AllowRegistration counts a new agent.
func (l *Limiter) AllowRegistration(ctx context.Context, ip netip.Addr) error {
	_, err := l.acquireTokens(ctx, addressKey("registrations", ip), redis_rate.PerHour(l.limits.Registrations), 1, "registrations from this address")
	return err
}
