package payment

import (
	"context"
	"time"

	"github.com/tollgate/tollgate/audit"
)

// Operation is the tool run that a payment buys.
type Operation struct {
	// Timeout is the longest that Run takes, unless it streams.
	Timeout time.Duration
	// SideEffects means that a successful run is charged even if nobody collects its result.
	SideEffects bool
	// Run is called at most once for a payment, across all requests and replicas.
	// It must send nothing to the caller unless mayStream is true, which means that the payment has settled.
	Run func(ctx context.Context, payment *audit.Payment, mayStream bool) RunResult
	// GetUnsentStream returns a running stream from its beginning, if the caller has missed part of it. It is safe to call during Run.
	GetUnsentStream func() audit.StreamChunk
	// Forward sends the caller the next part of a stream that another request runs. It is nil if the transport cannot stream.
	Forward func(*audit.Payment, audit.StreamChunk) error
	// ReserveMemory is called before size bytes of a stored result are loaded.
	ReserveMemory func(ctx context.Context, size int64) error
	// RecordSettlementTime, if set, is told once how long the payment took to settle on chain.
	RecordSettlementTime func(time.Duration)
}

// RunResult is the outcome of Operation.Run.
type RunResult struct {
	audit.Result
	// FailureMessage says why the run failed, and CallerAtFault counts that failure against the payer.
	FailureMessage string
	CallerAtFault  bool
	// StreamedBytes is the length of the prefix of Body that the caller has been sent as a stream.
	StreamedBytes int
	// HasSentContent means that the caller was sent content, and StreamInterrupted that it disconnected before the rest.
	HasSentContent, StreamInterrupted bool
	// LimitReached means that the run failed because its stream exceeded the size or duration limit.
	LimitReached bool
}
