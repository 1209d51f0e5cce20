package reconcile

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts"
)

// ListWallets returns every recorded wallet, followed by those of configured that no startup has recorded yet.
func (r *Reconciler) ListWallets(ctx context.Context, configured []common.Address) (audit.Wallets, error) {
	rows, err := r.db.Query(ctx, "list wallets", pgx.RowToStructByName[audit.Wallet], `
		SELECT address, first_block, CASE WHEN address <> ALL (@configured) THEN retired_block END AS retired_block,
			closed AND address <> ALL (@configured) AS closed
		FROM wallets WHERE network_id = @network ORDER BY address`,
		postgres.Args{"network": r.network, "configured": postgres.EncodeAddresses(configured)})
	if err != nil {
		return nil, err
	}
	wallets := audit.Wallets(rows)
	for _, address := range configured {
		if !wallets.Contains(address) {
			wallets = append(wallets, audit.Wallet{Address: address})
		}
	}
	return wallets, nil
}

// AddFormerWallet records an address that was configured during gap only, and moves the cursor back to the gap.
func (r *Reconciler) AddFormerWallet(ctx context.Context, address common.Address, gap audit.HistoryGap) error {
	_, err := r.db.Exec(ctx, "add former wallet", `
		WITH added AS (
			INSERT INTO wallets (network_id, address, first_block, retired_block) VALUES (@network, @address, @from, @to) ON CONFLICT DO NOTHING RETURNING 1)
		UPDATE reconcile_cursor SET next_block = least(next_block, @from) WHERE network_id = @network AND EXISTS (SELECT FROM added)`,
		postgres.Args{"network": r.network, "address": address[:], "from": int64(gap.From), "to": int64(gap.To)})
	return err
}

// isOutsideLedgerSQL is true for a transfer m in a block at which neither of its addresses belongs in the ledger.
const isOutsideLedgerSQL = `(NOT coalesce((
	SELECT bool_or(m.block_number >= w.first_block AND NOT (w.closed AND m.block_number > w.retired_block))
	FROM wallets w WHERE w.network_id = @network AND w.address IN (m.payer, m.payee)), true))`

// closeWalletSQL requires that everything up to the wallet's retirement has been reconciled and recorded.
const closeWalletSQL = `
	UPDATE wallets w SET closed = true
	WHERE network_id = @network AND address = @address AND retired_block < (SELECT next_block FROM reconcile_cursor WHERE network_id = @network)
		AND NOT EXISTS (SELECT FROM payments WHERE network_id = @network AND due_at IS NOT NULL AND @address IN (payer, payee))
		AND NOT EXISTS (SELECT FROM mismatches m
			WHERE network_id = @network AND @address IN (payer, payee) AND block_number <= w.retired_block AND NOT ` + isRecordedSQL + `)
		AND (SELECT coalesce(sum(CASE WHEN debit = @account THEN amount ELSE -amount END), 0) FROM entries
			WHERE network_id = @network AND @account IN (debit, credit)) <= 0`

// closeEmptyWallets stops the reconciliation of retired wallets that have no ledger balance, so that their addresses can
// be reused. Computing a balance scans the ledger, so only the wallets that occur in unmatched are checked.
func (r *Reconciler) closeEmptyWallets(ctx context.Context, wallets audit.Wallets, unmatched []contracts.TransferEvent) error {
	for _, wallet := range wallets {
		involvesWallet := func(event contracts.TransferEvent) bool {
			return event.From == wallet.Address || event.To == wallet.Address
		}
		if wallet.RetiredBlock == nil || wallet.Closed || !slices.ContainsFunc(unmatched, involvesWallet) {
			continue
		}
		batch := &pgx.Batch{}
		batch.Queue(closeWalletSQL, postgres.Args{"network": r.network, "address": wallet.Address[:], "account": audit.WalletAccount(wallet.Address)})
		batch.Queue(`DELETE FROM mismatches m WHERE network_id = @network AND payment_id IS NULL AND `+isOutsideLedgerSQL, postgres.Args{"network": r.network})
		if err := r.db.ExecBatch(ctx, "close wallet "+wallet.Address.Hex(), batch); err != nil {
			return err
		}
	}
	return nil
}
