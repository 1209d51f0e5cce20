//go:build bench

package bench_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

// historySQL inserts 60 days of delivered calls, with two entries each. Every other call is prepaid. It uses the load's own
// wallets and accounts, so that new rows are inserted among the old ones in every index.
const historySQL = `
	SET LOCAL session_replication_role = replica;
	SET LOCAL work_mem = '512MB';
	CREATE TEMP TABLE parties ON COMMIT DROP AS
		SELECT row_number() OVER (PARTITION BY prepaid ORDER BY name) - 1 AS party_index, count(*) OVER (PARTITION BY prepaid) AS party_count, *
		FROM (SELECT DISTINCT p.payer, p.kind = 'prepaid' AS prepaid, a.id AS account_id, a.name, a.balance
			FROM payments p JOIN accounts a ON a.name = coalesce(p.account, 'payer:0x' || encode(p.payer, 'hex')) WHERE p.tool <> '') active;
	CREATE TEMP TABLE calls ON COMMIT DROP AS
		SELECT n, at, (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || substr(md5(n::text), 1, 20))::uuid AS id,
			n / 2 / party_count + 1 AS line, prepaid, payer, account_id, name, balance
		FROM generate_series(0, @calls::integer - 1) n
		JOIN (SELECT DISTINCT prepaid, party_count FROM parties) kind ON prepaid = (n % 2 = 1) JOIN parties USING (prepaid, party_count),
		LATERAL (SELECT now() - interval '60 days 10 minutes' + interval '60 days' * n / @calls::integer AS at) t
		WHERE party_index = n / 2 % party_count ORDER BY n;
	INSERT INTO payments (id, kind, state, created_at, settled_at, delivered_at, payer, payee, amount, tool, started, confirmed,
		account, nonce, signature, memo, request_hash, tx_hash, block_number, log_index)
		SELECT id, 'call', 'delivered', at, at, at, payer, @payee::bytea, 3000, 'calculate_position_size', true, true,
			NULL, sha256(int4send(n)), sha512(int4send(n)), upper(substr(md5(id::text), 1, 26)), sha256(payer), sha256(int4send(n / 300)), 0, n % 300
		FROM calls WHERE NOT prepaid
		UNION ALL
		SELECT id, 'prepaid', 'delivered', at, at, at, payer, '', 3000, 'calculate_position_size', true, true,
			name, uuid_send(id), NULL, NULL, sha256(payer), NULL, NULL, NULL
		FROM calls WHERE prepaid ORDER BY 1;
	INSERT INTO entries (booked_at, payment_id, debit, credit, amount) SELECT at, id, debit, credit, 3000 FROM calls,
		LATERAL (VALUES (CASE WHEN prepaid THEN name ELSE 'wallet:0x' || encode(@payee::bytea, 'hex') END, 'unearned'), ('unearned', 'revenue')) sides(debit, credit);
	INSERT INTO trail SELECT account_id, at, line, 3000, balance, line * 3000, line * 3000, line, 0, 1, id, 'consumption', 'calculate_position_size' FROM calls;
	WITH credits AS (
		INSERT INTO payments (id, kind, state, payer, payee, amount, nonce, account, confirmed)
		SELECT gen_random_uuid(), 'credit', 'settled', payer, '', 3000 * count(*), '', name, true FROM calls WHERE prepaid GROUP BY payer, name
		RETURNING id, account, amount)
	INSERT INTO entries (payment_id, debit, credit, amount) SELECT id, 'goodwill', account, amount FROM credits;
	UPDATE rolled_up SET until = '-infinity'`

// TestLargeLedger measures the same loads on an empty ledger and on one with a history, each on its own chain.
func TestLargeLedger(t *testing.T) {
	for _, entries := range []int{0, getEnvInts(t, "BENCH_ENTRIES", "5000000")[0]} {
		label := fmt.Sprintf("%d old entries", entries)
		t.Run(label, func(t *testing.T) {
			s := newEnvironment(t).startTollgate()
			prepaid := s.createAccounts(256, sizingRequest)
			// The history is attributed to the wallets and accounts that have made a call.
			s.runRequests(len(prepaid), 0, http.StatusOK, prepaid...)
			gatewaytest.RequireNoError(t, s.runPaid(walletCount, 0).failureOrShed())
			s.insertHistory(entries / 2)
			s.recordDuration("Start-up, "+label+" (ms)", s.restart)
			// Wait until the periodic jobs have processed the history.
			s.waitForQuery(`SELECT until > now() - interval '2 days' AND NOT EXISTS (SELECT FROM river_job WHERE state = 'running') FROM rolled_up`)
			for range getEnvInts(t, "BENCH_ROUNDS", "3")[0] {
				s.record("Prepaid calls/s, "+label, s.runRequests(512, shortRun, http.StatusOK, prepaid...).rate)
				r := s.runPaid(plateaus[tollgate], longRun)
				gatewaytest.RequireNoError(t, r.failure)
				s.record("Paid calls/s, "+label, r.rate)
			}
			s.recordDuration("`tollgate export`, "+label+" (ms)", func() { s.runCommand("export") })
			s.recordDuration("`tollgate reconcile`, "+label+" (ms)", func() { s.runCommand("reconcile") })
		})
	}
}

func (s *server) restart() {
	s.gateway.Restart()
	s.gateway.WaitUntilReady()
	s.pid = s.gateway.PID()
}

func (s *server) insertHistory(calls int) {
	gatewaytest.Must(s.db.Exec(s.Context(), historySQL, pgx.QueryExecModeSimpleProtocol, pgx.NamedArgs{"calls": calls, "payee": s.payTo[:]}))(s)
	// Over 60 days, autovacuum and the checkpointer would have done this.
	gatewaytest.Must(s.db.Exec(s.Context(), `VACUUM ANALYZE`))(s)
	gatewaytest.Must(s.db.Exec(s.Context(), `CHECKPOINT`))(s)
}
