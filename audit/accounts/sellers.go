package accounts

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

const maxListedPayouts = 1000

// ListSellers returns every seller that has earned anything, or only the one with address if that is not nil.
func (s *Store) ListSellers(ctx context.Context, address *common.Address) ([]audit.Seller, error) {
	// The semicolon follows the colon in ASCII, so this range holds every seller's account.
	first, last := audit.Account("seller:"), audit.Account("seller;")
	if address != nil {
		first, last = audit.SellerAccount(*address), audit.SellerAccount(*address)
	}
	return s.db.Query(ctx, "list sellers", pgx.RowToStructByName[audit.Seller], `
		SELECT seller AS address, sum(balance)::bigint AS balance, greatest(0, sum(balance - unconfirmed))::bigint AS payable,
			(SELECT first_block FROM reconcile_cursor WHERE network_id = @network) AS first_block
		FROM (
			SELECT decode(substr(name, length('seller:0x') + 1), 'hex') AS seller, balance, 0 AS unconfirmed, true AS listed
			FROM accounts WHERE name BETWEEN @first AND @last
			UNION ALL
			SELECT seller, 0, seller_share, false FROM payments
			WHERE due_at IS NOT NULL AND state = 'delivered' AND NOT confirmed AND seller IS NOT NULL) shares
		GROUP BY seller HAVING bool_or(listed) ORDER BY seller`, postgres.Args{"network": audit.PrimaryNetwork, "first": first, "last": last})
}

// ListPayouts returns seller's latest payouts, newest first.
func (s *Store) ListPayouts(ctx context.Context, seller common.Address) ([]audit.Payout, error) {
	scan := postgres.RowToTargets(func(p *audit.Payout) postgres.Targets {
		return postgres.Targets{
			"id": &p.ID, "created_at": &p.CreatedAt, "amount": &p.Amount, "state": &p.State, "tx_hash": postgres.FixedBytes(p.Tx[:]), "cause": &p.Cause,
		}
	})
	return s.db.Query(ctx, "list payouts", scan, `
		WITH own AS MATERIALIZED (SELECT * FROM payments WHERE account = @account AND sequence IS NOT NULL)
		SELECT id, created_at, amount, state, tx_hash, cause FROM own ORDER BY id DESC LIMIT @limit`,
		postgres.Args{"account": audit.SellerAccount(seller), "limit": maxListedPayouts})
}
