package contracts

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/bindings"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// MaxUsedIDs is the most IDs that one AreNoncesUsed call reads. Each takes about 5,000 of the call's gas.
const MaxUsedIDs = 2_000

// maxSimulatedBytes bounds the gas that a simulation spends on calldata. It fits more EOA items than the remaining gas can run.
const maxSimulatedBytes = 72 << 10

var (
	settlerABI = bindings.NewSettler()
	errNoItems = errors.New("the batch has no items")
)

// SettlerCreationCode is the data of a transaction that deploys the Settler.
func SettlerCreationCode() []byte { return common.FromHex(bindings.SettlerMetaData.Bin) }

// SettlerCode is the code of a deployed Settler. It is the same on every network.
func SettlerCode() []byte { return common.FromHex(bindings.SettlerRuntime) }

// Settler is a deployed Settler.sol, used with one token.
type Settler struct {
	Address, Token common.Address
	Node           ethereum.ContractCaller
}

// Block is the block whose state a call read.
type Block struct {
	Number uint64
	Time   usdc.UnixTime
}

// SimulationResult is the outcome of one simulated item.
type SimulationResult struct {
	Status SimulationStatus
	// GasUsed is low for an item that follows others, which warmed the token's storage.
	GasUsed uint64
	// Balance is the payer's, after the item.
	Balance usdc.Amount
}

// ColdStartGas covers the extra cost of a transfer that runs first, to a payee whose balance is zero.
const ColdStartGas = 45_000

// GasCap returns a cap at which the item passes at any index of a batch. The extra 1/16 covers the
// 1/64 that each nested call retains. It does not cover a deployment that an earlier item made.
func (t SimulationResult) GasCap() uint64 { return t.GasUsed + t.GasUsed/16 + ColdStartGas }

// AuthorizationID is the key under which the token records an authorization.
type AuthorizationID struct {
	From  common.Address
	Nonce usdc.Nonce
}

// TokenStatus holds the conditions under which the token rejects every payment to a payee.
type TokenStatus struct{ Paused, PayeeBlacklisted bool }

// Simulate runs the items in order on the latest block, each on the state that those before it left.
// When gas runs low it returns results for only the first items, and always at least one.
func (s Settler) Simulate(ctx context.Context, items []BatchItem) (Block, []SimulationResult, error) {
	if len(items) == 0 {
		return Block{}, nil, errNoItems
	}
	items = truncateForSimulation(items)
	packed, err := packItems(items)
	if err != nil {
		return Block{}, nil, err
	}
	result, err := callContract(ctx, s.Node, s.Address, nil, settlerABI.PackSimulate(s.Token, packed), settlerABI.UnpackSimulate)
	if err != nil {
		return Block{}, nil, fmt.Errorf("simulate the batch: %w", err)
	}
	if len(result.Trials) == 0 {
		return Block{}, nil, fmt.Errorf("simulate the batch: the node's eth_call gas limit is too low for gas cap %d", items[0].GasCap)
	}
	if len(result.Trials) > len(items) {
		return Block{}, nil, fmt.Errorf("simulate the batch: the node returned %d results for %d items", len(result.Trials), len(items))
	}
	results := make([]SimulationResult, len(result.Trials))
	for index, simulated := range result.Trials {
		results[index] = SimulationResult{SimulationStatus(simulated.Verdict), simulated.GasUsed, usdc.Amount(min(simulated.Balance, math.MaxInt64))}
	}
	return Block{result.Number, usdc.UnixTime(result.Time)}, results, nil
}

func truncateForSimulation(items []BatchItem) []BatchItem {
	size := 0
	for index, item := range items {
		if size += itemFrameSize + item.walletBytes(); size > maxSimulatedBytes && index > 0 {
			return items[:index]
		}
	}
	return items
}

// AreNoncesUsed reports which authorizations are used or canceled at a block, or at the latest for nil.
// A used nonce does not prove a payment. Only an AuthorizationEvent does.
func (s Settler) AreNoncesUsed(ctx context.Context, blockNumber *big.Int, ids []AuthorizationID) (Block, []bool, error) {
	if len(ids) > MaxUsedIDs {
		return Block{}, nil, fmt.Errorf("read authorizations: %d IDs exceed the limit of %d per call", len(ids), MaxUsedIDs)
	}
	keys := make([]bindings.SettlerAuthorizationID, len(ids))
	for index, id := range ids {
		keys[index] = bindings.SettlerAuthorizationID{From: id.From, Nonce: id.Nonce}
	}
	result, err := callContract(ctx, s.Node, s.Address, blockNumber, settlerABI.PackUsed(s.Token, keys), settlerABI.UnpackUsed)
	if err != nil {
		return Block{}, nil, fmt.Errorf("read authorizations: %w", err)
	}
	if len(result.States) != len(ids) {
		return Block{}, nil, fmt.Errorf("read authorizations: the node returned %d states for %d IDs", len(result.States), len(ids))
	}
	return Block{result.Number, usdc.UnixTime(result.Time)}, result.States, nil
}

// GetTokenStatus reads whether the token is paused and whether it has blacklisted the payee.
func (s Settler) GetTokenStatus(ctx context.Context, payee common.Address) (TokenStatus, error) {
	status, err := callContract(ctx, s.Node, s.Address, nil, settlerABI.PackStatus(s.Token, payee), settlerABI.UnpackStatus)
	if err != nil {
		return TokenStatus{}, fmt.Errorf("read the token's status: %w", err)
	}
	return TokenStatus(status), nil
}

// VerifyERC1271 reports whether the payer's wallet accepts the signature of digest, deploying it within
// the call if necessary. It returns false for a payer without code, and for a wallet that reverts or runs out of gas.
func (s Settler) VerifyERC1271(ctx context.Context, t SignedAuthorization, digest common.Hash) (bool, error) {
	var deployment WalletDeployment
	if t.Deployment != nil {
		deployment = *t.Deployment
	}
	data := settlerABI.PackAccepts(t.From, digest, t.Signature, deployment.Factory, deployment.Calldata)
	accepted, err := callContract(ctx, s.Node, s.Address, nil, data, settlerABI.UnpackAccepts)
	if err != nil {
		return false, fmt.Errorf("verify the ERC-1271 signature of wallet %s: %w", t.From, err)
	}
	return accepted, nil
}

// BuildCalldata returns the transaction that settles the items, with a gas limit that guarantees each
// its full cap. A single item with no deployment is sent directly to the token.
func (s Settler) BuildCalldata(items []BatchItem) (to common.Address, data []byte, gas uint64, err error) {
	if len(items) == 0 {
		return common.Address{}, nil, 0, errNoItems
	}
	packed, err := packItems(items)
	if err != nil {
		return common.Address{}, nil, 0, err
	}
	if len(items) == 1 && items[0].Deployment == nil {
		data = items[0].TokenCalldata()
		return s.Token, data, computeDirectGas(data, items[0].gasCapUnits()*gasCapUnit), nil
	}
	gas = BatchOverheadGas
	for _, item := range items {
		gas += item.Gas()
	}
	if gas > MaxTransactionGas {
		return common.Address{}, nil, 0, fmt.Errorf("%d items need %d gas, over a transaction's limit of %d", len(items), gas, MaxTransactionGas)
	}
	return s.Address, settlerABI.PackSettle(s.Token, packed), gas, nil
}
