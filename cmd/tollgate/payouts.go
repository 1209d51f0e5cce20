package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/contracts/usdc"
)

type payoutsCommand struct {
	configFlag
	Seller *common.Address `placeholder:"ADDRESS" help:"Pay only this seller."`
	DryRun bool            `help:"Show what would be paid, and pay nothing."`
	JSON   bool            `name:"json" help:"Print the payouts as JSON."`
}

type payoutLine struct {
	Seller    string          `json:"seller"`
	Amount    usdc.Amount     `json:"amount"`
	PaymentID audit.PaymentID `json:"payment_id,omitzero"`
}

func (c *payoutsCommand) Run(ctx context.Context) error {
	stores, options, err := c.openDatabaseAndChain(ctx)
	if err != nil {
		return err
	}
	defer stores.Close()
	lines, err := c.createPayouts(ctx, stores, options)
	if c.JSON {
		return errors.Join(err, printJSON(lines))
	}
	for _, line := range lines {
		if c.DryRun {
			fmt.Printf("Would pay %s USDC to %s\n", line.Amount, line.Seller)
		} else {
			fmt.Printf("Paying %s USDC to %s as %s, which a running gateway sends\n", line.Amount, line.Seller, line.PaymentID)
		}
	}
	if len(lines) == 0 && err == nil {
		fmt.Println("Nothing is payable.")
	}
	return err
}

func (c *payoutsCommand) createPayouts(ctx context.Context, stores *app.Stores, options *app.Options) ([]payoutLine, error) {
	lines := []payoutLine{}
	if c.DryRun {
		sellers, err := stores.Accounts.ListSellers(ctx, c.Seller)
		for _, seller := range sellers {
			if seller.Payable > 0 {
				lines = append(lines, payoutLine{Seller: seller.Address.Hex(), Amount: seller.Payable})
			}
		}
		return lines, err
	}
	services, err := stores.NewServices(ctx, options)
	if err != nil {
		return lines, err
	}
	payouts, err := services.Treasury.PayOut(ctx, 0, c.Seller)
	for _, p := range payouts {
		lines = append(lines, payoutLine{p.To.Hex(), p.Value, p.ID})
	}
	return lines, err
}
