// Package memlimit tunes the garbage collector of a serving process.
package memlimit

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// BallastBytes is the size of an allocation that the process keeps and never writes. It counts as live heap, which
// keeps the garbage collector from running a hundred times a second while the real heap is small.
const BallastBytes = 32 << 20

const (
	adjustInterval = 100 * time.Millisecond
	// baseMemoryBytes is for BallastBytes, the catalog, the connection pools and the runtime.
	baseMemoryBytes = 96 << 20
)

// computeLimit returns the soft limit at which a full budget leaves the garbage collector headroom of capacity/4.
// Other live memory, mostly that of in-flight calls, may double as usual: a fixed limit below it would
// make the collector run continuously.
func computeLimit(capacity, bufferedBytes, liveBytes int64) int64 {
	return max(baseMemoryBytes+capacity+capacity/4, baseMemoryBytes+2*liveBytes-min(bufferedBytes, liveBytes))
}

// Adjust keeps the runtime's soft memory limit up to date until ctx is canceled.
func Adjust(ctx context.Context, capacity int64, getBufferedBytes func() int64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	ticker := time.NewTicker(adjustInterval)
	defer ticker.Stop()
	var current int64
	for {
		metrics.Read(samples)
		limit := computeLimit(capacity, getBufferedBytes(), int64(samples[0].Value.Uint64()+samples[1].Value.Uint64()))
		// Setting the limit stops the world.
		if limit != current {
			debug.SetMemoryLimit(limit)
			current = limit
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}
