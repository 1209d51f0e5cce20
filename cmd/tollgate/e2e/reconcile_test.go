package e2e_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/treasury"
)

// assertDiscrepancies reconciles, and asserts that the discrepancies have exactly the expected kinds.
func assertDiscrepancies(h *gatewaytest.Harness, expected ...audit.DiscrepancyKind) []audit.Discrepancy {
	h.T.Helper()
	discrepancies := h.Reconcile().Discrepancies
	var actual []audit.DiscrepancyKind
	for _, discrepancy := range discrepancies {
		actual = append(actual, discrepancy.Kind)
	}
	slices.Sort(actual)
	if actual = slices.Compact(actual); !slices.Equal(actual, expected) {
		h.T.Fatalf("actual discrepancy kinds %v, expected %v: %+v", actual, expected, discrepancies)
	}
	return discrepancies
}

// transferUSDC sends amount on chain without the gateway.
func transferUSDC(h *gatewaytest.Harness, from gatewaytest.Wallet, to common.Address, amount usdc.Amount) common.Hash {
	payment := h.NewPayment(from, gatewaytest.EchoToolPath)
	payment.To, payment.Value = to, amount
	return gatewaytest.Must(h.Chain.SubmitTransfer(h.T.Context(), payment.SignedAuthorization()))(h.T).TxHash
}

func getTreasuryWallet(h *gatewaytest.Harness) gatewaytest.Wallet {
	return h.Chain.NewWalletFromKey(h.Options.Secrets.TreasuryKey)
}

func TestReconciliationDetectsInjectedCorruption(t *testing.T) {
	t.Parallel()
	const disableTriggers = `SET LOCAL session_replication_role = replica; `
	for _, c := range []struct {
		name, corruptSQL string
		expected         []audit.DiscrepancyKind
	}{
		{"missing entry", disableTriggers + `DELETE FROM entries WHERE credit = 'revenue'`, []audit.DiscrepancyKind{"false_entry", "missing_entry"}},
		{"missing payment", disableTriggers + `DELETE FROM entries; DELETE FROM payments`, []audit.DiscrepancyKind{"unexplained_transfer"}},
		{"false entry", `INSERT INTO entries (payment_id, debit, credit, amount) SELECT id, 'losses', 'revenue', 1 FROM payments`, []audit.DiscrepancyKind{"false_entry"}},
		{"entry of no payment", `INSERT INTO entries (payment_id, debit, credit, amount) VALUES (gen_random_uuid(), 'losses', 'revenue', 1)`, []audit.DiscrepancyKind{"false_entry"}},
		{"amount changed in both the payment and its entries", disableTriggers + `UPDATE payments SET amount = 7; UPDATE entries SET amount = 7`, []audit.DiscrepancyKind{"not_on_chain", "unexplained_transfer"}},
		{"one transfer recorded twice", `
			CREATE TEMP TABLE twin AS SELECT * FROM payments; UPDATE twin SET id = 'ffffffff-ffff-ffff-ffff-ffffffffffff', nonce = '', memo = NULL;
			INSERT INTO payments SELECT * FROM twin;
			INSERT INTO entries (payment_id, debit, credit, amount) SELECT twin.id, debit, credit, e.amount FROM entries e, twin`, []audit.DiscrepancyKind{"not_on_chain"}},
		{"delivery without a run", `UPDATE payments SET started = false`, []audit.DiscrepancyKind{"broken_state"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := startHarness(t)
			h.ExpectDiscrepancies = true
			h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
			assertDiscrepancies(h)
			h.ExecWithTableLock(c.corruptSQL)
			if first := assertDiscrepancies(h, c.expected...)[0]; first.Cause == "" || first.Transaction == (common.Hash{}) && first.PaymentID.IsZero() {
				t.Errorf("the discrepancy lacks a cause, or both a transaction and a payment id: %+v", first)
			}
		})
	}
}

func TestUnmatchedTransfersStayListedBehindTheCursor(t *testing.T) {
	h := startHarness(t)
	h.ExpectDiscrepancies = true
	wallet := h.NewWallet()
	in, out := transferUSDC(h, wallet, h.PayTo(), audit.DustLimit), transferUSDC(h, getTreasuryWallet(h), wallet.Address, 2)
	transferUSDC(h, wallet, h.PayTo(), 0)
	for range 70 {
		h.Chain.Commit()
	}
	for run := range 2 {
		report := gatewaytest.Must(h.DirectStores.Reconciler.Reconcile(t.Context(), h.DirectStores.Chain, audit.Scope{}))(t)
		gatewaytest.AssertEqual(t, "discrepancies", len(report.Discrepancies), 2)
		gatewaytest.AssertEqual(t, "transactions", fmt.Sprint(report.Discrepancies[0].Transaction, report.Discrepancies[1].Transaction), fmt.Sprint(in, out))
		if run == 1 {
			gatewaytest.AssertEqual(t, "transfers read again", report.Transfers, 0)
		}
	}
}

func TestUnmatchedTransferOmittedByALaggingNodeIsFoundByTheNextRun(t *testing.T) {
	h := startHarness(t)
	h.ExpectDiscrepancies = true
	transferUSDC(h, h.NewWallet(), h.PayTo(), audit.DustLimit)
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if call.Method == "eth_getLogs" {
			call.Reply([]int{})
		}
	})
	gatewaytest.Must(h.Reconciler.Reconcile(t.Context(), h.Stores.Chain, audit.Scope{}))(t)
	h.NodeProxy.Intercept(nil)
	gatewaytest.AssertEqual(t, "discrepancies", len(gatewaytest.Must(h.Reconciler.Reconcile(t.Context(), h.Stores.Chain, audit.Scope{}))(t).Discrepancies), 1)
}

func TestPeriodicJobLogsDiscrepancies(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.ReconcileInterval = 10 * gatewaytest.PollInterval })
	h.ExpectDiscrepancies = true
	transferUSDC(h, h.NewWallet(), h.PayTo(), audit.DustLimit)
	gatewaytest.WaitUntil(t, "the job logs the unmatched transfer", func() bool { return strings.Contains(h.Log(), "the ledger lacks a transfer of 0.01 ") })
}

func TestRefundWaitsForTreasuryFundingThatIsRecordedAutomatically(t *testing.T) {
	var payToWallet gatewaytest.Wallet
	h := startHarness(t, func(h *gatewaytest.Harness) {
		payToWallet = h.Chain.NewKeyWallet()
		h.Options.Settings.PayTo = &payToWallet.Address
	})
	wallet := h.NewWallet()
	id := h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500).PaymentID()
	waitUntilRefundBlocked(h, id, "the treasury has too little USDC")

	transferUSDC(h, payToWallet, h.Treasury(), gatewaytest.Price)
	h.WaitForStatus(id, audit.Refunded)
	h.AssertSpent(wallet, 0)
	h.AssertReconciled()
	for account, balance := range readLedgerBalances(h) {
		gatewaytest.AssertEqual(t, string(account), balance, 0)
	}
}

func waitUntilRefundBlocked(h *gatewaytest.Harness, id, cause string) {
	h.T.Helper()
	gatewaytest.WaitUntil(h.T, "the refund is blocked by: "+cause, func() bool {
		return h.Get("/v1/payments/"+id).AssertStatus(h.T, 200, "status", "refund_pending").Field("refund_blocked_by") == cause
	})
}

func TestReconciliationDetectsUncoveredLiabilities(t *testing.T) {
	h := startHarness(t)
	h.ExpectDiscrepancies = true
	wallet := h.NewWallet()
	h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody))
	<-h.Upstream.Blocked
	assertDiscrepancies(h)
	transferUSDC(h, getTreasuryWallet(h), wallet.Address, 1)
	assertDiscrepancies(h, "uncovered", "unexplained_transfer")
}

func TestReconciliationIgnoresPaymentsInTransit(t *testing.T) {
	h := startHarness(t)
	request := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)
	pauseMining(h)
	response := h.DoAsync(request)
	waitUntilBroadcast(h, 1)
	h.NodeProxy.Intercept((*gatewaytest.RPC).Drop)
	h.Chain.Commit()
	assertDiscrepancies(h)
	gatewaytest.AssertEqual(t, "in transit", h.Reconcile().InTransit, 1)

	h.NodeProxy.Intercept(nil)
	response().AssertStatus(t, 200)
	report := gatewaytest.Must(h.DirectStores.Reconciler.Reconcile(t.Context(), h.DirectStores.Chain, audit.Scope{}))(t)
	gatewaytest.AssertEqual(t, "payments in transit and discrepancies", report.InTransit+len(report.Discrepancies), 0)
}

func TestReconciliationAdaptsToAFiveBlockLogLimit(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	for range 12 {
		h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	}
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		var filter struct{ FromBlock, ToBlock hexutil.Uint64 }
		if call.Method == "eth_getLogs" && json.Unmarshal(call.Params[0], &filter) == nil && filter.ToBlock-filter.FromBlock >= 5 {
			call.Fail("upgrade your plan")
		}
	})
	var ranges []audit.BlockRange
	report := gatewaytest.Must(h.Reconciler.Reconcile(t.Context(), h.Stores.Chain, audit.Scope{FromBlock: new(uint64(0)),
		Progress: func(done, _ audit.BlockRange) { ranges = append(ranges, done) }}))(t)
	gatewaytest.AssertEqual(t, "transfers", report.Transfers, 12)
	gatewaytest.AssertEqual(t, "discrepancies", len(report.Discrepancies), 0)
	if len(ranges) < 3 || ranges[len(ranges)-1].To != report.Blocks.To {
		t.Errorf("progress: %v", ranges)
	}
}

func TestLedgerIsAppendOnly(t *testing.T) {
	h := startHarness(t)
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	for _, sql := range []string{`UPDATE entries SET amount = 1`, `DELETE FROM entries`, `TRUNCATE entries`, `DELETE FROM gas_entries`} {
		if _, err := h.DB.Exec(t.Context(), sql); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: %v", sql, err)
		}
	}
}

func TestPeriodicRunPreservesADiscrepancyOutsideItsScope(t *testing.T) {
	h := startHarness(t)
	h.NewFundedAgent(h.NewWallet(), gatewaytest.Price)
	periodic := func() int {
		gatewaytest.Must(h.Reconciler.Reconcile(t.Context(), h.Stores.Chain, audit.Scope{Ledger: audit.RecentLedger}))(t)
		return gatewaytest.Must(h.Reconciler.GetLastReport(t.Context()))(t).Count
	}
	gatewaytest.WaitUntil(t, "the first periodic run has finished", func() bool { return h.QueryCount(`SELECT count(*) FROM last_reconciliation`) == 1 })
	gatewaytest.Must(h.DB.Exec(t.Context(), `UPDATE accounts SET balance = balance - 1`))(t)
	assertDiscrepancies(h, "wrong_balance")
	gatewaytest.AssertEqual(t, "discrepancies after one run", periodic(), 1)
	gatewaytest.AssertEqual(t, "discrepancies after another", periodic(), 1)
	gatewaytest.Must(h.DB.Exec(t.Context(), `UPDATE accounts SET balance = balance + 1`))(t)
	assertDiscrepancies(h)
	gatewaytest.AssertEqual(t, "discrepancies after the correction", periodic(), 0)
}

func TestVoidedPaymentsMoveNoMoneyInAnyReport(t *testing.T) {
	h, seller := startWithSeller(t)
	wallet, ctx := h.NewWallet(), t.Context()
	agent := h.NewFundedAgent(wallet, tenCents)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	gatewaytest.AvoidMidnight()
	readReports := func() string {
		return fmt.Sprintln(h.Reconcile(), gatewaytest.Must(treasury.GetPosition(ctx, h.DirectStores.Chain, h.DirectStores.Reconciler))(t),
			gatewaytest.Must(h.Reports.BuildStatement(ctx, time.Now(), true))(t), gatewaytest.Must(h.Reports.ListDailyTotals(ctx, time.Time{}))(t),
			gatewaytest.Must(h.Transfers.ListPendingOutbound(ctx, 10))(t), getEarnings(h, seller).Body,
			h.Do(agent.NewGetRequest("/v1/audit/compliance-check")).AssertStatus(t, 200).Body, h.Do(agent.NewGetRequest("/v1/billing/usage")).AssertStatus(t, 200).Body)
	}
	before := readReports()
	h.ExecWithTableLock(`INSERT INTO payments (id, kind, state, account, payer, payee, amount, nonce, tool, seller, seller_share, joined_to)
		SELECT gen_random_uuid(), kind, 'voided', account, payer, payee, amount, sha256(nonce), tool, seller, seller_share, id
		FROM payments WHERE kind IN ('call', 'prepaid')`)
	gatewaytest.AssertEqual(t, "reports", readReports(), before)
	gatewaytest.AssertEqual(t, "voided payments found", len(gatewaytest.Must(h.Payments.ListPayments(ctx, audit.PaymentFilter{State: audit.Voided, Limit: 10}))(t)), 2)
}
