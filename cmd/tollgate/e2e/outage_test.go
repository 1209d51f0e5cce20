package e2e_test

import (
	"math/big"
	"regexp"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func newWei(amount int64) *big.Int { return big.NewInt(amount) }

func TestOutageReturns503BeforeSettlement(t *testing.T) {
	for _, c := range []struct {
		detail        string
		fail, restore func(*gatewaytest.Harness)
		memosRemain   bool
	}{
		{"the challenge store is unreachable", func(h *gatewaytest.Harness) { h.Redis.Stop() }, func(h *gatewaytest.Harness) { gatewaytest.RequireNoError(h.T, h.Redis.Start(h.T.Context())) }, false},
		{"the database is unreachable", func(h *gatewaytest.Harness) { h.Database.Disconnect() }, func(h *gatewaytest.Harness) { h.Database.Reconnect() }, true},
		{"the chain is unreachable", func(h *gatewaytest.Harness) { h.NodeProxy.Intercept((*gatewaytest.RPC).Drop) }, func(h *gatewaytest.Harness) { h.NodeProxy.Intercept(nil) }, true},
		{"paused", func(h *gatewaytest.Harness) { gatewaytest.RequireNoError(h.T, h.Chain.SetPaused(h.T.Context(), true)) },
			func(h *gatewaytest.Harness) { gatewaytest.RequireNoError(h.T, h.Chain.SetPaused(h.T.Context(), false)) }, true},
		{"blacklisted", func(h *gatewaytest.Harness) {
			gatewaytest.RequireNoError(h.T, h.Chain.SetBlacklisted(h.T.Context(), h.PayTo(), true))
		},
			func(h *gatewaytest.Harness) {
				gatewaytest.RequireNoError(h.T, h.Chain.SetBlacklisted(h.T.Context(), h.PayTo(), false))
			}, true},
	} {
		t.Run(c.detail, func(t *testing.T) {
			h := startHarness(t)
			wallet := h.NewWallet()
			request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
			c.fail(h)
			// This request arrives before the gateway has detected the outage.
			reason := ""
			if strings.Contains(c.detail, "database") {
				reason = "payment_status_unknown"
			}
			h.Do(request).AssertStatus(t, 503, "reason", reason)
			h.WaitUntilReady(false)
			h.Do(request).AssertStatus(t, 503, "reason", reason)
			if detail := h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).AssertStatus(t, 503).Field("detail"); !strings.Contains(detail, c.detail) {
				t.Errorf("detail: %s", detail)
			}
			h.Get("/healthz").AssertStatus(t, 200)
			h.Do(gatewaytest.Request{Path: "/tools/get_pricing/call"}).AssertStatus(t, 200)
			h.AssertSpent(wallet, 0)

			c.restore(h)
			h.WaitUntilReady(true)
			if !c.memosRemain {
				retryUntilFinal(h, request).AssertStatus(t, 402, "reason", "challenge_expired")
				request = h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
			}
			retryUntilFinal(h, request).AssertStatus(t, 200)
			h.AssertSpent(wallet, gatewaytest.Price)
		})
	}
}

func TestUnfundedRelayerReturns503UntilFunded(t *testing.T) {
	h := startHarness(t)
	unfunded := h.Chain.NewKeyWallet()
	h.Options.Secrets.RelayerKeys[0] = unfunded.Key
	h.Crash()
	h.Replica = gatewaytest.Must(h.TryStartReplica())(t)
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).AssertStatus(t, 503, "detail", "no relayer key has the balance for 300000 gas")

	gatewaytest.RequireNoError(t, h.Chain.FundGas(t.Context(), gatewaytest.EtherToWei(1), unfunded.Address))
	h.WaitUntilReady(true)
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
}

func TestBaseFeeAboveTheCapReturns503(t *testing.T) {
	h := startHarness(t)
	h.Options.Settings.MaxFeePerGas = newWei(1)
	detail := gatewaytest.Must(h.TryStartReplica())(t).Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).AssertStatus(t, 503).Field("detail")
	if expected := `^base fee [\d.]+ gwei exceeds max_fee_gwei 0\.000000001$`; !regexp.MustCompile(expected).MatchString(detail) {
		t.Errorf("actual detail %q, expected a match of %s", detail, expected)
	}
}

func TestStartupRejectsAMismatchedChain(t *testing.T) {
	h := startHarness(t)
	assertStartupFails := func(expected string) {
		t.Helper()
		if _, err := h.TryStartReplica(); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual error %v, expected one containing %q", err, expected)
		}
	}
	valid := h.Options.Settings.Network
	h.Options.Settings.Network.ChainID = 8453
	assertStartupFails("chain id 84532")
	h.Options.Settings.Network = valid
	h.Options.Settings.Network.TokenName = "USD Coin"
	assertStartupFails("EIP-712 domain")
	h.Options.Settings.Network = valid

	gatewaytest.Must(h.DB.Exec(t.Context(), `UPDATE deployment SET chain_id = 137`))(t)
	assertStartupFails("ledger of chain 137")
	gatewaytest.Must(h.DB.Exec(t.Context(), `UPDATE deployment SET chain_id = 84532`))(t)

	// Point the journal's Settler deployment at a different contract.
	h.WaitUntilIdle()
	nonce := gatewaytest.Must(h.Chain.Client.NonceAt(t.Context(), h.Chain.Admin, nil))(t)
	gatewaytest.Must(h.Chain.Deploy(t.Context(), []byte{0x60, 1, 0x60, 0, 0xf3}))(t)
	gatewaytest.Must(h.DB.Exec(t.Context(), `UPDATE relay_slots SET sender = $1, nonce = $2`, h.Chain.Admin[:], nonce))(t)
	assertStartupFails("should be the Settler")
}

func TestReplicasCanStartTogetherOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	h := gatewaytest.Prepare(t)
	started := make(chan error, 3)
	for range cap(started) {
		go func() {
			_, err := h.TryStartReplica()
			started <- err
		}()
	}
	for range cap(started) {
		gatewaytest.RequireNoError(t, <-started)
	}
	h.Replica = h.StartReplica()
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	gatewaytest.AssertEqual(t, "deployments and payments sent", h.QueryCount(`SELECT count(*) FROM relay_slots`), 2)
}
