// Package contracts is the client of the USDC token and of the Settler, which submits many of the token's
// authorizations in one transaction. It builds calldata, makes calls and reads logs; it sends nothing.
package contracts

import (
	"bytes"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// SignedAuthorization is a signed authorization, in the form that the token accepts.
type SignedAuthorization struct {
	usdc.Authorization
	// Signature is the inner one, with no ERC-6492 wrapper.
	Signature []byte
	// Deployment is set when the payer is a wallet that may not exist yet.
	Deployment *WalletDeployment
}

// WalletDeployment is the call that creates a payer's wallet.
type WalletDeployment struct {
	Factory  common.Address
	Calldata []byte
}

// MaxSignatureBytes bounds a signature with its wrapper. A passkey wallet's takes about 1,500.
const MaxSignatureBytes = 16 << 10

var (
	wrapperSuffix = bytes.Repeat([]byte{0x64, 0x92}, 16)
	wrapperFields = abi.Arguments{
		{Type: abi.Type{T: abi.AddressTy, Size: common.AddressLength}},
		{Type: abi.Type{T: abi.BytesTy}},
		{Type: abi.Type{T: abi.BytesTy}},
	}
)

// UnwrapSignature removes an ERC-6492 wrapper, which the token does not support.
// A signature without one is returned unchanged, with a nil deployment.
func UnwrapSignature(sig []byte) (inner []byte, d *WalletDeployment, err error) {
	if len(sig) > MaxSignatureBytes {
		return nil, nil, fmt.Errorf("the signature has %d bytes, over the limit of %d", len(sig), MaxSignatureBytes)
	}
	encoded, wrapped := bytes.CutSuffix(sig, wrapperSuffix)
	if !wrapped {
		return sig, nil, nil
	}
	fields, err := wrapperFields.Unpack(encoded)
	if err != nil {
		return nil, nil, fmt.Errorf("the signature's ERC-6492 wrapper is malformed: %w", err)
	}
	return fields[2].([]byte), &WalletDeployment{Factory: fields[0].(common.Address), Calldata: fields[1].([]byte)}, nil
}

// WrapSignature returns the ERC-6492 form of a signature.
func WrapSignature(inner []byte, d WalletDeployment) []byte {
	encoded, err := wrapperFields.Pack(d.Factory, d.Calldata, inner)
	if err != nil {
		panic(err) // only a mismatch of types fails, and they are fixed
	}
	return append(encoded, wrapperSuffix...)
}

// TokenCalldata returns the calldata of the token's transferWithAuthorization. It deploys no wallet.
func (t SignedAuthorization) TokenCalldata() []byte {
	value := big.NewInt(int64(t.Value))
	after, before := new(big.Int).SetUint64(uint64(t.ValidAfter)), new(big.Int).SetUint64(uint64(t.ValidBefore))
	if len(t.Signature) != crypto.SignatureLength {
		return tokenABI.PackTransferWithAuthorization(t.From, t.To, value, after, before, t.Nonce, t.Signature)
	}
	r, s, v := [32]byte(t.Signature), [32]byte(t.Signature[32:]), t.Signature[crypto.RecoveryIDOffset]
	return tokenABI.PackTransferWithAuthorization0(t.From, t.To, value, after, before, t.Nonce, v, r, s)
}
