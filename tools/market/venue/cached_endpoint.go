package venue

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/ethereum/go-ethereum/common/lru"
	"golang.org/x/sync/singleflight"
)

// cachePolicy is the TTL and the capacity of a cache.
type cachePolicy struct {
	ttl        time.Duration
	maxEntries int
}

var (
	// A parsed book takes up to half a megabyte.
	bookCachePolicy       = cachePolicy{3 * time.Second, 64}
	statisticsCachePolicy = cachePolicy{30 * time.Second, 1024}
	scanCachePolicy       = cachePolicy{5 * time.Minute, 1024}
	contractCachePolicy   = cachePolicy{time.Hour, 1024}
)

const (
	notListedTTL = 5 * time.Minute
	unusableTTL  = 3 * time.Second
)

// cachedEndpoint is an endpoint with a cache, and one request in flight per query.
type cachedEndpoint[T any] struct {
	*endpoint
	ttl     time.Duration
	parse   func(data []byte) (T, error)
	cache   *lru.Cache[string, cacheEntry[T]]
	flights singleflight.Group
}

type cacheEntry[T any] struct {
	timestamped[T]
	err     error
	expires time.Time
}

// newCachedEndpoint decodes the endpoint's data into the wire type W, which convert validates.
func newCachedEndpoint[W, T any](e *endpoint, policy cachePolicy, convert func(W) (T, error)) *cachedEndpoint[T] {
	cache := lru.NewCache[string, cacheEntry[T]](policy.maxEntries)
	return &cachedEndpoint[T]{endpoint: e, ttl: policy.ttl, cache: cache, parse: func(data []byte) (value T, err error) {
		var wire W
		if err := json.Unmarshal(data, &wire); err != nil {
			return value, Unusable.wrapDetail(err)
		}
		return convert(wire)
	}}
}

// read returns the value for query, the escaped text after the endpoint's path. The value is shared and must not be modified.
func (f *cachedEndpoint[T]) read(ctx context.Context, query string) (timestamped[T], error) {
	if cached, fresh := f.getCached(query); fresh {
		return cached.timestamped, cached.err
	}
	select {
	case flight := <-f.flights.DoChan(query, func() (any, error) { return f.load(query), nil }):
		loaded := flight.Val.(cacheEntry[T])
		return loaded.timestamped, loaded.err
	case <-ctx.Done():
		return timestamped[T]{}, TimedOut
	}
}

func (f *cachedEndpoint[T]) getCached(query string) (cacheEntry[T], bool) {
	cached, found := f.cache.Get(query)
	return cached, found && f.host.client.Now().Before(cached.expires)
}

func (f *cachedEndpoint[T]) load(query string) cacheEntry[T] {
	// Another request may have filled the cache between the lookup in read and this call.
	if cached, fresh := f.getCached(query); fresh {
		return cached
	}
	data, err := f.get(query)
	loaded := cacheEntry[T]{timestamped: timestamped[T]{at: f.host.client.Now()}, err: err}
	if err == nil {
		loaded.value, loaded.err = f.parse(data)
	}
	switch {
	case loaded.err == nil:
		loaded.expires = loaded.at.Add(f.ttl)
	case errors.Is(loaded.err, NotListed):
		loaded.expires = loaded.at.Add(notListedTTL)
	case errors.Is(loaded.err, Unusable):
		loaded.expires = loaded.at.Add(unusableTTL)
	default:
		return loaded
	}
	f.cache.Add(query, loaded)
	return loaded
}

// convertFirstItem adapts a converter to a venue that wraps a single item in a list.
func convertFirstItem[W, T any](convert func(W) (T, error)) func([]W) (T, error) {
	return func(list []W) (value T, err error) {
		if len(list) == 0 {
			return value, NotListed
		}
		return convert(list[0])
	}
}
