// Package accounts stores agents and their API keys, and reads the running balances of agents and sellers.
package accounts

import "github.com/tollgate/tollgate/audit/postgres"

// Store reads and writes agents and API keys. It never changes a balance.
type Store struct {
	db *postgres.DB
}

// New returns a Store.
func New(db *postgres.DB) *Store { return &Store{db: db} }
