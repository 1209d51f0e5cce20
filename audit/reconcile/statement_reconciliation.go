package reconcile

import (
	"context"
	"errors"
	"fmt"
	"sort"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// ReconcileStatement compares each wallet of statement with the chain, including retired wallets until they are closed.
func (r *Reconciler) ReconcileStatement(ctx context.Context, statement audit.Statement, chain audit.HistoricalChain) (*audit.StatementReconciliation, error) {
	position, err := r.getCursor(ctx)
	if err != nil {
		return nil, err
	}
	block, blockTime, err := findLastBlockBefore(ctx, chain, statement.Until, max(position.FirstBlock, 1)-1)
	if err != nil {
		return nil, err
	}
	wallets, err := r.ListWallets(ctx, nil)
	if err != nil {
		return nil, err
	}
	result := &audit.StatementReconciliation{Block: block, BlockTime: blockTime, Reconciled: position.NextBlock > block, Wallets: []audit.WalletReconciliation{}}
	for _, line := range statement.Accounts {
		address, isWallet := line.Account.Wallet()
		wallet, _ := wallets.Find(address)
		if !isWallet || wallet.Closed && *wallet.RetiredBlock < block {
			continue
		}
		blocks := audit.BlockRange{From: min(max(position.FirstBlock, wallet.FirstBlock), block+1), To: block}
		reconciled, err := r.reconcileWallet(ctx, chain, address, line.Closing, blocks, statement.Until)
		if err != nil {
			return nil, err
		}
		result.Wallets = append(result.Wallets, reconciled)
	}
	return result, nil
}

// reconcileWallet explains the difference between ledgerBalance at until and the wallet's balance at the end of blocks.
func (r *Reconciler) reconcileWallet(ctx context.Context, chain audit.HistoricalChain, wallet common.Address, ledgerBalance usdc.Amount, blocks audit.BlockRange, until time.Time) (audit.WalletReconciliation, error) {
	result := audit.WalletReconciliation{Wallet: wallet, LedgerBalance: ledgerBalance, Unexplained: []audit.ReconcilingItem{}}
	var err error
	result.OnChain, err = chain.GetBalance(ctx, wallet, blocks.To)
	if err != nil {
		return result, fmt.Errorf("block %d: %w", blocks.To, err)
	}
	openingBlock := max(blocks.From, 1) - 1
	openingBalance, err := chain.GetBalance(ctx, wallet, openingBlock)
	if err == nil {
		result.OpeningBalance = &openingBalance
	} else if !errors.Is(err, audit.ErrNoState) {
		return result, fmt.Errorf("block %d: %w", openingBlock, err)
	}
	result.InTransit, err = r.listTimingDifferences(ctx, wallet, blocks, until)
	if err != nil {
		return result, err
	}
	mismatches, err := r.listMismatches(ctx)
	if err != nil {
		return result, err
	}
	for _, m := range mismatches {
		if m.Block < blocks.From || m.Block > blocks.To || (m.From == wallet) == (m.To == wallet) {
			continue
		}
		item := audit.ReconcilingItem{PaymentID: m.paymentID, Transaction: m.Tx, Amount: m.Value}
		// A mismatch with a payment is missing from the chain, so its sign is reversed.
		if (m.From == wallet) == m.paymentID.IsZero() {
			item.Amount = -item.Amount
		}
		if m.isInTransit {
			result.InTransit = append(result.InTransit, item)
		} else {
			result.Unexplained = append(result.Unexplained, item)
		}
	}
	result.Remainder = result.OnChain - ledgerBalance - openingBalance - sumItems(result.InTransit) - sumItems(result.Unexplained)
	return result, nil
}

func sumItems(items []audit.ReconcilingItem) (sum usdc.Amount) {
	for _, item := range items {
		sum += item.Amount
	}
	return sum
}

// findLastBlockBefore returns the last confirmed block, not below lowest, whose time is before end.
func findLastBlockBefore(ctx context.Context, chain audit.HistoricalChain, end time.Time, lowest uint64) (block uint64, blockTime time.Time, _ error) {
	confirmedBlock, err := chain.GetConfirmedBlock(ctx)
	earlierCount := sort.Search(int(max(confirmedBlock, lowest)-lowest)+1, func(offset int) bool {
		if err == nil {
			blockTime, err = chain.GetBlockTime(ctx, lowest+uint64(offset))
		}
		return err != nil || !blockTime.Before(end)
	})
	if err != nil {
		return 0, blockTime, fmt.Errorf("find the month's last block: %w", err)
	}
	if earlierCount == 0 {
		return 0, blockTime, errors.New("the ledger began after this month")
	}
	block = lowest + uint64(earlierCount) - 1
	blockTime, err = chain.GetBlockTime(ctx, block)
	return block, blockTime, err
}

// listTimingDifferences returns the wallet's transfers that were either mined within blocks or posted before until, but not both.
func (r *Reconciler) listTimingDifferences(ctx context.Context, wallet common.Address, blocks audit.BlockRange, until time.Time) ([]audit.ReconcilingItem, error) {
	scan := postgres.RowToTargets(func(item *audit.ReconcilingItem) postgres.Targets {
		return postgres.Targets{"id": &item.PaymentID, "tx_hash": postgres.FixedBytes(item.Transaction[:]), "amount": &item.Amount}
	})
	isReceived := func(kind audit.Kind) bool { return kind.IsInbound() || kind == audit.KindInflow }
	return r.db.QueryLong(ctx, "list transfers in transit", scan, `
		SELECT p.id, p.tx_hash, sum(signed_amount * (is_mined::integer - is_posted::integer))::bigint AS amount
		FROM entries e JOIN payments p ON p.id = e.payment_id, LATERAL (SELECT
			e.amount * ((e.debit = @account)::integer - (e.credit = @account)::integer) AS signed_amount,
			coalesce(p.block_number BETWEEN @from AND @to, false) AS is_mined, e.booked_at < @until AS is_posted) side
		WHERE e.network_id = @network AND @account IN (e.debit, e.credit) AND is_mined <> is_posted
		GROUP BY p.id HAVING sum(signed_amount) <> 0
		UNION ALL
		-- These were posted with the wallet as the counterparty, as a sweep to a former pay_to is.
		SELECT id, tx_hash, CASE WHEN payee = @wallet AND kind <> ALL (@received_kinds) THEN amount ELSE -amount END FROM payments
		WHERE network_id = @network AND confirmed AND block_number BETWEEN @from AND @to AND kind <> 'own_transfer'
			AND @wallet = CASE WHEN kind = ANY (@received_kinds) THEN payer ELSE payee END
		ORDER BY id`,
		postgres.Args{
			"network": r.network, "wallet": wallet[:], "account": audit.WalletAccount(wallet), "received_kinds": audit.ListKinds(isReceived),
			"from": int64(blocks.From), "to": int64(blocks.To), "until": until,
		})
}
