package payment

import (
	"context"
	"errors"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
)

// SchemeName identifies a way to pay.
type SchemeName string

// The schemes.
const (
	SchemeExact   SchemeName = "exact"
	SchemePrepaid SchemeName = "prepaid"
)

// getSchemeName returns the scheme of a stored payment. Outbound transfers are exact payments that the treasury signs.
func getSchemeName(payment *audit.Payment) SchemeName {
	if payment.Kind == audit.KindPrepaid {
		return SchemePrepaid
	}
	return SchemeExact
}

// Flow is the order of a payment's settlement and its tool's run.
type Flow int

const (
	// FlowUpfront settles, then runs. A failed run is refunded.
	FlowUpfront Flow = iota
	// FlowAuthorization simulates, runs, then settles before any output is sent. A failed run is voided.
	FlowAuthorization
	// FlowDebit settles in the commit of the claim, then runs. A failed run is credited back.
	FlowDebit
)

// Credential is a payment as a protocol has decoded it. Each scheme defines its own type.
type Credential interface {
	Scheme() SchemeName
}

// Scheme decides what a credential authorizes, and how that is verified and settled. It writes nothing to Postgres.
type Scheme interface {
	// CheckQuote returns an *UnavailableError if no payment for quote can be taken now. It does no I/O.
	CheckQuote(quote Quote) error
	// SelectFlow returns the flow of a payment for a tool that is configured with the requested flow.
	SelectFlow(requested Flow) Flow
	// Identify finds the payer that credential names. An error ends the request without a search for an earlier claim.
	Identify(ctx context.Context, credential Credential, quote Quote) (Authorization, error)
	// BuildSettlement returns the transfer that settles a stored payment.
	BuildSettlement(payment *audit.Payment) (contracts.SignedAuthorization, error)
}

// Authorization is one request's credential under verification. It is not safe for concurrent use.
type Authorization interface {
	// BuildClaim returns the fields of the payment's row that the scheme determines. Nothing in them is verified.
	BuildClaim() audit.Payment
	// Authenticate checks only that the payer made the credential, since a retry outlives its quote.
	// An *x402.RejectedError means that the credential has no claim. Any other error ends the request.
	Authenticate(ctx context.Context) error
	// Validate checks all that can be known before the claim, and consumes nothing.
	Validate(ctx context.Context) error
	// ProvePossession returns ErrMayBePublic if anyone could have copied the credential from the chain.
	ProvePossession(ctx context.Context) error
}

// ErrMayBePublic means that a credential does not prove that the request comes from its payer.
var ErrMayBePublic = errors.New("the authorization is used, expired or for another recipient")
