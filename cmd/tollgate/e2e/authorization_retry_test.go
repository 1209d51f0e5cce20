package e2e_test

import (
	"context"
	"testing"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/payment/x402"
)

func withAuthorizationFlowAndSideEffects(h *gatewaytest.Harness) {
	withAuthorizationFlow(h)
	h.GetToolDefinition("echo").SideEffects = true
}

// disconnectDuringSettlement sends request while no block is mined, and disconnects once its transaction is pending.
func disconnectDuringSettlement(h *gatewaytest.Harness, request gatewaytest.Request) {
	h.WaitUntilIdle()
	h.Chain.SetMiningMode(devchain.Manual)
	ctx, disconnect := context.WithCancel(h.T.Context())
	request.Context = ctx
	response := h.DoAsync(request)
	h.WaitForPendingTransactions(1)
	disconnect()
	gatewaytest.AssertEqual(h.T, "status", response().Status, 0)
	waitUntilJoinable(h)
}

func TestRetryJoinsACallWhoseCallerDisconnectedDuringSettlement(t *testing.T) {
	t.Parallel()
	for name, configure := range map[string]func(*gatewaytest.Harness){"no side effects": withAuthorizationFlow, "side effects": withAuthorizationFlowAndSideEffects} {
		t.Run(name, func(t *testing.T) {
			h := startHarness(t, configure)
			wallet := h.NewWallet()
			disconnectDuringSettlement(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
			retry := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
			waitUntilCount(h, "the retry has joined", 1, `SELECT count(*) FROM payments WHERE joined_to IS NOT NULL`)
			h.Chain.Commit()
			retry().AssertStatus(t, 200)
			h.WaitUntilIdle()
			h.AssertRunCount(1)
			h.AssertSpent(wallet, gatewaytest.Price)
		})
	}
}

func TestDisconnectDoesNotPostponeTheObservationOfASettlement(t *testing.T) {
	// With this many confirmations, a check that waited for them would come after the test's timeout.
	h := startHarness(t, withAuthorizationFlow, func(h *gatewaytest.Harness) { h.ExpectDiscrepancies = true })
	h.Options.Settings.Confirmations = 1000
	h.Restart()
	disconnectDuringSettlement(h, h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody))
	waitUntilResultStored(h)
	h.Chain.Commit()
	h.WaitForStatus(getOnlyPaymentID(h), audit.Settled)
}

func TestCallThatHasActedIsChargedAfterANodeOutage(t *testing.T) {
	h := startHarness(t, withAuthorizationFlowAndSideEffects, func(h *gatewaytest.Harness) { h.Options.Settings.ResumeWindow = gatewaytest.PollInterval })
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	request.IdempotencyKey = testIdempotencyKey
	response := runDuringTool(h, request, func() { h.NodeProxy.Intercept((*gatewaytest.RPC).Drop) })
	response.AssertStatus(t, 503, "reason", string(x402.SettlementPending))
	h.NodeProxy.Intercept(func(*gatewaytest.RPC) {})
	h.WaitForStatus(response.PaymentID(), audit.Delivered)

	h.WaitUntilReady(true)
	request.Payment = h.NewPayment(wallet, gatewaytest.EchoToolPath)
	gatewaytest.AssertEqual(t, "result", retryUntilFinal(h, request).AssertStatus(t, 200).Body, blockingBody)
	h.AssertRunCount(1)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestKeyOfAnUnpaidActionDoesNotRunItAgain(t *testing.T) {
	t.Parallel()
	for name, drain := range map[string]func(*gatewaytest.Harness, gatewaytest.Request, func()) gatewaytest.Response{"rejected": runDuringTool, "reverted": runBeforeBroadcast} {
		t.Run(name, func(t *testing.T) {
			h := startHarness(t, withAuthorizationFlowAndSideEffects)
			wallet := h.NewWallet()
			request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, map[string]string{"rejected": blockingBody, "reverted": helloBody}[name])
			request.IdempotencyKey = testIdempotencyKey
			drain(h, request, func() { drainWallet(h, wallet) }).AssertStatus(t, 402)
			request.Payment = h.NewPayment(wallet, gatewaytest.EchoToolPath)
			h.Do(request).AssertStatus(t, 410)
			h.AssertRunCount(1)
		})
	}
}

func TestRunningCallReservesItsFunds(t *testing.T) {
	h := startHarness(t, withAuthorizationFlow)
	wallet := h.NewWallets(1, gatewaytest.Price)[0]
	var second func() gatewaytest.Response
	runDuringTool(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody), func() {
		second = h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
		waitUntilCount(h, "the second payment is claimed", 2, `SELECT count(*) FROM payments`)
		// Another wallet's call is simulated no earlier than the second payment.
		h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	}).AssertStatus(t, 200)
	second().AssertStatus(t, 402, "reason", string(x402.InsufficientFunds))
	h.AssertRunCount(2)
}

func TestStoredResultIsDeliveredAfterAThirdPartySubmission(t *testing.T) {
	h := startHarness(t, withAuthorizationFlow)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	abandonCall(h, request)
	gatewaytest.Must(h.Chain.SubmitTransfer(t.Context(), request.Payment.SignedAuthorization()))(t)
	h.Do(request).AssertStatus(t, 200)
	h.AssertSpent(wallet, gatewaytest.Price)
}
