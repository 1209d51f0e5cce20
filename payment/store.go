package payment

import (
	"context"
	"time"

	"github.com/tollgate/tollgate/audit"
)

// Store is the durable record of payments. audit/payments implements it, and documents each method's conditions.
// A boolean result is false if a condition no longer held, and nothing was changed.
type Store interface {
	ClaimStore
	TransitionStore
	LeaseStore
	ResultStore
}

// ClaimStore creates, finds and removes the rows that keep a credential from being used twice.
type ClaimStore interface {
	ClaimPayment(request audit.ClaimRequest) (audit.ClaimResult, error)
	GetPayment(ctx context.Context, id audit.PaymentID) (audit.Payment, error)
	GetRefund(ctx context.Context, id audit.PaymentID) (audit.Payment, error)
	FindClaim(ctx context.Context, like *audit.Payment) (audit.Payment, error)
	ListJoinable(ctx context.Context, like *audit.Payment, maxIdle time.Duration) ([]audit.Payment, error)
	VoidJoined(ctx context.Context, payment *audit.Payment, joinedTo audit.PaymentID) (bool, error)
	DeleteVoided(ctx context.Context, id audit.PaymentID) error
	DeleteUnsentClaim(ctx context.Context, id audit.PaymentID, owner audit.LeaseOwner) (bool, error)
	ClearIdempotencyKey(ctx context.Context, id audit.PaymentID) error
	ReplaceIdempotencyKey(ctx context.Context, id audit.PaymentID, key string) (bool, error)
}

// TransitionStore changes a payment's state in one commit with its ledger entries.
type TransitionStore interface {
	StartRun(start audit.RunStart) (bool, error)
	EndRun(end audit.RunEnd) (bool, error)
	RecordInclusion(payment *audit.Payment, inclusion audit.Inclusion, nextCheckIn time.Duration) (bool, error)
	RecordRevert(payment *audit.Payment, failure audit.Failure, nextCheckIn time.Duration) (bool, error)
	RecordTerminalFailure(payment *audit.Payment, to audit.State, failure audit.Failure) (bool, error)
	MarkDelivered(payment *audit.Payment) (bool, error)
	AbandonCall(payment *audit.Payment, failure audit.Failure) (bool, error)
	Reschedule(reschedule audit.Reschedule) (bool, error)
	StopRecovery(payment *audit.Payment) (bool, error)
	ScheduleRecovery(ctx context.Context, id audit.PaymentID, lastUnusedBlock *uint64) error
	ClearSubmission(ctx context.Context, payment *audit.Payment) error
}

// LeaseStore decides which request runs a call, and which one receives its result.
type LeaseStore interface {
	AcquireLease(ctx context.Context, id audit.PaymentID, owner audit.LeaseOwner, lease time.Duration) (bool, error)
	AcquireCollectorLease(ctx context.Context, id audit.PaymentID, collector audit.LeaseOwner, lease time.Duration) (bool, error)
	RenewLease(renewal audit.Renewal) (bool, error)
	ReleaseLease(ctx context.Context, id audit.PaymentID, owner audit.LeaseOwner) error
}

// ResultStore keeps results and running streams for retries.
type ResultStore interface {
	StoreResult(id audit.PaymentID, result audit.Result) error
	GetResult(ctx context.Context, id audit.PaymentID) (audit.Result, error)
	GetResultSize(ctx context.Context, id audit.PaymentID) (int64, error)
	ReopenCall(ctx context.Context, id audit.PaymentID, result audit.Result) error
	AppendStreamChunk(id audit.PaymentID, offset int, chunk audit.StreamChunk) error
	ReadStreamChunk(ctx context.Context, id audit.PaymentID, offset int) (audit.StreamChunk, error)
	MarkPartlySent(ctx context.Context, id audit.PaymentID, collector audit.LeaseOwner) (bool, error)
}
