package settlement

import (
	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
)

// ChainStatus is the state of an authorization on its network.
type ChainStatus int

// All but Unknown and Unused are based on a log or a confirmed block, never on the absence of a response.
const (
	// Unknown means that the nodes disagree, or that the evidence is not confirmed yet.
	Unknown ChainStatus = iota
	// Included means that the token logged the transfer with the authorized payee and value, in any sender's transaction.
	Included
	// Unused means that the authorization can still be included.
	Unused
	// Reverted means that it can still be included, but failed in a confirmed transaction of the relay.
	Reverted
	// Expired means that a confirmed block is past its validBefore with the nonce unused.
	Expired
	// NonceConsumed means that its payer canceled it, or used its nonce on other terms, in a confirmed block.
	NonceConsumed
)

// Observation is the status that a back end observed for one authorization.
type Observation struct {
	Status ChainStatus
	// Inclusion is set for Included and NonceConsumed.
	Inclusion audit.Inclusion
	// LastUnusedBlock is set for Unused and Reverted.
	LastUnusedBlock uint64
	// ConflictingTransfer is the transfer that a consumed nonce was used for. It is zero for a cancellation.
	ConflictingTransfer contracts.TransferEvent
}
