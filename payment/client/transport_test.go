package client_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tollgate/tollgate/payment/client"
)

func TestPaidCallResendsBodyAndReturnsReceipt(t *testing.T) {
	transport, _ := newTransport(t)
	s := newFakeServer(t, replyChallenge, replyResult)
	request := newPostRequest(t, s.URL)
	request.GetBody = nil
	actual, err := sendRequest(transport, request)
	requireNoError(t, err)
	if r := actual.receipt; actual.body != "result" || !actual.hasReceipt || r.Amount != 10_000 || r.PaymentID != "pay_1" || r.Transaction != "0xabc" {
		t.Errorf("outcome = %+v", actual)
	}
	if len(request.Header) > 0 {
		t.Errorf("the caller's request gained %v", request.Header)
	}

	request = newPostRequest(t, s.URL)
	request.Header.Set("Idempotency-Key", "the-caller's-own-key")
	_, err = sendRequest(transport, request)
	requireNoError(t, err)
	unpaid, paid := s.getRequests()
	for _, seen := range slices.Concat(unpaid, paid) {
		if seen.body != arguments {
			t.Errorf("body = %q", seen.body)
		}
	}
	if !regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString(paid[0].key) || paid[1].key != "the-caller's-own-key" {
		t.Errorf("keys = %q, %q", paid[0].key, paid[1].key)
	}
}

func TestReceipts(t *testing.T) {
	for name, c := range map[string]struct {
		unpaid, paid http.HandlerFunc
		expected     bool
	}{
		"v1":                {replyWith(402, bodyV1), replyWith(200, "", "X-PAYMENT-RESPONSE", successReceipt), true},
		"failed tool":       {replyChallenge, replyWith(500, "", "PAYMENT-RESPONSE", successReceipt), true},
		"voided":            {replyChallenge, replyWith(500, voidBody), false},
		"failed settlement": {replyChallenge, replyWith(402, "", "PAYMENT-RESPONSE", encodeBase64(`{"success":false}`)), false},
		"nothing was paid":  {replyResult, nil, false},
	} {
		transport, _ := newTransport(t)
		if actual, err := sendRequest(transport, newPostRequest(t, newFakeServer(t, c.unpaid, c.paid).URL)); err != nil || actual.hasReceipt != c.expected {
			t.Errorf("%s: %+v, %v", name, actual, err)
		}
	}
}

func TestRetryableResponses(t *testing.T) {
	for name, c := range map[string]struct {
		first                http.HandlerFunc
		status, requestCount int
	}{
		"in progress":          {replyWith(409, `{"reason":"payment_in_progress"}`), 200, 2},
		"pending":              {replyPending, 200, 2},
		"rate limit":           {replyWith(429, ""), 200, 2},
		"bad gateway":          {replyWith(502, "<html>"), 200, 2},
		"gateway timeout":      {replyWith(504, ""), 200, 2},
		"connection reset":     {abortConnection, 200, 2},
		"truncated body":       {replyTruncated, 200, 2},
		"idempotency conflict": {replyWith(409, `{"reason":"idempotency_conflict"}`), 409, 1},
		"tool failure":         {replyWith(500, "", "Retry-After", "0"), 500, 1},
		"invalid arguments":    {replyWith(422, ""), 422, 1},
		"voided call":          {replyWith(500, voidBody), 500, 1},
		"failed settlement":    {replyWith(402, voidBody, "PAYMENT-RESPONSE", encodeBase64(`{"success":false}`)), 402, 1},
		"second 402":           {replyChallenge, 402, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			transport, signer := newTransport(t)
			s := newFakeServer(t, replyChallenge, c.first, replyResult)
			actual, err := sendRequest(transport, newPostRequest(t, s.URL))
			requireNoError(t, err)
			_, paid := s.getRequests()
			if actual.status != c.status || len(paid) != c.requestCount || signer.signatures.Load() != 1 {
				t.Errorf("status %d after %d sends and %d signatures", actual.status, len(paid), signer.signatures.Load())
			}
			if len(slices.Compact(paid)) != 1 || c.status == 200 && actual.body != "result" {
				t.Errorf("sent %v, got %q", paid, actual.body)
			}
		})
	}
}

func TestLargeResponseIsNotTruncated(t *testing.T) {
	transport, _ := newTransport(t)
	large := strings.Repeat("0123456789", 1_800_000)
	if actual, err := sendRequest(transport, newPostRequest(t, newFakeServer(t, replyChallenge, replyWith(200, large)).URL)); err != nil || actual.body != large {
		t.Errorf("%d bytes, %v", len(actual.body), err)
	}
}

func TestEventStreamIsNotBuffered(t *testing.T) {
	transport, _ := newTransport(t)
	s := newFakeServer(t, replyChallenge, func(w http.ResponseWriter, r *http.Request) {
		replyWith(200, "data", "Content-Type", "text/event-stream")(w, r)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	response, err := transport.RoundTrip(newPostRequest(t, s.URL).WithContext(ctx))
	requireNoError(t, err)
	defer response.Body.Close()
	if first, err := io.ReadAll(io.LimitReader(response.Body, 4)); string(first) != "data" {
		t.Errorf("read %q, %v", first, err)
	}
}

func TestRedirectsPayOnceAndStripPaymentHeader(t *testing.T) {
	for _, status := range []int{301, 302, 303, 307, 308} {
		for _, prepaid := range []bool{false, true} {
			transport, signer := newTransport(t)
			last := newFakeServer(t, replyChallenge, replyResult)
			hop := newFakeServer(t, replyWith(status, "", "Location", last.URL), replyResult)
			first := newFakeServer(t, replyChallenge, replyWith(status, "", "Location", hop.URL, "PAYMENT-RESPONSE", successReceipt))
			request := newPostRequest(t, newFakeServer(t, replyWith(status, "", "Location", first.URL)).URL)
			if prepaid {
				payment, err := signChallenge(transport, buildChallenge(entryV2), "")
				requireNoError(t, err)
				request = newPostRequest(t, first.URL)
				request.Header.Set(payment.Header, payment.Value)
			}
			actual, err := sendRequest(transport, request)
			requireNoError(t, err)
			_, paidAtHop := hop.getRequests()
			_, paidAtLast := last.getRequests()
			if actual.status != 402 || actual.receipt.Amount != 10_000 || signer.signatures.Load() != 1 || len(paidAtHop)+len(paidAtLast) > 0 {
				t.Errorf("%d, prepaid %v: %+v, %d signatures, leaked %v %v", status, prepaid, actual, signer.signatures.Load(), paidAtHop, paidAtLast)
			}
		}
	}
}

func TestUnknownOutcomeCanBeResumedWithoutPayingAgain(t *testing.T) {
	transport, signer := newTransport(t)
	transport.RetryFor = -1
	s := newFakeServer(t, replyChallenge, replyPending, replyResult)
	_, err := sendRequest(transport, newPostRequest(t, s.URL))
	unknown, ok := errors.AsType[*client.UnknownOutcomeError](err)
	if !ok || unknown.PaymentID != "pay_1" || unknown.Transaction != "0xabc" || !strings.Contains(err.Error(), "settlement_pending") {
		t.Fatalf("error = %v", err)
	}
	request := newPostRequest(t, s.URL)
	request.Header.Set(unknown.Payment.Header, unknown.Payment.Value)
	request.Header.Set("Idempotency-Key", unknown.IdempotencyKey)
	actual, err := sendRequest(transport, request)
	requireNoError(t, err)
	if _, paid := s.getRequests(); actual.body != "result" || paid[0] != paid[1] || signer.signatures.Load() != 1 {
		t.Errorf("got %+v after %v", actual, paid)
	}
}

// recordingTransport responds in process, so that a test runs on synctest's clock. It records the time of each call to handler.
type recordingTransport struct {
	challenges bool
	handler    http.HandlerFunc
	start      time.Time
	times      []time.Duration
}

func (r *recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	if r.challenges && request.Header.Get("Payment-Signature") == "" {
		replyChallenge(recorder, request)
	} else {
		r.times = append(r.times, time.Since(r.start))
		r.handler(recorder, request)
	}
	return recorder.Result(), nil
}

func TestRetrySchedule(t *testing.T) {
	const second, unknown = time.Second, 0
	for name, c := range map[string]struct {
		paid                       bool
		handler                    http.HandlerFunc
		timeout                    time.Duration
		status                     int
		minRequests, maxRequests   int
		minFirstDelay, maxDuration time.Duration
	}{
		"backs off for two minutes": {true, replyPending, time.Hour, unknown, 28, 56, 50 * time.Millisecond, 120 * second},
		"Retry-After in seconds":    {true, replyWith(503, "", "Retry-After", "50"), time.Hour, unknown, 3, 3, 50 * second, 101 * second},
		"Retry-After as a date":     {true, replyWith(503, "", "Retry-After", "Sat, 01 Jan 2000 00:01:59 GMT"), time.Hour, unknown, 3, 9, 119 * second, 120 * second},
		"Retry-After past RetryFor": {true, replyWith(503, "", "Retry-After", "99999999999999999999"), time.Hour, unknown, 1, 1, 0, 0},
		"context deadline":          {true, replyWith(503, "", "Retry-After", "50"), 7 * second, unknown, 1, 1, 0, 7 * second},
		"always rate limited":       {true, replyWith(429, "", "Retry-After", "100"), time.Hour, 429, 2, 2, 100 * second, 101 * second},
		"unpaid outage":             {false, replyWith(503, ""), time.Hour, 503, 4, 4, 50 * time.Millisecond, second},
		"unpaid long outage":        {false, replyWith(503, "", "Retry-After", "60"), time.Hour, 503, 1, 1, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				transport, _ := newTransport(t)
				base := &recordingTransport{challenges: c.paid, handler: c.handler, start: time.Now()}
				transport.Base = base
				ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
				defer cancel()
				actual, err := sendRequest(transport, newPostRequest(t, "http://127.0.0.1/").WithContext(ctx))
				_, isUnknown := errors.AsType[*client.UnknownOutcomeError](err)
				if actual.status != c.status || isUnknown != (c.status == unknown) || errors.Is(err, context.DeadlineExceeded) != (c.timeout < time.Hour) {
					t.Errorf("status %d, error %v", actual.status, err)
				}
				if n := len(base.times); n < c.minRequests || n > c.maxRequests || n > 1 && base.times[1] < c.minFirstDelay || time.Since(base.start) > c.maxDuration {
					t.Errorf("sent at %v, ended at %v", base.times, time.Since(base.start))
				}
			})
		})
	}
}
