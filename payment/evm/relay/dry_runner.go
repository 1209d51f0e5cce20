package relay

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment/settlement"
)

// dryRunner is the batchHandler of Simulate. Its batches are separate from the submitter's, because each item of an
// eth_call uses gas and payer funds that the later items then lack.
type dryRunner struct {
	simulator *simulator
	quota     *nodeQuota
	timing    Timing

	lastDispatchAt atomic.Pointer[time.Time]
}

func newDryRun(ctx context.Context, request settlement.Request, quota *nodeQuota) *queuedRequest {
	dryRun := newQueuedRequest(ctx, request)
	dryRun.isDryRun = true
	// Recovery simulates payments that were broadcast, and the loss budget already bounds those.
	dryRun.isThrottleExempt = request.LastReservation != 0 || quota.takeDryRunCredit(request.Transfer.From)
	return dryRun
}

func (d *dryRunner) getBatchDelay(waiting []*queuedRequest) time.Duration {
	delay := d.quota.getDryRunWindow(waiting) - time.Since(waiting[0].queuedAt)
	if lastDispatchAt := d.lastDispatchAt.Load(); lastDispatchAt != nil {
		delay = max(delay, d.timing.DryRunInterval-time.Since(*lastDispatchAt))
	}
	return delay
}

// checkCapacity always succeeds, because a dry run uses no relayer key.
func (*dryRunner) checkCapacity(int) (bool, error) { return true, nil }

func (d *dryRunner) dispatch(ctx context.Context, batch []*queuedRequest) requeuedRequests {
	d.lastDispatchAt.Store(new(time.Now()))
	distinct, duplicates := partitionDuplicates(batch)
	simulated, ok := d.simulator.simulate(ctx, distinct)
	funded, deferred := d.simulator.partitionByFunds(ctx, simulated, true)
	if ok {
		d.quota.chargeDryRunUnlessPaid(funded)
	}
	completeAll(funded, settlement.SubmitResult{Status: settlement.SubmitSimulated})
	return requeuedRequests{waiting: slices.Concat(simulated.skipped, duplicates), deferred: deferred}
}

// partitionDuplicates separates each repeat of an authorization, which the same eth_call would report as AlreadyUsed.
func partitionDuplicates(batch []*queuedRequest) (distinct, duplicates []*queuedRequest) {
	seen := make(map[contracts.AuthorizationID]bool, len(batch))
	for _, request := range batch {
		id := getAuthorizationID(request.Transfer.Authorization)
		if seen[id] {
			duplicates = append(duplicates, request)
		} else {
			distinct = append(distinct, request)
		}
		seen[id] = true
	}
	return distinct, duplicates
}
