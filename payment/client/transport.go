// Package client pays x402 endpoints in USDC, as an http.RoundTripper.
package client

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

const (
	defaultRetryFor = 2 * time.Minute
	// An unpaid request has no payment to recover, so it is retried only briefly.
	unpaidRetries  = 3
	unpaidRetryFor = 10 * time.Second
)

// Transport pays a 402 response and resends the request. It is safe for concurrent use,
// and must not be copied after its first use.
type Transport struct {
	Signer Signer
	// MaxPrice is the maximum payment for one request, redirects and retries included. Zero disables payment.
	MaxPrice usdc.Amount
	// Budget, if set, limits the total of all requests.
	Budget *Budget
	// Base sends the requests. The default is http.DefaultTransport.
	Base http.RoundTripper
	// Now is the clock for signature expiry. The default is time.Now.
	Now func() time.Time
	// RetryFor is how long a paid request is resent after its first failure. The default is two
	// minutes, and a negative value turns retries off. Only the request's context ends an attempt.
	RetryFor time.Duration
	// Networks lists the allowed networks. The default is usdc.Networks.
	Networks []usdc.Network

	interrupted interruptedPayments
}

// RoundTrip signs at most once, and a 402 response to its payment is returned like any other response.
// A request that already carries a payment, or follows a redirect from one that did, is sent once and never paid for.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if followsPayment(request) {
		// http.Client copies the caller's headers to the redirect target.
		request = request.Clone(request.Context())
		request.Header.Del(x402.HeaderPayment)
		request.Header.Del(x402.HeaderPaymentV1)
		return t.send(request)
	}
	if header := getPaymentHeader(request); header != "" {
		t.interrupted.remove(header)
		return t.send(request)
	}
	response, _, err := t.PayAndSend(request)
	return response, err
}

// PayAndSend is RoundTrip for a request that has no payment yet. It also returns the payment that it sent, if any, even with an error.
// If an identical request recently ended with an *UnknownOutcomeError, it sends that payment again before it signs another.
func (t *Transport) PayAndSend(request *http.Request) (*http.Response, *Payment, error) {
	request, err := cloneReplayable(request)
	if err != nil {
		return nil, nil, err
	}
	if unknown, found := t.interrupted.take(request); found {
		response, err := (&paidRequest{transport: t, original: request, unknown: unknown, mayBeClaimed: true}).send()
		if err != nil || !needsNewPayment(request, response) {
			return checkEventStream(response), &unknown.Payment, err
		}
		discardBody(response)
	}
	response, err := t.sendUnpaid(request)
	if err != nil || response.StatusCode != http.StatusPaymentRequired {
		return checkEventStream(response), nil, err
	}
	payment, err := t.Pay(response)
	discardBody(response)
	if err != nil {
		return nil, nil, err
	}
	if err := request.Context().Err(); err != nil {
		t.Budget.Release(payment.Amount)
		return nil, nil, err
	}
	response, err = t.sendPaid(request, payment)
	return checkEventStream(response), &payment, err
}

// SendPayment sends the request with a payment that is already signed, and retries as RoundTrip does. It signs nothing.
func (t *Transport) SendPayment(request *http.Request, payment Payment) (*http.Response, error) {
	request, err := cloneReplayable(request)
	if err != nil {
		return nil, err
	}
	t.interrupted.remove(payment.Value)
	response, err := t.sendPaid(request, payment)
	return checkEventStream(response), err
}

func (t *Transport) sendUnpaid(request *http.Request) (*http.Response, error) {
	retries := backoff{timeout: min(t.retryFor(), unpaidRetryFor)}
	for attempt := 0; ; attempt++ {
		response, err := t.sendCopy(request)
		if err != nil || response.StatusCode != http.StatusServiceUnavailable || attempt == unpaidRetries {
			return response, err
		}
		delay, ok := retries.nextDelay(response)
		if !ok {
			return response, nil
		}
		discardBody(response)
		if err := sleep(request.Context(), delay); err != nil {
			return nil, err
		}
	}
}

func (t *Transport) retryFor() time.Duration { return cmp.Or(t.RetryFor, defaultRetryFor) }

// sendCopy sends a request from cloneReplayable with a new body reader.
func (t *Transport) sendCopy(request *http.Request) (_ *http.Response, err error) {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		request.Body, err = request.GetBody()
		if err != nil {
			return nil, fmt.Errorf("reopen the request's body: %w", err)
		}
	}
	return t.send(request)
}

func (t *Transport) send(request *http.Request) (*http.Response, error) {
	base := t.Base
	if base == nil {
		base = http.DefaultTransport
	}
	response, err := base.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	// followsPayment depends on this link, which a custom Base may leave out.
	response.Request = request
	return response, nil
}

// cloneReplayable returns a copy of original whose body, if any, comes from GetBody. It closes original.Body.
func cloneReplayable(original *http.Request) (*http.Request, error) {
	request := original.Clone(original.Context())
	if original.Body == nil || original.Body == http.NoBody {
		return request, nil
	}
	defer original.Body.Close()
	if original.GetBody == nil {
		body, err := io.ReadAll(original.Body)
		if err != nil {
			return nil, fmt.Errorf("read the request's body: %w", err)
		}
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
	return request, nil
}

// followsPayment reports whether the redirects that led to the request began at, or passed through, a paid one.
func followsPayment(request *http.Request) bool {
	for response := range redirectChain(request.Response) { //nolint:bodyclose // Only headers are read, and the bodies belong to others.
		if getPaymentHeader(response.Request) != "" {
			return true
		}
	}
	return false
}

func getPaymentHeader(request *http.Request) string {
	if request == nil {
		return ""
	}
	return cmp.Or(request.Header.Get(x402.HeaderPayment), request.Header.Get(x402.HeaderPaymentV1))
}

// discardBody drains and closes response.Body, so that the connection can be reused.
func discardBody(response *http.Response) {
	_, _ = io.CopyN(io.Discard, response.Body, maxChallengeBytes)
	response.Body.Close()
}
