package httpapi

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/discovery"
	"github.com/tollgate/tollgate/gateway/protocol"
	"github.com/tollgate/tollgate/payment/x402"
)

func decodePayment(c echo.Context, protocols *protocol.Set) (protocol.Payment, error) {
	return protocols.DecodePayment(protocol.Message{Header: c.Request().Header})
}

// setPaymentHeaders sets the id of paid, and its receipt if the request's protocol has one.
func setPaymentHeaders(c echo.Context, offered protocol.Payment, paid *audit.Payment) error {
	header := c.Response().Header()
	header.Set(x402.HeaderPaymentID, paid.ID.String())
	header.Set(echo.HeaderCacheControl, "private")
	return offered.EncodeReceipt(protocol.Message{Header: header}, paid)
}

// setErrorReceipt sets the receipt of a pending or failed settlement, if cause reports one. It returns cause.
func setErrorReceipt(c echo.Context, offered protocol.Payment, cause error) error {
	if err := offered.EncodeErrorReceipt(protocol.Message{Header: c.Response().Header()}, cause); err != nil {
		return errors.Join(cause, err)
	}
	return cause
}

// challengeWriter is the error handler that writes a 402. It passes any other error to next.
type challengeWriter struct {
	protocols *protocol.Set
	urls      urlBuilder
	next      echo.HTTPErrorHandler
}

func (w challengeWriter) writeError(err error, c echo.Context) {
	if required, found := errors.AsType[*gateway.PaymentRequiredError](err); found && !c.Response().Committed {
		err = w.writeChallenge(c, required)
	}
	if err != nil {
		w.next(err, c)
	}
}

func (w challengeWriter) writeChallenge(c echo.Context, required *gateway.PaymentRequiredError) error {
	challenge := protocol.Challenge{PaymentRequiredError: required, URL: w.urls.getResourceURL(c.Request()), Route: discovery.ByPath}
	if c.Param("name") == "" {
		challenge.Route = discovery.ByBody
	}
	response := protocol.Message{Header: c.Response().Header()}
	err := w.protocols.EncodeChallenge(&response, challenge)
	if errors.Is(err, protocol.ErrChallengeTooLarge) {
		return newAPIError(http.StatusRequestHeaderFieldsTooLarge, "The Host header is too long to fit in a challenge")
	} else if err != nil {
		return err
	}
	if !required.PaymentID.IsZero() {
		response.Header.Set(x402.HeaderPaymentID, required.PaymentID.String())
	}
	// Without a length, net/http would send a body of this size in chunks.
	response.Header.Set(echo.HeaderContentLength, strconv.Itoa(len(response.Body)))
	return c.JSONBlob(http.StatusPaymentRequired, response.Body)
}
