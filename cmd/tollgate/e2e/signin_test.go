package e2e_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
)

var trailRequest = gatewaytest.Request{Method: http.MethodGet, Path: "/v1/audit/trail"}

func TestSignInIsSingleUseAcrossReplicas(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.PublicURL = "https://Tools.example.com:443/gate" })
	replicas, wallet := []*gatewaytest.Replica{h.Replica, h.StartReplica()}, h.Chain.NewKeyWallet()
	requested := h.Do(trailRequest).AssertStatus(t, 402, "reason", "sign_in_required")
	if !strings.Contains(requested.Field("detail"), "send X-API-Key or sign in") {
		t.Errorf("the detail does not name the accepted credentials: %s", requested.Body)
	}
	signIn := requested.NewSignIn(t, wallet)
	gatewaytest.AssertEqual(t, "domain", signIn.Domain, "tools.example.com")
	gatewaytest.AssertEqual(t, "uri", signIn.URI, "https://Tools.example.com:443/gate/v1/audit/trail")

	signed := signIn.AttachTo(t, trailRequest)
	var responses []func() gatewaytest.Response
	for i := range 32 {
		responses = append(responses, replicas[i%2].DoAsync(signed))
	}
	admitted := 0
	for _, response := range responses {
		if actual := response(); actual.Status == 200 {
			actual.AssertStatus(t, 200, "agent_id", wallet.Address.Hex())
			admitted++
		} else {
			actual.AssertStatus(t, 401, "reason", "invalid_siwx_nonce")
		}
	}
	gatewaytest.AssertEqual(t, "requests admitted", admitted, 1)
}

func TestInvalidSignInIsRejectedWithoutConsumingItsNonce(t *testing.T) {
	h := startHarness(t)
	wallet, other := h.Chain.NewKeyWallet(), h.Chain.NewKeyWallet()
	const mismatch, badSignature = "sign_in_mismatch", "invalid_siwx_signature"
	tomorrow := time.Now().Add(24 * time.Hour).UTC().Format(time.RFC3339)
	for _, c := range []struct {
		reason, detail string
		mutate         func(*gatewaytest.SignIn)
	}{
		{"invalid_siwx_domain_mismatch", "domain", func(s *gatewaytest.SignIn) { s.Domain = "example.com" }},
		{"invalid_siwx_unsupported_chain", "eip155:84532", func(s *gatewaytest.SignIn) { s.ChainID = "eip155:8453" }},
		{"invalid_siwx_unsupported_chain", "eip191", func(s *gatewaytest.SignIn) { s.Type = "ed25519" }},
		{"invalid_siwx_nonce", "unknown", func(s *gatewaytest.SignIn) { s.Nonce = strings.Repeat("A", 26) }},
		{"invalid_siwx_nonce", "unknown", func(s *gatewaytest.SignIn) {
			s.Nonce = string(h.NewPayment(wallet, gatewaytest.EchoToolPath).Accepted.Extra.Memo)
		}},
		{mismatch, "uri", func(s *gatewaytest.SignIn) { s.URI = "https://example.com/v1/audit/trail" }},
		{mismatch, "statement", func(s *gatewaytest.SignIn) { s.Statement = "" }},
		{mismatch, "version", func(s *gatewaytest.SignIn) { s.Version = "2" }},
		{mismatch, "issuedAt", func(s *gatewaytest.SignIn) { s.IssuedAt = tomorrow }},
		{mismatch, "expirationTime", func(s *gatewaytest.SignIn) { s.ExpirationTime = tomorrow }},
		{mismatch, "notBefore", func(s *gatewaytest.SignIn) { s.NotBefore = tomorrow }},
		{mismatch, "requestId", func(s *gatewaytest.SignIn) { s.RequestID = "" }},
		{mismatch, "resources", func(s *gatewaytest.SignIn) { s.Resources = []string{s.URI} }},
		{badSignature, "signature", func(s *gatewaytest.SignIn) { s.Address = other.Address }},
		{badSignature, "signature", func(s *gatewaytest.SignIn) { s.Signature = []byte{} }},
		{badSignature, "signature", func(s *gatewaytest.SignIn) { s.Address, s.Signature = common.Address{}, make([]byte, 65) }},
		{badSignature, "signature", func(s *gatewaytest.SignIn) { s.Signature = h.Do(trailRequest).NewSignIn(t, wallet).Sign(t) }},
		{"invalid_payload", "at most", func(s *gatewaytest.SignIn) { s.Signature = make([]byte, x402.MaxSignatureBytes+1) }},
	} {
		valid := h.Do(trailRequest).NewSignIn(t, wallet)
		mutated := *valid
		c.mutate(&mutated)
		rejected := h.Do(mutated.AttachTo(t, trailRequest)).AssertStatus(t, 401, "reason", c.reason)
		if !strings.Contains(rejected.Field("detail"), c.detail) {
			t.Errorf("the detail does not name %s: %s", c.detail, rejected.Body)
		}
		h.Do(valid.AttachTo(t, trailRequest)).AssertStatus(t, 200, "agent_id", wallet.Address.Hex())
		h.Do(rejected.NewSignIn(t, wallet).AttachTo(t, trailRequest)).AssertStatus(t, 200)
	}
}

func TestSignInIsBoundToItsRequest(t *testing.T) {
	h := startHarness(t)
	wallet := h.Chain.NewKeyWallet()
	withdrawal := gatewaytest.Request{Path: "/v1/billing/withdraw", Body: `{"amount":"0.10"}`}
	for _, c := range []struct{ issuedFor, sentWith gatewaytest.Request }{
		{trailRequest, gatewaytest.Request{Method: http.MethodGet, Path: "/v1/audit/compliance-check"}},
		{trailRequest, gatewaytest.Request{Method: http.MethodGet, Path: trailRequest.Path + "?limit=1"}},
		{gatewaytest.Request{Method: http.MethodHead, Path: trailRequest.Path}, trailRequest},
		{trailRequest, withdrawal},
		{withdrawal, gatewaytest.Request{Path: withdrawal.Path, Body: `{"amount":"0.90"}`}},
	} {
		h.Do(h.Do(c.issuedFor).NewSignIn(t, wallet).AttachTo(t, c.sentWith)).AssertStatus(t, 401, "reason", "sign_in_mismatch")
	}
	h.DoWithSignIn(wallet, withdrawal).AssertStatus(t, 403, "reason", "not_a_depositor")
}

func TestEveryKindOfWalletSignsIn(t *testing.T) {
	h := startHarness(t)
	h.Options.Settings.WalletFactories = []common.Address{devchain.WalletFactory}
	factoryReplica := h.StartReplica()
	deployed, undeployed := gatewaytest.Must(h.Chain.NewDeployedWallet(t.Context()))(t), gatewaytest.Must(h.Chain.NewCounterfactualWallet(t.Context()))(t)

	h.DoWithSignIn(deployed, trailRequest).AssertStatus(t, 200, "agent_id", deployed.Address.Hex())
	factoryReplica.DoWithSignIn(undeployed, trailRequest).AssertStatus(t, 200, "agent_id", undeployed.Address.Hex())
	if blacklisted := h.DoWithSignIn(undeployed, trailRequest).AssertStatus(t, 401, "reason", "invalid_siwx_signature"); !strings.Contains(blacklisted.Body, "factory") {
		t.Errorf("the detail does not name the factory: %s", blacklisted.Body)
	}
	deployed.Key = undeployed.Key
	h.DoWithSignIn(deployed, trailRequest).AssertStatus(t, 401, "reason", "invalid_siwx_signature")

	hardware := h.Do(trailRequest).NewSignIn(t, h.Chain.NewKeyWallet())
	hardware.Signature = gatewaytest.Must(crypto.Sign(hardware.Digest().Bytes(), hardware.Wallet.Key))(t)
	h.Do(hardware.AttachTo(t, trailRequest)).AssertStatus(t, 200, "agent_id", hardware.Address.Hex())
	gatewaytest.AssertEqual(t, "transactions for signing in", len(h.ListRelayReceipts()), 0)
}

func TestSignInDuringOutages(t *testing.T) {
	h := startHarness(t)
	ordinary := h.Chain.NewKeyWallet()
	byContract := h.Do(trailRequest).NewSignIn(t, gatewaytest.Must(h.Chain.NewDeployedWallet(t.Context()))(t)).AttachTo(t, trailRequest)

	h.NodeProxy.Intercept((*gatewaytest.RPC).Drop)
	h.Do(byContract).AssertStatus(t, 503, "detail", "the chain is unreachable")
	h.DoWithSignIn(ordinary, trailRequest).AssertStatus(t, 200)
	h.NodeProxy.Intercept(nil)
	h.WaitUntilReady(true)
	h.Do(byContract).AssertStatus(t, 200)

	byKey := h.Do(trailRequest).NewSignIn(t, ordinary).AttachTo(t, trailRequest)
	h.Redis.Stop()
	h.Do(trailRequest).AssertStatus(t, 503, "detail", "the challenge store is unreachable")
	h.Do(byKey).AssertStatus(t, 503, "detail", "the challenge store is unreachable")
}

func TestSignInWithoutPublicURL(t *testing.T) {
	h := startHarness(t)
	wallet := h.Chain.NewKeyWallet()
	get := func(host string, header http.Header) *http.Response {
		request := gatewaytest.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, h.URL+trailRequest.Path, nil))(t)
		request.Host, request.Header, request.Close = host, header, true
		return gatewaytest.Must(http.DefaultClient.Do(request))(t)
	}
	requested := get("", http.Header{})
	defer requested.Body.Close()
	name, value, err := client.SignIn(requested, wallet.Key)
	gatewaytest.RequireNoError(t, err)
	admitted := get("", http.Header{name: {value}})
	defer admitted.Body.Close()
	gatewaytest.AssertEqual(t, "status for the Go client's sign-in", admitted.StatusCode, 200)

	for host, offered := range map[string]bool{
		"localhost:8402": true, "[::1]:8402": true, "example.com": false, "localhost.example.com": false, "192.0.2.1": false,
	} {
		response := get(host, http.Header{})
		gatewaytest.RequireNoError(t, response.Body.Close())
		gatewaytest.AssertEqual(t, "a challenge is issued for host "+host, response.Header.Get(x402.HeaderChallenge) != "", offered)
	}
}
