package payments

import (
	"cmp"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// StartRun applies start, and reports false if one of its conditions no longer holds.
func (s *Store) StartRun(start audit.RunStart) (bool, error) {
	to := start.Payment.State
	if start.Inclusion != nil {
		to = audit.Settled
	}
	return s.runStarts.applyTransition(start.Payment, to, start)
}

type runStartRow = transition[audit.RunStart]

var runStartRows = newTransitionRows(append(newInclusionColumns(func(t *runStartRow) *audit.Inclusion { return cmp.Or(t.detail.Inclusion, &noInclusion) }),
	postgres.NewColumn("holder bigint", func(t *runStartRow) int64 { return int64(t.payment.LeaseOwner) }),
	postgres.NewColumn("side_effects boolean", func(t *runStartRow) bool { return t.payment.HasSideEffects }),
	postgres.NewColumn("simulated_block bigint", func(t *runStartRow) *uint64 { return t.payment.SimulatedBlock }),
	postgres.NewColumn("lease interval", func(t *runStartRow) time.Duration { return t.detail.Lease }),
)...)

var noInclusion audit.Inclusion

// A run before settlement must be voidable when it fails, so it starts only while the payment was never broadcast.
var startRunsSQL = `
	applied AS (
		UPDATE payments p SET
			state = t.to_state, started = true, lease_until = now() + t.lease, due_at = now() + t.lease,
			side_effects = t.side_effects, simulated_block = t.simulated_block,
			collector_until = CASE WHEN p.collector = p.holder THEN now() + t.lease ELSE p.collector_until END,` + setInclusionSQL + `
		FROM ` + runStartRows.SQL + `
		WHERE p.id = t.id AND p.state = t.from_state AND p.holder = t.holder AND NOT p.started
			AND (t.to_state = 'settled' OR t.to_state = 'authorized' AND p.seen_block IS NULL)
			AND NOT (p.confirmed AND t.tx_hash IS NOT NULL)
		RETURNING p.id)`

// EndRun applies end, and reports false if one of its conditions no longer holds.
func (s *Store) EndRun(end audit.RunEnd) (bool, error) {
	p := end.Payment
	isUncharged := end.To == p.UnchargedState() && p.State != audit.Failed
	if end.To != p.State && end.To != audit.Delivered && !isUncharged {
		return false, newTransitionError("EndRun", p, end.To)
	}
	return s.runEnds.applyTransition(p, end.To, end)
}

type runEndRow = transition[audit.RunEnd]

var runEndRows = newTransitionRows(
	postgres.NewColumn("holder bigint", func(t *runEndRow) int64 { return int64(t.detail.LeaseOwner) }),
	postgres.NewColumn("response_sent boolean", func(t *runEndRow) bool { return t.detail.ResponseSent }),
	postgres.NewColumn("collector bigint", func(t *runEndRow) int64 { return int64(t.detail.Collector) }),
	postgres.NewColumn("collector_lease interval", func(t *runEndRow) time.Duration { return t.detail.CollectorLease }),
	postgres.NewColumn("reason text", func(t *runEndRow) string { return string(t.detail.Failure.Code) }),
	postgres.NewColumn("cause text", func(t *runEndRow) string { return postgres.SanitizeText(t.detail.Failure.Message) }),
	postgres.NewColumn("next_check_in interval", func(t *runEndRow) pgtype.Interval {
		return newOptionalInterval(t.detail.NextCheckIn, t.to != audit.Refunded && t.to != audit.Voided)
	}),
	postgres.NewColumn("has_result boolean", func(t *runEndRow) bool { return t.detail.Result != nil }),
	postgres.NewColumn("failed boolean", func(t *runEndRow) bool { return getResult(t).Failed }),
	postgres.NewColumn("content_type text", func(t *runEndRow) string { return postgres.SanitizeText(getResult(t).ContentType) }),
	postgres.NewColumn("body bytea", func(t *runEndRow) []byte { return getResult(t).Body }),
	postgres.NewColumn("upstream_status bigint", func(t *runEndRow) int64 { return int64(getResult(t).UpstreamStatus) }),
)

var noResult audit.Result

func getResult(t *runEndRow) *audit.Result { return cmp.Or(t.detail.Result, &noResult) }

func getResultSize(t runEndRow) int { return len(getResult(&t).Body) }

// setsCollectorSQL is true if t names a collector, and no other collector has a live lease.
const setsCollectorSQL = `t.collector <> 0 AND NOT coalesce(p.collector <> t.collector AND p.collector_until > now(), false)`

var endRunsSQL = `
	applied AS (
		UPDATE payments p SET` + setOutcomeSQL + `, ` + setDueSQL + `,
			answered = p.answered OR t.response_sent,
			lease_until = CASE WHEN t.to_state IN ` + openStatesSQL + ` AND t.collector = 0 THEN p.lease_until ELSE now() END,
			collector = CASE WHEN ` + setsCollectorSQL + ` THEN t.collector ELSE p.collector END,
			collector_until = CASE
				WHEN t.response_sent OR NOT ` + staysJoinableSQL + ` THEN NULL
				WHEN ` + setsCollectorSQL + ` THEN now() + t.collector_lease
				ELSE p.collector_until END
		FROM ` + runEndRows.SQL + `
		WHERE p.id = t.id AND p.state = t.from_state AND (t.holder = 0 OR p.holder = t.holder) AND ` + voidableSQL + `
		RETURNING p.id, t.has_result, t.failed, t.content_type, t.body, t.upstream_status
	), stored AS (
		INSERT INTO results (payment_id, failed, content_type, body, upstream_status)
		SELECT id, failed, content_type, coalesce(body, ''), upstream_status FROM applied WHERE has_result
		ON CONFLICT DO NOTHING)`
