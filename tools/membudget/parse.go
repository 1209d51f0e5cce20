package membudget

import (
	"context"
	"runtime"
	"sync"
	"time"
)

const (
	// maxUncountedParseBytes is the estimate up to which parsing is too brief for concurrent parses to accumulate.
	maxUncountedParseBytes = 512 << 10
	maxMediumParseBytes    = 4 << 20
	parseWaitTimeout       = 20 * time.Second
	// decodeTimePerByte is far more than decoding takes. It frees the slot of a request that waits for Redis or Postgres.
	decodeTimePerByte = time.Microsecond
)

// parseSlots are semaphores that bound the cores which parsing takes. Medium input does not queue behind large input.
type parseSlots struct{ medium, large chan struct{} }

func newParseSlots() parseSlots {
	slotCount := max(1, runtime.GOMAXPROCS(0)/2)
	return parseSlots{medium: make(chan struct{}, slotCount), large: make(chan struct{}, slotCount)}
}

func (s parseSlots) getSemaphore(c class) chan struct{} {
	if c == largeParse {
		return s.large
	}
	return s.medium
}

// acquireParseSlot acquires a slot of the address, then size bytes, then a slot of the replica. This order is fair across
// addresses, and never holds the replica's slot during a wait. release frees both slots, and leaves the bytes reserved.
func (r *Reservation) acquireParseSlot(ctx context.Context, c class, size int64) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, parseWaitTimeout)
	defer cancel()
	b := r.budget
	b.mu.Lock()
	if !b.register(r) {
		b.mu.Unlock()
		return func() {}, nil
	}
	if r.account.parseSlots.large == nil {
		r.account.parseSlots = newParseSlots()
	}
	addressSlots, replicaSlots := r.account.parseSlots.getSemaphore(c), b.parseSlots.getSemaphore(c)
	b.mu.Unlock()

	select {
	case addressSlots <- struct{}{}:
	case <-ctx.Done():
		return nil, &ExhaustedError{AddressShare: true, Capacity: b.capacity}
	}
	if err := r.reserveParseBytes(ctx, c, size); err != nil {
		<-addressSlots
		return nil, err
	}
	select {
	case replicaSlots <- struct{}{}:
		return func() { <-replicaSlots; <-addressSlots }, nil
	case <-ctx.Done():
		b.shrink(r, c, size)
		<-addressSlots
		return nil, &ExhaustedError{Capacity: b.capacity}
	}
}

func (r *Reservation) reserveParseBytes(ctx context.Context, c class, size int64) error {
	if size == 0 {
		return nil
	}
	b := r.budget
	w, err := b.grantOrEnqueue(r, c, size)
	if w == nil {
		return err
	}
	// A parse that cannot fit beside the queued bodies would deadlock with them, so it does not wait.
	if c == largeParse && size > b.capacity/ceilingScale*(ceilings[largeParse]-largeRequestCeiling) {
		return b.wait(ctx, w, 0)
	}
	return b.wait(ctx, w, parseWaitTimeout)
}

// ReserveParse reserves size bytes and a parse slot for the request of ctx. The caller must not block until it calls
// release, which keeps retainedBytes reserved until the request ends. The error is an *ExhaustedError or a *TooLargeError.
func ReserveParse(ctx context.Context, size int64) (release func(retainedBytes int64), err error) {
	r := FromContext(ctx)
	if r == nil {
		return func(int64) {}, nil
	}
	r.endDecoding()
	if size <= maxUncountedParseBytes {
		return func(int64) {}, nil
	}
	b, c := r.budget, mediumResult
	if size > maxMediumParseBytes {
		c = largeParse
		if limit := b.capacity/ceilingScale*ceilings[c] - r.requestBytes.Load(); size > limit {
			return nil, &TooLargeError{Size: size, Limit: max(limit, maxMediumParseBytes), Capacity: b.capacity}
		}
	}
	releaseSlot, err := r.acquireParseSlot(ctx, c, size)
	if err != nil {
		return nil, err
	}
	return func(retainedBytes int64) {
		b.shrink(r, c, size-min(size, retainedBytes))
		releaseSlot()
	}, nil
}

// AcquireDecodeSlot takes a share of the CPU for a transport to decode bodyBytes. A library may do that with no
// callback at its end, so the slot is held until ReserveParse, the first write, Release or a timeout.
func (r *Reservation) AcquireDecodeSlot(ctx context.Context, bodyBytes int64) error {
	if bodyBytes <= maxSmallBytes {
		return nil
	}
	c := largeParse
	if bodyBytes <= maxMediumBytes {
		c = mediumResult
	}
	releaseSlot, err := r.acquireParseSlot(ctx, c, 0)
	if err != nil {
		return err
	}
	release := sync.OnceFunc(releaseSlot)
	r.releaseDecodeSlot.Store(&release)
	time.AfterFunc(time.Duration(bodyBytes)*decodeTimePerByte, release)
	return nil
}

func (r *Reservation) endDecoding() {
	if release := r.releaseDecodeSlot.Load(); release != nil {
		(*release)()
	}
}
