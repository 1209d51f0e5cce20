package audit

import (
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// PaymentView is the part of a payment that operators see. It omits the memo,
// the idempotency key and the signature, with which anyone could fetch the caller's result.
type PaymentView struct {
	ID     PaymentID   `json:"payment_id"`
	Kind   Kind        `json:"kind"`
	State  State       `json:"status"`
	Tool   string      `json:"tool,omitempty"`
	Amount usdc.Amount `json:"amount"`
	// Payer is a wallet, or an agent's id.
	Payer       string         `json:"payer"`
	Payee       common.Address `json:"payee,omitzero"`
	Account     Account        `json:"account,omitempty"`
	Seller      common.Address `json:"seller,omitzero"`
	SellerShare usdc.Amount    `json:"seller_share,omitzero"`
	RefundOf    PaymentID      `json:"refund_of,omitzero"`
	Transaction common.Hash    `json:"transaction,omitzero"`
	Block       uint64         `json:"block,omitzero"`
	Confirmed   bool           `json:"confirmed"`
	Reason      string         `json:"reason,omitempty"`
	Cause       string         `json:"cause,omitempty"`
	WritingOff  bool           `json:"write_off_requested,omitempty"`
	CreatedAt   time.Time      `json:"created_at"`
	SettledAt   time.Time      `json:"settled_at,omitzero"`
	DeliveredAt time.Time      `json:"delivered_at,omitzero"`
}

// View returns the payment's PaymentView.
func (p *Payment) View() PaymentView {
	view := PaymentView{
		ID: p.ID, Kind: p.Kind, State: p.State, Tool: p.Tool, Amount: p.Value, Payer: p.PayerName(), Payee: p.To, Account: p.Account,
		Seller: p.Share.Seller, SellerShare: p.Share.Amount, RefundOf: p.RefundOf,
		Transaction: p.Inclusion.Tx, Block: p.Inclusion.Block, Confirmed: p.Inclusion.Confirmed,
		Cause: p.FailureMessage, WritingOff: p.WriteOffRequested, CreatedAt: p.CreatedAt.UTC(),
	}
	// TransferBlocked is not among the documented reasons. Cause describes it.
	if p.FailureCode != TransferBlocked {
		view.Reason = string(p.FailureCode)
	}
	if p.SettledAt != nil {
		view.SettledAt = p.SettledAt.UTC()
	}
	if p.DeliveredAt != nil {
		view.DeliveredAt = p.DeliveredAt.UTC()
	}
	return view
}
