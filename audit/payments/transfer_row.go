package payments

import (
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

var transferRows = postgres.NewRowset("t", append(newInclusionColumns(func(p *audit.Payment) *audit.Inclusion { return &p.Inclusion }),
	postgres.NewColumn("id uuid", func(p *audit.Payment) audit.PaymentID { return p.ID }),
	postgres.NewColumn("network_id smallint", func(p *audit.Payment) int16 { return int16(p.Network) }),
	postgres.NewColumn("kind text", func(p *audit.Payment) string { return string(p.Kind) }),
	postgres.NewColumn("state text", func(p *audit.Payment) string { return string(p.State) }),
	postgres.NewColumn("payer bytea", func(p *audit.Payment) []byte { return p.From[:] }),
	postgres.NewColumn("payee bytea", encodePayee),
	postgres.NewColumn("amount bigint", func(p *audit.Payment) int64 { return int64(p.Value) }),
	postgres.NewColumn("valid_before bigint", func(p *audit.Payment) int64 { return int64(p.ValidBefore) }),
	postgres.NewColumn("nonce bytea", encodeNonce),
	postgres.NewColumn("signature bytea", func(p *audit.Payment) []byte { return p.Signature }),
	postgres.NewColumn("account text", func(p *audit.Payment) string { return string(p.Account) }),
	postgres.NewColumn("tool text", func(p *audit.Payment) string { return p.Tool }),
	postgres.NewColumn("seller bytea", func(p *audit.Payment) []byte { return postgres.NullIfZero(p.Share.Seller) }),
	postgres.NewColumn("seller_share bigint", func(p *audit.Payment) int64 { return int64(p.Share.Amount) }),
	postgres.NewColumn("refund_of uuid", func(p *audit.Payment) audit.PaymentID { return p.RefundOf }),
	postgres.NewColumn("sequence bigint", func(p *audit.Payment) pgtype.Int8 {
		return pgtype.Int8{Int64: int64(p.Sequence), Valid: p.Kind.IsSequenced()}
	}),
	postgres.NewColumn("seen_block bigint", func(p *audit.Payment) pgtype.Int8 {
		return pgtype.Int8{Int64: int64(p.LastUnusedBlock), Valid: p.MayBeBroadcast}
	}),
	postgres.NewColumn("cause text", func(p *audit.Payment) string { return p.FailureMessage }),
)...)

// insertTransfersSQL inserts transferRows, and can be followed by WHERE, ON CONFLICT and RETURNING.
// An authorized transfer is due at once, and any other is finished.
var insertTransfersSQL = `
	INSERT INTO payments (id, network_id, kind, state, payer, payee, amount, valid_before, nonce, signature,
		account, tool, seller, seller_share, refund_of, sequence, seen_block, tx_hash, block_number, log_index, confirmed, cause,
		started, due_at, settled_at, delivered_at)
	SELECT id, network_id, kind, state, payer, payee, amount, valid_before, nonce, signature,
		nullif(account, ''), tool, seller, seller_share, refund_of, sequence, seen_block, tx_hash, block_number, log_index, confirmed, cause,
		kind = 'call', CASE WHEN state = 'authorized' THEN now() END, CASE WHEN confirmed THEN now() END, CASE WHEN state = 'delivered' THEN now() END
	FROM ` + transferRows.SQL

// bindNewTransfers adds to args the transferRows of transfers, and the entryRows of their creation.
func bindNewTransfers(args postgres.Args, transfers ...audit.Payment) postgres.Args {
	var entries []entryRow
	for i := range transfers {
		entries = appendEntryRows(entries, &transfers[i], transfers[i].BuildCreationEntries())
	}
	return entryRows.Bind(transferRows.Bind(args, transfers...), entries...)
}

// prepareSigned returns the row of an outbound transfer that the treasury has just signed.
func (t *Transfers) prepareSigned(p *audit.Payment) audit.Payment {
	return audit.Payment{
		ID: p.ID, Network: t.network, Kind: p.Kind, State: audit.Authorized, Authorization: p.Authorization, Signature: p.Signature,
		Account: p.Account, Tool: p.Tool, RefundOf: p.RefundOf, Sequence: p.Sequence, MayBeBroadcast: true, LastUnusedBlock: p.LastUnusedBlock,
	}
}

// prepareObserved returns the row of a confirmed transfer that is known from its log only.
func (t *Transfers) prepareObserved(p *audit.Payment, cause string) audit.Payment {
	row := audit.Payment{
		ID: p.ID, Network: t.network, Kind: p.Kind, State: audit.Settled, Inclusion: p.Inclusion,
		Account: p.Account, Tool: p.Tool, Share: p.Share, RefundOf: p.RefundOf, Sequence: p.Sequence, FailureMessage: cause,
	}
	row.Authorization = usdc.Authorization{From: p.From, To: p.To, Value: p.Value, Nonce: usdc.Nonce(audit.LogDerivedNonce(p.Inclusion.Tx, p.Inclusion.LogIndex))}
	row.Inclusion.Confirmed = true
	return row
}
