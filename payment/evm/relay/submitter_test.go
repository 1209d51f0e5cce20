package relay

import (
	"slices"
	"testing"
	"time"

	"github.com/tollgate/tollgate/payment/settlement"
)

func TestBatchIsRequeuedAfterTheStaleBatchTimeout(t *testing.T) {
	// The submitter has no dependencies, so an attempt to send would panic. synctest cannot wait on a mutex.
	s := &submitter{timing: Timing{StaleBatchTimeout: time.Nanosecond}}
	batch := []*queuedRequest{newQueuedRequest(t.Context(), settlement.Request{}), newQueuedRequest(t.Context(), settlement.Request{})}
	s.journalMu.Lock()
	time.AfterFunc(time.Millisecond, s.journalMu.Unlock)

	journaled, requeued := s.journalNextBatch(t.Context(), simulatedBatch{passed: batch})
	if journaled != nil || !slices.Equal(requeued.waiting, batch) {
		t.Fatalf("got journaled batch %v and %d requeued requests, expected nil and %d", journaled, len(requeued.waiting), len(batch))
	}
	if len(batch[0].result)+len(batch[1].result) > 0 {
		t.Error("a requeued request was also completed")
	}
}
