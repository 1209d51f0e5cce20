package httpapi

import (
	"context"
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/protocol"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/membudget"
)

// PaymentReader reads the status and the stored result of a payment.
type PaymentReader interface {
	LoadStatus(ctx context.Context, id audit.PaymentID) (payment.Status, error)
	CollectResult(ctx context.Context, id audit.PaymentID, payer payment.Payer, operation payment.Operation) (*payment.ChargeResult, error)
}

var errPaymentNotFound = newAPIError(http.StatusNotFound, "Payment not found")

// paymentHandler serves /v1/payments.
type paymentHandler struct {
	payments      PaymentReader
	authenticator *authenticator
}

func (h paymentHandler) getStatus(c echo.Context) error {
	id, err := audit.ParsePaymentID(c.Param("id"))
	if err != nil {
		return errPaymentNotFound
	}
	status, err := h.payments.LoadStatus(c.Request().Context(), id)
	if errors.Is(err, audit.ErrNotFound) {
		return errPaymentNotFound
	} else if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, status)
}

// getResult returns a stored result to its payer, who sends an API key or signs in.
func (h paymentHandler) getResult(c echo.Context) error {
	ctx := c.Request().Context()
	id, err := audit.ParsePaymentID(c.Param("id"))
	if err != nil {
		return errPaymentNotFound
	}
	var payer payment.Payer
	if hasAPIKey(c) {
		payer.APIKey, err = h.authenticator.authenticateKey(c)
	} else {
		payer.Wallet, err = h.authenticator.authenticateWallet(c)
	}
	if err != nil {
		return err
	}
	charge, err := h.payments.CollectResult(ctx, id, payer, payment.Operation{ReserveMemory: membudget.ReserveResult})
	if errors.Is(err, audit.ErrNotFound) {
		return errPaymentNotFound
	} else if err != nil {
		return err
	}
	expectDelivery(ctx, charge)
	if err := setPaymentHeaders(c, protocol.Payment{}, &charge.Payment); err != nil {
		return err
	}
	if err := gateway.NewPaidResponse(charge).CheckRun(tools.Name(charge.Payment.Tool)); err != nil {
		return err
	}
	return writeRawOutput(c, charge.Result)
}
