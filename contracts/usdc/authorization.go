package usdc

import (
	"crypto/ecdsa"
	"encoding/binary"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// Nonce identifies an authorization among those of one payer. The token accepts each once.
type Nonce [32]byte

func (n Nonce) String() string { return common.Hash(n).Hex() }

// UnixTime is a time in seconds since the epoch, as in a block's timestamp.
type UnixTime uint64

// At returns the UnixTime of t.
func At(t time.Time) UnixTime { return UnixTime(t.Unix()) }

// Authorization is an EIP-3009 transfer. It is valid while ValidAfter < block time < ValidBefore.
type Authorization struct {
	From        common.Address
	To          common.Address
	Value       Amount
	ValidAfter  UnixTime
	ValidBefore UnixTime
	Nonce       Nonce
}

// Domain is a token's EIP-712 domain separator.
type Domain common.Hash

var (
	domainType   = crypto.Keccak256([]byte("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"))
	transferType = crypto.Keccak256([]byte("TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"))
)

// Domain hashes the token's domain. Callers on a hot path cache the result.
func (n Network) Domain() Domain {
	return Domain(crypto.Keccak256Hash(domainType, crypto.Keccak256([]byte(n.TokenName)), crypto.Keccak256([]byte(n.TokenVersion)),
		encodeNumberWord(uint64(n.ChainID)), encodeAddressWord(n.Token)))
}

// Digest is the hash that the payer signs.
func (d Domain) Digest(a Authorization) common.Hash {
	message := crypto.Keccak256(transferType, encodeAddressWord(a.From), encodeAddressWord(a.To), encodeNumberWord(uint64(a.Value)),
		encodeNumberWord(uint64(a.ValidAfter)), encodeNumberWord(uint64(a.ValidBefore)), a.Nonce[:])
	return crypto.Keccak256Hash([]byte{0x19, 0x01}, d[:], message)
}

// The token expects v as 27 or 28, where go-ethereum uses 0 or 1.
const recoveryOffset = 27

// Sign returns the 65-byte signature that the token accepts.
func (d Domain) Sign(a Authorization, key *ecdsa.PrivateKey) ([]byte, error) {
	signature, err := crypto.Sign(d.Digest(a).Bytes(), key)
	if err != nil {
		return nil, fmt.Errorf("sign authorization: %w", err)
	}
	signature[crypto.RecoveryIDOffset] += recoveryOffset
	return signature, nil
}

// SignedByKey reports whether the payer's own key made the signature, under the token's
// rules: 65 bytes, low s, and v of 27 or 28.
func (d Domain) SignedByKey(a Authorization, signature []byte) bool {
	if len(signature) != crypto.SignatureLength {
		return false
	}
	plain := [crypto.SignatureLength]byte(signature)
	plain[crypto.RecoveryIDOffset] -= recoveryOffset
	r, s := new(big.Int).SetBytes(plain[:32]), new(big.Int).SetBytes(plain[32:64])
	if !crypto.ValidateSignatureValues(plain[crypto.RecoveryIDOffset], r, s, true) {
		return false
	}
	public, err := crypto.Ecrecover(d.Digest(a).Bytes(), plain[:])
	return err == nil && common.BytesToAddress(crypto.Keccak256(public[1:])) == a.From
}

func encodeNumberWord(n uint64) []byte { return binary.BigEndian.AppendUint64(make([]byte, 24, 32), n) }

func encodeAddressWord(a common.Address) []byte { return common.LeftPadBytes(a[:], 32) }
