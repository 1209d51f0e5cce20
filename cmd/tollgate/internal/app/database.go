package app

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/accounts"
	"github.com/tollgate/tollgate/audit/actions"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/audit/report"
	"github.com/tollgate/tollgate/audit/txjournal"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// Database is the connection to Postgres, and the stores that share it.
type Database struct {
	Pool          *pgxpool.Pool
	DB            *postgres.DB
	Payments      *payments.Store
	Transfers     *payments.Transfers
	RecoveryQueue *payments.RecoveryQueue
	Accounts      *accounts.Store
	Actions       *actions.Store
	Reports       *report.Store
	Journal       *txjournal.Journal
	Reconciler    *reconcile.Reconciler
}

func connectDatabase(ctx context.Context, url string) (*Database, error) {
	poolConfig, err := postgres.PoolConfig(url)
	if err != nil {
		return nil, wrapDatabaseError(err)
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), poolConfig)
	if err != nil {
		return nil, wrapDatabaseError(err)
	}
	const network = audit.PrimaryNetwork
	db := postgres.New(pool)
	transfers := payments.NewTransfers(db, network)
	return &Database{
		Pool:          pool,
		DB:            db,
		Payments:      payments.New(db),
		Transfers:     transfers,
		RecoveryQueue: payments.NewRecoveryQueue(db, network),
		Accounts:      accounts.New(db),
		Actions:       actions.New(db),
		Reports:       report.New(db, network),
		Journal:       txjournal.New(db, network),
		Reconciler:    reconcile.New(db, network, transfers),
	}, nil
}

func wrapDatabaseError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("TOLLGATE_DATABASE_URL: %w", err)
}

// OpenDatabase connects to the database of a deployment that has been started before. It needs no node and no keys.
func OpenDatabase(ctx context.Context, url string, network usdc.Network) (*Database, error) {
	database, err := connectDatabase(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := postgres.CheckNetwork(ctx, database.Pool, network); err != nil {
		database.Close()
		return nil, wrapDatabaseError(err)
	}
	return database, nil
}

// Close closes the pool.
func (d *Database) Close() { d.Pool.Close() }

// RecordPrices stores the prices of the configured tools, by which reconciliation tells small payments from dust.
func (d *Database) RecordPrices(ctx context.Context, options *Options) error {
	prices := make([]usdc.Amount, len(options.Settings.Tools))
	for i, tool := range options.Settings.Tools {
		prices[i] = tool.Price
	}
	return d.Reconciler.RecordPrices(ctx, prices)
}
