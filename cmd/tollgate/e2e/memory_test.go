package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/proxy"
)

const largeBodyBytes = 1_000_000

// withMemoryBudget sets max_buffered_bytes, and lets a request choose its address with X-Forwarded-For.
func withMemoryBudget(capacity int64) func(*gatewaytest.Harness) {
	return func(h *gatewaytest.Harness) {
		h.Options.Settings.MaxBufferedBytes = capacity
		h.Options.Settings.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	}
}

// withLargeResults adds tools whose result has the maximum size. The result of free_chunked has no Content-Length.
func withLargeResults(h *gatewaytest.Harness) {
	result := strings.Repeat("x", proxy.MaxOutputBytes)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path != "/free_chunked" {
			w.Header().Set("Content-Length", strconv.Itoa(len(result)))
		}
		_, _ = io.WriteString(w, result)
	}))
	h.T.Cleanup(upstream.Close)
	for _, definition := range []tools.Definition{{Name: "free_large"}, {Name: "free_chunked"}, {Name: "paid_large", Price: gatewaytest.Price}} {
		definition.Prepare = proxy.New(proxy.Upstream{URL: upstream.URL + "/" + string(definition.Name)})
		h.Options.Settings.Tools = append(h.Options.Settings.Tools, definition)
	}
}

func makeTextArguments(size int) string {
	return `{"text":"` + strings.Repeat("x", size-len(`{"text":""}`)) + `"}`
}

// sendRawPost sends a request from an address other than the harness's, and reads nothing. body may be shorter than
// contentLength.
func sendRawPost(h *gatewaytest.Harness, path string, contentLength int, body string) net.Conn {
	conn := gatewaytest.Must(net.Dial("tcp", strings.TrimPrefix(h.URL, "http://")))(h.T)
	h.T.Cleanup(func() { _ = conn.Close() })
	gatewaytest.RequireNoError(h.T, conn.SetDeadline(time.Now().Add(2*gatewaytest.WaitTimeout)))
	go func() {
		_, _ = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: gateway\r\nX-Forwarded-For: 192.0.2.1\r\nContent-Length: %d\r\n\r\n%s", path, contentLength, body)
	}()
	return conn
}

// readRawResponse returns a zero Status if the response is incomplete.
func readRawResponse(conn net.Conn) gatewaytest.Response {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return gatewaytest.Response{Body: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return gatewaytest.Response{Body: err.Error()}
	}
	return gatewaytest.Response{Status: response.StatusCode, Header: response.Header, Body: string(body)}
}

func waitUntilNothingIsBuffered(h *gatewaytest.Harness) {
	gatewaytest.WaitUntil(h.T, "no bytes are buffered", func() bool { return h.GetBufferedBytes() == 0 })
}

func TestStalledUploadsAreRejectedAndDoNotBlockOtherCalls(t *testing.T) {
	const capacity, uploadCount = 16 << 20, 24
	h := startHarness(t, withMemoryBudget(capacity))
	wallet := h.NewWallet()
	small, large := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody), h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, makeTextArguments(40_000))
	small.Header = map[string]string{"X-Forwarded-For": "192.0.2.1"}

	responses := make(chan gatewaytest.Response, uploadCount)
	for range uploadCount {
		conn := sendRawPost(h, gatewaytest.EchoToolPath, largeBodyBytes, strings.Repeat(" ", largeBodyBytes-1))
		go func() { responses <- readRawResponse(conn) }()
	}
	rejection := <-responses
	gatewaytest.AssertEqual(t, "status is 429 or 503", rejection.Status == 429 || rejection.Status == 503, true)
	rejection.AssertStatus(t, rejection.Status, "reason", "payment_status_unknown")
	gatewaytest.AssertEqual(t, "the rejection names the limit", strings.Contains(rejection.Field("detail"), "max_buffered_bytes (16777216)"), true)
	gatewaytest.AssertEqual(t, "Retry-After", rejection.Header.Get("Retry-After"), "2")
	gatewaytest.AssertEqual(t, "buffered bytes are within the capacity", h.GetBufferedBytes() <= capacity, true)

	h.Do(small).AssertStatus(t, 200, "text", "hello")
	h.Do(large).AssertStatus(t, 200)
}

func TestBodyTooCostlyToParseIsRejectedOnEveryTransport(t *testing.T) {
	h := startHarness(t, withMemoryBudget(10<<20))
	wallet := h.NewWallet()
	payment := h.NewPayment(wallet, gatewaytest.EchoToolPath)
	objects := `[` + strings.Repeat(`{"":0},`, largeBodyBytes/7) + `0]`
	arguments := `{"rows":` + objects + `}`

	for _, request := range []gatewaytest.Request{
		{Path: gatewaytest.EchoToolPath, Body: arguments, Payment: payment},
		{Path: gatewaytest.EchoToolPath, Body: arguments, Header: map[string]string{"X-PAYMENT": "x"}},
		{Path: "/v1/tools/call", Body: `{"tool_name":"echo","arguments":` + arguments + `}`, Payment: payment},
		{Path: "/v1/agents/register", Body: `{"agent_name":"a","rows":` + objects + `}`},
	} {
		detail := h.Do(request).AssertStatus(t, 413).Field("detail")
		gatewaytest.AssertEqual(t, request.Path+" names the limit", strings.Contains(detail, "max_buffered_bytes (10485760)"), true)
	}
	assertMCPResult(t, h.Do(newMCPCall("echo", arguments, formatMCPPayment(payment))), 413)
	h.Do(newMCPCall("echo", helloBody, `"rows":`+objects)).AssertStatus(t, 413, "detail", "outside params.arguments, an MCP message is limited to 8192 JSON tokens")

	h.AssertRunCount(0)
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: helloBody, Payment: payment}).AssertStatus(t, 200)
	h.AssertSpent(wallet, gatewaytest.Price)
	waitUntilNothingIsBuffered(h)
}

func TestConcurrentLargeBodiesFromOneAddressAllSucceed(t *testing.T) {
	const callsPerTransport = 8
	h := startHarness(t)
	agent, arguments := h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance), makeTextArguments(largeBodyBytes)
	byMCP := newMCPCall("echo", arguments)
	byMCP.APIKey = agent.APIKey
	var requests []gatewaytest.Request
	for range callsPerTransport {
		requests = append(requests, agent.NewPostRequest(gatewaytest.EchoToolPath, arguments), agent.NewPostRequest("/v1/tools/call", `{"tool_name":"echo","arguments":`+arguments+`}`), byMCP)
	}
	for _, response := range doConcurrently(requests, h.Replica) {
		gatewaytest.AssertEqual(t, "the response contains the arguments", strings.Contains(response.AssertStatus(t, 200).Body, arguments), true)
	}
	h.AssertRunCount(len(requests))
	waitUntilNothingIsBuffered(h)
}

func TestResultsBeyondTheMemoryBudgetWaitForCapacity(t *testing.T) {
	h := startHarness(t, withMemoryBudget(32<<20), withLargeResults)
	agent := h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance)
	var requests []gatewaytest.Request
	for range 4 {
		requests = append(requests, agent.NewPostRequest("/tools/paid_large/call", ""), gatewaytest.Request{Path: "/tools/free_chunked/call"})
	}
	for _, response := range doConcurrently(requests, h.Replica) {
		gatewaytest.AssertEqual(t, "result length", len(response.AssertStatus(t, 200).Body), proxy.MaxOutputBytes)
	}
	h.AssertAccountBalance(agent, gatewaytest.InitialBalance-4*gatewaytest.Price)
	waitUntilNothingIsBuffered(h)
}

func TestUnreadResultsAreDisconnectedForAPaidCall(t *testing.T) {
	// One result fills this budget, and a second uses the overdraft.
	const capacity = 16 << 20
	h := startHarness(t, withMemoryBudget(capacity), withLargeResults)
	wallet := h.NewWallet()
	unread := []net.Conn{sendRawPost(h, "/tools/free_large/call", 0, ""), sendRawPost(h, "/tools/free_large/call", 0, "")}
	gatewaytest.WaitUntil(t, "both results are buffered", func() bool { return h.GetBufferedBytes() == 2*proxy.MaxOutputBytes })

	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200, "text", "hello")
	gatewaytest.AssertEqual(t, "result length", len(h.Do(h.NewPaidRequest(wallet, "/tools/paid_large/call", "")).AssertStatus(t, 200).Body), proxy.MaxOutputBytes)
	h.AssertSpent(wallet, 2*gatewaytest.Price)
	responses := []gatewaytest.Response{readRawResponse(unread[0]), readRawResponse(unread[1])}
	gatewaytest.AssertEqual(t, "an unread result was disconnected", countStatus(responses, 0) > 0, true)
	waitUntilNothingIsBuffered(h)
}
