package client_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/tollgate/tollgate/payment/client"
)

const (
	refundBody   = `{"detail":"Tool execution failed","payment_status":"refund_pending"}`
	voidBody     = `{"detail":"Tool execution failed","payment_status":"voided"}`
	firstEvent   = "data: one\n\n"
	wholeStream  = firstEvent + "data: two\n\n"
	failedStream = firstEvent + "event: error\ndata: " + refundBody + "\n\n"
)

func replyWithStream(events string) http.HandlerFunc {
	return replyWith(200, events, "Content-Type", "text/event-stream")
}

func replyWithTruncatedStream(events string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		replyWithStream(events)(w, r)
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}
}

func TestRequestAfterATimeoutResumesThePayment(t *testing.T) {
	for name, c := range map[string]struct {
		resumed        http.HandlerFunc
		key            string
		status         int
		signatureCount int32
	}{
		"result":                      {replyResult, "", 200, 1},
		"refunded meanwhile":          {replyWith(500, refundBody), "", 200, 2},
		"voided meanwhile":            {replyWith(500, voidBody), "", 200, 2},
		"rejected":                    {replyChallenge, "", 200, 2},
		"result no longer kept":       {replyWith(410, ""), "", 200, 2},
		"500 without a refund":        {replyWith(500, ""), "", 500, 1},
		"refunded under caller's key": {replyWith(500, refundBody), "the-caller's-own-key", 500, 1},
	} {
		t.Run(name, func(t *testing.T) {
			transport, signer := newTransport(t)
			transport.Budget = client.NewBudget(30_000)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			s := newFakeServer(t, replyChallenge, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() }, c.resumed, replyResult)
			newRequest := func() *http.Request {
				request := newPostRequest(t, s.URL)
				if c.key != "" {
					request.Header.Set("Idempotency-Key", c.key)
				}
				return request
			}
			if _, err := sendRequest(transport, newRequest().WithContext(ctx)); !errors.Is(err, context.Canceled) {
				t.Fatalf("error = %v, expected context.Canceled", err)
			}
			actual, err := sendRequest(transport, newRequest())
			requireNoError(t, err)
			if _, paid := s.getRequests(); paid[0] != paid[1] {
				t.Errorf("the second request sent %v, expected %v", paid[1], paid[0])
			}
			if actual.status != c.status || signer.signatures.Load() != c.signatureCount || int32(transport.Budget.Left()) != 30_000-10_000*c.signatureCount {
				t.Errorf("status %d after %d signatures, with %s left", actual.status, signer.signatures.Load(), transport.Budget.Left())
			}
			_, err = sendRequest(transport, newRequest())
			requireNoError(t, err)
			if signer.signatures.Load() != c.signatureCount+1 {
				t.Error("a request that follows a final response did not sign a new payment")
			}
		})
	}
}

func TestOnlyARecentIdenticalRequestResumesAPayment(t *testing.T) {
	for name, c := range map[string]struct {
		change         func(*http.Request)
		signatureCount int32
	}{
		"identical":    {func(*http.Request) { time.Sleep(client.ResumeWindow) }, 1},
		"too late":     {func(*http.Request) { time.Sleep(client.ResumeWindow + 1) }, 2},
		"other query":  {func(r *http.Request) { r.URL.RawQuery = "a=1" }, 2},
		"other method": {func(r *http.Request) { r.Method = http.MethodPut }, 2},
		"other header": {func(r *http.Request) { r.Header.Set("Authorization", "Bearer other") }, 2},
		"other body":   {func(r *http.Request) { r.Body, r.GetBody = io.NopCloser(strings.NewReader("{}")), nil }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				transport, signer := newTransport(t)
				base := &recordingTransport{challenges: true, handler: replyPending}
				transport.Base, transport.RetryFor = base, -1
				if _, err := sendRequest(transport, newPostRequest(t, "http://127.0.0.1/")); err == nil {
					t.Fatal("a pending payment returned no error")
				}
				base.handler = replyResult
				request := newPostRequest(t, "http://127.0.0.1/")
				c.change(request)
				_, err := sendRequest(transport, request)
				requireNoError(t, err)
				if count := signer.signatures.Load(); count != c.signatureCount {
					t.Errorf("%d signatures, expected %d", count, c.signatureCount)
				}
			})
		})
	}
}

func TestBrokenStreamIsResumedOrReported(t *testing.T) {
	truncated := replyWithTruncatedStream(firstEvent)
	for name, c := range map[string]struct {
		script            []http.HandlerFunc
		body              string
		unknown, refunded bool
	}{
		"truncated once":  {script: []http.HandlerFunc{truncated, replyWithStream(wholeStream)}, body: wholeStream},
		"truncated retry": {script: []http.HandlerFunc{truncated, replyPending, replyWithTruncatedStream("da"), replyWithStream(wholeStream)}, body: wholeStream},
		"different retry": {script: []http.HandlerFunc{truncated, replyWithStream("data: ONE\n\ndata: two\n\n")}, body: firstEvent, unknown: true},
		"shorter retry":   {script: []http.HandlerFunc{truncated, replyWithStream("data")}, body: firstEvent, unknown: true},
		"rejected retry":  {script: []http.HandlerFunc{truncated, replyChallenge}, body: firstEvent, unknown: true},
		"refunded retry":  {script: []http.HandlerFunc{truncated, replyWith(500, refundBody)}, body: firstEvent, refunded: true},
		"error event":     {script: []http.HandlerFunc{replyWithStream(failedStream)}, body: failedStream, refunded: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			transport, signer := newTransport(t)
			s := newFakeServer(t, replyChallenge, c.script...)
			actual, err := sendRequest(transport, newPostRequest(t, s.URL))
			_, unknown := errors.AsType[*client.UnknownOutcomeError](err)
			failure, failed := errors.AsType[*client.StreamError](err)
			if actual.body != c.body || unknown != c.unknown || (failed && failure.Refunded) != c.refunded || (err != nil) != (c.unknown || c.refunded) {
				t.Errorf("read %q, with error %v", actual.body, err)
			}
			if _, paid := s.getRequests(); len(paid) != len(c.script) || len(slices.Compact(paid)) != 1 || signer.signatures.Load() != 1 {
				t.Errorf("sent %v, with %d signatures", paid, signer.signatures.Load())
			}
		})
	}
}

type roundTripperFunc func(*http.Request) (*http.Response, error)

func (f roundTripperFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func readFreeStream(t *testing.T, events io.Reader) (callResult, error) {
	return sendRequest(&client.Transport{Base: roundTripperFunc(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: io.NopCloser(events)}, nil
	})}, newPostRequest(t, "http://127.0.0.1/"))
}

var streamFailures = map[string]bool{
	wholeStream:                               false,
	failedStream:                              true,
	"event:error\r\ndata:x\r\n\r\n":           true,
	"data: x\revent: error":                   true,
	"event: error\ndata: x\n\n: comment\n\n":  true,
	"event: error\ndata: x\n\ndata: more\n\n": false,
	"data: event: error\n\n":                  false,
	"event: errors\ndata: x\n\n":              false,
}

func TestOnlyAFinalErrorEventFailsAStream(t *testing.T) {
	for events, expected := range streamFailures {
		if _, err := readFreeStream(t, strings.NewReader(events)); (err != nil) != expected {
			t.Errorf("%q: error = %v", events, err)
		}
	}
}

func FuzzEventStreamIsIndependentOfChunking(f *testing.F) {
	for events := range streamFailures {
		f.Add(events)
	}
	f.Fuzz(func(t *testing.T, events string) {
		whole, wholeErr := readFreeStream(t, strings.NewReader(events))
		_, splitErr := readFreeStream(t, iotest.OneByteReader(strings.NewReader(events)))
		if whole.body != events || (wholeErr == nil) != (splitErr == nil) || wholeErr != nil && wholeErr.Error() != splitErr.Error() {
			t.Errorf("read %q with %v at once, and %v by byte", whole.body, wholeErr, splitErr)
		}
		_, err := readFreeStream(t, strings.NewReader(events+"\n\n\nevent: error\ndata: "+refundBody+"\n\n"))
		if failure, failed := errors.AsType[*client.StreamError](err); !failed || !failure.Refunded {
			t.Errorf("an appended error event gave %v", err)
		}
	})
}
