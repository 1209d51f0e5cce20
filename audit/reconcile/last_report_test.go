package reconcile

import (
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
)

func TestMain(m *testing.M) { devstacktest.Main(m) }

func newReconciler(pool *pgxpool.Pool, network audit.NetworkID) *Reconciler {
	db := postgres.New(pool)
	return New(db, network, payments.NewTransfers(db, network))
}

// saveAndCount saves the report of a run that found discrepancies, and returns the stored count.
func saveAndCount(t *testing.T, r *Reconciler, since time.Time, discrepancies ...audit.Discrepancy) int {
	t.Helper()
	audittest.Must(r.saveReport(t.Context(), audit.Report{Discrepancies: discrepancies}, since))(t)
	last := audittest.Must(r.GetLastReport(t.Context()))(t)
	audittest.RequireEqual(t, "listed discrepancies", len(last.Discrepancies), min(last.Count, maxListedDiscrepancies))
	return last.Count
}

func TestOlderDiscrepanciesAreCarriedOverBeyondTheListLimit(t *testing.T) {
	r, since := newReconciler(audittest.NewPool(t), audit.PrimaryNetwork), time.Now().Add(-time.Hour)
	old := slices.Repeat([]audit.Discrepancy{{Kind: audit.WrongBalance}}, 150)
	recent := slices.Repeat([]audit.Discrepancy{{Kind: audit.IncorrectEntry, PaymentID: audit.NewPaymentID()}, {Kind: audit.Unexplained}}, 168)
	audittest.RequireEqual(t, "after a full run", saveAndCount(t, r, time.Time{}, old...), 150)
	audittest.RequireEqual(t, "with recent ones too", saveAndCount(t, r, since, recent...), 150+2*168)
	audittest.RequireEqual(t, "once those are fixed", saveAndCount(t, r, since), 150)
	audittest.RequireEqual(t, "after a clean full run", saveAndCount(t, r, time.Time{}), 0)
}

func TestPeriodicRunKeepsAConcurrentlySavedDiscrepancy(t *testing.T) {
	pool, ctx := audittest.NewPool(t), t.Context()
	r := newReconciler(pool, audit.PrimaryNetwork)
	saveAndCount(t, r, time.Time{})
	fullRun := audittest.Must(pool.Begin(ctx))(t)
	defer func() { _ = fullRun.Rollback(ctx) }()
	audittest.Must(fullRun.Exec(ctx, `UPDATE last_reconciliation SET at = now(), report = $1 WHERE only_row`,
		newStoredReport(audit.Report{Discrepancies: []audit.Discrepancy{{Kind: audit.WrongBalance}}})))(t)

	periodicErr := make(chan error, 1)
	go func() {
		_, err := r.saveReport(ctx, audit.Report{}, time.Now())
		periodicErr <- err
	}()
	audittest.WaitUntilTrue(t, pool, `SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`)
	audittest.RequireNoError(t, fullRun.Commit(ctx))
	audittest.RequireNoError(t, <-periodicErr)
	audittest.RequireEqual(t, "discrepancies", audittest.Must(r.GetLastReport(ctx))(t).Count, 1)
}

func TestPeriodicRunCoversEveryPaymentSinceTheLast(t *testing.T) {
	pool, ctx := audittest.NewPool(t), t.Context()
	r := newReconciler(pool, audit.PrimaryNetwork)
	requireCoveredAge := func(name string, lastRunAge, expected time.Duration) {
		t.Helper()
		audittest.Must(pool.Exec(ctx, `UPDATE last_reconciliation SET report = jsonb_set(report, '{at}', to_jsonb(now() - $1::interval))`, lastRunAge))(t)
		audittest.RequireEqual(t, name, time.Since(audittest.Must(r.findRecentLedgerStart(ctx))(t)).Round(10*time.Minute), expected)
	}
	saveAndCount(t, r, time.Time{})
	requireCoveredAge("with few payments", 0, recentLedgerAge)

	audittest.Exec(t, pool, `INSERT INTO payments (id, kind, state, created_at, payer, payee, amount, nonce)
		SELECT lpad(to_hex(n), 32, '0')::uuid, 'call', 'delivered', now() - interval '3 hours', '', '', 1, int4send(n) FROM generate_series(0, $1::integer) n`,
		recentLedgerPayments)
	requireCoveredAge("with many", 0, 3*time.Hour)
	requireCoveredAge("with more than that since the last run", 5*time.Hour, 5*time.Hour+Timeout)
	requireCoveredAge("after a long downtime", 100*time.Hour, recentLedgerAge)
}
