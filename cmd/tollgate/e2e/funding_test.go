package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

const (
	depositPath  = "/v1/billing/deposit"
	withdrawPath = "/v1/billing/withdraw"
	tenCents     = usdc.Amount(100_000)
)

func formatAmountBody(amount usdc.Amount) string { return `{"amount":"` + amount.String() + `"}` }

func TestDepositIsCreditedOnceAndToItsOwnAccount(t *testing.T) {
	h := startHarness(t)
	wallet, agent, other := h.NewWallet(), h.RegisterAgent(), h.RegisterAgent()
	h.Do(gatewaytest.Request{Path: depositPath, Body: formatAmountBody(tenCents)}).AssertStatus(t, 401)
	for _, bad := range []string{``, `{"amount":"0.009999"}`, `{"amount":"-1"}`, `{"amount":"0.0100001"}`, `{"amount":true}`} {
		if detail := h.Do(agent.NewPostRequest(depositPath, bad)).AssertStatus(t, 400).Field("detail"); !strings.Contains(detail, "amount") {
			t.Errorf("%s: %s", bad, detail)
		}
	}

	request := h.NewDepositRequest(agent, wallet, tenCents)
	stolen := request
	stolen.APIKey = other.APIKey
	h.Do(stolen).AssertStatus(t, 402, "reason", "memo_mismatch")
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Payment: request.Payment}).AssertStatus(t, 402, "reason", "memo_mismatch")

	// The signed value is credited, whatever amount the body has.
	request.Body = formatAmountBody(9 * tenCents)
	responses := doConcurrently(slices.Repeat([]gatewaytest.Request{request}, 10), h.Replica)
	gatewaytest.AssertEqual(t, "credits", countStatus(responses, 200), 1)
	h.Do(request).AssertStatus(t, 402, "reason", "replay")
	stolen.Payment = new(*request.Payment).AsV1()
	h.Do(stolen).AssertStatus(t, 402, "reason", "replay")
	h.AssertAccountBalance(agent, tenCents)
	h.AssertAccountBalance(other, 0)

	v1 := h.NewDepositRequest(agent, wallet, tenCents)
	v1.Payment.AsV1()
	v1.IdempotencyKey = testIdempotencyKey
	first := h.Do(v1).AssertStatus(t, 200, "balance", "0.20", "is_low", "false")
	v1.Payment = h.NewDepositRequest(agent, wallet, tenCents).Payment
	h.Do(v1).AssertStatus(t, 200, "balance", "0.20", "payment_id", first.PaymentID())
	h.AssertSpent(wallet, 2*tenCents)
	if entry := readVerifiedTrail(h, agent)[1]; entry.PaymentID != first.PaymentID() || len(entry.Transaction) != 66 {
		t.Errorf("the deposit's entry is %+v", entry)
	}
}

func TestOnlyConfirmedDepositsAreCredited(t *testing.T) {
	h := startHarness(t, withShortSettleTimeout, withThreeConfirmations)
	wallet, agent := h.NewWallet(), h.RegisterAgent()
	h.WaitUntilIdle()
	reorged := h.NewDepositRequest(agent, wallet, 2*tenCents)
	id := retryUntilFinal(h, reorged).AssertStatus(t, 202, "balance", "0.00", "status", "settled").PaymentID()
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 402)
	reorgWhileDisconnected(h, func() {
		gatewaytest.RequireNoError(t, h.Chain.CancelAuthorization(t.Context(), wallet.Key, reorged.Payment.Nonce))
	})
	h.WaitUntilIdle()
	h.WaitForStatus(id, audit.Reversed)

	// The gateway crashes before this deposit is confirmed.
	h.WaitUntilReady(true)
	retryUntilFinal(h, h.NewDepositRequest(agent, wallet, tenCents)).AssertStatus(t, 202)
	h.Restart()
	h.WaitUntilIdle()
	h.AssertAccountBalance(agent, tenCents)
}

func TestWithdrawalsAreSentOnlyToDepositors(t *testing.T) {
	h := startHarness(t)
	first, second, thirdParty := h.NewWallet(), h.NewWallet(), h.NewWallet()
	agent := h.NewFundedAgent(first, 3*tenCents)
	h.Do(h.NewDepositRequest(agent, second, 2*tenCents)).AssertStatus(t, 200)
	h.Do(h.NewDepositRequest(agent, thirdParty, gatewaytest.Price)).AssertStatus(t, 200)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	withdraw := func(body string) gatewaytest.Response { return h.Do(agent.NewPostRequest(withdrawPath, body)) }

	withdraw(formatAmountBody(5*tenCents+1)).AssertStatus(t, 400, "detail", "Insufficient balance. Required: $0.500001, Available: $0.50")
	withdraw(`{"amount":"0.10","wallet":"`+thirdParty.Address.Hex()+`"}`).AssertStatus(t, 400)
	withdraw(`{"amount":"0.10","wallet":"`+h.Chain.Admin.Hex()+`"}`).AssertStatus(t, 400)
	withdraw(`{"amount":"0.10","to":"`+thirdParty.Address.Hex()+`"}`).AssertStatus(t, 400)
	for _, tiny := range []usdc.Amount{0, 1, tenCents - 1} {
		withdraw(formatAmountBody(tiny)).AssertStatus(t, 400)
	}

	id := withdraw(formatAmountBody(5*tenCents-7)).AssertStatus(t, 202).Field("payment_id")
	h.AssertAccountBalance(agent, 7)
	h.WaitForStatus(id, audit.Settled).AssertStatus(t, 200, "kind", "withdrawal", "amount", "0.30")
	h.WaitUntilIdle()
	h.AssertSpent(first, 0)
	h.AssertSpent(second, 7)
	// The whole remaining balance can be withdrawn, even below the minimum.
	withdraw(`{"amount":"0.000007","wallet":"`+second.Address.Hex()+`"}`).AssertStatus(t, 202)
	h.WaitUntilIdle()
	h.AssertSpent(second, 0)
	h.AssertSpent(thirdParty, gatewaytest.Price)
	gatewaytest.AssertEqual(t, "trail", formatTrailActions(readVerifiedTrail(h, agent)), "deposit, deposit, deposit, consumption echo, withdrawal, withdrawal, withdrawal")
}

func TestConcurrentWithdrawalsAndCallsCannotOverdraw(t *testing.T) {
	h := startHarness(t)
	second, wallet := h.StartReplica(), h.NewWallet()
	agent := h.NewFundedAgent(wallet, 5*tenCents)
	requests := slices.Repeat([]gatewaytest.Request{agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents)), agent.NewPostRequest(gatewaytest.ExpensiveToolPath, helloBody), agent.NewPostRequest(gatewaytest.ExpensiveToolPath, helloBody)}, 8)
	responses := doConcurrently(requests, h.Replica, second)
	h.WaitUntilIdle()
	withdrawn, spent := usdc.Amount(countStatus(responses, 202))*tenCents, usdc.Amount(countStatus(responses, 200))*gatewaytest.ExpensiveToolPrice
	h.AssertAccountBalance(agent, 5*tenCents-withdrawn-spent)
	h.AssertSpent(wallet, 5*tenCents-withdrawn)
	readVerifiedTrail(h, agent)
}

func TestWithdrawalsPerDayAreLimited(t *testing.T) {
	h := startHarness(t)
	agent := h.NewFundedAgent(h.NewWallets(1, 11*tenCents)[0], 11*tenCents)
	for range 10 {
		h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents))).AssertStatus(t, 202)
	}
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents))).AssertStatus(t, 429)

	other := h.NewWallet()
	h.Do(h.NewDepositRequest(agent, other, 2*tenCents)).AssertStatus(t, 200)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents))).AssertStatus(t, 202)
}

func TestDepositorWithdrawsWithoutAnAPIKey(t *testing.T) {
	h := startHarness(t)
	wallet, coFunder := h.NewWallet(), h.NewWallet()
	agent := h.NewFundedAgent(wallet, tenCents)
	h.Do(h.NewDepositRequest(agent, coFunder, 5*tenCents)).AssertStatus(t, 200)
	request := gatewaytest.Request{Path: withdrawPath, Body: formatAmountBody(2 * tenCents)}
	h.DoWithSignIn(h.Chain.NewKeyWallet(), request).AssertStatus(t, 403)
	h.DoWithSignIn(wallet, request).AssertStatus(t, 400)

	h.NewFundedAgent(wallet, tenCents)
	request.Body = formatAmountBody(tenCents)
	if detail := h.DoWithSignIn(wallet, request).AssertStatus(t, 400).Field("detail"); !strings.Contains(detail, agent.ID) {
		t.Errorf("detail: %s", detail)
	}
	request.Body = `{"amount":"0.10","agent_id":"` + agent.ID + `"}`
	h.DoWithSignIn(wallet, request).AssertStatus(t, 202)
	h.WaitUntilIdle()
	h.AssertSpent(wallet, tenCents)
	h.AssertAccountBalance(agent, 5*tenCents)
}

func TestRandomTrafficPreservesLedgerInvariants(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.MinWithdrawal = 1 })
			random, wallets := rand.New(rand.NewPCG(seed, 0)), h.NewWallets(3, 100*gatewaytest.InitialBalance)
			type model struct {
				gatewaytest.Agent
				balance      usdc.Amount
				withdrawable [3]usdc.Amount
				sent         [3]int
			}
			agents := []*model{{Agent: h.RegisterAgent()}, {Agent: h.RegisterAgent()}}
			for range 120 {
				agent, w := agents[random.IntN(len(agents))], random.IntN(len(wallets))
				amount := gatewaytest.Price + usdc.Amount(random.IntN(int(tenCents)))
				switch step := random.IntN(10); {
				case step < 2:
					agent.balance, agent.withdrawable[w] = agent.balance+amount, agent.withdrawable[w]+amount
					h.Do(h.NewDepositRequest(agent.Agent, wallets[w], amount)).AssertStatus(t, 200, "balance", agent.balance.String())
				case step < 4:
					expected := 202
					if amount > min(agent.balance, agent.withdrawable[w]) {
						expected = 400
					} else if agent.sent[w] == 10 {
						expected = 429
					} else {
						agent.balance, agent.withdrawable[w], agent.sent[w] = agent.balance-amount, agent.withdrawable[w]-amount, agent.sent[w]+1
					}
					h.Do(agent.NewPostRequest(withdrawPath, fmt.Sprintf(`{"amount":%s,"wallet":"%s"}`, amount, wallets[w].Address))).AssertStatus(t, expected)
				case agent.balance < gatewaytest.Price:
					h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 402)
				case step < 6:
					h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, `{"status":404}`)).AssertStatus(t, 500)
				default:
					agent.balance -= gatewaytest.Price
					h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
				}
			}
			h.WaitUntilIdle()
			for w, wallet := range wallets {
				gatewaytest.AssertEqual(t, "net amount deposited", 100*gatewaytest.InitialBalance-h.GetBalance(wallet.Address), agents[0].withdrawable[w]+agents[1].withdrawable[w])
			}
			for _, agent := range agents {
				readVerifiedTrail(h, agent.Agent)
				h.AssertAccountBalance(agent.Agent, agent.balance)
			}
			gatewaytest.AssertEqual(t, "owed", h.Reconcile().Owed, agents[0].balance+agents[1].balance)
		})
	}
}
