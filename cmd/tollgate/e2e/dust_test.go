package e2e_test

import (
	"testing"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

const smallPrice usdc.Amount = 300

func withSmallPrice(h *gatewaytest.Harness) { h.GetToolDefinition("echo").Price = smallPrice }

func TestDustIsRecordedWithoutAnOperatorAction(t *testing.T) {
	h := startHarness(t, withSmallPrice)
	wallet := h.NewWallet()
	transferUSDC(h, wallet, h.PayTo(), 1)
	transferUSDC(h, wallet, h.PayTo(), audit.DustLimit-1)
	h.WaitUntilIdle()
	receiptCount := h.NodeProxy.Count("eth_getTransactionReceipt")
	report := gatewaytest.Must(h.Reconciler.Reconcile(t.Context(), h.Stores.Chain, audit.Scope{}))(t)
	gatewaytest.AssertEqual(t, "discrepancies", len(report.Discrepancies), 0)
	gatewaytest.AssertEqual(t, "receipts read", h.NodeProxy.Count("eth_getTransactionReceipt")-receiptCount, 0)

	// A transfer without an authorization is not a payment, whatever its amount.
	gatewaytest.RequireNoError(t, h.Chain.Fund(t.Context(), smallPrice, h.PayTo()))
	assertDiscrepancies(h)
	gatewaytest.AssertEqual(t, "external account", readLedgerBalances(h)[audit.External], -audit.DustLimit-smallPrice)
	gatewaytest.AssertEqual(t, "action records", h.QueryCount(`SELECT count(*) FROM actions`), 0)
}

func TestSmallPaymentsAndOutflowsAreNotDust(t *testing.T) {
	h := startHarness(t, withSmallPrice)
	h.ExpectDiscrepancies = true
	wallet := h.NewWallet()
	// An amount counts as a price if any tool has ever had it.
	h.GetToolDefinition("echo").Price = gatewaytest.Price
	h.Restart()
	payment, outflow := transferUSDC(h, wallet, h.PayTo(), smallPrice), transferUSDC(h, getTreasuryWallet(h), wallet.Address, 1)
	discrepancies := assertDiscrepancies(h, audit.Unexplained)
	gatewaytest.AssertEqual(t, "discrepancies", len(discrepancies), 2)
	gatewaytest.AssertEqual(t, "first transaction", discrepancies[0].Transaction, payment)
	gatewaytest.AssertEqual(t, "second transaction", discrepancies[1].Transaction, outflow)
}

func TestUnrecordedPaymentOfAnUnknownPriceIsNotDust(t *testing.T) {
	h := startHarness(t)
	h.ExpectDiscrepancies = true
	h.WaitUntilIdle()
	restore := h.Backup()
	withSmallPrice(h)
	h.Restart()
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	transferUSDC(h, h.NewWallet(), h.PayTo(), 1)
	h.GetToolDefinition("echo").Price = gatewaytest.Price
	restore()
	gatewaytest.AssertEqual(t, "discrepancies", len(assertDiscrepancies(h, audit.Unexplained)), 1)
	gatewaytest.AssertEqual(t, "recorded dust", readLedgerBalances(h)[audit.External], -1)
}
