package reconcile

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit/postgres"
)

type cursor struct {
	// FirstBlock is where the ledger begins on chain, and NextBlock is the first block that has not been compared.
	FirstBlock, NextBlock uint64
}

// StartCursor sets the block at which the ledger begins on chain, unless one is set.
func (r *Reconciler) StartCursor(ctx context.Context, block uint64) error {
	_, err := r.db.Exec(ctx, "start the cursor", `
		INSERT INTO reconcile_cursor (network_id, first_block, next_block) VALUES (@network, @block, @block) ON CONFLICT DO NOTHING`,
		postgres.Args{"network": r.network, "block": int64(block)})
	return err
}

func (r *Reconciler) getCursor(ctx context.Context) (cursor, error) {
	return r.db.QueryOne(ctx, "read the cursor", pgx.RowToStructByName[cursor],
		`SELECT first_block, next_block FROM reconcile_cursor WHERE network_id = @network`, postgres.Args{"network": r.network})
}

// AdvanceCheckpoint records that a serving gateway has reconciled every block before the cursor.
func (r *Reconciler) AdvanceCheckpoint(ctx context.Context) error {
	_, err := r.db.Exec(ctx, "advance the checkpoint",
		`UPDATE reconcile_cursor SET checkpoint_block = greatest(checkpoint_block, next_block) WHERE network_id = @network`, postgres.Args{"network": r.network})
	return err
}
