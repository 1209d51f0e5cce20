package payments

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// HasDeliveredPayment reports whether a call or deposit of wallet has ever been delivered.
func (s *Store) HasDeliveredPayment(ctx context.Context, wallet common.Address) (bool, error) {
	return s.db.QueryOne(ctx, "look up a payer's history", pgx.RowTo[bool],
		`SELECT EXISTS (SELECT FROM payments WHERE payer = @wallet AND state = 'delivered')`, postgres.Args{"wallet": wallet[:]})
}

// maxRowsPerOutcome bounds the voided payments that ListPayerOutcomes reads past. They cost the payer nothing, so their number is unbounded.
const maxRowsPerOutcome = 8

// ListPayerOutcomes returns up to limit of the wallet's latest finished calls and deposits, newest first.
// It omits payments that were created or delivered at or after before, and voided ones, which used no gas.
func (s *Store) ListPayerOutcomes(ctx context.Context, wallet common.Address, before time.Time, limit int) ([]audit.PayerOutcome, error) {
	return s.db.Query(ctx, "list a payer's outcomes", pgx.RowToStructByName[audit.PayerOutcome], `
		SELECT kind, state, amount - seller_share AS operator_amount,
			coalesce((SELECT a.spend > 0 FROM accounts a WHERE a.name = p.account), false) AS account_has_spent
		FROM (SELECT * FROM payments WHERE payer = @wallet AND id < @before_id AND due_at IS NULL ORDER BY id DESC LIMIT @max_rows) p
		WHERE kind = ANY (@inbound_kinds) AND state <> 'voided' AND (delivered_at IS NULL OR delivered_at < @before)
		ORDER BY id DESC LIMIT @limit`,
		postgres.Args{
			"wallet": wallet[:], "before_id": audit.FirstPaymentIDAt(before), "before": before,
			"inbound_kinds": audit.ListKinds(audit.Kind.IsInbound), "limit": limit, "max_rows": maxRowsPerOutcome * limit,
		})
}
