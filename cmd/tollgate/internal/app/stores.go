package app

import (
	"context"
	"fmt"

	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/evm/relay"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

// Stores are a deployment's connections to its database and its chain.
type Stores struct {
	*Database
	Node *rpcclient.Client
	// Chain is what the ledger is reconciled against.
	Chain evm.ChainReader
}

// Close closes both connections.
func (s *Stores) Close() {
	s.Node.Close()
	s.Database.Close()
}

// OpenDatabaseAndChain connects to the database of a deployment that has been started before, and to its chain.
func OpenDatabaseAndChain(ctx context.Context, options *Options) (*Stores, error) {
	return openStores(ctx, options, checkNetwork)
}

// OpenRestoredDatabase connects as a starting gateway does, but without Redis: it migrates and records the configured keys.
func OpenRestoredDatabase(ctx context.Context, options *Options) (*Stores, error) {
	return openStores(ctx, options, checkNetwork, migrateDatabase)
}

// openStep prepares or checks newly opened stores.
type openStep func(context.Context, *Options, *Stores) error

// openStores connects and then runs steps. It checks the chain first, so that a wrong network never marks a new database as its own.
func openStores(ctx context.Context, options *Options, steps ...openStep) (*Stores, error) {
	node, err := connectChain(ctx, options)
	if err != nil {
		return nil, err
	}
	database, err := connectDatabase(ctx, options.Secrets.DatabaseURL)
	if err != nil {
		node.Close()
		return nil, err
	}
	stores := &Stores{Database: database, Node: node, Chain: options.NewChainReader(node)}
	for _, step := range steps {
		if err := step(ctx, options, stores); err != nil {
			stores.Close()
			return nil, err
		}
	}
	return stores, nil
}

func connectChain(ctx context.Context, options *Options) (*rpcclient.Client, error) {
	network := options.Settings.Network
	node, err := rpcclient.Dial(ctx, options.Secrets.RPCURLs, network.ChainID)
	if err != nil {
		return nil, fmt.Errorf("TOLLGATE_RPC_URL, for network %s: %w", network.Name, err)
	}
	if err := relay.CheckToken(ctx, node, network); err != nil {
		node.Close()
		return nil, fmt.Errorf("network %s: %w", network.Name, err)
	}
	return node, nil
}

func checkNetwork(ctx context.Context, options *Options, stores *Stores) error {
	return wrapDatabaseError(postgres.CheckNetwork(ctx, stores.Pool, options.Settings.Network))
}

// migrateDatabase applies the pending migrations, and records the configured keys and prices.
func migrateDatabase(ctx context.Context, options *Options, stores *Stores) error {
	if err := postgres.Migrate(ctx, stores.Pool, options.Settings.Network); err != nil {
		return wrapDatabaseError(err)
	}
	if err := stores.recordStartup(ctx, options); err != nil {
		return err
	}
	return stores.RecordPrices(ctx, options)
}
