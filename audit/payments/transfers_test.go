package payments_test

import (
	"testing"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// newTransfer returns a signed transfer from PayTo to Payer.
func newTransfer(kind audit.Kind, account audit.Account, amount usdc.Amount, sequence uint64) *audit.Payment {
	return &audit.Payment{
		ID: audit.NewPaymentID(), Kind: kind, Account: account, Sequence: sequence, Signature: []byte{1},
		Authorization: usdc.Authorization{From: audittest.PayTo, To: audittest.Payer, Value: amount, Nonce: usdc.Nonce(audittest.NewHash()), ValidBefore: 100},
	}
}

func (r *replica) createTransfer(t *testing.T, p *audit.Payment) *audit.Payment {
	t.Helper()
	audittest.RequireNoError(t, r.CreateOutboundTransfers(t.Context(), audit.OutboundBatch{Transfers: []audit.Payment{*p}}))
	return r.reloadPayment(t, p)
}

func (r *replica) requireBalance(t *testing.T, account audit.Account, expected usdc.Amount) {
	t.Helper()
	audittest.RequireEqual(t, "balance", audittest.Must(r.accounts.GetAccountBalance(t.Context(), account))(t).Balance, expected)
	r.requireConsistentLedger(t)
}

func TestTransferIsBlockedUntilItIsSubmitted(t *testing.T) {
	r := newReplica(audittest.NewPool(t))
	agent, _ := r.newFundedAgent(t, 10_000)
	p := r.createTransfer(t, newTransfer(audit.KindWithdrawal, agent.Account(), 4000, 0))
	audittest.RequireEqual(t, "blocked at first", p.IsBlocked(), false)
	requireApplied(r.Reschedule(audit.Reschedule{Payment: p, BlockedReason: "the token is paused"}))(t)
	blocked := r.reloadPayment(t, p)
	audittest.RequireEqual(t, "blocked", blocked.IsBlocked(), true)
	audittest.RequireEqual(t, "reason and cause", blocked.View().Reason+"|"+blocked.View().Cause, "|the token is paused")

	requireApplied(r.trySubmit(p))(t)
	audittest.RequireEqual(t, "blocked after its submission", r.reloadPayment(t, p).IsBlocked(), false)
	requireApplied(r.RecordInclusion(p, newInclusion(true), 0))(t)
	r.requireBalance(t, agent.Account(), 6000)
}

func TestOutboundTransfersAreCreatedAllOrNone(t *testing.T) {
	r, ctx := newReplica(audittest.NewPool(t)), t.Context()
	agent, _ := r.newFundedAgent(t, 10_000)
	create := func(firstSequence uint64, amount usdc.Amount) error {
		return r.CreateOutboundTransfers(ctx, audit.OutboundBatch{Transfers: []audit.Payment{
			*newTransfer(audit.KindWithdrawal, agent.Account(), amount, firstSequence), *newTransfer(audit.KindWithdrawal, agent.Account(), amount, firstSequence+1),
		}})
	}
	audittest.RequireEqual(t, "above the balance", create(0, 6000), audit.ErrOverdraft)
	audittest.RequireNoError(t, create(0, 1000))
	audittest.RequireEqual(t, "a used sequence number", create(1, 1000), audit.ErrSequenceTaken)
	r.requireBalance(t, agent.Account(), 8000)
}

func TestOperatorActionsPostTheirEntries(t *testing.T) {
	r, ctx := newReplica(audittest.NewPool(t)), t.Context()
	agent, key := r.newFundedAgent(t, 10_000)
	account, action := agent.Account(), audit.Action{Kind: audit.WriteOffAction}
	prepaid := audittest.Claim(t, r.Store, newPrepaidCall(agent, key))
	requireApplied(r.EndRun(audit.RunEnd{Payment: prepaid, To: audit.Delivered}))(t)
	for _, credit := range []audit.Payment{{RefundOf: prepaid.ID, Tool: prepaid.Tool}, {}} {
		credit.ID, credit.Account, credit.Value = audit.NewPaymentID(), account, 1000
		requireApplied(r.CreditAccount(ctx, action, &credit))(t)
	}
	r.requireBalance(t, account, 11_000)

	sweep := newTransfer(audit.KindSweep, audit.Swept, 500, 0)
	requireNotApplied(r.CreateOperatorTransfer(ctx, action, sweep, 1))(t)
	requireApplied(r.CreateOperatorTransfer(ctx, action, sweep, 0))(t)
	for _, p := range []*audit.Payment{r.reloadPayment(t, sweep), r.createTransfer(t, newTransfer(audit.KindWithdrawal, account, 4000, 0))} {
		requireApplied(r.RequestWriteOff(ctx, action, p.ID))(t)
		audittest.RequireNoError(t, r.WriteOffTransfer(ctx, p))
		audittest.RequireEqual(t, "state", r.reloadPayment(t, p).State, audit.WrittenOff)
	}
	r.requireBalance(t, account, 11_000)
}

func TestShortfallOfAMissingWithdrawalIsRepaidByLostDeposits(t *testing.T) {
	r, ctx := newReplica(audittest.NewPool(t)), t.Context()
	agent, _ := r.newFundedAgent(t, 10_000)
	account := agent.Account()
	superseded := r.createTransfer(t, newTransfer(audit.KindWithdrawal, account, 3000, 0))
	missing := newTransfer(audit.KindWithdrawal, account, 25_000, 0)
	missing.Inclusion = newInclusion(true)
	audittest.RequireNoError(t, r.RecordMissingTransfer(ctx, missing, superseded))
	requireShortfall := func(expected usdc.Amount) {
		t.Helper()
		audittest.RequireEqual(t, "shortfall", audittest.Must(r.ListDestinations(ctx, account))(t)[0].Shortfall, expected)
	}
	requireShortfall(15_000)

	newLost := func(kind audit.Kind, account audit.Account, amount usdc.Amount) audit.Payment {
		return audit.Payment{
			ID: audit.NewPaymentID(), Kind: kind, Account: account, Inclusion: newInclusion(true),
			Authorization: usdc.Authorization{From: audittest.Payer, To: audittest.PayTo, Value: amount},
		}
	}
	lost := []audit.Payment{newLost(audit.KindDeposit, account, 4000), newLost(audit.KindInflow, "", 5000), newLost(audit.KindDeposit, audit.HoldingAgent(audittest.Payer).Account(), 7000)}
	requireApplied(r.RecordLostTransfers(ctx, audit.Action{Kind: audit.ResyncAction}, lost))(t)
	requireNotApplied(r.RecordLostTransfers(ctx, audit.Action{Kind: audit.ResyncAction}, lost))(t)
	requireShortfall(11_000)
	for i := range lost[1:] {
		requireApplied(r.AssignDeposit(ctx, audit.Action{Kind: audit.AssignAction}, &lost[1+i], account))(t)
	}
	requireShortfall(0)
	r.requireBalance(t, account, 1000)
}
