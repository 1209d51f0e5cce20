package e2e_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/payment/x402"
)

func TestOneChallengeServesBothVersions(t *testing.T) {
	schema := `{"type":"object","description":"` + strings.Repeat("x", 20<<10) + `"}`
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.Options.Settings.PublicURL = "https://tools.example.com"
		h.GetToolDefinition("echo").InputSchema, h.GetToolDefinition("echo").Description = json.RawMessage(schema), strings.Repeat("<", 1900)
	})
	response := h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).AssertStatus(t, 402, "reason", "payment_required", "x402Version", "1")
	if size := len(response.Header.Get(x402.HeaderChallenge)); size >= 8<<10 {
		t.Errorf("the header has %d bytes", size)
	}
	v2 := decodeChallenge(t, response)
	extra := x402.Extra{Name: "USDC", Version: "2", Memo: v2.Accepts[0].Extra.Memo, PaymentFlow: "upfront"}
	const token = "0x036CbD53842c5426634e7929541eC2318f3dCF7e"
	gatewaytest.AssertEqual(t, "v2 requirements", v2.Accepts[0], x402.PaymentRequirements{Scheme: "exact", Network: "eip155:84532", Amount: "10000", Asset: token,
		PayTo: h.PayTo().Hex(), MaxTimeoutSeconds: 3600, Extra: extra})
	gatewaytest.AssertEqual(t, "resource", v2.Resource.URL, "https://tools.example.com/tools/echo/call")

	var accepts []x402.PaymentRequirementsV1
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(response.Field("accepts")), &accepts))
	v1 := accepts[0]
	gatewaytest.AssertEqual(t, "v1 requirements", fmt.Sprint(v1.Scheme, v1.Network, v1.MaxAmountRequired, v1.Asset, v1.PayTo, v1.Resource, v1.Extra),
		fmt.Sprint("exact", "base-sepolia", "10000", token, h.PayTo().Hex(), v2.Resource.URL, extra))

	var contract struct {
		Input, Output json.RawMessage
		Errors        []struct {
			Status      int
			When, Retry string
			Body        struct{ Detail any }
		}
	}
	gatewaytest.RequireNoError(t, json.Unmarshal(v1.OutputSchema, &contract))
	gatewaytest.AssertEqual(t, "input schema", string(contract.Input), schema)
	var statuses []int
	for _, described := range contract.Errors {
		if statuses = append(statuses, described.Status); described.When == "" || described.Retry == "" || described.Body.Detail == nil {
			t.Errorf("incomplete error: %+v", described)
		}
	}
	gatewaytest.AssertEqual(t, "described errors", fmt.Sprint(slices.Compact(statuses)), "[402 409 410 413 422 429 500 503]")
}

func TestProbesGetTheChallenge(t *testing.T) {
	h := startHarness(t)
	for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost} {
		response := h.Do(gatewaytest.Request{Method: method, Path: sizeToolPath}).AssertStatus(t, 402)
		gatewaytest.AssertEqual(t, method+"'s price", decodeChallenge(t, response).Accepts[0].Amount, "3000")
	}
	// A HEAD response has no body for a result, so HEAD must not accept a payment.
	wallet := h.NewWallet()
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		h.Do(gatewaytest.Request{Method: method, Path: gatewaytest.EchoToolPath, Payment: h.NewPayment(wallet, gatewaytest.EchoToolPath)}).AssertStatus(t, 405)
	}
	h.AssertSpent(wallet, 0)
}

func TestPipelinedResponsesAreCompleteAndInOrder(t *testing.T) {
	// The 402 of this tool is too large for one write.
	schema := `{"type":"object","description":"` + strings.Repeat("x", 50<<10) + `"}`
	h := startHarness(t, func(h *gatewaytest.Harness) { h.GetToolDefinition("expensive").InputSchema = json.RawMessage(schema) })
	exchanges := []struct {
		method, path, expectedText string
		status                     int
	}{
		{"POST", gatewaytest.EchoToolPath, `"maxAmountRequired":"10000"`, 402}, {"HEAD", gatewaytest.EchoToolPath, "", 402}, {"GET", "/v1/billing/pricing", "USDC", 200},
		{"POST", gatewaytest.ExpensiveToolPath, schema, 402}, {"POST", "/tools/none/call", "not found", 404}, {"GET", gatewaytest.EchoToolPath, `"maxAmountRequired":"10000"`, 402},
	}
	conn := gatewaytest.Must(net.Dial("tcp", strings.TrimPrefix(h.URL, "http://")))(t)
	defer conn.Close() //nolint:errcheck // All responses have been read.
	gatewaytest.RequireNoError(t, conn.SetDeadline(time.Now().Add(gatewaytest.WaitTimeout)))
	for _, e := range exchanges {
		gatewaytest.Must(fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: localhost\r\n\r\n", e.method, e.path))(t)
	}
	responses := bufio.NewReader(conn)
	for _, e := range exchanges {
		response := gatewaytest.Must(http.ReadResponse(responses, &http.Request{Method: e.method}))(t) //nolint:bodyclose // read to its end below
		body := string(gatewaytest.Must(io.ReadAll(response.Body))(t))
		if response.StatusCode != e.status || !strings.Contains(body, e.expectedText) || e.method != "HEAD" && !json.Valid([]byte(body)) {
			t.Fatalf("%s %s: got %d %.200s", e.method, e.path, response.StatusCode, body)
		}
	}
}

func TestCORSAllowsAndExposesPaymentHeaders(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.RateLimits.PerIP = 2 })
	const requested = "payment-signature,access-control-expose-headers,content-type,idempotency-key"
	for range 5 {
		preflight := h.Do(gatewaytest.Request{Method: http.MethodOptions, Path: gatewaytest.EchoToolPath, Header: map[string]string{
			"Origin": "https://app.example", "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": requested,
		}}).AssertStatus(t, 204)
		gatewaytest.AssertEqual(t, "allowed headers", preflight.Header.Get("Access-Control-Allow-Headers"), requested)
		gatewaytest.AssertEqual(t, "allowed origin", preflight.Header.Get("Access-Control-Allow-Origin"), "*")
	}
	for _, c := range []struct {
		path   string
		status int
	}{{gatewaytest.EchoToolPath, 402}, {"/tools/x/call", 404}, {"/nowhere", 404}, {gatewaytest.EchoToolPath, 429}} {
		response := h.Do(gatewaytest.Request{Path: c.path, Header: map[string]string{"Origin": "https://app.example"}}).AssertStatus(t, c.status)
		exposed := strings.Split(strings.ToLower(response.Header.Get("Access-Control-Expose-Headers")), ",")
		for _, name := range []string{"payment-required", "payment-response", "x-payment-response", "x-payment-id", "retry-after"} {
			if !slices.Contains(exposed, name) {
				t.Errorf("a %d does not expose %s", c.status, name)
			}
		}
	}
}

func TestResultsAndChallengesAreNotSharedByCaches(t *testing.T) {
	h := startHarness(t)
	gatewaytest.AssertEqual(t, "Cache-Control of a 402", h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).Header.Get("Cache-Control"), "no-store")
	gatewaytest.AssertEqual(t, "Cache-Control of a result", h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200).Header.Get("Cache-Control"), "private")
}

func TestLookupRoutesAndRouterErrors(t *testing.T) {
	h := startHarness(t)
	var listing struct {
		Count int `json:"tool_count"`
		Tools []struct {
			Name, Description string
			Cost              string          `json:"cost_usdc"`
			Schema            json.RawMessage `json:"input_schema"`
		}
	}
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(h.Get("/v1/tools/list").AssertStatus(t, 200).Body), &listing))
	gatewaytest.AssertEqual(t, "count", listing.Count, len(h.Options.Settings.Tools))
	costs := make(map[string]string)
	for _, tool := range listing.Tools {
		if costs[tool.Name] = tool.Cost; !strings.HasSuffix(strings.TrimSuffix(tool.Description, " USDC per call"), tool.Cost) || len(tool.Schema) == 0 {
			t.Errorf("incomplete entry: %+v", tool)
		}
	}
	gatewaytest.AssertEqual(t, "costs", fmt.Sprintln(costs["calculate_position_size"], costs["get_pricing"], costs["echo"]), "0.003 free 0.01\n")

	h.Get("/healthz").AssertStatus(t, 200)
	h.Do(gatewaytest.Request{Path: "/tools/x/call"}).AssertStatus(t, 404, "detail", "Tool 'x' not found")
	h.Get("/v1/payments/pay_"+strings.Repeat("0", 32)).AssertStatus(t, 404)
	h.Get("/v1/payments/'").AssertStatus(t, 404)
	h.Get("/nowhere").AssertStatus(t, 404, "detail", "Not Found")
	h.Do(gatewaytest.Request{Method: http.MethodDelete, Path: gatewaytest.EchoToolPath}).AssertStatus(t, 405, "detail", "Method Not Allowed")
}

func TestSizeLimits(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.MaxBodyBytes = 2048 })
	request := h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, "")
	buildBody := func(size int) string { return `{"text":"` + strings.Repeat("x", size-len(`{"text":""}`)) + `"}` }
	request.Body = buildBody(2049)
	h.Do(request).AssertStatus(t, 413)
	request.Body, request.Header = buildBody(2048), map[string]string{"Cookie": strings.Repeat("x", 33<<10)}
	h.Do(request).AssertStatus(t, 431)
	request.Header = nil
	h.Do(request).AssertStatus(t, 200)

	// Without a Content-Length, the limit is enforced while the body is read.
	chunked := gatewaytest.Must(http.Post(h.URL+gatewaytest.EchoToolPath, "application/json", struct{ *strings.Reader }{strings.NewReader(buildBody(2049))}))(t) //nolint:bodyclose // It is closed below.
	defer chunked.Body.Close()
	gatewaytest.AssertEqual(t, "status", chunked.StatusCode, 413)
}

func newForwardedRequest(forwardedFor string) gatewaytest.Request {
	return gatewaytest.Request{Path: gatewaytest.EchoToolPath, Header: map[string]string{"X-Forwarded-For": forwardedFor}}
}

func TestPerIPLimit(t *testing.T) {
	t.Parallel()
	t.Run("ignores X-Forwarded-For from untrusted peers, across replicas", func(t *testing.T) {
		h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.RateLimits.PerIP = 2 })
		second := h.StartReplica()
		h.Do(newForwardedRequest("203.0.113.1")).AssertStatus(t, 402)
		second.Do(newForwardedRequest("203.0.113.2")).AssertStatus(t, 402)
		limited := h.Do(newForwardedRequest("203.0.113.3")).AssertStatus(t, 429, "error", "Rate limit exceeded")
		if seconds := gatewaytest.Must(strconv.Atoi(limited.Header.Get("Retry-After")))(t); seconds < 1 || seconds > 30 {
			t.Errorf("Retry-After is %d", seconds)
		}
		h.Get("/readyz").AssertStatus(t, 200)
	})
	t.Run("uses only the entries that trusted proxies added", func(t *testing.T) {
		h := startHarness(t, func(h *gatewaytest.Harness) {
			h.Options.Settings.RateLimits.PerIP = 1
			h.Options.Settings.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
		})
		h.Do(newForwardedRequest("203.0.113.1")).AssertStatus(t, 402)
		h.Do(newForwardedRequest("203.0.113.2")).AssertStatus(t, 402)
		h.Do(newForwardedRequest("198.51.100.7, 203.0.113.1")).AssertStatus(t, 429)
		h.Do(newForwardedRequest("2001:db8::1")).AssertStatus(t, 402)
		h.Do(newForwardedRequest("2001:db8::2")).AssertStatus(t, 429)
	})
}

func TestPerWalletLimitCountsOnlyThatWalletsNewPayments(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.RateLimits.PerWallet = 2 })
	wallet, other := h.NewWallet(), h.NewWallet()
	first := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	h.Do(first).AssertStatus(t, 200)
	for range 3 {
		forged := h.NewPaidRequest(other, gatewaytest.EchoToolPath, helloBody)
		forged.Payment.From = wallet.Address
		h.Do(forged).AssertStatus(t, 402)
		h.Do(first).AssertStatus(t, 402, "reason", "replay")
	}
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 429, "error", "Rate limit exceeded")
	h.Do(h.NewPaidRequest(other, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.AssertSpent(wallet, 2*gatewaytest.Price)
}
