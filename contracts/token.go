package contracts

import (
	"context"
	"fmt"
	"math"
	"math/big"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/accounts/abi/bind/v2"
	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/bindings"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// ErrNoCode means that the address called holds no contract at the block that the node read.
var ErrNoCode = bind.ErrNoCode

// callGas is explicit because nodes' defaults differ, and some limit calls to MaxTransactionGas.
const callGas = 16_000_000

var tokenABI = bindings.NewUSDC()

// Token reads the USDC contract.
type Token struct {
	Address common.Address
	Node    ethereum.ContractCaller
}

// GetDomain reads the domain under which the token checks signatures.
func (t Token) GetDomain(ctx context.Context) (usdc.Domain, error) {
	domain, err := callContract(ctx, t.Node, t.Address, nil, tokenABI.PackDOMAINSEPARATOR(), tokenABI.UnpackDOMAINSEPARATOR)
	if err != nil {
		return usdc.Domain{}, fmt.Errorf("read the token's domain: %w", err)
	}
	return domain, nil
}

// BalanceOf reads a balance at a block, or at the latest for nil. It saturates at the largest Amount.
func (t Token) BalanceOf(ctx context.Context, account common.Address, blockNumber *big.Int) (usdc.Amount, error) {
	balance, err := callContract(ctx, t.Node, t.Address, blockNumber, tokenABI.PackBalanceOf(account), tokenABI.UnpackBalanceOf)
	if err != nil {
		return 0, fmt.Errorf("read the balance of %s: %w", account, err)
	}
	return toSaturatedAmount(balance), nil
}

func toSaturatedAmount(units *big.Int) usdc.Amount {
	if !units.IsInt64() {
		return math.MaxInt64
	}
	return usdc.Amount(units.Int64())
}

func callContract[T any](ctx context.Context, node ethereum.ContractCaller, to common.Address, blockNumber *big.Int, data []byte, unpack func([]byte) (T, error)) (T, error) {
	var zero T
	output, err := node.CallContract(ctx, ethereum.CallMsg{To: &to, Gas: callGas, Data: data}, blockNumber)
	if err != nil {
		return zero, err
	}
	if len(output) == 0 {
		return zero, fmt.Errorf("%w %s", ErrNoCode, to)
	}
	return unpack(output)
}
