package reconcile

import (
	"context"
	"fmt"
	"maps"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts"
)

// A mismatch with a payment id is in the ledger and not on chain. One without is on chain and not in the ledger.
type mismatch struct {
	contracts.TransferEvent
	paymentID audit.PaymentID
	// isInTransit is true if an unfinished payment may account for the transfer.
	isInTransit bool
	// mayBePayment is true for a transfer below audit.DustLimit that is known not to be dust.
	mayBePayment bool
}

// isUnmatched reports whether the transfer is on chain and no payment, finished or not, accounts for it.
func (m mismatch) isUnmatched() bool { return m.paymentID.IsZero() && !m.isInTransit }

// isRecordedSQL is true if a payment has been recorded for the mismatch m since m was stored.
const isRecordedSQL = `EXISTS (SELECT FROM payments p WHERE p.confirmed AND
	(p.network_id, p.block_number, p.log_index, p.tx_hash, p.payer, p.payee, p.amount) =
	(m.network_id, m.block_number, m.log_index, m.tx_hash, m.payer, m.payee, m.amount))`

var eventRows = postgres.NewRowset("e",
	postgres.NewColumn("block_number bigint", func(e *contracts.TransferEvent) int64 { return int64(e.Block) }),
	postgres.NewColumn("log_index integer", func(e *contracts.TransferEvent) int64 { return int64(e.LogIndex) }),
	postgres.NewColumn("tx_hash bytea", func(e *contracts.TransferEvent) []byte { return e.Tx[:] }),
	postgres.NewColumn("payer bytea", func(e *contracts.TransferEvent) []byte { return e.From[:] }),
	postgres.NewColumn("payee bytea", func(e *contracts.TransferEvent) []byte { return e.To[:] }),
	postgres.NewColumn("amount bigint", func(e *contracts.TransferEvent) int64 { return int64(e.Value) }),
)

// If two payments claim one transfer, only the older one matches it.
var insertMismatchesSQL = `
	WITH recorded AS (
		SELECT id, block_number, log_index, tx_hash, payer, payee, amount,
			row_number() OVER (PARTITION BY block_number, log_index, tx_hash, payer, payee, amount ORDER BY id) AS rank
		FROM payments WHERE network_id = @network AND confirmed AND block_number BETWEEN @from AND @to
	), mined AS (SELECT *, 1::bigint AS rank, true AS is_on_chain FROM ` + eventRows.SQL + `)
	INSERT INTO mismatches (network_id, block_number, log_index, tx_hash, payer, payee, amount, payment_id)
	SELECT @network, block_number, log_index, tx_hash, payer, payee, amount, id
	FROM (recorded FULL JOIN mined USING (block_number, log_index, tx_hash, payer, payee, amount, rank)) m
	WHERE is_on_chain IS NULL OR id IS NULL AND NOT ` + isOutsideLedgerSQL + `
	ON CONFLICT DO NOTHING`

// compareBlocks replaces the stored mismatches of blocks with the current differences between events and the ledger.
// It advances the cursor if blocks contains it.
func (r *Reconciler) compareBlocks(ctx context.Context, blocks audit.BlockRange, events []contracts.TransferEvent) error {
	args := postgres.Args{"network": r.network, "from": int64(blocks.From), "to": int64(blocks.To)}
	batch := &pgx.Batch{}
	batch.Queue(`DELETE FROM mismatches WHERE network_id = @network AND block_number BETWEEN @from AND @to`, args)
	batch.Queue(insertMismatchesSQL, eventRows.Bind(maps.Clone(args), events...))
	batch.Queue(`UPDATE reconcile_cursor SET next_block = @to::bigint + 1 WHERE network_id = @network AND next_block BETWEEN @from AND @to`, args)
	return r.db.ExecBatch(ctx, fmt.Sprintf("compare blocks %d to %d", blocks.From, blocks.To), batch)
}

// recheckMismatches removes the transient mismatches: transfers that have since been recorded or moved by a reorg,
// and recorded ones that a lagging node omitted from its logs.
func (r *Reconciler) recheckMismatches(ctx context.Context, chain audit.Chain, wallets audit.Wallets) error {
	args := postgres.Args{"network": r.network}
	err := r.db.ExecLong(ctx, "delete resolved mismatches", `DELETE FROM mismatches m WHERE network_id = @network AND payment_id IS NULL AND `+isRecordedSQL, args)
	if err != nil {
		return err
	}
	if err := r.transfers.UpdateReorgedTransfers(ctx); err != nil {
		return err
	}
	blockNumbers, err := r.db.QueryLong(ctx, "list mismatched blocks", pgx.RowTo[uint64],
		`SELECT DISTINCT block_number FROM mismatches WHERE network_id = @network AND payment_id IS NOT NULL`, args)
	if err != nil {
		return err
	}
	compare := func(blocks audit.BlockRange, events []contracts.TransferEvent) error {
		return r.compareBlocks(ctx, blocks, events)
	}
	for _, number := range blockNumbers {
		if err := chain.ScanTransfers(ctx, wallets.Addresses(), audit.BlockRange{From: number, To: number}, compare); err != nil {
			return err
		}
	}
	return nil
}

var scanMismatch = postgres.RowToTargets(func(m *mismatch) postgres.Targets {
	return postgres.Targets{
		"block_number": &m.Block, "log_index": &m.LogIndex, "tx_hash": postgres.FixedBytes(m.Tx[:]),
		"payer": postgres.FixedBytes(m.From[:]), "payee": postgres.FixedBytes(m.To[:]), "amount": &m.Value,
		"payment_id": &m.paymentID, "maybe_payment": &m.mayBePayment, "is_in_transit": &m.isInTransit,
	}
})

// listMismatches returns the unresolved mismatches in log order. It is one statement, so a payment that is being recorded
// is seen as either unfinished or recorded. Each unfinished payment accounts for one equal transfer after its last unused block.
func (r *Reconciler) listMismatches(ctx context.Context) ([]mismatch, error) {
	return r.db.QueryLong(ctx, "list mismatches", scanMismatch, `
		WITH open AS MATERIALIZED (
			SELECT payer, payee, amount, count(*) AS payment_count, min(seen_block) AS seen_block FROM payments
			WHERE network_id = @network AND due_at IS NOT NULL AND NOT confirmed AND seen_block IS NOT NULL GROUP BY payer, payee, amount)
		SELECT block_number, log_index, tx_hash, payer, payee, amount, payment_id, maybe_payment, payment_id IS NULL AND coalesce(
			block_number >= open.seen_block - @reread_blocks
			AND row_number() OVER (PARTITION BY payer, payee, amount, payment_id IS NULL ORDER BY block_number DESC, log_index DESC) <= open.payment_count,
			false) AS is_in_transit
		FROM mismatches m LEFT JOIN open USING (payer, payee, amount)
		WHERE network_id = @network AND (payment_id IS NOT NULL OR NOT `+isRecordedSQL+`)
		ORDER BY block_number, log_index`, postgres.Args{"network": r.network, "reread_blocks": rereadBlocks})
}

func describeMismatches(mismatches []mismatch) (discrepancies []audit.Discrepancy, inTransitCount int) {
	discrepancies = []audit.Discrepancy{}
	for _, m := range mismatches {
		if m.isInTransit {
			inTransitCount++
			continue
		}
		transfer := fmt.Sprintf("a transfer of %s from %s to %s in block %d", m.Value, m.From, m.To, m.Block)
		discrepancy := audit.Discrepancy{Kind: audit.Unexplained, Cause: "the ledger lacks " + transfer, PaymentID: m.paymentID, Transaction: m.Tx}
		if !m.paymentID.IsZero() {
			discrepancy.Kind, discrepancy.Cause = audit.NotOnChain, "the chain lacks "+transfer
		}
		discrepancies = append(discrepancies, discrepancy)
	}
	return discrepancies, inTransitCount
}
