package reconcile

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// sumBalancesSQL is what agents and sellers are owed. The primary network holds their balances.
const sumBalancesSQL = `(SELECT coalesce(sum(balance), 0) FROM accounts WHERE (name ^@ 'agent:' OR name ^@ 'seller:') AND @is_primary)`

// SumLiabilities returns an upper bound on what is owed out of wallet's balance at block, and the number of sweeps so far.
// It includes payments that may have arrived but are not recorded yet, and unmatched inflows.
func (r *Reconciler) SumLiabilities(ctx context.Context, wallet common.Address, block uint64) (liabilities usdc.Amount, sweepCount int, _ error) {
	type sumRow struct {
		Liabilities usdc.Amount
		SweepCount  int
	}
	// substr keeps the planner on the block index. The payer's index would read every transfer of the treasury.
	row, err := r.db.QueryOne(ctx, "sum the liabilities", pgx.RowToStructByName[sumRow], `
		SELECT (`+sumBalancesSQL+`
			+ (SELECT coalesce(sum(amount), 0) FROM payments WHERE network_id = @network AND due_at IS NOT NULL)
			+ (SELECT coalesce(sum(amount), 0) FROM payments
				WHERE network_id = @network AND block_number > @block AND due_at IS NULL AND substr(payer, 1) = @wallet)
			+ (SELECT coalesce(sum(amount), 0) FROM mismatches m
				WHERE network_id = @network AND payment_id IS NULL AND payee = @wallet AND NOT `+isRecordedSQL+`))::bigint AS liabilities,
			(SELECT count(*) FROM payments WHERE network_id = @network AND kind = 'sweep') AS sweep_count`,
		postgres.Args{"network": r.network, "is_primary": r.network == audit.PrimaryNetwork, "wallet": wallet[:], "block": int64(block)})
	return row.Liabilities, row.SweepCount, err
}

// sumMinimumLiabilities returns the liabilities that had certainly arisen by block and were certainly unpaid.
// A transfer that has been submitted and is not blocked may have left the wallet, so it does not count.
func (r *Reconciler) sumMinimumLiabilities(ctx context.Context, block uint64) (usdc.Amount, error) {
	sums, err := r.db.QueryLong(ctx, "sum the minimum liabilities", pgx.RowTo[usdc.Amount], `
		SELECT greatest(0, `+sumBalancesSQL+` + coalesce(sum(amount) FILTER (WHERE CASE
			WHEN kind = ANY (@outbound_kinds) THEN kind <> 'sweep' AND state = 'authorized' AND (slot_id = 0 OR reason = @blocked)
			ELSE state IN ('settled', 'refund_pending') END), 0) - (
				-- These funds arrived after the block, or are not confirmed.
				SELECT coalesce(sum(amount), 0) FROM payments WHERE network_id = @network AND kind = ANY (@inbound_kinds)
					AND (block_number > @block OR due_at IS NOT NULL AND NOT confirmed AND block_number IS NOT NULL)))::bigint
		FROM payments WHERE network_id = @network AND due_at IS NOT NULL`,
		postgres.Args{
			"network": r.network, "is_primary": r.network == audit.PrimaryNetwork, "block": int64(block), "blocked": audit.TransferBlocked,
			"inbound_kinds": audit.ListKinds(audit.Kind.IsInbound), "outbound_kinds": audit.ListKinds(audit.Kind.IsOutbound),
		})
	if err != nil {
		return 0, err
	}
	return sums[0], nil
}

// sumBalances returns the USDC at block of the wallets that are not closed.
func sumBalances(ctx context.Context, chain audit.Chain, wallets audit.Wallets, block uint64) (usdc.Amount, error) {
	var total usdc.Amount
	for _, wallet := range wallets {
		if wallet.Closed {
			continue
		}
		balance, err := chain.GetBalance(ctx, wallet.Address, block)
		if err != nil {
			return 0, err
		}
		total += balance
	}
	return total, nil
}
