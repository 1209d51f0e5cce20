// Package report reads the ledger for people: trails, compliance checks, daily totals, statements and exports.
package report

import (
	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// Store builds reports. Its USDC amounts cover every network, and its gas one only, because each network has its own native currency.
type Store struct {
	db      *postgres.DB
	network audit.NetworkID
}

// New returns a Store whose statements and exports report the gas of network.
func New(db *postgres.DB, network audit.NetworkID) *Store { return &Store{db: db, network: network} }
