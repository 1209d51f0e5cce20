package postgres_test

import (
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestMain(m *testing.M) { devstacktest.Main(m) }

func TestConcurrentMigrationsSucceed(t *testing.T) {
	pool := audittest.NewEmptyPool(t)
	audittest.RequireEqual(t, "migrations", audittest.CountSuccesses(t, 3, func(int) (bool, error) { return true, postgres.Migrate(t.Context(), pool, usdc.BaseSepolia) }), 3)
	audittest.RequireEqual(t, "has pending migrations", audittest.Must(postgres.GetSchemaStatus(t.Context(), pool))(t).HasPending, false)
	audittest.WaitUntilTrue(t, pool, `SELECT count(*) = 0 FROM pg_locks l JOIN pg_database d ON d.oid = l.database WHERE locktype = 'advisory' AND datname = current_database()`)
}

func TestMigrationPollsTheLockOfAnEarlierRelease(t *testing.T) {
	pool, ctx := audittest.NewEmptyPool(t), t.Context()
	lockConn := audittest.Must(pool.Acquire(ctx))(t)
	defer lockConn.Release()
	audittest.Must(lockConn.Exec(ctx, `SELECT pg_advisory_lock(x'746f6c6c67617465'::bigint)`))(t)
	migrated := make(chan error, 1)
	go func() { migrated <- postgres.Migrate(ctx, pool, usdc.BaseSepolia) }()
	audittest.WaitUntilTrue(t, pool, `SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle' AND query ^@ 'SELECT pg_try_advisory_lock'`)
	audittest.RequireEqual(t, "the database is still empty", audittest.QueryValue[bool](t, pool, `SELECT to_regclass('payments') IS NULL`), true)
	audittest.Must(lockConn.Exec(ctx, `SELECT pg_advisory_unlock_all()`))(t)
	audittest.RequireNoError(t, <-migrated)
}

// version5WritesSQL writes what a replica of schema version 5 does: no network, no event, and a cause as the mark of a blocked transfer.
// Its payments cover each rule of the trail trigger. $1 makes their ids and accounts unique.
const version5WritesSQL = `
	CREATE TEMP TABLE steps ON COMMIT DROP AS
	SELECT md5($1 || n)::uuid AS id, n, kind, tool, replace(debit, '*', $1) AS debit, replace(credit, '*', $1) AS credit, amount FROM (VALUES
		(1, 'deposit', '', 'wallet:w', 'unearned', 900), (2, 'deposit', '', 'unearned', 'agent:*', 900), (3, 'deposit', '', 'agent:*', 'agent:*2', 100),
		(4, 'prepaid', 'echo', 'agent:*', 'unearned', 30), (5, 'prepaid', 'echo', 'unearned', 'agent:*', 30), (6, 'credit', '', 'goodwill', 'agent:*', 7),
		(7, 'withdrawal', '', 'agent:*', 'outgoing', 50), (8, 'withdrawal', '', 'outgoing', 'wallet:w', 50),
		(9, 'call', 'echo', 'wallet:w', 'unearned', 60), (10, 'call', 'echo', 'unearned', 'revenue', 20), (11, 'call', 'echo', 'unearned', 'seller:*', 40),
		(12, 'call', 'echo', 'losses', 'wallet:w', 10), (13, 'call', 'echo', 'seller:*', 'losses', 5), (14, 'refund', 'echo', 'refunds_owed', 'wallet:w', 10),
		(15, 'payout', '', 'seller:*', 'outgoing', 9), (16, 'payout', '', 'outgoing', 'seller:*', 9)) s(n, kind, tool, debit, credit, amount);
	INSERT INTO payments (id, kind, state, payer, payee, amount, nonce, tool, due_at)
		SELECT id, kind, 'authorized', $1::bytea, $1::bytea, amount, uuid_send(id), tool, now() FROM steps
		ON CONFLICT (payer, nonce) DO NOTHING;
	INSERT INTO entries (payment_id, debit, credit, amount) SELECT id, debit, credit, amount FROM steps ORDER BY n;
	UPDATE payments SET cause = 'the token is paused' WHERE id IN (SELECT id FROM steps WHERE n IN (7, 9, 14));
	UPDATE payments SET cause = '' WHERE id IN (SELECT id FROM steps WHERE n = 7);

	INSERT INTO relay_slots (sender, nonce) VALUES ($1::bytea, 0);
	INSERT INTO reconcile_cursor (first_block, next_block) VALUES (1, 1) ON CONFLICT DO NOTHING;
	INSERT INTO last_reconciliation (at, report) VALUES (now(), '{}') ON CONFLICT (only_row) DO UPDATE SET at = excluded.at;
	INSERT INTO wallets (address, first_block) VALUES ('w', 0) ON CONFLICT (address) DO UPDATE SET closed = false;
	INSERT INTO relayers AS r SELECT 'r', 1 ON CONFLICT (address) DO UPDATE SET next_nonce = r.next_nonce + 1;
	INSERT INTO history_gaps VALUES (1, 2, 3) ON CONFLICT DO NOTHING`

func TestVersion5WritesHaveTheSameEffectBeforeAndAfterMigration(t *testing.T) {
	pool, ctx := audittest.NewEmptyPool(t), t.Context()
	provider := audittest.Must(goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), os.DirFS("migrations")))(t)
	audittest.Must(provider.UpTo(ctx, 5))(t)
	audittest.RequireNoError(t, provider.Close())
	audittest.RequireEqual(t, "status", audittest.Must(postgres.GetSchemaStatus(ctx, pool))(t), postgres.SchemaStatus{Version: 5, HasPending: true})
	audittest.Exec(t, pool, version5WritesSQL, "X")
	audittest.RequireNoError(t, postgres.Migrate(ctx, pool, usdc.BaseSepolia))
	audittest.Exec(t, pool, version5WritesSQL, "Y")

	// 58 and 59 are X and Y in hex, as in the name of a payer's account.
	readEffects := func(suffixPattern string) string {
		return audittest.QueryValue[string](t, pool, `SELECT string_agg(line, chr(10) ORDER BY line) FROM (
			SELECT concat_ws(' ', regexp_replace(name, $1, ''), line, action, operation, amount, balance_after, t.funded, t.spend, t.calls, t.refunds) AS line
			FROM trail t JOIN accounts a ON a.id = t.account_id WHERE name ~ $1
			UNION ALL
			SELECT concat_ws(' ', regexp_replace(account, $1, ''), operation, count, total) FROM usage WHERE account ~ $1) effects`, suffixPattern)
	}
	before := readEffects("X|58")
	audittest.RequireEqual(t, "trail entries and usage rows", strings.Count(before, "\n")+1, 16)
	audittest.RequireEqual(t, "effects after the migration", readEffects("Y|59"), before)
	audittest.RequireEqual(t, "blocked payments", audittest.QueryValue[string](t, pool, `SELECT string_agg(kind, ' ') FROM payments WHERE reason = $1`, audit.TransferBlocked), "refund refund")
	audittest.RequireEqual(t, "networks", audittest.QueryValue[string](t, pool, `SELECT string_agg(network_id::text, ' ') FROM (
		SELECT network_id FROM payments UNION SELECT network_id FROM entries UNION SELECT network_id FROM relay_slots) n`), "1")
	audittest.RequireEqual(t, "cursors and reports", audittest.QueryValue[int](t, pool, `SELECT count(*) FROM reconcile_cursor, last_reconciliation`), 1)

	audittest.Exec(t, pool, `UPDATE payments SET started = true WHERE kind = 'call'; DELETE FROM payments WHERE state = 'authorized' AND seen_block IS NULL`)
	audittest.RequireEqual(t, "started calls that survive a deletion", audittest.QueryValue[int](t, pool, `SELECT count(*) FROM payments`), 10)
}
