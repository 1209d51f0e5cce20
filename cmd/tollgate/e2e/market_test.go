package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func TestVenueOutageRefundsThePayerAndRejectsLaterCallsBeforePayment(t *testing.T) {
	const check, arguments = "/tools/pre_trade_check/call", `{"symbol":"LINK"}`
	var requested sync.Map
	venues := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		requested.Store(request.URL.Path, true)
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(venues.Close)
	file := filepath.Join(t.TempDir(), "tollgate.yaml")
	gatewaytest.RequireNoError(t, os.WriteFile(file, fmt.Appendf(nil, `
tools: [{builtin: pre_trade_check}, {builtin: funding_rates}]
market_data: {binance_spot: "%s/a", binance_futures: "%[1]s/b", bybit: "%[1]s/c", okx: "%[1]s/d/", goplus: "%[1]s/e"}
`, venues.URL), 0o600))
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.Options.Settings.Tools = gatewaytest.Must(config.LoadForDev(file, os.Getenv))(t).Tools
	})

	first, next := h.NewWallet(), h.NewWallet()
	signedEarly := h.NewPaidRequest(next, check, arguments)
	id := h.Do(h.NewPaidRequest(first, check, arguments)).AssertStatus(t, 500).PaymentID()
	h.Do(gatewaytest.Request{Path: check, Body: arguments}).AssertStatus(t, 503)
	h.Do(gatewaytest.Request{Path: "/tools/funding_rates/call", Body: arguments}).AssertStatus(t, 503)
	h.Do(signedEarly).AssertStatus(t, 503)
	h.WaitForStatus(id, audit.Refunded)
	h.AssertSpent(first, 0)
	h.AssertSpent(next, 0)
	for _, path := range []string{"/a/api/v3/depth", "/b/fapi/v1/depth", "/c/v5/market/tickers", "/d/api/v5/market/books-full", "/e/api/v1/token_security/1"} {
		gatewaytest.WaitUntil(t, path+" is requested", func() bool { _, found := requested.Load(path); return found })
	}
}
