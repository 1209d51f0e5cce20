package doctor

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
)

type databaseState struct {
	pool *pgxpool.Pool
	// isEmpty is true if no gateway has started on the database. schema is nil if it is empty, or could not be read.
	isEmpty bool
	schema  *postgres.SchemaStatus
	// stores is nil unless the database belongs to the configured network.
	stores *app.Database
}

// isUsable reports whether the checks that depend on the ledger can run.
func (d *databaseState) isUsable() bool { return d.isEmpty || d.stores != nil && !d.schema.HasPending }

func (d *databaseState) close() {
	if d.pool != nil {
		d.pool.Close()
	}
	if d.stores != nil {
		d.stores.Close()
	}
}

func newDatabaseFailure(err error) CheckResult {
	return newResult(Failed, "%v", err).withFix("Start Postgres, or correct the host, database, user and password in TOLLGATE_DATABASE_URL.")
}

func (c *checker) connectDatabase(ctx context.Context) CheckResult {
	config, err := postgres.PoolConfig(c.deployment.Secrets.DatabaseURL)
	if err != nil {
		return newDatabaseFailure(err)
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return newDatabaseFailure(err)
	}
	var version string
	var readOnly bool
	if err := pool.QueryRow(ctx, `SELECT current_setting('server_version'), current_setting('transaction_read_only')::boolean`).Scan(&version, &readOnly); err != nil {
		pool.Close()
		return newDatabaseFailure(err)
	}
	c.database.pool = pool
	if readOnly {
		return newResult(Failed, "the database is read-only").withFix("Point TOLLGATE_DATABASE_URL at the primary, with a user that may write.")
	}
	return newResult(OK, "Postgres %s", version)
}

func (c *checker) checkDurability(ctx context.Context) CheckResult {
	var fsync bool
	if err := c.database.pool.QueryRow(ctx, `SELECT current_setting('fsync')::boolean`).Scan(&fsync); err != nil {
		return newDatabaseFailure(err)
	}
	if !fsync {
		return newResult(Failed, "fsync is off, so a power failure can lose committed payments").withFix("Set fsync = on in postgresql.conf, and reload Postgres.")
	}
	return newResult(OK, "fsync is on")
}

func (c *checker) checkMigrations(ctx context.Context) CheckResult {
	var empty, mayCreate bool
	err := c.database.pool.QueryRow(ctx, `SELECT to_regclass('deployment') IS NULL, coalesce(has_schema_privilege(current_schema(), 'CREATE'), false)`).
		Scan(&empty, &mayCreate)
	c.database.isEmpty = empty
	switch {
	case err != nil:
		return newDatabaseFailure(err)
	case !mayCreate:
		return newResult(Failed, "the user may not create tables, so tollgate serve cannot migrate").withFix("Make the user the database's owner, or grant it CREATE on the schema.")
	case empty:
		return newResult(OK, "the database is empty, and the first tollgate serve creates its tables")
	}
	// This follows the case of an empty database, in which GetSchemaStatus would create a table.
	schema, err := postgres.GetSchemaStatus(ctx, c.database.pool)
	if err != nil {
		return newDatabaseFailure(err)
	}
	c.database.schema = &schema
	if schema.HasPending {
		return newResult(Warning, "the schema, at version %d, is behind this release", schema.Version).
			withFix("Back the database up, then start tollgate serve, which migrates it.")
	}
	return newResult(OK, "the schema is at version %d, and no migration is pending", schema.Version)
}

func (c *checker) checkDatabaseNetwork(ctx context.Context) CheckResult {
	network := c.deployment.Settings.Network
	if c.database.isEmpty {
		return newResult(OK, "the first start binds the database to %s", network.Name)
	}
	stores, err := app.OpenDatabase(ctx, c.deployment.Secrets.DatabaseURL, network)
	if err != nil {
		return newResult(Failed, "%v", err).withFix("Correct network, or point TOLLGATE_DATABASE_URL at this network's own database.")
	}
	c.database.stores = stores
	return newResult(OK, "the database belongs to %s", network.Name)
}
