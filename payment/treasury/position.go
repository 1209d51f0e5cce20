package treasury

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm"
)

// Position is the treasury's USDC at a confirmed block, and the most that it could owe.
type Position struct {
	Wallet      common.Address `json:"wallet"`
	Balance     usdc.Amount    `json:"held"`
	Liabilities usdc.Amount    `json:"owed"`
	// SweepCount is the number of sweeps so far. A new sweep is stored only if it is unchanged.
	SweepCount int `json:"-"`
}

// Surplus is what can be swept. It is negative if Balance does not cover Liabilities.
func (p Position) Surplus() usdc.Amount { return p.Balance - p.Liabilities }

// LiabilityStore sums what a wallet may owe at a block.
type LiabilityStore interface {
	SumLiabilities(ctx context.Context, wallet common.Address, block uint64) (liabilities usdc.Amount, sweepCount int, err error)
}

// GetPosition reads the treasury at the newest confirmed block. It needs no key.
func GetPosition(ctx context.Context, chain evm.ChainReader, store LiabilityStore) (Position, error) {
	block, err := chain.GetConfirmedBlock(ctx)
	if err != nil {
		return Position{Wallet: chain.Treasury}, err
	}
	return getPositionAt(ctx, chain, store, block)
}

// getPositionAt reads the chain before the ledger, so that a liability that arises in between only lowers the surplus.
func getPositionAt(ctx context.Context, chain evm.ChainReader, store LiabilityStore, block uint64) (Position, error) {
	balance, err := chain.GetBalance(ctx, chain.Treasury, block)
	if err != nil {
		return Position{Wallet: chain.Treasury}, err
	}
	liabilities, sweepCount, err := store.SumLiabilities(ctx, chain.Treasury, block)
	return Position{Wallet: chain.Treasury, Balance: balance, Liabilities: liabilities, SweepCount: sweepCount}, err
}

// GetPosition reads the treasury at the newest confirmed block.
func (t *Treasury) GetPosition(ctx context.Context) (Position, error) {
	return GetPosition(ctx, t.chain, t.reconciler)
}

// GetPositionAt reads the treasury at block.
func (t *Treasury) GetPositionAt(ctx context.Context, block uint64) (Position, error) {
	return getPositionAt(ctx, t.chain, t.reconciler, block)
}
