package e2e_test

import (
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

const blockingFailureBody = `{"hold":true,"status":500}`

// failCallAfter makes a paid call whose tool fails after action has run, and returns the payment id.
func failCallAfter(h *gatewaytest.Harness, wallet gatewaytest.Wallet, action func()) (id string) {
	response := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingFailureBody))
	<-h.Upstream.Blocked
	action()
	h.Upstream.Release()
	return response().AssertStatus(h.T, 500).PaymentID()
}

func TestBlockedRefundDoesNotDelayOtherRefunds(t *testing.T) {
	h := startHarness(t)
	blacklisted, other := h.NewWallet(), h.NewWallet()
	id := failCallAfter(h, blacklisted, func() { gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), blacklisted.Address, true)) })
	waitUntilRefundBlocked(h, id, "the token has blacklisted the recipient")
	h.WaitForStatus(h.Do(h.NewPaidRequest(other, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500).PaymentID(), audit.Refunded)
	h.Do(h.NewPaidRequest(blacklisted, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 402, "reason", "invalid_transaction_state")
	assertDiscrepancies(h)
	gatewaytest.AssertEqual(t, "transactions", len(h.ListRelayReceipts()), 3)

	// The refund's first signature expires before the wallet leaves the blacklist.
	gatewaytest.RequireNoError(t, h.Chain.AdvanceTime(24*time.Hour))
	gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), blacklisted.Address, false))
	h.WaitForStatus(id, audit.Refunded)
	h.AssertSpent(blacklisted, 0)
}

func TestRefundWaitsForAPausedToken(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	id := failCallAfter(h, wallet, func() { gatewaytest.RequireNoError(t, h.Chain.SetPaused(t.Context(), true)) })
	waitUntilRefundBlocked(h, id, "the token is paused")
	gatewaytest.RequireNoError(t, h.Chain.SetPaused(t.Context(), false))
	h.WaitForStatus(id, audit.Refunded)
	h.AssertSpent(wallet, 0)
}

func TestRefundIsIdempotentAfterRestore(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	id := h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500).PaymentID()
	refund := h.WaitForStatus(id, audit.Refunded).Field("refund_transaction")
	h.WaitUntilIdle()
	sent := len(h.ListRelayReceipts())

	h.ExecWithTableLock(`SET LOCAL session_replication_role = replica;
		DELETE FROM entries WHERE payment_id IN (SELECT id FROM payments WHERE kind = 'refund');
		DELETE FROM payments WHERE kind = 'refund';
		UPDATE payments SET state = 'refund_pending', due_at = now() WHERE state = 'refunded'`)
	h.WaitForStatus(id, audit.Refunded).AssertStatus(t, 200, "refund_transaction", refund)
	h.AssertSpent(wallet, 0)
	gatewaytest.AssertEqual(t, "transactions", len(h.ListRelayReceipts()), sent)
}

func TestTreasuryRotationWaitsForSignatureExpiry(t *testing.T) {
	var payTo common.Address
	var successor gatewaytest.Wallet
	h := startHarness(t, func(h *gatewaytest.Harness) {
		payTo, successor = h.Options.Treasury(), h.NewWallet()
		h.Options.Settings.PayTo = &payTo
	})
	h.ExpectDiscrepancies = true
	wallet := h.NewWallet()
	id := failCallAfter(h, wallet, func() { gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), payTo, true)) })
	waitUntilRefundBlocked(h, id, "the token has blacklisted the treasury")

	h.Options.Secrets.TreasuryKey = successor.Key
	h.Crash()
	h.Replica = gatewaytest.Must(h.TryStartReplica())(t)
	waitForRPCCalls(h, h.Replica, "eth_call", 40)
	h.AssertSpent(wallet, gatewaytest.Price)

	gatewaytest.RequireNoError(t, h.Chain.AdvanceTime(time.Hour))
	h.WaitForStatus(id, audit.Refunded)
	h.AssertSpent(wallet, 0)
	h.AssertSpent(successor, gatewaytest.Price)
}

func TestConcurrentRefundsAreBatched(t *testing.T) {
	h := startHarness(t)
	wallets := h.NewWallets(60, gatewaytest.InitialBalance)
	var responses []func() gatewaytest.Response
	for _, request := range newPaidRequests(h, wallets, blockingFailureBody) {
		responses = append(responses, h.DoAsync(request))
	}
	for range wallets {
		<-h.Upstream.Blocked
	}
	before := len(h.ListRelayReceipts())
	h.Upstream.Release()
	for _, response := range responses {
		h.WaitForStatus(response().AssertStatus(t, 500).PaymentID(), audit.Refunded)
	}
	gatewaytest.AssertEqual(t, "treasury balance", h.GetBalance(h.PayTo()), 0)
	if sent := len(h.ListRelayReceipts()) - before; sent > len(wallets)/3 {
		t.Errorf("%d refunds took %d transactions", len(wallets), sent)
	}
}
