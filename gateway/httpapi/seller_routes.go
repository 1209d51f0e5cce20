package httpapi

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/accounts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
)

// sellerHandler serves /v1/sellers.
type sellerHandler struct {
	accounts      *accounts.Store
	authenticator *authenticator
}

type earning struct {
	Tool   string      `json:"tool"`
	Calls  int64       `json:"calls"`
	Earned usdc.Amount `json:"earned"`
}

// getSeller serves any wallet that signs in. A wallet without sales gets zero totals.
func (h sellerHandler) getSeller(c echo.Context) error {
	wallet, err := h.authenticator.authenticateWallet(c)
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	sellers, sellersErr := h.accounts.ListSellers(ctx, &wallet)
	usage, usageErr := h.accounts.ListUsage(ctx, audit.SellerAccount(wallet))
	payouts, payoutsErr := h.accounts.ListPayouts(ctx, wallet)
	if err := errors.Join(sellersErr, usageErr, payoutsErr); err != nil {
		return payment.WrapStoreError(err)
	}
	body := struct {
		Address  string         `json:"address"`
		Balance  usdc.Amount    `json:"balance"`
		Payable  usdc.Amount    `json:"payable"`
		Earned   usdc.Amount    `json:"total_earned"`
		Earnings []earning      `json:"earnings"`
		Payouts  []audit.Payout `json:"payouts"`
	}{Address: wallet.Hex(), Earnings: []earning{}, Payouts: payouts}
	if len(sellers) > 0 {
		body.Balance, body.Payable = sellers[0].Balance, sellers[0].Payable
	}
	for _, toolUsage := range usage {
		body.Earned += toolUsage.Total
		body.Earnings = append(body.Earnings, earning{toolUsage.Operation, toolUsage.Count, toolUsage.Total})
	}
	return c.JSON(http.StatusOK, body)
}
