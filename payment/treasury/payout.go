package treasury

import (
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// PayOut creates a transfer of the payable amount of each seller, or of onlySeller, that is at least threshold.
// It returns the transfers, which recovery then sends. An error for one seller does not stop the others.
func (t *Treasury) PayOut(ctx context.Context, threshold usdc.Amount, onlySeller *common.Address) ([]audit.Payment, error) {
	sellers, err := t.accounts.ListSellers(ctx, onlySeller)
	if err != nil {
		return nil, err
	}
	threshold = max(threshold, 1)
	var payouts []audit.Payment
	var errs []error
	for _, seller := range sellers {
		if seller.Payable < threshold {
			continue
		}
		created, err := t.createPayout(ctx, seller, threshold)
		if err != nil {
			errs = append(errs, fmt.Errorf("pay %s: %w", seller.Address, err))
		}
		payouts = append(payouts, created...)
	}
	for _, p := range payouts {
		t.log.InfoContext(ctx, "payout", "payment_id", p.ID, "seller", p.To, "amount", p.Value)
	}
	return payouts, errors.Join(errs...)
}

func (t *Treasury) createPayout(ctx context.Context, seller audit.Seller, threshold usdc.Amount) ([]audit.Payment, error) {
	return t.createOutboundTransfers(ctx, newPayoutSource(seller), func(destinations []audit.Destination) (outboundPlan, error) {
		// The amount is read after the sequence number, so that a payout in between makes this one fail with ErrSequenceTaken.
		current, err := t.accounts.ListSellers(ctx, &seller.Address)
		if err != nil || current[0].Payable < threshold {
			return outboundPlan{}, err
		}
		return outboundPlan{allocations: []allocation{{destinations[0], current[0].Payable}}}, nil
	})
}
