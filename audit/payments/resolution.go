package payments

import (
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// RecordRevert marks p as Failed, unless it has been submitted again since it was read. Recovery watches it until it expires.
func (s *Store) RecordRevert(p *audit.Payment, failure audit.Failure, nextCheckIn time.Duration) (bool, error) {
	return s.resolutions.applyTransition(p, audit.Failed, resolution{failure: failure, requireSameSubmission: true, nextCheckIn: nextCheckIn})
}

// RecordTerminalFailure moves a payment that can never be included to Failed or Reversed, and stops its recovery.
func (s *Store) RecordTerminalFailure(p *audit.Payment, to audit.State, failure audit.Failure) (bool, error) {
	if to != audit.Failed && to != audit.Reversed {
		return false, newTransitionError("RecordTerminalFailure", p, to)
	}
	return s.resolutions.applyTransition(p, to, resolution{failure: failure, isFinal: true})
}

// MarkDelivered credits a confirmed deposit, or charges a call that has acted or whose stream was partly sent.
func (s *Store) MarkDelivered(p *audit.Payment) (bool, error) {
	return s.resolutions.applyTransition(p, audit.Delivered, resolution{})
}

// AbandonCall moves p to its UnchargedState, unless a request holds its lease or waits for its result.
// It reports false for an Authorized payment that may have been broadcast.
func (s *Store) AbandonCall(p *audit.Payment, failure audit.Failure) (bool, error) {
	to := p.UnchargedState()
	if p.State != audit.Authorized && p.State != audit.Settled {
		return false, newTransitionError("AbandonCall", p, to)
	}
	return s.resolutions.applyTransition(p, to, resolution{failure: failure, requireNoLease: true, isFinal: to != audit.RefundPending})
}

// resolution is an outcome that recovery gives a payment. It ends the payment's lease.
type resolution struct {
	failure                               audit.Failure
	requireNoLease, requireSameSubmission bool
	nextCheckIn                           time.Duration
	isFinal                               bool
}

type resolutionRow = transition[resolution]

var resolutionRows = newTransitionRows(
	postgres.NewColumn("reason text", func(t *resolutionRow) string { return string(t.detail.failure.Code) }),
	postgres.NewColumn("cause text", func(t *resolutionRow) string { return postgres.SanitizeText(t.detail.failure.Message) }),
	postgres.NewColumn("require_no_lease boolean", func(t *resolutionRow) bool { return t.detail.requireNoLease }),
	postgres.NewColumn("required_slot_id bigint", func(t *resolutionRow) pgtype.Int8 {
		return pgtype.Int8{Int64: int64(t.payment.LastSubmission.Reservation), Valid: t.detail.requireSameSubmission}
	}),
	postgres.NewColumn("next_check_in interval", func(t *resolutionRow) pgtype.Interval {
		return newOptionalInterval(t.detail.nextCheckIn, !t.detail.isFinal)
	}),
)

// A failed payment releases its idempotency key, so that the caller can pay again for the same request, unless its tool has acted.
var resolvePaymentsSQL = `
	applied AS (
		UPDATE payments p SET` + setOutcomeSQL + `, ` + setDueSQL + `,
			lease_until = now(),
			collector_until = CASE WHEN ` + staysJoinableSQL + ` THEN p.collector_until END,
			idempotency_key = CASE WHEN t.to_state <> 'failed' OR p.side_effects THEN p.idempotency_key END
		FROM ` + resolutionRows.SQL + `
		WHERE p.id = t.id AND p.state = t.from_state AND ` + voidableSQL + `
			AND (t.required_slot_id IS NULL OR p.slot_id = t.required_slot_id)
			AND NOT (t.require_no_lease AND greatest(p.lease_until, p.collector_until) > now())
			AND NOT (p.confirmed AND t.to_state = 'reversed')
		RETURNING p.id)`
