package jobs

import (
	"context"
	"errors"
	"sync"

	"github.com/riverqueue/river"

	"github.com/tollgate/tollgate/audit"
)

type worker struct {
	config Config
	// reconcileMu keeps slow reconciliations from occupying every worker. A unique River job would too,
	// but after a crash it would block all runs until River rescued it.
	reconcileMu sync.Mutex
}

func (w *worker) runReconciliation(ctx context.Context, _ *river.Job[reconcileJob]) error {
	if !w.reconcileMu.TryLock() {
		return nil
	}
	defer w.reconcileMu.Unlock()
	log := w.config.Log
	result, err := w.reconcileAndCheckpoint(ctx)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		log.WarnContext(ctx, "reconciliation did not finish", "error", err)
	case len(result.Discrepancies) > 0:
		log.ErrorContext(ctx, "the ledger and the chain differ: run tollgate reconcile",
			"differences", len(result.Discrepancies), "first", result.Discrepancies[0].Cause)
	default:
		log.InfoContext(ctx, "the ledger matches the chain", "through_block", result.Blocks.To, "transfers", result.Transfers)
	}
	return err
}

func (w *worker) reconcileAndCheckpoint(ctx context.Context) (audit.Report, error) {
	reconciler := w.config.Reconciler
	if err := reconciler.RecordPrices(ctx, w.config.ListPrices()); err != nil {
		return audit.Report{}, err
	}
	result, err := reconciler.Reconcile(ctx, w.config.Chain, audit.Scope{Ledger: audit.RecentLedger})
	if err != nil {
		return result, err
	}
	return result, reconciler.AdvanceCheckpoint(ctx)
}

func (w *worker) runPayouts(ctx context.Context, _ *river.Job[payoutJob]) error {
	err := w.config.PayOut(ctx)
	if err != nil && ctx.Err() == nil {
		w.config.Log.WarnContext(ctx, "payouts failed, and the next run retries them", "error", err)
	}
	return err
}

func (w *worker) runMaintenance(ctx context.Context, _ *river.Job[maintenanceJob]) error {
	return errors.Join(w.config.Reports.RollUpTotals(ctx), w.config.Payments.PruneResults(ctx, w.config.ResultTTL), w.config.Journal.PruneAttempts(ctx))
}
