//go:build bench

package bench_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

// startUpstreamTools starts upstreams that do almost no work, and returns their tool definitions.
func startUpstreamTools(t *testing.T, megabyte string) (tools []string) {
	response := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			_, _ = io.WriteString(w, body)
		}
	}
	for name, handler := range map[string]http.HandlerFunc{
		"small": response(`{"ok":true}`),
		"large": response(megabyte),
		"stream": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			for n := range 100 {
				_, _ = fmt.Fprintf(w, "data: {\"token\":%d}\n\n", n)
				_ = http.NewResponseController(w).Flush()
			}
		},
		// A 4xx is refunded without opening the tool's breaker.
		"not_found": http.NotFound,
	} {
		upstream := httptest.NewServer(handler)
		t.Cleanup(upstream.Close)
		tools = append(tools, fmt.Sprintf(`- {name: %s, price: "%s", upstream: "%s"}`, name, price, upstream.URL))
	}
	return tools
}

// TestOtherRoutes measures the other routes with a prepaid key, since waiting for a block would hide their cost.
func TestOtherRoutes(t *testing.T) {
	row := `{"id":12345,"name":"a row of an ordinary table","tags":["one","two"],"score":0.75},`
	megabyte := `{"rows":[` + strings.Repeat(row, 1_000_000/len(row)) + `{}]}`
	upstream := func(name, body string) request { return request{path: "/tools/" + name + "/call", body: body} }
	byBody := func(name, arguments string) request {
		return request{path: "/v1/tools/call", body: `{"tool_name":"` + name + `","arguments":` + arguments + `}`}
	}
	mcp := func(name, arguments string) request {
		return request{path: "/mcp", body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`}.
			withHeader("Content-Type", "application/json").withHeader("Accept", "application/json, text/event-stream")
	}
	forEachRound(t, func(t *testing.T) {
		s := newEnvironment(t).startTollgate(startUpstreamTools(t, megabyte)...)
		key := s.createAccounts(1, request{})[0].headers
		for _, route := range []struct {
			name    string
			callers int
			request
		}{
			{"`/v1/tools/call`", 512, byBody("calculate_position_size", sizingArguments)},
			{"MCP", 512, mcp("calculate_position_size", sizingArguments)},
			{"an upstream", 512, upstream("small", `{}`)},
			{"a stream of 100 events", 64, upstream("stream", `{}`)},
			{"1 MB of arguments", 8, upstream("small", megabyte)},
			{"a 1 MB result", 8, upstream("large", `{}`)},
			{"a 1 MB result by `/v1/tools/call`", 8, byBody("large", `{}`)},
			{"a 1 MB result by MCP", 8, mcp("large", `{}`)},
		} {
			route.headers += key
			before := s.countDelivered()
			r := s.runRequests(route.callers, shortRun, http.StatusOK, route.request)
			// MCP responds with 200 to a call that it rejects.
			gatewaytest.AssertEqual(t, "calls delivered", s.countDelivered()-before, r.calls)
			s.record("Prepaid calls/s, "+route.name, r.rate)
		}
		s.measureRefunds(upstream("not_found", `{}`))
	})
}

// measureRefunds has each wallet pay for two calls that fail, and waits until all are refunded.
func (s *server) measureRefunds(failing request) {
	const count = 2 * walletCount
	s.signAhead(count, 0)
	before := s.getReceived()
	r := s.runLoad(load{callers: count, call: func(c *caller, n int) error { return c.pay(failing, s.signed[n], http.StatusInternalServerError) }})
	gatewaytest.RequireNoError(s, r.failure)
	s.recordDuration(fmt.Sprintf("%d refunds, from the last failure until all are mined (ms)", r.calls), func() {
		for deadline := time.Now().Add(5 * time.Minute); s.getReceived() != before; time.Sleep(100 * time.Millisecond) {
			gatewaytest.AssertEqual(s, "refunded in time", time.Now().Before(deadline), true)
		}
	})
}

func (env *environment) countDelivered() (count int) {
	gatewaytest.RequireNoError(env, env.db.QueryRow(env.Context(), `SELECT count(*) FROM payments WHERE state = 'delivered'`).Scan(&count))
	return count
}
