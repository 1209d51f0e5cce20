package audit

import "time"

// RunStart marks a payment's tool as started and renews the lease of Payment.LeaseOwner.
// It stores the payment's HasSideEffects and SimulatedBlock. It requires that owner, the stored state Payment.State, and a tool that has not started.
type RunStart struct {
	Payment *Payment
	// Inclusion, if set, settles an Authorized payment in the same commit. Without it the state does not change,
	// and an Authorized payment must never have been broadcast.
	Inclusion *Inclusion
	Lease     time.Duration
}

// RunEnd records the outcome of a run, or of sending its result. It requires the stored state Payment.State.
type RunEnd struct {
	Payment *Payment
	// To equals Payment.State for a result that has not been sent. Voided requires a payment that was never broadcast.
	To State
	// LeaseOwner, if set, must be the last owner of the payment's lease.
	LeaseOwner LeaseOwner
	// ResponseSent is true if the whole response has been sent, so that the call can no longer be joined.
	ResponseSent bool
	// Collector, if set, ends the lease and makes the call joinable once CollectorLease has passed.
	// Another collector with a live lease keeps it.
	Collector      LeaseOwner
	CollectorLease time.Duration
	// Result is stored for a retry. A large one goes through StoreResult instead.
	Result  *Result
	Failure Failure
	// NextCheckIn is when recovery examines the payment again, unless To is final for it.
	NextCheckIn time.Duration
}

// Reschedule sets when recovery examines a payment again. It requires the stored state Payment.State.
type Reschedule struct {
	Payment     *Payment
	NextCheckIn time.Duration
	// LastUnusedBlock, if set, is a later block at which the authorization was unused. A search for its use starts there.
	LastUnusedBlock uint64
	// BlockedReason, if set, says why an outbound transfer cannot be sent.
	BlockedReason string
}

// UnchargedState returns the state that follows when the payment's call fails or its result is never collected.
func (p *Payment) UnchargedState() State {
	switch {
	case p.State == Authorized:
		return Voided
	case p.Kind == KindPrepaid:
		return Refunded
	}
	return RefundPending
}
