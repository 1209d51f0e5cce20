package e2e_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/devchain"
)

// runBeforeBroadcast sends request, and runs action between the payment's simulation and its broadcast.
func runBeforeBroadcast(h *gatewaytest.Harness, request gatewaytest.Request, action func()) gatewaytest.Response {
	h.WaitUntilIdle()
	reached, actionDone := make(chan struct{}, 1), make(chan struct{})
	onBroadcast(h, func(*gatewaytest.RPC, *types.Transaction) {
		select {
		case reached <- struct{}{}:
		default:
		}
		<-actionDone
	})
	response := doAsyncUntilBroadcast(h, request)
	<-reached
	action()
	close(actionDone)
	return response()
}

func TestThirdPartySubmissionCountsAsSettlement(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	var externalTx common.Hash
	response := runBeforeBroadcast(h, request, func() {
		externalTx = gatewaytest.Must(h.Chain.SubmitTransfer(t.Context(), request.Payment.SignedAuthorization()))(t).TxHash
	})
	h.Get("/v1/payments/"+response.AssertStatus(t, 200).PaymentID()).AssertStatus(t, 200, "transaction", externalTx.Hex())
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestConsumedNonceIsNotSettlement(t *testing.T) {
	t.Parallel()
	for name, spend := range map[string]func(*gatewaytest.Harness, gatewaytest.Payment){
		"cancelled": func(h *gatewaytest.Harness, p gatewaytest.Payment) {
			gatewaytest.RequireNoError(h.T, h.Chain.CancelAuthorization(h.T.Context(), p.Wallet.Key, p.Nonce))
		},
		"to another payee": func(h *gatewaytest.Harness, p gatewaytest.Payment) {
			p.To = p.From
			gatewaytest.Must(h.Chain.SubmitTransfer(h.T.Context(), p.SignedAuthorization()))(h.T)
		},
		"for another amount": func(h *gatewaytest.Harness, p gatewaytest.Payment) {
			p.Value = 0
			gatewaytest.Must(h.Chain.SubmitTransfer(h.T.Context(), p.SignedAuthorization()))(h.T)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := startHarness(t)
			wallet := h.NewWallet()
			request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
			runBeforeBroadcast(h, request, func() { spend(h, *request.Payment) }).AssertStatus(t, 402, "reason", "invalid_transaction_state")
			h.WaitForStatus(getOnlyPaymentID(h), audit.Failed)
			h.AssertRunCount(0)
			h.AssertSpent(wallet, 0)
		})
	}
}

func TestLateSettlementOfAFailedPaymentIsRefunded(t *testing.T) {
	h := startHarness(t)
	wallet, other := h.NewWallet(), h.Chain.NewKeyWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	request.IdempotencyKey = testIdempotencyKey
	runBeforeBroadcast(h, request, func() { transferUSDC(h, wallet, other.Address, gatewaytest.InitialBalance) }).AssertStatus(t, 402, "reason", "insufficient_funds")
	id := getOnlyPaymentID(h)

	// The 402 asks for a new payment, so the idempotency key must be reusable.
	transferUSDC(h, other, wallet.Address, gatewaytest.InitialBalance)
	again := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	again.IdempotencyKey = testIdempotencyKey
	h.Do(again).AssertStatus(t, 200)

	gatewaytest.Must(h.Chain.SubmitTransfer(t.Context(), request.Payment.SignedAuthorization()))(t)
	h.WaitForStatus(id, audit.Refunded)
	h.AssertRunCount(1)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestTokenPauseAfterSimulationIsNotAPayerFault(t *testing.T) {
	h := startHarness(t, withShortSettleTimeout)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	runBeforeBroadcast(h, request, func() { gatewaytest.RequireNoError(t, h.Chain.SetPaused(t.Context(), true)) }).AssertStatus(t, 503, "reason", "settlement_pending")
	gatewaytest.WaitUntil(t, "the reverted payment is released from its transaction", func() bool { return h.QueryCount(`SELECT count(*) FROM payments WHERE slot_id = 0`) == 1 })
	gatewaytest.RequireNoError(t, h.Chain.SetPaused(t.Context(), false))
	retryUntilFinal(h, request).AssertStatus(t, 200)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestPaymentFailsOnlyAfterABlockPastItsExpiry(t *testing.T) {
	h := startHarness(t, withShortSettleTimeout)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	pauseMining(h)
	id := doAsyncUntilBroadcast(h, request)().AssertStatus(t, 503, "reason", "settlement_pending").Field("payment_id")
	h.WaitForStatus(id, audit.Authorized)
	gatewaytest.RequireNoError(t, h.Chain.AdvanceTime(2*time.Hour))
	h.WaitForStatus(id, audit.Failed)
	resumeMining(h)
	h.Do(request).AssertStatus(t, 402, "payment_status", "failed")
	h.AssertSpent(wallet, 0)
}

func withThreeConfirmations(h *gatewaytest.Harness) { h.Options.Settings.Confirmations = 3 }

// reorgWhileDisconnected removes the last block and runs action while the gateway cannot reach the node.
func reorgWhileDisconnected(h *gatewaytest.Harness, action func()) {
	h.NodeProxy.Intercept((*gatewaytest.RPC).Drop)
	gatewaytest.RequireNoError(h.T, h.Chain.Reorg(1))
	action()
	h.NodeProxy.Intercept(nil)
}

func TestReorgedPaymentIsResubmitted(t *testing.T) {
	h := startHarness(t, withThreeConfirmations)
	wallet := h.NewWallet()
	h.WaitUntilIdle()
	id := h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200).PaymentID()
	reorgWhileDisconnected(h, func() { h.AssertSpent(wallet, 0) })
	h.WaitUntilIdle()
	h.WaitForStatus(id, audit.Delivered)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestReceiptFromAnOrphanedBlockIsIgnored(t *testing.T) {
	h := startHarness(t, withThreeConfirmations)
	wallet := h.NewWallet()
	h.WaitUntilIdle()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	id := h.Do(request).AssertStatus(t, 200).PaymentID()
	orphan := h.ListRelayReceipts()[0]
	reorgWhileDisconnected(h, func() {
		gatewaytest.RequireNoError(t, h.Chain.CancelAuthorization(t.Context(), wallet.Key, request.Payment.Nonce))
		sendFromRelayer(h, 1)
		h.Chain.Commit()
	})
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if call.Method == "eth_getTransactionReceipt" && strings.Contains(string(call.Params[0]), orphan.TxHash.Hex()) {
			call.Reply(orphan)
		}
	})
	h.WaitUntilIdle()
	h.WaitForStatus(id, audit.Reversed)
}

func TestReorgDeeperThanConfirmationsIsRecovered(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	gatewaytest.RequireNoError(t, h.Chain.Reorg(1))
	assertDiscrepancies(h, "not_on_chain")
	// The next transaction reveals the nonce gap, and the journaled transaction fills it.
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.AssertSpent(wallet, 2*gatewaytest.Price)
}

func TestReorgedPaymentThatCannotBeResubmittedIsReversed(t *testing.T) {
	t.Parallel()
	for body, loss := range map[string]int{helloBody: 1, failingBody: 0} {
		t.Run(body, func(t *testing.T) {
			h := startHarness(t, withThreeConfirmations)
			wallet := h.NewWallet()
			h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
			h.WaitUntilIdle()
			request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, body)
			id := h.Do(request).PaymentID()
			reorgWhileDisconnected(h, func() {
				gatewaytest.RequireNoError(t, h.Chain.CancelAuthorization(t.Context(), wallet.Key, request.Payment.Nonce))
			})
			h.WaitUntilIdle()
			h.WaitForStatus(id, audit.Reversed).AssertStatus(t, 200, "refund_transaction", "null")
			h.AssertSpent(wallet, 0)
			gatewaytest.AssertEqual(t, "losses", int(readLedgerBalances(h)[audit.Losses]), loss*int(gatewaytest.Price))
		})
	}
}

func TestRefundWaitsForConfirmationsAndSurvivesAReorg(t *testing.T) {
	h := startHarness(t, withThreeConfirmations)
	wallet := h.NewWallet()
	h.WaitUntilIdle()
	id := h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500).PaymentID()
	h.Chain.Commit()
	waitForRPCCalls(h, h.Replica, "eth_getTransactionReceipt", 4)
	h.AssertSpent(wallet, gatewaytest.Price)

	h.Chain.Commit()
	gatewaytest.WaitUntil(t, "the refund is mined", func() bool { return h.GetBalance(wallet.Address) == gatewaytest.InitialBalance })
	reorgWhileDisconnected(h, func() { h.AssertSpent(wallet, gatewaytest.Price) })
	h.WaitForStatus(id, audit.RefundPending)
	h.WaitUntilIdle()
	h.WaitForStatus(id, audit.Refunded)
	h.AssertSpent(wallet, 0)
}

func TestSmartWallets(t *testing.T) {
	h := startHarness(t)
	h.Options.Settings.WalletFactories = []common.Address{devchain.WalletFactory}
	factoryReplica := h.StartReplica()
	funded := func(wallet gatewaytest.Wallet, err error) gatewaytest.Wallet {
		gatewaytest.RequireNoError(t, err)
		gatewaytest.RequireNoError(t, h.Chain.Fund(t.Context(), gatewaytest.InitialBalance, wallet.Address))
		return wallet
	}
	const badSignature = "invalid_exact_evm_payload_signature"
	undeployed := funded(h.Chain.NewCounterfactualWallet(t.Context()))
	h.Do(h.NewPaidRequest(undeployed, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 402, "reason", badSignature)
	h.Do(h.NewPaidRequest(funded(h.Chain.NewDelegatedWallet(t.Context(), devchain.MuteDelegate)), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 402, "reason", badSignature)
	factoryReplica.Do(h.NewPaidRequest(gatewaytest.Must(h.Chain.NewCounterfactualWallet(t.Context()))(t), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 402, "reason", "insufficient_funds")
	gatewaytest.AssertEqual(t, "transactions for rejected wallets", len(h.ListRelayReceipts()), 0)
	h.AssertRunCount(0)

	deployed := funded(h.Chain.NewDeployedWallet(t.Context()))
	keyed := h.NewPaidRequest(deployed, gatewaytest.EchoToolPath, helloBody)
	keyed.IdempotencyKey = testIdempotencyKey
	h.Do(keyed).AssertStatus(t, 200)
	keyed.Payment.Wallet = undeployed
	h.Do(keyed).AssertStatus(t, 402, "reason", badSignature)
	h.AssertSpent(deployed, gatewaytest.Price)

	h.Do(h.NewPaidRequest(funded(h.Chain.NewDelegatedWallet(t.Context(), devchain.SigningDelegate)), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)

	factoryReplica.Do(h.NewPaidRequest(undeployed, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	// The wallet is deployed, so the factory in its signature wrapper is ignored.
	h.WaitForStatus(h.Do(h.NewPaidRequest(undeployed, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500).PaymentID(), audit.Refunded)
	h.AssertSpent(undeployed, gatewaytest.Price)
}

func TestGasBurnerDoesNotFailItsBatchAndIsRateLimited(t *testing.T) {
	h := startHarness(t, withMetrics)
	burner, legitimate := gatewaytest.Must(h.Chain.NewGasBurner(t.Context()))(t), h.NewWallet()
	gatewaytest.RequireNoError(t, h.Chain.Fund(t.Context(), gatewaytest.InitialBalance, burner.Address))
	responses := sendInOneBatch(h, h.NewPaidRequest(legitimate, gatewaytest.EchoToolPath, helloBody), h.NewPaidRequest(burner, gatewaytest.EchoToolPath, helloBody), h.NewPaidRequest(legitimate, gatewaytest.EchoToolPath, helloBody))
	resumeMining(h)
	responses[0]().AssertStatus(t, 200)
	responses[1]().AssertStatus(t, 402, "reason", "invalid_transaction_state")
	responses[2]().AssertStatus(t, 200)
	if used := h.ListRelayReceipts()[1].GasUsed; used > 300_000 {
		t.Errorf("the batch used %d gas", used)
	}

	// Only a bounded number of its concurrent payments are sent before the first failure is known.
	doConcurrently(newPaidRequests(h, slices.Repeat([]gatewaytest.Wallet{burner}, 150), helloBody), h.Replica)
	for failureCount := 0; failureCount < 10 && h.Do(h.NewPaidRequest(burner, gatewaytest.EchoToolPath, helloBody)).Status == 402; failureCount++ {
		continue
	}
	if failureCount := h.QueryCount(`SELECT count(*) FROM payments WHERE state = 'failed'`); failureCount > 64 {
		t.Errorf("%d payments failed on chain, expected at most 64", failureCount)
	}
	h.Do(h.NewPaidRequest(burner, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 429)
	h.AssertRunCount(3)
}
