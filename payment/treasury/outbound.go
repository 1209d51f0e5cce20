package treasury

import (
	"context"
	"errors"
	"fmt"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
)

// allocation is the part of a withdrawal or payout that goes to one wallet.
type allocation struct {
	destination audit.Destination
	amount      usdc.Amount
}

// outboundPlan is the transfers that one withdrawal or payout needs, with the conditions of audit.OutboundBatch.
type outboundPlan struct {
	allocations []allocation
	maxSpend    *usdc.Amount
	key         audit.WithdrawalKey
}

// createOutboundTransfers debits source by the result of buildPlan, and stores the transfers for recovery to send.
// It calls buildPlan again if a concurrent request has changed the account.
func (t *Treasury) createOutboundTransfers(ctx context.Context, source transferSource, buildPlan func([]audit.Destination) (outboundPlan, error)) ([]audit.Payment, error) {
	for ctx.Err() == nil {
		destinations, unusedBlock, err := t.loadSyncedDestinations(ctx, source)
		if err != nil {
			return nil, err
		}
		plan, err := buildPlan(destinations)
		if err != nil || len(plan.allocations) == 0 {
			return nil, err
		}
		transfers, err := t.buildSequencedTransfers(source, plan.allocations, unusedBlock)
		if err != nil {
			return nil, err
		}
		err = t.transfers.CreateOutboundTransfers(context.WithoutCancel(ctx), audit.OutboundBatch{Transfers: transfers, MaxSpend: plan.maxSpend, Key: plan.key})
		switch {
		case err == nil:
			t.wakeRecovery()
			return transfers, nil
		case errors.Is(err, audit.ErrOverdraft), errors.Is(err, audit.ErrSequenceTaken):
		case plan.key.IdempotencyKey != "":
			return nil, &payment.UnavailableError{Message: "the database is unreachable: send the request again with the same Idempotency-Key", Cause: err}
		default:
			return nil, &payment.UnavailableError{Message: "the database is unreachable: check the balance before you retry", Cause: err}
		}
	}
	return nil, &payment.UnavailableError{Message: "concurrent requests changed the account until this one timed out", Cause: ctx.Err()}
}

func (t *Treasury) buildSequencedTransfers(source transferSource, allocations []allocation, unusedBlock uint64) ([]audit.Payment, error) {
	transfers := make([]audit.Payment, len(allocations))
	for i, allocation := range allocations {
		wallet, sequence := allocation.destination.Wallet, allocation.destination.NextSequence
		if allocation.destination.PendingCount >= maxPendingTransfers {
			return nil, &payment.UnavailableError{Message: fmt.Sprintf("%d earlier transfers to %s are still pending", allocation.destination.PendingCount, wallet)}
		}
		transfer, err := t.BuildTransfer(source.kind, source.account,
			usdc.Authorization{To: wallet, Value: allocation.amount, Nonce: deriveOutboundNonce(source.account, wallet, sequence)})
		if err != nil {
			return nil, err
		}
		transfer.Sequence, transfer.LastUnusedBlock = sequence, unusedBlock
		transfers[i] = transfer
	}
	return transfers, nil
}
