package e2e_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

func withAuthorizationFlow(h *gatewaytest.Harness) {
	h.GetToolDefinition("echo").PaymentFlow = tools.FlowAuthorization
}

// drainWallet spends all of the wallet's USDC outside the gateway.
func drainWallet(h *gatewaytest.Harness, wallet gatewaytest.Wallet) {
	transfer := h.NewPayment(wallet, gatewaytest.EchoToolPath).SignedAuthorization()
	transfer.To, transfer.Value = common.Address{0xd1}, h.GetBalance(wallet.Address)
	transfer.Signature = gatewaytest.Must(h.Settings.Network.Domain().Sign(transfer.Authorization, wallet.Key))(h.T)
	gatewaytest.Must(h.Chain.SubmitTransfer(h.T.Context(), transfer))(h.T)
}

// runDuringTool sends a request with blockingBody, and calls action while its tool runs.
func runDuringTool(h *gatewaytest.Harness, request gatewaytest.Request, action func()) gatewaytest.Response {
	response := h.DoAsync(request)
	<-h.Upstream.Blocked
	action()
	h.Upstream.Release()
	return response()
}

func decodeReceipt(t *testing.T, response gatewaytest.Response) (receipt x402.Receipt) {
	t.Helper()
	gatewaytest.RequireNoError(t, x402.DecodeHeader(response.Header.Get(x402.HeaderReceipt), &receipt))
	return receipt
}

func TestAuthorizationFlowSettlesAfterTheRun(t *testing.T) {
	h := startHarness(t, withAuthorizationFlow)
	for path, expected := range map[string]x402.Flow{gatewaytest.EchoToolPath: x402.FlowAuthorization, gatewaytest.ExpensiveToolPath: x402.FlowUpfront} {
		var challenge x402.PaymentRequired
		gatewaytest.RequireNoError(t, x402.DecodeHeader(h.Do(gatewaytest.Request{Path: path}).Header.Get(x402.HeaderChallenge), &challenge))
		gatewaytest.AssertEqual(t, "advertised flow", cmp.Or(challenge.Accepts[0].Extra.PaymentFlow, x402.FlowAuthorization), expected)
		outlivesChallenge := challenge.Accepts[0].MaxTimeoutSeconds > int(h.Settings.ChallengeTTL.Seconds())
		gatewaytest.AssertEqual(t, "the validity includes the tool's timeout", outlivesChallenge, expected == x402.FlowAuthorization)
	}
	wallet := h.NewWallet()
	response := runDuringTool(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody), func() { h.AssertSpent(wallet, 0) })
	gatewaytest.AssertEqual(t, "result", response.AssertStatus(t, 200).Body, blockingBody)
	h.AssertSpent(wallet, gatewaytest.Price)
	receipt := decodeReceipt(t, response)
	gatewaytest.AssertEqual(t, "receipt's success", receipt.Success, true)
	h.WaitForStatus(response.PaymentID(), audit.Delivered).AssertStatus(t, 200, "transaction", receipt.Transaction)
}

func TestAuthorizationFlowVoidsAFailedCallWithNoGas(t *testing.T) {
	h := startHarness(t, withAuthorizationFlow)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody)
	response := h.Do(request).AssertStatus(t, 500, "payment_status", "voided")
	gatewaytest.AssertEqual(t, "receipt", response.Header.Get(x402.HeaderReceipt), "")
	h.Get("/v1/payments/"+response.PaymentID()).AssertStatus(t, 200, "status", "voided")

	request.Body = helloBody
	h.Do(request).AssertStatus(t, 402, "reason", string(x402.Replay), "payment_status", "voided")
	h.WaitUntilIdle()
	h.AssertRunCount(1)
	h.AssertSpent(wallet, 0)
	gatewaytest.AssertEqual(t, "transactions", len(h.ListRelayReceipts()), 0)
	gatewaytest.AssertEqual(t, "entries", h.QueryCount(`SELECT count(*) FROM entries`), 0)
}

func TestAuthorizationFlowDoesNotRunForAnEmptyWallet(t *testing.T) {
	h := startHarness(t, withAuthorizationFlow)
	wallet := h.NewWallets(1, gatewaytest.Price-1)[0]
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	h.Do(request).AssertStatus(t, 402, "reason", string(x402.InsufficientFunds))
	h.AssertRunCount(0)
	gatewaytest.RequireNoError(t, h.Chain.Fund(t.Context(), 1, wallet.Address))
	h.Do(request).AssertStatus(t, 200)
}

func TestAuthorizationFlowWithholdsOutputIfTheWalletIsEmptiedDuringTheRun(t *testing.T) {
	h := startHarness(t, withAuthorizationFlow)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	request.IdempotencyKey = testIdempotencyKey
	response := runDuringTool(h, request, func() { drainWallet(h, wallet) })
	response.AssertStatus(t, 402, "reason", string(x402.InsufficientFunds), "payment_status", "voided")
	gatewaytest.AssertEqual(t, "receipt", decodeReceipt(t, response).ErrorReason, x402.InsufficientFunds)

	h.Do(request).AssertStatus(t, 402, "reason", string(x402.Replay))
	h.DoWithSignIn(wallet, gatewaytest.Request{Method: http.MethodGet, Path: "/v1/payments/" + response.PaymentID() + "/result"}).AssertStatus(t, 410)
	gatewaytest.AssertEqual(t, "transactions", len(h.ListRelayReceipts()), 0)

	gatewaytest.RequireNoError(t, h.Chain.Fund(t.Context(), gatewaytest.Price, wallet.Address))
	request.Payment = h.NewPayment(wallet, gatewaytest.EchoToolPath)
	h.Do(request).AssertStatus(t, 200)
}

func TestAuthorizationFlowWithholdsOutputIfTheSignatureExpiresDuringTheRun(t *testing.T) {
	h := startHarness(t, withAuthorizationFlow)
	wallet := h.NewWallet()
	response := runDuringTool(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody), func() {
		gatewaytest.RequireNoError(t, h.Chain.AdvanceTime(2*time.Hour))
	})
	response.AssertStatus(t, 402, "reason", string(x402.Expired), "payment_status", "voided")
	h.AssertSpent(wallet, 0)
}

func TestAuthorizationFlowWithholdsOutputIfTheTransferReverts(t *testing.T) {
	h := startHarness(t, withAuthorizationFlow)
	wallet := h.NewWallet()
	response := runBeforeBroadcast(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody), func() { drainWallet(h, wallet) })
	response.AssertStatus(t, 402, "reason", string(x402.InsufficientFunds))
	gatewaytest.AssertEqual(t, "the response has the output", strings.Contains(response.Body, "hello"), false)
	h.WaitForStatus(getOnlyPaymentID(h), audit.Failed)
	h.AssertRunCount(1)
}

func TestAuthorizationFlowAcceptsAThirdPartySubmissionDuringTheRun(t *testing.T) {
	h := startHarness(t, withAuthorizationFlow)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	runDuringTool(h, request, func() {
		gatewaytest.Must(h.Chain.SubmitTransfer(t.Context(), request.Payment.SignedAuthorization()))(t)
	}).AssertStatus(t, 200)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestAuthorizationFlowSettlesAnAbandonedCallOnlyWhenItIsCollected(t *testing.T) {
	t.Parallel()
	for name, collect := range map[string]func(*gatewaytest.Harness, gatewaytest.Wallet, gatewaytest.Request) gatewaytest.Response{
		"same payment": func(h *gatewaytest.Harness, _ gatewaytest.Wallet, first gatewaytest.Request) gatewaytest.Response {
			return h.StartReplica().Do(first)
		},
		"new payment": func(h *gatewaytest.Harness, wallet gatewaytest.Wallet, first gatewaytest.Request) gatewaytest.Response {
			return h.StartReplica().Do(h.NewPaidRequest(wallet, first.Path, first.Body))
		},
		"sign-in": func(h *gatewaytest.Harness, wallet gatewaytest.Wallet, _ gatewaytest.Request) gatewaytest.Response {
			return h.DoWithSignIn(wallet, gatewaytest.Request{Method: http.MethodGet, Path: "/v1/payments/" + getOnlyPaymentID(h) + "/result"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := startHarness(t, withAuthorizationFlow)
			wallet := h.NewWallet()
			first := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
			abandonCall(h, first)
			h.AssertSpent(wallet, 0)
			response := collect(h, wallet, first).AssertStatus(t, 200)
			gatewaytest.AssertEqual(t, "result", response.Body, blockingBody)
			h.AssertSpent(wallet, gatewaytest.Price)
			h.WaitForStatus(response.PaymentID(), audit.Delivered)
			h.AssertRunCount(1)
		})
	}
}

func TestAuthorizationFlowVoidsAnUncollectedCall(t *testing.T) {
	h := startHarness(t, withAuthorizationFlow)
	wallet := h.NewWallet()
	abandonCall(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody))
	id := getOnlyPaymentID(h)
	gatewaytest.WaitUntil(t, "the call is voided", func() bool {
		expireLeases(h)
		return h.Get("/v1/payments/"+id).Field("status") == string(audit.Voided)
	})
	h.DoWithSignIn(wallet, gatewaytest.Request{Method: http.MethodGet, Path: "/v1/payments/" + id + "/result"}).AssertStatus(t, 410)
	gatewaytest.AssertEqual(t, "transactions", len(h.ListRelayReceipts()), 0)
}

func TestAuthorizationFlowSendsAStreamOnlyAfterSettlement(t *testing.T) {
	const lastEvent = "data: last\n\n"
	h, next := startStreaming(t, withAuthorizationFlow)
	wallet := h.NewWallet()
	response := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
	next <- func(w http.ResponseWriter, _ *http.Request) { sendEvents(w, lastEvent) }
	paid := response().AssertStatus(t, 200)
	gatewaytest.AssertEqual(t, "stream", paid.Header.Get("Content-Type")+" "+paid.Body, "text/event-stream "+strings.TrimSpace(firstEvent+lastEvent))

	response = h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
	resume := make(chan struct{})
	next <- func(w http.ResponseWriter, _ *http.Request) {
		<-resume
		sendEvents(w, lastEvent)
	}
	drainWallet(h, wallet)
	close(resume)
	gatewaytest.AssertEqual(t, "the 402 has an event", strings.Contains(response().AssertStatus(t, 402).Body, "data: first"), false)
}

func TestAuthorizationFlowBoundsTheRunsOfAWalletThatNeverPays(t *testing.T) {
	const maxRuns = 100
	h := startHarness(t, withAuthorizationFlow)
	wallet, status := h.NewWallets(1, gatewaytest.Price)[0], 0
	for run := 0; run < maxRuns && status != 429; run++ {
		status = h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody)).Status
	}
	gatewaytest.AssertEqual(t, "last status", status, 429)
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
}

func TestAuthorizationFlowIsRecoveredAfterACrashAtEachStep(t *testing.T) {
	t.Parallel()
	// The effects are: claim, start, run, and then either the void, or journal, broadcast, settlement and delivery.
	for body, effectCount := range map[string]int{helloBody: 7, failingBody: 4} {
		for nth := 1; nth <= effectCount; nth++ {
			for _, retries := range []bool{true, false} {
				t.Run(fmt.Sprintf("%s/effect %d/caller retries %t", body, nth, retries), func(t *testing.T) {
					h := startHarness(t, withAuthorizationFlow, func(h *gatewaytest.Harness) {
						if !retries {
							h.Options.Settings.ResumeWindow = gatewaytest.PollInterval
						}
					})
					if crashAndRecover(h, body, nth, retries) == "" {
						t.Errorf("the payment had fewer than %d effects", nth)
					}
				})
			}
		}
	}
}
