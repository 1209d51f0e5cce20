package payments

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/accounts"
	"github.com/tollgate/tollgate/audit/postgres"
)

// retryInNextGroup is the status of a debit that is affordable alone, but not after the debits before it in its group.
const retryInNextGroup audit.ClaimStatus = "retry_in_next_group"

const remainingBudgetSQL = `least(k.max_spend - k.spent, k.daily_limit - ` + accounts.SpentTodaySQL + `)`

// debitAccountsSQL runs with the accounts locked, so what it reads holds until the commit. Its statuses are audit.ClaimStatus values.
// A stored payment with the debit's own id is that debit, from a commit whose acknowledgement was lost.
// It avoids EXISTS, which Postgres may evaluate by hashing the whole table.
var debitAccountsSQL = `
	WITH checked AS MATERIALIZED (
		SELECT c.*, a.balance, ` + remainingBudgetSQL + ` AS budget, CASE
			WHEN (SELECT true FROM payments p WHERE p.id = c.id) THEN 'claimed'
			WHEN k.id IS NULL OR a.balance IS NULL OR NOT (` + accounts.KeyIsActiveSQL + `) THEN 'inactive_api_key'
			WHEN c.idempotency_key <> '' AND (SELECT true FROM payments p WHERE p.payer = c.payer AND p.idempotency_key = c.idempotency_key) THEN 'duplicate'
			WHEN NOT c.ignore_joinable AND (SELECT true FROM payments p
				WHERE p.payer = c.payer AND p.request_hash = c.request_hash AND p.collector_until IS NOT NULL AND p.key_id = c.key_id LIMIT 1) THEN 'deferred'
			WHEN c.amount > ` + remainingBudgetSQL + ` THEN 'over_budget'
			WHEN c.amount > a.balance THEN 'insufficient_balance' END AS status
		FROM ` + claimRows.SQL + `
		LEFT JOIN accounts a ON a.name = c.account
		LEFT JOIN api_keys k ON k.id = c.key_id
	), decided AS MATERIALIZED (
		SELECT position, balance, status, status IS NULL
			AND sum(amount) FILTER (WHERE status IS NULL) OVER (PARTITION BY payer ORDER BY position) <= balance
			AND (budget IS NULL OR sum(amount) FILTER (WHERE status IS NULL) OVER (PARTITION BY key_id ORDER BY position) <= budget)
			AND (idempotency_key = '' OR count(*) FILTER (WHERE status IS NULL) OVER (PARTITION BY payer, idempotency_key ORDER BY position) = 1) AS is_accepted
		FROM checked
	), new_claims AS (
		SELECT *, true AS is_debited FROM checked WHERE (position IN (SELECT position FROM decided WHERE is_accepted)) IS TRUE
	), applied AS (` + insertClaimsSQL + ` RETURNING id),` + postEntriesSQL + `
	SELECT CASE WHEN is_accepted THEN 'claimed' ELSE coalesce(status, 'retry_in_next_group') END AS status,
		status IS NOT DISTINCT FROM 'deferred' AS has_joinable, coalesce(balance, 0) AS balance
	FROM decided ORDER BY position`

// newDebitCommitter returns the committer of prepaid claims. Each debits its account, within the budget of its API key.
func newDebitCommitter(db *postgres.DB) *postgres.GroupCommitter[audit.ClaimRequest, audit.ClaimResult] {
	return postgres.NewGroupCommitter(func(ctx context.Context, requests []audit.ClaimRequest) ([]audit.ClaimResult, error) {
		db.CountInserted(len(requests))
		entries := make([]entryRow, 0, len(requests))
		for _, request := range requests {
			entries = appendEntryRows(entries, request.Payment, request.Payment.BuildCreationEntries())
		}
		debitedAccounts := postgres.MapSlice(requests, func(request *audit.ClaimRequest) audit.Account { return request.Payment.Account })
		return db.QueryLocked(ctx, "debit accounts", debitedAccounts, pgx.RowToStructByName[audit.ClaimResult],
			debitAccountsSQL, entryRows.Bind(claimRows.Bind(nil, requests...), entries...))
	}, nil)
}
