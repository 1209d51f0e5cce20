package e2e_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/payment/client"
)

// withShortSettleTimeout makes settlement time out, and a crashed request's lease expire, after about a second.
func withShortSettleTimeout(h *gatewaytest.Harness) {
	h.Options.Settings.SettleTimeout = 10 * gatewaytest.PollInterval
}

// doAsyncUntilBroadcast is DoAsync for withShortSettleTimeout: it resends a request that timed out before its broadcast, which
// happens on a busy machine.
func doAsyncUntilBroadcast(h *gatewaytest.Harness, request gatewaytest.Request) func() gatewaytest.Response {
	replica, deadline := h.Replica, time.Now().Add(gatewaytest.WaitTimeout)
	response := make(chan gatewaytest.Response, 1)
	go func() {
		last := replica.Do(request)
		for strings.Contains(last.Body, "could not be sent to the chain in time") && time.Now().Before(deadline) {
			last = replica.Do(request)
		}
		response <- last
	}()
	return func() gatewaytest.Response { return <-response }
}

// expireLeases moves every lease and deadline two minutes into the past.
func expireLeases(h *gatewaytest.Harness) {
	h.T.Helper()
	h.ExecWithTableLock(`UPDATE payments SET lease_until = lease_until - interval '2 minutes', due_at = due_at - interval '2 minutes',
		collector_until = collector_until - interval '2 minutes'`)
}

func getOnlyPaymentID(h *gatewaytest.Harness) string {
	h.T.Helper()
	var id audit.PaymentID
	gatewaytest.RequireNoError(h.T, h.DB.QueryRow(context.Background(), `SELECT id FROM payments WHERE kind = 'call' AND tool = 'echo' AND state <> 'voided'`).Scan(&id))
	return id.String()
}

// abandonCall sends request, disconnects while its tool runs, and waits until the result is stored.
func abandonCall(h *gatewaytest.Harness, request gatewaytest.Request) {
	h.T.Helper()
	disconnectDuringRun(h, h.Replica, request)
	waitUntilJoinable(h)
	h.Upstream.Release()
	waitUntilResultStored(h)
}

func TestRetryWithTheSameIdempotencyKeyReturnsTheFirstResult(t *testing.T) {
	h := startHarness(t)
	second, wallet := h.StartReplica(), h.NewWallet()
	first := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	first.IdempotencyKey = testIdempotencyKey
	abandonCall(h, first)
	id := getOnlyPaymentID(h)

	retry := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, " "+blockingBody+"\n")
	retry.IdempotencyKey = testIdempotencyKey
	byExtension := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	byExtension.Payment.Identifier = testIdempotencyKey
	byV1 := gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: blockingBody, IdempotencyKey: testIdempotencyKey, Payment: h.NewPayment(wallet, gatewaytest.EchoToolPath).AsV1()}
	for _, request := range []gatewaytest.Request{retry, first, byExtension, byV1} {
		response := second.Do(request).AssertStatus(t, 200)
		gatewaytest.AssertEqual(t, "result", response.Body, blockingBody)
		gatewaytest.AssertEqual(t, "payment", response.PaymentID(), id)
	}
	h.AssertRunCount(1)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestIdempotencyKeyIsScopedToItsPayerAndRequest(t *testing.T) {
	h := startHarness(t)
	wallet, other := h.NewWallet(), h.NewWallet()
	keyed := func(wallet gatewaytest.Wallet, path, body string) gatewaytest.Request {
		request := h.NewPaidRequest(wallet, path, body)
		request.IdempotencyKey = testIdempotencyKey
		return request
	}
	first := h.Do(keyed(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(keyed(wallet, gatewaytest.EchoToolPath, `{"text":"other"}`)).AssertStatus(t, 409, "reason", "idempotency_conflict")
	h.Do(keyed(wallet, gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 409, "reason", "idempotency_conflict")

	forged := keyed(other, gatewaytest.EchoToolPath, helloBody)
	forged.Payment.From = wallet.Address
	h.Do(forged).AssertStatus(t, 402, "reason", "invalid_exact_evm_payload_signature")
	if h.Do(keyed(other, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200).PaymentID() == first.PaymentID() {
		t.Error("another payer got the first payer's result")
	}
	h.AssertRunCount(2)
	h.AssertSpent(wallet, gatewaytest.Price)
	h.AssertSpent(other, gatewaytest.Price)
}

func TestInvalidIdempotencyKeyIsRejected(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	request.IdempotencyKey = "short"
	h.Do(request).AssertStatus(t, 400)
	request.IdempotencyKey, request.Payment.Identifier = testIdempotencyKey, "another-key-that-is-long"
	h.Do(request).AssertStatus(t, 400)
	request.IdempotencyKey = ""
	h.Do(request).AssertStatus(t, 200)
	// An existing claim takes precedence over the invalid key.
	request.IdempotencyKey, request.Payment.Identifier = "short", ""
	h.Do(request).AssertStatus(t, 402, "reason", "replay", "payment_status", "delivered")
}

func TestRetryOfAFailedCallReturnsTheFirstFailure(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, `{"status":404}`)
	request.IdempotencyKey = testIdempotencyKey
	h.WaitForStatus(h.Do(request).AssertStatus(t, 500).PaymentID(), audit.Refunded)
	request.Payment = h.NewPayment(wallet, gatewaytest.EchoToolPath)
	h.Do(request).AssertStatus(t, 500, "payment_status", "refunded", "upstream_status", "404")
	h.AssertRunCount(1)
	h.AssertSpent(wallet, 0)
}

func TestStoredResultsExpire(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	request.IdempotencyKey = testIdempotencyKey
	h.Do(request).AssertStatus(t, 200)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	gatewaytest.AssertEqual(t, "stored results", h.QueryCount(`SELECT count(*) FROM results`), 1)

	gatewaytest.RequireNoError(t, h.Payments.PruneResults(t.Context(), time.Hour))
	h.Do(request).AssertStatus(t, 200)
	gatewaytest.RequireNoError(t, h.Payments.PruneResults(t.Context(), 0))
	request.Payment = h.NewPayment(wallet, gatewaytest.EchoToolPath)
	h.Do(request).AssertStatus(t, 410, "reason", "result_not_kept")
	h.AssertSpent(wallet, 2*gatewaytest.Price)
}

func TestDisconnectedCallerFetchesTheResultOnceWithItsMemo(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	abandonCall(h, request)

	// The signature is public on chain, and the memo is not.
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: blockingBody, Payment: new(*request.Payment).AsV1()}).AssertStatus(t, 409, "reason", "payment_in_progress")
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: helloBody, Payment: request.Payment}).AssertStatus(t, 409, "reason", "payment_in_progress")
	gatewaytest.AssertEqual(t, "result", h.Do(request).AssertStatus(t, 200).Body, blockingBody)
	h.Do(request).AssertStatus(t, 402, "reason", "replay")
	h.AssertRunCount(1)
}

func TestDuplicateOfARunningCallReturnsInProgress(t *testing.T) {
	h := startHarness(t)
	request := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, blockingBody)
	request.IdempotencyKey = testIdempotencyKey
	first := h.DoAsync(request)
	<-h.Upstream.Blocked
	gatewaytest.AssertEqual(t, "Retry-After", h.Do(request).AssertStatus(t, 409, "reason", "payment_in_progress").Header.Get("Retry-After"), "1")
	h.Upstream.Release()
	first().AssertStatus(t, 200)
}

func TestExistingClaimTakesPrecedenceOverEveryRejection(t *testing.T) {
	h := startHarness(t, withShortSettleTimeout)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	pauseMining(h)
	pending := doAsyncUntilBroadcast(h, request)().AssertStatus(t, 503, "reason", "settlement_pending")
	resumeMining(h)
	h.WaitForStatus(pending.Field("payment_id"), audit.Settled)

	// The payment and its challenge expire, Redis stops, the token is paused, and the price changes.
	gatewaytest.RequireNoError(t, h.Chain.AdvanceTime(2*time.Hour))
	gatewaytest.RequireNoError(t, h.Chain.SetPaused(t.Context(), true))
	h.GetToolDefinition("echo").Price *= 2
	h.Crash()
	h.Replica = gatewaytest.Must(h.TryStartReplica())(t)
	h.Redis.Stop()
	gatewaytest.AssertEqual(t, "result", retryUntilFinal(h, request).AssertStatus(t, 200).Body, helloBody)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestPendingPaymentIsResolvedAfterARestart(t *testing.T) {
	t.Parallel()
	pendingThenRestarted := func(h *gatewaytest.Harness, request gatewaytest.Request) (id string) {
		pauseMining(h)
		pending := doAsyncUntilBroadcast(h, request)().AssertStatus(h.T, 503, "reason", "settlement_pending")
		if len(pending.Field("transaction")) != 66 {
			h.T.Errorf("no transaction in %s", pending.Body)
		}
		h.Chain.DropPending()
		h.Restart()
		if again := h.Do(request); again.Status != 503 && again.Status != 409 {
			h.T.Fatalf("response while the payment may still be included: %d %s", again.Status, again.Body)
		}
		resumeMining(h)
		return pending.Field("payment_id")
	}
	t.Run("the caller resends", func(t *testing.T) {
		h := startHarness(t, withShortSettleTimeout)
		wallet := h.NewWallet()
		request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
		id := pendingThenRestarted(h, request)
		gatewaytest.AssertEqual(t, "payment", retryUntilFinal(h, request).AssertStatus(t, 200).PaymentID(), id)
		h.AssertSpent(wallet, gatewaytest.Price)
	})
	t.Run("the caller resends after resume_window", func(t *testing.T) {
		h := startHarness(t, withShortSettleTimeout, withShortResumeWindow)
		wallet := h.NewWallet()
		request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
		h.WaitForStatus(pendingThenRestarted(h, request), audit.Refunded)
		h.Do(request).AssertStatus(t, 500, "payment_status", "refunded")
		h.AssertRunCount(0)
		h.AssertSpent(wallet, 0)
	})
	t.Run("a v1 caller does not resend", func(t *testing.T) {
		h := startHarness(t, withShortSettleTimeout, withShortResumeWindow)
		wallet := h.NewWallet()
		h.WaitForStatus(pendingThenRestarted(h, gatewaytest.Request{Path: gatewaytest.EchoToolPath, Payment: h.NewPayment(wallet, gatewaytest.EchoToolPath).AsV1()}), audit.Refunded)
		h.AssertSpent(wallet, 0)
	})
	t.Run("the tool was removed", func(t *testing.T) {
		h := startHarness(t, withShortSettleTimeout)
		wallet := h.NewWallet()
		request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
		h.GetToolDefinition("echo").Name = "renamed"
		id := pendingThenRestarted(h, request)
		retryUntilFinal(h, request).AssertStatus(t, 500)
		h.WaitForStatus(id, audit.Refunded)
	})
}

// lossyTransport drops the first 200 response, and counts the 200 and 503 responses.
type lossyTransport struct{ resultCount, pendingCount atomic.Int64 }

func (l *lossyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusServiceUnavailable {
		l.pendingCount.Add(1)
	}
	if err == nil && response.StatusCode == http.StatusOK && l.resultCount.Add(1) == 1 {
		_ = response.Body.Close()
		return nil, io.ErrUnexpectedEOF
	}
	return response, err
}

func TestGoClientRetriesAutomatically(t *testing.T) {
	h := startHarness(t, withShortSettleTimeout)
	wallet, network := h.NewWallet(), &lossyTransport{}
	agent := &http.Client{Transport: &client.Transport{Signer: client.KeySigner(wallet.Key), MaxPrice: gatewaytest.Price, Now: h.Chain.Now, Base: network}}
	pauseMining(h)
	result := make(chan string, 1)
	go func() {
		response, err := agent.Post(h.URL+gatewaytest.EchoToolPath, "application/json", strings.NewReader(helloBody))
		if err != nil {
			result <- err.Error()
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		result <- string(body)
	}()
	gatewaytest.WaitUntil(t, "the client has received settlement_pending", func() bool { return network.pendingCount.Load() > 0 })
	resumeMining(h)
	gatewaytest.AssertEqual(t, "result", <-result, helloBody)
	gatewaytest.AssertEqual(t, "responses with the result", network.resultCount.Load(), 2)
	h.AssertRunCount(1)
	h.AssertSpent(wallet, gatewaytest.Price)
}
