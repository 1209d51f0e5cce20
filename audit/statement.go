package audit

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Statement is the ledger over one UTC month.
type Statement struct {
	// From is included and Until is not.
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	// Open is true if the month has not ended, so its amounts can still change.
	Open     bool            `json:"open"`
	Accounts []StatementLine `json:"accounts"`
	Gas      GasSpent        `json:"gas"`
}

// StatementLine is one account, or a class such as "agent:*". Its balances are signed as a Balance is.
type StatementLine struct {
	Account Account     `json:"account"`
	Opening usdc.Amount `json:"opening"`
	Debits  usdc.Amount `json:"debits"`
	Credits usdc.Amount `json:"credits"`
	Closing usdc.Amount `json:"closing"`
}

// GasSpent is what the relayers paid. L1Wei, a rollup's data fee, is part of Wei.
type GasSpent struct {
	Transactions int64           `json:"transactions"`
	Wei          decimal.Decimal `json:"wei"`
	L1Wei        decimal.Decimal `json:"l1_wei"`
}

// HistoricalChain reads the chain's state at earlier blocks.
type HistoricalChain interface {
	GetConfirmedBlock(ctx context.Context) (uint64, error)
	GetBlockTime(ctx context.Context, block uint64) (time.Time, error)
	// GetBalance may fail with ErrNoState.
	GetBalance(ctx context.Context, wallet common.Address, block uint64) (usdc.Amount, error)
}

// StatementReconciliation compares a statement with the chain at the month's last confirmed block.
type StatementReconciliation struct {
	Block     uint64    `json:"block"`
	BlockTime time.Time `json:"block_time"`
	// Reconciled is true if reconciliation has read up to Block. If not, unexplained transfers may be missing.
	Reconciled bool                   `json:"reconciled"`
	Wallets    []WalletReconciliation `json:"wallets"`
}

// WalletReconciliation explains the difference between one wallet's ledger and on-chain balances: OnChain is the sum of the other amounts.
type WalletReconciliation struct {
	Wallet        common.Address `json:"wallet"`
	LedgerBalance usdc.Amount    `json:"books"`
	// OpeningBalance is the wallet's balance when it entered the ledger. It is nil, and part of Remainder, if the node has pruned that state.
	OpeningBalance *usdc.Amount `json:"before_books"`
	// InTransit were posted on one side of the month's end and mined on the other.
	InTransit   []ReconcilingItem `json:"in_transit"`
	Unexplained []ReconcilingItem `json:"unexplained"`
	// Remainder is zero when the wallet reconciles.
	Remainder usdc.Amount `json:"remainder"`
	OnChain   usdc.Amount `json:"on_chain"`
}

// ReconcilingItem is a transfer by whose Amount the on-chain balance exceeds the ledger balance.
type ReconcilingItem struct {
	PaymentID   PaymentID   `json:"payment_id,omitzero"`
	Transaction common.Hash `json:"transaction,omitzero"`
	Amount      usdc.Amount `json:"amount"`
}
