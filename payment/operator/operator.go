// Package operator executes the operator's actions, and caches the restrictions that they put on wallets and tools.
package operator

import (
	"context"
	"log/slog"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/accounts"
	"github.com/tollgate/tollgate/audit/actions"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/treasury"
)

// Treasury signs the operator's transfers, and checks them against the chain.
type Treasury interface {
	BuildTransfer(kind audit.Kind, account audit.Account, unsigned usdc.Authorization) (audit.Payment, error)
	IsTransferOnChain(ctx context.Context, transfer audit.Payment, checkedBlock uint64) (isUsed bool, block uint64, err error)
	GetPositionAt(ctx context.Context, block uint64) (treasury.Position, error)
	RecordMissingTransfersTo(ctx context.Context, wallet common.Address) error
	Resync(ctx context.Context, request treasury.ResyncRequest) (treasury.ResyncResult, error)
}

// Config holds an Operator's dependencies.
type Config struct {
	Payments     *payments.Store
	Transfers    *payments.Transfers
	Accounts     *accounts.Store
	Actions      *actions.Store
	Reconciler   *reconcile.Reconciler
	Chain        evm.ChainReader
	Treasury     Treasury
	Restrictions *Restrictions
	ToolExists   func(name string) bool
	WakeRecovery func()
	Log          *slog.Logger
}

// Operator validates, executes and records actions.
type Operator struct {
	payments     *payments.Store
	transfers    *payments.Transfers
	accounts     *accounts.Store
	actions      *actions.Store
	reconciler   *reconcile.Reconciler
	chain        evm.ChainReader
	treasury     Treasury
	restrictions *Restrictions
	toolExists   func(name string) bool
	wakeRecovery func()
	log          *slog.Logger
}

// New returns an Operator.
func New(config Config) *Operator {
	return &Operator{
		payments: config.Payments, transfers: config.Transfers, accounts: config.Accounts, actions: config.Actions, reconciler: config.Reconciler,
		chain: config.Chain, treasury: config.Treasury, restrictions: config.Restrictions,
		toolExists: config.ToolExists, wakeRecovery: config.WakeRecovery, log: config.Log,
	}
}

// Resync records the transfers that a restored database lacks.
func (o *Operator) Resync(ctx context.Context, request treasury.ResyncRequest) (treasury.ResyncResult, error) {
	if err := validateText("reason", request.Reason); err != nil {
		return treasury.ResyncResult{}, err
	}
	return o.treasury.Resync(ctx, request)
}
