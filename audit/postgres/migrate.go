package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/tollgate/tollgate/contracts/usdc"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	// migrationLockID is "tollgate" in ASCII. Every release uses it, so that no two migrate at once.
	migrationLockID = 0x746f6c6c67617465
	// The lock is polled: a session that waits in pg_advisory_lock has a snapshot, which would stall CREATE INDEX CONCURRENTLY.
	lockPollSeconds = 1
	maxLockPolls    = 3600
)

// Migrate applies the pending migrations and binds a new database to network. Replicas may call it concurrently.
func Migrate(ctx context.Context, pool *pgxpool.Pool, network usdc.Network) (err error) {
	// These connections are outside pool, so closing them releases the lock whatever else has failed.
	db := stdlib.OpenDB(*pool.Config().ConnConfig)
	defer func() { err = errors.Join(err, db.Close()) }()
	conn, err := db.Conn(ctx)
	if err != nil {
		return fmt.Errorf("connect to Postgres: %w", err)
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	// The lock is taken here and not by the provider, because it must cover River's migrations too.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(migrationLockID), lock.WithLockTimeout(lockPollSeconds, maxLockPolls))
	if err != nil {
		return err
	}
	if err := locker.SessionLock(ctx, conn); err != nil {
		return fmt.Errorf("acquire the migration lock: %w", err)
	}
	if err := migrateLedger(ctx, pool); err != nil {
		return fmt.Errorf("migrate the ledger: %w", err)
	}
	if err := migrateJobQueue(ctx, pool); err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	_, err = pool.Exec(ctx, `INSERT INTO deployment (chain_id, token) VALUES (@chain_id, @token) ON CONFLICT DO NOTHING`,
		Args{"chain_id": int64(network.ChainID), "token": network.Token[:]})
	if err != nil {
		return fmt.Errorf("record the network: %w", err)
	}
	return CheckNetwork(ctx, pool, network)
}

// newProvider returns a provider that the caller must close. Closing it leaves pool open.
func newProvider(pool *pgxpool.Pool) (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), files)
}

func migrateLedger(ctx context.Context, pool *pgxpool.Pool) error {
	provider, err := newProvider(pool)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return errors.Join(err, provider.Close())
}

func migrateJobQueue(ctx context.Context, pool *pgxpool.Pool) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// SchemaStatus compares a database with the migrations of this release.
type SchemaStatus struct {
	Version    int64
	HasPending bool
}

// GetSchemaStatus takes no lock. In a database that was never migrated it creates goose's version table.
func GetSchemaStatus(ctx context.Context, pool *pgxpool.Pool) (status SchemaStatus, err error) {
	provider, err := newProvider(pool)
	if err != nil {
		return status, err
	}
	defer func() { err = wrapError("read the schema version", errors.Join(err, provider.Close())) }()
	status.HasPending, err = provider.HasPending(ctx)
	if err != nil {
		return status, err
	}
	status.Version, _, err = provider.GetVersions(ctx)
	return status, err
}

// CheckNetwork fails if the database was created for another network.
func CheckNetwork(ctx context.Context, pool *pgxpool.Pool, network usdc.Network) error {
	var chainID int64
	var token common.Address
	if err := pool.QueryRow(ctx, `SELECT chain_id, token FROM deployment`).Scan(&chainID, &token); err != nil {
		return fmt.Errorf("read the database's network: %w", err)
	}
	if usdc.ChainID(chainID) != network.ChainID || token != network.Token {
		return fmt.Errorf("this database holds the ledger of chain %d, but network is %s (chain %d): use one database per network",
			chainID, network.Name, network.ChainID)
	}
	return nil
}
