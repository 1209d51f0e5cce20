package e2e_test

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/bindings"
	"github.com/tollgate/tollgate/contracts/devchain"
)

func decodeBroadcast(call *gatewaytest.RPC) *types.Transaction {
	var signed hexutil.Bytes
	tx := new(types.Transaction)
	if call.Method != "eth_sendRawTransaction" || json.Unmarshal(call.Params[0], &signed) != nil || tx.UnmarshalBinary(signed) != nil {
		return nil
	}
	return tx
}

// onBroadcast calls observe, serially, for each transaction that the first replica broadcasts.
func onBroadcast(h *gatewaytest.Harness, observe func(*gatewaytest.RPC, *types.Transaction)) {
	var mu sync.Mutex
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if tx := decodeBroadcast(call); tx != nil {
			mu.Lock()
			defer mu.Unlock()
			observe(call, tx)
		}
	})
}

func TestNodeAcceptsATransactionThenDropsTheConnection(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	onBroadcast(h, func(call *gatewaytest.RPC, _ *types.Transaction) {
		call.Forward()
		call.Drop()
	})
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	h.AssertSpent(wallet, gatewaytest.Price)
	gatewaytest.AssertEqual(t, "transactions", len(h.ListRelayReceipts()), 1)
}

func TestRejectedBroadcastDoesNotBlockLaterPayments(t *testing.T) {
	t.Parallel()
	for name, permanent := range map[string]bool{"txpool is full": false, "rejected by policy": true, "insufficient funds for gas * price + value": true} {
		t.Run(name, func(t *testing.T) {
			h := startHarness(t)
			wallets := h.NewWallets(10, gatewaytest.InitialBalance)
			requests := newPaidRequests(h, wallets, helloBody)
			pauseMining(h)
			rejected := false
			onBroadcast(h, func(call *gatewaytest.RPC, tx *types.Transaction) {
				// Nonce 0 deployed the Settler.
				if tx.Nonce() == 3 && len(tx.Data()) > 0 && (permanent || !rejected) {
					rejected = true
					call.Fail(name)
				}
			})
			var responses []func() gatewaytest.Response
			for i, request := range requests {
				responses = append(responses, h.DoAsync(request))
				gatewaytest.WaitUntil(t, "the payment is journaled", func() bool { return h.QueryCount(`SELECT count(*) FROM payments WHERE slot_id <> 0`) == i+1 })
			}
			resumeMining(h)
			for i, response := range responses {
				response().AssertStatus(t, 200)
				h.AssertSpent(wallets[i], gatewaytest.Price)
			}
		})
	}
}

func isSimulation(call *gatewaytest.RPC, wallet gatewaytest.Wallet) bool {
	selector := hexutil.Encode(bindings.NewSettler().PackSimulate(common.Address{}, nil)[:4])
	return call.Method == "eth_call" && strings.Contains(string(call.Params[0]), selector) &&
		strings.Contains(string(call.Params[0]), common.Bytes2Hex(wallet.Address[:]))
}

func TestFailedSimulationIsRetried(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	var simulations atomic.Int64
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if isSimulation(call, wallet) && simulations.Add(1) <= 2 {
			call.Fail("execution aborted (timeout = 5s)")
		}
	})
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	gatewaytest.AssertEqual(t, "simulations", simulations.Load(), 3)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestDroppedTransactionIsRebroadcast(t *testing.T) {
	h := startHarness(t)
	request := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)
	pauseMining(h)
	response := h.DoAsync(request)
	waitUntilBroadcast(h, 1)
	h.Chain.DropPending()
	resumeMining(h)
	response().AssertStatus(t, 200)
}

func TestFeesRiseByTenPercentUpToTheCap(t *testing.T) {
	// From a tip of 100 gwei, this cap allows two increases.
	feeCap := newWei(127 * params.GWei)
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.MaxFeePerGas = feeCap })
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	var mu sync.Mutex
	var attempts []*types.Transaction
	seen := func() []*types.Transaction {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(attempts)
	}
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if call.Method == "eth_maxPriorityFeePerGas" {
			// This delay makes the head stale by the end of a monitor pass, which must not count as a halted chain.
			time.Sleep(4 * gatewaytest.PollInterval)
			call.Reply(hexutil.Uint64(100 * params.GWei))
		}
		// The node accepts each attempt, and no block includes it.
		if tx := decodeBroadcast(call); tx != nil {
			mu.Lock()
			defer mu.Unlock()
			if !slices.ContainsFunc(attempts, func(known *types.Transaction) bool { return known.Hash() == tx.Hash() }) {
				attempts = append(attempts, tx)
			}
			call.Reply(tx.Hash())
		}
	})
	waitForRPCCalls(h, h.Replica, "eth_maxPriorityFeePerGas", 2)
	h.Chain.SetMiningMode(devchain.Every(gatewaytest.PollInterval))
	response := h.DoAsync(request)
	gatewaytest.WaitUntil(t, "the transaction is broadcast", func() bool { return len(seen()) > 0 })
	// Postpone recovery, which would also refresh the cached head.
	h.ExecWithTableLock(`UPDATE payments SET due_at = now() + interval '1 hour'`)
	gatewaytest.WaitUntil(t, "the transaction has been replaced twice", func() bool { return len(seen()) >= 3 })
	waitForRPCCalls(h, h.Replica, "eth_sendRawTransaction", 5)
	all := seen()
	gatewaytest.AssertEqual(t, "attempts", len(all), 3)
	isTenPercentHigher := func(old, raised *big.Int) bool {
		return new(big.Int).Mul(raised, newWei(10)).Cmp(new(big.Int).Mul(old, newWei(11))) >= 0
	}
	for i, next := range all[1:] {
		if !isTenPercentHigher(all[i].GasFeeCap(), next.GasFeeCap()) || !isTenPercentHigher(all[i].GasTipCap(), next.GasTipCap()) || next.GasFeeCap().Cmp(feeCap) > 0 {
			t.Errorf("fees went from %s/%s to %s/%s", all[i].GasTipCap(), all[i].GasFeeCap(), next.GasTipCap(), next.GasFeeCap())
		}
	}

	// The first attempt is included in the end.
	gatewaytest.RequireNoError(t, h.Chain.Client.SendTransaction(t.Context(), all[0]))
	h.Get("/v1/payments/"+response().AssertStatus(t, 200).PaymentID()).AssertStatus(t, 200, "transaction", all[0].Hash().Hex())
	h.AssertSpent(wallet, gatewaytest.Price)
}

// sendFromRelayer sends a transaction with the relayer's key from outside the gateway.
func sendFromRelayer(h *gatewaytest.Harness, nonce uint64) {
	relayer := h.Chain.NewWalletFromKey(h.Options.Secrets.RelayerKeys[0])
	tx := types.MustSignNewTx(relayer.Key, types.LatestSignerForChainID(newWei(84532)), &types.DynamicFeeTx{
		Nonce: nonce, GasTipCap: newWei(100 * params.GWei), GasFeeCap: newWei(100 * params.GWei), Gas: params.TxGas, To: &relayer.Address})
	gatewaytest.RequireNoError(h.T, h.Chain.Client.SendTransaction(h.T.Context(), tx))
}

func TestPaymentSettlesWhenAnExternalTransactionUsesItsNonce(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	pauseMining(h)
	response := h.DoAsync(request)
	waitUntilBroadcast(h, 1)
	sendFromRelayer(h, 1)
	resumeMining(h)
	response().AssertStatus(t, 200)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestNonceGapIsFilled(t *testing.T) {
	h := startHarness(t)
	request := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)
	pauseMining(h)
	sendFromRelayer(h, 1)
	h.Chain.Commit()
	waitForRPCCalls(h, h.Replica, "eth_getTransactionCount", 2)
	gatewaytest.RequireNoError(t, h.Chain.Reorg(1))
	resumeMining(h)
	h.Do(request).AssertStatus(t, 200)
	gatewaytest.AssertEqual(t, "gas of the transaction that fills the gap", h.ListRelayReceipts()[0].GasUsed, params.TxGas)
}

func TestLaggingNodeDoesNotAffectSettlementOrRefunds(t *testing.T) {
	h := startHarness(t)
	wallets := h.NewWallets(10, gatewaytest.InitialBalance)
	stale := json.RawMessage(`"` + hexutil.EncodeUint64(gatewaytest.Must(h.Chain.Client.BlockNumber(t.Context()))(t)) + `"`)
	var calls atomic.Int64
	// Two of three calls go to a node that stopped syncing before the first payment.
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if calls.Add(1)%3 == 0 {
			return
		}
		for i, param := range call.Params {
			if string(param) == `"latest"` {
				call.Params[i] = stale
			}
		}
		if call.Method == "eth_getTransactionReceipt" {
			call.Reply(nil)
		}
	})
	for i, wallet := range wallets {
		if i%2 == 0 {
			h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
		} else {
			h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, `{"status":404}`)).AssertStatus(t, 500)
		}
	}
	h.NodeProxy.Intercept(nil)
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "received", h.GetBalance(h.PayTo()), 5*gatewaytest.Price)
}

func TestSimulationOnALaggingNodeCountsEarlierPayments(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallets(1, gatewaytest.Price)[0]
	stale := json.RawMessage(`"` + hexutil.EncodeUint64(gatewaytest.Must(h.Chain.Client.BlockNumber(t.Context()))(t)) + `"`)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	var simulations atomic.Int64
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if isSimulation(call, wallet) && simulations.Add(1) <= 3 {
			call.Params[1] = stale
		}
	})
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 402, "reason", "insufficient_funds")
	gatewaytest.AssertEqual(t, "transactions", len(h.ListRelayReceipts()), 1)
}

func TestPreconfirmationIsServedAndItsGasIsRecordedOnceSealed(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	h.WaitUntilIdle()
	var sealed atomic.Bool
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		var receipt map[string]any
		if call.Method != "eth_getTransactionReceipt" || json.Unmarshal(call.Forward(), &receipt) != nil || receipt == nil {
			return
		}
		if receipt["l1Fee"] = "0x64"; !sealed.Load() {
			receipt["blockHash"], receipt["l1Fee"] = common.Hash{}, "0x1"
		}
		call.Reply(receipt)
	})
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500)
	waitForRPCCalls(h, h.Replica, "eth_getTransactionReceipt", 20)
	gatewaytest.AssertEqual(t, "confirmed or refunded on a preconfirmation", h.QueryCount(`SELECT count(*) FROM payments WHERE confirmed OR kind = 'refund'`), 0)

	sealed.Store(true)
	h.WaitUntilIdle()
	h.AssertSpent(wallet, gatewaytest.Price)
	gatewaytest.AssertEqual(t, "L1 fees", h.QueryCount(`SELECT sum(l1_wei) FROM gas_entries`), 300)
	var recordedWei string
	gatewaytest.RequireNoError(t, h.DB.QueryRow(t.Context(), `SELECT sum(execution_wei)::text FROM gas_entries`).Scan(&recordedWei))
	remaining := gatewaytest.Must(h.Chain.Client.BalanceAt(t.Context(), h.Chain.NewWalletFromKey(h.Options.Secrets.RelayerKeys[0]).Address, nil))(t)
	funded := gatewaytest.EtherToWei(1000)
	gatewaytest.AssertEqual(t, "gas in the ledger", recordedWei, funded.Sub(funded, remaining).String())
}

func TestFailoverBetweenRPCURLs(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.Options.Secrets.RPCURLs = append(h.Options.Secrets.RPCURLs, h.Chain.URL)
	})
	wallet := h.NewWallet()
	h.NodeProxy.Intercept((*gatewaytest.RPC).Drop)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitForStatus(h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500).PaymentID(), "refunded")
}
