package e2e_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/payment/x402"
)

func pauseMining(h *gatewaytest.Harness)  { h.Chain.SetMiningMode(devchain.Manual) }
func resumeMining(h *gatewaytest.Harness) { h.Chain.SetMiningMode(devchain.Instant) }

// waitUntilBroadcast waits until count payments are in transactions in the node's pool.
func waitUntilBroadcast(h *gatewaytest.Harness, count int) {
	h.T.Helper()
	gatewaytest.WaitUntil(h.T, "the payments are sent", func() bool {
		return h.QueryCount(`SELECT count(*) FROM payments WHERE state = 'authorized' AND slot_id <> 0`) == count
	})
	h.WaitForPendingTransactions(uint(h.QueryCount(`SELECT count(DISTINCT slot_id) FROM payments WHERE state = 'authorized' AND slot_id <> 0`)))
}

// sendInOneBatch pauses mining and sends requests in a single transaction, queued behind another wallet's payment. It requires
// withMetrics.
func sendInOneBatch(h *gatewaytest.Harness, requests ...gatewaytest.Request) (responses []func() gatewaytest.Response) {
	h.T.Helper()
	first := h.NewPaidRequest(h.NewWallet(), gatewaytest.ExpensiveToolPath, helloBody)
	pauseMining(h)
	reached, queued := make(chan struct{}, 1), make(chan struct{})
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if call.Method == "eth_sendRawTransaction" {
			select {
			case reached <- struct{}{}:
			default:
			}
			<-queued
		}
	})
	h.DoAsync(first)
	<-reached
	for _, request := range requests {
		responses = append(responses, h.DoAsync(request))
	}
	gatewaytest.WaitUntil(h.T, "all requests are queued for a batch", func() bool { return scrapeMetrics(h)["tollgate_relay_queue_size"] == float64(len(requests)) })
	close(queued)
	waitUntilBroadcast(h, len(requests)+1)
	h.NodeProxy.Intercept(nil)
	return responses
}

func TestHundredConcurrentWalletsAllSettle(t *testing.T) {
	h := startHarness(t)
	wallets := h.NewWallets(100, gatewaytest.InitialBalance)
	for _, response := range doConcurrently(newPaidRequests(h, wallets, helloBody), h.Replica) {
		response.AssertStatus(t, 200)
	}
	h.AssertRunCount(100)
	gatewaytest.AssertEqual(t, "received", h.GetBalance(h.PayTo()), 100*gatewaytest.Price)
	if slices.ContainsFunc(h.ListRelayReceipts(), func(receipt *types.Receipt) bool { return receipt.Status != types.ReceiptStatusSuccessful }) {
		t.Error("a transaction reverted")
	}
}

func TestReplicasShareRelayerKeysWithoutNonceConflicts(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		extra := h.Chain.NewKeyWallet()
		gatewaytest.RequireNoError(t, h.Chain.FundGas(t.Context(), gatewaytest.EtherToWei(1), extra.Address))
		h.Options.Secrets.RelayerKeys = append(h.Options.Secrets.RelayerKeys, extra.Key)
	})
	replicas := []*gatewaytest.Replica{h.Replica, h.StartReplica(), h.StartReplica()}
	wallets := h.NewWallets(30, gatewaytest.InitialBalance)
	// While one key has a pending transaction, the next transaction uses the other key.
	pauseMining(h)
	var initial []func() gatewaytest.Response
	for sent, wallet := range wallets[:2] {
		initial = append(initial, h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)))
		waitUntilBroadcast(h, sent+1)
	}
	h.Chain.SetMiningMode(devchain.Every(2 * gatewaytest.PollInterval))
	for _, response := range initial {
		response().AssertStatus(t, 200)
	}
	for range 3 {
		for _, response := range doConcurrently(newPaidRequests(h, wallets, helloBody), replicas...) {
			response.AssertStatus(t, 200)
		}
	}
	gatewaytest.AssertEqual(t, "received", h.GetBalance(h.PayTo()), 92*gatewaytest.Price)
	gatewaytest.AssertEqual(t, "keys used", h.QueryCount(`SELECT count(DISTINCT sender) FROM relay_slots`), 2)
	gatewaytest.AssertEqual(t, "Settlers deployed", h.QueryCount(`SELECT count(*) FROM relay_slots WHERE deploys IS NOT NULL`), 1)
}

func TestPaymentsInOneTransactionAreRecordedSeparately(t *testing.T) {
	h := startHarness(t, withMetrics)
	wallet := h.NewWallet()
	responses := sendInOneBatch(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody), h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
	resumeMining(h)
	a, b := responses[0]().AssertStatus(t, 200), responses[1]().AssertStatus(t, 200)

	gatewaytest.AssertEqual(t, "receipt", a.Header.Get(x402.HeaderReceipt), b.Header.Get(x402.HeaderReceipt))
	if a.PaymentID() == b.PaymentID() {
		t.Error("both payments have the same id")
	}
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "payments", h.QueryCount(`SELECT count(*) FROM payments WHERE tool = 'echo' AND state = 'delivered'`), 2)
	h.AssertSpent(wallet, 2*gatewaytest.Price)
}

func TestWalletFundedForOneCallSettlesOnlyOne(t *testing.T) {
	t.Parallel()
	check := func(h *gatewaytest.Harness, responses ...gatewaytest.Response) {
		h.T.Helper()
		slices.SortFunc(responses, func(a, b gatewaytest.Response) int { return a.Status - b.Status })
		responses[0].AssertStatus(h.T, 200)
		responses[1].AssertStatus(h.T, 402, "reason", "insufficient_funds")
		h.AssertRunCount(1)
		gatewaytest.AssertEqual(h.T, "transactions", len(h.ListRelayReceipts()), 1)
	}
	t.Run("concurrently", func(t *testing.T) {
		h := startHarness(t)
		wallet := h.NewWallets(1, gatewaytest.Price)[0]
		check(h, doConcurrently(newPaidRequests(h, []gatewaytest.Wallet{wallet, wallet}, helloBody), h.Replica)...)
	})
	t.Run("on another replica while the first is unmined", func(t *testing.T) {
		h := startHarness(t)
		second, wallet := h.StartReplica(), h.NewWallets(1, gatewaytest.Price)[0]
		pauseMining(h)
		first := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
		waitUntilBroadcast(h, 1)
		later := second.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
		waitForRPCCalls(h, second, "eth_call", 6)
		resumeMining(h)
		check(h, first(), later())
	})
}

// waitForRPCCalls waits until replica has made count more calls of method.
func waitForRPCCalls(h *gatewaytest.Harness, replica *gatewaytest.Replica, method string, count int) {
	h.T.Helper()
	target := replica.NodeProxy.Count(method) + count
	gatewaytest.WaitUntil(h.T, "the replica has called "+method, func() bool { return replica.NodeProxy.Count(method) >= target })
}

func TestWalletFundedForExactlyTwoCallsSettlesBoth(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallets(1, 2*gatewaytest.Price)[0]
	pauseMining(h)
	first := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
	waitUntilBroadcast(h, 1)
	// The first payment is mined but its receipt is withheld, so it appears to count against the balance twice.
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if call.Method == "eth_getTransactionReceipt" {
			call.Reply(nil)
		}
	})
	resumeMining(h)
	second := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
	waitForRPCCalls(h, h.Replica, "eth_call", 6)
	h.NodeProxy.Intercept(nil)
	first().AssertStatus(t, 200)
	second().AssertStatus(t, 200)
}

func TestConcurrentlySimulatedBatchesDoNotSpendTheSameFunds(t *testing.T) {
	const fullBatch = 168
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.SettleTimeout = gatewaytest.WaitTimeout })
	wallets := h.NewWallets(fullBatch, gatewaytest.Price)
	batches := [][]gatewaytest.Request{{h.NewPaidRequest(h.NewWallet(), gatewaytest.ExpensiveToolPath, helloBody)}, newPaidRequests(h, wallets, helloBody), newPaidRequests(h, wallets, helloBody)}
	var mu sync.Mutex
	simulations, allSimulated := make(map[string]bool), make(chan struct{})
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		// The relay's other eth_call requests are shorter than one encoded payment.
		if call.Method == "eth_call" && len(call.Params[0]) > 400 {
			call.Forward()
			mu.Lock()
			simulations[string(call.Params[0])] = true
			mu.Unlock()
			<-allSimulated
		}
	})
	var responses []func() gatewaytest.Response
	for sent, batch := range batches {
		for _, request := range batch {
			responses = append(responses, h.DoAsync(request))
		}
		gatewaytest.WaitUntil(t, "the batch is simulated", func() bool {
			mu.Lock()
			defer mu.Unlock()
			return len(simulations) > sent
		})
	}
	h.NodeProxy.Intercept(nil)
	close(allSimulated)

	for _, response := range responses {
		if response := response(); response.Status != 200 {
			response.AssertStatus(t, 402, "reason", "insufficient_funds")
		}
	}
	h.AssertRunCount(1 + fullBatch)
	gatewaytest.AssertEqual(t, "payments sent", h.QueryCount(`SELECT count(*) FROM payments WHERE sends > 0`), 1+fullBatch)
}
