package accounts

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// These expressions read a row of api_keys named k.
const (
	// SpentTodaySQL is the key's spending on the current UTC day.
	SpentTodaySQL = `CASE WHEN k.day >= (now() AT TIME ZONE 'UTC')::date THEN k.day_spent ELSE 0 END`
	// KeyIsActiveSQL is true if the key is neither revoked nor expired.
	KeyIsActiveSQL = `k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > now())`

	keyColumnsSQL = `k.id, k.agent_id AS agent, k.name, k.created_at, k.revoked_at, k.max_spend, k.daily_limit, k.allowed_tools, k.expires_at,
		CASE WHEN coalesce(k.max_spend, k.daily_limit) IS NOT NULL THEN k.spent END AS spent,
		CASE WHEN coalesce(k.max_spend, k.daily_limit) IS NOT NULL THEN ` + SpentTodaySQL + ` END AS spent_today`
)

const maxListedAPIKeys = 10 * audit.MaxActiveAPIKeys

// FindActiveAPIKey returns the key with hash, or fails with audit.ErrNotFound if it is unknown, revoked or expired.
func (s *Store) FindActiveAPIKey(ctx context.Context, hash common.Hash) (audit.APIKey, error) {
	return s.db.QueryOne(ctx, "look up API key", pgx.RowToStructByName[audit.APIKey],
		`SELECT `+keyColumnsSQL+` FROM api_keys k WHERE k.hash = @hash AND `+KeyIsActiveSQL, postgres.Args{"hash": hash[:]})
}

// AddAPIKey stores key. It fails with audit.ErrNotFound if the agent has audit.MaxActiveAPIKeys, or if issuer is not active.
func (s *Store) AddAPIKey(ctx context.Context, issuer audit.APIKeyID, key audit.APIKey, hash common.Hash) (audit.APIKey, error) {
	return s.db.QueryOne(ctx, "add API key", pgx.RowToStructByName[audit.APIKey], `
		INSERT INTO api_keys AS k (id, agent_id, hash, name, max_spend, daily_limit, allowed_tools, expires_at)
		SELECT @id, @agent, @hash, @name, @max_spend, @daily_limit, @allowed_tools, @expires_at
		WHERE (SELECT count(*) FROM api_keys k WHERE k.agent_id = @agent AND `+KeyIsActiveSQL+`) < @max_active
			AND EXISTS (SELECT FROM api_keys k WHERE k.id = @issuer AND `+KeyIsActiveSQL+` FOR SHARE)
		RETURNING `+keyColumnsSQL,
		postgres.Args{
			"id": key.ID, "agent": key.Agent, "hash": hash[:], "name": key.Name,
			"max_spend": (*int64)(key.MaxSpend), "daily_limit": (*int64)(key.DailyLimit), "allowed_tools": key.AllowedTools, "expires_at": key.ExpiresAt,
			"max_active": audit.MaxActiveAPIKeys, "issuer": issuer,
		})
}

// ListAPIKeys returns all of agent's active keys and its latest inactive ones, newest first.
func (s *Store) ListAPIKeys(ctx context.Context, agent audit.AgentID) ([]audit.APIKey, error) {
	return s.db.Query(ctx, "list API keys", pgx.RowToStructByName[audit.APIKey], `
		SELECT `+keyColumnsSQL+`
		FROM (SELECT * FROM api_keys k WHERE k.agent_id = @agent ORDER BY `+KeyIsActiveSQL+` DESC, k.created_at DESC LIMIT @limit) k
		ORDER BY k.created_at DESC`, postgres.Args{"agent": agent, "limit": maxListedAPIKeys})
}

// RevokeAPIKey revokes agent's key with id, or fails with audit.ErrNotFound. It is idempotent.
func (s *Store) RevokeAPIKey(ctx context.Context, agent audit.AgentID, id audit.APIKeyID) (audit.APIKey, error) {
	return s.db.QueryOne(ctx, "revoke API key", pgx.RowToStructByName[audit.APIKey], `
		UPDATE api_keys k SET revoked_at = coalesce(revoked_at, now()) WHERE k.id = @id AND k.agent_id = @agent RETURNING `+keyColumnsSQL,
		postgres.Args{"agent": agent, "id": postgres.SanitizeText(string(id))})
}
