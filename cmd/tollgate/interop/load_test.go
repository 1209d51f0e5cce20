//go:build interop

package interop_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/rpc"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/payment/client"
)

func TestConcurrentPaymentsAreBatched(t *testing.T) {
	const (
		payers, callsEach = 256, 6
		payments          = payers * callsEach
		blockTime         = 2 * time.Second
	)
	upstream, deployment := gatewaytest.NewUpstream(t), subprocess.NewAnvilDeployment(t, blockTime)
	chain, node := deployment.Chain, gatewaytest.NewNodeProxy(t, deployment.Chain.URL)
	deployment.Secrets.RPCURLs = []string{node.URL}
	wallets, addresses := make([]devchain.Wallet, payers), make([]common.Address, payers)
	for i := range wallets {
		wallets[i] = chain.NewKeyWallet()
		addresses[i] = wallets[i].Address
	}
	gatewaytest.RequireNoError(t, chain.Fund(t.Context(), gatewaytest.InitialBalance, addresses...))
	gateway := deployment.Serve(t, buildSettings(upstream)+"rate_limits: {per_ip: 1000000, per_wallet: 1000000}")
	logf(t, "%d payers make %d calls each, without retries, on anvil with Circle's USDC and a block every %s", payers, callsEach, blockTime)

	firstBlock, rpcBefore, startedAt := gatewaytest.Must(chain.Client.BlockNumber(t.Context()))(t)+1, node.Count(""), time.Now()
	latencies := runClosedLoop(t, gateway.URL+"/tools/echo/call", wallets, callsEach)
	elapsed, rpcCalls := time.Since(startedAt), node.Count("")-rpcBefore
	gatewaytest.AssertEqual(t, "calls that succeeded", len(latencies), payments)
	gas, transactions := sumGasSince(t, chain, firstBlock)

	slices.Sort(latencies)
	logf(t, "%d calls, none failed: %.0f a second, p50 %s, p99 %s", payments, payments/elapsed.Seconds(),
		latencies[payments/2].Round(time.Millisecond), latencies[payments*99/100].Round(time.Millisecond))
	logf(t, "%d transactions: %d gas and %.3f RPC calls per payment", transactions, gas/payments, float64(rpcCalls)/payments)
	if gas >= 52_000*payments {
		t.Error("expected under 52,000 gas per payment")
	}
	if 2*rpcCalls >= payments {
		t.Error("expected under 0.5 RPC calls per payment")
	}

	for _, address := range addresses {
		gatewaytest.AssertEqual(t, "a payer's balance", gatewaytest.Must(chain.GetBalance(t.Context(), address))(t), gatewaytest.InitialBalance-callsEach*price)
	}
	gatewaytest.AssertEqual(t, "the seller's balance", gatewaytest.Must(chain.GetBalance(t.Context(), deployment.Treasury()))(t), payments*price)
	gatewaytest.AssertEqual(t, "tool runs", len(upstream.Runs()), payments)
	logf(t, "On chain, each payer has spent %s USDC and the seller has %s", callsEach*price, payments*price)
	logf(t, "tollgate reconcile:\n%s", strings.TrimSpace(gateway.Reconcile("--from", "0")))
}

// runClosedLoop has all wallets call concurrently, each count times or until its first failure. It returns the latencies of the
// successful calls.
func runClosedLoop(t *testing.T, url string, wallets []devchain.Wallet, count int) []time.Duration {
	ctx, cancel := context.WithTimeout(t.Context(), 2*gatewaytest.WaitTimeout)
	defer cancel()
	connections := &http.Transport{MaxIdleConnsPerHost: len(wallets)}
	defer connections.CloseIdleConnections()
	latencies := make([][]time.Duration, len(wallets))
	var payers sync.WaitGroup
	for i, wallet := range wallets {
		payer := &client.Transport{Signer: client.KeySigner(wallet.Key), MaxPrice: price, Base: connections, RetryFor: -1}
		payers.Go(func() {
			for n := range count {
				startedAt := time.Now()
				if err := callEcho(ctx, payer, url, fmt.Sprintf(`{"payer":%d,"call":%d}`, i, n)); err != nil {
					t.Errorf("payer %d, call %d: %v", i, n, err)
					return
				}
				latencies[i] = append(latencies[i], time.Since(startedAt))
			}
		})
	}
	payers.Wait()
	return slices.Concat(latencies...)
}

func callEcho(ctx context.Context, payer *client.Transport, url, arguments string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(arguments))
	if err != nil {
		return err
	}
	response, err := payer.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	result, err := io.ReadAll(response.Body)
	if err == nil && (response.StatusCode != http.StatusOK || string(result) != arguments) {
		return fmt.Errorf("%s: %.200s", response.Status, result)
	}
	return err
}

// sumGasSince sums every receipt from block first on, so that wasted transactions count too.
func sumGasSince(t *testing.T, chain devchain.Controls, first uint64) (gas uint64, transactions int) {
	for number, last := first, gatewaytest.Must(chain.Client.BlockNumber(t.Context()))(t); number <= last; number++ {
		for _, receipt := range gatewaytest.Must(chain.Client.BlockReceipts(t.Context(), rpc.BlockNumberOrHashWithNumber(rpc.BlockNumber(number))))(t) {
			gas += receipt.GasUsed
			transactions++
		}
	}
	if transactions == 0 {
		t.Fatal("the chain has no receipts for the payments")
	}
	return gas, transactions
}
