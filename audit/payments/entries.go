package payments

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// insertEntriesSQL is the only writer of the ledger. It is a common table expression that posts the rows of new_entries, in their order.
const insertEntriesSQL = `
	posted AS (
		INSERT INTO entries (payment_id, network_id, event, debit, credit, amount)
		SELECT payment_id, network_id, event, debit, credit, amount FROM new_entries WHERE amount > 0)`

// postEntriesSQL posts those of entryRows whose payment has its id in the table applied.
// IS TRUE keeps the subquery a hash lookup: as a join it would be a nested loop, quadratic in the size of a group.
var postEntriesSQL = `
	new_entries AS (SELECT * FROM ` + entryRows.SQL + ` WHERE (payment_id IN (SELECT id FROM applied)) IS TRUE),` + insertEntriesSQL

type entryRow struct {
	payment *audit.Payment
	audit.Entry
}

var entryRows = postgres.NewRowset("entry",
	postgres.NewColumn("payment_id uuid", func(e *entryRow) audit.PaymentID { return e.payment.ID }),
	postgres.NewColumn("network_id smallint", func(e *entryRow) int16 { return int16(e.payment.Network) }),
	postgres.NewColumn("event text", func(e *entryRow) string { return string(e.Event) }),
	postgres.NewColumn("debit text", func(e *entryRow) string { return string(e.Debit) }),
	postgres.NewColumn("credit text", func(e *entryRow) string { return string(e.Credit) }),
	postgres.NewColumn("amount bigint", func(e *entryRow) int64 { return int64(e.Amount) }),
)

func appendEntryRows(rows []entryRow, p *audit.Payment, entries []audit.Entry) []entryRow {
	for _, entry := range entries {
		rows = append(rows, entryRow{p, entry})
	}
	return rows
}

// ListEntries returns the entries of the payments with ids, oldest first.
func (s *Store) ListEntries(ctx context.Context, ids ...audit.PaymentID) ([]audit.PostedEntry, error) {
	return s.db.Query(ctx, "list entries", pgx.RowToStructByName[audit.PostedEntry], `
		WITH own AS MATERIALIZED (SELECT id, booked_at AS at, payment_id, debit, credit, amount FROM entries WHERE payment_id = ANY (@ids))
		SELECT * FROM own ORDER BY id`, postgres.Args{"ids": ids})
}
