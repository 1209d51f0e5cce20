package e2e_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/operator"
)

// operatorClient executes actions as the CLI does, outside the running gateway.
type operatorClient struct {
	*gatewaytest.Harness
	services *app.Services
}

func newOperator(h *gatewaytest.Harness) operatorClient {
	return operatorClient{h, gatewaytest.Must(h.DirectStores.NewServices(context.Background(), &h.Options))(h.T)}
}

func newActionRequest(kind audit.ActionKind, target string, amount usdc.Amount) operator.ActionRequest {
	return operator.ActionRequest{Kind: kind, Target: target, Amount: amount, Reason: "a test"}
}

// mustExecute asserts that a dry run changes nothing, and that exactly one of four concurrent runs is applied and recorded.
func (o operatorClient) mustExecute(kind audit.ActionKind, target string, amount usdc.Amount) {
	o.T.Helper()
	in, before := newActionRequest(kind, target, amount), o.QueryCount(`SELECT count(*) FROM actions`)
	in.DryRun = true
	if effect := gatewaytest.Must(o.services.Operator.ExecuteAction(context.Background(), in))(o.T); effect.Applied || effect.Summary == "" {
		o.T.Fatalf("a dry run returned %+v, expected a summary and no change", effect)
	}
	in.DryRun = false
	var applied atomic.Int64
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if effect, _ := o.services.Operator.ExecuteAction(context.Background(), in); effect.Applied {
				applied.Add(1)
			}
		})
	}
	all.Wait()
	gatewaytest.AssertEqual(o.T, "applied concurrent runs", applied.Load(), 1)
	gatewaytest.AssertEqual(o.T, "a later run was applied", gatewaytest.Must(o.services.Operator.ExecuteAction(context.Background(), in))(o.T).Applied, false)
	gatewaytest.AssertEqual(o.T, "action records", o.QueryCount(`SELECT count(*) FROM actions`), before+1)
}

func (o operatorClient) assertRejects(in operator.ActionRequest, expectedMessage string) {
	o.T.Helper()
	_, err := o.services.Operator.ExecuteAction(context.Background(), in)
	if _, rejected := errors.AsType[*operator.InvalidActionError](err); !rejected || !strings.Contains(err.Error(), expectedMessage) {
		o.T.Fatalf("ExecuteAction(%+v) returned %v, expected an InvalidActionError containing %q", in, err, expectedMessage)
	}
}

func TestGoodwillRefundsAndCreditsAreAppliedOnce(t *testing.T) {
	h, seller := startWithSeller(t)
	o, wallet := newOperator(h), h.NewWallet()
	agent := h.NewFundedAgent(h.NewWallet(), tenCents)
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	onChain, prepaid := h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200).PaymentID(), h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200).PaymentID()
	o.assertRejects(operator.ActionRequest{Kind: audit.GoodwillAction, Target: onChain}, "reason")
	o.assertRejects(newActionRequest(audit.GoodwillAction, h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, failingBody)).PaymentID(), 0), "only a delivered")
	o.assertRejects(newActionRequest(audit.CreditAction, "agt_nobody", 1), "no agent")
	o.assertRejects(newActionRequest(audit.RetryAction, onChain, 0), "has no outbound transfer")

	o.mustExecute(audit.GoodwillAction, onChain, 0)
	o.mustExecute(audit.GoodwillAction, prepaid, 0)
	o.mustExecute(audit.CreditAction, agent.ID, 5)
	h.WaitUntilIdle()
	h.AssertSpent(wallet, 0)
	gatewaytest.AssertEqual(t, "length of refund_transaction", len(h.WaitForStatus(onChain, audit.Delivered).Field("refund_transaction")), 66)
	h.AssertAccountBalance(agent, tenCents+5)
	readVerifiedTrail(h, agent)
	gatewaytest.AssertEqual(t, "the seller's balance", readLedgerBalances(h)[audit.SellerAccount(seller.Address)], -2*oddShare)
	gatewaytest.AssertEqual(t, "goodwill", readLedgerBalances(h)[audit.Goodwill], 2*oddPrice+5)
	// An operator's credit can be spent but not withdrawn.
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents+5))).AssertStatus(t, 400)
}

func TestWriteOffWaitsForSignatureExpiry(t *testing.T) {
	h := startHarness(t)
	o, blacklisted := newOperator(h), h.NewWallet()
	agent := h.NewFundedAgent(blacklisted, tenCents)
	id := failCallAfter(h, blacklisted, func() { gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), blacklisted.Address, true)) })
	waitUntilRefundBlocked(h, id, "the token has blacklisted the recipient")
	withdrawal := h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents))).AssertStatus(t, 202).Field("payment_id")
	gatewaytest.WaitUntil(t, "the withdrawal is blocked", func() bool { return h.Get("/v1/payments/"+withdrawal).Field("cause") != "" })

	o.mustExecute(audit.WriteOffAction, id, 0)
	o.mustExecute(audit.WriteOffAction, withdrawal, 0)
	waitForRPCCalls(h, h.Replica, "eth_call", 6)
	h.WaitForStatus(id, audit.RefundPending)
	gatewaytest.RequireNoError(t, h.Chain.AdvanceTime(time.Hour))
	h.WaitForStatus(id, audit.WrittenOff)
	h.WaitForStatus(withdrawal, audit.WrittenOff)
	gatewaytest.AssertEqual(t, "unclaimed", readLedgerBalances(h)[audit.Unclaimed], -gatewaytest.Price)

	// The amount is back in the account, and can be withdrawn once the wallet is off the blacklist.
	h.AssertAccountBalance(agent, tenCents)
	gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), blacklisted.Address, false))
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents))).AssertStatus(t, 202)
	h.WaitUntilIdle()
	h.AssertSpent(blacklisted, gatewaytest.Price)
}

func TestRetryCancelsAPendingWriteOff(t *testing.T) {
	h := startHarness(t)
	o, blacklisted := newOperator(h), h.NewWallet()
	id := failCallAfter(h, blacklisted, func() { gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), blacklisted.Address, true)) })
	waitUntilRefundBlocked(h, id, "the token has blacklisted the recipient")
	o.mustExecute(audit.WriteOffAction, id, 0)
	gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), blacklisted.Address, false))
	gatewaytest.Must(o.services.Operator.ExecuteAction(t.Context(), newActionRequest(audit.RetryAction, id, 0)))(t)
	h.WaitForStatus(id, audit.Refunded)
	h.AssertSpent(blacklisted, 0)
}

func TestSweepTransfersOnlyTheSurplus(t *testing.T) {
	h, _ := startWithSeller(t)
	o, wallet, coldWallet := newOperator(h), h.NewWallet(), h.Chain.NewKeyWallet().Address
	h.NewFundedAgent(wallet, tenCents)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	running := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, blockingFailureBody))
	<-h.Upstream.Blocked
	unmatched := transferUSDC(h, wallet, h.PayTo(), audit.DustLimit)

	const profit = gatewaytest.ExpensiveToolPrice + oddPrice - oddShare
	o.assertRejects(newActionRequest(audit.SweepAction, coldWallet.Hex(), profit+1), "the surplus is "+profit.String())
	o.assertRejects(newActionRequest(audit.SweepAction, h.PayTo().Hex(), 0), "own wallet")
	o.assertRejects(newActionRequest(audit.SweepAction, "0x036CbD53842c5426634e7929541eC2318f3dCF7E", 0), "checksum")
	o.mustExecute(audit.SweepAction, coldWallet.Hex(), 0)
	h.Upstream.Release()
	running().AssertStatus(t, 500)
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "swept", h.GetBalance(coldWallet), profit)

	o.mustExecute(audit.ExplainAction, unmatched.Hex(), 0)
	gatewaytest.AssertEqual(t, "surplus after the explain action", gatewaytest.Must(o.services.Treasury.GetPosition(t.Context()))(t).Surplus(), audit.DustLimit)
	o.mustExecute(audit.ExplainAction, func() string {
		out := transferUSDC(h, getTreasuryWallet(h), coldWallet, audit.DustLimit)
		assertDiscrepancies(h, "unexplained_transfer")
		return out.Hex()
	}(), 0)
	gatewaytest.AssertEqual(t, "treasury balance", h.GetBalance(h.PayTo()), tenCents+oddShare)
}

func TestRestrictionsReachEveryReplica(t *testing.T) {
	h := startHarness(t)
	o, wallet := newOperator(h), h.NewWallet()
	agent := h.NewFundedAgent(h.NewWallet(), tenCents)
	blocked := h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, helloBody)
	o.mustExecute(audit.BlockAction, strings.ToLower(wallet.Address.Hex()), 0)
	o.mustExecute(audit.PauseAction, "echo", 0)
	gatewaytest.WaitUntil(t, "the tool is paused", func() bool { return h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).Status == 503 })
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 503)
	h.Do(blocked).AssertStatus(t, 403, "reason", "wallet_blocked")
	h.StartReplica().Do(blocked).AssertStatus(t, 403)

	o.mustExecute(audit.UnblockAction, wallet.Address.Hex(), 0)
	o.mustExecute(audit.ResumeAction, "echo", 0)
	gatewaytest.WaitUntil(t, "the tool is enabled", func() bool { return h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).Status == 402 })
	h.Do(blocked).AssertStatus(t, 200)
}

func TestRestoreRepeatsNoOutboundTransfer(t *testing.T) {
	h, seller := startWithSeller(t)
	refunded, depositor, laterPayer := h.NewWallet(), h.NewWallet(), h.NewWallet()
	agent := h.NewFundedAgent(depositor, 5*tenCents)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	var restore func()
	id := failCallAfter(h, refunded, func() { restore = h.Backup() })

	// The restore discards the records of all these operations.
	h.WaitForStatus(id, audit.Refunded)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(4*tenCents))).AssertStatus(t, 202)
	gatewaytest.AssertEqual(t, "payouts", runPayouts(h, 1), 1)
	h.Do(h.NewPaidRequest(laterPayer, gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	restore()

	// In the backup the failed call is still running, so expire its lease.
	h.ExecWithTableLock(`UPDATE payments SET lease_until = now(), due_at = now() WHERE due_at IS NOT NULL`)
	h.WaitForStatus(id, audit.Refunded)
	h.WaitUntilIdle()
	discrepancies := assertDiscrepancies(h, "uncovered", "unexplained_transfer")
	gatewaytest.AssertEqual(t, "discrepancies (the withdrawal, the payout, the later call and the solvency check)", len(discrepancies), 4)

	o := newOperator(h)
	for _, discrepancy := range discrepancies[:3] {
		gatewaytest.Must(o.services.Operator.ExecuteAction(t.Context(), newActionRequest(audit.ExplainAction, discrepancy.Transaction.Hex(), 0)))(t)
	}
	h.AssertAccountBalance(agent, tenCents-oddPrice)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(4*tenCents))).AssertStatus(t, 400)
	gatewaytest.AssertEqual(t, "payouts after the restore", runPayouts(h, 1), 0)
	h.WaitUntilIdle()
	h.AssertSpent(refunded, 0)
	h.AssertSpent(depositor, tenCents)
	gatewaytest.AssertEqual(t, "the seller's wallet balance", h.GetBalance(seller.Address), oddShare)
}

func TestDailyTotalsAndSearch(t *testing.T) {
	h, _ := startWithSeller(t)
	wallet := h.NewWallet()
	agent := h.NewFundedAgent(wallet, tenCents)
	delivered := h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200).PaymentID()
	h.Do(h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, failingBody)).AssertStatus(t, 500)
	h.Do(agent.NewPostRequest(gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500)
	h.WaitUntilIdle()
	for range 3 {
		var sum audit.DayTotals
		for _, day := range gatewaytest.Must(h.Reports.ListDailyTotals(t.Context(), time.Time{}))(t) {
			sum.Revenue, sum.Calls, sum.Refunds, sum.Refunded = sum.Revenue+day.Revenue, sum.Calls+day.Calls, sum.Refunds+day.Refunds, sum.Refunded+day.Refunded
		}
		gatewaytest.AssertEqual(t, "totals", sum, audit.DayTotals{Revenue: 1_500 + gatewaytest.ExpensiveToolPrice, Calls: 2, Refunds: 2, Refunded: gatewaytest.ExpensiveToolPrice + oddPrice})
		// Entries that are old enough to be rolled up must still count exactly once.
		gatewaytest.Must(h.DB.Exec(t.Context(), `SET LOCAL session_replication_role = replica; UPDATE rolled_up SET until = until - interval '1 hour';
			UPDATE entries SET booked_at = booked_at - interval '1 hour'; UPDATE gas_entries SET booked_at = booked_at - interval '1 hour'`))(t)
		gatewaytest.RequireNoError(t, h.Reports.RollUpTotals(t.Context()))
	}

	h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, blockingBody))
	<-h.Upstream.Blocked
	for text, expected := range map[string]int{"": 7, delivered: 1, wallet.Address.Hex(): 4, agent.ID: 2, h.Get("/v1/payments/" + delivered).Field("transaction"): 1} {
		search := audit.PaymentFilter{Limit: 50}
		gatewaytest.RequireNoError(t, search.ParseQuery(text))
		gatewaytest.AssertEqual(t, "payments that match "+text, len(gatewaytest.Must(h.Payments.ListPayments(t.Context(), search))(t)), expected)
	}
	gatewaytest.AssertEqual(t, "refunded calls of the expensive tool", len(gatewaytest.Must(h.Payments.ListPayments(t.Context(), audit.PaymentFilter{Tool: "expensive", State: audit.Refunded, Limit: 50}))(t)), 1)
	h.Upstream.Release()
}
