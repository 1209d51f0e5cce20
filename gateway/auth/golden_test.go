package auth

import (
	"net/url"
	"testing"

	"github.com/ethereum/go-ethereum/common"
)

// These values are on chain or stored. If one changes, a transfer can be sent twice, or a request not recognized.
func TestDerivedValuesMatchGoldenVectors(t *testing.T) {
	signIn := SignInRequest{Method: "POST", URL: &url.URL{Scheme: "https", Host: "gateway.example", Path: "/v1/billing/withdraw"}, Query: "a=1", Body: []byte("{}")}
	for _, vector := range []struct {
		name     string
		actual   common.Hash
		expected string
	}{
		{"sign-in hash", signIn.computeHash(), "0x99b50c0493419128297adcea8279c81394f8a6288a0ef170bad1cc7eba5115f9"},
		{"API key hash", hashSecret("tg_example"), "0x849bcdf2697a91c638e19b84148f16dfc88df7d48e384922ea779360f0837bc4"},
	} {
		if vector.actual.Hex() != vector.expected {
			t.Errorf("%s = %s, expected %s", vector.name, vector.actual, vector.expected)
		}
	}
}
