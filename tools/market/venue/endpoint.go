package venue

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxBodyBytes   = 2 << 20
	maxLimiterWait = 2 * time.Second
)

// host is one base URL. A block or a rate limit starts a backoff for all its endpoints.
type host struct {
	client *Client
	url    string
	// unwrap returns the data in the venue's response envelope, or the Fault that it reports.
	unwrap func(body []byte) ([]byte, error)
	// rateLimitBackoff is the known duration of the venue's rate-limit penalty.
	rateLimitBackoff time.Duration
	backoff          backoff
}

// endpoint is one path of a host. An outage starts a backoff only for the endpoint that failed.
type endpoint struct {
	host    *host
	path    string
	limiter *rate.Limiter
	weight  int
	backoff backoff
}

// newRateLimiter never exceeds limit in any window: half of limit is the burst, and half is the refill per window.
func newRateLimiter(limit int, window time.Duration) *rate.Limiter {
	return rate.NewLimiter(rate.Limit(float64(limit/2)/window.Seconds()), limit/2)
}

func (h *host) newEndpoint(path string, limiter *rate.Limiter, weight int) *endpoint {
	return &endpoint{host: h, path: path, limiter: limiter, weight: weight}
}

func (e *endpoint) checkBackoff() error {
	now := e.host.client.Now()
	return cmp.Or(e.host.backoff.check(now), e.backoff.check(now))
}

func (e *endpoint) isReady() bool {
	return e.checkBackoff() == nil && e.limiter.TokensAt(e.host.client.Now().Add(maxLimiterWait)) >= float64(e.weight)
}

// get sends one request, if the backoffs and the limiter allow it. It takes no context, because callers share the request.
func (e *endpoint) get(query string) ([]byte, error) {
	if err := e.waitForLimiter(); err != nil {
		return nil, err
	}
	data, retryAfter, err := e.sendRequest(query)
	switch now := e.host.client.Now(); {
	case errors.Is(err, Blocked):
		e.host.backoff.recordFailure(now, err, max(retryAfter, blockedBackoff))
	case errors.Is(err, RateLimited):
		e.host.backoff.recordFailure(now, err, max(retryAfter, e.host.rateLimitBackoff))
	case errors.Is(err, Unreachable):
		e.backoff.recordFailure(now, err, min(retryAfter, blockedBackoff))
	default:
		e.host.backoff.recordSuccess()
		e.backoff.recordSuccess()
	}
	return data, err
}

func (e *endpoint) waitForLimiter() error {
	if err := e.checkBackoff(); err != nil {
		return err
	}
	now := e.host.client.Now()
	reservation := e.limiter.ReserveN(now, e.weight)
	if reservation.DelayFrom(now) > maxLimiterWait {
		reservation.CancelAt(now)
		return OverBudget
	}
	time.Sleep(reservation.DelayFrom(now))
	return e.checkBackoff()
}

func (e *endpoint) sendRequest(query string) (data []byte, retryAfter time.Duration, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), e.host.client.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.host.url+e.path+query, nil)
	if err != nil {
		return nil, 0, wrapTransportError(err)
	}
	response, err := e.host.client.http.Do(request)
	if err != nil {
		return nil, 0, wrapTransportError(err)
	}
	defer response.Body.Close()
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		retryAfter = min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	switch response.StatusCode {
	case http.StatusForbidden, http.StatusUnavailableForLegalReasons:
		return nil, retryAfter, Blocked.wrapDetail(response.Status)
	case http.StatusTooManyRequests, http.StatusTeapot:
		return nil, retryAfter, RateLimited.wrapDetail(response.Status)
	case http.StatusOK, http.StatusBadRequest:
	default:
		return nil, retryAfter, Unreachable.wrapDetail(response.Status)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBodyBytes))
	if err != nil {
		return nil, retryAfter, wrapTransportError(err)
	}
	if data, err = e.host.unwrap(body); err == nil && response.StatusCode != http.StatusOK {
		err = Unusable.wrapDetail(response.Status)
	}
	return data, retryAfter, err
}

// wrapTransportError omits the URL, whose path may contain the key of an operator's proxy.
func wrapTransportError(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return Unreachable.wrapDetail(err)
}
