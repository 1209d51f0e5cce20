package payments

import (
	"context"
	"fmt"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// paymentColumnsSQL reads the payment p, joined by submissionJoinSQL, for scanPayment.
const (
	paymentColumnsSQL = `p.id, p.network_id, p.kind, p.state, p.payer, p.payee, p.amount, p.valid_after, p.valid_before,
		nullif(p.nonce, uuid_send(p.id)) AS nonce, p.signature,
		coalesce(p.account, '') AS account, coalesce(p.key_id, '') AS key_id, p.tool, p.seller, p.seller_share,
		coalesce(p.memo, '') AS memo, coalesce(p.idempotency_key, '') AS idempotency_key, p.request_hash, p.client_hash,
		p.joined_to, p.refund_of, coalesce(p.sequence, 0) AS sequence,
		p.holder, p.lease_until - now() AS lease_remaining, now() - greatest(p.lease_until, p.settled_at, p.collector_until) AS idle_time,
		p.started, p.side_effects, p.simulated_block, p.answered, p.partly_sent,
		` + isJoinableSQL + ` AS joinable, coalesce(p.collector, 0) AS collector, coalesce(p.collector_until - now(), '0') AS collector_lease_remaining,
		p.collector_until IS NOT NULL AND ` + hasResultSQL + ` AS has_result,
		p.seen_block IS NOT NULL AS may_be_broadcast, coalesce(p.seen_block, 0) AS seen_block, p.sends,
		p.slot_id, s.id IS NOT NULL AND s.closed_at IS NULL AS submission_is_pending,
		CASE WHEN s.closed_at IS NULL THEN (SELECT hash FROM relay_attempts WHERE slot_id = s.id ORDER BY number DESC LIMIT 1)
			ELSE s.mined_hash END AS submission_tx,
		p.tx_hash, coalesce(p.block_number, 0) AS block_number, coalesce(p.log_index, 0) AS log_index, p.confirmed,
		p.reason, p.cause, p.abandoned, p.created_at, p.settled_at, p.delivered_at`
	submissionJoinSQL = ` LEFT JOIN relay_slots s ON s.id = p.slot_id `
	selectPaymentsSQL = `SELECT ` + paymentColumnsSQL + ` FROM payments p` + submissionJoinSQL
)

var scanPayment = postgres.RowToTargets(func(p *audit.Payment) postgres.Targets {
	return postgres.Targets{
		"id": &p.ID, "network_id": &p.Network, "kind": &p.Kind, "state": &p.State,
		"payer": postgres.FixedBytes(p.From[:]), "payee": postgres.FixedBytes(p.To[:]), "amount": &p.Value,
		"valid_after": &p.ValidAfter, "valid_before": &p.ValidBefore, "nonce": postgres.FixedBytes(p.Nonce[:]), "signature": &p.Signature,

		"account": &p.Account, "key_id": &p.APIKey, "tool": &p.Tool, "seller": postgres.FixedBytes(p.Share.Seller[:]), "seller_share": &p.Share.Amount,
		"memo": &p.Memo, "idempotency_key": &p.IdempotencyKey,
		"request_hash": postgres.FixedBytes(p.RequestHash[:]), "client_hash": postgres.FixedBytes(p.ClientHash[:]),
		"joined_to": &p.JoinedTo, "refund_of": &p.RefundOf, "sequence": &p.Sequence,

		"holder": &p.LeaseOwner, "lease_remaining": &p.LeaseRemaining, "idle_time": &p.IdleTime,
		"started": &p.Started, "side_effects": &p.HasSideEffects, "simulated_block": &p.SimulatedBlock,
		"answered": &p.ResponseSent, "partly_sent": &p.PartlySent,
		"joinable": &p.Joinable, "collector": &p.Collector, "collector_lease_remaining": &p.CollectorLeaseRemaining, "has_result": &p.HasResult,

		"may_be_broadcast": &p.MayBeBroadcast, "seen_block": &p.LastUnusedBlock, "sends": &p.AttemptCount,
		"slot_id": &p.LastSubmission.Reservation, "submission_is_pending": &p.LastSubmission.IsPending, "submission_tx": postgres.FixedBytes(p.LastSubmission.Tx[:]),
		"tx_hash": postgres.FixedBytes(p.Inclusion.Tx[:]), "block_number": &p.Inclusion.Block, "log_index": &p.Inclusion.LogIndex, "confirmed": &p.Inclusion.Confirmed,

		"reason": &p.FailureCode, "cause": &p.FailureMessage, "abandoned": &p.WriteOffRequested,
		"created_at": &p.CreatedAt, "settled_at": &p.SettledAt, "delivered_at": &p.DeliveredAt,
	}
})

// encodeNonce returns the stored nonce. An off-chain payment has none, and its id keeps (payer, nonce) unique instead.
func encodeNonce(p *audit.Payment) []byte {
	if p.Kind.IsOffChain() {
		return p.ID[:]
	}
	return p.Nonce[:]
}

// encodePayee returns the stored payee, which is empty for an off-chain payment.
func encodePayee(p *audit.Payment) []byte {
	if p.Kind.IsOffChain() {
		return []byte{}
	}
	return p.To[:]
}

// checkNetwork rejects a payment without a network, which no recovery queue or reconciliation would see.
func checkNetwork(p *audit.Payment) error {
	if p.Network == 0 {
		return fmt.Errorf("payment %s has no network", p.ID)
	}
	return nil
}

// GetPayment returns the payment with id, or fails with audit.ErrNotFound.
func (s *Store) GetPayment(ctx context.Context, id audit.PaymentID) (audit.Payment, error) {
	return s.db.QueryOne(ctx, "read payment", scanPayment, selectPaymentsSQL+`WHERE p.id = @id`, postgres.Args{"id": id})
}

// GetRefund returns the refund of the payment with id, or fails with audit.ErrNotFound.
func (s *Store) GetRefund(ctx context.Context, id audit.PaymentID) (audit.Payment, error) {
	return s.db.QueryOne(ctx, "read refund", scanPayment, selectPaymentsSQL+`WHERE p.refund_of = @id`, postgres.Args{"id": id})
}
