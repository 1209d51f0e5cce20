package membudget

import "context"

type reservationKey struct{}

// WithReservation returns a context that carries r.
func WithReservation(ctx context.Context, r *Reservation) context.Context {
	return context.WithValue(ctx, reservationKey{}, r)
}

// FromContext returns the reservation of ctx's request, or nil if it has none.
func FromContext(ctx context.Context) *Reservation {
	r, _ := ctx.Value(reservationKey{}).(*Reservation)
	return r
}

// ReserveResult adds size bytes of a result to the reservation in ctx, until its request ends.
// It waits for capacity, and returns an *ExhaustedError only if ctx ends or resultWaitTimeout passes first.
func ReserveResult(ctx context.Context, size int64) error {
	r := FromContext(ctx)
	if r == nil {
		return nil
	}
	return r.reserveResult(ctx, size)
}

type waitHookKey struct{}

// WithWaitHook returns a context under which ReserveResult calls hook before it waits, and the returned function afterwards.
// It lets a tool's timeout exclude that wait.
func WithWaitHook(ctx context.Context, hook func() (afterWait func())) context.Context {
	return context.WithValue(ctx, waitHookKey{}, hook)
}
