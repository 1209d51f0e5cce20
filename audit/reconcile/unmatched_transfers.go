package reconcile

import (
	"context"
	"fmt"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
)

// ListUnmatchedTransfers returns the transfers that reconciliation has found on chain and that no payment accounts for.
func (r *Reconciler) ListUnmatchedTransfers(ctx context.Context) ([]contracts.TransferEvent, error) {
	mismatches, err := r.listMismatches(ctx)
	var unmatched []contracts.TransferEvent
	for _, m := range mismatches {
		if m.isUnmatched() {
			unmatched = append(unmatched, m.TransferEvent)
		}
	}
	return unmatched, err
}

// resolveUnmatchedTransfers resolves those that need no operator action.
func (r *Reconciler) resolveUnmatchedTransfers(ctx context.Context, chain audit.Chain, wallets audit.Wallets) error {
	unmatched, err := r.ListUnmatchedTransfers(ctx)
	if err != nil || len(unmatched) == 0 {
		return err
	}
	if err := r.recordOwnTransfers(ctx, unmatched, wallets); err != nil {
		return fmt.Errorf("record transfers between own wallets: %w", err)
	}
	if err := r.closeEmptyWallets(ctx, wallets, unmatched); err != nil {
		return err
	}
	if err := r.resolveDust(ctx, chain, wallets); err != nil {
		return fmt.Errorf("resolve dust: %w", err)
	}
	return nil
}

// recordOwnTransfers records each transfer between two of wallets, such as a top-up of the treasury.
func (r *Reconciler) recordOwnTransfers(ctx context.Context, unmatched []contracts.TransferEvent, wallets audit.Wallets) error {
	for _, event := range unmatched {
		if !wallets.Contains(event.From) || !wallets.Contains(event.To) {
			continue
		}
		action := audit.Action{
			Kind: audit.ExplainAction, Target: event.Tx.Hex(), Reason: "found by reconciliation",
			Summary: fmt.Sprintf("Record %s USDC moved between own wallets", event.Value),
		}
		if _, err := r.transfers.RecordExternalTransfers(ctx, action, []contracts.TransferEvent{event}, wallets.Addresses()); err != nil {
			return err
		}
	}
	return nil
}
