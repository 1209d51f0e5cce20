package relay

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tollgate/tollgate/contracts"
)

// nonceLookups batches the calls of IsNonceUsed. A payer can sign any number of authorizations that need a lookup
// and are never settled, so the eth_calls are rate limited, and the lookups that arrive during the wait share one.
type nonceLookups struct {
	settler *settlerTracker
	limiter *rate.Limiter

	mu sync.Mutex
	// open is the batch that has not been sent yet, or nil.
	open *nonceBatch
}

type nonceBatch struct {
	ids []contracts.AuthorizationID
	// done is closed once the fields after it are set.
	done   chan struct{}
	block  contracts.Block
	isUsed []bool
	err    error
}

func newNonceLookups(settler *settlerTracker) *nonceLookups {
	return &nonceLookups{settler: settler, limiter: rate.NewLimiter(2, 8)}
}

func (l *nonceLookups) isUsed(ctx context.Context, id contracts.AuthorizationID) (block uint64, used bool, err error) {
	batch, index := l.enqueueID(id)
	select {
	case <-batch.done:
		return batch.block.Number, batch.err == nil && batch.isUsed[index], batch.err
	case <-ctx.Done():
		return 0, false, ctx.Err()
	}
}

func (l *nonceLookups) enqueueID(id contracts.AuthorizationID) (_ *nonceBatch, index int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil || len(l.open.ids) == contracts.MaxUsedIDs {
		l.open = &nonceBatch{done: make(chan struct{})}
		go l.sendBatch(l.open)
	}
	l.open.ids = append(l.open.ids, id)
	return l.open, len(l.open.ids) - 1
}

func (l *nonceLookups) sendBatch(batch *nonceBatch) {
	defer close(batch.done)
	time.Sleep(l.limiter.Reserve().Delay())
	l.mu.Lock()
	if l.open == batch {
		l.open = nil
	}
	l.mu.Unlock()
	// No single caller may cancel a shared call. The RPC client has its own timeout.
	batch.block, batch.isUsed, batch.err = l.settler.getContract().AreNoncesUsed(context.Background(), nil, batch.ids)
}
