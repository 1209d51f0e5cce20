package payments

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// selectDestinationsSQL can be followed by more conditions, and needs GROUP BY account, wallet.
const selectDestinationsSQL = `
	SELECT account, CASE WHEN kind = 'deposit' THEN payer ELSE payee END AS wallet,
		coalesce(sum(CASE WHEN kind = 'deposit' THEN amount ELSE -amount END) FILTER (WHERE state <> 'written_off'), 0)::bigint AS withdrawable,
		coalesce(max(sequence) + 1, 0) AS next_sequence,
		count(*) FILTER (WHERE state = 'authorized') AS pending_count,
		count(*) FILTER (WHERE kind <> 'deposit' AND created_at > now() - interval '24 hours') AS sent_today,
		coalesce(min(seen_block), 0) AS first_block,
		coalesce(max(seen_block) FILTER (WHERE kind <> 'deposit' AND state = 'settled'), 0) AS checked_block,
		sum(shortfall)::bigint AS shortfall
	FROM payments WHERE network_id = @network AND (kind = 'deposit' OR sequence IS NOT NULL) AND (kind <> 'deposit' OR state = 'delivered')`

// ListDestinations returns the wallets that have funded account or been paid from it, largest Withdrawable first.
func (t *Transfers) ListDestinations(ctx context.Context, account audit.Account) ([]audit.Destination, error) {
	rows, err := t.db.Query(ctx, "list destinations", pgx.RowToStructByName[audit.AccountDestination],
		selectDestinationsSQL+` AND account = @account GROUP BY account, wallet ORDER BY withdrawable DESC, wallet`,
		postgres.Args{"network": t.network, "account": account})
	return postgres.MapSlice(rows, func(row *audit.AccountDestination) audit.Destination { return row.Destination }), err
}

// ListAllDestinations returns the destinations of every account.
func (t *Transfers) ListAllDestinations(ctx context.Context) ([]audit.AccountDestination, error) {
	return t.db.QueryLong(ctx, "list all destinations", pgx.RowToStructByName[audit.AccountDestination],
		selectDestinationsSQL+` GROUP BY account, wallet ORDER BY account, wallet`, postgres.Args{"network": t.network})
}

// ListAccountsFundedBy returns the accounts that wallet has deposited into.
func (t *Transfers) ListAccountsFundedBy(ctx context.Context, wallet common.Address) ([]audit.Account, error) {
	return t.db.Query(ctx, "list funded accounts", pgx.RowTo[audit.Account], `
		SELECT DISTINCT account FROM payments WHERE kind = 'deposit' AND payer = @wallet AND network_id = @network AND state = 'delivered' ORDER BY account`,
		postgres.Args{"network": t.network, "wallet": wallet[:]})
}
