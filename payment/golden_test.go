package payment

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// These values are on chain or stored. If one changes, a transfer can be sent twice, or a request not recognized.
func TestDerivedValuesMatchGoldenVectors(t *testing.T) {
	wallet := common.HexToAddress("0xabcdef0123456789abcdef0123456789abcdef01")
	const agent audit.AgentID = "agt_example"
	nonce := common.HexToHash(strings.Repeat("11", 32))
	authorization := usdc.Authorization{From: wallet, Nonce: usdc.Nonce(nonce)}
	processor := NewProcessor(Config{Schemes: map[SchemeName]Scheme{SchemeExact: fakeScheme{}}})
	newRequest := func(purchase Purchase) *ChargeRequest {
		request, err := processor.NewRequest(t.Context(), fakeCredential{Kind: audit.KindCall, Authorization: authorization}, purchase)
		if err != nil {
			t.Fatal(err)
		}
		return request
	}
	keyed := newRequest(Purchase{Tool: "echo", IdempotencyKey: "0123456789abcdef", ClientAddress: netip.MustParseAddr("192.0.2.1")})
	for _, vector := range []struct {
		name     string
		actual   common.Hash
		expected string
	}{
		{"refund nonce", common.Hash(RefundNonce(authorization)), "0x891a7aa878c8a03aed79ef88c490636ed108e9dc060311c090b589c43ec9a145"},
		{"request hash", hashRequest("echo", []byte(`{ "a": [1, 2] }`)), "0x41f6bd1de7aec510a3f07424c68c0f4a06aa124c3a0ca59bd4bec16415782280"},
		{"request hash of no body", keyed.claim.RequestHash, "0x8f6b7d95884dd9fffffd24fae50d3e10f92b393cdc63181249af37b2891bbc1f"},
		{"deposit hash", newRequest(NewDepositPurchase(agent, 1_500_000, "")).claim.RequestHash, "0x98b3ecd5f726431b67f9cccb73f40ee54e70c9dce612577f35433911f57269ff"},
		{"client hash", keyed.claim.ClientHash, "0xdbe920907f994f8039ee191c40d578d96ca9dce1db2a19bbb017503ece850f0f"},
	} {
		if vector.actual.Hex() != vector.expected {
			t.Errorf("%s = %s, expected %s", vector.name, vector.actual, vector.expected)
		}
	}
}
