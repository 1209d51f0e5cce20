// Package venue reads public market data from Binance, Bybit and OKX, and token scans from GoPlus.
package venue

import (
	"context"
	"net/http"
	"slices"
	"time"
)

// URLs are the venues' base URLs, with no trailing slash.
type URLs struct{ BinanceSpot, BinanceFutures, Bybit, OKX, GoPlus string }

// DefaultURLs returns the venues' public base URLs.
func DefaultURLs() URLs {
	return URLs{
		BinanceSpot:    "https://api.binance.com",
		BinanceFutures: "https://fapi.binance.com",
		Bybit:          "https://api.bybit.com",
		OKX:            "https://www.okx.com",
		GoPlus:         "https://api.gopluslabs.io",
	}
}

// Client holds the caches and rate limiters. It is safe for concurrent use once its fields are set.
type Client struct {
	// Now is the clock for caches, rate limiters and backoffs.
	Now func() time.Time
	// GracePeriod is how long Query waits for the other venues after the first successful result.
	GracePeriod time.Duration
	// Timeout bounds one request.
	Timeout time.Duration

	Books        ProviderSet[Symbol, Book]
	Funding      ProviderSet[Symbol, Funding]
	OpenInterest ProviderSet[Symbol, OpenInterest]
	Ratios       ProviderSet[Symbol, Ratio]
	Scans        ProviderSet[Token, Scan]

	http *http.Client
}

// New returns a Client for urls. It sends no request and starts no goroutine.
func New(urls URLs) *Client {
	c := &Client{
		Now: time.Now, GracePeriod: 750 * time.Millisecond, Timeout: 4 * time.Second,
		http: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	c.addBinance(urls.BinanceSpot, urls.BinanceFutures)
	c.addBybit(urls.Bybit)
	c.addOKX(urls.OKX)
	c.addGoPlus(urls.GoPlus)
	return c
}

// Result is one venue's value or error.
type Result[T any] struct {
	Venue string
	Value T
	// Age counts from the sample's time in a time series, and otherwise from the request.
	Age time.Duration
	// Err wraps a Fault.
	Err error
}

// ProviderSet is the venues that provide data of type T for a query of type Q.
type ProviderSet[Q, T any] struct {
	client    *Client
	providers []provider[Q, T]
}

type provider[Q, T any] struct {
	venue    string
	endpoint *endpoint
	read     func(context.Context, Q) (timestamped[T], error)
}

type timestamped[T any] struct {
	value T
	at    time.Time
}

func (p *ProviderSet[Q, T]) add(venue string, primary *endpoint, read func(context.Context, Q) (timestamped[T], error)) {
	p.client = primary.host.client
	p.providers = append(p.providers, provider[Q, T]{venue, primary, read})
}

// Ready reports whether any of the venues is neither in backoff nor rate limited.
func (p *ProviderSet[Q, T]) Ready() bool {
	return slices.ContainsFunc(p.providers, func(m provider[Q, T]) bool { return m.endpoint.isReady() })
}

// Query queries all venues concurrently. A request that outlasts the grace period continues, and fills the cache.
func (p *ProviderSet[Q, T]) Query(ctx context.Context, query Q) []Result[T] {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make([]Result[T], len(p.providers))
	done := make(chan int)
	for i, m := range p.providers {
		go func() {
			reading, err := m.read(ctx, query)
			results[i] = Result[T]{m.venue, reading.value, max(p.client.Now().Sub(reading.at), 0), err}
			done <- i
		}()
	}
	var grace *time.Timer
	for range p.providers {
		if results[<-done].Err == nil && grace == nil {
			grace = time.AfterFunc(p.client.GracePeriod, cancel)
			defer grace.Stop()
		}
	}
	return results
}
