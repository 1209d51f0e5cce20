package payments_test

import (
	"fmt"
	"math/big"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// insertUnrelatedRowsSQL adds the rows numbered $1 to $2 to each table. Every second payment is unfinished.
const insertUnrelatedRowsSQL = `
	CREATE TEMP TABLE others ON COMMIT DROP AS
		SELECT n, gen_random_uuid() AS id, sha256(int4send(n)) AS bytes FROM generate_series($1::integer, $2::integer) n;
	INSERT INTO relay_slots (sender, nonce, closed_at) SELECT bytes, n, now() FROM others;
	INSERT INTO relay_attempts (slot_id, number, hash, signed) SELECT s.id, 1, bytes, '' FROM others JOIN relay_slots s ON s.sender = bytes;
	INSERT INTO payments (id, kind, state, payer, payee, amount, nonce, tool, memo, idempotency_key, slot_id, block_number, due_at)
		SELECT id, 'call', CASE n % 2 WHEN 0 THEN 'delivered' ELSE 'authorized' END, bytes, '', 1, bytes, 'echo', n, n, n,
			CASE n % 2 WHEN 0 THEN 1 END, CASE n % 2 WHEN 1 THEN now() + interval '1 day' END FROM others;
	INSERT INTO entries (payment_id, debit, credit, amount) SELECT id, 'wallet:', 'seller:' || n, 1 FROM others;
	INSERT INTO results (payment_id, failed, content_type, body, upstream_status) SELECT id, false, '', '', 0 FROM others;
	INSERT INTO agents (id, name) SELECT n, '' FROM others;
	INSERT INTO api_keys (id, agent_id, hash, name) SELECT n, n, bytes, '' FROM others`

// runCallOfEachKind runs every statement that a deposit, a prepaid call and a refunded call need.
func runCallOfEachKind(t *testing.T, r *replica, nonce uint64) {
	ctx := t.Context()
	agent, key := r.newFundedAgent(t, 10_000)
	_, err := r.accounts.FindActiveAPIKey(ctx, audittest.NewHash())
	audittest.RequireEqual(t, "the error for an unknown key", err, audit.ErrNotFound)

	call := audittest.Claim(t, r.Store, audittest.NewCall())
	audittest.Must(r.FindClaim(ctx, call))(t)
	audittest.Must(r.journal.SumPendingByPayer(ctx, 5, []common.Address{call.From}, nil, true))(t)
	audittest.Must(r.journal.GetNextNonce(ctx, audittest.Relayer))(t)
	reservation := audittest.Must(r.journal.AppendJournalEntry(ctx, audittest.NewJournalEntry(nonce, audit.BatchMember{ID: call.ID})))(t)
	audittest.Must(r.journal.ListOpenReservations(ctx))(t)
	audittest.RequireNoError(t, r.journal.CloseReservation(ctx, reservation, audit.GasEntry{Tx: audittest.NewHash(), ExecutionWei: new(big.Int), L1Wei: new(big.Int)}, false))
	requireApplied(r.StartRun(audit.RunStart{Payment: call, Inclusion: new(newInclusion(true)), Lease: time.Hour}))(t)
	requireApplied(r.EndRun(audit.RunEnd{Payment: r.reloadPayment(t, call), To: audit.RefundPending}))(t)
	audittest.RequireNoError(t, r.CreateRefund(ctx, call.ID, usdc.Authorization{From: audittest.PayTo, To: call.From, Value: call.Value, Nonce: usdc.Nonce(audittest.NewHash())}, nil))
	due := audittest.Must(r.queue.DequeueDuePayments(ctx, 10, time.Hour))(t)
	audittest.RequireEqual(t, "due payments", len(due), 1)
	requireApplied(r.Reschedule(audit.Reschedule{Payment: &due[0], NextCheckIn: time.Hour}))(t)
	requireApplied(r.RecordInclusion(&due[0], newInclusion(true), 0))(t)

	prepaid := newPrepaidCall(agent, key)
	prepaid.IdempotencyKey = "key"
	audittest.Claim(t, r.Store, prepaid)
	requireApplied(r.RenewLease(audit.Renewal{ID: prepaid.ID, Owner: prepaid.LeaseOwner, Lease: time.Hour}))(t)
	audittest.Must(r.ListJoinable(ctx, call, time.Hour))(t)
	requireApplied(r.EndRun(audit.RunEnd{Payment: prepaid, To: audit.Delivered, Result: &audit.Result{}}))(t)
	audittest.Must(r.GetResult(ctx, prepaid.ID))(t)
}

// countRowsRead returns the number of rows read so far from each table and index.
func countRowsRead(t *testing.T, pool *pgxpool.Pool) map[string]int {
	return audittest.QueryValue[map[string]int](t, pool, `
		SELECT json_object_agg(relname, pg_stat_get_tuples_returned(oid) + pg_stat_get_xact_tuples_returned(oid))
		FROM pg_class WHERE relnamespace = 'public'::regnamespace`)
}

// A connection keeps its plans until the next ANALYZE, and the tables can grow by a factor of 1000 before that.
func TestPlansMadeOnSmallTablesReadFewRowsOfLargeOnes(t *testing.T) {
	for _, rowsAtAnalyze := range []int{-1, 0, 2, 60, 600} {
		t.Run(fmt.Sprint("analyzed at ", rowsAtAnalyze), func(t *testing.T) {
			t.Parallel()
			setupPool := audittest.NewPool(t)
			if rowsAtAnalyze >= 0 {
				audittest.Exec(t, setupPool, insertUnrelatedRowsSQL, 1, rowsAtAnalyze)
				audittest.Exec(t, setupPool, `VACUUM ANALYZE`)
			}
			config := setupPool.Config()
			config.MaxConns = 1
			pool := audittest.Must(pgxpool.NewWithConfig(t.Context(), config))(t)
			defer pool.Close()
			r := newReplica(pool)
			// Postgres plans the first five executions of a statement individually.
			const warmUpCount = 7
			for nonce := range uint64(warmUpCount) {
				runCallOfEachKind(t, r, nonce)
			}
			audittest.Exec(t, setupPool, insertUnrelatedRowsSQL, 1001, 3000)
			// This many claims reach postgres.replanThresholdRows.
			const claimCount = 128
			audittest.RequireEqual(t, "claims", audittest.CountSuccesses(t, claimCount, func(int) (bool, error) { return r.tryClaim(audittest.NewCall()) }), claimCount)

			// A connection's reads are added to the statistics when it closes.
			setupPool.Close()
			audittest.WaitUntilTrue(t, pool, `SELECT count(*) = 1 FROM pg_stat_activity WHERE datname = current_database()`)
			before := countRowsRead(t, pool)
			runCallOfEachKind(t, r, warmUpCount)
			after := countRowsRead(t, pool)
			for name := range after {
				if rowCount := after[name] - before[name]; rowCount > 200 {
					t.Errorf("read %d rows of %s", rowCount, name)
				}
			}
			audittest.RequireEqual(t, "reads of payments_pkey are counted", after["payments_pkey"] > before["payments_pkey"], true)
		})
	}
}
