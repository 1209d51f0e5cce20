package report

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// entrySidesSQL has two rows for each entry e: side.amount is positive for the debit and negative for the credit.
const entrySidesSQL = `entries e, LATERAL (VALUES (e.debit, e.amount), (e.credit, -e.amount)) AS side(account, amount)`

// ListBalances sums the whole ledger by account.
func (s *Store) ListBalances(ctx context.Context) ([]audit.Balance, error) {
	return s.db.QueryLong(ctx, "sum the ledger", pgx.RowToStructByName[audit.Balance],
		`SELECT account, sum(side.amount)::bigint AS amount FROM `+entrySidesSQL+` GROUP BY account ORDER BY account`, nil)
}

// BuildStatement sums the UTC month that contains month. Unless isDetailed is set, all agents are one line and all sellers another.
func (s *Store) BuildStatement(ctx context.Context, month time.Time, isDetailed bool) (audit.Statement, error) {
	month = month.UTC()
	from := time.Date(month.Year(), month.Month(), 1, 0, 0, 0, 0, time.UTC)
	statement := audit.Statement{From: from, Until: from.AddDate(0, 1, 0)}
	err := s.db.ReadSnapshot(ctx, "sum the month", func(tx pgx.Tx) error {
		// The database's clock dates the entries, so it also decides when the month has ended.
		rows, _ := tx.Query(ctx, `
			SELECT now() < @until AS open, count(*) AS transactions,
				coalesce(sum(execution_wei + l1_wei), 0)::text AS wei, coalesce(sum(l1_wei), 0)::text AS l1_wei
			FROM gas_entries WHERE network_id = @network AND booked_at >= @from AND booked_at < @until`,
			postgres.Args{"network": s.network, "from": from, "until": statement.Until})
		summary, err := pgx.CollectOneRow(rows, pgx.RowToStructByName[struct {
			Open bool
			audit.GasSpent
		}])
		if err != nil {
			return err
		}
		statement.Open, statement.Gas = summary.Open, summary.GasSpent
		rows, _ = tx.Query(ctx, `
			SELECT CASE WHEN NOT @is_detailed AND (account ^@ 'agent:' OR account ^@ 'seller:') THEN split_part(account, ':', 1) || ':*'
					ELSE account END COLLATE "C" AS account,
				coalesce(sum(side.amount) FILTER (WHERE booked_at < @from), 0)::bigint AS opening,
				coalesce(sum(side.amount) FILTER (WHERE booked_at >= @from AND side.amount > 0), 0)::bigint AS debits,
				coalesce(-sum(side.amount) FILTER (WHERE booked_at >= @from AND side.amount < 0), 0)::bigint AS credits,
				sum(side.amount)::bigint AS closing
			FROM `+entrySidesSQL+` WHERE booked_at < @until GROUP BY 1 ORDER BY 1`,
			postgres.Args{"from": from, "until": statement.Until, "is_detailed": isDetailed})
		statement.Accounts, err = pgx.CollectRows(rows, pgx.RowToStructByName[audit.StatementLine])
		return err
	})
	return statement, err
}
