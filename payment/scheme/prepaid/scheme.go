// Package prepaid is the scheme that pays for a call from the balance of an API key's agent.
package prepaid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
)

// Credential is the secret of an API key.
type Credential struct{ Secret string }

// Scheme implements payment.Credential.
func (Credential) Scheme() payment.SchemeName { return payment.SchemePrepaid }

// ErrToolNotAllowed means that the tool is not among the API key's allowed_tools.
var ErrToolNotAllowed = errors.New("this key may not call this tool")

// APIKeys finds the key of a secret, or returns payment.ErrInvalidAPIKey.
type APIKeys interface {
	Authenticate(ctx context.Context, secret string) (*audit.APIKey, error)
	// AuthenticateForDebit may return a key that has been revoked. The debit checks the key again.
	AuthenticateForDebit(ctx context.Context, secret string) (*audit.APIKey, error)
}

// Scheme implements payment.Scheme.
type Scheme struct{ keys APIKeys }

// New returns the scheme.
func New(keys APIKeys) *Scheme { return &Scheme{keys: keys} }

// CheckQuote implements payment.Scheme. A debit needs neither the chain nor gas.
func (*Scheme) CheckQuote(payment.Quote) error { return nil }

// SelectFlow implements payment.Scheme.
func (*Scheme) SelectFlow(payment.Flow) payment.Flow { return payment.FlowDebit }

// Identify implements payment.Scheme for a Credential. It checks allowed_tools here, so that a key
// cannot retrieve another key's call of a tool that it may not call.
func (s *Scheme) Identify(ctx context.Context, credential payment.Credential, quote payment.Quote) (payment.Authorization, error) {
	secret := credential.(Credential).Secret
	key, err := s.keys.AuthenticateForDebit(ctx, secret)
	if err != nil {
		return nil, err
	}
	identified := &authorization{keys: s.keys, secret: secret, key: key, price: quote.Price}
	if quote.Subject != "" && key.AllowedTools != nil && !slices.Contains(key.AllowedTools, quote.Subject) {
		return nil, cmp.Or(identified.Authenticate(ctx), ErrToolNotAllowed)
	}
	return identified, nil
}

// BuildSettlement implements payment.Scheme.
func (*Scheme) BuildSettlement(stored *audit.Payment) (contracts.SignedAuthorization, error) {
	return contracts.SignedAuthorization{}, fmt.Errorf("the prepaid payment %s has no settlement on chain", stored.ID)
}

// authorization implements payment.Authorization.
type authorization struct {
	keys   APIKeys
	secret string
	key    *audit.APIKey
	price  usdc.Amount
}

func (a *authorization) BuildClaim() audit.Payment {
	return audit.Payment{
		Network: audit.PrimaryNetwork, Kind: audit.KindPrepaid, State: audit.Settled, Started: true,
		Account: a.key.Agent.Account(), APIKey: a.key.ID,
		Authorization: usdc.Authorization{From: a.key.Agent.Payer(), Value: a.price}, Inclusion: audit.Inclusion{Confirmed: true},
	}
}

func (a *authorization) Authenticate(ctx context.Context) error {
	_, err := a.keys.Authenticate(ctx, a.secret)
	return err
}

// Validate has nothing to check: the claim checks the key, its budget and the balance in the commit of the debit.
func (*authorization) Validate(context.Context) error { return nil }

// ProvePossession always succeeds, since an API key is never on chain.
func (*authorization) ProvePossession(context.Context) error { return nil }
