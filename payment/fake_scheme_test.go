package payment

import (
	"context"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
)

// fakeCredential is the row that it claims. It is always valid.
type fakeCredential audit.Payment

func (c fakeCredential) Scheme() SchemeName                  { return getSchemeName((*audit.Payment)(&c)) }
func (c fakeCredential) BuildClaim() audit.Payment           { return audit.Payment(c) }
func (fakeCredential) Authenticate(context.Context) error    { return nil }
func (fakeCredential) Validate(context.Context) error        { return nil }
func (fakeCredential) ProvePossession(context.Context) error { return nil }

type fakeScheme struct{ isDebit bool }

func (fakeScheme) CheckQuote(Quote) error { return nil }

func (s fakeScheme) SelectFlow(requested Flow) Flow {
	if s.isDebit {
		return FlowDebit
	}
	return requested
}

func (fakeScheme) Identify(_ context.Context, credential Credential, _ Quote) (Authorization, error) {
	return credential.(fakeCredential), nil
}

func (fakeScheme) BuildSettlement(payment *audit.Payment) (contracts.SignedAuthorization, error) {
	return contracts.SignedAuthorization{Authorization: payment.Authorization}, nil
}
