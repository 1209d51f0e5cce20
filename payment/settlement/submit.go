// Package settlement defines the types exchanged between the payment processor and a settlement back end. It does no I/O.
package settlement

import (
	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
)

// Request asks a back end to simulate or settle one payment.
type Request struct {
	audit.BatchMember
	Transfer contracts.SignedAuthorization
	// PreviouslySimulated is true if an earlier simulation found the authorization unused.
	PreviouslySimulated bool
	// ReturnAfterBroadcast ends the request at the broadcast, for a caller that observes the chain itself.
	ReturnAfterBroadcast bool
	// Unbatched sends the payment in a transaction of its own.
	Unbatched bool
}

// SubmitStatus is the outcome of a Request. Only SubmitRejected may tell a client to pay again.
type SubmitStatus int

const (
	// SubmitPending means that the payment may have been broadcast. An Observation decides it.
	SubmitPending SubmitStatus = iota
	// SubmitIncluded means that the token logged the transfer.
	SubmitIncluded
	// SubmitRejected means that the payment failed its simulation, and this request did not broadcast it.
	SubmitRejected
	// SubmitUnavailable means that an outage kept this request from broadcasting the payment.
	SubmitUnavailable
	// SubmitSimulated means that the payment passed a simulation that was not meant to broadcast it.
	SubmitSimulated
)

// SubmitResult is a back end's response to a Request.
type SubmitResult struct {
	Status SubmitStatus
	// Inclusion is set for SubmitIncluded, Rejection for SubmitRejected, and Err for SubmitUnavailable.
	Inclusion audit.Inclusion
	Rejection contracts.SimulationStatus
	// Err is safe to show to the caller.
	Err error
	// LastUnusedBlock is a block at which this request found the authorization unused, or nil.
	LastUnusedBlock *uint64
}
