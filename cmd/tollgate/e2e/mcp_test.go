package e2e_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway/mcpproxy"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// newMCPCall builds a tools/call request as raw JSON, so that no client library re-encodes it.
func newMCPCall(tool, arguments string, meta ...string) gatewaytest.Request {
	return gatewaytest.Request{
		Path: "/mcp", Header: map[string]string{"Content-Type": "application/json", "Accept": "application/json, text/event-stream"},
		Body: fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{%s}}}`, tool, arguments, strings.Join(meta, ",")),
	}
}

func formatMCPPayment(payment *gatewaytest.Payment) string {
	_, header := payment.Header()
	text, _ := base64.StdEncoding.DecodeString(header)
	return `"x402/payment":` + string(text)
}

const mcpIdempotencyKey = `"tollgate/idempotency-key":"` + testIdempotencyKey + `"`

type mcpResult struct {
	IsError           bool
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
	Meta              struct {
		Status     int          `json:"tollgate/status"`
		RetryAfter int          `json:"tollgate/retry-after"`
		PaymentID  string       `json:"tollgate/payment-id"`
		Receipt    x402.Receipt `json:"x402/payment-response"`
	} `json:"_meta"`
}

// assertMCPResult is Response.AssertStatus for an MCP result. It also asserts that only a 402 has the fields of a challenge.
func assertMCPResult(t *testing.T, response gatewaytest.Response, status int, fields ...string) (result mcpResult) {
	t.Helper()
	if json.Unmarshal([]byte(response.AssertStatus(t, 200).Field("result")), &result) != nil {
		t.Fatalf("no result: %s", response.Body)
	}
	gatewaytest.AssertEqual(t, "isError of "+response.Body, result.IsError, status != 200)
	if result.IsError {
		gatewaytest.AssertEqual(t, "the status of "+response.Body, result.Meta.Status, status)
	}
	body := gatewaytest.Response{Body: result.Content[0].Text}.AssertStatus(t, 0, fields...)
	gatewaytest.AssertEqual(t, "the structured content", string(result.StructuredContent), body.Body)
	gatewaytest.AssertEqual(t, "the result is a challenge", body.Field("x402Version") != "" || body.Field("accepts") != "", status == 402)
	return result
}

func TestMCPOutcomesMatchHTTP(t *testing.T) {
	h := startHarness(t)
	second, wallet := h.StartReplica(), h.NewWallet()
	assertMCPResult(t, h.Do(newMCPCall("echo", `{"text":7}`)), 402, "error", "payment_required")
	assertMCPResult(t, h.Do(newMCPCall("echo", helloBody, `"x402/payment":"text"`)), 402, "error", "invalid_payload")
	assertMCPResult(t, h.Do(newMCPCall("echo", helloBody, `"tollgate/idempotency-key":7`)), 400)

	payment := h.NewPayment(wallet, gatewaytest.EchoToolPath)
	for _, bad := range []string{`{"text":7}`, `{"a":1,"a":2}`, `[]`} {
		overHTTP := h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: bad, Payment: payment}).AssertStatus(t, 422)
		gatewaytest.AssertEqual(t, "the 422", assertMCPResult(t, h.Do(newMCPCall("echo", bad, formatMCPPayment(payment))), 422).Content[0].Text, overHTTP.Body)
	}
	const exact = `{"z":123456789012345678901234567890,"a":0.10}`
	paid := assertMCPResult(t, second.Do(newMCPCall("echo", exact, formatMCPPayment(payment), mcpIdempotencyKey)), 200)
	gatewaytest.AssertEqual(t, "the result", paid.Content[0].Text, exact)
	h.Get("/v1/payments/"+paid.Meta.PaymentID).AssertStatus(t, 200, "transaction", paid.Meta.Receipt.Transaction)
	assertMCPResult(t, h.Do(newMCPCall("echo", exact, formatMCPPayment(payment))), 402, "error", "replay")

	retry := h.NewPayment(wallet, gatewaytest.EchoToolPath)
	retry.Identifier = testIdempotencyKey
	gatewaytest.AssertEqual(t, "the retry's payment", assertMCPResult(t, h.Do(newMCPCall("echo", exact, formatMCPPayment(retry))), 200).Meta.PaymentID, paid.Meta.PaymentID)
	assertMCPResult(t, h.Do(newMCPCall("echo", helloBody, formatMCPPayment(retry))), 409, "reason", "idempotency_conflict")

	failed := assertMCPResult(t, h.Do(newMCPCall("echo", failingBody, formatMCPPayment(h.NewPayment(wallet, gatewaytest.EchoToolPath)))), 500, "payment_status", "refund_pending")
	gatewaytest.AssertEqual(t, "the failure has a receipt", failed.Meta.Receipt.Success, true)
	h.WaitForStatus(failed.Meta.PaymentID, audit.Refunded)
	h.AssertSpent(wallet, gatewaytest.Price)

	agent := h.NewFundedAgent(h.NewWallet(), 2*gatewaytest.Price)
	for _, call := range []struct {
		arguments string
		status    int
	}{{helloBody, 200}, {"null", 200}, {helloBody, 402}} {
		request := newMCPCall("echo", call.arguments)
		// An Idempotency-Key header applies to the connection, so MCP calls ignore it.
		request.APIKey, request.IdempotencyKey = agent.APIKey, testIdempotencyKey
		assertMCPResult(t, h.Do(request), call.status)
	}
	h.AssertAccountBalance(agent, 0)

	gatewaytest.AssertEqual(t, "an unknown tool", gatewaytest.Response{Body: h.Do(newMCPCall("call", "{}")).Field("error")}.Field("code"), "-32602")
	batch := newMCPCall("echo", helloBody)
	batch.Body = "\n[" + batch.Body + "]"
	h.Do(batch).AssertStatus(t, 400)
	h.Do(newMCPCall("echo", `"`+strings.Repeat("x", 1<<20)+`"`)).AssertStatus(t, 413)
	h.Get("/mcp").AssertStatus(t, 405)
	preflight := h.Do(gatewaytest.Request{Method: http.MethodOptions, Path: "/mcp", Header: map[string]string{
		"Origin": "https://app.example", "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "mcp-protocol-version",
	}}).AssertStatus(t, 204)
	gatewaytest.AssertEqual(t, "allowed headers", preflight.Header.Get("Access-Control-Allow-Headers"), "mcp-protocol-version")
}

func TestMCPPendingPaymentIsNotAChallenge(t *testing.T) {
	h := startHarness(t, withShortSettleTimeout)
	wallet := h.NewWallet()
	request := newMCPCall("echo", helloBody, formatMCPPayment(h.NewPayment(wallet, gatewaytest.EchoToolPath)))
	pauseMining(h)
	gatewaytest.AssertEqual(t, "retry-after", assertMCPResult(t, doAsyncUntilBroadcast(h, request)(), 503, "reason", "settlement_pending").Meta.RetryAfter, 1)
	resumeMining(h)
	gatewaytest.WaitUntil(t, "the call is resumed", func() bool { return !strings.Contains(h.Do(request).Body, `"isError":true`) })
	h.AssertRunCount(1)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestMCPCallerFetchesTheResultAfterADisconnect(t *testing.T) {
	h := startHarness(t)
	request := newMCPCall("echo", blockingBody, formatMCPPayment(h.NewPayment(h.NewWallet(), gatewaytest.EchoToolPath)))
	abandonCall(h, request)
	// If the pipeline had not detected the disconnect, this would be a replay.
	assertMCPResult(t, h.Do(request), 200, "hold", "true")
	h.AssertRunCount(1)
}

func TestShutdownFinishesPaidMCPCalls(t *testing.T) {
	h := startHarness(t)
	draining := h.StartReplica()
	request := newMCPCall("echo", blockingBody, formatMCPPayment(h.NewPayment(h.NewWallet(), gatewaytest.EchoToolPath)))
	running := draining.DoAsync(request)
	<-h.Upstream.Blocked
	assertMCPResult(t, h.Do(request), 409, "reason", "payment_in_progress")
	stopped := make(chan error, 1)
	go func() { stopped <- draining.Shutdown(context.Background()) }()
	gatewaytest.WaitUntil(t, "new connections are refused", func() bool { return draining.Get("/healthz").Status == 0 })
	h.Upstream.Release()
	assertMCPResult(t, running(), 200)
	gatewaytest.RequireNoError(t, <-stopped)
}

func connectMCP(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	session := gatewaytest.Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))(t)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestMCPListsALargeCatalogThroughAProxy(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		picture := newStubTool(func() (tools.Output, error) {
			return tools.Output{ContentType: "image/png", Body: []byte("\x89PNG")}, nil
		})
		for i := range 1500 {
			h.Options.Settings.Tools = append(h.Options.Settings.Tools, tools.Definition{Name: tools.Name(fmt.Sprint("picture", i)), Prepare: picture})
		}
	})
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		request.SetURL(gatewaytest.Must(url.Parse(h.URL))(t))
		request.Out.Host = "tools.example"
	}})
	t.Cleanup(proxy.Close)
	session := connectMCP(t, &mcp.StreamableClientTransport{Endpoint: proxy.URL + "/mcp"})
	prices, listed := map[string]any{}, 0
	for tool, err := range session.Tools(t.Context(), nil) {
		gatewaytest.RequireNoError(t, err)
		prices[tool.Name] = tool.Meta["tollgate/cost-usdc"]
		listed++
	}
	gatewaytest.AssertEqual(t, "tools listed", listed, len(h.Options.Settings.Tools))
	gatewaytest.AssertEqual(t, "distinct tools", len(prices), listed)
	gatewaytest.AssertEqual(t, "price of the expensive tool", prices["expensive"], any("0.05"))
	image := gatewaytest.Must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "picture7"}))(t).Content[0].(*mcp.ImageContent)
	gatewaytest.AssertEqual(t, "the image", image.MIMEType+string(image.Data), "image/png\x89PNG")
}

// startMCPProxy returns a function that calls a tool through a new MCP proxy, and returns the result's texts, one per line.
func startMCPProxy(t *testing.T, h *gatewaytest.Harness, wallet gatewaytest.Wallet, budget usdc.Amount) func(tool, arguments string) string {
	server := gatewaytest.Must(mcpproxy.New(mcpproxy.Config{
		URL: h.URL, Signer: client.KeySigner(wallet.Key), Budget: budget, MaxPrice: gatewaytest.Price, Log: slog.New(slog.DiscardHandler),
	}))(t)
	hostSide, proxySide := mcp.NewInMemoryTransports()
	gatewaytest.Must(server.Connect(t.Context(), proxySide, nil))(t)
	session := connectMCP(t, hostSide)
	return func(tool, arguments string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			return err.Error()
		}
		return result.Content[0].(*mcp.TextContent).Text + "\n" + result.Content[1].(*mcp.TextContent).Text
	}
}

func TestMCPProxyEnforcesItsBudgetUnderConcurrentCalls(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	call := startMCPProxy(t, h, wallet, 5*gatewaytest.Price+1)
	responses := make([]string, 20)
	var all sync.WaitGroup
	for i := range responses {
		all.Go(func() { responses[i] = call("echo", helloBody) })
	}
	all.Wait()
	gatewaytest.AssertEqual(t, "results", strings.Count(strings.Join(responses, ""), helloBody), 5)
	gatewaytest.AssertEqual(t, "rejections", strings.Count(strings.Join(responses, ""), "left of the budget"), 15)
	h.AssertRunCount(5)
	h.AssertSpent(wallet, 5*gatewaytest.Price)
}

func TestMCPProxyCountsEachSignatureOnce(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	call := startMCPProxy(t, h, wallet, 25_000)
	const size, trade = "calculate_position_size", `{"equity":"100000","entry_price":"185.50","stop_price":"180.00","direction":`
	for _, step := range []struct{ tool, arguments, result, spending string }{
		{"../v1/tools", "{}", "Unknown tool", ""},
		{"echo", `{"text":7}`, `"loc":["body","text"]`, "Budget left: 0.025 USDC."},
		{"expensive", "{}", "above the cap of 0.01", "Budget left: 0.025 USDC."},
		// The schema accepts these arguments: only the tool checks that a short's stop is above its entry.
		{size, trade + `"short"}`, "stop_price", "Budget left: 0.022 USDC. Another 0.003 USDC is held"},
		{size, trade + `"short"}`, "stop_price", "Budget left: 0.022 USDC. Another 0.003 USDC is held"},
		{size, trade + `"long"}`, `"shares":363`, "Cost: 0.003 USDC. Budget left: 0.022 USDC."},
		{size, trade + `"long"}`, `"shares":363`, "Cost: 0.003 USDC. Budget left: 0.019 USDC."},
		{"echo", failingBody, "refund_pending", "Cost: 0.00 USDC. Budget left: 0.009 USDC. The payment of 0.01 USDC is refunded to the wallet."},
	} {
		if actual := call(step.tool, step.arguments); !strings.Contains(actual, step.result) || !strings.Contains(actual, step.spending) {
			t.Fatalf("step %+v returned %s", step, actual)
		}
	}
	h.WaitForStatus(getOnlyPaymentID(h), audit.Refunded)
	h.AssertSpent(wallet, 6_000)
}
