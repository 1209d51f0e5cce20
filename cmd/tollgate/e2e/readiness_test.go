package e2e_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/devchain"
)

// waitUntilUnready waits until /readyz reports cause, and asserts that no challenge is issued.
func waitUntilUnready(h *gatewaytest.Harness, cause string) {
	h.T.Helper()
	gatewaytest.WaitUntil(h.T, "/readyz reports: "+cause, func() bool { return h.Get("/readyz").Field("detail") == cause })
	h.Get("/readyz").AssertStatus(h.T, 503)
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).AssertStatus(h.T, 503, "detail", cause)
	h.Get("/healthz").AssertStatus(h.T, 200)
}

func TestStalledRedisDoesNotAffectPrepaidAndFreeCalls(t *testing.T) {
	var redisProxy *gatewaytest.TCPProxy
	h := startHarness(t, func(h *gatewaytest.Harness) { redisProxy = gatewaytest.NewTCPProxy(t, h.Redis.URL()) })
	agent := h.NewFundedAgent(h.NewWallet(), 3*gatewaytest.Price)
	// This replica has the default timeout, and a limit of one request a second.
	const burst = 60
	h.Options.Secrets.RedisURL, h.Options.Settings.RateLimits.PerIP = redisProxy.URL, burst
	h.Replica = h.StartReplica()
	stalled, resume := context.WithCancel(t.Context())
	defer resume()
	redisProxy.BeforeReply(func() { <-stalled.Done() })

	free := gatewaytest.Request{Path: "/tools/get_pricing/call"}
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(free).AssertStatus(t, 200)
	waitUntilUnready(h, "the challenge store is unreachable")
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	responses := doConcurrently(slices.Repeat([]gatewaytest.Request{free}, 3*burst), h.Replica)
	if allowed, limited := countStatus(responses, 200), countStatus(responses, 429); allowed < burst-4 || limited == 0 || allowed+limited != len(responses) {
		t.Errorf("of %d requests against a limit of %d, %d got 200 and %d got 429", len(responses), burst, allowed, limited)
	}

	resume()
	gatewaytest.WaitUntil(t, "challenges are issued again", func() bool { return h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).Status == 402 })
}

func TestReadinessReportsAReadOnlyDatabase(t *testing.T) {
	h := startHarness(t)
	request := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)
	admin := gatewaytest.Must(h.DB.Acquire(t.Context()))(t)
	defer admin.Release()
	alter := "ALTER DATABASE " + pgx.Identifier{admin.Conn().Config().Database}.Sanitize()
	gatewaytest.Must(admin.Exec(t.Context(), alter+" SET default_transaction_read_only = on"))(t)
	// The setting applies to new connections.
	h.Database.Disconnect()
	h.Database.Reconnect()
	waitUntilUnready(h, "the database is read-only")
	h.Do(request).AssertStatus(t, 503)

	// The gateway must replace its read-only connections by itself.
	gatewaytest.Must(admin.Exec(t.Context(), alter+" RESET default_transaction_read_only"))(t)
	h.WaitUntilReady(true)
	retryUntilFinal(h, request).AssertStatus(t, 200)
}

func TestReadinessReportsAnOverloadedReplica(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.MaxCalls = 1 })
	response := h.DoAsync(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, blockingBody))
	<-h.Upstream.Blocked
	waitUntilUnready(h, "too many calls are under way")
	h.Upstream.Release()
	response().AssertStatus(t, 200)
	h.WaitUntilReady(true)
}

// blockTransactionAtFeeCap starts a payment whose transaction is sent at the fee cap, and is not included until release is
// called. The node also withholds every later transaction of that key.
func blockTransactionAtFeeCap(h *gatewaytest.Harness) (release func()) {
	var mu sync.Mutex
	var stuckSender common.Address
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if call.Method == "eth_maxPriorityFeePerGas" {
			call.Reply((*hexutil.Big)(h.Options.Settings.MaxFeePerGas))
		}
		if tx := decodeBroadcast(call); tx != nil {
			sender, _ := types.Sender(types.LatestSignerForChainID(tx.ChainId()), tx)
			mu.Lock()
			defer mu.Unlock()
			if stuckSender == (common.Address{}) || stuckSender == sender {
				stuckSender = sender
				call.Reply(tx.Hash())
			}
		}
	})
	waitForRPCCalls(h, h.Replica, "eth_maxPriorityFeePerGas", 2)
	request := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)
	h.Chain.SetMiningMode(devchain.Every(gatewaytest.PollInterval))
	response := h.DoAsync(request)
	// A rebroadcast follows every 300 ms, and the fee cap is detected after 800 ms.
	waitForRPCCalls(h, h.Replica, "eth_sendRawTransaction", 6)
	return func() {
		h.NodeProxy.Intercept(nil)
		if response().Status != 200 {
			retryUntilFinal(h, request).AssertStatus(h.T, 200)
		}
	}
}

func withFeeCap(h *gatewaytest.Harness) { h.Options.Settings.MaxFeePerGas = newWei(100 * params.GWei) }

func TestReadinessReportsATransactionStuckAtTheFeeCap(t *testing.T) {
	h := startHarness(t, withFeeCap)
	release := blockTransactionAtFeeCap(h)
	waitUntilUnready(h, "the relayer's oldest transaction is not mined, and a replacement would exceed max_fee_gwei")
	release()
	h.WaitUntilReady(true)
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
}

func TestStuckRelayerKeyGetsNoMorePayments(t *testing.T) {
	h := startHarness(t, withFeeCap, func(h *gatewaytest.Harness) {
		second := gatewaytest.Must(crypto.GenerateKey())(t)
		gatewaytest.RequireNoError(t, h.Chain.FundGas(t.Context(), gatewaytest.EtherToWei(1), crypto.PubkeyToAddress(second.PublicKey)))
		h.Options.Secrets.RelayerKeys = append(h.Options.Secrets.RelayerKeys[:1], second)
	})
	requests := newPaidRequests(h, h.NewWallets(3, gatewaytest.InitialBalance), helloBody)
	release := blockTransactionAtFeeCap(h)
	h.Get("/readyz").AssertStatus(t, 200)
	// With no blocks, the second key soon has more transactions in flight than the stuck one.
	pauseMining(h)
	var responses []func() gatewaytest.Response
	for index, request := range requests {
		responses = append(responses, h.DoAsync(request))
		h.WaitForPendingTransactions(uint(index + 1))
	}
	resumeMining(h)
	for _, response := range responses {
		response().AssertStatus(t, 200)
	}
	release()
}

func TestReadinessReportsAHaltedChain(t *testing.T) {
	h := startHarness(t)
	request := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)
	pauseMining(h)
	response := h.DoAsync(request)
	waitUntilBroadcast(h, 1)
	gatewaytest.Must(h.DB.Exec(t.Context(), `UPDATE relay_slots SET created_at = now() - interval '1 minute' WHERE closed_at IS NULL`))(t)
	waitUntilUnready(h, "the chain is not mining the relayer's transactions")
	resumeMining(h)
	response().AssertStatus(t, 200)
	h.WaitUntilReady(true)
}
