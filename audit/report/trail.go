package report

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// periodSummary is the totals of a period on an account's trail, and the position of its last entry.
type periodSummary struct {
	AccountID int64
	LastAt    time.Time
	LastLine  int64
	audit.Totals
}

const selectPeriodSummarySQL = `
	SELECT a.id AS account_id, last.at AS last_at, last.line AS last_line,
		last.calls - last.refunds - coalesce(prior.calls - prior.refunds, 0) AS calls, last.spend - coalesce(prior.spend, 0) AS spend
	FROM accounts a
	CROSS JOIN LATERAL (SELECT * FROM trail WHERE account_id = a.id AND at BETWEEN @from AND @to ORDER BY at DESC, line DESC LIMIT 1) last
	LEFT JOIN LATERAL (SELECT * FROM trail WHERE account_id = a.id AND at < @from ORDER BY at DESC, line DESC LIMIT 1) prior ON true
	WHERE a.name = @account`

const selectTrailEntriesSQL = `
	SELECT t.at, t.line, t.action, t.operation, t.amount, t.balance_after, coalesce(p.refund_of, t.payment_id) AS payment_id, p.tx_hash
	FROM (
		SELECT * FROM trail WHERE account_id = @account_id AND at >= @from AND (at, line) <= (@start_at, @start_line)
		ORDER BY at DESC, line DESC LIMIT @limit) t
	LEFT JOIN LATERAL (SELECT refund_of, tx_hash FROM payments WHERE id = t.payment_id OFFSET 0) p ON true
	ORDER BY t.at DESC, t.line DESC`

var scanTrailEntry = postgres.RowToTargets(func(e *audit.TrailEntry) postgres.Targets {
	return postgres.Targets{
		"at": &e.At, "line": &e.Number, "action": &e.Action, "operation": &e.Operation, "amount": &e.Amount,
		"balance_after": &e.BalanceAfter, "payment_id": &e.PaymentID, "tx_hash": postgres.FixedBytes(e.Transaction[:]),
	}
})

// ListTrailEntries returns up to limit entries of period, starting at cursor if it is not nil. Its cost depends only on limit.
func (s *Store) ListTrailEntries(ctx context.Context, account audit.Account, period audit.Period, cursor *audit.Cursor, limit int) (audit.TrailPage, error) {
	from, to := period.Bounds()
	summary, err := s.db.QueryOne(ctx, "sum the trail", pgx.RowToStructByName[periodSummary], selectPeriodSummarySQL,
		postgres.Args{"account": account, "from": from, "to": to})
	if errors.Is(err, audit.ErrNotFound) {
		return audit.TrailPage{Entries: []audit.TrailEntry{}}, nil
	} else if err != nil {
		return audit.TrailPage{}, err
	}
	// The page starts no later than the entry that gave the totals, so that concurrent calls cannot make the two disagree.
	start := audit.Cursor{At: summary.LastAt, Line: summary.LastLine}
	if cursor != nil && (cursor.At.Before(start.At) || cursor.At.Equal(start.At) && cursor.Line < start.Line) {
		start = *cursor
	}
	entries, err := s.db.Query(ctx, "read the trail", scanTrailEntry, selectTrailEntriesSQL,
		postgres.Args{"account_id": summary.AccountID, "from": from, "start_at": start.At, "start_line": start.Line, "limit": limit + 1})
	if err != nil {
		return audit.TrailPage{}, err
	}
	page := audit.TrailPage{Totals: summary.Totals, Entries: entries}
	if len(entries) > limit {
		page.Entries, page.Next = entries[:limit], &audit.Cursor{At: entries[limit].At, Line: entries[limit].Number}
	}
	return page, nil
}
