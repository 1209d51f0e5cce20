package e2e_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

func TestBothVersionsAreAcceptedInBothHeaders(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	for _, version := range []struct {
		convert          func(*gatewaytest.Payment) *gatewaytest.Payment
		receipt, network string
	}{
		{func(p *gatewaytest.Payment) *gatewaytest.Payment { return p }, x402.HeaderReceipt, "eip155:84532"},
		{(*gatewaytest.Payment).AsV1, x402.HeaderReceiptV1, "base-sepolia"},
	} {
		for _, header := range []string{x402.HeaderPayment, x402.HeaderPaymentV1} {
			_, value := version.convert(h.NewPayment(wallet, gatewaytest.EchoToolPath)).Header()
			response := h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: helloBody, Header: map[string]string{header: value}}).AssertStatus(t, 200)
			gatewaytest.AssertEqual(t, "output", response.Body, helloBody)

			var receipt x402.Receipt
			gatewaytest.RequireNoError(t, x402.DecodeHeader(response.Header.Get(version.receipt), &receipt))
			gatewaytest.AssertEqual(t, "receipt", receipt, x402.Receipt{Success: true, Transaction: receipt.Transaction, Network: version.network, Payer: wallet.Address.Hex()})
			mined := gatewaytest.Must(h.Chain.Client.TransactionReceipt(t.Context(), common.HexToHash(receipt.Transaction)))(t)
			gatewaytest.AssertEqual(t, "logs of the receipt's transaction", len(mined.Logs), 2)
			h.Get("/v1/payments/"+response.PaymentID()).AssertStatus(t, 200, "payment_id", response.PaymentID(), "status", "delivered", "tool", "echo",
				"payer", wallet.Address.Hex(), "amount", "0.01", "transaction", receipt.Transaction, "refund_transaction", "null")
		}
	}
	h.AssertSpent(wallet, 4*gatewaytest.Price)
	gatewaytest.AssertEqual(t, "received", h.GetBalance(h.PayTo()), 4*gatewaytest.Price)
	gatewaytest.AssertEqual(t, "payer header at the upstream", h.Upstream.Runs()[0].Payer, wallet.Address.Hex())
}

func TestGenericCallRouteSelectsTheToolFromTheBody(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		for name, output := range map[tools.Name]tools.Output{
			"text": {ContentType: "text/html", Body: []byte("<b>")}, "binary": {ContentType: "image/png", Body: []byte{0xff}}, "empty": {},
		} {
			h.Options.Settings.Tools = append(h.Options.Settings.Tools, tools.Definition{Name: name, Prepare: newStubTool(func() (tools.Output, error) { return output, nil })})
		}
	})
	wallet := h.NewWallet()
	call := func(body string, payment *gatewaytest.Payment) gatewaytest.Response {
		return h.Do(gatewaytest.Request{Path: "/v1/tools/call", Body: body, Payment: payment})
	}
	call(`{"tool_name":"echo","arguments":7}`, nil).AssertStatus(t, 402, "reason", "payment_required")
	for _, invalidBody := range []string{``, `{`, `[]`, `{"arguments":{}}`, `{"tool_name":7}`} {
		call(invalidBody, nil).AssertStatus(t, 400)
	}
	if detail := call(`{"tool_name":"x"}`, nil).AssertStatus(t, 404).Field("detail"); !strings.HasPrefix(detail, "Unknown tool: 'x'. Available: ") || !strings.Contains(detail, "echo, empty") {
		t.Errorf("detail: %s", detail)
	}

	payment := h.NewPayment(wallet, gatewaytest.EchoToolPath)
	call(`{"tool_name":"echo","arguments":7}`, payment).AssertStatus(t, 422)
	call(`{"tool_name":"echo","args":{"text":"a typo"}}`, payment).AssertStatus(t, 422)
	call(`{"tool_name":"echo","arguments":`+helloBody+`}`, payment).AssertStatus(t, 200, "tool_name", "echo", "result", helloBody)
	call(`{"tool_name":"echo"}`, h.NewPayment(wallet, gatewaytest.EchoToolPath)).AssertStatus(t, 200, "result", "{}")
	h.AssertSpent(wallet, 2*gatewaytest.Price)

	call(`{"tool_name":"text"}`, nil).AssertStatus(t, 200, "result", "<b>", "content_type", "text/html")
	call(`{"tool_name":"binary"}`, nil).AssertStatus(t, 200, "result", "/w==", "encoding", "base64")
	call(`{"tool_name":"empty","arguments":null}`, nil).AssertStatus(t, 200, "result", "null")
	gatewaytest.AssertEqual(t, "Content-Security-Policy of an HTML result", h.Do(gatewaytest.Request{Path: "/tools/text/call"}).AssertStatus(t, 200).Header.Get("Content-Security-Policy"), "sandbox")
}

func newStubTool(run func() (tools.Output, error)) tools.Prepare {
	return func(json.RawMessage) (tools.Run, error) {
		return func(context.Context, tools.Caller) (tools.Output, error) { return run() }, nil
	}
}

func TestInvalidArgumentsDoNotConsumeThePayment(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, sizeToolPath, "")
	for body, loc := range map[string]string{
		`{"equity":`: `["body"]`,
		``:           `["body","equity"]`,
		`{"equity":"100000","entry_price":"185.50","stop_price":"180.00","direction":"up"}`:   `["body","direction"]`,
		`{"equity":"100000","entry_price":"185.50","stop_price":"190.00","direction":"long"}`: `["body","stop_price"]`,
		`{"a":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + `}`:                     `["body"`,
	} {
		h.Do(gatewaytest.Request{Path: sizeToolPath, Body: body}).AssertStatus(t, 402, "reason", "payment_required")
		request.Body = body
		if detail := h.Do(request).AssertStatus(t, 422).Field("detail"); !strings.HasPrefix(detail, `[{"loc":`+loc) {
			t.Errorf("body %s: actual detail %s, expected loc %s", body, detail, loc)
		}
	}
	h.AssertSpent(wallet, 0)
	gatewaytest.AssertEqual(t, "payments", h.QueryCount(`SELECT count(*) FROM payments`), 0)

	request.Body = `{"equity":100000,"entry_price":"185.50","stop_price":"180.00","direction":"LONG"}`
	h.Do(request).AssertStatus(t, 200, "shares", "363", "risk_amount", "2000.00", "notional", "67336.50", "one_r_dollars", "1996.50", "direction", "long")
	h.AssertSpent(wallet, 3000)
}

func TestFreeTools(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.GetToolDefinition("calculate_position_size").Price, h.GetToolDefinition("expensive").Price = 0, 0
	})
	if prices := h.Do(gatewaytest.Request{Path: "/tools/get_pricing/call"}).AssertStatus(t, 200).Field("prices"); !strings.Contains(prices, `"echo":"0.01"`) {
		t.Errorf("prices: %s", prices)
	}
	h.Do(gatewaytest.Request{Path: sizeToolPath}).AssertStatus(t, 400, "detail", "Missing required argument: equity")
	h.Do(gatewaytest.Request{Path: gatewaytest.ExpensiveToolPath, Body: failingBody}).AssertStatus(t, 500, "error", "Tool execution failed", "payment_status", "")
	h.Get(gatewaytest.ExpensiveToolPath).AssertStatus(t, 405)

	wallet := h.NewWallet()
	h.Do(gatewaytest.Request{Path: gatewaytest.ExpensiveToolPath, Payment: h.NewPayment(wallet, gatewaytest.EchoToolPath)}).AssertStatus(t, 200)
	h.AssertSpent(wallet, 0)
}

func TestFailureAfterSettlementIsRefunded(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.GetToolDefinition("expensive").Timeout, h.GetToolDefinition("expensive").Price = gatewaytest.PollInterval, gatewaytest.Price
		h.Options.Settings.Tools = append(h.Options.Settings.Tools,
			tools.Definition{Name: "panics", Price: gatewaytest.Price, Prepare: newStubTool(func() (tools.Output, error) { panic("a secret") })},
			tools.Definition{Name: "errs", Price: gatewaytest.Price, Prepare: newStubTool(func() (tools.Output, error) { return tools.Output{}, errors.New("a secret") })})
	})
	wallet := h.NewWallet()
	for _, c := range []struct{ tool, body, status, message string }{
		{"echo", failingBody, "500", ""},
		{"echo", `{"status":404}`, "404", `{"status":404}`},
		{"expensive", blockingBody, "", ""},
		{"panics", "", "", ""},
		{"errs", "", "", ""},
	} {
		response := h.Do(h.NewPaidRequest(wallet, "/tools/"+c.tool+"/call", c.body))
		response.AssertStatus(t, 500, "error", "Tool execution failed", "payment_status", "refund_pending", "tool", c.tool,
			"payment_id", response.PaymentID(), "upstream_status", c.status, "upstream_message", c.message)
		if response.Header.Get(x402.HeaderReceipt) == "" {
			t.Errorf("%s: the response has no receipt", c.tool)
		}
		status := h.WaitForStatus(response.PaymentID(), audit.Refunded)
		if strings.Contains(response.Body+status.Body, "secret") {
			t.Errorf("%s: the internal error is exposed: %s %s", c.tool, response.Body, status.Body)
		}
		refund := gatewaytest.Must(h.Chain.Client.TransactionReceipt(t.Context(), common.HexToHash(status.Field("refund_transaction"))))(t)
		gatewaytest.AssertEqual(t, "the refund's recipient", common.BytesToAddress(refund.Logs[1].Topics[2][:]), wallet.Address)
		h.AssertSpent(wallet, 0)
	}
}

func TestGoClientSendsBoundPaymentsWithinItsCap(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	agent := &http.Client{Transport: &client.Transport{Signer: client.KeySigner(wallet.Key), MaxPrice: gatewaytest.Price, Now: h.Chain.Now}}

	response := gatewaytest.Must(agent.Post(h.URL+gatewaytest.EchoToolPath, "application/json", strings.NewReader(helloBody)))(t) //nolint:bodyclose // It is closed below.
	defer response.Body.Close()
	gatewaytest.AssertEqual(t, "output", string(gatewaytest.Must(io.ReadAll(response.Body))(t)), helloBody)
	if !x402.IsBound(usdc.Nonce(h.ListRelayReceipts()[0].Logs[0].Topics[2])) {
		t.Error("the nonce on chain is not bound")
	}

	_, err := agent.Post(h.URL+gatewaytest.ExpensiveToolPath, "application/json", nil) //nolint:bodyclose // There is no response.
	if _, overCap := errors.AsType[*client.PriceError](err); !overCap {
		t.Errorf("a price above MaxPrice returned %v, expected a PriceError", err)
	}
	h.AssertSpent(wallet, gatewaytest.Price)
}

func readLedgerBalances(h *gatewaytest.Harness) map[audit.Account]usdc.Amount {
	ledger := make(map[audit.Account]usdc.Amount)
	for _, balance := range gatewaytest.Must(h.DirectStores.Reports.ListBalances(context.Background()))(h.T) {
		ledger[balance.Account] = balance.Amount
	}
	return ledger
}

func TestShutdownFinishesPaidCalls(t *testing.T) {
	h := startHarness(t)
	draining := h.StartReplica()
	wallets := h.NewWallets(2, gatewaytest.InitialBalance)
	running := draining.DoAsync(h.NewPaidRequest(wallets[0], gatewaytest.EchoToolPath, blockingBody))
	<-h.Upstream.Blocked
	pauseMining(h)
	settling := draining.DoAsync(h.NewPaidRequest(wallets[1], gatewaytest.EchoToolPath, helloBody))
	h.WaitForPendingTransactions(1)

	stopped := make(chan error, 1)
	go func() { stopped <- draining.Shutdown(context.Background()) }()
	gatewaytest.WaitUntil(t, "new connections are refused", func() bool { return draining.Get("/healthz").Status == 0 })
	resumeMining(h)
	h.Upstream.Release()
	running().AssertStatus(t, 200)
	settling().AssertStatus(t, 200)
	gatewaytest.RequireNoError(t, <-stopped)
}
