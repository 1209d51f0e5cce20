package report

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// ExportEntries streams the entries of period to visit, oldest first, and stops at visit's first error.
func (s *Store) ExportEntries(ctx context.Context, period audit.Period, visit func(audit.ExportedEntry) error) (audit.ExportTotals, error) {
	from, to := period.Bounds()
	until := to.Add(time.Microsecond)
	var totals audit.ExportTotals
	err := s.db.ReadSnapshot(ctx, "export the ledger", func(tx pgx.Tx) error {
		entryCount, err := visitEntries(ctx, tx, from, until, visit)
		if err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `
			WITH span AS (SELECT @from::timestamptz AS since, @until::timestamptz AS until)
			SELECT @entry_count::bigint AS entries, `+totalColumnsSQL+` FROM (`+sumDaysSQL+`) days`,
			postgres.Args{"network": s.network, "from": from, "until": until, "entry_count": entryCount})
		totals, err = pgx.CollectOneRow(rows, pgx.RowToStructByName[audit.ExportTotals])
		return err
	})
	return totals, err
}

func visitEntries(ctx context.Context, tx pgx.Tx, from, until time.Time, visit func(audit.ExportedEntry) error) (count int64, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, _ := tx.Query(ctx, `
		SELECT e.id, e.booked_at, e.payment_id, e.debit, e.credit, e.amount, p.kind, p.tool, p.payer, coalesce(p.account, '') AS account, p.tx_hash
		FROM entries e JOIN payments p ON p.id = e.payment_id
		WHERE e.booked_at >= @from AND e.booked_at < @until ORDER BY e.booked_at, e.id`, postgres.Args{"from": from, "until": until})
	defer rows.Close()
	var entry audit.PostedEntry
	var p audit.Payment
	targets := postgres.Targets{
		"id": &entry.ID, "booked_at": &entry.At, "payment_id": &entry.PaymentID, "debit": &entry.Debit, "credit": &entry.Credit, "amount": &entry.Amount,
		"kind": &p.Kind, "tool": &p.Tool, "payer": postgres.FixedBytes(p.From[:]), "account": &p.Account, "tx_hash": postgres.FixedBytes(p.Inclusion.Tx[:]),
	}
	for rows.Next() {
		p = audit.Payment{}
		if err := targets.Scan(rows); err != nil {
			return count, err
		}
		count++
		if err := visit(audit.ExportedEntry{PostedEntry: entry, Kind: p.Kind, Tool: p.Tool, Payer: p.PayerName(), Transaction: p.Inclusion.Tx}); err != nil {
			// Without the cancellation, closing rows would read all the remaining ones.
			cancel()
			return count, err
		}
	}
	return count, rows.Err()
}
