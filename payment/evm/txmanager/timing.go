package txmanager

import (
	"time"

	"github.com/tollgate/tollgate/payment/internal/wait"
)

// Timing holds the intervals and timeouts of this package. The production values assume two-second blocks.
type Timing struct {
	// MinReceiptPollInterval follows a broadcast, for chains that mine or preconfirm at once. The interval then doubles
	// up to MaxReceiptPollInterval.
	MinReceiptPollInterval, MaxReceiptPollInterval time.Duration
	// IdlePollInterval is how often a key's poller checks for pending transactions without a notification.
	IdlePollInterval time.Duration
	// IdleRefreshInterval limits the RPC calls of a replica with nothing in flight.
	IdleRefreshInterval time.Duration
	// BlockTimeout is 1.5 blocks. An older unmined transaction is rebroadcast, and an older head is not advancing.
	BlockTimeout time.Duration
	// FeeBumpDelay is 4 blocks. An older unmined transaction is replaced with higher fees.
	FeeBumpDelay time.Duration
	// CancelTimeout is how long a node may reject a transaction before a cancellation unblocks the later nonces.
	CancelTimeout time.Duration
	// StallTimeout is how long the head may stay unchanged before the next RPC URL is used.
	StallTimeout time.Duration
	// MissingReceiptTimeout is how long a used nonce may have no receipt. Lagging nodes catch up well within it.
	MissingReceiptTimeout time.Duration
}

// NewTiming returns the production durations multiplied by timeScale.
func NewTiming(timeScale float64) Timing {
	return Timing{
		MinReceiptPollInterval: wait.Scale(5*time.Millisecond, timeScale),
		MaxReceiptPollInterval: wait.Scale(100*time.Millisecond, timeScale),
		IdlePollInterval:       wait.Scale(time.Second, timeScale),
		IdleRefreshInterval:    wait.Scale(5*time.Second, timeScale),
		BlockTimeout:           wait.Scale(3*time.Second, timeScale),
		FeeBumpDelay:           wait.Scale(8*time.Second, timeScale),
		CancelTimeout:          wait.Scale(20*time.Second, timeScale),
		StallTimeout:           wait.Scale(15*time.Second, timeScale),
		MissingReceiptTimeout:  wait.Scale(time.Minute, timeScale),
	}
}
