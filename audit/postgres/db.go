// Package postgres connects to the database, migrates it, and runs the statements of the stores.
package postgres

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/audit"
)

// StatementTimeout bounds a statement that reaches its rows by index.
const StatementTimeout = 5 * time.Second

// minPoolSize leaves connections for lookups and background work beside those of the group commits.
const minPoolSize = 16

// PoolConfig parses a database URL. Its error omits the URL, which contains a password.
func PoolConfig(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("not a Postgres URL such as postgres://user:password@host:5432/database")
	}
	config.MaxConns = max(config.MaxConns, minPoolSize)
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = StatementTimeout
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}})
		// A commit that is lost in a crash would let one payment buy two runs.
		_, err := conn.Exec(ctx, `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`)
		return err
	}
	return config, nil
}

// DB runs statements on a migrated database. Its methods prefix each error with their operation argument.
type DB struct {
	pool *pgxpool.Pool
	// insertedCount is the number of payments that this process has inserted.
	insertedCount atomic.Int64
}

// New returns a DB that uses pool. The stores of one process share one DB.
func New(pool *pgxpool.Pool) *DB { return &DB{pool: pool} }

// Exec runs one statement within StatementTimeout, and reports whether it affected a row.
func (db *DB) Exec(ctx context.Context, operation, sql string, args Args) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, StatementTimeout)
	defer cancel()
	conn, err := db.acquireConn(ctx)
	if err != nil {
		return false, wrapError(operation, err)
	}
	defer conn.Release()
	tag, err := conn.Exec(ctx, sql, args)
	return tag.RowsAffected() > 0, wrapError(operation, err)
}

// ExecUntilDone repeats a statement until it affects no row. It keeps each transaction of a large deletion short.
func (db *DB) ExecUntilDone(ctx context.Context, operation, sql string, args Args) error {
	for {
		affected, err := db.Exec(ctx, operation, sql, args)
		if err != nil || !affected {
			return err
		}
	}
}

// ExecLong runs one statement that may scan whole tables. Only ctx bounds it.
func (db *DB) ExecLong(ctx context.Context, operation, sql string, args Args) error {
	_, err := db.pool.Exec(ctx, sql, args)
	return wrapError(operation, err)
}

// ExecBatch runs the statements of batch in one transaction and one round trip. Only ctx bounds it.
func (db *DB) ExecBatch(ctx context.Context, operation string, batch *pgx.Batch) error {
	return wrapError(operation, db.pool.SendBatch(ctx, batch).Close())
}

// Query runs a statement that reaches its rows by index, within StatementTimeout.
func (db *DB) Query[T any](ctx context.Context, operation string, scan pgx.RowToFunc[T], sql string, args Args) ([]T, error) {
	return db.QueryLocked(ctx, operation, nil, scan, sql, args)
}

// QueryOne is Query for a single row. It fails with audit.ErrNotFound if there is none.
func (db *DB) QueryOne[T any](ctx context.Context, operation string, scan pgx.RowToFunc[T], sql string, args Args) (row T, _ error) {
	rows, err := db.Query(ctx, operation, scan, sql, args)
	if err != nil {
		return row, err
	}
	if len(rows) == 0 {
		return row, audit.ErrNotFound
	}
	return rows[0], nil
}

// QueryLocked is Query with accounts locked first. The transaction is one message, so a frozen replica cannot keep the locks.
func (db *DB) QueryLocked[T any](ctx context.Context, operation string, accounts []audit.Account, scan pgx.RowToFunc[T], sql string, args Args) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, StatementTimeout)
	defer cancel()
	var result []T
	batch := &pgx.Batch{}
	batch.Queue(forceIndexPlanSQL)
	if len(accounts) > 0 {
		QueueAccountLocks(batch, accounts...)
	}
	batch.Queue(sql, args).Query(func(rows pgx.Rows) (err error) {
		result, err = pgx.CollectRows(rows, scan)
		return err
	})
	conn, err := db.acquireConn(ctx)
	if err != nil {
		return nil, wrapError(operation, err)
	}
	defer conn.Release()
	if err := conn.SendBatch(ctx, batch).Close(); err != nil {
		return nil, wrapError(operation, err)
	}
	return result, nil
}

// QueryLong runs a query that may scan whole tables. It is planned for its arguments, and only ctx bounds it.
func (db *DB) QueryLong[T any](ctx context.Context, operation string, scan pgx.RowToFunc[T], sql string, args Args) ([]T, error) {
	rows, _ := db.pool.Query(ctx, sql, pgx.QueryExecModeCacheDescribe, args)
	result, err := pgx.CollectRows(rows, scan)
	return result, wrapError(operation, err)
}

// ReadSnapshot calls read in a read-only transaction whose statements all see the same data.
func (db *DB) ReadSnapshot(ctx context.Context, operation string, read func(pgx.Tx) error) error {
	return wrapError(operation, pgx.BeginTxFunc(ctx, db.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, read))
}

// QueueAccountLocks adds to batch a statement that locks accounts in name order, as the trigger on entries does.
func QueueAccountLocks(batch *pgx.Batch, accounts ...audit.Account) {
	batch.Queue(`SELECT count(*) FROM (SELECT FROM accounts WHERE name = ANY (@names) ORDER BY name FOR NO KEY UPDATE) locked`,
		Args{"names": MapSlice(accounts, func(account *audit.Account) string { return string(*account) })})
}
