package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
)

func (o *Operator) planExplanation(ctx context.Context, record *audit.Action) (plan, error) {
	var tx common.Hash
	if tx.UnmarshalText([]byte(record.Target)) != nil {
		return plan{}, invalidActionf("target must be a transaction hash: 0x and 64 hex digits")
	}
	record.Target = tx.Hex()
	unmatched, err := o.listUnmatchedTransfers(ctx, tx)
	if err != nil {
		return plan{}, err
	}
	if len(unmatched) == 0 {
		return newNoopPlan("Reconciliation lists no unexplained transfer in %s", tx)
	}
	return plan{summary: summarizeTransfers(unmatched), commit: func(action audit.Action) (bool, error) {
		action.IdempotencyKey = hashExplanation(tx, unmatched)
		// A withdrawal or payout that a restored database lacks is recorded against its account, not as an external transfer.
		for _, transfer := range unmatched {
			if err := o.treasury.RecordMissingTransfersTo(ctx, transfer.To); err != nil {
				return false, err
			}
		}
		remaining, err := o.listUnmatchedTransfers(ctx, tx)
		if err != nil {
			return false, err
		}
		if len(remaining) == 0 {
			return o.actions.InsertAction(ctx, action)
		}
		wallets, err := o.reconciler.ListWallets(ctx, o.chain.Wallets())
		if err != nil {
			return false, err
		}
		return o.transfers.RecordExternalTransfers(ctx, action, remaining, wallets.Addresses())
	}}, nil
}

func (o *Operator) listUnmatchedTransfers(ctx context.Context, tx common.Hash) ([]contracts.TransferEvent, error) {
	unmatched, err := o.reconciler.ListUnmatchedTransfers(ctx)
	return slices.DeleteFunc(unmatched, func(transfer contracts.TransferEvent) bool { return transfer.Tx != tx }), err
}

// summarizeTransfers is an input of hashExplanation, so its wording is fixed.
func summarizeTransfers(transfers []contracts.TransferEvent) string {
	var parts []string
	for _, transfer := range transfers {
		parts = append(parts, fmt.Sprintf("%s USDC from %s to %s", transfer.Value, transfer.From, transfer.To))
	}
	return "Book " + strings.Join(parts, ", and ")
}

// hashExplanation returns the stored idempotency key of an explain action.
func hashExplanation(tx common.Hash, transfers []contracts.TransferEvent) common.Hash {
	return crypto.Keccak256Hash([]byte(tx.Hex() + summarizeTransfers(transfers)))
}
