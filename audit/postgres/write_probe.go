package postgres

import (
	"context"

	"github.com/tollgate/tollgate/audit"
)

// CheckWritable fails if a payment could not be committed now. It changes no row. The empty update needs the same privilege
// and table lock as a claim, and the row lock makes the commit write WAL and wait for synchronous standbys.
func (db *DB) CheckWritable(ctx context.Context) error {
	_, err := db.Exec(ctx, "probe for writes", `WITH nothing AS (UPDATE payments SET due_at = due_at WHERE false) SELECT FROM deployment FOR KEY SHARE`, nil)
	if HasCode(err, readOnlyTransaction) {
		// A connection stays with a demoted primary, and keeps its initial default_transaction_read_only. Only a new one can recover.
		db.pool.Reset()
		return audit.ErrReadOnly
	}
	return err
}
