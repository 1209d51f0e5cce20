package audit

import "errors"

// The errors that callers of the stores distinguish.
var (
	// ErrNotFound means that the database has no such record.
	ErrNotFound = errors.New("not found")
	// ErrReadOnly means that the database accepts no writes.
	ErrReadOnly = errors.New("the database is read-only")
	// ErrOverdraft means that an account's balance is below the amount to debit. Nothing was written.
	ErrOverdraft = errors.New("the amount exceeds the account's balance")
	// ErrSequenceTaken means that a concurrent transfer from the account was stored first. Nothing was written.
	ErrSequenceTaken = errors.New("another transfer from the account has the same sequence number or idempotency key")
	// ErrNonceReserved means that another replica has journaled the same nonce, or the same deployment. Nothing was written.
	ErrNonceReserved = errors.New("another transaction has reserved the nonce or the deployment")
	// ErrNoState means that a node has pruned the balances of an old block.
	ErrNoState = errors.New("the node has no state that old: use an archive node")
)
