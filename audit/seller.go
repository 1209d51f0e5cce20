package audit

import (
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Seller is a seller's balance.
type Seller struct {
	Address common.Address `json:"address"`
	Balance usdc.Amount    `json:"balance"`
	// Payable excludes the shares of unconfirmed payments, which a reorg could reverse.
	Payable usdc.Amount `json:"payable"`
	// FirstBlock is where the ledger begins, and so no later than any payout.
	FirstBlock uint64 `json:"-"`
}

// Payout is a transfer to a seller.
type Payout struct {
	ID        PaymentID   `json:"payment_id"`
	CreatedAt time.Time   `json:"created_at"`
	Amount    usdc.Amount `json:"amount"`
	State     State       `json:"status"`
	Tx        common.Hash `json:"transaction,omitzero"`
	Cause     string      `json:"cause,omitempty"`
}
