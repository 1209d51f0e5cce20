package payments

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

const (
	maxConcurrentLargeWrites = 1
	largeWriteQueueTimeout   = 30 * time.Second
)

// GetResult returns the stored result of a payment, or fails with audit.ErrNotFound.
func (s *Store) GetResult(ctx context.Context, id audit.PaymentID) (audit.Result, error) {
	return s.db.QueryOne(ctx, "read result", pgx.RowToStructByName[audit.Result],
		`SELECT failed, content_type, body, upstream_status FROM results WHERE payment_id = @id`, postgres.Args{"id": id})
}

// GetResultSize returns the length of a stored result's body without reading it, or fails with audit.ErrNotFound.
func (s *Store) GetResultSize(ctx context.Context, id audit.PaymentID) (int64, error) {
	return s.db.QueryOne(ctx, "read result size", pgx.RowTo[int64], `SELECT octet_length(body) FROM results WHERE payment_id = @id`, postgres.Args{"id": id})
}

// StoreResult writes a result outside the group commit. It keeps a result that the payment already has.
func (s *Store) StoreResult(id audit.PaymentID, result audit.Result) error {
	return s.execLargeWrite("store result", `
		INSERT INTO results (payment_id, failed, content_type, body, upstream_status)
		VALUES (@id, @failed, @content_type, coalesce(@body, ''::bytea), @upstream_status) ON CONFLICT DO NOTHING`,
		postgres.Args{
			"id": id, "failed": result.Failed, "content_type": postgres.SanitizeText(result.ContentType),
			"body": result.Body, "upstream_status": result.UpstreamStatus,
		})
}

// AppendStreamChunk stores the part of a running stream that begins at offset.
// It replaces a chunk at that offset, whose write may have committed unacknowledged.
func (s *Store) AppendStreamChunk(id audit.PaymentID, offset int, chunk audit.StreamChunk) error {
	return s.execLargeWrite("append stream chunk", `
		INSERT INTO stream_chunks (payment_id, start_offset, content_type, body) VALUES (@id, @offset, @content_type, @body)
		ON CONFLICT (payment_id, start_offset) DO UPDATE SET body = excluded.body`,
		postgres.Args{"id": id, "offset": offset, "content_type": postgres.SanitizeText(chunk.ContentType), "body": chunk.Body})
}

func (s *Store) execLargeWrite(operation, sql string, args postgres.Args) error {
	ctx, cancel := context.WithTimeout(context.Background(), largeWriteQueueTimeout)
	defer cancel()
	if err := s.largeWrites.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("%s: wait for other large writes: %w", operation, err)
	}
	defer s.largeWrites.Release(1)
	_, err := s.db.Exec(context.Background(), operation, sql, args)
	return err
}

// ReadStreamChunk returns the stored bytes from offset to the end of the chunk that contains it, or fails with audit.ErrNotFound.
func (s *Store) ReadStreamChunk(ctx context.Context, id audit.PaymentID, offset int) (audit.StreamChunk, error) {
	return s.db.QueryOne(ctx, "read stream chunk", pgx.RowToStructByName[audit.StreamChunk], `
		SELECT content_type, substr(body, (@offset - start_offset)::integer + 1) AS body
		FROM (SELECT * FROM stream_chunks WHERE payment_id = @id AND start_offset <= @offset ORDER BY start_offset DESC LIMIT 1) latest
		WHERE start_offset + octet_length(body) > @offset`, postgres.Args{"id": id, "offset": offset})
}

// PruneResults deletes the results that are older than resultTTL, and stream chunks of any age.
// It keeps those of a call that has no outcome yet, because resume_window may exceed result_ttl.
func (s *Store) PruneResults(ctx context.Context, resultTTL time.Duration) error {
	const hasOutcomeSQL = `((SELECT state FROM payments WHERE id = payment_id) IN ` + openStatesSQL + `) IS NOT TRUE`
	err := s.db.ExecUntilDone(ctx, "prune results", `
		WITH expired AS (
			SELECT payment_id FROM results WHERE created_at < now() - @ttl::interval AND `+hasOutcomeSQL+` LIMIT 1000
		), closed AS (
			UPDATE payments SET collector_until = NULL WHERE id = ANY (ARRAY(SELECT payment_id FROM expired)) AND collector_until IS NOT NULL)
		DELETE FROM results WHERE payment_id = ANY (ARRAY(SELECT payment_id FROM expired))`, postgres.Args{"ttl": resultTTL})
	if err != nil {
		return err
	}
	return s.db.ExecUntilDone(ctx, "prune stream chunks", `
		DELETE FROM stream_chunks WHERE (payment_id, start_offset) IN (SELECT payment_id, start_offset FROM stream_chunks WHERE `+hasOutcomeSQL+` LIMIT 1000)`, nil)
}
