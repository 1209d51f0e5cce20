package e2e_test

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

type trailEntry struct {
	Action, Operation, Transaction string
	PaymentID                      string `json:"payment_id"`
	Amount                         usdc.Amount
	Balance                        usdc.Amount `json:"balance_after"`
}

// readVerifiedTrail reads an agent's whole trail, oldest first, and asserts that each balance follows from the previous one.
func readVerifiedTrail(h *gatewaytest.Harness, agent gatewaytest.Agent) (entries []trailEntry) {
	h.T.Helper()
	for query := "?limit=70"; ; {
		var page struct {
			Entries []trailEntry
			Next    string `json:"next_cursor"`
		}
		gatewaytest.RequireNoError(h.T, json.Unmarshal([]byte(h.Do(agent.NewGetRequest("/v1/audit/trail"+query)).AssertStatus(h.T, 200, "agent_id", agent.ID).Body), &page))
		if entries, query = append(entries, page.Entries...), "?limit=70&cursor="+url.QueryEscape(page.Next); page.Next == "" {
			break
		}
	}
	slices.Reverse(entries)
	var balance usdc.Amount
	for _, entry := range entries {
		if entry.Action == "deposit" || entry.Action == "credit" {
			balance += entry.Amount
		} else {
			balance -= entry.Amount
		}
		gatewaytest.AssertEqual(h.T, "balance_after", entry.Balance, balance)
	}
	h.AssertAccountBalance(agent, balance)
	return entries
}

func formatTrailActions(entries []trailEntry) string {
	var actions []string
	for _, entry := range entries {
		actions = append(actions, strings.TrimSpace(entry.Action+" "+entry.Operation))
	}
	return strings.Join(actions, ", ")
}

func TestPrepaidCall(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	agent := h.NewFundedAgent(wallet, 21_000)
	sent := len(h.ListRelayReceipts())

	response := h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	gatewaytest.AssertEqual(t, "result", response.Body, helloBody)
	gatewaytest.AssertEqual(t, "x402 receipt", response.Header.Get(x402.HeaderReceipt), "")
	gatewaytest.AssertEqual(t, "payer header at the upstream", h.Upstream.Runs()[0].Payer, agent.ID)
	h.Get("/v1/payments/"+response.PaymentID()).AssertStatus(t, 200, "status", "delivered", "payer", agent.ID, "amount", "0.01", "transaction", "null")

	failed := h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, failingBody))
	failed.AssertStatus(t, 500, "error", "Tool execution failed", "payment_status", "refunded", "tool", "echo", "payment_id", failed.PaymentID())
	h.AssertAccountBalance(agent, 11_000)
	h.Do(agent.NewPostRequest("/v1/tools/call", `{"tool_name":"echo"}`)).AssertStatus(t, 200, "result", "{}")

	gatewaytest.AssertEqual(t, "400", h.Do(agent.NewPostRequest(sizeToolPath, "")).AssertStatus(t, 400).Body, `{"detail":"Missing required argument: equity"}`)
	gatewaytest.AssertEqual(t, "404", h.Do(agent.NewPostRequest("/tools/x/call", "")).AssertStatus(t, 404).Body, `{"detail":"Tool 'x' not found"}`)
	const trade = `{"equity":"100000","entry_price":"185.50","stop_price":"180.00","direction":"long"}`
	short := h.Do(agent.NewPostRequest(sizeToolPath, trade)).AssertStatus(t, 402, "detail", "Insufficient balance. Required: $0.003, Available: $0.001")
	gatewaytest.AssertEqual(t, "the challenge's price", decodeChallenge(t, short).Accepts[0].Amount, "3000")
	h.Do(gatewaytest.Agent{APIKey: "nonsense"}.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 401)
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Header: map[string]string{"Authorization": "Bearer a-proxy's-token"}}).AssertStatus(t, 402, "reason", "payment_required")
	h.Do(agent.NewGetRequest(gatewaytest.EchoToolPath)).AssertStatus(t, 402, "reason", "payment_required")
	gatewaytest.AssertEqual(t, "transactions", len(h.ListRelayReceipts()), sent)

	// With both credentials, the x402 payment is used.
	both := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	both.APIKey = agent.APIKey
	h.Do(both).AssertStatus(t, 200)

	gatewaytest.AssertEqual(t, "trail", formatTrailActions(readVerifiedTrail(h, agent)), "deposit, consumption echo, consumption echo, credit echo, consumption echo")
	h.Do(agent.NewGetRequest("/v1/audit/trail")).AssertStatus(t, 200, "total_calls", "2", "total_spend", "0.02")
	h.Do(agent.NewGetRequest("/v1/billing/usage")).AssertStatus(t, 200, "usage", `[{"operation":"echo","count":2,"total_cost":"0.02"}]`)
	h.Do(agent.NewGetRequest("/v1/audit/compliance-check")).AssertStatus(t, 200, "is_clean", "true", "total_calls", "2")
	gatewaytest.AssertEqual(t, "another agent's trail", len(readVerifiedTrail(h, h.RegisterAgent())), 0)
	gatewaytest.AssertEqual(t, "owed", h.Reconcile().Owed, 1_000)
}

func TestPrepaidCallsNeedOnlyTheDatabase(t *testing.T) {
	h := startHarness(t)
	agent := h.NewFundedAgent(h.NewWallet(), gatewaytest.Price)
	h.WaitUntilIdle()
	h.Redis.Stop()
	h.NodeProxy.Intercept((*gatewaytest.RPC).Drop)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 402, "detail", "Insufficient balance. Required: $0.01, Available: $0.00")
	h.Database.Disconnect()
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 503)
}

func TestConcurrentPrepaidCallsDoNotExceedTheBalanceOrKeyLimits(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		funds     usdc.Amount
		limits    string
		rejection int
	}{
		"balance":     {100 * gatewaytest.Price, `{}`, 402},
		"max_spend":   {300 * gatewaytest.Price, `{"max_spend":"1.00"}`, 403},
		"daily_limit": {300 * gatewaytest.Price, `{"daily_limit":"1.009999"}`, 403},
	} {
		t.Run(name, func(t *testing.T) {
			h := startHarness(t)
			second := h.StartReplica()
			owner := h.NewFundedAgent(h.NewWallets(1, c.funds)[0], c.funds)
			gatewaytest.AvoidMidnight()
			responses := doConcurrently(slices.Repeat([]gatewaytest.Request{h.NewLimitedKey(owner, c.limits).NewPostRequest(gatewaytest.EchoToolPath, helloBody)}, 500), h.Replica, second)
			gatewaytest.AssertEqual(t, "results", countStatus(responses, 200), 100)
			gatewaytest.AssertEqual(t, "rejections", countStatus(responses, c.rejection), 400)
			h.AssertRunCount(100)
			gatewaytest.AssertEqual(t, "entries", len(readVerifiedTrail(h, owner)), 101)
			h.AssertAccountBalance(owner, c.funds-100*gatewaytest.Price)
		})
	}
}

func TestPrepaidRetries(t *testing.T) {
	h := startHarness(t)
	second, wallet := h.StartReplica(), h.NewWallet()
	agent, other := h.NewFundedAgent(wallet, gatewaytest.Price), h.NewFundedAgent(wallet, gatewaytest.Price)
	request := agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)
	request.IdempotencyKey = testIdempotencyKey
	responses := doConcurrently(slices.Repeat([]gatewaytest.Request{request}, 40), h.Replica, second)
	gatewaytest.AssertEqual(t, "responses with status 200 or 409", countStatus(responses, 200)+countStatus(responses, 409), 40)
	h.AssertRunCount(1)

	// The balance is zero, and the stored response is still returned.
	first := second.Do(request).AssertStatus(t, 200)
	request.Body = "{"
	h.Do(request).AssertStatus(t, 409, "reason", "idempotency_conflict")
	request.Body, request.APIKey = helloBody, other.APIKey
	if h.Do(request).AssertStatus(t, 200).PaymentID() == first.PaymentID() {
		t.Error("another agent got the first agent's result")
	}
	request.IdempotencyKey = "short"
	h.Do(request).AssertStatus(t, 400)
}

func TestCrashDuringAPrepaidCallRefundsIt(t *testing.T) {
	h := startHarness(t)
	owner := h.NewFundedAgent(h.NewWallet(), 2*gatewaytest.Price)
	request := h.NewLimitedKey(owner, `{"max_spend":"0.01"}`).NewPostRequest(gatewaytest.EchoToolPath, blockingBody)
	request.IdempotencyKey = testIdempotencyKey
	h.DoAsync(request)
	<-h.Upstream.Blocked
	h.Restart()
	expireLeases(h)
	h.WaitForStatus(h.Upstream.Runs()[0].PaymentID, audit.Refunded)
	h.AssertAccountBalance(owner, 2*gatewaytest.Price)
	h.Do(request).AssertStatus(t, 500, "payment_status", "refunded")
	request.IdempotencyKey, request.Body = "", helloBody
	h.Do(request).AssertStatus(t, 200)
}

func TestReconciliationDetectsABalanceThatDiffersFromItsEntries(t *testing.T) {
	h := startHarness(t)
	h.ExpectDiscrepancies = true
	agent := h.NewFundedAgent(h.NewWallet(), 2*gatewaytest.Price)
	gatewaytest.Must(h.DB.Exec(t.Context(), `UPDATE accounts SET balance = balance + 1`))(t)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	assertDiscrepancies(h, "wrong_balance")
	if check := h.Do(agent.NewGetRequest("/v1/audit/compliance-check")).AssertStatus(t, 200, "is_clean", "false"); !strings.Contains(check.Body, "critical") {
		t.Errorf("flags: %s", check.Body)
	}
}
