package accounts

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// GetAccountBalance returns the running balance of account, or fails with audit.ErrNotFound.
func (s *Store) GetAccountBalance(ctx context.Context, account audit.Account) (audit.AccountBalance, error) {
	return s.db.QueryOne(ctx, "read balance", pgx.RowToStructByName[audit.AccountBalance],
		`SELECT balance, at AS updated_at FROM accounts WHERE name = @account`, postgres.Args{"account": account})
}

// ListUsage returns what an agent has spent, or a seller has earned, by tool.
func (s *Store) ListUsage(ctx context.Context, account audit.Account) ([]audit.Usage, error) {
	return s.db.Query(ctx, "read usage", pgx.RowToStructByName[audit.Usage],
		`SELECT operation, count, total FROM usage WHERE account = @account AND count > 0 ORDER BY operation`, postgres.Args{"account": account})
}

// ListAccounts returns, in name order, up to limit accounts whose names begin with prefix and sort above after.
func (s *Store) ListAccounts(ctx context.Context, prefix, after audit.Account, limit int) ([]audit.AccountSummary, error) {
	return s.db.Query(ctx, "list accounts", pgx.RowToStructByName[audit.AccountSummary], `
		SELECT a.name AS account, coalesce((SELECT g.name FROM agents g WHERE g.id = substr(a.name, length('agent:') + 1) COLLATE "default"), '') AS name,
			balance, calls - refunds AS calls, spend, at AS active_at
		FROM accounts a WHERE a.name >= @prefix AND a.name < @prefix || '~' AND a.name > @after ORDER BY a.name LIMIT @limit`,
		postgres.Args{"prefix": prefix, "after": after, "limit": limit})
}

// ListRecentlyActiveAccounts returns the accounts with the latest trail entries. It reads every account,
// because every call would have to update an index on that time.
func (s *Store) ListRecentlyActiveAccounts(ctx context.Context, limit int) ([]audit.Account, error) {
	return s.db.Query(ctx, "list active accounts", pgx.RowTo[audit.Account],
		`SELECT name FROM accounts WHERE lines > 0 ORDER BY at DESC LIMIT @limit`, postgres.Args{"limit": limit})
}

// ListAgentBalances returns the balance of every agent's account.
func (s *Store) ListAgentBalances(ctx context.Context) (map[audit.Account]usdc.Amount, error) {
	rows, err := s.db.QueryLong(ctx, "list agent balances", pgx.RowToStructByName[audit.Balance],
		`SELECT name AS account, balance AS amount FROM accounts WHERE name ^@ 'agent:'`, nil)
	balances := make(map[audit.Account]usdc.Amount, len(rows))
	for _, row := range rows {
		balances[row.Account] = row.Amount
	}
	return balances, err
}
