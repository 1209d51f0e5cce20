package e2e_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools"
)

// 85% of 9,999 units is 8,499.15.
const oddPrice, oddShare = usdc.Amount(9_999), usdc.Amount(8_499)

// startWithSeller starts a deployment in which the echo tool has a seller.
func startWithSeller(t *testing.T, configure ...func(*gatewaytest.Harness)) (h *gatewaytest.Harness, seller gatewaytest.Wallet) {
	h = startHarness(t, append(configure, func(h *gatewaytest.Harness) {
		seller = h.Chain.NewKeyWallet()
		h.GetToolDefinition("echo").Price, h.GetToolDefinition("echo").Seller = oddPrice, &tools.Seller{Address: seller.Address, Share: decimal.RequireFromString("0.85")}
	})...)
	return h, seller
}

// runPayouts runs `tollgate payouts` concurrency times in parallel, and returns the number of payouts created.
func runPayouts(h *gatewaytest.Harness, concurrency int) int {
	h.T.Helper()
	services := gatewaytest.Must(h.DirectStores.NewServices(context.Background(), &h.Options))(h.T)
	created := make([][]audit.Payment, concurrency)
	var all sync.WaitGroup
	for i := range created {
		all.Go(func() {
			var err error
			if created[i], err = services.Treasury.PayOut(context.Background(), 0, nil); err != nil {
				h.T.Log(err)
			}
		})
	}
	all.Wait()
	return len(slices.Concat(created...))
}

func getEarnings(h *gatewaytest.Harness, seller gatewaytest.Wallet) gatewaytest.Response {
	h.T.Helper()
	return h.DoWithSignIn(seller, gatewaytest.Request{Method: "GET", Path: "/v1/sellers/me"}).AssertStatus(h.T, 200, "address", seller.Address.Hex())
}

func TestSellerEarnsOnDeliveredCallsAndIsPaidOnce(t *testing.T) {
	h, seller := startWithSeller(t)
	wallet := h.NewWallet()
	agent := h.NewFundedAgent(wallet, tenCents)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500)
	h.Do(agent.NewPostRequest(gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "revenue", readLedgerBalances(h)[audit.Revenue], -2*1_500-gatewaytest.ExpensiveToolPrice)
	gatewaytest.AssertEqual(t, "owed", h.Reconcile().Owed, 2*oddShare+tenCents-oddPrice-gatewaytest.ExpensiveToolPrice)
	getEarnings(h, seller).AssertStatus(t, 200, "balance", "0.016998", "payouts", "[]", "earnings", `[{"tool":"echo","calls":2,"earned":"0.016998"}]`)
	getEarnings(h, wallet).AssertStatus(t, 200, "balance", "0.00", "earnings", "[]")
	h.Get("/v1/sellers/me").AssertStatus(t, 402)

	gatewaytest.AssertEqual(t, "payouts", runPayouts(h, 8), 1)
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "payouts with a zero balance", runPayouts(h, 1), 0)
	gatewaytest.AssertEqual(t, "paid", h.GetBalance(seller.Address), 2*oddShare)
	if payouts := getEarnings(h, seller).AssertStatus(t, 200, "balance", "0.00", "total_earned", "0.016998").Field("payouts"); !strings.Contains(payouts, `"status":"settled","transaction":"0x`) {
		t.Errorf("payouts: %s", payouts)
	}
}

func TestPayoutIsAutomaticAtTheThreshold(t *testing.T) {
	h, seller := startWithSeller(t, func(h *gatewaytest.Harness) { h.Options.Settings.PayoutThreshold = 2 * oddShare })
	agent := h.NewFundedAgent(h.NewWallet(), tenCents)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	services := gatewaytest.Must(h.DirectStores.NewServices(t.Context(), &h.Options))(t)
	gatewaytest.AssertEqual(t, "payouts below the threshold", len(gatewaytest.Must(services.Treasury.PayOut(t.Context(), 2*oddShare, nil))(t)), 0)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	gatewaytest.WaitUntil(t, "the seller is paid", func() bool { return h.GetBalance(seller.Address) == 2*oddShare })
}

func TestSellerShareOfAReorgedPaymentIsNeverPayable(t *testing.T) {
	h, seller := startWithSeller(t, withThreeConfirmations)
	wallet := h.NewWallet()
	h.WaitUntilIdle()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	id := h.Do(request).AssertStatus(t, 200).PaymentID()
	getEarnings(h, seller).AssertStatus(t, 200, "balance", "0.008499", "payable", "0.00")
	gatewaytest.AssertEqual(t, "payouts", runPayouts(h, 1), 0)

	reorgWhileDisconnected(h, func() {
		gatewaytest.RequireNoError(t, h.Chain.CancelAuthorization(t.Context(), wallet.Key, request.Payment.Nonce))
	})
	h.WaitUntilIdle()
	h.WaitForStatus(id, audit.Reversed)
	getEarnings(h, seller).AssertStatus(t, 200, "balance", "0.00", "earnings", "[]")
}

func TestPayoutIsIdempotentAfterRestore(t *testing.T) {
	h, seller := startWithSeller(t)
	agent := h.NewFundedAgent(h.NewWallet(), tenCents)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	restore := h.Backup()
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	gatewaytest.AssertEqual(t, "payouts", runPayouts(h, 1), 1)
	h.WaitUntilIdle()
	restore()

	gatewaytest.AssertEqual(t, "payouts after the restore", runPayouts(h, 1), 0)
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "paid", h.GetBalance(seller.Address), 2*oddShare)
	// The backup lacks the second call, so the agent's balance includes its price, and the share paid for it is a loss.
	gatewaytest.AssertEqual(t, "losses", readLedgerBalances(h)[audit.Losses], oddShare)
	h.ExpectDiscrepancies = true
	assertDiscrepancies(h, "uncovered")
}
