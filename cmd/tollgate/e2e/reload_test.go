package e2e_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func reloadSettings(h *gatewaytest.Harness) {
	h.Reload(func() (config.Settings, error) { return h.Options.Settings, nil })
}

func TestReloadPreservesQuotedPricesAndRunningCalls(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	quoted, unquoted := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody), gatewaytest.Request{Path: gatewaytest.EchoToolPath, Payment: h.NewPayment(wallet, gatewaytest.EchoToolPath).AsV1()}
	running := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, blockingBody))
	<-h.Upstream.Blocked

	h.Options.Settings.Tools = slices.Clone(h.Options.Settings.Tools)
	h.GetToolDefinition("echo").Price, h.GetToolDefinition("expensive").Name = 3*gatewaytest.Price, "renamed"
	reloadSettings(h)
	h.Upstream.Release()
	running().AssertStatus(t, 200)
	h.Do(gatewaytest.Request{Path: gatewaytest.ExpensiveToolPath}).AssertStatus(t, 404)
	if listing := h.Get("/v1/tools/list").Body; !strings.Contains(listing, `"renamed"`) || !strings.Contains(listing, `"0.03"`) {
		t.Errorf("the listing is stale: %.300s", listing)
	}

	h.Do(quoted).AssertStatus(t, 200)
	h.Do(unquoted).AssertStatus(t, 402, "reason", "invalid_exact_evm_payload_authorization_value_mismatch")
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.AssertSpent(wallet, gatewaytest.ExpensiveToolPrice+4*gatewaytest.Price)
}

func TestFailedReloadKeepsThePreviousCatalog(t *testing.T) {
	h := startHarness(t, withConsole)
	h.Reload(func() (config.Settings, error) { return config.Settings{}, errors.New("tools.yaml:3: bad") })
	h.Options.Settings.Tools = slices.Clone(h.Options.Settings.Tools)
	h.GetToolDefinition("echo").Name = "expensive"
	reloadSettings(h)
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	gatewaytest.AssertEqual(t, "logged reload errors", strings.Count(h.Log(), "the previous catalog stays in use"), 2)

	browser := adminClient{t: t, url: h.AdminURL}.signIn()
	assertPage(t, browser.get("/tools"), 200, "The last reload failed", "is used by two tools")
	assertMetrics(h, map[string]float64{"invalid_tool_files": 1})
	h.Options.Settings.Tools = h.Options.Settings.Tools[:1]
	reloadSettings(h)
	assertMetrics(h, map[string]float64{"invalid_tool_files": 0})
}
