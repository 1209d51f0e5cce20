package mcpproxy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tollgate/tollgate/gateway/mcpproxy"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
)

// scriptedGateway responds in process, so that a test runs on synctest's clock.
type scriptedGateway struct {
	// respond handles the paid request with the given index.
	respond func(index int, w http.ResponseWriter, r *http.Request)

	mutex        sync.Mutex
	requestCount int
	signatures   map[string]bool
}

func (g *scriptedGateway) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	switch signature := request.Header.Get("Payment-Signature"); {
	case request.Method == http.MethodGet:
		fmt.Fprint(recorder, `{"tools":[{"name":"tool","input_schema":{}}]}`)
	case signature == "":
		http.Error(recorder, challenge, http.StatusPaymentRequired)
	default:
		g.mutex.Lock()
		index := g.requestCount
		g.requestCount++
		g.signatures[signature] = true
		g.mutex.Unlock()
		g.respond(index, recorder, request)
	}
	return recorder.Result(), request.Context().Err()
}

func (g *scriptedGateway) checkSignatureCount(t *testing.T, expected int) {
	t.Helper()
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if len(g.signatures) != expected {
		t.Errorf("the gateway has %d signatures, expected %d", len(g.signatures), expected)
	}
}

func respondWithIndex(index int, w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, "run ", index)
}

// rawHost sends JSON-RPC messages in exactly the order that a test gives.
type rawHost struct {
	t          *testing.T
	connection mcp.Connection
	responses  map[int64]chan *jsonrpc.Response
}

func startProxy(t *testing.T, respond func(int, http.ResponseWriter, *http.Request)) (*rawHost, *scriptedGateway) {
	gateway := &scriptedGateway{respond: respond, signatures: make(map[string]bool)}
	key, err := crypto.GenerateKey()
	requireNoError(t, err)
	server, err := mcpproxy.New(mcpproxy.Config{
		URL: "http://127.0.0.1", Transport: gateway, Signer: client.KeySigner(key), Budget: 50_000, MaxPrice: 10_000, Log: slog.New(slog.DiscardHandler),
	})
	requireNoError(t, err)
	hostSide, proxySide := mcp.NewInMemoryTransports()
	session, err := server.Connect(t.Context(), proxySide, nil)
	requireNoError(t, err)
	host := &rawHost{t: t, responses: make(map[int64]chan *jsonrpc.Response)}
	host.connection, err = hostSide.Connect(t.Context())
	requireNoError(t, err)
	t.Cleanup(func() { _, _ = host.connection.Close(), session.Close() })
	for id := range int64(4) {
		host.responses[id] = make(chan *jsonrpc.Response, 1)
	}
	go func() {
		for message, err := host.connection.Read(t.Context()); err == nil; message, err = host.connection.Read(t.Context()) {
			response := message.(*jsonrpc.Response)
			host.responses[response.ID.Raw().(int64)] <- response
		}
	}()
	host.send(`"id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test"}}`)
	host.send(`"method":"notifications/initialized"`)
	return host, gateway
}

// send returns once every goroutine of the proxy is blocked.
func (h *rawHost) send(fields string) {
	message, err := jsonrpc.DecodeMessage([]byte(`{"jsonrpc":"2.0",` + fields + `}`))
	requireNoError(h.t, err)
	requireNoError(h.t, h.connection.Write(h.t.Context(), message))
	synctest.Wait()
}

func (h *rawHost) sendCall(id int64, arguments string) {
	h.send(fmt.Sprintf(`"id":%d,"method":"tools/call","params":{"name":"tool","arguments":%s}`, id, arguments))
}

func (h *rawHost) sendCancellation(id int64) {
	h.send(fmt.Sprintf(`"method":"notifications/cancelled","params":{"requestId":%d}`, id))
}

func (h *rawHost) checkResult(id int64, isError bool, expectedParts ...string) (text string) {
	h.t.Helper()
	var result struct {
		IsError bool
		Content []struct{ Text string }
	}
	requireNoError(h.t, json.Unmarshal((<-h.responses[id]).Result, &result))
	text = fmt.Sprint(result.Content)
	for _, part := range expectedParts {
		if result.IsError != isError || !strings.Contains(text, part) {
			h.t.Errorf("call %d gave isError %t and %s, expected %t and %q", id, result.IsError, text, isError, part)
		}
	}
	return text
}

func TestRetryResumesTheCancelledCallsPayment(t *testing.T) {
	for _, retryFirst := range []bool{false, true} {
		t.Run(fmt.Sprint("retry before cancellation: ", retryFirst), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				host, gateway := startProxy(t, func(index int, w http.ResponseWriter, r *http.Request) {
					if index == 0 {
						<-r.Context().Done()
						// The retry must wait for the cancelled request, however long that takes to end.
						time.Sleep(time.Second)
					}
					fmt.Fprint(w, "result")
				})
				host.sendCall(1, `{"a":1}`)
				if retryFirst {
					host.sendCall(2, `{"a": 1}`)
					host.sendCancellation(1)
				} else {
					host.sendCancellation(1)
					host.sendCall(2, `{"a":1}`)
				}
				host.checkResult(2, false, "result", "Cost: 0.01 USDC. Budget left: 0.04 USDC.")
				gateway.checkSignatureCount(t, 1)
			})
		})
	}
}

func TestResultRacingCancellationIsReusedByRetry(t *testing.T) {
	for name, c := range map[string]struct {
		cancellationDelay, retryDelay time.Duration
		retryArguments, expected      string
		signatureCount                int
	}{
		"identical retry":        {time.Second, time.Minute, "{}", "run 0", 2},
		"other arguments":        {0, 0, `{"a":1}`, "run 1", 2},
		"cancelled much later":   {time.Minute, 0, "{}", "run 1", 3},
		"retry after the window": {0, client.ResumeWindow + time.Second, "{}", "run 1", 3},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				host, gateway := startProxy(t, respondWithIndex)
				host.sendCall(1, "{}")
				time.Sleep(c.cancellationDelay)
				host.sendCancellation(1)
				time.Sleep(c.retryDelay)
				host.sendCall(2, c.retryArguments)
				host.checkResult(2, false, c.expected)
				host.sendCall(3, "{}")
				host.checkResult(3, false, "run")
				gateway.checkSignatureCount(t, c.signatureCount)
			})
		})
	}
}

func TestConcurrentIdenticalCallsPaySeparately(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host, gateway := startProxy(t, func(index int, w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Minute)
			respondWithIndex(index, w, r)
		})
		host.sendCall(1, "{}")
		host.sendCall(2, "{}")
		time.Sleep(time.Second)
		gateway.checkSignatureCount(t, 2)
		host.checkResult(1, false, "run 0")
		host.checkResult(2, false, "run 1")
	})
}

func TestRefundIsReportedAndAFailedStreamIsAnError(t *testing.T) {
	const refund = `{"detail":"Tool execution failed","payment_status":"refund_pending"}`
	synctest.Test(t, func(t *testing.T) {
		host, _ := startProxy(t, func(index int, w http.ResponseWriter, _ *http.Request) {
			if index == 0 {
				http.Error(w, refund, http.StatusInternalServerError)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, "data: fragment\n\nevent: error\ndata: "+refund+"\n\n")
		})
		for id := range int64(2) {
			host.sendCall(id+1, "{}")
			if text := host.checkResult(id+1, true, "Tool execution failed", "Cost: 0.00 USDC.", "0.01 USDC is refunded"); strings.Contains(text, "fragment") {
				t.Errorf("the result contains part of a failed stream: %s", text)
			}
		}
	})
}

func TestUnsettledPaymentCostsNothingAndIsNotResent(t *testing.T) {
	failedReceipt, err := x402.EncodeHeader(x402.Receipt{ErrorReason: x402.InsufficientFunds})
	requireNoError(t, err)
	for name, c := range map[string]struct {
		status        int
		body, receipt string
	}{
		"failed call":       {http.StatusInternalServerError, `{"detail":"Tool execution failed","payment_status":"voided"}`, ""},
		"failed settlement": {http.StatusPaymentRequired, `{"reason":"insufficient_funds"}`, failedReceipt},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				host, gateway := startProxy(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
					w.Header().Set(x402.HeaderReceipt, c.receipt)
					http.Error(w, c.body, c.status)
				})
				// The gateway can still submit the signature, so the budget is not released.
				for index, left := range []string{"0.04", "0.03"} {
					id := int64(index + 1)
					host.sendCall(id, "{}")
					host.checkResult(id, true, "Cost: 0.00 USDC. Budget left: "+left+" USDC. The payment of 0.01 USDC was not settled.")
				}
				gateway.checkSignatureCount(t, 2)
			})
		})
	}
}
