// Package relay settles EIP-3009 authorizations in batches through the Settler contract, and observes their outcome.
//
// Submit and Simulate each have a queue and a batcher, and use one simulator. The submitter passes the batches of
// Submit to a txmanager.Manager. The monitor deploys the Settler, and keeps the state that CheckReady reports.
package relay

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"log/slog"
	"math/big"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
	"github.com/tollgate/tollgate/payment/evm/txmanager"
	"github.com/tollgate/tollgate/payment/internal/wait"
	"github.com/tollgate/tollgate/payment/settlement"
)

// Journal is the transaction journal of the relay's network.
type Journal interface {
	txmanager.Journal
	DeploymentStore
	pendingPayments
}

// PayerHistory identifies wallets that have paid before.
type PayerHistory interface {
	HasDeliveredPayment(ctx context.Context, payer common.Address) (bool, error)
}

// Database is probed for the ability to commit a payment.
type Database interface {
	CheckWritable(ctx context.Context) error
}

// Config holds the settings and dependencies of a Relay. All replicas must have the same settings.
type Config struct {
	Network  usdc.Network
	Node     *rpcclient.Client
	Journal  Journal
	Payers   PayerHistory
	Database Database
	Keys     []*ecdsa.PrivateKey
	// PayTo is monitored for the token's blacklist.
	PayTo         common.Address
	Confirmations uint64
	MaxFeePerGas  *big.Int
	Timing        Timing
	Log           *slog.Logger
}

// Relay is one replica's settlement back end for one EVM network.
type Relay struct {
	chain        *txmanager.ChainView
	keys         *txmanager.KeyPool
	transactions *txmanager.Manager
	settler      *settlerTracker
	monitor      *monitor
	observer     *observer
	nonceLookups *nonceLookups
	quota        *nodeQuota
	gasCaps      *gasCapCache
	// submissions serves Submit, and dryRuns serves Simulate.
	submissions, dryRuns *batcher
	timing               Timing
}

// New reads the initial chain state. It fails if the journaled Settler address holds other code.
func New(ctx context.Context, config Config) (*Relay, error) {
	timing, log := config.Timing, config.Log
	chain := txmanager.NewChainView(config.Node, config.Confirmations, config.MaxFeePerGas, timing.Transactions)
	keys := txmanager.NewKeyPool(config.Keys, chain)
	transactions, err := txmanager.New(ctx, txmanager.Config{
		ChainID: config.Network.ChainID, Node: config.Node, Journal: config.Journal, Chain: chain, Keys: keys,
		Timing: timing.Transactions, Log: log,
	})
	if err != nil {
		return nil, err
	}
	settler := &settlerTracker{
		node: config.Node, store: config.Journal, keys: keys, transactions: transactions,
		token: config.Network.Token, payTo: config.PayTo, log: log,
	}
	if err := settler.refresh(ctx); err != nil {
		return nil, err
	}
	monitor := &monitor{
		database: config.Database, chain: chain, keys: keys, transactions: transactions, settler: settler, timing: timing, log: log,
	}
	quota, gasCaps := newNodeQuota(config.Payers), newGasCapCache()
	simulator := &simulator{settler: settler, pending: config.Journal, quota: quota, gasCaps: gasCaps, timing: timing, log: log}
	submitter := &submitter{
		simulator: simulator, settler: settler, keys: keys, transactions: transactions, quota: quota,
		checkReady: monitor.checkReady, token: config.Network.Token, timing: timing, log: log,
	}
	return &Relay{
		chain: chain, keys: keys, transactions: transactions, settler: settler, monitor: monitor, quota: quota, gasCaps: gasCaps,
		observer:     &observer{node: config.Node, chain: chain, settler: settler, token: config.Network.Token},
		nonceLookups: newNonceLookups(settler),
		submissions:  newBatcher(submitter, keys.Mined(), timing),
		dryRuns:      newBatcher(&dryRunner{simulator: simulator, quota: quota, timing: timing}, nil, timing),
		timing:       timing,
	}, nil
}

// Run runs the relay's loops until ctx ends. Transactions still in flight are in the journal, so any replica can finish them.
func (r *Relay) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { r.submissions.run(ctx) })
	loops.Go(func() { r.dryRuns.run(ctx) })
	loops.Go(func() { r.transactions.PollReceipts(ctx) })
	loops.Go(func() { r.monitor.run(ctx) })
	loops.Go(func() { r.monitor.runWriteProbe(ctx) })
	loops.Wait()
}

// CheckReady returns the reason why a new payment could not be settled, or nil. It does no I/O.
func (r *Relay) CheckReady() error {
	if err := r.monitor.checkReady(); err != nil {
		return err
	}
	if r.submissions.isNearlyFull() {
		return errQueueFull
	}
	return nil
}

// WaitForSettler blocks while CheckReady reports that the Settler is not deployed, or until ctx ends.
func (r *Relay) WaitForSettler(ctx context.Context) {
	for errors.Is(r.CheckReady(), errNoSettler) && wait.Sleep(ctx, r.timing.SettlerPollInterval) {
		continue
	}
}

// Submit queues the payment for a batch and waits for its result. It returns SubmitPending if ctx ends first.
func (r *Relay) Submit(ctx context.Context, request settlement.Request) settlement.SubmitResult {
	return r.submissions.process(newQueuedRequest(ctx, request), settlement.SubmitResult{Status: settlement.SubmitPending})
}

// Simulate runs the checks of Submit, and journals and broadcasts nothing. It returns SubmitSimulated, SubmitRejected
// or SubmitUnavailable, the last also if ctx ends first. A used nonce is always SubmitRejected with
// contracts.AlreadyUsed. Like Submit, it waits while the payer's pending payments may take the funds.
func (r *Relay) Simulate(ctx context.Context, request settlement.Request) settlement.SubmitResult {
	return r.dryRuns.process(newDryRun(ctx, request, r.quota), newUnavailableResult(errSimulationTimeout))
}

// Observe returns the chain status of authorizations that may have been broadcast. With an error, the observations
// that it returns are still valid.
func (r *Relay) Observe(ctx context.Context, payments []*audit.Payment) (map[audit.PaymentID]settlement.Observation, error) {
	return r.observer.observe(ctx, payments)
}

// IsNonceUsed reports whether an authorization's nonce is used, and at which block. The read starts after the call does.
func (r *Relay) IsNonceUsed(ctx context.Context, authorization usdc.Authorization) (block uint64, used bool, err error) {
	return r.nonceLookups.isUsed(ctx, getAuthorizationID(authorization))
}

// Now returns the later of the wall clock and the head's timestamp. The next block's timestamp is at least that.
func (r *Relay) Now() usdc.UnixTime {
	return max(usdc.At(time.Now()), usdc.UnixTime(r.chain.State().Head.Time))
}

// GetGasCap returns the most gas that the payment's transfer can use, if a simulation on this replica ran wallet code for it.
func (r *Relay) GetGasCap(id audit.PaymentID) (gasCap uint64, found bool) { return r.gasCaps.Get(id) }

// GetGasPrice returns the base fee plus the priority fee, in wei. It does no I/O.
func (r *Relay) GetGasPrice() *big.Int { return r.chain.State().GasPrice() }
