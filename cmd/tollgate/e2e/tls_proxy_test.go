package e2e_test

import (
	"strings"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func TestTLSProxyWithoutPublicURLUsesHTTPSInEveryURL(t *testing.T) {
	h := startHarness(t)
	paths := []string{"/tools/echo", "/llms.txt", "/openapi.json", "/.well-known/x402", "/discovery/resources", gatewaytest.EchoToolPath}
	for _, path := range paths {
		for host, scheme := range map[string]string{"tools.example.com": "https", "tollgate.internal:8402": "http", "localhost:8402": "http"} {
			text := getWithHost(t, h, host, path)
			if count := strings.Count(text, scheme+"://"+host); count == 0 || count != strings.Count(text, "://"+host) {
				t.Errorf("%s does not name %s with %s:// throughout", path, host, scheme)
			}
		}
	}

	forwarded := trailRequest
	forwarded.Header = map[string]string{"X-Forwarded-Proto": "https"}
	wallet := h.Chain.NewKeyWallet()
	signIn := h.Do(forwarded).NewSignIn(t, wallet)
	gatewaytest.AssertEqual(t, "the sign-in's URI", signIn.URI, strings.Replace(h.URL, "http://", "https://", 1)+trailRequest.Path)
	h.Do(signIn.AttachTo(t, forwarded)).AssertStatus(t, 200, "agent_id", wallet.Address.Hex())
}
