// Package exact is x402's exact scheme on an EVM network: an EIP-3009 authorization for exactly the price.
package exact

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/x402"
)

// Credential is a decoded x402 payment of either version.
type Credential struct{ *x402.Payment }

// Scheme implements payment.Credential.
func (Credential) Scheme() payment.SchemeName { return payment.SchemeExact }

// Chain is what the scheme reads from its network's back end.
type Chain interface {
	// CheckReady returns why no payment could settle now, in words that a caller may see. It does no I/O.
	CheckReady() error
	// Now returns a time that is no later than that of the next block.
	Now() usdc.UnixTime
	IsNonceUsed(ctx context.Context, authorization usdc.Authorization) (block uint64, used bool, err error)
}

// Signatures verifies and unwraps payers' signatures.
type Signatures interface {
	Verify(ctx context.Context, check evm.SignatureCheck) error
	BuildTransfer(authorization usdc.Authorization, signature []byte) (contracts.SignedAuthorization, error)
}

// Quotes finds the price of a challenge.
type Quotes interface {
	TTL() time.Duration
	FindQuotedPrice(ctx context.Context, memo x402.Memo, subject string) (usdc.Amount, error)
}

// Config holds a Scheme's dependencies.
type Config struct {
	NetworkID  audit.NetworkID
	Network    usdc.Network
	PayTo      common.Address
	Chain      Chain
	Signatures Signatures
	Quotes     Quotes
	// CheckGasCost returns an error if a payment for the quote is not worth its gas. It does no I/O.
	CheckGasCost    func(payment.Quote) error
	IsWalletBlocked func(common.Address) bool
	// RequireMemo rejects x402 v1, which cannot carry a memo.
	RequireMemo bool
}

// Scheme implements payment.Scheme for one network.
type Scheme struct {
	config Config
	domain usdc.Domain
	// asset and payTo are formatted once, since every challenge needs them.
	asset, payTo string
}

// New returns the scheme for config.Network.
func New(config Config) *Scheme {
	return &Scheme{config: config, domain: config.Network.Domain(), asset: config.Network.Token.Hex(), payTo: config.PayTo.Hex()}
}

// BuildRequirements returns the scheme's entry in the accepts of a challenge. memo is empty in a listing.
func (s *Scheme) BuildRequirements(quote payment.Quote, memo x402.Memo) x402.PaymentRequirements {
	network, flow, validity := &s.config.Network, x402.FlowUpfront, s.config.Quotes.TTL()
	if quote.Flow == payment.FlowAuthorization {
		// A client signs for this long, and its signature must outlive the run.
		flow, validity = x402.FlowAuthorization, validity+quote.RunTimeout
	}
	return x402.PaymentRequirements{
		Scheme: x402.SchemeExact, Network: network.ChainID.CAIP2(), Amount: quote.Price.Units(), Asset: s.asset, PayTo: s.payTo,
		MaxTimeoutSeconds: int(validity.Seconds()),
		Extra:             x402.Extra{Name: network.TokenName, Version: network.TokenVersion, Memo: memo, PaymentFlow: flow},
	}
}

// CheckReady returns a *payment.UnavailableError if no payment of any price could settle now. It does no I/O.
func (s *Scheme) CheckReady() error {
	if err := s.config.Chain.CheckReady(); err != nil {
		return &payment.UnavailableError{Message: err.Error()}
	}
	return nil
}

// CheckQuote implements payment.Scheme.
func (s *Scheme) CheckQuote(quote payment.Quote) error {
	if err := s.CheckReady(); err != nil {
		return err
	}
	return s.config.CheckGasCost(quote)
}

// SelectFlow implements payment.Scheme. An exact payment can settle before or after its run.
func (s *Scheme) SelectFlow(requested payment.Flow) payment.Flow { return requested }

// Identify implements payment.Scheme for a Credential. It does no I/O.
func (s *Scheme) Identify(_ context.Context, credential payment.Credential, quote payment.Quote) (payment.Authorization, error) {
	return &authorization{Config: &s.config, domain: s.domain, presented: credential.(Credential).Payment, quote: quote}, nil
}

// BuildSettlement implements payment.Scheme.
func (s *Scheme) BuildSettlement(stored *audit.Payment) (contracts.SignedAuthorization, error) {
	return s.config.Signatures.BuildTransfer(stored.Authorization, stored.Signature)
}
