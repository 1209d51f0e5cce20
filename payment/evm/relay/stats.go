package relay

import (
	"math/big"
	"time"

	"github.com/tollgate/tollgate/payment/evm/txmanager"
)

// Stats is the relay's cached state, for metrics and the console.
type Stats struct {
	Head uint64
	// HeadSeenAt is when the head last changed.
	HeadSeenAt time.Time
	// GasPrice is the base fee plus the priority fee, in wei.
	GasPrice *big.Int
	// Queued counts the requests of Submit that are in no batch yet.
	Queued int
	Keys   []txmanager.KeyStats
}

// GetStats returns the cached state. It does no I/O.
func (r *Relay) GetStats() Stats {
	state := r.chain.State()
	return Stats{
		Head: uint64(state.Head.Number), HeadSeenAt: state.HeadChangedAt, GasPrice: state.GasPrice(),
		Queued: r.submissions.countQueued(), Keys: r.keys.GetStats(),
	}
}
