package relay

import (
	"context"
	"time"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment/settlement"
)

// queuedRequest is a call of Submit or Simulate that waits for its result.
type queuedRequest struct {
	settlement.Request
	callerCtx context.Context
	queuedAt  time.Time
	// isDryRun is true for Simulate.
	isDryRun bool
	// isThrottleExempt is true for a dry run that does not wait for throttledBatchWindow.
	isThrottleExempt bool
	// lastUnusedBlock and simulation are from the last simulation that the request passed.
	lastUnusedBlock *uint64
	simulation      contracts.SimulationResult
	result          chan settlement.SubmitResult
}

func newQueuedRequest(ctx context.Context, request settlement.Request) *queuedRequest {
	return &queuedRequest{Request: request, callerCtx: ctx, queuedAt: time.Now(), result: make(chan settlement.SubmitResult, 1)}
}

func (q *queuedRequest) isCanceled() bool { return q.callerCtx.Err() != nil }

// toBatchItem returns the transfer with the gas cap that its simulation measured.
func (q *queuedRequest) toBatchItem() contracts.BatchItem {
	return contracts.BatchItem{SignedAuthorization: q.Transfer, GasCap: q.simulation.GasCap()}
}

// complete sends result to the caller. It must be called at most once.
func (q *queuedRequest) complete(result settlement.SubmitResult) {
	result.LastUnusedBlock = q.lastUnusedBlock
	q.result <- result
}

func completeAll(requests []*queuedRequest, result settlement.SubmitResult) {
	for _, request := range requests {
		request.complete(result)
	}
}
