package e2e_test

import (
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/payment/operator"
	"github.com/tollgate/tollgate/payment/treasury"
)

const oneDollar = 10 * tenCents

// runResync does what `tollgate resync` does.
func runResync(h *gatewaytest.Harness, request treasury.ResyncRequest) treasury.ResyncResult {
	h.T.Helper()
	request.Quotes, request.Reason = h.Options.ListQuotes(), "a test"
	return gatewaytest.Must(newOperator(h).services.Operator.Resync(h.T.Context(), request))(h.T)
}

func buildAssignment(result treasury.ResyncResult, wallet gatewaytest.Wallet, agent gatewaytest.Agent) operator.ActionRequest {
	index := slices.IndexFunc(result.Transfers, func(p audit.Payment) bool { return p.From == wallet.Address })
	assignment := newActionRequest(audit.AssignAction, result.Transfers[index].ID.String(), 0)
	assignment.Agent = audit.AgentID(agent.ID)
	return assignment
}

func TestResyncRestoresDepositsAndWithdrawals(t *testing.T) {
	h := startHarness(t)
	wallets := h.NewWallets(4, 5*oneDollar)
	walletA, walletB, walletC, walletD := wallets[0], wallets[1], wallets[2], wallets[3]
	agentA, agentB, agentC := h.RegisterAgent(), h.RegisterAgent(), h.RegisterAgent()
	h.WaitUntilIdle()
	restore := h.Backup()
	h.Do(h.NewDepositRequest(agentA, walletA, 5*oneDollar)).AssertStatus(t, 200)
	h.Do(agentA.NewPostRequest(withdrawPath, formatAmountBody(5*oneDollar))).AssertStatus(t, 202)
	h.Do(h.NewDepositRequest(agentB, walletB, 2*oneDollar)).AssertStatus(t, 200)
	h.Do(h.NewDepositRequest(agentC, walletC, 2*oneDollar)).AssertStatus(t, 200)
	// The backup lacks this agent too.
	h.Do(h.NewFundedAgent(walletD, 3*oneDollar).NewPostRequest(withdrawPath, formatAmountBody(oneDollar))).AssertStatus(t, 202)
	h.WaitUntilIdle()
	restore()

	gatewaytest.AssertEqual(t, "transfers in a dry run", len(runResync(h, treasury.ResyncRequest{DryRun: true}).Transfers), 6)
	assertDiscrepancies(h, audit.Unexplained)
	result := runResync(h, treasury.ResyncRequest{})
	gatewaytest.AssertEqual(t, "transfers in a second run", len(runResync(h, treasury.ResyncRequest{}).Transfers), 0)
	assertDiscrepancies(h)
	gatewaytest.AssertEqual(t, "owed", h.Reconcile().Owed, 6*oneDollar)
	h.AssertAccountBalance(agentA, 0)
	signInAndWithdraw(h, walletA, tenCents).AssertStatus(t, 400)

	o := newOperator(h)
	assignment := buildAssignment(result, walletB, agentB)
	gatewaytest.AssertEqual(t, "first assignment applied", gatewaytest.Must(o.services.Operator.ExecuteAction(t.Context(), assignment))(t).Applied, true)
	gatewaytest.AssertEqual(t, "second assignment applied", gatewaytest.Must(o.services.Operator.ExecuteAction(t.Context(), assignment))(t).Applied, false)
	o.assertRejects(buildAssignment(result, walletB, agentA), "only an inflow or an unassigned deposit")
	h.Do(agentB.NewPostRequest(withdrawPath, formatAmountBody(2*oneDollar))).AssertStatus(t, 202)

	signInAndWithdraw(h, walletC, 2*oneDollar).AssertStatus(t, 202)
	o.assertRejects(buildAssignment(result, walletC, agentC), "has withdrawn this deposit")
	signInAndWithdraw(h, walletD, 3*oneDollar).AssertStatus(t, 400, "detail", "Insufficient balance. Required: $3.00, Available: $2.00")
	signInAndWithdraw(h, walletD, 2*oneDollar).AssertStatus(t, 202)
	h.WaitUntilIdle()
	for _, wallet := range wallets {
		gatewaytest.AssertEqual(t, "wallet balance", h.GetBalance(wallet.Address), 5*oneDollar)
	}
	gatewaytest.AssertEqual(t, "losses", readLedgerBalances(h)[audit.Losses], 0)
	readVerifiedTrail(h, agentA)
}

func TestResyncReversesLossesFromEarlierNonceSyncs(t *testing.T) {
	h, seller := startWithSeller(t)
	wallet, caller := h.NewWallet(), h.NewWallet()
	agent := h.NewFundedAgent(wallet, tenCents)
	h.Do(h.NewPaidRequest(caller, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	restore := h.Backup()
	h.Do(h.NewDepositRequest(agent, wallet, 5*tenCents)).AssertStatus(t, 200)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(5*tenCents))).AssertStatus(t, 202)
	h.Do(h.NewPaidRequest(caller, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "payouts", runPayouts(h, 1), 1)
	h.Do(h.NewPaidRequest(caller, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(h.NewPaidRequest(caller, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500)
	h.Do(h.NewPaidRequest(caller, gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	restore()

	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents))).AssertStatus(t, 400)
	gatewaytest.AssertEqual(t, "payouts before the resync", runPayouts(h, 1), 0)
	gatewaytest.AssertEqual(t, "losses before the resync", readLedgerBalances(h)[audit.Losses], 4*tenCents+oddShare)
	runResync(h, treasury.ResyncRequest{})
	gatewaytest.AssertEqual(t, "losses", readLedgerBalances(h)[audit.Losses], 0)
	h.AssertAccountBalance(agent, tenCents)
	signInAndWithdraw(h, caller, gatewaytest.ExpensiveToolPrice).AssertStatus(t, 403)
	gatewaytest.AssertEqual(t, "payouts after the resync", runPayouts(h, 1), 1)
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "seller's wallet", h.GetBalance(seller.Address), 3*oddShare)
}

func TestDepositOfAToolsPriceCanBeAssigned(t *testing.T) {
	h := startHarness(t)
	wallet, agent := h.NewWallet(), h.RegisterAgent()
	h.WaitUntilIdle()
	restore := h.Backup()
	h.Do(h.NewDepositRequest(agent, wallet, gatewaytest.ExpensiveToolPrice)).AssertStatus(t, 200)
	restore()

	assignment := buildAssignment(runResync(h, treasury.ResyncRequest{}), wallet, agent)
	gatewaytest.Must(newOperator(h).services.Operator.ExecuteAction(t.Context(), assignment))(t)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(gatewaytest.ExpensiveToolPrice))).AssertStatus(t, 202)
	h.WaitUntilIdle()
	h.AssertSpent(wallet, 0)
}

func TestResyncUsesFormerKeysFromTheRequest(t *testing.T) {
	h, seller := startWithSeller(t)
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	restore := h.Backup()
	relayer := replaceRelayerKey(h)
	replaceTreasuryKey(h)
	formerTreasury := h.Treasury()
	gatewaytest.AssertEqual(t, "payouts", runPayouts(h, 1), 1)
	h.WaitUntilIdle()
	replaceRelayerKey(h)
	replaceTreasuryKey(h)
	restore()

	runResync(h, treasury.ResyncRequest{FormerWallets: []common.Address{formerTreasury}, FormerRelayers: []common.Address{relayer}})
	assertDiscrepancies(h)
	gatewaytest.AssertEqual(t, "payouts after the restore", runPayouts(h, 1), 0)
	gatewaytest.AssertEqual(t, "seller's wallet", h.GetBalance(seller.Address), oddShare)
}
