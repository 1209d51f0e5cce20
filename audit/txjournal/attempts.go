package txjournal

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// signedTxRetention is how long a confirmed transaction can still be rebroadcast after a deep reorg.
const signedTxRetention = 7 * 24 * time.Hour

// AddAttempt commits a replacement transaction before its broadcast. It reports false if another replica has added one since reservation was read.
func (j *Journal) AddAttempt(ctx context.Context, reservation audit.NonceReservation, attempt audit.Attempt) (bool, error) {
	return j.db.Exec(ctx, "journal replacement", `
		INSERT INTO relay_attempts (slot_id, number, hash, signed) VALUES (@id, @number, @hash, @signed) ON CONFLICT DO NOTHING`,
		postgres.Args{"id": reservation.ID, "number": len(reservation.Hashes) + 1, "hash": attempt.Hash[:], "signed": attempt.Signed})
}

// GetSignedAttempt returns the bytes of the reservation's transaction with hash, or fails with audit.ErrNotFound.
func (j *Journal) GetSignedAttempt(ctx context.Context, id audit.ReservationID, hash common.Hash) ([]byte, error) {
	return j.db.QueryOne(ctx, "read attempt", pgx.RowTo[[]byte],
		`SELECT signed FROM relay_attempts WHERE slot_id = @id AND hash = @hash`, postgres.Args{"id": id, "hash": hash[:]})
}

// PruneAttempts deletes the attempts of reservations that closed more than signedTxRetention ago.
func (j *Journal) PruneAttempts(ctx context.Context) error {
	return j.db.ExecUntilDone(ctx, "prune attempts", `
		DELETE FROM relay_attempts WHERE (slot_id, number) IN (
			SELECT slot_id, number FROM relay_attempts a JOIN relay_slots s ON s.id = a.slot_id
			WHERE s.network_id = @network AND a.created_at < now() - @retention::interval AND s.closed_at < now() - @retention::interval LIMIT 1000)`,
		postgres.Args{"network": j.network, "retention": signedTxRetention})
}
