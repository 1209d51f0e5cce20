package audit

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Destination is a wallet to which an account's funds can be sent.
type Destination struct {
	Wallet common.Address
	// Withdrawable is the wallet's deposits less the transfers to it.
	Withdrawable usdc.Amount
	// NextSequence is the sequence number of the next transfer to the wallet.
	NextSequence uint64
	// PendingCount counts the transfers to the wallet that have not settled, and SentToday all those of the last 24 hours.
	PendingCount, SentToday int
	// FirstBlock is at or before the block of any transfer to the wallet that the database lacks.
	FirstBlock uint64
	// CheckedBlock is a block up to which the database has every transfer to the wallet.
	CheckedBlock uint64
	// Shortfall is the part of the transfers to the wallet that the account could not cover.
	Shortfall usdc.Amount
}

// AccountDestination is a Destination with its account.
type AccountDestination struct {
	Account Account
	Destination
}

// OutboundBatch is the signed transfers of one withdrawal or payout, all from one account.
type OutboundBatch struct {
	Transfers []Payment
	// MaxSpend, if set, is the maximum that the account may have spent in total.
	MaxSpend *usdc.Amount
	// Key is stored with the transfers, unless its IdempotencyKey is empty.
	Key WithdrawalKey
}

// WithdrawalKey identifies a withdrawal request that has an idempotency key.
type WithdrawalKey struct {
	// Requester scopes IdempotencyKey: the agent's account for an API key, and the PayerAccount for a sign-in.
	Requester      Account
	IdempotencyKey string
	RequestHash    common.Hash
}

// UnspentDeposits is the part of an account's balance that belongs to one depositor.
type UnspentDeposits struct {
	Amount usdc.Amount
	// AccountSpend is the account's total spending at the time of Amount.
	AccountSpend usdc.Amount
}
