package payment

import (
	"time"

	"github.com/tollgate/tollgate/payment/internal/wait"
)

// Timing holds the timeouts and intervals of the processor and of recovery.
type Timing struct {
	// SettleTimeout bounds a request's wait for its settlement.
	SettleTimeout time.Duration
	// ResumeWindow is how long an uncollected call waits for its caller's retry.
	ResumeWindow time.Duration
	// ConfirmationDelay is the usual time from a receipt to its last confirmation.
	ConfirmationDelay time.Duration
	// LeaseMargin is the time that a request has, beyond its own wait, to commit an outcome.
	LeaseMargin time.Duration
	// LeaseConfirmTimeout is how long a request asks an unreachable database whether it still owns its lease.
	LeaseConfirmTimeout time.Duration
	// WriteRetryDelay is the pause before a failed database write is repeated.
	WriteRetryDelay time.Duration
	// SettlementPoll, ResultPoll and StreamPoll pace the reads of a request that waits for
	// a settlement, for another request's result, and for a collector of its stream.
	SettlementPoll, ResultPoll, StreamPoll Backoff
	// ConfirmationCheckInterval is the time between checks of a deposit or outbound transfer that awaits confirmations.
	ConfirmationCheckInterval time.Duration
	// RecheckInterval is the time between recovery's checks of a payment that waits for a block.
	RecheckInterval time.Duration
	// BlockedRetryInterval is the time between attempts that depend on a cause outside the gateway.
	BlockedRetryInterval time.Duration
	// ResubmitTimeout bounds recovery's wait for the back end, and ResubmitDelay is the first pause after a resubmission.
	ResubmitTimeout, ResubmitDelay time.Duration
}

// TimingSettings are the inputs of NewTiming.
type TimingSettings struct {
	SettleTimeout, ResumeWindow time.Duration
	Confirmations               uint64
	// TimeScale multiplies every duration that no setting configures. It is 1 in production.
	TimeScale float64
}

// NewTiming returns the timing for a network with a block about every two seconds.
func NewTiming(settings TimingSettings) Timing {
	scale := func(d time.Duration) time.Duration { return wait.Scale(d, settings.TimeScale) }
	blockInterval := scale(2 * time.Second)
	return Timing{
		SettleTimeout:             settings.SettleTimeout,
		ResumeWindow:              settings.ResumeWindow,
		ConfirmationDelay:         time.Duration(settings.Confirmations) * blockInterval,
		LeaseMargin:               scale(12 * time.Second),
		LeaseConfirmTimeout:       scale(2 * time.Second),
		WriteRetryDelay:           scale(250 * time.Millisecond),
		SettlementPoll:            Backoff{Min: scale(20 * time.Millisecond), Max: scale(500 * time.Millisecond)},
		ResultPoll:                Backoff{Min: 5 * time.Millisecond, Max: scale(250 * time.Millisecond)},
		StreamPoll:                Backoff{Min: scale(100 * time.Millisecond), Max: scale(time.Second)},
		ConfirmationCheckInterval: scale(time.Second),
		RecheckInterval:           blockInterval,
		BlockedRetryInterval:      scale(10 * time.Second),
		ResubmitTimeout:           scale(5 * time.Second),
		ResubmitDelay:             scale(time.Second),
	}
}

// Backoff is a delay that doubles from Min up to Max.
type Backoff struct{ Min, Max time.Duration }

func (b Backoff) getNextDelay(previous time.Duration) time.Duration {
	return min(max(2*previous, b.Min), b.Max)
}
