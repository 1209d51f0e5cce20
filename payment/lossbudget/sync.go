package lossbudget

import (
	"context"
	"maps"
	"math/rand/v2"
	"time"
)

const (
	// minBatchInterval bounds a busy replica's round trips to 100 a second. An idle one writes at once.
	minBatchInterval = 10 * time.Millisecond
	// pollInterval is how soon a queued call learns of capacity that another replica has released.
	pollInterval = 100 * time.Millisecond
	// maxBatchSize keeps one script from blocking Redis for more than a few milliseconds.
	maxBatchSize = 1000
	storeTimeout = 2 * time.Second
	// storeRetryDelay is how long the replica uses only its cached records after the Store has failed.
	storeRetryDelay = time.Second
	// cacheDuration is how long an unused entry is kept.
	cacheDuration = time.Minute
)

// entry is a cached record with this replica's unwritten changes.
type entry interface {
	getSchedule() *schedule
	// beginBatch moves the unwritten changes into the batch. The caller holds Budget.mu.
	beginBatch()
	// prepareWrite applies those changes to a copy of the cached record. It is repeated after a conflict.
	prepareWrite(b *Budget, current *batch) Write
	load(value string)
	// commitBatch makes the last prepareWrite take effect. The caller holds Budget.mu.
	commitBatch(b *Budget, current *batch)
}

// schedule says when an entry is written next. Budget.mu guards it.
type schedule struct {
	isDirty bool
	// dueAt is zero for an entry that has no unwritten change, call in flight or queued call.
	dueAt     time.Time
	writtenAt time.Time
}

func (s *schedule) getSchedule() *schedule { return s }

// scheduleBy makes the entry due at the given time, unless it is due earlier.
func (s *schedule) scheduleBy(dueAt time.Time) {
	if s.dueAt.IsZero() || dueAt.Before(s.dueAt) {
		s.dueAt = dueAt
	}
}

// batch is one atomic write of several entries.
type batch struct {
	ctx     context.Context
	now     time.Time
	entries []entry
	shared  [sharedCount]sharedState
	// stored is false if the Store is unavailable, and the batch changes only the cached records.
	stored bool
}

// markDirty puts e into the next batch. The caller holds b.mu.
func (b *Budget) markDirty(e entry) {
	s := e.getSchedule()
	if s.isDirty {
		return
	}
	s.isDirty = true
	b.dirty = append(b.dirty, e)
	b.wakeRun()
}

func (b *Budget) wakeRun() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// Run writes batches until ctx ends, and then a last one with the remaining outcomes.
func (b *Budget) Run(ctx context.Context) {
	defer b.historyLoads.Wait()
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for ctx.Err() == nil {
		select {
		case <-b.wake:
		case <-poll.C:
			b.scanEntries(time.Now(), 0)
		case <-ctx.Done():
			b.scanEntries(time.Now(), accountWriteInterval)
		}
		if b.writeBatch(ctx) {
			time.Sleep(minBatchInterval)
		}
	}
	b.writeBatch(ctx)
}

// scanEntries marks the entries that are due within lookahead as dirty, and evicts unused ones.
func (b *Budget) scanEntries(now time.Time, lookahead time.Duration) {
	shouldEvict := func(e entry) bool {
		s := e.getSchedule()
		if s.dueAt.IsZero() {
			return !s.isDirty && now.Sub(s.writtenAt) > cacheDuration
		}
		if s.dueAt.Sub(now) <= lookahead {
			b.markDirty(e)
		}
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	evictEntries(b.wallets, shouldEvict)
	evictEntries(b.accounts, shouldEvict)
	evictEntries(b.deposits, shouldEvict)
}

func evictEntries[Key comparable, Entry entry](entries map[Key]Entry, shouldEvict func(entry) bool) {
	maps.DeleteFunc(entries, func(_ Key, e Entry) bool { return shouldEvict(e) })
}

// writeBatch writes the dirty entries, and reports false if there was nothing to write.
func (b *Budget) writeBatch(ctx context.Context) bool {
	current := &batch{ctx: ctx, entries: b.takeDirtyEntries()}
	now := time.Now()
	if len(current.entries) == 0 && !b.shared[deploymentIndex].isDue(now) && !b.shared[fallbackIndex].isDue(now) {
		return false
	}
	b.storeBatch(current)

	b.mu.Lock()
	defer b.mu.Unlock()
	for index := range sharedCount {
		b.shared[index].commitState(current.shared[index], current)
	}
	for _, e := range current.entries {
		e.getSchedule().writtenAt = current.now
		e.commitBatch(b, current)
	}
	b.stats.Usage, b.stats.Fallback = current.shared[deploymentIndex].getUsage(), current.shared[fallbackIndex].getUsage()
	for index := range sharedCount {
		b.advanceQueue(index, current.shared[index])
	}
	return true
}

func (b *Budget) takeDirtyEntries() []entry {
	b.mu.Lock()
	defer b.mu.Unlock()
	count := min(len(b.dirty), maxBatchSize)
	entries := b.dirty[:count:count]
	b.dirty = b.dirty[count:]
	if len(b.dirty) > 0 {
		b.wakeRun()
	}
	for _, e := range entries {
		*e.getSchedule() = schedule{}
		e.beginBatch()
	}
	return entries
}

// storeBatch repeats the batch on the Store's records until it has no conflict or the Store fails.
func (b *Budget) storeBatch(current *batch) {
	for attempt := 0; ; attempt++ {
		current.now = time.Now()
		current.stored = !current.now.Before(b.storeRetryAt)
		for index := range sharedCount {
			current.shared[index] = b.shared[index].beginState(b.replicaID, current.now)
		}
		writes := make([]Write, len(current.entries), len(current.entries)+int(sharedCount))
		for i, e := range current.entries {
			writes[i] = e.prepareWrite(b, current)
		}
		for index := range sharedCount {
			if state := &current.shared[index]; state.used {
				writes = append(writes, b.shared[index].prepareWrite(state, b.replicaID, current.now))
			}
		}
		if !current.stored || len(writes) == 0 || b.tryWrites(current, writes) {
			return
		}
		// The first conflict is usually a stale cache. Later ones are contention between replicas.
		if attempt > 1 {
			time.Sleep(rand.N(minBatchInterval))
		}
	}
}

// tryWrites reports whether the writes were stored. After a conflict it reloads the records that changed.
func (b *Budget) tryWrites(current *batch, writes []Write) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(current.ctx), storeTimeout)
	defer cancel()
	conflicts, err := b.config.Store.CompareAndSwap(ctx, writes)
	if err != nil {
		if time.Since(b.storeRetryAt) > time.Minute {
			b.config.Log.WarnContext(ctx, "the loss budget is using this replica's cached records", "error", err)
		}
		b.storeRetryAt = time.Now().Add(storeRetryDelay)
		return false
	}
	for _, conflict := range conflicts {
		if conflict.Index < len(current.entries) {
			current.entries[conflict.Index].load(conflict.Value)
			continue
		}
		for index := range sharedCount {
			if b.shared[index].key == writes[conflict.Index].Key {
				b.shared[index].load(conflict.Value)
			}
		}
	}
	return len(conflicts) == 0
}
