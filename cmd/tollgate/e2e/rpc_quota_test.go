package e2e_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/bindings"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm/relay"
)

var (
	acceptsSelector  = bindings.NewSettler().PackAccepts(common.Address{}, common.Hash{}, nil, common.Address{}, nil)[:4]
	simulateSelector = bindings.NewSettler().PackSimulate(common.Address{}, nil)[:4]
	usedSelector     = bindings.NewSettler().PackUsed(common.Address{}, nil)[:4]
)

// expectSettlerCallRate starts counting the calls to one function of the Settler. The returned function asserts that there were
// at most burst calls, plus perSecond for each elapsed second.
func expectSettlerCallRate(h *gatewaytest.Harness, selector []byte, burst, perSecond int) (check func()) {
	var count atomic.Int64
	startedAt, prefix := time.Now(), []byte(`"0x`+hex.EncodeToString(selector))
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if call.Method == "eth_call" && bytes.Contains(call.Params[0], prefix) {
			count.Add(1)
		}
	})
	return func() {
		h.T.Helper()
		elapsed := time.Since(startedAt)
		if limit := int64(burst + perSecond*int(1+elapsed.Seconds())); count.Load() == 0 || count.Load() > limit {
			h.T.Errorf("%d calls reached the node in %s, expected 1 to %d", count.Load(), elapsed, limit)
		}
	}
}

// startFlood resends requests from 16 connections, and returns after 300 responses. It ends when stop is called, or after
// gatewaytest.WaitTimeout. Every response must be rejectedStatus or 429.
func startFlood(h *gatewaytest.Harness, rejectedStatus int, requests ...gatewaytest.Request) (stop func()) {
	ctx, cancel := context.WithTimeout(h.T.Context(), gatewaytest.WaitTimeout)
	var senders sync.WaitGroup
	var responseCount atomic.Int64
	for index := range 16 {
		request := requests[index%len(requests)]
		request.Context = ctx
		senders.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
				response := h.Do(request)
				if response.Status != rejectedStatus && response.Status != 429 && ctx.Err() == nil {
					h.T.Errorf("an unpaid request got %d %.200s", response.Status, response.Body)
				}
				responseCount.Add(1)
			}
		})
	}
	stop = func() {
		cancel()
		senders.Wait()
	}
	h.T.Cleanup(stop)
	gatewaytest.WaitUntil(h.T, "the flood has received 300 responses", func() bool { return responseCount.Load() >= 300 })
	return stop
}

func fundContractWallet(h *gatewaytest.Harness) gatewaytest.Wallet {
	wallet := gatewaytest.Must(h.Chain.NewDeployedWallet(h.T.Context()))(h.T)
	gatewaytest.RequireNoError(h.T, h.Chain.Fund(h.T.Context(), gatewaytest.InitialBalance, wallet.Address))
	return wallet
}

// forgePayment returns a request whose payment is from an address that did not sign it.
func forgePayment(h *gatewaytest.Harness, from common.Address) gatewaytest.Request {
	request := h.NewPaidRequest(h.Chain.NewKeyWallet(), gatewaytest.EchoToolPath, helloBody)
	request.Payment.From = from
	return request
}

func TestForgedSignaturesUseBoundedRPCQuota(t *testing.T) {
	h := startHarness(t)
	ordinary, known, unknown := h.NewWallet(), fundContractWallet(h), fundContractWallet(h)
	h.Do(h.NewPaidRequest(known, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	// The new replica has the wallet's history only from the database.
	h.Replica = h.StartReplica()
	const burst, legitimateCheckCount = 8, 5
	check := expectSettlerCallRate(h, acceptsSelector, burst+legitimateCheckCount, 1)
	stop := startFlood(h, 402, forgePayment(h, common.Address{1}), forgePayment(h, common.Address{2}))

	for range 3 {
		h.Do(h.NewPaidRequest(ordinary, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
		h.Do(h.NewPaidRequest(known, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	}
	h.DoWithSignIn(known, trailRequest).AssertStatus(t, 200)
	request := h.NewPaidRequest(unknown, gatewaytest.EchoToolPath, helloBody)
	response := h.Do(request)
	stop()
	check()
	if response.Status != 200 && response.AssertStatus(t, 429).Header.Get("Retry-After") == "" {
		t.Error("the 429 has no Retry-After")
	}
	gatewaytest.WaitUntil(t, "the same payment is accepted", func() bool {
		if response.Status == 429 {
			response = h.Do(request)
		}
		return response.Status != 429
	})
	response.AssertStatus(t, 200)
	h.AssertSpent(unknown, gatewaytest.Price)
}

func TestForgedSignInsUseBoundedRPCQuota(t *testing.T) {
	h := startHarness(t)
	forged := h.Do(trailRequest).NewSignIn(t, h.Chain.NewKeyWallet())
	forged.Address = common.Address{1}
	check := expectSettlerCallRate(h, acceptsSelector, 8, 1)
	stop := startFlood(h, 401, forged.AttachTo(t, trailRequest))
	h.DoWithSignIn(h.Chain.NewKeyWallet(), trailRequest).AssertStatus(t, 200)
	stop()
	check()
}

func TestReplayedContractSignatureUsesBoundedRPCQuota(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.Options.Settings.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	})
	victim, unknown := fundContractWallet(h), fundContractWallet(h)
	replay := h.NewPaidRequest(victim, gatewaytest.EchoToolPath, helloBody)
	h.Do(replay).AssertStatus(t, 200)
	forged := forgePayment(h, victim.Address)
	replay.Header = map[string]string{"X-Forwarded-For": "192.0.2.1"}
	forged.Header = replay.Header
	// A wallet that has paid draws on two budgets. Each allows its burst, and a valid signature is charged only when its request
	// ends.
	check := expectSettlerCallRate(h, acceptsSelector, 2*(8+16)+2, 2)
	stop := startFlood(h, 402, replay, forged)

	h.Do(h.NewPaidRequest(victim, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(h.NewPaidRequest(unknown, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	stop()
	check()
}

func TestRefundedWalletsCannotExhaustAPayersSignatureChecks(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.Options.Settings.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	})
	payer := fundContractWallet(h)
	h.Do(h.NewPaidRequest(payer, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	var forgeries []gatewaytest.Request
	for _, wallet := range h.NewWallets(8, gatewaytest.Price) {
		refunded, forged := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, notFoundBody), forgePayment(h, wallet.Address)
		refunded.Header = map[string]string{"X-Forwarded-For": "192.0.2.1"}
		forged.Header = refunded.Header
		h.Do(refunded).AssertStatus(t, 500)
		forgeries = append(forgeries, forged)
	}
	const burst, creditCount, legitimateCheckCount = 128, 8 * 2, 8
	check := expectSettlerCallRate(h, acceptsSelector, burst+creditCount+legitimateCheckCount, 2)
	stop := startFlood(h, 402, forgeries...)

	for range legitimateCheckCount {
		h.Do(h.NewPaidRequest(payer, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	}
	stop()
	check()
}

func TestSimulationsOfEmptyWalletsAreBatched(t *testing.T) {
	h := startHarness(t)
	requests := make([]gatewaytest.Request, 150)
	for index := range requests {
		requests[index] = h.NewPaidRequest(h.Chain.NewKeyWallet(), gatewaytest.EchoToolPath, helloBody)
	}
	legitimate := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)
	check := expectSettlerCallRate(h, simulateSelector, 8+1, 3)
	var responses []func() gatewaytest.Response
	for _, request := range requests {
		responses = append(responses, h.DoAsync(request))
		time.Sleep(time.Second / 30)
	}
	for _, response := range responses {
		response().AssertStatus(t, 402, "reason", "insufficient_funds")
	}
	h.Do(legitimate).AssertStatus(t, 200)
	check()
}

func TestNonceLookupsAreBatched(t *testing.T) {
	h := startHarness(t)
	paid := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)
	h.Do(paid).AssertStatus(t, 200)
	h.WaitUntilIdle()
	sender := gatewaytest.Must(relay.New(t.Context(), relay.Config{
		Network: h.Settings.Network, Node: h.Node, Journal: h.Journal, MaxFeePerGas: h.Settings.MaxFeePerGas,
		Timing: relay.NewTiming(h.Options.TimeScale), Log: h.Options.Log,
	}))(t)
	check := expectSettlerCallRate(h, usedSelector, 8, 2)
	var lookups sync.WaitGroup
	for index := range 200 {
		authorization, expected := paid.Payment.Authorization, index%3 == 0
		if !expected {
			authorization = usdc.Authorization{From: authorization.From}
			rand.Read(authorization.Nonce[:])
		}
		lookups.Go(func() {
			if _, used, err := sender.IsNonceUsed(t.Context(), authorization); err != nil || used != expected {
				t.Errorf("lookup %d: actual %t with error %v, expected %t", index, used, err, expected)
			}
		})
		time.Sleep(5 * time.Millisecond)
	}
	lookups.Wait()
	check()
}
