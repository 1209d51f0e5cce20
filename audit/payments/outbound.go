package payments

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// A transfer's nonce is derived from its sequence number, so of two concurrent transfers only one is stored.
var createOutboundSQL = `
	WITH applied AS (` + insertTransfersSQL + `
		WHERE @max_spend::bigint IS NULL OR (SELECT spend FROM accounts WHERE name = t.account) <= @max_spend
		RETURNING id
	), keyed AS (
		INSERT INTO withdrawal_requests (requester, idempotency_key, request_hash, payment_ids)
		SELECT @requester::text, @idempotency_key::text, @request_hash::bytea, @ids::uuid[] WHERE @idempotency_key <> '' AND EXISTS (SELECT FROM applied)
	),` + postEntriesSQL + `
	SELECT id FROM applied`

// CreateOutboundTransfers debits the account for all of batch.Transfers or none, and queues them for recovery to send.
// It fails with audit.ErrSequenceTaken if a sequence number or batch.Key is in use,
// and with audit.ErrOverdraft if the balance is too low or the account has spent more than batch.MaxSpend.
func (t *Transfers) CreateOutboundTransfers(ctx context.Context, batch audit.OutboundBatch) error {
	args := bindNewTransfers(postgres.Args{
		"max_spend": (*int64)(batch.MaxSpend), "ids": postgres.MapSlice(batch.Transfers, func(p *audit.Payment) audit.PaymentID { return p.ID }),
		"requester": batch.Key.Requester, "idempotency_key": batch.Key.IdempotencyKey, "request_hash": batch.Key.RequestHash[:],
	}, postgres.MapSlice(batch.Transfers, t.prepareSigned)...)
	created, err := t.db.QueryLocked(ctx, "create outbound transfers", []audit.Account{batch.Transfers[0].Account}, pgx.RowTo[audit.PaymentID], createOutboundSQL, args)
	switch {
	case postgres.HasCode(err, postgres.CheckViolation), err == nil && len(created) == 0:
		return audit.ErrOverdraft
	case postgres.HasCode(err, postgres.UniqueViolation):
		return audit.ErrSequenceTaken
	}
	return err
}

// CreateRefund stores, once, the transfer that refunds the confirmed payment with id. The refund replaces the payment in the recovery queue.
func (t *Transfers) CreateRefund(ctx context.Context, id audit.PaymentID, refund usdc.Authorization, signature []byte) error {
	// A refund cannot be included before its payment, so a search for it starts at the payment's block.
	_, err := t.db.Exec(ctx, "create refund", `
		WITH owed AS (
			UPDATE payments SET due_at = NULL WHERE id = @id AND network_id = @network AND state = 'refund_pending' AND confirmed RETURNING *)
		INSERT INTO payments (id, network_id, kind, state, refund_of, tool, seen_block, due_at, payer, payee, amount, nonce, valid_before, signature)
		SELECT @refund_id, network_id, 'refund', 'authorized', id, tool, block_number, now(), @payer, @payee, @amount, @nonce, @valid_before, @signature FROM owed
		ON CONFLICT (refund_of) WHERE refund_of IS NOT NULL DO NOTHING`,
		postgres.Args{
			"id": id, "network": t.network, "refund_id": audit.NewPaymentID(), "payer": refund.From[:], "payee": refund.To[:],
			"amount": int64(refund.Value), "nonce": refund.Nonce[:], "valid_before": int64(refund.ValidBefore), "signature": signature,
		})
	return err
}

// ReplaceSignature replaces the signer, expiry and signature of the outbound transfer p.
// It reports false if another replica has replaced them since p was read, or if a write-off is requested.
func (t *Transfers) ReplaceSignature(ctx context.Context, p *audit.Payment, renewed usdc.Authorization, signature []byte) (bool, error) {
	return t.db.Exec(ctx, "replace signature", `
		UPDATE payments SET payer = @payer, valid_before = @valid_before, signature = @signature
		WHERE id = @id AND state = 'authorized' AND NOT abandoned AND valid_before = @previous_valid_before`,
		postgres.Args{
			"id": p.ID, "previous_valid_before": int64(p.ValidBefore),
			"payer": renewed.From[:], "valid_before": int64(renewed.ValidBefore), "signature": signature,
		})
}

// ReassignSigner attributes the pending transfer p to signer, which used its nonce at or after block.
// Recovery then finds that use, and sends nothing.
func (t *Transfers) ReassignSigner(ctx context.Context, p *audit.Payment, signer common.Address, block uint64) error {
	_, err := t.db.Exec(ctx, "reassign signer", `
		UPDATE payments SET payer = @signer, seen_block = @block, due_at = now() WHERE id = @id AND state = 'authorized' AND payer = @previous_signer`,
		postgres.Args{"id": p.ID, "previous_signer": p.From[:], "signer": signer[:], "block": int64(block)})
	return err
}

var writeOffSQL = `
	WITH applied AS (
		UPDATE payments SET state = 'written_off', due_at = NULL
		WHERE id = @id AND state = 'authorized' AND abandoned AND valid_before = @valid_before RETURNING id, refund_of
	), unrefunded AS (
		UPDATE payments p SET state = 'written_off' FROM applied WHERE p.id = applied.refund_of AND p.state = 'refund_pending'
	),` + postEntriesSQL + `
	SELECT FROM applied`

func bindWriteOff(p *audit.Payment) (postgres.Args, error) {
	entries, err := p.BuildTransitionEntries(audit.WrittenOff)
	return entryRows.Bind(postgres.Args{"id": p.ID, "valid_before": int64(p.ValidBefore)}, appendEntryRows(nil, p, entries)...), err
}

// WriteOffTransfer ends a transfer whose write-off is requested and whose signature, as read in p, can never be included.
// A refund is written off together with its payment. Any other transfer is credited back to its account.
func (t *Transfers) WriteOffTransfer(ctx context.Context, p *audit.Payment) error {
	args, err := bindWriteOff(p)
	if err != nil {
		return err
	}
	_, err = t.db.Exec(ctx, "write off transfer", writeOffSQL, args)
	return err
}
