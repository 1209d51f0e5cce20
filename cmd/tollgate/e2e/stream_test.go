package e2e_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/tools/proxy"
)

const firstEvent = "data: first\n\n"

// startStreaming serves the echo tool from an upstream that sends its header and firstEvent, and then runs the next handler from
// the returned channel.
func startStreaming(t *testing.T, configure ...func(*gatewaytest.Harness)) (*gatewaytest.Harness, chan<- http.HandlerFunc) {
	return startStreamingWith(t, firstEvent, configure...)
}

func startStreamingWith(t *testing.T, initial string, configure ...func(*gatewaytest.Harness)) (*gatewaytest.Harness, chan<- http.HandlerFunc) {
	next := make(chan http.HandlerFunc)
	return startHarness(t, append(configure, func(h *gatewaytest.Harness) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			_, _ = io.ReadAll(request.Body)
			w.Header().Set("Content-Type", "text/event-stream")
			sendEvents(w, initial)
			select {
			case rest := <-next:
				rest(w, request)
			case <-request.Context().Done():
			}
		}))
		t.Cleanup(func() {
			server.CloseClientConnections()
			server.Close()
		})
		h.GetToolDefinition("echo").Prepare = proxy.New(proxy.Upstream{URL: server.URL})
	})...), next
}

func sendEvents(w http.ResponseWriter, events string) {
	fmt.Fprint(w, events)
	w.(http.Flusher).Flush()
}

func readToEnd(t *testing.T, events io.Reader) string {
	t.Helper()
	return string(gatewaytest.Must(io.ReadAll(events))(t))
}

// assertEndsInRefund asserts that the last event of stream is the gateway's error, and returns the events before it.
func assertEndsInRefund(h *gatewaytest.Harness, stream, cause string) string {
	h.T.Helper()
	events, body, _ := strings.CutLast(stream, "\n\nevent: error\ndata: ")
	failure := gatewaytest.Response{Body: body}.AssertStatus(h.T, 0, "payment_status", "refund_pending", "cause", cause)
	h.WaitForStatus(failure.Field("payment_id"), audit.Refunded)
	return events
}

// openStream sends a paid request, and returns once the first event has arrived.
func openStream(h *gatewaytest.Harness, path string, payment *gatewaytest.Payment, receipt, idempotencyKey string) (id string, events io.ReadCloser) {
	ctx, cancel := context.WithTimeout(h.T.Context(), gatewaytest.WaitTimeout)
	h.T.Cleanup(cancel)
	request := gatewaytest.Must(http.NewRequestWithContext(ctx, http.MethodPost, h.URL+path, strings.NewReader(helloBody)))(h.T)
	request.Header.Set(payment.Header())
	if idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", idempotencyKey)
	}
	response, err := http.DefaultClient.Do(request)
	gatewaytest.RequireNoError(h.T, err)
	gatewaytest.AssertEqual(h.T, "the content type", response.Header.Get("Content-Type"), "text/event-stream")
	gatewaytest.AssertEqual(h.T, "has a receipt", response.Header.Get(receipt) != "", true)
	first := make([]byte, len(firstEvent))
	gatewaytest.Must(io.ReadFull(response.Body, first))(h.T)
	gatewaytest.AssertEqual(h.T, "the first event", string(first), firstEvent)
	return response.Header.Get("X-Payment-Id"), response.Body
}

func TestEventsAreStreamedAndStoredForARetry(t *testing.T) {
	h, next := startStreaming(t)
	wallet := h.NewWallet()
	payment := h.NewPayment(wallet, gatewaytest.EchoToolPath)
	id, events := openStream(h, gatewaytest.EchoToolPath, payment, "Payment-Response", testIdempotencyKey)
	next <- func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, "data: %s\n\n", request.Header.Get("X-Payment-Id"))
	}
	gatewaytest.AssertEqual(t, "remaining events", string(gatewaytest.Must(io.ReadAll(events))(t)), "data: "+id+"\n\n")
	h.WaitForStatus(id, audit.Delivered)
	again := retryUntilFinal(h, gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: helloBody, Payment: payment, IdempotencyKey: testIdempotencyKey})
	gatewaytest.AssertEqual(t, "stored stream", again.AssertStatus(t, 200).Body, firstEvent+"data: "+id)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestTruncatedStreamEndsInAnErrorAndIsRefunded(t *testing.T) {
	h, next := startStreaming(t)
	wallet := h.NewWallet()
	_, events := openStream(h, gatewaytest.EchoToolPath, h.NewPayment(wallet, gatewaytest.EchoToolPath), "Payment-Response", testIdempotencyKey)
	next <- func(w http.ResponseWriter, _ *http.Request) {
		sendEvents(w, `data: {"incomplete`)
		panic(http.ErrAbortHandler)
	}
	gatewaytest.AssertEqual(t, "events before the error", assertEndsInRefund(h, readToEnd(t, events), "the tool's stream was cut short"), "")
	h.AssertSpent(wallet, 0)
}

func TestActiveStreamOutlastsItsTimeoutAndItsLease(t *testing.T) {
	const timeout, eventCount = 30 * gatewaytest.PollInterval, 60
	h, next := startStreaming(t, func(h *gatewaytest.Harness) { h.GetToolDefinition("echo").Timeout = timeout })
	wallet := h.NewWallet()
	id, events := openStream(h, gatewaytest.EchoToolPath, h.NewPayment(wallet, gatewaytest.EchoToolPath), "Payment-Response", "")
	next <- func(w http.ResponseWriter, _ *http.Request) {
		for range eventCount {
			time.Sleep(gatewaytest.PollInterval)
			sendEvents(w, "data: more\n\n")
		}
	}
	gatewaytest.AssertEqual(t, "remaining events", readToEnd(t, events), strings.Repeat("data: more\n\n", eventCount))
	h.WaitForStatus(id, audit.Delivered)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestStreamThatExceedsALimitEndsInAnErrorAndIsRefunded(t *testing.T) {
	t.Parallel()
	flood := func(w http.ResponseWriter, request *http.Request) {
		for event := "data: " + strings.Repeat("x", 1<<16) + "\n\n"; request.Context().Err() == nil; {
			sendEvents(w, event)
		}
	}
	for cause, limit := range map[string]func(*gatewaytest.Harness){
		"the tool timed out":                      func(h *gatewaytest.Harness) { h.GetToolDefinition("echo").Timeout = 3 * time.Second },
		"the stream exceeded max_stream_duration": func(h *gatewaytest.Harness) { h.GetToolDefinition("echo").MaxStreamDuration = 3 * time.Second },
		"the stream exceeded 8 MiB":               func(*gatewaytest.Harness) {},
	} {
		t.Run(cause, func(t *testing.T) {
			h, next := startStreaming(t, limit)
			wallet := h.NewWallet()
			_, events := openStream(h, gatewaytest.EchoToolPath, h.NewPayment(wallet, gatewaytest.EchoToolPath), "Payment-Response", "")
			if strings.Contains(cause, "MiB") {
				next <- flood
			}
			assertEndsInRefund(h, readToEnd(t, events), cause)
			h.AssertSpent(wallet, 0)
		})
	}
}

func TestStreamWithoutContentIsRefunded(t *testing.T) {
	h, next := startStreamingWith(t, "")
	wallet := h.NewWallet()
	for events, cause := range map[string]string{
		"":           "the tool's stream carried no event",
		": ping\n\n": "the tool's stream carried no event",
		"event: error\ndata: {\"message\":\"overloaded\"}\n\n": "the tool's stream ended with an error event",
	} {
		response := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
		next <- func(w http.ResponseWriter, _ *http.Request) { sendEvents(w, events) }
		assertEndsInRefund(h, "\n\n"+response().Body, cause)
	}
	h.AssertSpent(wallet, 0)
}

func TestStreamAbortedByTheCallerIsChargedAndReplayedToItsRetry(t *testing.T) {
	t.Parallel()
	const secondEvent = "data: second\n\n"
	for name, idempotencyKey := range map[string]string{"a new signature": "", "the same payment and key": testIdempotencyKey} {
		t.Run(name, func(t *testing.T) {
			h, next := startStreaming(t)
			wallet := h.NewWallet()
			payment := h.NewPayment(wallet, gatewaytest.EchoToolPath)
			id, events := openStream(h, gatewaytest.EchoToolPath, payment, "Payment-Response", idempotencyKey)
			gatewaytest.RequireNoError(t, events.Close())
			waitUntilJoinable(h)
			next <- func(w http.ResponseWriter, _ *http.Request) { sendEvents(w, secondEvent) }
			h.WaitForStatus(id, audit.Delivered)

			if idempotencyKey == "" {
				payment = h.NewPayment(wallet, gatewaytest.EchoToolPath)
			}
			retryID, events := openStream(h, gatewaytest.EchoToolPath, payment, "Payment-Response", idempotencyKey)
			gatewaytest.AssertEqual(t, "payment", retryID, id)
			gatewaytest.AssertEqual(t, "remaining events", readToEnd(t, events), secondEvent)
			h.AssertSpent(wallet, gatewaytest.Price)
		})
	}
}

func TestRetryFollowsARunningStreamOnAnotherReplica(t *testing.T) {
	h, next := startStreaming(t)
	second, wallet := h.StartReplica(), h.NewWallet()
	id, events := openStream(h, gatewaytest.EchoToolPath, h.NewPayment(wallet, gatewaytest.EchoToolPath).AsV1(), "X-Payment-Response", "")
	gatewaytest.RequireNoError(t, events.Close())
	waitUntilJoinable(h)
	later := make(chan string)
	next <- func(w http.ResponseWriter, _ *http.Request) {
		for event := range later {
			sendEvents(w, event)
		}
	}
	later <- "data: 2\n\n"

	h.Replica = second
	retryID, events := openStream(h, gatewaytest.EchoToolPath, h.NewPayment(wallet, gatewaytest.EchoToolPath), "Payment-Response", "")
	gatewaytest.AssertEqual(t, "payment", retryID, id)
	later <- "data: 3\n\n"
	received := make([]byte, len("data: 2\n\ndata: 3\n\n"))
	gatewaytest.Must(io.ReadFull(events, received))(t)
	later <- "data: 4\n\n"
	close(later)
	gatewaytest.AssertEqual(t, "remaining events", string(received)+readToEnd(t, events), "data: 2\n\ndata: 3\n\ndata: 4\n\n")
	h.WaitUntilIdle()
	h.AssertSpent(wallet, gatewaytest.Price)
	gatewaytest.RequireNoError(t, h.Payments.PruneResults(t.Context(), time.Hour))
	gatewaytest.AssertEqual(t, "stream chunks", h.QueryCount(`SELECT count(*) FROM stream_chunks`), 0)
}

func TestUnboundedStreamAbortedByTheCallerIsCharged(t *testing.T) {
	h, next := startStreaming(t)
	wallet := h.NewWallet()
	id, events := openStream(h, gatewaytest.EchoToolPath, h.NewPayment(wallet, gatewaytest.EchoToolPath), "Payment-Response", testIdempotencyKey)
	gatewaytest.RequireNoError(t, events.Close())
	waitUntilJoinable(h)
	next <- func(w http.ResponseWriter, request *http.Request) {
		for event := "data: " + strings.Repeat("x", 1<<16) + "\n\n"; request.Context().Err() == nil; {
			sendEvents(w, event)
		}
	}
	h.WaitForStatus(id, audit.Delivered)
	retry := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	retry.IdempotencyKey = testIdempotencyKey
	h.Do(retry).AssertStatus(t, 410, "reason", "result_not_kept")
	h.AssertSpent(wallet, gatewaytest.Price)
}

// The caller closes its connection when the header arrives. To the gateway this is the same as a disconnect already in transit.
func TestDisconnectBeforeTheFirstEventIsNotCharged(t *testing.T) {
	h, next := startStreamingWith(t, "", withShortResumeWindow)
	wallet := h.NewWallet()
	connection := dialAndSend(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
	gatewaytest.Must(connection.Read(make([]byte, 1)))(t)
	gatewaytest.RequireNoError(t, connection.Close())
	waitUntilJoinable(h)
	next <- func(w http.ResponseWriter, _ *http.Request) { sendEvents(w, firstEvent) }
	h.WaitForStatus(getOnlyPaymentID(h), audit.Refunded)
	h.AssertSpent(wallet, 0)
}

func TestStreamAbortedByAJoinedCallerIsCharged(t *testing.T) {
	h, next := startStreamingWith(t, "", withShortResumeWindow)
	wallet := h.NewWallet()
	connection := dialAndSend(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
	gatewaytest.Must(connection.Read(make([]byte, 1)))(t)
	gatewaytest.RequireNoError(t, connection.Close())
	waitUntilJoinable(h)
	end := make(chan struct{})
	next <- func(w http.ResponseWriter, _ *http.Request) {
		sendEvents(w, firstEvent)
		<-end
	}
	id, events := openStream(h, gatewaytest.EchoToolPath, h.NewPayment(wallet, gatewaytest.EchoToolPath), "Payment-Response", "")
	gatewaytest.RequireNoError(t, events.Close())
	waitUntilJoinable(h)
	close(end)
	h.WaitUntilIdle()
	h.WaitForStatus(id, audit.Delivered)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestDisconnectDuringALargeFirstEventIsCharged(t *testing.T) {
	h, next := startStreamingWith(t, "", withShortResumeWindow)
	wallet := h.NewWallet()
	connection := dialAndSend(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
	next <- func(w http.ResponseWriter, _ *http.Request) {
		sendEvents(w, "data: "+strings.Repeat("x", 7<<20)+"\n\n")
	}
	gatewaytest.Must(io.CopyN(io.Discard, connection, 64<<10))(t)
	gatewaytest.RequireNoError(t, connection.Close())
	h.WaitForStatus(getOnlyPaymentID(h), audit.Delivered)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestRepeatOfAnAbortedStreamIsChargedSeparately(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		missed string
		idle   time.Duration
	}{"if no content was missed": {"data: [DONE]\n\n", 0}, "after resume_window": {"data: second\n\n", 3 * time.Minute}} {
		t.Run(name, func(t *testing.T) {
			h, next := startStreaming(t)
			wallet := h.NewWallet()
			id, events := openStream(h, gatewaytest.EchoToolPath, h.NewPayment(wallet, gatewaytest.EchoToolPath), "Payment-Response", "")
			gatewaytest.RequireNoError(t, events.Close())
			waitUntilJoinable(h)
			next <- func(w http.ResponseWriter, _ *http.Request) { sendEvents(w, c.missed) }
			h.WaitForStatus(id, audit.Delivered)
			h.ExecWithTableLock(`UPDATE payments SET collector_until = collector_until - $1::interval`, c.idle)

			repeatID, events := openStream(h, gatewaytest.EchoToolPath, h.NewPayment(wallet, gatewaytest.EchoToolPath), "Payment-Response", "")
			gatewaytest.AssertEqual(t, "the repeat joined the first call", repeatID == id, false)
			next <- func(http.ResponseWriter, *http.Request) {}
			gatewaytest.AssertEqual(t, "remaining events", readToEnd(t, events), "")
			h.AssertSpent(wallet, 2*gatewaytest.Price)
		})
	}
}
