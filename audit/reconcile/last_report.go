package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

const maxListedDiscrepancies = 100

// versionedReport has every discrepancy in the ledger, because a later run may have to carry them over.
type versionedReport struct {
	Report  audit.StoredReport
	Version time.Time
}

// saveReport stores the report of a run that checked the payments created at or after since. It adds the previous
// report's discrepancies in older payments, which would otherwise disappear without having been fixed.
func (r *Reconciler) saveReport(ctx context.Context, found audit.Report, since time.Time) (audit.Report, error) {
	firstCheckedID := audit.FirstPaymentIDAt(since)
	for {
		previous, err := r.getVersionedReport(ctx)
		if err != nil && !errors.Is(err, audit.ErrNotFound) {
			return found, err
		}
		report := found
		report.Discrepancies = slices.Clip(found.Discrepancies)
		for _, discrepancy := range previous.Report.Discrepancies {
			if discrepancy.IsInLedger() && discrepancy.PaymentID.Compare(firstCheckedID) < 0 {
				report.Discrepancies = append(report.Discrepancies, discrepancy)
			}
		}
		saved, err := r.db.Exec(ctx, "save the report", `
			INSERT INTO last_reconciliation AS last (network_id, only_row, at, report) VALUES (@network, nullif(@is_primary, false), now(), @report)
			ON CONFLICT (network_id) DO UPDATE SET at = excluded.at, report = excluded.report WHERE last.at = @version`,
			postgres.Args{"network": r.network, "is_primary": r.network == audit.PrimaryNetwork, "report": newStoredReport(report), "version": previous.Version})
		// If a concurrent run has saved its report first, the next iteration merges with that one.
		if saved || err != nil && !postgres.HasCode(err, postgres.UniqueViolation) {
			return report, err
		}
	}
}

func newStoredReport(report audit.Report) audit.StoredReport {
	inLedger, onChain := []audit.Discrepancy{}, []audit.Discrepancy{}
	for _, discrepancy := range report.Discrepancies {
		if discrepancy.IsInLedger() {
			inLedger = append(inLedger, discrepancy)
		} else if len(onChain) < maxListedDiscrepancies {
			onChain = append(onChain, discrepancy)
		}
	}
	stored := audit.StoredReport{At: time.Now().UTC(), Report: report, Count: len(report.Discrepancies)}
	stored.Discrepancies = append(inLedger, onChain...)
	return stored
}

func (r *Reconciler) getVersionedReport(ctx context.Context) (versionedReport, error) {
	return r.db.QueryOne(ctx, "read the last report", pgx.RowToStructByName[versionedReport],
		`SELECT report, at AS version FROM last_reconciliation WHERE network_id = @network`, postgres.Args{"network": r.network})
}

// GetLastReport returns the latest report with its first 100 discrepancies, or fails with audit.ErrNotFound.
func (r *Reconciler) GetLastReport(ctx context.Context) (audit.StoredReport, error) {
	last, err := r.getVersionedReport(ctx)
	report := last.Report
	report.Discrepancies = report.Discrepancies[:min(len(report.Discrepancies), maxListedDiscrepancies)]
	return report, err
}

// A periodic run checks the payments of recentLedgerAge, or the newest recentLedgerPayments if there are more.
const (
	recentLedgerAge      = 48 * time.Hour
	recentLedgerPayments = 100_000
)

// findRecentLedgerStart returns the time from which a periodic run checks payments. It covers every payment since the last run, however many.
func (r *Reconciler) findRecentLedgerStart(ctx context.Context) (time.Time, error) {
	oldest := time.Now().Add(-recentLedgerAge)
	last, err := r.GetLastReport(ctx)
	if err != nil && !errors.Is(err, audit.ErrNotFound) {
		return oldest, err
	}
	since, err := r.db.QueryOne(ctx, "find the recent payments", pgx.RowTo[time.Time],
		`SELECT created_at FROM payments WHERE id = (SELECT id FROM payments ORDER BY id DESC OFFSET @count LIMIT 1)`, postgres.Args{"count": recentLedgerPayments})
	if errors.Is(err, audit.ErrNotFound) {
		return oldest, nil
	}
	// The last run may have read an unfinished payment up to Timeout before it saved its report.
	if uncheckedSince := last.At.Add(-Timeout); uncheckedSince.Before(since) {
		since = uncheckedSince
	}
	if since.Before(oldest) {
		since = oldest
	}
	return since, err
}
