// Package actions stores the operator's actions, and the restrictions that they put on wallets and tools.
package actions

import (
	"context"
	"maps"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// Store reads and writes actions and restrictions.
type Store struct {
	db *postgres.DB
}

// New returns a Store.
func New(db *postgres.DB) *Store { return &Store{db: db} }

// BuildStatement returns a statement that commits action together with its effect, and returns one row if it had any.
// effectSQL is a list of common table expressions, of which applied has a row if anything changed.
func BuildStatement(action audit.Action, effectSQL string, effectArgs postgres.Args) (string, postgres.Args) {
	args := postgres.Args{
		"action_kind": action.Kind, "action_target": action.Target, "action_reason": action.Reason, "action_summary": action.Summary,
		"action_key": postgres.NullIfZero(action.IdempotencyKey),
	}
	maps.Copy(args, effectArgs)
	return `WITH ` + effectSQL + `
		INSERT INTO actions (kind, target, reason, summary, once)
		SELECT @action_kind::text, @action_target::text, @action_reason::text, @action_summary::text, @action_key::bytea
		WHERE EXISTS (SELECT FROM applied) RETURNING id`, args
}

// Exec runs the statement of BuildStatement. It reports false if the action had no effect, or violated a unique key as a repetition does.
func Exec(ctx context.Context, db *postgres.DB, action audit.Action, effectSQL string, effectArgs postgres.Args) (bool, error) {
	sql, args := BuildStatement(action, effectSQL, effectArgs)
	applied, err := db.Exec(ctx, string(action.Kind), sql, args)
	if postgres.HasCode(err, postgres.UniqueViolation) {
		return false, nil
	}
	return applied, err
}

// CommittedEffectSQL is the effectSQL of an action whose effect is written by other statements.
const CommittedEffectSQL = `applied AS (SELECT)`

// InsertAction stores an action whose effect has been committed separately.
func (s *Store) InsertAction(ctx context.Context, action audit.Action) (bool, error) {
	return Exec(ctx, s.db, action, CommittedEffectSQL, nil)
}

// ActionExists reports whether an action with idempotencyKey is stored.
func (s *Store) ActionExists(ctx context.Context, idempotencyKey common.Hash) (bool, error) {
	return s.db.QueryOne(ctx, "look up action", pgx.RowTo[bool],
		`SELECT EXISTS (SELECT FROM actions WHERE once = @key)`, postgres.Args{"key": idempotencyKey[:]})
}

// ListActions returns the latest actions on target, or on every target if it is empty, newest first.
func (s *Store) ListActions(ctx context.Context, target string, limit int) ([]audit.Action, error) {
	condition, args := `true`, postgres.Args{"limit": limit}
	if target != "" {
		condition, args["target"] = `target = @target`, target
	}
	return s.db.Query(ctx, "list actions", pgx.RowToStructByName[audit.Action],
		`SELECT at, kind, target, reason, summary FROM actions WHERE `+condition+` ORDER BY id DESC LIMIT @limit`, args)
}

// ListRestrictions returns every restriction.
func (s *Store) ListRestrictions(ctx context.Context) ([]audit.Restriction, error) {
	return s.db.Query(ctx, "list restrictions", pgx.RowToStructByName[audit.Restriction], `SELECT kind, target, reason, at FROM holds ORDER BY kind, target`, nil)
}

// AddRestriction blocks or pauses action.Target. It reports false if the restriction exists.
func (s *Store) AddRestriction(ctx context.Context, action audit.Action) (bool, error) {
	return Exec(ctx, s.db, action, `applied AS (
		INSERT INTO holds (kind, target, reason) VALUES (@action_kind, @action_target, @action_reason) ON CONFLICT DO NOTHING RETURNING 1)`, nil)
}

// RemoveRestriction removes the restriction of kind from action.Target. It reports false if there is none.
func (s *Store) RemoveRestriction(ctx context.Context, action audit.Action, kind audit.ActionKind) (bool, error) {
	return Exec(ctx, s.db, action, `applied AS (DELETE FROM holds WHERE kind = @kind AND target = @action_target RETURNING 1)`, postgres.Args{"kind": kind})
}
