package gateway

import (
	"cmp"
	"context"
	"errors"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// OfferedScheme is a scheme that has an entry in the accepts of a challenge. None of its methods does I/O.
type OfferedScheme interface {
	// CheckReady returns an error if the scheme can take no payment now, and CheckQuote if it can take none for quote.
	CheckReady() error
	CheckQuote(quote payment.Quote) error
	BuildRequirements(quote payment.Quote, memo x402.Memo) x402.PaymentRequirements
}

// Quoter stores the quote of each challenge under a memo.
type Quoter interface {
	CheckReady() error
	IssueChallenge(ctx context.Context, quote payment.Quote) (x402.Memo, error)
}

// PaymentRequiredError is a fresh challenge, with the reason why the request needs one.
type PaymentRequiredError struct {
	// Tool is nil for a deposit.
	Tool      *tools.Tool
	Accepts   []x402.PaymentRequirements
	Rejection *x402.RejectedError
	// PaymentState is set if the request's payment was used earlier, or failed to settle. PaymentID is set in the second case only.
	PaymentState audit.State
	PaymentID    audit.PaymentID
}

func (e *PaymentRequiredError) Error() string { return e.Rejection.Error() }

// NewQuote returns the current terms of tool, or the zero Quote if tool is nil.
func NewQuote(tool *tools.Tool) payment.Quote {
	if tool == nil {
		return payment.Quote{}
	}
	quote := payment.Quote{Subject: string(tool.Name), Price: tool.Price, RunTimeout: tool.Timeout}
	if tool.PaymentFlow == tools.FlowAuthorization {
		quote.Flow = payment.FlowAuthorization
	}
	if tool.Seller != nil {
		quote.Seller, quote.SellerFraction = tool.Seller.Address, tool.Seller.Share
	}
	return quote
}

// Challenger issues challenges for the offered schemes.
type Challenger struct {
	quoter  Quoter
	schemes []OfferedScheme
}

// NewChallenger returns a Challenger that offers schemes in the given order.
func NewChallenger(quoter Quoter, schemes ...OfferedScheme) *Challenger {
	return &Challenger{quoter: quoter, schemes: schemes}
}

// ListRequirements returns the accepts of a challenge for quote. memo is empty in a listing.
func (c *Challenger) ListRequirements(quote payment.Quote, memo x402.Memo) []x402.PaymentRequirements {
	accepts := make([]x402.PaymentRequirements, len(c.schemes))
	for index, scheme := range c.schemes {
		accepts[index] = scheme.BuildRequirements(quote, memo)
	}
	return accepts
}

func (c *Challenger) checkReady() error {
	return cmp.Or(c.quoter.CheckReady(), c.checkAnyScheme(OfferedScheme.CheckReady))
}

// checkQuote returns an error if no offered scheme can take a payment for quote, so that nobody is asked to sign one.
func (c *Challenger) checkQuote(quote payment.Quote) error {
	return c.checkAnyScheme(func(scheme OfferedScheme) error { return scheme.CheckQuote(quote) })
}

// checkAnyScheme returns nil if check passes for some scheme, and otherwise the first scheme's error.
func (c *Challenger) checkAnyScheme(check func(OfferedScheme) error) (firstErr error) {
	for _, scheme := range c.schemes {
		err := check(scheme)
		if err == nil {
			return nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return firstErr
}

// challengeIfRejected returns a *PaymentRequiredError if cause lets the client pay again, and otherwise cause.
func (c *Challenger) challengeIfRejected(ctx context.Context, tool *tools.Tool, quote payment.Quote, cause error) error {
	required := describeRejection(cause)
	if required == nil {
		return cause
	}
	// The tool has been removed, so no challenge for it could be paid.
	if quote.Price == 0 {
		return ErrUnknownTool
	}
	memo, err := c.quoter.IssueChallenge(ctx, quote)
	// An insufficient balance is reported even while no challenge can be offered as an alternative.
	if hasType[*payment.InsufficientBalanceError](cause) && (err != nil || c.checkQuote(quote) != nil) {
		return cause
	}
	if err != nil {
		return err
	}
	required.Tool, required.Accepts = tool, c.ListRequirements(quote, memo)
	return required
}

// describeRejection returns the fields of a challenge that cause determines, or nil if the client must not pay again.
func describeRejection(cause error) *PaymentRequiredError {
	if replay, found := errors.AsType[*payment.ReplayError](cause); found {
		return &PaymentRequiredError{Rejection: x402.Rejectf(x402.Replay, "%v", replay), PaymentState: replay.State}
	}
	if balance, found := errors.AsType[*payment.InsufficientBalanceError](cause); found {
		return &PaymentRequiredError{Rejection: x402.Rejectf(x402.InsufficientFunds, "%v", balance)}
	}
	if failure, found := errors.AsType[*payment.SettlementError](cause); found {
		return &PaymentRequiredError{Rejection: failure.Rejection, PaymentState: failure.State, PaymentID: failure.ID}
	}
	if rejection, found := errors.AsType[*x402.RejectedError](cause); found {
		return &PaymentRequiredError{Rejection: rejection}
	}
	return nil
}
