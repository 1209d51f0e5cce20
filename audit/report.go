package audit

import (
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// ExportedEntry is an entry with details of its payment.
type ExportedEntry struct {
	PostedEntry
	Kind Kind   `json:"kind"`
	Tool string `json:"tool,omitempty"`
	// Payer is a wallet, or an agent's id.
	Payer       string      `json:"payer"`
	Transaction common.Hash `json:"transaction,omitzero"`
}

// ExportTotals sums an export. Its fields after Entries are those of DayTotals.
type ExportTotals struct {
	Entries  int64
	Revenue  usdc.Amount
	Calls    int64
	Refunds  int64
	Refunded usdc.Amount
	GasWei   decimal.Decimal
}

// DayTotals sums the entries and gas of one UTC day.
type DayTotals struct {
	Day time.Time `json:"day"`
	// Revenue is the operator's part of the Calls that were delivered.
	Revenue usdc.Amount `json:"revenue"`
	Calls   int64       `json:"calls"`
	// Refunds counts the payments that became refundable or were credited back, and Refunded is their sum.
	Refunds  int64           `json:"refunds"`
	Refunded usdc.Amount     `json:"refunded"`
	GasWei   decimal.Decimal `json:"gas_wei"`
}
