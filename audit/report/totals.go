package report

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// sumDaysSQL sums by UTC day the entries, and the gas of @network, between since and until of the one-row table span.
// It classifies an entry by its accounts, because those of schema version 5 and earlier have no event.
const sumDaysSQL = `
	SELECT (booked_at AT TIME ZONE 'UTC')::date AS day, sum(revenue) AS revenue, sum(calls) AS calls, sum(refunds) AS refunds,
		sum(refunded) AS refunded, sum(gas_wei) AS gas_wei FROM (
		SELECT e.booked_at, e.amount * (e.credit = 'revenue')::integer AS revenue,
			(e.credit = 'revenue' OR e.debit = 'unearned' AND e.credit ^@ 'seller:' AND e.amount = p.amount)::integer AS calls,
			is_refund::integer AS refunds, e.amount * is_refund::integer AS refunded, 0::numeric AS gas_wei
		FROM entries e JOIN payments p ON p.id = e.payment_id,
		LATERAL (SELECT e.credit = 'refunds_owed' OR p.kind = 'prepaid' AND e.credit = p.account AS is_refund) r
		WHERE e.booked_at >= (SELECT since FROM span) AND e.booked_at < (SELECT until FROM span) AND e.credit <> 'unearned'
		UNION ALL
		SELECT booked_at, 0, 0, 0, 0, execution_wei + l1_wei FROM gas_entries
		WHERE network_id = @network AND booked_at >= (SELECT since FROM span) AND booked_at < (SELECT until FROM span)) posted
	GROUP BY day`

// totalColumnsSQL adds up rows of sumDaysSQL.
const totalColumnsSQL = `coalesce(sum(revenue), 0)::bigint AS revenue, coalesce(sum(calls), 0)::bigint AS calls,
	coalesce(sum(refunds), 0)::bigint AS refunds, coalesce(sum(refunded), 0)::bigint AS refunded, coalesce(sum(gas_wei), 0)::text AS gas_wei`

// RollUpTotals adds recent entries, and the primary network's gas, to daily_totals. It omits the last two minutes,
// because an entry is dated at the start of its transaction and is visible only after the commit.
func (s *Store) RollUpTotals(ctx context.Context) error {
	return s.db.ExecLong(ctx, "roll up daily totals", `
		WITH span AS MATERIALIZED (SELECT until AS since, greatest(until, now() - interval '2 minutes') AS until FROM rolled_up FOR UPDATE),
			advanced AS (UPDATE rolled_up SET until = (SELECT until FROM span))
		INSERT INTO daily_totals AS d `+sumDaysSQL+`
		ON CONFLICT (day) DO UPDATE SET revenue = d.revenue + excluded.revenue, calls = d.calls + excluded.calls,
			refunds = d.refunds + excluded.refunds, refunded = d.refunded + excluded.refunded, gas_wei = d.gas_wei + excluded.gas_wei`,
		postgres.Args{"network": audit.PrimaryNetwork})
}

// ListDailyTotals returns each day from since to the present that has entries or gas, oldest first. The gas is the primary network's.
func (s *Store) ListDailyTotals(ctx context.Context, since time.Time) ([]audit.DayTotals, error) {
	return s.db.Query(ctx, "read daily totals", pgx.RowToStructByName[audit.DayTotals], `
		WITH span AS (SELECT until AS since, 'infinity'::timestamptz AS until FROM rolled_up WHERE only_row)
		SELECT day, `+totalColumnsSQL+` FROM (SELECT * FROM daily_totals UNION ALL `+sumDaysSQL+`) days
		WHERE day >= (@since::timestamptz AT TIME ZONE 'UTC')::date GROUP BY day ORDER BY day`,
		postgres.Args{"network": audit.PrimaryNetwork, "since": since})
}
