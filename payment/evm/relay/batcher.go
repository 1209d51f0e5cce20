package relay

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tollgate/tollgate/payment/settlement"
)

const (
	// maxQueueLength is several blocks of payments. Beyond it, an immediate 503 is better than a timeout.
	maxQueueLength = 8192
	// maxBatchSize is the number of EOA payments that fit in one transaction's gas limit.
	maxBatchSize = 168
	// maxDispatches is enough to fill blocks through a node with 200 ms of latency, given enough keys.
	maxDispatches = 8
)

// batchHandler processes the batches of one batcher. Only dispatch is called concurrently.
type batchHandler interface {
	// getBatchDelay returns how much longer a partial batch should collect requests. waiting is not empty.
	getBatchDelay(waiting []*queuedRequest) time.Duration
	// checkCapacity reports whether a dispatch may start beside dispatchCount others. An error fails the waiting requests.
	checkCapacity(dispatchCount int) (bool, error)
	// dispatch takes ownership of each request of batch, or returns it.
	dispatch(ctx context.Context, batch []*queuedRequest) requeuedRequests
}

// requeuedRequests are the requests that a dispatch returns to its batcher.
type requeuedRequests struct{ waiting, deferred []*queuedRequest }

// batcher groups the requests of a queue into batches, and dispatches them concurrently.
type batcher struct {
	handler batchHandler
	// capacityFreed is an optional notification that checkCapacity may succeed.
	capacityFreed <-chan struct{}
	timing        Timing
	queue         chan *queuedRequest
	// requeued receives one value at the end of each dispatch.
	requeued chan requeuedRequests
	// bufferedCount is len(waiting) + len(deferred), for other goroutines.
	bufferedCount atomic.Int64

	// Only run uses the remaining fields. waiting holds the next batch, and deferred holds the requests
	// that wait for their payers' pending payments to be mined.
	waiting, deferred []*queuedRequest
	deferredAt        time.Time
	dispatchCount     int
}

func newBatcher(handler batchHandler, capacityFreed <-chan struct{}, timing Timing) *batcher {
	return &batcher{
		handler: handler, capacityFreed: capacityFreed, timing: timing,
		queue: make(chan *queuedRequest, maxQueueLength), requeued: make(chan requeuedRequests),
	}
}

// process queues request and returns its result, or canceledResult if the caller's context ends first.
func (b *batcher) process(request *queuedRequest, canceledResult settlement.SubmitResult) settlement.SubmitResult {
	select {
	case b.queue <- request:
	default:
		return newUnavailableResult(errQueueFull)
	}
	select {
	case result := <-request.result:
		return result
	case <-request.callerCtx.Done():
		return canceledResult
	}
}

// isNearlyFull leaves a quarter of the queue for the payments that are already past CheckReady.
func (b *batcher) isNearlyFull() bool { return len(b.queue) >= maxQueueLength*3/4 }

func (b *batcher) countQueued() int { return len(b.queue) + int(b.bufferedCount.Load()) }

func (b *batcher) run(ctx context.Context) {
	for ctx.Err() == nil {
		b.refillWaiting()
		b.bufferedCount.Store(int64(len(b.waiting) + len(b.deferred)))
		if delay := b.getRemainingDelay(); delay > 0 {
			b.waitForEvent(ctx, delay)
			continue
		}
		switch hasCapacity, err := b.handler.checkCapacity(b.dispatchCount); {
		case err != nil:
			completeAll(b.waiting, newUnavailableResult(err))
			b.waiting = nil
		case hasCapacity:
			batch := b.takeBatch()
			b.dispatchCount++
			go func() { b.requeued <- b.handler.dispatch(ctx, batch) }()
		default:
			b.waitForEvent(ctx, b.timing.CapacityPollInterval)
		}
	}
	for range b.dispatchCount {
		<-b.requeued
	}
}

// refillWaiting moves due deferred requests and queued requests to b.waiting, and drops the canceled ones.
func (b *batcher) refillWaiting() {
	if len(b.deferred) > 0 && time.Since(b.deferredAt) >= b.timing.DeferralInterval {
		b.waiting, b.deferred = append(b.deferred, b.waiting...), nil
	}
	b.waiting = slices.DeleteFunc(b.waiting, (*queuedRequest).isCanceled)
	for len(b.waiting) < maxBatchSize && len(b.queue) > 0 {
		if request := <-b.queue; !request.isCanceled() {
			b.waiting = append(b.waiting, request)
		}
	}
}

// getRemainingDelay returns the time until the next dispatch. It is 0 when maxBatchSize requests are waiting and
// fewer than maxDispatches are running. A partial batch keeps growing until no dispatch is running.
func (b *batcher) getRemainingDelay() time.Duration {
	switch {
	case len(b.waiting) >= maxBatchSize && b.dispatchCount < maxDispatches:
		return 0
	case len(b.waiting) == 0 || b.dispatchCount > 0:
		// Any other change ends waitForEvent early.
		return b.timing.DeferralInterval
	}
	return b.handler.getBatchDelay(b.waiting)
}

// waitForEvent blocks until a request arrives, a dispatch ends, capacity is freed or timeout passes.
// Requests beyond the next batch stay in b.queue, whose length applies the backpressure.
func (b *batcher) waitForEvent(ctx context.Context, timeout time.Duration) {
	queue := b.queue
	if len(b.waiting) >= maxBatchSize {
		queue = nil
	}
	select {
	case request := <-queue:
		b.waiting = append(b.waiting, request)
	case requeued := <-b.requeued:
		b.dispatchCount--
		if len(b.deferred) == 0 {
			b.deferredAt = time.Now()
		}
		b.waiting, b.deferred = slices.Concat(requeued.waiting, b.waiting), append(b.deferred, requeued.deferred...)
	case <-b.capacityFreed:
	case <-time.After(timeout):
	case <-ctx.Done():
	}
}

// takeBatch removes the next batch from b.waiting. An Unbatched request forms a batch of one.
func (b *batcher) takeBatch() []*queuedRequest {
	size := min(len(b.waiting), maxBatchSize)
	if index := slices.IndexFunc(b.waiting[:size], func(request *queuedRequest) bool { return request.Unbatched }); index >= 0 {
		size = max(index, 1)
	}
	batch := b.waiting[:size:size]
	b.waiting = b.waiting[size:]
	return batch
}
