package membudget

import (
	"context"
	"net/netip"
	"sync/atomic"
	"time"
)

const (
	// requestWaitTimeout bounds a request's wait for capacity. It leaves most of the server's read timeout for the upload.
	requestWaitTimeout = 10 * time.Second
	// resultWaitTimeout is long because the call has been paid for.
	resultWaitTimeout = 2 * time.Minute
)

// Reservation is the bytes that one request holds. It is safe for concurrent use.
type Reservation struct {
	budget  *Budget
	address netip.Addr
	conn    *Conn

	requestBytes, resultBytes atomic.Int64
	// registered is set once the reservation has needed the budget's lock.
	registered, released atomic.Bool
	// releaseDecodeSlot is set by AcquireDecodeSlot, and may be called more than once.
	releaseDecodeSlot atomic.Pointer[func()]

	// The budget's lock guards the rest.
	account        *account
	sequence       uint64
	used           usage
	overdraftBytes int64
	waiters        []*waiter
}

// NewReservation starts the reservation of a request from address. The caller must call Release.
// conn is the request's connection, or nil if it has none that could be evicted.
func (b *Budget) NewReservation(address netip.Addr, conn *Conn) *Reservation {
	r := &Reservation{budget: b, address: address, conn: conn}
	if conn != nil {
		conn.reservation.Store(r)
	}
	return r
}

// Release returns all the bytes. Later reservations succeed, and count nothing.
func (r *Reservation) Release() {
	r.released.Store(true)
	if r.registered.Load() {
		r.endDecoding()
		r.budget.unregister(r)
	}
}

// ReserveRequest counts size more bytes of input. If they do not fit soon, it returns an *ExhaustedError.
func (r *Reservation) ReserveRequest(ctx context.Context, size int64) error {
	_, err := r.reserveRequest(ctx, size)
	return err
}

func (r *Reservation) reserveRequest(ctx context.Context, size int64) (class, error) {
	// Each reservation is classified by its own size, so that a small addition to an admitted body
	// does not wait for capacity that other admitted bodies hold.
	c := largeRequest
	switch total := r.requestBytes.Add(size); {
	case total <= uncountedBytes:
		return smallRequest, nil
	case size <= maxSmallBytes:
		c = smallRequest
	case size <= maxMediumBytes:
		c = mediumRequest
	}
	w, err := r.budget.grantOrEnqueue(r, c, size)
	if w == nil {
		return c, err
	}
	return c, r.budget.wait(ctx, w, requestWaitTimeout)
}

func (r *Reservation) reserveResult(ctx context.Context, size int64) error {
	c := largeResult
	switch total := r.resultBytes.Add(size); {
	case total <= uncountedBytes || size == 0:
		return nil
	case total <= maxSmallBytes:
		c = smallResult
	case total <= maxMediumBytes:
		c = mediumResult
	case total-size > maxMediumBytes:
		c = largeResultGrowth
	}
	w, err := r.budget.grantOrEnqueue(r, c, size)
	if w == nil {
		return err
	}
	if hook, ok := ctx.Value(waitHookKey{}).(func() func()); ok {
		defer hook()()
	}
	return r.budget.wait(ctx, w, resultWaitTimeout)
}
