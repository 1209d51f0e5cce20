package rpcbudget

import (
	"context"
	"net/netip"
	"sync"
)

// Request tracks the calls made for one HTTP request, until it is known whether the request paid.
// A nil *Request represents work that no request caused.
type Request struct {
	host netip.Addr

	mu          sync.Mutex
	paid, ended bool
	pending     []*Reservation
}

type requestKey struct{}

// StartRequest attaches a Request from the client at host to ctx. The caller must call End.
func StartRequest(ctx context.Context, host netip.Addr) (context.Context, *Request) {
	request := &Request{host: host}
	return context.WithValue(ctx, requestKey{}, request), request
}

// GetRequest returns the Request in ctx, or nil.
func GetRequest(ctx context.Context) *Request {
	request, _ := ctx.Value(requestKey{}).(*Request)
	return request
}

// Host is the client's address.
func (r *Request) Host() netip.Addr {
	if r == nil {
		return netip.Addr{}
	}
	return r.host
}

// ChargeUnlessPaid charges the reservation when the request ends, unless MarkPaid is called first.
func (r *Request) ChargeUnlessPaid(reservation *Reservation) {
	if r == nil {
		reservation.Charge()
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		reservation.Charge()
	} else {
		r.pending = append(r.pending, reservation)
	}
}

// MarkPaid records that the request's payment passed its simulation and is being broadcast.
func (r *Request) MarkPaid() {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.paid = true
}

// End charges the request's calls if it has not paid.
func (r *Request) End() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.paid {
		for _, reservation := range r.pending {
			reservation.Charge()
		}
	}
	r.pending, r.ended = nil, true
}
