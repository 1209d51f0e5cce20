// Package lossbudget bounds the gas and upstream work that end with no revenue: for each wallet, for each
// wallet or account on each tool, and for the deployment. While the deployment's budget is spent, calls that can
// run before they settle use a second one, the fallback.
//
// The budgets are records in a Store that all replicas share. Each replica has one goroutine, Budget.Run, that
// applies a batch of outcomes and reservations to its cached records and writes them with one compare-and-swap.
// A payment waits for that write. A prepaid call is decided from the cached record, and never waits for the Store.
package lossbudget

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// Gas is an amount of gas, or of revenue converted to gas.
type Gas int64

// Config holds a Budget's dependencies.
type Config struct {
	Store Store
	// DeploymentLimit is the gas that wallets with no history may have in flight or lost. It refills in an hour.
	// The fallback has half of this limit and refill.
	DeploymentLimit Gas
	// LoadHistory returns the wallet's latest payments that ended before the given time, oldest first.
	LoadHistory func(ctx context.Context, wallet common.Address, before time.Time) ([]PastPayment, error)
	Log         *slog.Logger
}

// Budget is one replica's access to the shared budgets. It is safe for concurrent use.
type Budget struct {
	config    Config
	replicaID string
	wake      chan struct{}

	// mu guards the fields below it, and the shared fields of each entry.
	mu       sync.Mutex
	wallets  map[common.Address]*walletEntry
	accounts map[accountTool]*accountEntry
	deposits map[string]*depositEntry
	// dirty lists the entries for the next batch, in arrival order.
	dirty []entry
	stats Stats

	// Only Run uses the fields below.
	shared       [sharedCount]sharedEntry
	storeRetryAt time.Time
	historyLoads sync.WaitGroup
	historySlots chan struct{}
}

// New returns a Budget. Payments are admitted only while Run is running.
func New(config Config) *Budget {
	fallbackLimit := config.DeploymentLimit / fallbackDivisor
	return &Budget{
		config: config, replicaID: rand.Text()[:10], wake: make(chan struct{}, 1),
		wallets: map[common.Address]*walletEntry{}, accounts: map[accountTool]*accountEntry{}, deposits: map[string]*depositEntry{},
		stats:        Stats{Usage: Usage{Limit: config.DeploymentLimit}, Fallback: Usage{Limit: fallbackLimit}},
		shared:       [sharedCount]sharedEntry{newSharedEntry(ScopeDeployment, config.DeploymentLimit), newSharedEntry(ScopeFallback, fallbackLimit)},
		historySlots: make(chan struct{}, maxHistoryLoads),
	}
}

// Usage describes a shared budget on all replicas.
type Usage struct{ Limit, Lost, InFlight Gas }

// Stats describes the budgets as this replica last read them.
type Stats struct {
	// Usage is that of the deployment's budget.
	Usage
	Fallback Usage
	// QueuedCount is the payments and prepaid calls that wait for any budget on this replica.
	QueuedCount int
	// RejectedCounts is this replica's rejections since it started, indexed by Scope.
	RejectedCounts [ScopeCount]int64
}

// GetStats does no I/O.
func (b *Budget) GetStats() Stats {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stats
}

// Scope identifies a kind of budget.
type Scope int

// The scopes, and their number.
const (
	ScopeWallet Scope = iota
	ScopeWalletTool
	ScopeAccountTool
	ScopeDeployment
	ScopeFallback
	ScopeCount
)

func (s Scope) String() string {
	return [ScopeCount]string{"wallet", "wallet_tool", "account_tool", "deployment", "fallback"}[s]
}

// ExceededError reports that a call does not fit the budget of Scope.
type ExceededError struct {
	Scope      Scope
	RetryAfter time.Duration
}

func (e *ExceededError) Error() string {
	return fmt.Sprintf("the loss budget %s", [ScopeCount]string{
		ScopeWallet:      "of this wallet is exhausted by payments that failed or are in flight, or by unspent deposits and withdrawals",
		ScopeWalletTool:  "of this wallet on this tool is exhausted by calls that failed or are in flight",
		ScopeAccountTool: "of this account on this tool is exhausted by calls that failed or are in flight",
		ScopeDeployment:  "for wallets with no delivered calls (max_unrecovered_gas) is exhausted",
		ScopeFallback:    "for wallets with no delivered calls (max_unrecovered_gas) is exhausted, and so is its fallback",
	}[e.Scope])
}

// queueRetryAfter is the RetryAfter of a call that timed out behind calls in flight.
const queueRetryAfter = time.Second

// waiter is a call in a queue. Budget.mu guards its fields.
type waiter struct {
	// result receives nil when the call is admitted, or the rejection.
	result chan error
	// done is set once result has a value, or the call has left the queue.
	done bool
	// blockedBy is nil until a budget has been found full.
	blockedBy *ExceededError
}

// resolveWaiter ends w's wait with err, and reports false if it had ended already. The caller holds b.mu.
func (b *Budget) resolveWaiter(w *waiter, err *ExceededError) bool {
	if w.done {
		return false
	}
	w.done = true
	b.stats.QueuedCount--
	if err == nil {
		w.result <- nil
		return true
	}
	b.stats.RejectedCounts[err.Scope]++
	w.result <- err
	return true
}

// waitForAdmission returns nil, an *ExceededError, or a context error if ctx ended or no budget was read within timeout.
func (b *Budget) waitForAdmission(ctx context.Context, w *waiter, timeout time.Duration) error {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	cause := context.DeadlineExceeded
	select {
	case err := <-w.result:
		return err
	case <-ctx.Done():
		cause = ctx.Err()
	case <-timer.C:
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if w.blockedBy != nil && ctx.Err() == nil {
		b.resolveWaiter(w, w.blockedBy)
	}
	if w.done {
		return <-w.result
	}
	w.done = true
	b.stats.QueuedCount--
	return cause
}
