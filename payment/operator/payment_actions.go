package operator

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
)

// planPaymentAction plans a retry, write-off or goodwill refund. Its target is the id of a payment or of its refund.
func (o *Operator) planPaymentAction(ctx context.Context, record *audit.Action) (plan, error) {
	p, err := o.loadTargetPayment(ctx, record)
	if err != nil {
		return plan{}, err
	}
	id := p.ID
	if !p.RefundOf.IsZero() {
		record.Target = p.RefundOf.String()
	}
	refund, err := o.payments.GetRefund(ctx, id)
	hasRefund := err == nil
	switch {
	case !hasRefund && !errors.Is(err, audit.ErrNotFound):
		return plan{}, err
	case record.Kind == audit.GoodwillAction && hasRefund:
		return newNoopPlan("%s has a refund already, %s", id, refund.ID)
	case record.Kind == audit.GoodwillAction:
		return o.planGoodwill(ctx, &p)
	case hasRefund:
		p = refund
	case p.State == audit.RefundPending:
		return plan{}, invalidActionf("%s is not confirmed yet, and its refund is created automatically once it is", id)
	}
	switch {
	case !p.Kind.IsOutbound():
		return plan{}, invalidActionf("%s is %s, and has no outbound transfer", id, p.State)
	case p.State != audit.Authorized:
		return newNoopPlan("The %s is %s already", p.Kind, p.State)
	case record.Kind == audit.RetryAction:
		return plan{summary: fmt.Sprintf("Try the %s of %s USDC to %s again now", p.Kind, p.Value, p.To), paymentID: p.ID,
			commit: func(action audit.Action) (bool, error) { return o.transfers.RetryTransfer(ctx, action, p.ID) }}, nil
	case p.WriteOffRequested:
		return newNoopPlan("The %s is being written off already", p.Kind)
	case !p.IsBlocked():
		return plan{}, invalidActionf("only a blocked transfer can be written off, and this %s is not blocked", p.Kind)
	}
	expiry := time.Unix(int64(p.ValidBefore), 0).UTC().Format(time.RFC3339)
	return plan{summary: fmt.Sprintf("Stop sending the %s of %s USDC to %s, and write it off once its signature has expired, at %s", p.Kind, p.Value, p.To, expiry),
		paymentID: p.ID, commit: func(action audit.Action) (bool, error) { return o.transfers.RequestWriteOff(ctx, action, p.ID) }}, nil
}

// planGoodwill leaves the call delivered and the seller's share earned. The refund is the operator's own cost.
func (o *Operator) planGoodwill(ctx context.Context, call *audit.Payment) (plan, error) {
	if call.State != audit.Delivered || call.Kind == audit.KindDeposit || !call.Inclusion.Confirmed {
		return plan{}, invalidActionf("only a delivered and confirmed call can have a goodwill refund, and this %s is %s", call.Kind, call.State)
	}
	summary := fmt.Sprintf("Refund %s USDC to %s, at our own cost", call.Value, call.PayerName())
	if call.Kind == audit.KindPrepaid {
		credit := &audit.Payment{
			ID: audit.NewPaymentID(), Network: call.Network, Kind: audit.KindGoodwill, Account: call.Account, Value: call.Value,
			RefundOf: call.ID, Tool: call.Tool, LastUnusedBlock: call.Inclusion.Block,
		}
		return plan{summary: summary, paymentID: credit.ID,
			commit: func(action audit.Action) (bool, error) { return o.transfers.CreditAccount(ctx, action, credit) }}, nil
	}
	// It has the nonce of an ordinary refund, so the token rejects a second refund of either kind.
	refund, err := o.treasury.BuildTransfer(audit.KindGoodwill, audit.Goodwill,
		usdc.Authorization{To: call.From, Value: call.Value, Nonce: payment.RefundNonce(call.Authorization)})
	if err != nil {
		return plan{}, err
	}
	refund.RefundOf, refund.Tool, refund.LastUnusedBlock = call.ID, call.Tool, call.Inclusion.Block
	isOnChain, _, err := o.treasury.IsTransferOnChain(ctx, refund, call.Inclusion.Block)
	if err != nil {
		return plan{}, err
	}
	if isOnChain {
		return newNoopPlan("A refund of %s is on chain already", call.ID)
	}
	return plan{summary: summary, paymentID: refund.ID,
		commit: func(action audit.Action) (bool, error) {
			return o.transfers.CreateOperatorTransfer(ctx, action, &refund, 0)
		}}, nil
}

// loadTargetPayment reads the payment whose id is record's target, and normalizes that target.
func (o *Operator) loadTargetPayment(ctx context.Context, record *audit.Action) (audit.Payment, error) {
	id, err := audit.ParsePaymentID(strings.ToLower(record.Target))
	if err != nil {
		return audit.Payment{}, invalidActionf("%v", err)
	}
	record.Target = id.String()
	p, err := o.payments.GetPayment(ctx, id)
	if errors.Is(err, audit.ErrNotFound) {
		return p, invalidActionf("there is no payment %s", id)
	}
	return p, err
}
