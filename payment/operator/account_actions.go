package operator

import (
	"context"
	"errors"
	"fmt"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func (o *Operator) planCredit(ctx context.Context, id audit.AgentID, amount usdc.Amount) (plan, error) {
	if amount <= 0 {
		return plan{}, invalidActionf("amount must be positive for a credit")
	}
	if err := o.requireAgent(ctx, id); err != nil {
		return plan{}, err
	}
	p := &audit.Payment{ID: audit.NewPaymentID(), Network: audit.PrimaryNetwork, Account: id.Account(), Authorization: usdc.Authorization{Value: amount}}
	return plan{summary: fmt.Sprintf("Credit %s USDC to %s, at our own cost", amount, id), paymentID: p.ID,
		commit: func(action audit.Action) (bool, error) { return o.transfers.CreditAccount(ctx, action, p) }}, nil
}

// planAssignment makes an inflow, or a deposit that resync could not attribute, a deposit of agent.
func (o *Operator) planAssignment(ctx context.Context, record *audit.Action, agent audit.AgentID) (plan, error) {
	p, err := o.loadTargetPayment(ctx, record)
	if err != nil {
		return plan{}, err
	}
	if err := o.requireAgent(ctx, agent); err != nil {
		return plan{}, err
	}
	isUnassigned := p.Kind == audit.KindDeposit && p.Account == audit.HoldingAgent(p.From).Account()
	switch {
	case p.Kind == audit.KindDeposit && p.Account == agent.Account():
		return newNoopPlan("%s is a deposit of %s already", p.ID, agent)
	case p.Kind != audit.KindInflow && !isUnassigned:
		return plan{}, invalidActionf("only an inflow or an unassigned deposit can be assigned, and %s is a %s", p.ID, p.Kind)
	case isUnassigned:
		holding, err := o.accounts.GetAccountBalance(ctx, p.Account)
		if err != nil {
			return plan{}, err
		}
		if holding.Balance < p.Value {
			return plan{}, invalidActionf("%s has withdrawn this deposit: %s of its %s USDC remains", p.From, holding.Balance, p.Value)
		}
	}
	return plan{summary: fmt.Sprintf("Record the %s USDC from %s as a deposit of %s", p.Value, p.From, agent), paymentID: p.ID,
		commit: func(action audit.Action) (bool, error) {
			return o.transfers.AssignDeposit(ctx, action, &p, agent.Account())
		}}, nil
}

func (o *Operator) requireAgent(ctx context.Context, id audit.AgentID) error {
	_, err := o.accounts.GetAgent(ctx, id)
	if errors.Is(err, audit.ErrNotFound) {
		return invalidActionf("there is no agent %.80q", id)
	}
	return err
}
