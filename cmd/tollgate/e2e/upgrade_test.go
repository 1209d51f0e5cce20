package e2e_test

import (
	"fmt"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// loadDump runs a plain pg_dump that has INSERT statements, without psql's backslash commands.
func loadDump(h *gatewaytest.Harness, path string) {
	dump := regexp.MustCompile(`(?m)^\\.*$`).ReplaceAll(gatewaytest.Must(os.ReadFile(path))(h.T), nil)
	// The dump changes session settings, so it gets a connection of its own.
	connection := gatewaytest.Must(pgx.Connect(h.T.Context(), h.Options.Secrets.DatabaseURL))(h.T)
	gatewaytest.Must(connection.Exec(h.T.Context(), string(dump)))(h.T)
	gatewaytest.RequireNoError(h.T, connection.Close(h.T.Context()))
}

func queryColumn[T any](h *gatewaytest.Harness, sql string) []T {
	rows, _ := h.DB.Query(h.T.Context(), sql)
	return gatewaytest.Must(pgx.CollectRows(rows, pgx.RowTo[T]))(h.T)
}

// migrateAndCompareRows fails the test unless the migrations keep every value of every existing column.
// The one exception is the code that migration 6 gives blocked transfers.
func migrateAndCompareRows(h *gatewaytest.Harness) {
	queries := queryColumn[string](h, `
		SELECT format('SELECT coalesce(string_agg(t::text, chr(10) ORDER BY t::text), '''') FROM (SELECT %s FROM %I) t',
			string_agg(CASE WHEN (table_name, column_name) = ('payments', 'reason') THEN $$nullif(nullif(reason, 'blocked'), '')$$
				ELSE quote_ident(column_name) END, ', '), table_name)
		FROM information_schema.columns WHERE table_schema = 'public' AND table_name !~ '^(river|goose)' GROUP BY table_name`)
	gatewaytest.AssertEqual(h.T, "tables in the dump", len(queries), 19)
	before := make(map[string]string)
	for _, query := range queries {
		before[query] = queryColumn[string](h, query)[0]
	}
	gatewaytest.RequireNoError(h.T, postgres.Migrate(h.T.Context(), h.DB, usdc.BaseSepolia))
	for _, query := range queries {
		gatewaytest.AssertEqual(h.T, query, queryColumn[string](h, query)[0], before[query])
	}
}

func assertLedgerIsConsistent(h *gatewaytest.Harness, reconciler *reconcile.Reconciler) {
	h.T.Helper()
	gatewaytest.AssertEqual(h.T, "ledger discrepancies", fmt.Sprint(gatewaytest.Must(reconciler.CheckLedger(h.T.Context(), time.Time{}))(h.T)), "[]")
}

// replaceChain adapts the fixture to the harness's chain, which has none of its transactions: the chain advances past the
// fixture's blocks and signature expiries, and the journal's open transactions count as dropped.
func replaceChain(h *gatewaytest.Harness) {
	for range h.QueryCount(`SELECT max(greatest(seen_block, block_number)) FROM payments`) {
		h.Chain.Commit()
	}
	lastExpiry := time.Unix(int64(h.QueryCount(`SELECT max(valid_before) FROM payments`)), 0)
	gatewaytest.RequireNoError(h.T, h.Chain.AdvanceTime(max(lastExpiry.Sub(h.Chain.Now()), 0)+time.Minute))
	gatewaytest.RequireNoError(h.T, h.Chain.Fund(h.T.Context(), 5*gatewaytest.InitialBalance, h.Options.Treasury()))
	// The fixture's times come from another clock, so they are moved to the present.
	h.ExecWithTableLock(`UPDATE relay_slots SET closed_at = now() WHERE closed_at IS NULL;
		UPDATE results SET created_at = now();
		UPDATE payments SET lease_until = now() - interval '1 day', settled_at = CASE WHEN settled_at IS NOT NULL THEN now() - interval '1 day' END,
			due_at = now() WHERE due_at IS NOT NULL`)
}

func TestSchemaVersion3DatabaseMigratesWithoutDataLoss(t *testing.T) {
	t.Parallel()
	h := gatewaytest.Prepare(t)
	// The harness's chain lacks the fixture's transfers.
	h.ExpectDiscrepancies = true
	// The fixture's limited key may call only the tool of this name.
	const fixtureTool = "dear"
	h.GetToolDefinition("expensive").Name = fixtureTool
	loadDump(h, "testdata/schema_v3.sql")
	migrateAndCompareRows(h)
	database := gatewaytest.Must(app.OpenDatabase(t.Context(), h.Options.Secrets.DatabaseURL, usdc.BaseSepolia))(t)
	defer database.Close()
	assertLedgerIsConsistent(h, database.Reconciler)
	gatewaytest.AssertEqual(t, "wallets backfilled", len(gatewaytest.Must(database.Reconciler.ListWallets(t.Context(), nil))(t)), 2)
	gatewaytest.AssertEqual(t, "relayers backfilled", len(gatewaytest.Must(database.Reconciler.ListRelayers(t.Context()))(t)), 1)

	open := gatewaytest.Must(database.Transfers.ListOpenPayments(t.Context()))(t)
	owner := gatewaytest.Agent{APIKey: "tg_fixture_owner"}
	expectedBalance := usdc.Amount(h.QueryCount(`SELECT balance FROM accounts WHERE name ^@ 'agent:'`))
	expectedTransfers, expectedStates := make(map[common.Address]usdc.Amount), make(map[audit.PaymentID]audit.State)
	for _, p := range open {
		switch {
		case p.Kind.IsOutbound():
			expectedStates[p.ID] = audit.Settled
			expectedTransfers[p.To] += p.Value
		case p.Kind == audit.KindPrepaid:
			expectedStates[p.ID] = audit.Refunded
			expectedBalance += p.Value
		case p.Inclusion.Confirmed:
			expectedStates[p.ID] = audit.Refunded
			expectedTransfers[p.From] += p.Value
		case p.State == audit.Settled || p.State == audit.Delivered:
			expectedStates[p.ID] = audit.Reversed
		case p.MayBeBroadcast:
			expectedStates[p.ID] = audit.Failed
		}
	}
	gatewaytest.AssertEqual(t, "open payments", len(open), 13)
	replaceChain(h)
	h.Replica = h.StartReplica()
	h.WaitUntilIdle()
	for id, state := range expectedStates {
		h.WaitForStatus(id.String(), state)
	}
	for wallet, amount := range expectedTransfers {
		gatewaytest.AssertEqual(t, "USDC sent to "+wallet.Hex(), h.GetBalance(wallet), amount)
	}

	h.AssertAccountBalance(owner, expectedBalance)
	repeated := owner.NewPostRequest(gatewaytest.EchoToolPath, helloBody)
	repeated.IdempotencyKey = "fixture-prepaid-call"
	h.Do(repeated).AssertStatus(t, 200, "text", "hello")
	h.AssertRunCount(0)
	h.Do(owner.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.AssertAccountBalance(owner, expectedBalance-gatewaytest.Price)
	h.Do(gatewaytest.Agent{APIKey: "tg_fixture_limited"}.NewPostRequest("/tools/"+fixtureTool+"/call", helloBody)).AssertStatus(t, 403, "reason", "budget_exceeded")
	h.Do(gatewaytest.Agent{APIKey: "tg_fixture_revoked"}.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 401)
	h.Do(gatewaytest.Request{Path: sizeToolPath}).AssertStatus(t, 503)
	h.WaitUntilIdle()
	assertLedgerIsConsistent(h, database.Reconciler)
}
