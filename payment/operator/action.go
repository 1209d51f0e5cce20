package operator

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
)

// plan is a validated action. Its commit is nil if there is nothing to change.
type plan struct {
	summary   string
	paymentID audit.PaymentID
	commit    func(audit.Action) (applied bool, err error)
}

func newNoopPlan(format string, args ...any) (plan, error) {
	return plan{summary: fmt.Sprintf(format, args...)}, nil
}

// ExecuteAction executes request and records it in the action log. It is idempotent.
func (o *Operator) ExecuteAction(ctx context.Context, request ActionRequest) (ActionResult, error) {
	if err := request.validate(); err != nil {
		return ActionResult{}, err
	}
	record := audit.Action{Kind: request.Kind, Target: strings.TrimSpace(request.Target), Reason: strings.TrimSpace(request.Reason)}
	planned, err := o.planAction(ctx, request, &record)
	if _, isInvalid := errors.AsType[*InvalidActionError](err); err != nil && !isInvalid {
		return ActionResult{}, &payment.UnavailableError{Message: "the database or the chain is unreachable", Cause: err}
	}
	if err != nil || planned.commit == nil || request.DryRun {
		return ActionResult{Summary: planned.summary}, err
	}
	record.Summary = planned.summary
	applied, err := planned.commit(record)
	if err != nil && !errors.Is(err, audit.ErrOverdraft) {
		return ActionResult{}, payment.NewDatabaseError(err)
	}
	if !applied {
		return ActionResult{Summary: "Nothing changed: the action has been applied already, or its target changed concurrently"}, nil
	}
	o.log.InfoContext(ctx, "operator action", "action", record.Kind, "target", record.Target, "reason", record.Reason, "payment_id", planned.paymentID)
	o.wakeRecovery()
	return ActionResult{Summary: planned.summary, Applied: true, PaymentID: planned.paymentID}, nil
}

// planAction also normalizes record.Target, and sets record.IdempotencyKey if the action needs one.
func (o *Operator) planAction(ctx context.Context, request ActionRequest, record *audit.Action) (plan, error) {
	switch request.Kind {
	case audit.RetryAction, audit.WriteOffAction, audit.GoodwillAction:
		return o.planPaymentAction(ctx, record)
	case audit.ExplainAction:
		return o.planExplanation(ctx, record)
	case audit.AssignAction:
		return o.planAssignment(ctx, record, request.Agent)
	case audit.PauseAction:
		if !o.toolExists(record.Target) {
			return plan{}, invalidActionf("the configuration has no tool %.80q", record.Target)
		}
		return o.planRestriction(ctx, audit.PauseAction, "Stop selling the tool "+record.Target), nil
	case audit.ResumeAction:
		return o.planRestriction(ctx, audit.PauseAction, "Sell the tool "+record.Target+" again"), nil
	case audit.CreditAction:
		return o.planIdempotent(ctx, record, func() (plan, error) { return o.planCredit(ctx, audit.AgentID(record.Target), request.Amount) })
	case audit.BlockAction, audit.UnblockAction, audit.SweepAction:
		return o.planWalletAction(ctx, record, request.Amount)
	}
	return plan{}, invalidActionf("there is no action %.40q", request.Kind)
}

func (o *Operator) planWalletAction(ctx context.Context, record *audit.Action, amount usdc.Amount) (plan, error) {
	wallet, err := usdc.ParseAddress(record.Target)
	if err != nil {
		return plan{}, invalidActionf("the target wallet: %v", err)
	}
	record.Target = wallet.Hex()
	switch record.Kind {
	case audit.BlockAction:
		return o.planRestriction(ctx, audit.BlockAction, "Refuse new payments from "+record.Target), nil
	case audit.UnblockAction:
		return o.planRestriction(ctx, audit.BlockAction, "Take payments from "+record.Target+" again"), nil
	default:
		return o.planIdempotent(ctx, record, func() (plan, error) { return o.planSweep(ctx, wallet, amount, record.IdempotencyKey) })
	}
}

// planIdempotent calls buildPlan unless record has been executed. It is for actions whose repetition no other state would reveal.
func (o *Operator) planIdempotent(ctx context.Context, record *audit.Action, buildPlan func() (plan, error)) (plan, error) {
	record.IdempotencyKey = hashAction(record)
	exists, err := o.actions.ActionExists(ctx, record.IdempotencyKey)
	if err != nil {
		return plan{}, err
	}
	if exists {
		return newNoopPlan("A %s to %s with this reason has been made. Give another reason for another one", record.Kind, record.Target)
	}
	return buildPlan()
}

// planRestriction adds a restriction if the action's kind is restrictionKind, and otherwise removes it.
func (o *Operator) planRestriction(ctx context.Context, restrictionKind audit.ActionKind, summary string) plan {
	return plan{summary: summary, commit: func(action audit.Action) (applied bool, err error) {
		if action.Kind == restrictionKind {
			applied, err = o.actions.AddRestriction(ctx, action)
		} else {
			applied, err = o.actions.RemoveRestriction(ctx, action, restrictionKind)
		}
		// After an error, Restrictions.Run refreshes this replica's cache, as it does on the others.
		_ = o.restrictions.Refresh(ctx)
		return applied, err
	}}
}

// hashAction returns the idempotency key of a credit or sweep. It is also the sweep's nonce on chain, so its format is fixed.
func hashAction(action *audit.Action) common.Hash {
	return crypto.Keccak256Hash([]byte(string(action.Kind) + "\n" + action.Target + "\n" + action.Reason))
}
