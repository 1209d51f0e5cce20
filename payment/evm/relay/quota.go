package relay

import (
	"context"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/lru"
	"golang.org/x/time/rate"

	"github.com/tollgate/tollgate/payment/evm/rpcbudget"
)

const (
	// throttledBatchWindow is how long unknown payers wait for a simulation while simulations keep leading to no payment.
	throttledBatchWindow = 500 * time.Millisecond
	maxRecentPayerCount  = 1 << 16
	// creditsPerPayment covers the wallet's next payment, and one sign-in, retry or failed call.
	creditsPerPayment = 2
	maxCredits        = 32
)

// creditCounter counts the RPC calls that a wallet has earned with its payments.
type creditCounter struct{ count atomic.Int64 }

// addCredits returns false, and changes nothing, if the count would become negative.
func (c *creditCounter) addCredits(delta int64) bool {
	for {
		count := c.count.Load()
		if count+delta < 0 {
			return false
		}
		if c.count.CompareAndSwap(count, min(count+delta, maxCredits)) {
			return true
		}
	}
}

// recentPayer is a wallet whose payment this replica has journaled.
type recentPayer struct {
	// host is the client address of the last such payment.
	host netip.Addr
	// checkCredits admit signature checks to nodeQuota.creditedChecks, and dryRunCredits exempt dry runs from throttling.
	checkCredits, dryRunCredits *creditCounter
}

// nodeQuota limits requests that pay nothing to a small share of the node's rate limit.
//
// Only an eth_call distinguishes a forged signature from a contract wallet's, and anyone can name any wallet.
// The checks therefore use four budgets, and exhausting one does not affect the more trusted ones.
type nodeQuota struct {
	history      PayerHistory
	recentPayers *lru.Cache[common.Address, recentPayer]
	// regularChecks is for a recent payer at its last address. One refunded payment makes a wallet a recent payer, so a
	// few such wallets can exhaust it. creditedChecks then serves those that have credits, which only payments add.
	regularChecks, creditedChecks *rpcbudget.Budget[common.Address]
	// returningChecks is for a wallet that has ever paid, and unknownChecks for any wallet.
	returningChecks, unknownChecks *rpcbudget.Budget[netip.Addr]
	// unpaidSubmissions and unpaidDryRuns count the simulations that led to no payment. They are separate so that
	// dry runs cannot throttle submissions.
	unpaidSubmissions, unpaidDryRuns *rate.Limiter
}

func newNodeQuota(history PayerHistory) *nodeQuota {
	total, perHost := rpcbudget.Limit{PerSecond: 2, Burst: 16}, rpcbudget.Limit{PerSecond: 1, Burst: 8}
	return &nodeQuota{
		history:           history,
		recentPayers:      lru.NewCache[common.Address, recentPayer](maxRecentPayerCount),
		regularChecks:     rpcbudget.New[common.Address](rpcbudget.Limit{PerSecond: 2, Burst: 128}, rpcbudget.Limit{PerSecond: 1, Burst: 32}),
		creditedChecks:    rpcbudget.New[common.Address](rpcbudget.Limit{PerSecond: 2, Burst: 64}, rpcbudget.Limit{PerSecond: 1, Burst: maxCredits}),
		returningChecks:   rpcbudget.New[netip.Addr](total, perHost),
		unknownChecks:     rpcbudget.New[netip.Addr](total, perHost),
		unpaidSubmissions: rate.NewLimiter(1, 8),
		unpaidDryRuns:     rate.NewLimiter(1, 8),
	}
}

// reserveSignatureCheck waits until the request in ctx may make an ERC-1271 call to wallet.
func (q *nodeQuota) reserveSignatureCheck(ctx context.Context, wallet common.Address) (*rpcbudget.Reservation, error) {
	host := rpcbudget.GetRequest(ctx).Host()
	payer, hasPaid := q.recentPayers.Peek(wallet)
	if hasPaid && payer.host == host {
		if reservation := q.regularChecks.TryReserve(wallet); reservation != nil {
			return reservation, nil
		}
		if payer.checkCredits.addCredits(-1) {
			return q.creditedChecks.Reserve(ctx, wallet)
		}
		return q.regularChecks.Reserve(ctx, wallet)
	}
	if reservation := q.unknownChecks.TryReserve(host); reservation != nil {
		return reservation, nil
	}
	if !hasPaid {
		// While the database is unreachable, the wallet counts as unknown.
		hasPaid, _ = q.history.HasDeliveredPayment(ctx, wallet)
	}
	if hasPaid {
		return q.returningChecks.Reserve(ctx, host)
	}
	return q.unknownChecks.Reserve(ctx, host)
}

// recordJournaled marks the requests as paid, and credits their payers.
func (q *nodeQuota) recordJournaled(requests []*queuedRequest) {
	for _, request := range requests {
		caller := rpcbudget.GetRequest(request.callerCtx)
		caller.MarkPaid()
		payer, found := q.recentPayers.Peek(request.Transfer.From)
		if !found {
			payer = recentPayer{checkCredits: new(creditCounter), dryRunCredits: new(creditCounter)}
		}
		payer.host = caller.Host()
		payer.checkCredits.addCredits(creditsPerPayment)
		payer.dryRunCredits.addCredits(creditsPerPayment)
		q.recentPayers.Add(request.Transfer.From, payer)
	}
}

func (q *nodeQuota) removeRecentPayer(wallet common.Address) { q.recentPayers.Remove(wallet) }

// chargeRejectedSubmission counts a simulation for Submit in which no payment passed.
func (q *nodeQuota) chargeRejectedSubmission() { q.unpaidSubmissions.Allow() }

// chargeDryRunUnlessPaid counts one simulation for Simulate, once every request that passed it has ended unpaid.
// Passing is not paying: a call that then fails is never submitted.
func (q *nodeQuota) chargeDryRunUnlessPaid(passed []*queuedRequest) {
	if len(passed) == 0 {
		q.unpaidDryRuns.Allow()
		return
	}
	var unpaidCount atomic.Int64
	reservation := &rpcbudget.Reservation{Charge: func() {
		if unpaidCount.Add(1) == int64(len(passed)) {
			q.unpaidDryRuns.Allow()
		}
	}}
	for _, request := range passed {
		rpcbudget.GetRequest(request.callerCtx).ChargeUnlessPaid(reservation)
	}
}

// takeDryRunCredit reports whether wallet had a credit. Without credits, one payment would exempt unlimited dry runs.
func (q *nodeQuota) takeDryRunCredit(wallet common.Address) bool {
	payer, found := q.recentPayers.Peek(wallet)
	return found && payer.dryRunCredits.addCredits(-1)
}

// getSubmissionWindow returns how long waiting must collect requests. It is 0 if they include a recent payer.
func (q *nodeQuota) getSubmissionWindow(waiting []*queuedRequest) time.Duration {
	return getThrottleWindow(q.unpaidSubmissions, waiting, func(request *queuedRequest) bool { return q.recentPayers.Contains(request.Transfer.From) })
}

// getDryRunWindow returns how long waiting must collect requests. It is 0 if they include an exempt one.
func (q *nodeQuota) getDryRunWindow(waiting []*queuedRequest) time.Duration {
	return getThrottleWindow(q.unpaidDryRuns, waiting, func(request *queuedRequest) bool { return request.isThrottleExempt })
}

// getThrottleWindow makes requests share their simulations while the unpaid limiter is empty. It rejects none.
func getThrottleWindow(unpaid *rate.Limiter, waiting []*queuedRequest, isExempt func(*queuedRequest) bool) time.Duration {
	if unpaid.Tokens() >= 1 || slices.ContainsFunc(waiting, isExempt) {
		return 0
	}
	return throttledBatchWindow
}
