package contracts

import (
	"encoding/binary"
	"fmt"

	"github.com/ethereum/go-ethereum/crypto"
)

// BatchItem is a transfer in a batch.
type BatchItem struct {
	SignedAuthorization
	// GasCap is the most gas that the wallet's deployment and the transfer may use together.
	// It is rounded up to a multiple of 256.
	GasCap uint64
}

// Settler.sol describes the packed form.
const (
	flagNewPayee = 1 << iota
	flagSizedSignature
	flagDeployment
	flagWideWindow
)

const (
	gasCapUnit       = 256
	ordinaryItemSize = 138
	narrowTimeSize   = 5
	wideTimeSize     = 8
)

func (i BatchItem) gasCapUnits() uint64 {
	return (min(i.GasCap, MaxTransactionGas) + gasCapUnit - 1) / gasCapUnit
}

// validate rejects an item that does not fit the packed form or a transaction.
func (i BatchItem) validate() error {
	switch {
	case i.Value < 0:
		return fmt.Errorf("the transfer from %s has the negative value %s", i.From, i.Value)
	case i.walletBytes() > 2*MaxSignatureBytes:
		return fmt.Errorf("the signature and deployment of %s have %d bytes, over the limit of %d", i.From, i.walletBytes(), 2*MaxSignatureBytes)
	case i.Gas()+BatchOverheadGas > MaxTransactionGas:
		return fmt.Errorf("the transfer from %s has a gas cap of %d, which exceeds a transaction's gas limit", i.From, i.GasCap)
	}
	return nil
}

// walletBytes counts the bytes whose length the payer chooses.
func (i BatchItem) walletBytes() int {
	if i.Deployment == nil {
		return len(i.Signature)
	}
	return len(i.Signature) + len(i.Deployment.Calldata)
}

func packItems(items []BatchItem) ([]byte, error) {
	packed := make([]byte, 0, (len(items)+1)*ordinaryItemSize)
	for index, item := range items {
		if err := item.validate(); err != nil {
			return nil, err
		}
		packed = item.appendTo(packed, index == 0 || item.To != items[index-1].To)
	}
	return packed, nil
}

func (i BatchItem) appendTo(b []byte, newPayee bool) []byte {
	flags := len(b)
	b = append(b, 0)
	b = appendNumber(b, i.gasCapUnits(), 2)
	b = append(b, i.From[:]...)
	b = appendNumber(b, uint64(i.Value), 8)
	if newPayee {
		b[flags] |= flagNewPayee
		b = append(b, i.To[:]...)
	}

	timeSize := narrowTimeSize
	if max(i.ValidAfter, i.ValidBefore)>>(8*narrowTimeSize) != 0 {
		b[flags] |= flagWideWindow
		timeSize = wideTimeSize
	}
	b = appendNumber(b, uint64(i.ValidAfter), timeSize)
	b = appendNumber(b, uint64(i.ValidBefore), timeSize)
	b = append(b, i.Nonce[:]...)

	if len(i.Signature) != crypto.SignatureLength {
		b[flags] |= flagSizedSignature
		b = appendNumber(b, uint64(len(i.Signature)), 2)
	}
	b = append(b, i.Signature...)

	if d := i.Deployment; d != nil {
		b[flags] |= flagDeployment
		b = append(b, d.Factory[:]...)
		b = appendNumber(b, uint64(len(d.Calldata)), 2)
		b = append(b, d.Calldata...)
	}
	return b
}

func appendNumber(b []byte, n uint64, size int) []byte {
	var word [8]byte
	binary.BigEndian.PutUint64(word[:], n)
	return append(b, word[len(word)-size:]...)
}
