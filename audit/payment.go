package audit

import (
	"encoding/binary"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// State is the stage of a payment. An outbound transfer is only ever Authorized, Settled or WrittenOff.
type State string

// The states of a payment. Payment.BuildTransitionEntries lists the transitions.
const (
	// Authorized is signed and not known to be included. In the authorization flow its tool may have started.
	Authorized State = "authorized"
	// Settled is included on chain, or debited from an account.
	Settled State = "settled"
	// Delivered is a call that was charged, or a deposit that was credited.
	Delivered     State = "delivered"
	RefundPending State = "refund_pending"
	Refunded      State = "refunded"
	// Failed may have been broadcast, and was not included.
	Failed     State = "failed"
	WrittenOff State = "written_off"
	// Reversed was settled, and then removed by a reorg.
	Reversed State = "reversed"
	// Voided was never broadcast: its request joined an earlier call, or its tool ran before settlement and the call was not charged.
	Voided State = "voided"
)

// Inclusion is the position of a transfer on chain.
type Inclusion struct {
	Tx       common.Hash
	Block    uint64
	LogIndex uint
	// Confirmed is true once the block has the network's confirmations.
	Confirmed bool
}

// SellerShare is the part of a delivered call that belongs to the tool's seller.
type SellerShare struct {
	Seller common.Address
	Amount usdc.Amount
}

// Submission is the nonce reservation whose transaction last contained a payment.
type Submission struct {
	Reservation ReservationID
	// IsPending is true while the transaction may still be mined, or mined again after a reorg.
	IsPending bool
	// Tx is the latest attempt of an open reservation, and the mined attempt of a closed one.
	// It is zero if the reservation closed with a transaction that did not contain the payment.
	Tx common.Hash
}

// Payment is one movement of USDC, with its authorization and its progress.
type Payment struct {
	ID      PaymentID
	Network NetworkID
	Kind    Kind
	State   State
	usdc.Authorization
	// Signature is as the payer sent it, with any ERC-6492 wrapper.
	Signature []byte

	// Account is the account that a deposit credits, or that a prepaid call, withdrawal or payout debits.
	Account        Account
	Tool           string
	Share          SellerShare
	Memo           string
	IdempotencyKey string
	RequestHash    common.Hash
	// APIKey is the key that made a prepaid call.
	APIKey APIKeyID
	// ClientHash identifies the client address of a payment that has an idempotency key and no memo.
	ClientHash common.Hash
	// JoinedTo is the call that the request of a Voided payment joined. It is zero if the payment's own tool ran.
	JoinedTo PaymentID
	// Sequence is the number of a withdrawal or payout among those from its account to its payee.
	Sequence uint64
	RefundOf PaymentID

	LeaseOwner LeaseOwner
	// LeaseRemaining is measured by the database's clock, and is not positive once the lease has expired.
	LeaseRemaining time.Duration
	// LeaseRequestedAt is the local time before the commit that started the tool. It is not stored.
	LeaseRequestedAt time.Time
	// IdleTime is the time since the latest of the settlement, the end of the lease and the end of the collector's lease.
	IdleTime time.Duration
	Started  bool
	// HasSideEffects is true if the tool of an on-chain payment was started with side_effects.
	HasSideEffects bool
	// SimulatedBlock is the block at which the authorization was unused before a run that precedes its settlement, or nil.
	SimulatedBlock *uint64
	// ResponseSent is true if the whole response has been sent.
	ResponseSent bool
	// PartlySent is true if a request that joined the call has received part of its stream.
	PartlySent bool

	// Joinable is true if identical requests of the payer can find the call. One of them may become its
	// Collector, the request that receives the result, once CollectorLeaseRemaining is not positive.
	Joinable                bool
	Collector               LeaseOwner
	CollectorLeaseRemaining time.Duration
	// HasResult is true if the result of a joinable call is stored.
	HasResult bool

	// MayBeBroadcast is true if the authorization was unused at LastUnusedBlock, and may have been public since.
	MayBeBroadcast  bool
	LastUnusedBlock uint64
	// AttemptCount is the number of journaled transactions that have contained the payment.
	AttemptCount   int
	LastSubmission Submission
	Inclusion      Inclusion

	// FailureCode and FailureMessage are the fields of the payment's latest Failure.
	FailureCode    FailureCode
	FailureMessage string
	// WriteOffRequested is true if the operator has asked to write off an outbound transfer.
	WriteOffRequested bool

	CreatedAt time.Time
	// SettledAt and DeliveredAt are nil until the payment reaches that state.
	SettledAt, DeliveredAt *time.Time
}

// PayerName returns the paying wallet's address, or the id of the agent of an off-chain payment.
func (p *Payment) PayerName() string {
	if p.Kind.IsOffChain() {
		return string(p.Account.Agent())
	}
	return p.From.Hex()
}

// IsLeased reports whether a request holds the payment's lease.
func (p *Payment) IsLeased() bool { return p.LeaseRemaining > 0 }

// HasCollector reports whether a request waits for the result of a joinable call.
func (p *Payment) HasCollector() bool { return p.CollectorLeaseRemaining > 0 }

// LogDerivedNonce returns the stored nonce of a transfer that is recorded from its log, so that it is recorded only once.
func LogDerivedNonce(tx common.Hash, logIndex uint) []byte {
	return crypto.Keccak256(tx[:], binary.BigEndian.AppendUint64(nil, uint64(logIndex)))
}

// PayerOutcome is how one of a wallet's calls or deposits ended.
type PayerOutcome struct {
	Kind  Kind
	State State
	// OperatorAmount is the payment's amount less the seller's share.
	OperatorAmount usdc.Amount
	// AccountHasSpent is true if the account of a deposit has paid for a call.
	AccountHasSpent bool
}
