//go:build bench

package bench_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/time/rate"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools/proxy"
)

// abuseCase is a load that should not affect a legitimate caller.
type abuseCase struct {
	name string
	// configuration is added to the gateway's.
	configuration string
	// legitimateCall defaults to a small prepaid call.
	legitimateCall func(a *abuseRun) func(*caller) error
	// start begins the load, which lasts until the run's context ends.
	start func(a *abuseRun)
}

const largeBodyBytes = 1_000_000

// startAbuseTools starts an upstream, and returns the configuration of the tools that it serves.
func startAbuseTools(t *testing.T) (definitions []string) {
	largeResult := bytes.Repeat([]byte("x"), proxy.MaxOutputBytes)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if status, found := strings.CutPrefix(string(body), `{"status":`); found {
			code, _ := strconv.Atoi(strings.TrimSuffix(status, "}"))
			w.WriteHeader(code)
		} else if r.URL.Path == "/large" {
			w.Header().Set("Content-Length", strconv.Itoa(len(largeResult)))
			_, _ = w.Write(largeResult)
		}
	}))
	t.Cleanup(upstream.Close)

	var branches, integers []string
	for _, operator := range []string{"and", "or", "not"} {
		branches = append(branches, `{"type":"object","required":["op"],"properties":{"op":{"const":"`+operator+`"},"args":{"type":"array","items":{"$ref":"#/$defs/Filter"}}}}`)
	}
	for n := range 100 {
		integers = append(integers, strconv.Itoa(n))
	}
	for name, schema := range map[string]string{
		"small": `{"type":"object"}`,
		"large": `{"type":"object"}`,
		"filter": `{"type":"object","properties":{"filter":{"$ref":"#/$defs/Filter"}},"$defs":{"Filter":{"anyOf":[` + strings.Join(branches, ",") +
			`,{"type":"object","required":["op"],"properties":{"op":{"const":"term"}}}]}}}`,
		"enum": `{"type":"object","properties":{"values":{"type":"array","items":{"enum":[` + strings.Join(integers, ",") + `]}}}}`,
	} {
		definitions = append(definitions, fmt.Sprintf(`- {name: %s, price: "%s", upstream: "%s/%s", input_schema: %s}`, name, price, upstream.URL, name, schema))
	}
	return definitions
}

func newToolRequest(name, body string) request {
	return request{path: "/tools/" + name + "/call", body: body}
}

func newMCPRequest(params string) request {
	return request{path: "/mcp", body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + params + `}`}.
		withHeader("Content-Type", "application/json").withHeader("Accept", "application/json, text/event-stream")
}

// floodUnpaid returns the load of senders that repeat a request with a malformed payment header.
func floodUnpaid(senderCount int, r request) func(*abuseRun) {
	return func(a *abuseRun) {
		message := encodeRequest(r.withHeader(x402.HeaderPaymentV1, "x"))
		a.startSenders(senderCount, repeatInterval, func(c *caller, _ int) error { return c.sendEncoded(message) })
	}
}

// stallUploads returns the load of senders whose bodies stop one byte short. A rejected sender starts again after interval.
func stallUploads(interval time.Duration) func(*abuseRun) {
	return func(a *abuseRun) {
		message := encodeRequest(newToolRequest("small", strings.Repeat(" ", largeBodyBytes)))
		a.startSenders(2000, interval, func(c *caller, _ int) error { return c.sendEncoded(message[:len(message)-1]) })
	}
}

func stallHeaders(a *abuseRun) {
	message := []byte("POST /mcp HTTP/1.1\r\nHost: localhost\r\nX-Padding: " + strings.Repeat("x", 120<<10))
	a.startSenders(2000, onlyOnce, func(c *caller, _ int) error { return c.sendEncoded(message) })
}

// leaveResultsUnread starts each call after the previous one's first byte, so that the load stays within max_calls.
func leaveResultsUnread(a *abuseRun) {
	message := encodeRequest(a.withAbuserKey(newToolRequest("large", `{}`)))
	semaphore := make(chan struct{}, 4)
	a.startSenders(300, onlyOnce, func(c *caller, _ int) error {
		semaphore <- struct{}{}
		_, _ = c.conn.Write(message)
		_, err := c.reader.Peek(1)
		<-semaphore
		a.countOutcome("unread")
		<-a.ctx.Done()
		return err
	})
}

func forgeSignatures(a *abuseRun) {
	// The node allows 25 requests a second.
	quota := rate.NewLimiter(25, 25)
	a.node.Intercept(func(call *gatewaytest.RPC) {
		if !quota.Allow() {
			call.Fail("rate limit exceeded")
		}
	})
	a.Cleanup(func() { a.node.Intercept(nil) })
	a.startSenders(30, repeatInterval, func(c *caller, n int) error {
		authorization := usdc.Authorization{From: a.payers[walletCount-1-n%1024].Address, To: a.payTo, Value: price, ValidBefore: usdc.At(time.Now().Add(time.Hour))}
		rand.Read(authorization.Nonce[:])
		payload, err := json.Marshal(x402.NewExactEVMPayload(authorization, bytes.Repeat([]byte{0xab}, 100)))
		if err != nil {
			return err
		}
		return c.pay(sizingRequest, payload, http.StatusOK)
	})
}

// repeatWithKey returns a call that sends r with an API key.
func repeatWithKey(r request, keyHeader string) func(*caller) error {
	r.headers += keyHeader
	return func(c *caller) error {
		_, err := c.exchange(r, http.StatusOK)
		return err
	}
}

// causeUpstreamStatus returns the load of one account whose calls all get status from the upstream.
func causeUpstreamStatus(status int) func(*abuseRun) {
	return func(a *abuseRun) {
		call := repeatWithKey(newToolRequest("small", fmt.Sprintf(`{"status":%d}`, status)), a.abuserKey)
		a.startSenders(12, repeatInterval, func(c *caller, _ int) error { return call(c) })
	}
}

func listAbuseCases() []abuseCase {
	objects := `{"rows":[` + strings.Repeat(`{"":0},`, largeBodyBytes/7) + `0]}`
	nestedFilter := `{"filter":` + strings.Repeat(`{"op":"not","args":[`, 15) + `{"op":"term"}` + strings.Repeat(`]}`, 15) + `}`
	costlyBodies := floodUnpaid(64, newToolRequest("small", objects))
	return []abuseCase{
		{name: "recursive union", start: floodUnpaid(16, newToolRequest("filter", nestedFilter))},
		{name: "costly bodies", start: costlyBodies},
		{name: "costly envelopes", start: floodUnpaid(64, request{path: "/v1/tools/call", body: `{"tool_name":"small","arguments":` + objects + `}`})},
		{name: "costly MCP metadata", start: floodUnpaid(64, newMCPRequest(`{"name":"small","_meta":`+objects+`}`))},
		{name: "costly MCP arguments", start: floodUnpaid(64, newMCPRequest(`{"name":"small","_meta":{"x402/payment":"x"},"arguments":`+objects+`}`))},
		{name: "long enum", start: floodUnpaid(16, newToolRequest("enum", `{"values":[`+strings.Repeat("99,", 33_000)+`99]}`))},
		{name: "stalled uploads", configuration: "max_calls: 10", start: stallUploads(onlyOnce)},
		{name: "stalled uploads that reconnect", configuration: "max_calls: 10", start: stallUploads(repeatInterval)},
		{name: "stalled headers", configuration: "max_calls: 10", start: stallHeaders},
		{name: "unread results", configuration: "max_calls: 10", start: leaveResultsUnread},
		{name: "stored results", start: func(a *abuseRun) {
			a.startSenders(100, onlyOnce, func(c *caller, _ int) error {
				return c.sendEncoded(encodeRequest(a.withAbuserKey(newToolRequest("large", `{}`)).withHeader(x402.HeaderIdempotencyKey, rand.Text())))
			})
		}},
		{name: "forged signatures", start: forgeSignatures, legitimateCall: func(a *abuseRun) func(*caller) error {
			a.signAhead(2, a.duration+idleLatencyDuration)
			return func(c *caller) error {
				payment := a.signed[0]
				a.signed = append(a.signed[1:], payment)
				return c.pay(sizingRequest, payment, http.StatusOK)
			}
		}},
		{name: "upstream errors", start: causeUpstreamStatus(http.StatusInternalServerError), legitimateCall: func(a *abuseRun) func(*caller) error {
			return repeatWithKey(newToolRequest("small", `{}`), a.legitimateKey)
		}},
		// Here the legitimate calls use the same account and another tool.
		{name: "failed lookups", start: causeUpstreamStatus(http.StatusNotFound), legitimateCall: func(a *abuseRun) func(*caller) error {
			return repeatWithKey(sizingRequest, a.abuserKey)
		}},
		{name: "paused Redis", start: func(a *abuseRun) {
			client := redis.NewClient(gatewaytest.Must(redis.ParseURL(a.Redis.URL()))(a))
			gatewaytest.RequireNoError(a, client.ClientPause(a.ctx, a.duration).Err())
			gatewaytest.RequireNoError(a, client.Close())
			floodUnpaid(16, sizingRequest)(a)
		}},
		{name: "uploads, bodies and results together", start: func(a *abuseRun) {
			stallUploads(onlyOnce)(a)
			costlyBodies(a)
			leaveResultsUnread(a)
		}},
	}
}

// TestAbuse measures the gateway's peak memory, and a legitimate caller's latency, under each abusive load. Every caller has the
// same address and the rate limits are raised, so neither protects the legitimate caller.
func TestAbuse(t *testing.T) {
	shared := newEnvironment(t)
	node, definitions := shared.addRPCProxy(), startAbuseTools(t)
	duration := time.Duration(getEnvInts(t, "BENCH_ABUSE_SECONDS", "10")[0]) * time.Second
	for _, test := range listAbuseCases() {
		t.Run(test.name, func(t *testing.T) {
			env := *shared
			env.T, env.keepsLossBudget = t, true
			s := env.startTollgate(strings.Join(definitions, "\n"), test.configuration)
			// An account's deposit takes most of its wallet's funds.
			keys := s.createAccounts(2, request{})
			shared.payers = append(shared.payers[2:], shared.payers[:2]...)
			env.payers = shared.payers
			a := &abuseRun{server: s, node: node, duration: duration, legitimateKey: keys[0].headers, abuserKey: keys[1].headers}
			a.measure(test)
		})
	}
}
