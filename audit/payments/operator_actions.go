package payments

import (
	"context"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/actions"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// RetryTransfer makes the outbound transfer with id due now, and cancels a write-off that has not taken effect.
func (t *Transfers) RetryTransfer(ctx context.Context, action audit.Action, id audit.PaymentID) (bool, error) {
	return actions.Exec(ctx, t.db, action, `applied AS (
		UPDATE payments SET due_at = now(), sends = 0, abandoned = false WHERE id = @id AND state = 'authorized' RETURNING id)`, postgres.Args{"id": id})
}

// RequestWriteOff stops the signing of the outbound transfer with id. Recovery calls WriteOffTransfer once its last signature has expired.
func (t *Transfers) RequestWriteOff(ctx context.Context, action audit.Action, id audit.PaymentID) (bool, error) {
	return actions.Exec(ctx, t.db, action, `applied AS (
		UPDATE payments SET due_at = now(), abandoned = true WHERE id = @id AND state = 'authorized' AND NOT abandoned RETURNING id)`, postgres.Args{"id": id})
}

// CreateOperatorTransfer stores a signed goodwill refund or sweep. It reports false if the call already has a refund,
// or if the number of sweeps differs from sweepCount, for which the surplus was computed.
func (t *Transfers) CreateOperatorTransfer(ctx context.Context, action audit.Action, p *audit.Payment, sweepCount int) (bool, error) {
	return actions.Exec(ctx, t.db, action, `applied AS (`+insertTransfersSQL+`
			WHERE kind <> 'sweep' OR (SELECT count(*) FROM payments s WHERE s.kind = 'sweep' AND s.network_id = t.network_id) = @sweep_count
			RETURNING id),`+postEntriesSQL,
		bindNewTransfers(postgres.Args{"sweep_count": sweepCount}, t.prepareSigned(p)))
}

// CreditAccount adds p.Value to p.Account at the operator's cost. It reports false if the call p.RefundOf already has a refund.
func (t *Transfers) CreditAccount(ctx context.Context, action audit.Action, p *audit.Payment) (bool, error) {
	credit := audit.Payment{
		ID: p.ID, Network: t.network, Kind: audit.KindCredit, State: audit.Settled, Account: p.Account, RefundOf: p.RefundOf, Tool: p.Tool,
		Authorization: usdc.Authorization{From: p.Account.Agent().Payer(), Value: p.Value}, Inclusion: audit.Inclusion{Confirmed: true},
	}
	return actions.Exec(ctx, t.db, action, `applied AS (`+insertTransfersSQL+` RETURNING id),`+postEntriesSQL, bindNewTransfers(nil, credit))
}
