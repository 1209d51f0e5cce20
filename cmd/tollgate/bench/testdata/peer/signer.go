package main

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"errors"
	"math/big"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/ethereum/go-ethereum/params"
	"github.com/ethereum/go-ethereum/rpc"
	"github.com/x402-foundation/x402/go/v2/mechanisms/evm"
)

// signer is the part that the SDK leaves to its users, optimized with local nonces, fixed gas and fees, and cached ABIs. The
// embedded interface supplies the methods that an ordinary wallet's payment never calls.
type signer struct {
	evm.FacilitatorEvmSigner
	node *ethclient.Client
	keys []*relayerKey
	turn atomic.Uint64
	abis sync.Map
}

type relayerKey struct {
	mu      sync.Mutex
	private *ecdsa.PrivateKey
	address common.Address
	nonce   uint64
}

var chainID = big.NewInt(84532)

func newSigner(url, keys string) (*signer, error) {
	connection, err := rpc.DialOptions(context.Background(), url, rpc.WithHTTPClient(&http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4096}}))
	if err != nil {
		return nil, err
	}
	s := &signer{node: ethclient.NewClient(connection)}
	for text := range strings.SplitSeq(keys, ",") {
		private, err := crypto.HexToECDSA(text)
		if err != nil {
			return nil, err
		}
		s.keys = append(s.keys, &relayerKey{private: private, address: crypto.PubkeyToAddress(private.PublicKey)})
	}
	return s, nil
}

func (s *signer) GetAddresses() (addresses []string) {
	for _, key := range s.keys {
		addresses = append(addresses, key.address.Hex())
	}
	return addresses
}

func (s *signer) GetChainID(context.Context) (*big.Int, error) { return chainID, nil }

func (s *signer) GetCode(ctx context.Context, address string) ([]byte, error) {
	return s.node.CodeAt(ctx, common.HexToAddress(address), nil)
}

func (s *signer) pack(definition []byte, function string, args []any) (*abi.ABI, []byte, error) {
	parsed, known := s.abis.Load(string(definition))
	if !known {
		fresh, err := abi.JSON(bytes.NewReader(definition))
		if err != nil {
			return nil, nil, err
		}
		parsed, _ = s.abis.LoadOrStore(string(definition), &fresh)
	}
	data, err := parsed.(*abi.ABI).Pack(function, args...)
	return parsed.(*abi.ABI), data, err
}

func (s *signer) ReadContract(ctx context.Context, address string, definition []byte, function string, args ...any) (any, error) {
	parsed, data, err := s.pack(definition, function, args)
	if err != nil {
		return nil, err
	}
	output, err := s.node.CallContract(ctx, ethereum.CallMsg{To: new(common.HexToAddress(address)), Data: data}, nil)
	if err != nil {
		return nil, err
	}
	values, err := parsed.Unpack(function, output)
	if len(values) == 1 {
		return values[0], err
	}
	return values, err
}

func (s *signer) WriteContract(ctx context.Context, address string, definition []byte, function string, suffix []byte, args ...any) (string, error) {
	_, data, err := s.pack(definition, function, args)
	if err != nil {
		return "", err
	}
	key := s.keys[s.turn.Add(1)%uint64(len(s.keys))]
	key.mu.Lock()
	defer key.mu.Unlock()
	tx, err := types.SignNewTx(key.private, types.LatestSignerForChainID(chainID), &types.DynamicFeeTx{
		Nonce: key.nonce, Gas: 120_000, GasTipCap: big.NewInt(params.GWei), GasFeeCap: big.NewInt(20 * params.GWei),
		To: new(common.HexToAddress(address)), Data: append(data, suffix...),
	})
	if err == nil {
		err = s.node.SendTransaction(context.WithoutCancel(ctx), tx)
	}
	if err != nil {
		return "", err
	}
	key.nonce++
	return tx.Hash().Hex(), nil
}

func (s *signer) WaitForTransactionReceipt(ctx context.Context, hash string) (*evm.TransactionReceipt, error) {
	for {
		select {
		case <-time.After(500 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		receipt, err := s.node.TransactionReceipt(ctx, common.HexToHash(hash))
		if errors.Is(err, ethereum.NotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		return &evm.TransactionReceipt{Status: receipt.Status, BlockNumber: receipt.BlockNumber.Uint64(), TxHash: hash, Logs: receipt.Logs}, nil
	}
}
