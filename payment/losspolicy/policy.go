// Package losspolicy values payments and their outcomes in gas, and admits them against the loss budget.
package losspolicy

import (
	"context"
	"log/slog"
	"math/big"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/lossbudget"
)

// GasSource gives the gas figures of a settlement back end, with no I/O.
type GasSource interface {
	GetGasPrice() *big.Int
	GetGasCap(id audit.PaymentID) (gasCap uint64, found bool)
}

// Config holds a Policy's dependencies.
type Config struct {
	// Store is needed only by a Policy that runs.
	Store      lossbudget.Store
	History    HistoryStore
	Gas        GasSource
	Signatures *evm.SignatureVerifier
	GasCost    GasCostPolicy
	// MaxUnrecoveredGas is the gas an hour that wallets with no history may have in flight or lose.
	MaxUnrecoveredGas lossbudget.Gas
	SettleTimeout     time.Duration
	Log               *slog.Logger
}

// Policy implements payment.LossLimiter.
type Policy struct {
	config  Config
	budget  *lossbudget.Budget
	pricing atomic.Pointer[gasPricing]
}

// New returns a Policy, which admits payments only while Run is running.
func New(config Config) *Policy {
	return &Policy{config: config, budget: lossbudget.New(lossbudget.Config{
		Store: config.Store, DeploymentLimit: config.MaxUnrecoveredGas, Log: config.Log,
		LoadHistory: func(ctx context.Context, wallet common.Address, before time.Time) ([]lossbudget.PastPayment, error) {
			outcomes, err := config.History.ListPayerOutcomes(ctx, wallet, before, historyLength)
			return evaluateOutcomes(outcomes, config.GasCost.computePricing(config.Gas.GetGasPrice())), err
		},
	})}
}

// Run does the budget's background work until ctx ends.
func (l *Policy) Run(ctx context.Context) { l.budget.Run(ctx) }

// GetStats describes the deployment's loss budget. It does no I/O.
func (l *Policy) GetStats() lossbudget.Stats { return l.budget.GetStats() }
