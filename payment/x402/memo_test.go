package x402_test

import (
	"testing"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

func TestBoundNonceIsTagAndMemoHash(t *testing.T) {
	// "TGm1" in ASCII, then the start of the well-known Keccak-256 of "abc".
	const expected = "0x54476d31" + "4e03657aea45a94fc7d47ba826c8d667c0d1e6e33a64a036ec44f58f"
	bound := x402.Memo("abc").BoundNonce()
	if bound.String() != expected || !x402.IsBound(bound) {
		t.Errorf("nonce = %s, bound %v", bound, x402.IsBound(bound))
	}
	if x402.IsBound(usdc.Nonce{'T', 'G', 'm', '2'}) {
		t.Error("another tag counts as bound")
	}
}
