package e2e_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// progressSQL returns a text that changes with every commit that advances a payment, a refund or a transaction.
const progressSQL = `SELECT concat(
	(SELECT string_agg(concat_ws(' ', kind, state, CASE WHEN slot_id <> 0 THEN 'journaled' END, CASE WHEN started THEN 'started' END), ', ' ORDER BY kind, id) FROM payments),
	'; ', (SELECT count(*) FROM gas_entries), ' gas entries')`

// crashPoint isolates a replica right after its nth external side effect, before the replica sees the acknowledgement.
type crashPoint struct {
	replica   *gatewaytest.Replica
	mu        sync.Mutex
	remaining int
	last      string
	// triggeredBy describes the effect at which the replica was isolated. It is empty until then.
	triggeredBy string
}

func (w *crashPoint) recordEffect(name string) {
	if w.remaining--; w.remaining == 0 {
		w.triggeredBy = name
		w.replica.Isolate()
	}
}

func (w *crashPoint) getTrigger() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.triggeredBy
}

func setCrashPoint(h *gatewaytest.Harness, nth int) *crashPoint {
	w := &crashPoint{replica: h.Replica, remaining: nth}
	gatewaytest.RequireNoError(h.T, h.DB.QueryRow(context.Background(), progressSQL).Scan(&w.last))
	h.Database.BeforeReply(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		var now string
		if w.triggeredBy == "" && h.DB.QueryRow(context.Background(), progressSQL).Scan(&now) == nil && now != w.last {
			w.last = now
			w.recordEffect("the commit of " + now)
		}
	})
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if call.Method == "eth_sendRawTransaction" {
			call.Forward()
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.recordEffect("a broadcast"); w.triggeredBy != "" {
				call.Drop()
			}
		}
	})
	h.Upstream.OnRun(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.recordEffect("the tool's run")
	})
	return w
}

func TestPaymentIsRecoveredAfterACrashAtEachStep(t *testing.T) {
	t.Parallel()
	for _, scenario := range []struct {
		name, body string
		// The effects are: claim, journal, broadcast, gas entry, settlement with start, run and outcome, then the refund's
		// insert, journal, broadcast, gas entry and settlement. A gas entry may be observed together with an adjacent commit.
		effects, minEffects int
	}{{"delivered", helloBody, 7, 6}, {"refunded", failingBody, 12, 10}} {
		for nth := 1; nth <= scenario.effects; nth++ {
			for _, retries := range []bool{true, false} {
				t.Run(fmt.Sprintf("%s/effect %d/caller retries %t", scenario.name, nth, retries), func(t *testing.T) {
					h := startHarness(t, func(h *gatewaytest.Harness) {
						if !retries {
							h.Options.Settings.ResumeWindow = gatewaytest.PollInterval
						}
					})
					if stoppedAt := crashAndRecover(h, scenario.body, nth, retries); stoppedAt == "" && nth <= scenario.minEffects {
						t.Errorf("the payment had fewer than %d effects", nth)
					} else {
						t.Log("stopped after", stoppedAt)
					}
				})
			}
		}
	}
}

func crashAndRecover(h *gatewaytest.Harness, body string, nth int, retries bool) (stoppedAt string) {
	t, wallet := h.T, h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, body)
	request.IdempotencyKey = testIdempotencyKey
	h.WaitUntilIdle()
	crash := setCrashPoint(h, nth)
	response := h.DoAsync(request)
	gatewaytest.WaitUntil(t, "the crash point is reached or the payment is final", func() bool {
		return crash.getTrigger() != "" || h.QueryCount(`SELECT count(*) FROM payments WHERE state IN ('delivered', 'refunded')
			AND NOT EXISTS (SELECT FROM relay_slots WHERE closed_at IS NULL)`) == 1
	})
	h.Restart()
	expireLeases(h)
	first := response()
	if first.Status == 402 {
		t.Fatalf("the interrupted request got a 402: %s", first.Body)
	}

	var last gatewaytest.Response
	if retries {
		last = retryUntilFinal(h, request)
		if last.Status != 500 && (last.Status != 200 || body == failingBody) {
			t.Fatalf("the retry got %d %s", last.Status, last.Body)
		}
	}
	h.WaitUntilIdle()
	runs, charged := len(h.Upstream.Runs()), usdc.Amount(0)
	if h.QueryCount(`SELECT count(*) FROM payments WHERE state = 'delivered'`) == 1 {
		charged = gatewaytest.Price
		gatewaytest.AssertEqual(t, "tool runs of a charged call", runs, 1)
		gatewaytest.AssertEqual(t, "body of a charged call", body, helloBody)
		gatewaytest.AssertEqual(t, "a charged call's result was received", first.Status == 200 || last.Status == 200, true)
	}
	h.AssertSpent(wallet, charged)
	gatewaytest.AssertEqual(t, "received", h.GetBalance(h.PayTo()), charged)
	if retries {
		gatewaytest.AssertEqual(t, "charged if and only if the retry got the result", charged > 0, last.Status == 200)
	}
	return crash.getTrigger()
}

func TestLostCommitAcknowledgementsAreRetriedIdempotently(t *testing.T) {
	h := startHarness(t, withShortSettleTimeout)
	wallet := h.NewWallet()
	var mu sync.Mutex
	var last string
	h.Database.BeforeReply(func() {
		mu.Lock()
		defer mu.Unlock()
		var now string
		if h.DB.QueryRow(context.Background(), progressSQL).Scan(&now) == nil && now != last {
			last = now
			h.Database.Disconnect()
			h.Database.Reconnect()
		}
	})
	for _, c := range []struct {
		body   string
		status int
	}{{helloBody, 200}, {failingBody, 500}} {
		h.WaitUntilIdle()
		h.WaitUntilReady(true)
		retryUntilFinal(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, c.body)).AssertStatus(t, c.status)
	}
	h.WaitUntilIdle()
	h.AssertRunCount(2)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestSuspendedReplicaDoesNotDeliverARefundedCall(t *testing.T) {
	t.Parallel()
	// A commit that stalls for six seconds exceeds its timeout, which leaves the request no time to retry it.
	for name, stall := range map[string]time.Duration{"in the tool": 0, "in the last commit": 6 * time.Second} {
		t.Run(name, func(t *testing.T) {
			h := startHarness(t, func(h *gatewaytest.Harness) { h.GetToolDefinition("echo").Timeout = gatewaytest.WaitTimeout })
			wallet := h.NewWallet()
			response := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody))
			<-h.Upstream.Blocked
			waitUntilCount(h, "the running call is joinable", 1, `SELECT count(*) FROM payments WHERE collector_until IS NOT NULL`)
			expireLeases(h)
			h.WaitForStatus(getOnlyPaymentID(h), audit.Refunded)
			h.WaitUntilIdle()
			// A real suspension lasts until the lease has expired, which is longer than the lease's margin.
			time.Sleep(12 * gatewaytest.PollInterval)
			resume := time.Now().Add(stall)
			h.Database.BeforeReply(func() { time.Sleep(time.Until(resume)) })
			h.Upstream.Release()
			response().AssertStatus(t, 500, "payment_status", "refunded")
			h.AssertSpent(wallet, 0)
		})
	}
}

func TestSuspendedReplicaCannotSubmitAReleasedClaim(t *testing.T) {
	h := startHarness(t)
	h.StartReplica()
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	resume := make(chan struct{})
	h.NodeProxy.Intercept(func(*gatewaytest.RPC) { <-resume })
	response := h.DoAsync(request)
	gatewaytest.WaitUntil(t, "the payment is claimed", func() bool { return h.QueryCount(`SELECT count(*) FROM payments`) == 1 })
	h.ExecWithTableLock(`UPDATE payments SET lease_until = now(), due_at = now()`)
	gatewaytest.WaitUntil(t, "the claim is deleted", func() bool { return h.QueryCount(`SELECT count(*) FROM payments`) == 0 })
	close(resume)
	response().AssertStatus(t, 503, "reason", "")
	gatewaytest.AssertEqual(t, "transactions", len(h.ListRelayReceipts()), 0)
}

func TestJournaledTransactionOfACrashedReplicaIsBroadcastByAnother(t *testing.T) {
	h := startHarness(t)
	survivor, wallet := h.StartReplica(), h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	h.WaitUntilIdle()
	crash := setCrashPoint(h, 2)
	h.DoAsync(request)
	gatewaytest.WaitUntil(t, "the transaction is journaled", func() bool { return crash.getTrigger() != "" })
	h.Crash()
	h.Replica = survivor
	h.WaitForStatus(getOnlyPaymentID(h), audit.Settled)

	// The crashed request's lease blocks the retry until it expires.
	h.Do(request).AssertStatus(t, 409, "reason", "payment_in_progress")
	h.ExecWithTableLock(`UPDATE payments SET lease_until = now()`)
	h.Do(request).AssertStatus(t, 200)
	h.AssertSpent(wallet, gatewaytest.Price)
}
