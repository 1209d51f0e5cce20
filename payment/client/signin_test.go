package client_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
)

func TestSignInSignsOnlyForTheResponsesOrigin(t *testing.T) {
	key, err := crypto.GenerateKey()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		expectedError string
		change        func(*x402.SignIn)
	}{
		{"", func(*x402.SignIn) {}},
		{"", func(s *x402.SignIn) { s.Info.URI = "https://SHOP.example:443/other" }},
		{"domain", func(s *x402.SignIn) { s.Info.Domain = "bank.example" }},
		{"domain", func(s *x402.SignIn) { s.Info.Domain = "shop.example:8443" }},
		{"URI", func(s *x402.SignIn) { s.Info.URI = "https://shop.example@bank.example/" }},
		{"URI", func(s *x402.SignIn) { s.Info.URI = "http://shop.example/trail" }},
		{"URI", func(s *x402.SignIn) { s.Info.URI = "https://shop.example/\nVersion: 1" }},
		{"line break", func(s *x402.SignIn) { s.Info.Statement = "Hello\n\nURI: https://bank.example" }},
		{"line break", func(s *x402.SignIn) { s.Info.URI = "https://shop.example/#\nVersion: 1" }},
		{"no EVM chain", func(s *x402.SignIn) { s.Chains = s.Chains[:1] }},
	} {
		offer := &x402.SignIn{
			Info:   x402.SignInInfo{Domain: "shop.example", URI: "https://shop.example/trail", Version: "1", Nonce: "abcdefgh", IssuedAt: "2030-01-01T00:00:00Z"},
			Chains: []x402.SignInChain{{ChainID: "solana:1", Type: "ed25519"}, {ChainID: "eip155:8453", Type: "eip191"}},
		}
		c.change(offer)
		header, err := x402.EncodeHeader(x402.PaymentRequired{Version: x402.V2, Extensions: &x402.Extensions{SignIn: offer}})
		if err != nil {
			t.Fatal(err)
		}
		_, value, err := client.SignIn(&http.Response{
			Header: http.Header{x402.HeaderChallenge: {header}}, Request: httptest.NewRequest(http.MethodGet, "https://shop.example/trail", nil),
		}, key)
		if c.expectedError != "" {
			if err == nil || !strings.Contains(err.Error(), c.expectedError) {
				t.Errorf("%+v: got %v, expected an error about %s", offer, err, c.expectedError)
			}
			continue
		}
		proof, parseErr := x402.ParseSignIn(value)
		if err != nil || parseErr != nil || proof.ChainID != "eip155:8453" || proof.Signature[64] < 27 {
			t.Errorf("%+v: got %+v, %v, %v", offer, proof, err, parseErr)
		}
	}
	if _, _, err := client.SignIn(&http.Response{}, key); err == nil {
		t.Error("signed in without a challenge")
	}
}
