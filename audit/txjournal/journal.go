// Package txjournal stores every relayer transaction before its broadcast, and the gas that it cost.
package txjournal

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// Journal holds the transactions of one network.
type Journal struct {
	db      *postgres.DB
	network audit.NetworkID
}

// New returns the Journal of network.
func New(db *postgres.DB, network audit.NetworkID) *Journal {
	return &Journal{db: db, network: network}
}

var memberRows = postgres.NewRowset("m",
	postgres.NewColumn("id uuid", func(m *audit.BatchMember) audit.PaymentID { return m.ID }),
	postgres.NewColumn("last_slot_id bigint", func(m *audit.BatchMember) int64 { return int64(m.LastReservation) }),
)

// appendEntrySQL is one statement, so a frozen replica cannot keep its locks. It updates the payments itself, because
// their submission must commit with the transaction: under the row lock, a payment is either voided or submitted, never both.
var appendEntrySQL = `
	WITH current AS MATERIALIZED (
		SELECT p.id FROM ` + memberRows.SQL + `
		JOIN payments p ON p.id = m.id AND p.network_id = @network AND p.slot_id = m.last_slot_id
			AND NOT p.confirmed AND p.state NOT IN ('failed', 'reversed', 'voided')
		FOR NO KEY UPDATE OF p
	), slot AS (
		INSERT INTO relay_slots (network_id, sender, nonce, deploys)
		SELECT @network, @sender, @nonce, @deploys WHERE (SELECT count(*) FROM current) = cardinality(@m_id)
		RETURNING id
	), attempt AS (
		INSERT INTO relay_attempts (slot_id, number, hash, signed) SELECT id, 1, @hash, @signed FROM slot
	), submitted AS (
		UPDATE payments p SET slot_id = slot.id, sends = sends + 1, seen_block = @seen_block, due_at = now() + @next_check_in,
			reason = CASE WHEN state = 'authorized' THEN '' ELSE reason END, cause = CASE WHEN state = 'authorized' THEN '' ELSE cause END
		FROM slot WHERE p.id = ANY (@m_id)
	)
	SELECT coalesce((SELECT id FROM slot), 0) AS reservation,
		CASE WHEN NOT EXISTS (SELECT FROM slot) THEN ARRAY(SELECT unnest(@m_id) EXCEPT SELECT id FROM current) END AS stale_ids`

// AppendJournalEntry commits a transaction before its broadcast. With audit.ErrNonceReserved or an *audit.StaleBatchError
// nothing was written. With any other error the entry may have been.
func (j *Journal) AppendJournalEntry(ctx context.Context, entry audit.JournalEntry) (audit.ReservationID, error) {
	type resultRow struct {
		Reservation audit.ReservationID
		StaleIDs    []audit.PaymentID
	}
	// Transitions lock payments in id order too, so the two cannot deadlock.
	members := slices.SortedFunc(slices.Values(entry.Members), func(a, b audit.BatchMember) int { return a.ID.Compare(b.ID) })
	result, err := j.db.QueryOne(ctx, "journal transaction", pgx.RowToStructByName[resultRow], appendEntrySQL, memberRows.Bind(postgres.Args{
		"network": j.network, "sender": entry.Sender[:], "nonce": int64(entry.Nonce), "deploys": postgres.NullIfZero(entry.Deploys),
		"hash": entry.Attempt.Hash[:], "signed": entry.Attempt.Signed, "seen_block": int64(entry.LastUnusedBlock), "next_check_in": entry.NextCheckIn,
	}, members...))
	if postgres.HasCode(err, postgres.UniqueViolation) {
		return 0, audit.ErrNonceReserved
	}
	if err == nil && result.Reservation == 0 {
		return 0, &audit.StaleBatchError{IDs: result.StaleIDs}
	}
	return result.Reservation, err
}

// GetNextNonce returns the nonce after sender's highest journaled one.
func (j *Journal) GetNextNonce(ctx context.Context, sender common.Address) (uint64, error) {
	return j.db.QueryOne(ctx, "read next nonce", pgx.RowTo[uint64],
		`SELECT coalesce(max(nonce) + 1, 0) FROM relay_slots WHERE sender = @sender AND network_id = @network`,
		postgres.Args{"network": j.network, "sender": sender[:]})
}

// SumPendingByPayer sums, for each of payers, the payments that any replica has sent and that a simulation
// at block may not have seen. The payments in excludedIDs are about to be sent again, and do not count.
// includeRunning adds the payments whose tool has started before their settlement.
func (j *Journal) SumPendingByPayer(ctx context.Context, block uint64, payers []common.Address, excludedIDs []audit.PaymentID, includeRunning bool) (map[common.Address]usdc.Amount, error) {
	type sumRow struct {
		Payer  common.Address
		Amount usdc.Amount
	}
	rows, err := j.db.Query(ctx, "sum pending payments", pgx.RowToStructByName[sumRow], `
		WITH later AS MATERIALIZED (SELECT id, payer, amount FROM payments WHERE block_number > @block AND network_id = @network)
		SELECT payer, sum(amount)::bigint AS amount FROM (
			SELECT id, payer, amount FROM payments p WHERE state = 'authorized' AND slot_id <> 0 AND payer = ANY (@payers) AND network_id = @network
				AND EXISTS (SELECT FROM relay_slots s WHERE s.id = p.slot_id AND (s.closed_at IS NULL OR s.closed_at > now() - interval '5 s'))
			UNION ALL
			SELECT id, payer, amount FROM payments WHERE @include_running::boolean AND state = 'authorized' AND slot_id = 0 AND started AND lease_until > now()
				AND payer = ANY (@payers) AND network_id = @network
			UNION ALL
			SELECT * FROM later WHERE payer = ANY (@payers)) sent
		WHERE id <> ALL (@excluded_ids) GROUP BY payer`,
		postgres.Args{
			"network": j.network, "block": int64(block), "payers": postgres.EncodeAddresses(payers), "include_running": includeRunning,
			// A nil slice would be null, which excludes every payment.
			"excluded_ids": append([]audit.PaymentID{}, excludedIDs...),
		})
	sums := make(map[common.Address]usdc.Amount, len(rows))
	for _, row := range rows {
		sums[row.Payer] = row.Amount
	}
	return sums, err
}
