package relay

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/evm/txmanager"
	"github.com/tollgate/tollgate/payment/internal/wait"
)

const (
	// maxPassFailures consecutive failed passes are an outage, which stops new payments. A single failure is not.
	maxPassFailures = 2
	// maxProbeFailures is higher, so that an unreachable database is reported as such first.
	maxProbeFailures = maxPassFailures + 1
)

// monitor runs the periodic work of the relay, and caches what CheckReady needs so that it does no I/O.
type monitor struct {
	database     Database
	chain        *txmanager.ChainView
	keys         *txmanager.KeyPool
	transactions *txmanager.Manager
	settler      *settlerTracker
	timing       Timing
	log          *slog.Logger

	mu sync.Mutex
	// passOutage is set while passes keep failing, and writeOutage while the write probe does.
	passOutage, writeOutage error
}

// checkReady returns the first reason why no transaction could settle a payment, or nil.
func (m *monitor) checkReady() error {
	m.mu.Lock()
	outage := cmp.Or(m.passOutage, m.writeOutage)
	m.mu.Unlock()
	return cmp.Or(outage, m.chain.CheckBaseFee(), m.keys.CheckReady(), m.settler.checkReady())
}

func (m *monitor) run(ctx context.Context) {
	failureCount := 0
	for interval := time.Duration(0); wait.Sleep(ctx, interval); {
		err := m.runPass(ctx, failureCount > 0 || m.checkReady() != nil)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			failureCount = 0
		} else {
			failureCount++
			m.log.WarnContext(ctx, "the relay's monitor pass failed", "error", err)
		}
		var outage error
		if failureCount >= maxPassFailures {
			outage = errChainUnreachable
			if errors.Is(err, txmanager.ErrJournalUnavailable) {
				outage = errDatabaseUnreachable
			}
		}
		m.mu.Lock()
		m.passOutage = outage
		m.mu.Unlock()

		interval = m.timing.MonitorInterval
		if errors.Is(m.checkReady(), errNoSettler) {
			interval = m.timing.DeploymentMonitorInterval
		}
	}
}

// runPass monitors the open transactions, and refreshes the Settler's state whenever the chain state was refreshed.
func (m *monitor) runPass(ctx context.Context, forceRefresh bool) error {
	refreshed, err := m.transactions.RunMonitorPass(ctx, forceRefresh)
	if !refreshed {
		return err
	}
	if err := m.settler.refresh(ctx); err != nil {
		return err
	}
	// CheckReady reports the missing Settler, so a failed deployment is not an outage.
	if err := m.settler.deployIfMissing(ctx); err != nil && ctx.Err() == nil {
		m.log.WarnContext(ctx, "deploying the Settler failed", "error", err)
	}
	return nil
}

// runWriteProbe detects a database that serves reads but could not claim or journal a payment.
// It is a separate loop, because a write can block on a lock or a synchronous standby.
func (m *monitor) runWriteProbe(ctx context.Context) {
	failureCount := 0
	for interval := time.Duration(0); wait.Sleep(ctx, interval); interval = m.timing.WriteProbeInterval {
		err := m.database.CheckWritable(ctx)
		if ctx.Err() != nil {
			return
		}
		failureCount++
		if err == nil {
			failureCount = 0
		} else if failureCount == 1 {
			m.log.WarnContext(ctx, "the database write probe failed", "error", err)
		}
		var outage error
		if errors.Is(err, audit.ErrReadOnly) {
			outage = errDatabaseReadOnly
		} else if failureCount >= maxProbeFailures {
			outage = errDatabaseNotWritable
		}
		m.mu.Lock()
		m.writeOutage = outage
		m.mu.Unlock()
	}
}
