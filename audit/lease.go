package audit

import "time"

// LeaseOwner identifies the one request that may work on a payment until its lease expires.
type LeaseOwner int64

// Renewal extends the leases of the request that runs a call or waits for its result, and makes the call joinable.
type Renewal struct {
	ID    PaymentID
	Owner LeaseOwner
	Lease time.Duration
	// CallerDisconnected ends the request's collector lease, so that an identical request can acquire it.
	CallerDisconnected bool
}
