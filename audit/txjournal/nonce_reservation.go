package txjournal

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// selectReservationsSQL is followed by further conditions.
const selectReservationsSQL = `
	SELECT s.id, s.sender, s.nonce, s.closed_at IS NULL AS open, now() - s.created_at AS age,
		now() - coalesce(a.latest, s.created_at) AS attempt_age, coalesce(a.hashes, '{}') AS hashes
	FROM relay_slots s, LATERAL (
		SELECT max(created_at) AS latest, array_agg(hash ORDER BY number) AS hashes FROM relay_attempts WHERE slot_id = s.id) a
	WHERE s.network_id = @network `

// ListOpenReservations returns every replica's unconfirmed transactions, oldest first.
func (j *Journal) ListOpenReservations(ctx context.Context) ([]audit.NonceReservation, error) {
	return j.db.Query(ctx, "list open reservations", pgx.RowToStructByName[audit.NonceReservation],
		selectReservationsSQL+`AND s.closed_at IS NULL ORDER BY s.id`, postgres.Args{"network": j.network})
}

// GetReservation returns the reservation of sender's nonce, or fails with audit.ErrNotFound.
func (j *Journal) GetReservation(ctx context.Context, sender common.Address, nonce uint64) (audit.NonceReservation, error) {
	return j.db.QueryOne(ctx, "read reservation", pgx.RowToStructByName[audit.NonceReservation],
		selectReservationsSQL+`AND s.sender = @sender AND s.nonce = @nonce`, postgres.Args{"network": j.network, "sender": sender[:], "nonce": int64(nonce)})
}

// GetDeployment returns the reservation that deploys the code with codeHash, or fails with audit.ErrNotFound.
func (j *Journal) GetDeployment(ctx context.Context, codeHash common.Hash) (audit.NonceReservation, error) {
	return j.db.QueryOne(ctx, "read deployment", pgx.RowToStructByName[audit.NonceReservation],
		selectReservationsSQL+`AND s.deploys = @code_hash`, postgres.Args{"network": j.network, "code_hash": codeHash[:]})
}

// ClearDeployment allows another deployment of the code that the reservation failed to deploy.
func (j *Journal) ClearDeployment(ctx context.Context, id audit.ReservationID) error {
	_, err := j.db.Exec(ctx, "clear deployment", `UPDATE relay_slots SET deploys = NULL WHERE id = @id`, postgres.Args{"id": id})
	return err
}

// CloseReservation records, once, the gas of the reservation's confirmed transaction.
// isCancellation is true if that transaction only consumed the nonce.
func (j *Journal) CloseReservation(ctx context.Context, id audit.ReservationID, gas audit.GasEntry, isCancellation bool) error {
	_, err := j.db.Exec(ctx, "close reservation", `
		WITH closed AS (
			UPDATE relay_slots SET closed_at = now(), mined_hash = CASE WHEN NOT @is_cancellation THEN @tx::bytea END
			WHERE id = @id AND closed_at IS NULL RETURNING network_id, sender)
		INSERT INTO gas_entries (tx_hash, network_id, sender, block_number, gas_used, execution_wei, l1_wei)
		SELECT @tx, network_id, sender, @block, @gas_used, @execution_wei::text::numeric, @l1_wei::text::numeric FROM closed ON CONFLICT DO NOTHING`,
		postgres.Args{
			"id": id, "is_cancellation": isCancellation, "tx": gas.Tx[:], "block": int64(gas.Block), "gas_used": int64(gas.GasUsed),
			"execution_wei": gas.ExecutionWei.String(), "l1_wei": gas.L1Wei.String(),
		})
	return err
}

// AbandonReservation closes a reservation whose nonce was consumed by a transaction that is not in the journal.
func (j *Journal) AbandonReservation(ctx context.Context, id audit.ReservationID) error {
	_, err := j.db.Exec(ctx, "abandon reservation", `UPDATE relay_slots SET closed_at = now() WHERE id = @id AND closed_at IS NULL`, postgres.Args{"id": id})
	return err
}

// ReopenReservation reopens a closed reservation whose transaction a reorg has removed.
// Its gas stays recorded, and is not recorded again if the same transaction is mined again.
func (j *Journal) ReopenReservation(ctx context.Context, id audit.ReservationID) error {
	_, err := j.db.Exec(ctx, "reopen reservation", `
		UPDATE relay_slots SET closed_at = NULL, mined_hash = NULL WHERE id = @id AND EXISTS (SELECT FROM relay_attempts WHERE slot_id = @id)`,
		postgres.Args{"id": id})
	return err
}
