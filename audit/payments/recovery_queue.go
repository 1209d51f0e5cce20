package payments

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// RecoveryQueue hands out the payments of one network that recovery must examine.
type RecoveryQueue struct {
	db      *postgres.DB
	network audit.NetworkID
}

// NewRecoveryQueue returns the RecoveryQueue of network.
func NewRecoveryQueue(db *postgres.DB, network audit.NetworkID) *RecoveryQueue {
	return &RecoveryQueue{db: db, network: network}
}

// DequeueDuePayments returns up to limit due payments, and hides them from other replicas for visibilityTimeout.
// If the caller crashes, they become due again.
func (q *RecoveryQueue) DequeueDuePayments(ctx context.Context, limit int, visibilityTimeout time.Duration) ([]audit.Payment, error) {
	return q.db.Query(ctx, "dequeue due payments", scanPayment, `
		WITH p AS (
			UPDATE payments SET due_at = now() + @visibility_timeout
			WHERE id = ANY (ARRAY(
				SELECT id FROM payments WHERE due_at <= now() AND network_id = @network ORDER BY due_at LIMIT @limit FOR UPDATE SKIP LOCKED))
			RETURNING *)
		SELECT `+paymentColumnsSQL+` FROM p`+submissionJoinSQL,
		postgres.Args{"network": q.network, "limit": limit, "visibility_timeout": visibilityTimeout})
}

// ScheduleRecovery makes an authorized payment due now. lastUnusedBlock, if not nil, is a block at which its authorization was unused.
func (s *Store) ScheduleRecovery(ctx context.Context, id audit.PaymentID, lastUnusedBlock *uint64) error {
	_, err := s.db.Exec(ctx, "schedule recovery", `
		UPDATE payments SET due_at = now(), seen_block = coalesce(seen_block, @block) WHERE id = @id AND state = 'authorized'`,
		postgres.Args{"id": id, "block": lastUnusedBlock})
	return err
}

// ClearSubmission detaches p from its last transaction, whose outcome does not decide p, so that it is submitted again.
func (s *Store) ClearSubmission(ctx context.Context, p *audit.Payment) error {
	_, err := s.db.Exec(ctx, "clear submission", `UPDATE payments SET slot_id = 0 WHERE id = @id AND slot_id = @reservation`,
		postgres.Args{"id": p.ID, "reservation": p.LastSubmission.Reservation})
	return err
}

// Reschedule applies reschedule, and reports false if the payment's state has changed or is Voided.
func (s *Store) Reschedule(reschedule audit.Reschedule) (bool, error) {
	return s.schedules.applyTransition(reschedule.Payment, reschedule.Payment.State, schedule{Reschedule: reschedule})
}

// StopRecovery takes a payment that the chain can no longer change out of the recovery queue.
func (s *Store) StopRecovery(p *audit.Payment) (bool, error) {
	return s.schedules.applyTransition(p, p.State, schedule{isFinal: true})
}

type schedule struct {
	audit.Reschedule
	isFinal bool
}

type scheduleRow = transition[schedule]

var scheduleRows = newTransitionRows(
	postgres.NewColumn("last_unused_block bigint", func(t *scheduleRow) int64 { return int64(t.detail.LastUnusedBlock) }),
	postgres.NewColumn("blocked_reason text", func(t *scheduleRow) string { return postgres.SanitizeText(t.detail.BlockedReason) }),
	postgres.NewColumn("next_check_in interval", func(t *scheduleRow) pgtype.Interval {
		return newOptionalInterval(t.detail.NextCheckIn, !t.detail.isFinal)
	}),
)

var scheduleRecoverySQL = `
	applied AS (
		UPDATE payments p SET ` + setDueSQL + `,
			seen_block = greatest(p.seen_block, nullif(t.last_unused_block, 0)),
			reason = CASE WHEN t.blocked_reason <> '' THEN '` + string(audit.TransferBlocked) + `' ELSE p.reason END,
			cause = coalesce(nullif(t.blocked_reason, ''), p.cause)
		FROM ` + scheduleRows.SQL + `
		WHERE p.id = t.id AND p.state = t.from_state AND p.state <> 'voided'
		RETURNING p.id)`
