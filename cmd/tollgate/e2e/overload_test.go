package e2e_test

import (
	"strings"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func TestOverloadedGatewayConsumesNoPayment(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.MaxCalls = 2 })
	wallet, agent := h.NewWallet(), h.NewFundedAgent(h.NewWallet(), gatewaytest.ExpensiveToolPrice)
	finished := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	finished.IdempotencyKey = "a-key-that-fetches-the-result"
	h.Do(finished).AssertStatus(t, 200)
	late, deposit := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody), h.NewDepositRequest(agent, wallet, gatewaytest.Price)

	const hold = `{"hold":true}`
	running := []func() gatewaytest.Response{h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, hold))}
	<-h.Upstream.Blocked
	running = append(running, h.DoAsync(agent.NewPostRequest(gatewaytest.EchoToolPath, hold)))
	<-h.Upstream.Blocked

	for _, request := range []gatewaytest.Request{{Path: gatewaytest.EchoToolPath}, late, deposit, agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody), {Path: "/tools/get_pricing/call"}} {
		rejection := h.Do(request).AssertStatus(t, 503, "detail", "too many calls are under way", "reason", "")
		gatewaytest.AssertEqual(t, "Retry-After", rejection.Header.Get("Retry-After"), "2")
	}
	// That 503 means that nothing was charged, so a charged payment gets its claim's result instead.
	h.Do(finished).AssertStatus(t, 200)
	h.AssertRunCount(3)
	h.AssertSpent(wallet, 2*gatewaytest.Price)
	h.AssertAccountBalance(agent, gatewaytest.ExpensiveToolPrice-gatewaytest.Price)

	h.Upstream.Release()
	for _, response := range running {
		response().AssertStatus(t, 200)
	}
	h.Do(late).AssertStatus(t, 200)
	h.Do(deposit).AssertStatus(t, 200)
}

func TestOverloadedGatewayLimitsConcurrentClaimLookups(t *testing.T) {
	const maxOverloadLookups = 64
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.MaxCalls = 1 })
	wallet := h.NewWallet()
	late := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	running := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, `{"hold":true}`))
	<-h.Upstream.Blocked

	// The lock blocks every lookup, so the first response is that of the request above the limit.
	lock := gatewaytest.Must(h.DB.Begin(t.Context()))(t)
	defer func() { _ = lock.Rollback(t.Context()) }()
	gatewaytest.Must(lock.Exec(t.Context(), `LOCK TABLE payments`))(t)
	responses := make(chan gatewaytest.Response, maxOverloadLookups+1)
	for range maxOverloadLookups + 1 {
		go func() { responses <- h.Do(late) }()
	}
	first := (<-responses).AssertStatus(t, 503, "reason", "payment_status_unknown")
	gatewaytest.AssertEqual(t, "the rejection names max_calls as its cause", strings.HasPrefix(first.Field("detail"), "too many calls are under way"), true)
	gatewaytest.RequireNoError(t, lock.Rollback(t.Context()))
	for range maxOverloadLookups {
		(<-responses).AssertStatus(t, 503)
	}
	h.Do(late).AssertStatus(t, 503, "reason", "")
	h.Upstream.Release()
	running().AssertStatus(t, 200)
}
