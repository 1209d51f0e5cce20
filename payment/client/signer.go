package client

import (
	"crypto/ecdsa"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Signer is the paying wallet. It must be safe for concurrent use.
type Signer interface {
	Address() common.Address
	Sign(domain usdc.Domain, a usdc.Authorization) ([]byte, error)
}

// KeySigner signs with a private key held in memory.
func KeySigner(key *ecdsa.PrivateKey) Signer {
	return &keySigner{key: key, address: crypto.PubkeyToAddress(key.PublicKey)}
}

type keySigner struct {
	key     *ecdsa.PrivateKey
	address common.Address
}

func (s *keySigner) Address() common.Address { return s.address }

func (s *keySigner) Sign(domain usdc.Domain, a usdc.Authorization) ([]byte, error) {
	return domain.Sign(a, s.key)
}
