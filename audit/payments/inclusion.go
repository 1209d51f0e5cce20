package payments

import (
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// RecordInclusion stores where the transfer of p is on chain, unless a confirmed inclusion is stored. It changes no lease.
// An Authorized payment becomes Settled, and a Failed one RefundPending.
// An outbound transfer must be confirmed: recovery then stops for it, and the payment that it refunds becomes Refunded.
func (s *Store) RecordInclusion(p *audit.Payment, inclusion audit.Inclusion, nextCheckIn time.Duration) (bool, error) {
	to, record := p.State, inclusionRecord{Inclusion: inclusion, nextCheckIn: nextCheckIn}
	switch p.State {
	case audit.Authorized:
		to = audit.Settled
	case audit.Failed:
		to, record.message = audit.RefundPending, "the money arrived after the payment had been reported failed"
	case audit.Voided:
		return false, newTransitionError("RecordInclusion", p, audit.Settled)
	}
	record.isFinal = p.Kind.IsOutbound() || to == audit.Delivered && inclusion.Confirmed
	return s.inclusions.applyTransition(p, to, record)
}

type inclusionRecord struct {
	audit.Inclusion
	message     string
	nextCheckIn time.Duration
	isFinal     bool
}

type inclusionRow = transition[inclusionRecord]

var inclusionRows = newTransitionRows(append(newInclusionColumns(func(t *inclusionRow) *audit.Inclusion { return &t.detail.Inclusion }),
	postgres.NewColumn("cause text", func(t *inclusionRow) string { return t.detail.message }),
	postgres.NewColumn("next_check_in interval", func(t *inclusionRow) pgtype.Interval {
		return newOptionalInterval(t.detail.nextCheckIn, !t.detail.isFinal)
	}),
)...)

// newInclusionColumns returns the columns tx_hash, block_number, log_index and confirmed. All but the last are null for a zero Inclusion.
func newInclusionColumns[Row any](getInclusion func(*Row) *audit.Inclusion) []postgres.Column[Row] {
	isSet := func(row *Row) bool { return getInclusion(row).Tx != common.Hash{} }
	return []postgres.Column[Row]{
		postgres.NewColumn("tx_hash bytea", func(row *Row) []byte { return postgres.NullIfZero(getInclusion(row).Tx) }),
		postgres.NewColumn("block_number bigint", func(row *Row) pgtype.Int8 {
			return pgtype.Int8{Int64: int64(getInclusion(row).Block), Valid: isSet(row)}
		}),
		postgres.NewColumn("log_index bigint", func(row *Row) pgtype.Int8 {
			return pgtype.Int8{Int64: int64(getInclusion(row).LogIndex), Valid: isSet(row)}
		}),
		postgres.NewColumn("confirmed boolean", func(row *Row) bool { return getInclusion(row).Confirmed }),
	}
}

// setInclusionSQL copies the inclusion columns of t to p, unless they are null.
const setInclusionSQL = `
	settled_at = coalesce(p.settled_at, CASE WHEN t.tx_hash IS NOT NULL THEN now() END),
	tx_hash = coalesce(t.tx_hash, p.tx_hash), block_number = coalesce(t.block_number, p.block_number),
	log_index = coalesce(t.log_index, p.log_index), confirmed = p.confirmed OR t.confirmed`

var recordInclusionsSQL = `
	applied AS (
		UPDATE payments p SET
			state = t.to_state, due_at = now() + t.next_check_in,
			reason = CASE WHEN t.to_state = 'settled' THEN '' ELSE p.reason END,
			cause = CASE WHEN t.to_state = 'settled' THEN '' ELSE coalesce(nullif(t.cause, ''), p.cause) END,` + setInclusionSQL + `
		FROM ` + inclusionRows.SQL + `
		WHERE p.id = t.id AND p.state = t.from_state AND NOT p.confirmed
		RETURNING p.id, p.state, p.refund_of
	), refunded AS (
		UPDATE payments p SET state = 'refunded' FROM applied
		WHERE p.id = applied.refund_of AND applied.state = 'settled' AND p.state = 'refund_pending')`
