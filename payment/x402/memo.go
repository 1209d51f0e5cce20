package x402

import (
	"bytes"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Memo is the random identifier of one challenge. Only the gateway and its caller know it.
type Memo string

var boundTag = []byte("TGm1")

// BoundNonce returns the nonce that binds an authorization to m, because EIP-3009 has no memo field:
// boundTag, then the first 28 bytes of keccak256(m).
func (m Memo) BoundNonce() usdc.Nonce {
	var nonce usdc.Nonce
	copy(nonce[copy(nonce[:], boundTag):], crypto.Keccak256([]byte(m)))
	return nonce
}

// IsBound reports whether nonce starts with the tag of a bound nonce.
func IsBound(nonce usdc.Nonce) bool { return bytes.HasPrefix(nonce[:], boundTag) }
