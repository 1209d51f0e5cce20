package client

import (
	"errors"
	"fmt"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// ErrNoAcceptableTerms is wrapped, with the cause, when the transport supports no entry of a challenge. Nothing was signed.
var ErrNoAcceptableTerms = errors.New("no acceptable payment terms")

// PriceError reports that the cheapest supported entry costs more than Transport.MaxPrice. Nothing was signed.
type PriceError struct {
	Price, Max usdc.Amount
}

func (e *PriceError) Error() string {
	return fmt.Sprintf("the price of %s USDC is above the cap of %s", e.Price, e.Max)
}

// UnknownOutcomeError reports that the retries ended for a payment that may have settled.
// The transport resumes the payment if an identical request follows within ResumeWindow. Any other client
// resumes it by sending the same request with Payment and IdempotencyKey.
type UnknownOutcomeError struct {
	Payment        Payment
	IdempotencyKey string
	// PaymentID and Transaction are set if the server reported them.
	PaymentID   string
	Transaction string
	// Err is the last failure. It wraps the context's error if the context ended the retries.
	Err error
}

func (e *UnknownOutcomeError) Error() string {
	name := "nonce " + e.Payment.Authorization.Nonce.String()
	if e.PaymentID != "" {
		name = fmt.Sprintf("id %.80q", e.PaymentID)
	}
	return fmt.Sprintf("the payment of %s USDC (%s) may have settled, but no result was received: %v", e.Payment.Amount, name, e.Err)
}

func (e *UnknownOutcomeError) Unwrap() error { return e.Err }
