package reconcile

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// ListHistoryGaps returns the gaps that end at or after block, ordered by their first block.
func (r *Reconciler) ListHistoryGaps(ctx context.Context, block uint64) ([]audit.HistoryGap, error) {
	return r.db.Query(ctx, "list history gaps", pgx.RowToStructByName[audit.HistoryGap], `
		SELECT from_block AS "from", to_block AS "to", hold_until FROM history_gaps WHERE network_id = @network AND to_block >= @block ORDER BY from_block`,
		postgres.Args{"network": r.network, "block": int64(block)})
}

// ListRelayers returns every recorded relayer.
func (r *Reconciler) ListRelayers(ctx context.Context) ([]audit.Relayer, error) {
	return r.db.Query(ctx, "list relayers", pgx.RowToStructByName[audit.Relayer], `
		SELECT address, greatest(next_nonce, (SELECT max(nonce) + 1 FROM relay_slots s WHERE s.sender = address AND s.network_id = @network)) AS next_nonce
		FROM relayers WHERE network_id = @network ORDER BY address`, postgres.Args{"network": r.network})
}

// AddRelayer records an address that sent transactions which the journal lacks.
func (r *Reconciler) AddRelayer(ctx context.Context, address common.Address) error {
	_, err := r.db.Exec(ctx, "add relayer", `INSERT INTO relayers (network_id, address) VALUES (@network, @address) ON CONFLICT DO NOTHING`,
		postgres.Args{"network": r.network, "address": address[:]})
	return err
}

// startupLockID is "wallets" in ASCII.
const startupLockID int64 = 0x77616c6c657473

// checkpointSQL is the first block that a serving gateway may not have reconciled.
const checkpointSQL = `(SELECT greatest(first_block, checkpoint_block - @reread_blocks) FROM reconcile_cursor WHERE network_id = @network)`

var relayerRows = postgres.NewRowset("relayer",
	postgres.NewColumn("address bytea", func(relayer *audit.Relayer) []byte { return relayer.Address[:] }),
	postgres.NewColumn("next_nonce bigint", func(relayer *audit.Relayer) int64 { return int64(relayer.NextNonce) }),
)

// RecordStartup stores the configured wallets and relayers, retires all other wallets, and stores the history gap.
func (r *Reconciler) RecordStartup(ctx context.Context, startup audit.Startup) error {
	wallets := postgres.EncodeAddresses(startup.Wallets)
	batch := &pgx.Batch{}
	// Replicas that start together would otherwise lock these rows in different orders.
	batch.Queue(`SELECT pg_advisory_xact_lock(@lock_id)`, postgres.Args{"lock_id": startupLockID})
	batch.Queue(`
		INSERT INTO wallets (network_id, address, first_block)
		SELECT @network::smallint, unnest(@wallets::bytea[]), CASE WHEN EXISTS (SELECT FROM wallets WHERE network_id = @network) THEN `+checkpointSQL+` ELSE 0 END
		ON CONFLICT (address) DO UPDATE SET retired_block = NULL, closed = false`,
		postgres.Args{"network": r.network, "wallets": wallets, "reread_blocks": rereadBlocks})
	batch.Queue(`UPDATE wallets SET retired_block = @head_block WHERE network_id = @network AND retired_block IS NULL AND address <> ALL (@wallets::bytea[])`,
		postgres.Args{"network": r.network, "wallets": wallets, "head_block": int64(startup.HeadBlock)})
	batch.Queue(`
		INSERT INTO relayers AS r (network_id, address, next_nonce) SELECT @network, address, next_nonce FROM `+relayerRows.SQL+`
		ON CONFLICT (address) DO UPDATE SET next_nonce = greatest(r.next_nonce, excluded.next_nonce)`,
		relayerRows.Bind(postgres.Args{"network": r.network}, startup.Relayers...))
	if startup.Gap != nil {
		batch.Queue(`
			INSERT INTO history_gaps (network_id, from_block, to_block, hold_until)
			VALUES (@network::smallint, `+checkpointSQL+`, @to_block, @hold_until) ON CONFLICT DO NOTHING`,
			postgres.Args{"network": r.network, "reread_blocks": rereadBlocks, "to_block": int64(startup.Gap.To), "hold_until": int64(startup.Gap.HoldUntil)})
		batch.Queue(`UPDATE reconcile_cursor SET next_block = least(next_block, coalesce(checkpoint_block, first_block)) WHERE network_id = @network`,
			postgres.Args{"network": r.network})
	}
	return r.db.ExecBatch(ctx, "record the wallets and relayers", batch)
}
