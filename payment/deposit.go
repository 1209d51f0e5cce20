package payment

import (
	"context"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/internal/wait"
	"github.com/tollgate/tollgate/payment/x402"
)

// MinDeposit is the smallest deposit that is worth its gas.
const MinDeposit usdc.Amount = 10_000

// NewDepositPurchase returns the purchase of a deposit. Its subject cannot be a tool's name, so its memo is valid for this account alone.
// The subject is hashed into stored requests, so its wording is fixed.
func NewDepositPurchase(agent audit.AgentID, amount usdc.Amount, idempotencyKey string) Purchase {
	return Purchase{Quote: Quote{Subject: "deposit to " + string(agent), Price: amount}, DepositTo: agent, IdempotencyKey: idempotencyKey}
}

// waitForCredit waits until a settled deposit has its confirmations and is credited.
// After SettleTimeout it returns the deposit as Settled, and recovery credits it later.
func (p *Processor) waitForCredit(caller context.Context, deposit *audit.Payment) (*ChargeResult, error) {
	ctx, cancel := context.WithTimeout(caller, p.timing.SettleTimeout)
	defer cancel()
	end := audit.RunEnd{Payment: deposit, To: audit.Settled, NextCheckIn: p.timing.ConfirmationCheckInterval}
	if deposit.Inclusion.Confirmed {
		end.To, end.ResponseSent = audit.Delivered, caller.Err() == nil
	}
	// If the commit fails, recovery makes the same transition.
	if applied, _ := p.store.EndRun(end); applied {
		deposit.State = end.To
	}
	for deposit.State == audit.Settled && wait.Sleep(ctx, p.timing.SettlementPoll.Max) {
		if stored, err := p.store.GetPayment(ctx, deposit.ID); err == nil {
			deposit = &stored
		}
	}
	if deposit.State == audit.Reversed {
		return nil, x402.Rejectf(x402.InvalidTransactionState, "%s", deposit.FailureMessage)
	}
	return &ChargeResult{Payment: *deposit}, nil
}
