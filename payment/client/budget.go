package client

import (
	"fmt"
	"sync"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Budget limits the total amount signed. It is safe for concurrent use, and transports may share one.
//
// A signature counts from its creation, and is released automatically only if it was never sent. A server that has
// received it can still submit it, so a reported rejection, void or refund does not release it.
type Budget struct {
	mu        sync.Mutex
	remaining usdc.Amount
}

// NewBudget returns a budget that allows total to be signed.
func NewBudget(total usdc.Amount) *Budget { return &Budget{remaining: total} }

// Left returns the amount that can still be signed.
func (b *Budget) Left() usdc.Amount {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.remaining
}

func (b *Budget) reserve(price usdc.Amount) error {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if price > b.remaining {
		return &BudgetError{Price: price, Left: b.remaining}
	}
	b.remaining -= price
	return nil
}

// Release returns price to the budget. Call it at most once for a payment, and only after the chain shows
// that the payment was refunded or expired unused.
func (b *Budget) Release(price usdc.Amount) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.remaining += price
}

// BudgetError reports that Price exceeds the remaining budget. Nothing was signed.
type BudgetError struct {
	Price, Left usdc.Amount
}

func (e *BudgetError) Error() string {
	return fmt.Sprintf("the price of %s USDC is above the %s left of the budget", e.Price, e.Left)
}
