// Package treasury sends money out: refunds, withdrawals, payouts and the operator's transfers.
// Each has a derived nonce, so the token rejects a repetition even after a database restore.
package treasury

import (
	"context"
	"crypto/ecdsa"
	"log/slog"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/accounts"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
	"github.com/tollgate/tollgate/payment/losspolicy"
	"github.com/tollgate/tollgate/payment/settlement"
)

// Backend is what the treasury reads from its network's settlement back end.
type Backend interface {
	Now() usdc.UnixTime
	Observe(ctx context.Context, payments []*audit.Payment) (map[audit.PaymentID]settlement.Observation, error)
}

// Recoverer makes the transitions that outbound transfers share with inbound payments.
type Recoverer interface {
	RecordInclusion(p *audit.Payment, inclusion audit.Inclusion) error
	Postpone(p *audit.Payment, delay time.Duration) error
	Reschedule(reschedule audit.Reschedule) error
	Resubmit(ctx context.Context, p *audit.Payment, observation settlement.Observation) error
}

// LossLimiter charges the gas of withdrawals to the loss budget.
type LossLimiter interface {
	ReserveWithdrawal(ctx context.Context, reservations losspolicy.WithdrawalReservations, wallet common.Address) error
}

// Config holds the dependencies of a Treasury, for one network.
type Config struct {
	Transfers  *payments.Transfers
	Accounts   *accounts.Store
	Reconciler *reconcile.Reconciler
	NetworkID  audit.NetworkID
	Network    usdc.Network
	// Key signs every outbound transfer.
	Key       *ecdsa.PrivateKey
	Chain     evm.ChainReader
	Node      *rpcclient.Client
	Backend   Backend
	Recoverer Recoverer
	Losses    LossLimiter
	// MinWithdrawal does not apply to a withdrawal of the whole withdrawable amount.
	MinWithdrawal usdc.Amount
	WakeRecovery  func()
	Timing        payment.Timing
	Log           *slog.Logger
}

// Treasury creates outbound transfers, which recovery then sends.
type Treasury struct {
	resyncer      *resyncer
	transfers     *payments.Transfers
	accounts      *accounts.Store
	reconciler    *reconcile.Reconciler
	nonces        *nonceFinder
	networkID     audit.NetworkID
	domain        usdc.Domain
	key           *ecdsa.PrivateKey
	chain         evm.ChainReader
	backend       Backend
	recoverer     Recoverer
	losses        LossLimiter
	minWithdrawal usdc.Amount
	wakeRecovery  func()
	timing        payment.Timing
	log           *slog.Logger
}

// New returns a Treasury.
func New(config Config) *Treasury {
	return &Treasury{
		resyncer:  newResyncer(config),
		transfers: config.Transfers, accounts: config.Accounts, reconciler: config.Reconciler, nonces: newNonceFinder(config),
		networkID: config.NetworkID, domain: config.Network.Domain(), key: config.Key, chain: config.Chain, backend: config.Backend,
		recoverer: config.Recoverer, losses: config.Losses, minWithdrawal: config.MinWithdrawal,
		wakeRecovery: config.WakeRecovery, timing: config.Timing, log: config.Log,
	}
}
