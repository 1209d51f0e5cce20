package operator

import (
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func (o *Operator) planSweep(ctx context.Context, to common.Address, amount usdc.Amount, idempotencyKey common.Hash) (plan, error) {
	if slices.Contains(o.chain.Wallets(), to) || to == o.chain.Token {
		return plan{}, invalidActionf("%s is the gateway's own wallet or the token, not a cold wallet", to)
	}
	// A deposit that the ledger lacks, as after a restore, is not surplus, and only a reconciliation finds it.
	report, err := o.reconciler.Reconcile(ctx, o.chain, audit.Scope{Ledger: audit.NoLedger})
	if err != nil {
		return plan{}, err
	}
	position, err := o.treasury.GetPositionAt(ctx, report.Blocks.To)
	if err != nil {
		return plan{}, err
	}
	if amount == 0 {
		amount = position.Surplus()
	}
	if amount <= 0 || amount > position.Surplus() {
		return plan{}, invalidActionf("the surplus is %s USDC: the treasury holds %s, of which %s is owed or in transit", max(position.Surplus(), 0), position.Balance, position.Liabilities)
	}
	// The nonce is derived from the action, so the token rejects a repetition even after a database restore.
	sweep, err := o.treasury.BuildTransfer(audit.KindSweep, audit.Swept, usdc.Authorization{To: to, Value: amount, Nonce: usdc.Nonce(idempotencyKey)})
	if err != nil {
		return plan{}, err
	}
	sweep.LastUnusedBlock = report.Blocks.From
	isOnChain, block, err := o.treasury.IsTransferOnChain(ctx, sweep, 0)
	if err != nil {
		return plan{}, err
	}
	if isOnChain {
		return newNoopPlan("A sweep to %s with this reason is on chain. Give another reason for another one", to)
	}
	sweep.LastUnusedBlock = block
	return plan{summary: fmt.Sprintf("Send %s USDC to %s, leaving %s in the treasury against %s owed", amount, to, position.Balance-amount, position.Liabilities),
		paymentID: sweep.ID, commit: func(action audit.Action) (bool, error) {
			return o.transfers.CreateOperatorTransfer(ctx, action, &sweep, position.SweepCount)
		}}, nil
}
