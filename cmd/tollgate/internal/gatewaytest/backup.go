package gatewaytest

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Backup copies every application table. The returned function crashes the first replica, restores the copy, and starts a new
// replica.
func (h *Harness) Backup() (restore func()) {
	h.T.Helper()
	ctx := context.Background()
	rows, _ := h.DB.Query(ctx, `SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^(river|goose)'`)
	save, empty, load := `BEGIN ISOLATION LEVEL REPEATABLE READ; CREATE SCHEMA backup;`, `SET LOCAL session_replication_role = replica;`, ``
	for _, table := range Must(pgx.CollectRows(rows, pgx.RowTo[string]))(h.T) {
		save += `CREATE TABLE backup.` + table + ` AS TABLE ` + table + `;`
		empty += `DELETE FROM ` + table + `;`
		load += `INSERT INTO ` + table + ` OVERRIDING SYSTEM VALUE TABLE backup.` + table + `;`
	}
	Must(h.DB.Exec(ctx, save+`COMMIT`))(h.T)
	return func() {
		h.T.Helper()
		h.Crash()
		Must(h.DB.Exec(ctx, empty+load))(h.T)
		h.Replica = h.StartReplica()
	}
}
