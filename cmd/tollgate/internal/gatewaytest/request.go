package gatewaytest

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/payment/x402"
)

// Request is an HTTP request to a gateway. The default method is POST.
type Request struct {
	Context            context.Context
	Method, Path, Body string
	Payment            *Payment
	// IdempotencyKey is the idempotency key.
	IdempotencyKey, APIKey string
	Header                 map[string]string
}

// Response is a gateway's response. If there was none, Status is zero and Body is the error.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do sends a request. It is safe to call from any goroutine.
func (r *Replica) Do(req Request) Response {
	ctx, cancel := context.WithTimeout(cmp.Or(req.Context, context.Background()), WaitTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, cmp.Or(req.Method, http.MethodPost), r.URL+req.Path, strings.NewReader(req.Body))
	if err != nil {
		return Response{Body: err.Error()}
	}
	// Otherwise net/http would retry a request that has an idempotency key.
	request.GetBody = nil
	if req.Payment != nil {
		request.Header.Set(req.Payment.Header())
	}
	if req.IdempotencyKey != "" {
		request.Header.Set(x402.HeaderIdempotencyKey, req.IdempotencyKey)
	}
	if req.APIKey != "" {
		request.Header.Set("X-API-Key", req.APIKey)
	}
	for name, value := range req.Header {
		request.Header.Set(name, value)
	}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return Response{Body: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return Response{Body: err.Error()}
	}
	return Response{response.StatusCode, response.Header, strings.TrimSpace(string(body))}
}

// DoAsync sends a request in the background, and returns a function that waits for its response.
func (r *Replica) DoAsync(req Request) func() Response {
	responses := make(chan Response, 1)
	go func() { responses <- r.Do(req) }()
	return func() Response { return <-responses }
}

// Get fetches a path.
func (r *Replica) Get(path string) Response { return r.Do(Request{Method: http.MethodGet, Path: path}) }

// NewPaidRequest builds a request with a new v2 payment.
func (r *Replica) NewPaidRequest(wallet Wallet, path, body string) Request {
	r.harness.T.Helper()
	return Request{Path: path, Body: body, Payment: r.NewPayment(wallet, path)}
}

// Field reads a top-level field of a JSON body: a string as its text, and anything else as JSON.
func (r Response) Field(name string) string {
	var fields map[string]json.RawMessage
	var text string
	if _ = json.Unmarshal([]byte(r.Body), &fields); json.Unmarshal(fields[name], &text) == nil && string(fields[name]) != "null" {
		return text
	}
	return string(fields[name])
}

// PaymentID returns the response's payment id header.
func (r Response) PaymentID() string { return r.Header.Get(x402.HeaderPaymentID) }

// AssertStatus fails the test unless the response has status, and the body has fields, which are pairs of name and value.
func (r Response) AssertStatus(t testing.TB, status int, fields ...string) Response {
	t.Helper()
	if r.Status != status {
		t.Fatalf("actual status %d, expected %d: %.400s", r.Status, status, r.Body)
	}
	if status >= http.StatusBadRequest && r.Body != "" && r.Field("detail") == "" {
		t.Fatalf("error response has no detail: %.400s", r.Body)
	}
	for i := 0; i < len(fields); i += 2 {
		if actual := r.Field(fields[i]); actual != fields[i+1] {
			t.Fatalf("field %s is %q, expected %q, in %.400s", fields[i], actual, fields[i+1], r.Body)
		}
	}
	return r
}
