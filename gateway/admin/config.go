package admin

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm/relay"
	"github.com/tollgate/tollgate/payment/operator"
	"github.com/tollgate/tollgate/payment/treasury"
	"github.com/tollgate/tollgate/tools"
)

// PaymentStore reads payments and their ledger entries.
type PaymentStore interface {
	GetPayment(ctx context.Context, id audit.PaymentID) (audit.Payment, error)
	GetRefund(ctx context.Context, id audit.PaymentID) (audit.Payment, error)
	ListPayments(ctx context.Context, filter audit.PaymentFilter) ([]audit.Payment, error)
	ListEntries(ctx context.Context, ids ...audit.PaymentID) ([]audit.PostedEntry, error)
}

// TransferStore lists the outbound transfers that have not settled, oldest first.
type TransferStore interface {
	ListPendingOutbound(ctx context.Context, limit int) ([]audit.Payment, error)
}

// AccountStore reads the accounts of agents, payers and sellers.
type AccountStore interface {
	ListAccounts(ctx context.Context, prefix, after audit.Account, limit int) ([]audit.AccountSummary, error)
	ListRecentlyActiveAccounts(ctx context.Context, limit int) ([]audit.Account, error)
	ListUsage(ctx context.Context, account audit.Account) ([]audit.Usage, error)
	ListSellers(ctx context.Context, onlySeller *common.Address) ([]audit.Seller, error)
}

// ActionStore reads the action log and the current restrictions.
type ActionStore interface {
	ListActions(ctx context.Context, target string, limit int) ([]audit.Action, error)
	ListRestrictions(ctx context.Context) ([]audit.Restriction, error)
}

// ReportStore computes reports from the ledger.
type ReportStore interface {
	CheckCompliance(ctx context.Context, account audit.Account, period audit.Period, thresholds audit.Thresholds) (audit.Compliance, error)
	ListDailyTotals(ctx context.Context, since time.Time) ([]audit.DayTotals, error)
	ListTrailEntries(ctx context.Context, account audit.Account, period audit.Period, cursor *audit.Cursor, limit int) (audit.TrailPage, error)
}

// ReconciliationStore returns the last reconciliation, or audit.ErrNotFound before the first.
type ReconciliationStore interface {
	GetLastReport(ctx context.Context) (audit.StoredReport, error)
}

// Operator executes actions.
type Operator interface {
	ExecuteAction(ctx context.Context, request operator.ActionRequest) (operator.ActionResult, error)
}

// Treasury reads the treasury's balance and liabilities.
type Treasury interface {
	GetPosition(ctx context.Context) (treasury.Position, error)
}

// Chain reads confirmed USDC balances.
type Chain interface {
	GetConfirmedBlock(ctx context.Context) (uint64, error)
	GetBalance(ctx context.Context, wallet common.Address, block uint64) (usdc.Amount, error)
}

// Relay gives the relayers' balances, with no I/O.
type Relay interface {
	GetStats() relay.Stats
}

// Config holds the console's dependencies.
type Config struct {
	Token      string
	Network    usdc.Network
	PayTo      common.Address
	Compliance audit.Thresholds

	Payments        PaymentStore
	Transfers       TransferStore
	Accounts        AccountStore
	Actions         ActionStore
	Reports         ReportStore
	Reconciliations ReconciliationStore
	Operator        Operator
	Treasury        Treasury
	Chain           Chain
	Relay           Relay

	Catalog      func() *tools.Catalog
	IsToolPaused func(name string) bool
	// CheckReady returns what /readyz reports.
	CheckReady func(context.Context) error
	// ClientIP returns the address by which wrong tokens are counted.
	ClientIP func(*http.Request) string
	Log      *slog.Logger
}
