package accounts

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// RegisterAgent stores an agent with an empty account and its first API key.
func (s *Store) RegisterAgent(ctx context.Context, id audit.AgentID, name string, keyID audit.APIKeyID, keyHash common.Hash) (audit.Agent, error) {
	return s.db.QueryOne(ctx, "register agent", pgx.RowToStructByName[audit.Agent], `
		WITH agent AS (INSERT INTO agents (id, name) VALUES (@id, @name) RETURNING id, name, created_at),
			account AS (INSERT INTO accounts (name) VALUES (@account)),
			key AS (INSERT INTO api_keys (id, agent_id, hash, name) VALUES (@key_id, @id, @key_hash, 'first key'))
		SELECT * FROM agent`, postgres.Args{"id": id, "name": name, "account": id.Account(), "key_id": keyID, "key_hash": keyHash[:]})
}

// GetAgent returns the agent with id, or fails with audit.ErrNotFound.
func (s *Store) GetAgent(ctx context.Context, id audit.AgentID) (audit.Agent, error) {
	return s.db.QueryOne(ctx, "read agent", pgx.RowToStructByName[audit.Agent], `SELECT id, name, created_at FROM agents WHERE id = @id`, postgres.Args{"id": id})
}
