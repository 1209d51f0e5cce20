package e2e_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func countWithdrawals(h *gatewaytest.Harness) int {
	return h.QueryCount(`SELECT count(*) FROM payments WHERE kind = 'withdrawal'`)
}

func signInAndWithdraw(h *gatewaytest.Harness, wallet gatewaytest.Wallet, amount usdc.Amount) gatewaytest.Response {
	return h.DoWithSignIn(wallet, gatewaytest.Request{Path: withdrawPath, Body: formatAmountBody(amount)})
}

func spendTenCents(h *gatewaytest.Harness, agent gatewaytest.Agent) {
	for range tenCents / gatewaytest.ExpensiveToolPrice {
		h.Do(agent.NewPostRequest(gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(h.T, 200)
	}
}

func TestWithdrawalResentWithItsIdempotencyKeyIsSentOnce(t *testing.T) {
	h := startHarness(t)
	wallet, second := h.NewWallet(), h.StartReplica()
	agent, other := h.NewFundedAgent(wallet, 9*tenCents), h.NewFundedAgent(h.NewWallet(), 5*tenCents)
	request := agent.NewPostRequest(withdrawPath, formatAmountBody(4*tenCents))
	request.IdempotencyKey = testIdempotencyKey
	responses := doConcurrently(slices.Repeat([]gatewaytest.Request{request}, 8), h.Replica, second)
	h.WaitUntilIdle()
	// A repeated request makes no RPC call.
	h.NodeProxy.Intercept((*gatewaytest.RPC).Drop)
	responses = append(responses, h.Do(request))
	h.NodeProxy.Intercept(nil)
	for _, response := range responses {
		gatewaytest.AssertEqual(t, "response body", response.AssertStatus(t, 202).Body, responses[0].Body)
	}
	h.AssertAccountBalance(agent, 5*tenCents)
	h.AssertSpent(wallet, 5*tenCents)

	changed := request
	changed.Body = formatAmountBody(tenCents)
	h.Do(changed).AssertStatus(t, 409, "reason", "idempotency_conflict")
	changed.Body = `{"amount":"0.40","wallet":"` + wallet.Address.Hex() + `"}`
	h.Do(changed).AssertStatus(t, 409, "reason", "idempotency_conflict")
	changed.IdempotencyKey = "short"
	h.Do(changed).AssertStatus(t, 400)
	gatewaytest.AssertEqual(t, "withdrawals", countWithdrawals(h), 1)

	request.APIKey = other.APIKey
	h.Do(request).AssertStatus(t, 202, "agent_id", other.ID)
	h.AssertAccountBalance(other, tenCents)
}

func TestSignedInWithdrawalResentWithItsIdempotencyKeyIsSentOnce(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	agent := h.NewFundedAgent(wallet, 4*tenCents)
	// A rejected request does not consume the idempotency key.
	h.DoWithSignIn(wallet, gatewaytest.Request{Path: withdrawPath, Body: formatAmountBody(5 * tenCents), IdempotencyKey: testIdempotencyKey}).AssertStatus(t, 400)
	request := gatewaytest.Request{Path: withdrawPath, Body: formatAmountBody(4 * tenCents), IdempotencyKey: testIdempotencyKey}
	signed := make([]gatewaytest.Request, 4)
	for i := range signed {
		signed[i] = h.Do(request).NewSignIn(t, wallet).AttachTo(t, request)
	}
	responses := doConcurrently(signed, h.Replica)
	h.WaitUntilIdle()
	// With a second funded agent, a new request with the same body would be rejected.
	h.NewFundedAgent(wallet, tenCents)
	for _, response := range append(responses, h.DoWithSignIn(wallet, request)) {
		gatewaytest.AssertEqual(t, "response body", response.AssertStatus(t, 202, "agent_id", agent.ID).Body, responses[0].Body)
	}
	gatewaytest.AssertEqual(t, "withdrawals", countWithdrawals(h), 1)
	request.Body = formatAmountBody(tenCents)
	h.DoWithSignIn(wallet, request).AssertStatus(t, 409, "reason", "idempotency_conflict")
}

func TestSignedInWalletWithdrawsOnlyItsOwnUnspentDeposits(t *testing.T) {
	t.Parallel()
	for name, scenario := range map[string]struct {
		steps       []string
		ownerAmount usdc.Amount
	}{
		"spent before the owner's deposit": {[]string{"guest", "spend", "owner"}, 10 * tenCents},
		"deposited after the owner":        {[]string{"owner", "guest", "spend"}, 9 * tenCents},
		"spent after the owner's deposit":  {[]string{"guest", "owner", "spend"}, 9 * tenCents},
	} {
		t.Run(name, func(t *testing.T) {
			h := startHarness(t)
			coFunder, owner, agent := h.NewWallet(), h.NewWallet(), h.RegisterAgent()
			for _, step := range scenario.steps {
				switch step {
				case "guest":
					h.Do(h.NewDepositRequest(agent, coFunder, tenCents)).AssertStatus(t, 200)
				case "owner":
					h.Do(h.NewDepositRequest(agent, owner, 10*tenCents)).AssertStatus(t, 200)
				default:
					spendTenCents(h, agent)
				}
			}
			signInAndWithdraw(h, coFunder, tenCents).AssertStatus(t, 400, "detail", "Insufficient balance. Required: $0.10, Available: $0.00")
			signInAndWithdraw(h, coFunder, 9990*tenCents).AssertStatus(t, 400, "detail", "Insufficient balance. Required: $999.00, Available: $0.00")

			h.Do(h.NewDepositRequest(agent, coFunder, 2*tenCents)).AssertStatus(t, 200)
			h.Do(agent.NewPostRequest(gatewaytest.ExpensiveToolPath, failingBody)).AssertStatus(t, 500)
			signInAndWithdraw(h, coFunder, 3*tenCents).AssertStatus(t, 400, "detail", "Insufficient balance. Required: $0.30, Available: $0.20")
			signInAndWithdraw(h, coFunder, 2*tenCents).AssertStatus(t, 202)
			signInAndWithdraw(h, coFunder, tenCents).AssertStatus(t, 400)
			signInAndWithdraw(h, owner, scenario.ownerAmount).AssertStatus(t, 202)
			h.WaitUntilIdle()
			h.AssertSpent(coFunder, tenCents)
			h.AssertAccountBalance(agent, 10*tenCents-scenario.ownerAmount)
		})
	}
}

func TestConcurrentWithdrawalsAreLimitedByTheBalance(t *testing.T) {
	t.Parallel()
	for name, scenario := range map[string]struct {
		confirmations uint64
		amount        usdc.Amount
		status        int
	}{
		"first is confirmed, balance suffices":   {1, 2 * tenCents, 202},
		"first is confirmed, balance is too low": {1, 3 * tenCents, 400},
		"first is unconfirmed":                   {3, 2 * tenCents, 202},
	} {
		t.Run(name, func(t *testing.T) {
			h := startHarness(t)
			wallet := h.NewWallet()
			agent := h.NewFundedAgent(wallet, 5*tenCents)
			h.WaitUntilIdle()
			h.Options.Settings.Confirmations = scenario.confirmations
			slow := h.StartReplica()
			// The slow replica reads the next sequence number, and looks up its nonce only after the other has used it.
			const minLookupBytes = 2000
			blocked, release := make(chan struct{}), make(chan struct{})
			signalBlocked := sync.OnceFunc(func() { close(blocked) })
			slow.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
				if call.Method == "eth_call" && len(call.Params[0]) > minLookupBytes {
					signalBlocked()
					<-release
				}
			})
			getResponse := slow.DoAsync(agent.NewPostRequest(withdrawPath, formatAmountBody(scenario.amount)))
			<-blocked
			h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(3*tenCents))).AssertStatus(t, 202)
			gatewaytest.WaitUntil(t, "the first withdrawal is mined", func() bool { return h.GetBalance(wallet.Address) == gatewaytest.InitialBalance-2*tenCents })
			close(release)
			getResponse().AssertStatus(t, scenario.status)
		})
	}
}
