package payment

import (
	"context"
	"errors"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// Status is what anyone who knows a payment's id may learn of it.
type Status struct {
	ID                audit.PaymentID `json:"payment_id"`
	State             audit.State     `json:"status"`
	Kind              audit.Kind      `json:"kind"`
	Tool              string          `json:"tool"`
	Payer             string          `json:"payer"`
	Amount            usdc.Amount     `json:"amount"`
	Transaction       *common.Hash    `json:"transaction"`
	RefundTransaction *common.Hash    `json:"refund_transaction"`
	// Cause says why the payment failed or is refunded, and RefundBlockedBy why the refund cannot go out.
	Cause           string `json:"cause,omitempty"`
	RefundBlockedBy string `json:"refund_blocked_by,omitempty"`
}

// LoadStatus returns the status of a payment, or audit.ErrNotFound.
func (p *Processor) LoadStatus(ctx context.Context, id audit.PaymentID) (Status, error) {
	stored, err := p.store.GetPayment(ctx, id)
	if err != nil {
		return Status{}, WrapStoreError(err)
	}
	payment := p.waitForDeliveryCommit(ctx, &stored)
	status := Status{
		ID: payment.ID, State: payment.State, Tool: payment.Tool, Kind: payment.Kind,
		Payer: payment.PayerName(), Amount: payment.Value, Cause: payment.FailureMessage,
	}
	if tx := getTransactionHash(payment); tx != (common.Hash{}) {
		status.Transaction = &tx
	}
	switch refund, err := p.store.GetRefund(ctx, id); {
	case errors.Is(err, audit.ErrNotFound):
	case err != nil:
		return Status{}, NewDatabaseError(err)
	case refund.Kind == audit.KindCredit:
	case refund.State == audit.Settled:
		status.RefundTransaction = &refund.Inclusion.Tx
		// A call with a goodwill refund stays delivered.
		if refund.Kind == audit.KindRefund {
			status.State = audit.Refunded
		}
	default:
		status.RefundBlockedBy = refund.FailureMessage
	}
	return status, nil
}
