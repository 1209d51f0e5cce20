package audit

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// Chain reads the token's transfers and balances for reconciliation.
type Chain interface {
	// Wallets returns the configured addresses. The database has the former ones.
	Wallets() []common.Address
	// GetConfirmedBlock returns the newest block that has the network's confirmations.
	GetConfirmedBlock(ctx context.Context) (uint64, error)
	// ScanTransfers calls visit with the transfers into and out of wallets, for consecutive ranges that cover blocks.
	ScanTransfers(ctx context.Context, wallets []common.Address, blocks BlockRange, visit func(BlockRange, []contracts.TransferEvent) error) error
	// ReadOrigins returns the origin of each of events, in order. It reads each transaction's receipt once.
	ReadOrigins(ctx context.Context, events []contracts.TransferEvent, relayers []Relayer) ([]TransferOrigin, error)
	GetBalance(ctx context.Context, wallet common.Address, block uint64) (usdc.Amount, error)
}

// BlockRange includes both From and To.
type BlockRange struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
}

// Scope selects what a reconciliation covers. The zero Scope is the whole ledger, and the chain from the stored cursor.
type Scope struct {
	FromBlock, ToBlock *uint64
	Ledger             LedgerScope
	// Progress, if set, is called after each range of blocks.
	Progress func(done, all BlockRange)
}

// LedgerScope selects how much of the ledger is checked against itself.
type LedgerScope int

// The ledger scopes.
const (
	WholeLedger LedgerScope = iota
	// RecentLedger omits the running balances, and older payments, which are final.
	RecentLedger
	NoLedger
)

// Report is the result of a reconciliation.
type Report struct {
	Blocks    BlockRange `json:"blocks"`
	Transfers int        `json:"transfers_checked"`
	// InTransit counts the transfers that belong to payments whose inclusion is not recorded yet.
	InTransit int `json:"in_transit"`
	// Held is the wallets' balance, and Owed a lower bound on the liabilities.
	Held usdc.Amount `json:"held"`
	Owed usdc.Amount `json:"owed"`
	// Discrepancies includes the unresolved ones of earlier runs.
	Discrepancies []Discrepancy `json:"differences"`
}

// StoredReport is a Report with its time, and the number of its discrepancies before their list was truncated.
type StoredReport struct {
	At time.Time `json:"at"`
	Report
	Count int `json:"difference_count"`
}

// DustLimit is the amount below which an inflow that cannot be a payment is recorded without an operator action.
// It equals the minimum deposit, so no deposit is dust.
const DustLimit usdc.Amount = 10_000
