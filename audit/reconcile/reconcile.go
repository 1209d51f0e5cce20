// Package reconcile checks the ledger against itself and against a network's token transfers, in both directions.
package reconcile

import (
	"context"
	"fmt"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts"
)

// Timeout bounds a periodic reconciliation.
const Timeout = 10 * time.Minute

// rereadBlocks is the number of blocks before the cursor that are read again. A lagging node returns empty logs for them, with no error.
const rereadBlocks = 64

// Reconciler reconciles one network, and stores its wallets, relayers and history gaps.
type Reconciler struct {
	db        *postgres.DB
	network   audit.NetworkID
	transfers *payments.Transfers
}

// New returns the Reconciler of network. transfers must be that of the same network.
func New(db *postgres.DB, network audit.NetworkID, transfers *payments.Transfers) *Reconciler {
	return &Reconciler{db: db, network: network, transfers: transfers}
}

// Reconcile checks the blocks and the part of the ledger that scope selects. It is safe to run beside live traffic.
func (r *Reconciler) Reconcile(ctx context.Context, chain audit.Chain, scope audit.Scope) (audit.Report, error) {
	report, err := r.reconcileChain(ctx, chain, scope)
	// A run that skips the ledger must not replace the stored report.
	if err != nil || scope.Ledger == audit.NoLedger {
		return report, err
	}
	var since time.Time
	if scope.Ledger == audit.RecentLedger {
		since, err = r.findRecentLedgerStart(ctx)
		if err != nil {
			return report, err
		}
	}
	ledgerDiscrepancies, err := r.CheckLedger(ctx, since)
	if err != nil {
		return report, err
	}
	report.Discrepancies = append(report.Discrepancies, ledgerDiscrepancies...)
	return r.saveReport(ctx, report, since)
}

func (r *Reconciler) reconcileChain(ctx context.Context, chain audit.Chain, scope audit.Scope) (report audit.Report, _ error) {
	confirmedBlock, err := chain.GetConfirmedBlock(ctx)
	if err != nil {
		return report, err
	}
	wallets, err := r.ListWallets(ctx, chain.Wallets())
	if err != nil {
		return report, err
	}
	// The balances are read first, while a node that keeps only recent state still has that of confirmedBlock.
	report.Held, err = sumBalances(ctx, chain, wallets, confirmedBlock)
	if err != nil {
		return report, fmt.Errorf("read the wallets' balances: %w", err)
	}
	report.Owed, err = r.sumMinimumLiabilities(ctx, confirmedBlock)
	if err != nil {
		return report, err
	}
	report.Blocks, err = r.selectBlocks(ctx, scope, confirmedBlock)
	if err != nil {
		return report, err
	}
	err = chain.ScanTransfers(ctx, wallets.Addresses(), report.Blocks, func(blocks audit.BlockRange, events []contracts.TransferEvent) error {
		report.Transfers += len(events)
		if err := r.compareBlocks(ctx, blocks, events); err != nil {
			return err
		}
		if scope.Progress != nil {
			scope.Progress(blocks, report.Blocks)
		}
		return nil
	})
	if err != nil {
		return report, err
	}
	if err := r.recheckMismatches(ctx, chain, wallets); err != nil {
		return report, err
	}
	if err := r.resolveUnmatchedTransfers(ctx, chain, wallets); err != nil {
		return report, err
	}
	mismatches, err := r.listMismatches(ctx)
	if err != nil {
		return report, err
	}
	report.Discrepancies, report.InTransit = describeMismatches(mismatches)
	if report.Held < report.Owed {
		cause := fmt.Sprintf("at block %d the wallets hold %s, but the liabilities are %s", confirmedBlock, report.Held, report.Owed)
		report.Discrepancies = append(report.Discrepancies, audit.Discrepancy{Kind: audit.Uncovered, Cause: cause})
	}
	return report, nil
}

func (r *Reconciler) selectBlocks(ctx context.Context, scope audit.Scope, confirmedBlock uint64) (audit.BlockRange, error) {
	blocks := audit.BlockRange{To: confirmedBlock}
	if scope.ToBlock != nil {
		blocks.To = min(confirmedBlock, *scope.ToBlock)
	}
	if scope.FromBlock != nil {
		blocks.From = *scope.FromBlock
		return blocks, nil
	}
	position, err := r.getCursor(ctx)
	blocks.From = max(position.FirstBlock, position.NextBlock-min(position.NextBlock, rereadBlocks))
	return blocks, err
}
