package audit

import (
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// ReservationID identifies a NonceReservation. Zero means none.
type ReservationID int64

// NonceReservation is one nonce of one relayer key, with every transaction signed for it.
type NonceReservation struct {
	ID     ReservationID
	Sender common.Address
	Nonce  uint64
	Open   bool
	// Age counts from the first attempt and AttemptAge from the last, by the database's clock.
	Age, AttemptAge time.Duration
	// Hashes are those of the attempts, oldest first. They are pruned a week after the reservation closes.
	Hashes []common.Hash
}

// Attempt is one signed transaction of a reservation.
type Attempt struct {
	Hash   common.Hash
	Signed []byte
}

// BatchMember is a payment in a new transaction, with its last reservation as the sender read it.
type BatchMember struct {
	ID              PaymentID
	LastReservation ReservationID
}

// JournalEntry is a transaction that is about to be broadcast.
type JournalEntry struct {
	Sender  common.Address
	Nonce   uint64
	Attempt Attempt
	// Deploys is the hash of the code that the transaction deploys, if any.
	Deploys common.Hash

	Members []BatchMember
	// LastUnusedBlock is the block at which Members were simulated.
	LastUnusedBlock uint64
	// NextCheckIn is the delay after which recovery examines Members.
	NextCheckIn time.Duration
}

// StaleBatchError lists the members that were deleted, voided, finished or resubmitted after they were queued.
type StaleBatchError struct{ IDs []PaymentID }

func (e *StaleBatchError) Error() string {
	return fmt.Sprintf("journal batch: payments %v were released, finished or resubmitted after they were queued", e.IDs)
}

// GasEntry is what one confirmed transaction cost its sender.
type GasEntry struct {
	Tx             common.Hash
	Block, GasUsed uint64
	// L1Wei is a rollup's data fee, which the gas price does not include.
	ExecutionWei, L1Wei *big.Int
}
