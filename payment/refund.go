package payment

import (
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// RefundNonce returns the nonce of the refund of a payment. It depends on that payment's authorization alone,
// so the token rejects a second refund, even one made from a restored database that lacks the first.
func RefundNonce(refunded usdc.Authorization) usdc.Nonce {
	return usdc.Nonce(crypto.Keccak256Hash([]byte("tollgate refund"), refunded.From[:], refunded.Nonce[:]))
}
