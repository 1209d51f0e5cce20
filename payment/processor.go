// Package payment holds the processor, which takes a payment of any scheme through claim, settlement, run and
// delivery, and the recoverer, which finishes the payments that a request left open.
//
// Schemes, settlement back ends, the store and the loss limiter reach it through the interfaces in
// scheme.go, submitter.go, store.go and loss.go.
package payment

import (
	"log/slog"
	"sync"

	"github.com/tollgate/tollgate/audit"
)

// Config holds the dependencies of a Processor and a Recoverer.
type Config struct {
	Store   Store
	Schemes map[SchemeName]Scheme
	// Submitters holds the settlement back end of each network.
	Submitters map[audit.NetworkID]Submitter
	Losses     LossLimiter
	// WakeRecovery starts a recovery pass ahead of its schedule. It must not block.
	WakeRecovery func()
	// Done ends the background retries of commits when it is closed.
	Done   <-chan struct{}
	Timing Timing
	Log    *slog.Logger
}

// Processor charges payments for tool runs and deposits. It is safe for concurrent use.
type Processor struct {
	store        Store
	schemes      map[SchemeName]Scheme
	settler      settler
	losses       LossLimiter
	wakeRecovery func()
	done         <-chan struct{}
	timing       Timing
	log          *slog.Logger

	// disconnects maps a requestKey to a channel that closes once its caller's disconnect is recorded.
	disconnects sync.Map
}

// NewProcessor returns a Processor. It starts no goroutine.
func NewProcessor(config Config) *Processor {
	return &Processor{
		store: config.Store, schemes: config.Schemes, settler: settler{config.Schemes, config.Submitters}, losses: config.Losses,
		wakeRecovery: config.WakeRecovery, done: config.Done, timing: config.Timing, log: config.Log,
	}
}

// CheckQuote returns an *UnavailableError if the scheme cannot take a payment for quote now. It does no I/O.
func (p *Processor) CheckQuote(scheme SchemeName, quote Quote) error {
	return p.schemes[scheme].CheckQuote(quote)
}
