package challenge

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// The maximum keys per replica, at about 150 bytes each. Challenges need no authentication, so without a limit
// a request flood would exhaust Redis's memory and stop all payments. With it, a flood only evicts challenges early.
const (
	maxOpenChallenges = 1 << 19
	maxOpenSignIns    = 1 << 17
	// evictionBatchSize keys are deleted in one round trip.
	evictionBatchSize = 512
)

// evictionQueue lists the keys with one prefix that this replica has stored, oldest first, and bounds their number.
type evictionQueue struct {
	prefix   string
	ttl      time.Duration
	capacity int

	mu      sync.Mutex
	batches []keyBatch
}

// keyBatch concatenates key suffixes of equal length, so that the garbage collector scans no pointer per key.
type keyBatch struct {
	suffixes []byte
	count    int
	// expiry is that of the newest key.
	expiry time.Time
}

// add records a stored key, and deletes the oldest keys from Redis if there are more than capacity.
func (q *evictionQueue) add(ctx context.Context, client redis.Cmdable, suffix string) {
	evicted := q.push(suffix, time.Now())
	if evicted.count == 0 {
		return
	}
	ctx = context.WithoutCancel(ctx)
	// A cluster rejects one DEL for keys in several slots. After an error the keys still expire.
	_, _ = client.Pipelined(ctx, func(pipeline redis.Pipeliner) error {
		for suffix := range slices.Chunk(evicted.suffixes, len(suffix)) {
			pipeline.Del(ctx, q.prefix+string(suffix))
		}
		return nil
	})
}

func (q *evictionQueue) push(suffix string, now time.Time) (evicted keyBatch) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.batches) == 0 || q.batches[len(q.batches)-1].count == evictionBatchSize {
		for len(q.batches) > 0 && now.After(q.batches[0].expiry) {
			q.pop()
		}
		if len(q.batches)*evictionBatchSize >= q.capacity {
			evicted = q.pop()
		}
		q.batches = append(q.batches, keyBatch{suffixes: make([]byte, 0, evictionBatchSize*len(suffix))})
	}
	newest := &q.batches[len(q.batches)-1]
	newest.suffixes, newest.count, newest.expiry = append(newest.suffixes, suffix...), newest.count+1, now.Add(q.ttl)
	return evicted
}

func (q *evictionQueue) pop() keyBatch {
	oldest := q.batches[0]
	q.batches[0], q.batches = keyBatch{}, q.batches[1:]
	return oldest
}
