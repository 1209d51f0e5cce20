package mcpproxy_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tollgate/tollgate/gateway/mcpproxy"
	"github.com/tollgate/tollgate/payment/client"
)

const challenge = `{"x402Version":2,"accepts":[{"scheme":"exact","network":"eip155:84532","amount":"10000",
	"asset":"0x036CbD53842c5426634e7929541eC2318f3dCF7e","payTo":"0x1111111111111111111111111111111111111111"}]}`

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRejectionsNeverExceedBudget(t *testing.T) {
	for name, c := range map[string]struct {
		statuses   []int
		reason     string
		signatures int
	}{
		"invalid arguments":      {[]int{422}, "", 1},
		"insufficient funds":     {[]int{402}, "insufficient_funds", 1},
		"rejected payment":       {[]int{402}, "replay", 3},
		"unverified refund":      {[]int{500}, "", 3},
		"unused payment expires": {[]int{422, 402}, "challenge_expired", 3},
	} {
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			seen, responseCount := map[string]bool{}, 0
			gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				switch signature := r.Header.Get("Payment-Signature"); {
				case r.URL.Path == "/under/v1/tools/list":
					fmt.Fprint(w, `{"tools":[{"name":"tool","input_schema":{}}]}`)
				case signature == "":
					http.Error(w, challenge, http.StatusPaymentRequired)
				default:
					seen[signature] = true
					http.Error(w, `{"reason":"`+c.reason+`"}`, c.statuses[responseCount%len(c.statuses)])
					responseCount++
				}
			}))
			defer gateway.Close()
			key, err := crypto.GenerateKey()
			requireNoError(t, err)
			server, err := mcpproxy.New(mcpproxy.Config{
				URL: gateway.URL + "/under/mcp/", Signer: client.KeySigner(key), Budget: 35_000, MaxPrice: 10_000, Log: slog.New(slog.DiscardHandler),
			})
			requireNoError(t, err)
			hostSide, proxySide := mcp.NewInMemoryTransports()
			_, err = server.Connect(t.Context(), proxySide, nil)
			requireNoError(t, err)
			host, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), hostSide, nil)
			requireNoError(t, err)
			for range 8 {
				result, err := host.CallTool(t.Context(), &mcp.CallToolParams{Name: "tool"})
				requireNoError(t, err)
				if !result.IsError {
					t.Error("IsError is false for a rejected call")
				}
			}
			requireNoError(t, host.Close())
			mu.Lock()
			defer mu.Unlock()
			if len(seen) != c.signatures {
				t.Errorf("the gateway has %d signatures, expected %d", len(seen), c.signatures)
			}
		})
	}
}

func TestInvalidURLIsOmittedFromError(t *testing.T) {
	for _, url := range []string{"localhost:8402/secret", "http:///secret", "http://secret\n"} {
		if _, err := mcpproxy.New(mcpproxy.Config{URL: url}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", url, err)
		}
	}
}
