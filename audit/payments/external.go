package payments

import (
	"context"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/actions"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
)

var insertExternalSQL = `applied AS (` + insertTransfersSQL + ` ON CONFLICT DO NOTHING RETURNING id),` + postEntriesSQL

// RecordExternalTransfers stores transfers that Tollgate did not make, against the External account unless both their addresses are in wallets.
// It reports false if all of them are stored already.
func (t *Transfers) RecordExternalTransfers(ctx context.Context, action audit.Action, events []contracts.TransferEvent, wallets []common.Address) (bool, error) {
	return actions.Exec(ctx, t.db, action, insertExternalSQL, t.bindExternalTransfers(events, wallets, action.Reason))
}

// RecordDust is RecordExternalTransfers for inflows that need no operator action.
func (t *Transfers) RecordDust(ctx context.Context, events []contracts.TransferEvent, wallets []common.Address) error {
	_, err := t.db.Exec(ctx, "record dust", `WITH `+insertExternalSQL+` SELECT`, t.bindExternalTransfers(events, wallets, "dust"))
	return err
}

func (t *Transfers) bindExternalTransfers(events []contracts.TransferEvent, wallets []common.Address, cause string) postgres.Args {
	return bindNewTransfers(nil, postgres.MapSlice(events, func(event *contracts.TransferEvent) audit.Payment {
		kind := audit.KindOwnTransfer
		if !slices.Contains(wallets, event.From) {
			kind = audit.KindInflow
		} else if !slices.Contains(wallets, event.To) {
			kind = audit.KindOutflow
		}
		return t.prepareObserved(&audit.Payment{
			ID: audit.NewPaymentID(), Kind: kind, Authorization: usdc.Authorization{From: event.From, To: event.To, Value: event.Value},
			Inclusion: audit.Inclusion{Tx: event.Tx, Block: event.Block, LogIndex: event.LogIndex},
		}, cause)
	})...)
}

// UpdateReorgedTransfers corrects the block and log index of each payment that a reorg deeper than the confirmations has moved.
// Such a payment has two mismatches of equal terms, one on each side. No entry depends on its position.
func (t *Transfers) UpdateReorgedTransfers(ctx context.Context) error {
	return t.db.ExecLong(ctx, "update reorged transfers", `
		WITH ranked AS (
			SELECT *, row_number() OVER (PARTITION BY tx_hash, payer, payee, amount, payment_id IS NULL ORDER BY block_number, log_index) AS rank
			FROM mismatches WHERE network_id = @network)
		UPDATE payments p SET block_number = mined.block_number, log_index = mined.log_index
		FROM ranked recorded JOIN ranked mined USING (tx_hash, payer, payee, amount, rank)
		WHERE p.id = recorded.payment_id AND mined.payment_id IS NULL`, postgres.Args{"network": t.network})
}
