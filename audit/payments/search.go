package payments

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

const searchTimeout = 30 * time.Second

// ListPayments returns the payments that match filter, newest first.
func (s *Store) ListPayments(ctx context.Context, filter audit.PaymentFilter) ([]audit.Payment, error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	conditions, args := `true`, postgres.Args{"limit": filter.Limit}
	addCondition := func(isSet bool, comparison, name string, value any) {
		if isSet {
			conditions += ` AND ` + comparison + ` @` + name
			args[name] = value
		}
	}
	addCondition(!filter.ID.IsZero(), `id =`, "id", filter.ID)
	addCondition(filter.Payer != common.Address{}, `payer =`, "payer", filter.Payer[:])
	addCondition(filter.Tx != common.Hash{}, `tx_hash =`, "tx", filter.Tx[:])
	addCondition(filter.Tool != "", `tool =`, "tool", postgres.SanitizeText(filter.Tool))
	addCondition(filter.Kind != "", `kind =`, "kind", postgres.SanitizeText(string(filter.Kind)))
	addCondition(filter.State != "", `state =`, "state", postgres.SanitizeText(string(filter.State)))
	// A zero PaymentID is encoded as null, and a zero array is not.
	addCondition(!filter.From.IsZero(), `id >=`, "from", [16]byte(audit.FirstPaymentIDAt(filter.From)))
	addCondition(!filter.Until.IsZero(), `id <`, "until", [16]byte(audit.FirstPaymentIDAt(filter.Until)))
	addCondition(!filter.Before.IsZero(), `id <`, "before", filter.Before)

	// The search indexes hold finished payments only, and the values decide which of them applies.
	return s.db.QueryLong(ctx, "search payments", scanPayment, `
		WITH open AS MATERIALIZED (SELECT * FROM payments WHERE due_at IS NOT NULL), p AS (
			(SELECT * FROM payments WHERE due_at IS NULL AND `+conditions+` ORDER BY id DESC LIMIT @limit)
			UNION ALL SELECT * FROM open WHERE `+conditions+` ORDER BY id DESC LIMIT @limit)
		SELECT `+paymentColumnsSQL+` FROM p`+submissionJoinSQL+`ORDER BY p.id DESC`, args)
}

// ListPendingOutbound returns, oldest first, up to limit outbound transfers that have not settled,
// and payments whose refund waits for their own confirmation.
func (t *Transfers) ListPendingOutbound(ctx context.Context, limit int) ([]audit.Payment, error) {
	return t.db.Query(ctx, "list pending outbound transfers", scanPayment, `
		WITH open AS MATERIALIZED (SELECT * FROM payments WHERE due_at IS NOT NULL AND network_id = @network)
		SELECT `+paymentColumnsSQL+` FROM open p`+submissionJoinSQL+`
		WHERE p.state = 'refund_pending' OR p.state = 'authorized' AND p.kind = ANY (@outbound_kinds) ORDER BY p.id LIMIT @limit`,
		postgres.Args{"network": t.network, "outbound_kinds": audit.ListKinds(audit.Kind.IsOutbound), "limit": limit})
}

// ListOpenPayments returns the payments that recovery has yet to finish.
func (t *Transfers) ListOpenPayments(ctx context.Context) ([]audit.Payment, error) {
	return t.db.QueryLong(ctx, "list open payments", scanPayment,
		selectPaymentsSQL+`WHERE p.due_at IS NOT NULL AND p.network_id = @network`, postgres.Args{"network": t.network})
}

// ListUnrefundedCalls returns payer's delivered calls of amount that have no refund.
func (t *Transfers) ListUnrefundedCalls(ctx context.Context, payer common.Address, amount usdc.Amount) ([]audit.Payment, error) {
	return t.db.QueryLong(ctx, "list unrefunded calls", scanPayment, selectPaymentsSQL+`
		WHERE p.due_at IS NULL AND p.network_id = @network AND p.payer = @payer AND p.amount = @amount AND p.kind = 'call'
			AND p.state = 'delivered' AND NOT EXISTS (SELECT FROM payments r WHERE r.refund_of = p.id)`,
		postgres.Args{"network": t.network, "payer": payer[:], "amount": int64(amount)})
}
