package audit

import (
	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// HistoryGap is a block range in which this deployment may have made transfers that the database lacks.
// A starting gateway records one when it finds signs of a restore: relayer transactions outside the journal, or a new key.
type HistoryGap struct {
	BlockRange
	// HoldUntil is the chain time until which a signature that the database lacks may still be included, or zero.
	HoldUntil usdc.UnixTime
}

// Relayer is an address that has sent this deployment's transactions.
type Relayer struct {
	Address common.Address
	// NextNonce is above every nonce that is in the journal or in a history gap.
	NextNonce uint64
}

// Startup is what a starting gateway has read from its configuration and from the chain.
type Startup struct {
	HeadBlock uint64
	Wallets   []common.Address
	Relayers  []Relayer
	// Gap is nil if there is no sign of a restore. Its From is ignored: a gap starts at the reconciliation checkpoint.
	Gap *HistoryGap
}

// TransferOrigin is what a receipt shows about one of its transfers.
type TransferOrigin struct {
	// Relayed is true if one of the deployment's relayers sent the transaction.
	Relayed bool
	// Authorized is true for an EIP-3009 transfer, and Nonce is then its nonce.
	Authorized bool
	Nonce      usdc.Nonce
}
