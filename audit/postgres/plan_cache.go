package postgres

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

// forceIndexPlanSQL applies to one transaction. A statement that joins a list of ids to a table is planned once, often while the table is small.
const forceIndexPlanSQL = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),
	set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)`

// replanThresholdRows is the growth of a table below which an outdated plan has a negligible cost.
const replanThresholdRows = 128

// CountInserted records that this process has inserted count more payments.
func (db *DB) CountInserted(count int) { db.insertedCount.Add(int64(count)) }

// acquireConn returns a connection, and discards its cached plans if insertedCount has doubled since they were made.
// The best plan for a small table reads every row, and Postgres would keep it through a burst until the next ANALYZE.
func (db *DB) acquireConn(ctx context.Context) (*pgxpool.Conn, error) {
	conn, err := db.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	const key = "insertedCount at planning"
	connData, insertedCount := conn.Conn().PgConn().CustomData(), db.insertedCount.Load()
	countAtPlanning, _ := connData[key].(int64)
	if insertedCount >= 2*countAtPlanning+replanThresholdRows {
		if _, err := conn.Exec(ctx, `DISCARD PLANS`); err != nil {
			conn.Release()
			return nil, err
		}
		connData[key] = insertedCount
	}
	return conn, nil
}
