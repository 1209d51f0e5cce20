package exact

import (
	"context"
	"errors"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/challenge"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/x402"
)

const (
	// minValiditySeconds is the time that a payment needs to reach a block.
	minValiditySeconds = 6
	// maxValiditySeconds bounds how long recovery must watch a broadcast payment.
	maxValiditySeconds = 24 * 60 * 60
)

// ErrWalletBlocked means that the operator accepts no payments from this wallet.
var ErrWalletBlocked = errors.New("this gateway takes no payments from this wallet")

// authorization implements payment.Authorization.
type authorization struct {
	*Config
	domain    usdc.Domain
	presented *x402.Payment
	quote     payment.Quote
	// signatureErr is kept once isSignatureChecked is set, so that one request never asks the node twice.
	isSignatureChecked bool
	signatureErr       error
}

func (a *authorization) BuildClaim() audit.Payment {
	claim := audit.Payment{
		Network: a.NetworkID, Kind: audit.KindCall, State: audit.Authorized,
		Authorization: a.presented.Authorization, Signature: a.presented.Signature, IdempotencyKey: a.presented.Identifier,
	}
	if memo := string(a.presented.Accepted.Extra.Memo); challenge.IsWellFormed(memo) {
		claim.Memo = memo
	}
	return claim
}

func (a *authorization) Authenticate(ctx context.Context) error {
	if a.isSignatureChecked {
		return a.signatureErr
	}
	signed := a.presented.Authorization
	a.isSignatureChecked = true
	a.signatureErr = a.Signatures.Verify(ctx, evm.SignatureCheck{
		Signer: signed.From, Signature: a.presented.Signature, Digest: a.domain.Digest(signed),
		IsSignedByKey: func(signature []byte) bool { return a.domain.SignedByKey(signed, signature) },
		Reason:        x402.InvalidSignature, Mismatch: "the signature is not the payer's for this authorization, token and chain",
	})
	if outage, isOutage := errors.AsType[*payment.UnavailableError](a.signatureErr); isOutage {
		a.signatureErr = outage.WithClaimUnknown()
	}
	return a.signatureErr
}

func (a *authorization) Validate(ctx context.Context) error {
	if err := a.checkDestination(); err != nil {
		return err
	}
	// A valid memo sets the price. The error of an invalid one is returned last, as the least specific.
	price, memoErr := a.findQuotedPrice(ctx)
	isExact := a.presented.Authorization.Value == price && (a.presented.Version == x402.V1 || a.presented.Accepted.Amount == price.Units())
	if memoErr == nil && !isExact {
		return x402.Rejectf(x402.ValueMismatch, "the payment must be for exactly %s USDC (%s units)", price, price.Units())
	}
	if err := a.checkValidityWindow(); err != nil {
		return err
	}
	if err := a.Authenticate(ctx); err != nil {
		return err
	}
	if a.IsWalletBlocked(a.presented.Authorization.From) {
		return ErrWalletBlocked
	}
	return memoErr
}

// ProvePossession relies on the token: an authorization to this gateway that is valid and unused is in no block.
func (a *authorization) ProvePossession(ctx context.Context) error {
	signed := a.presented.Authorization
	if signed.To != a.PayTo || signed.ValidBefore <= a.Chain.Now() {
		return payment.ErrMayBePublic
	}
	_, isUsed, err := a.Chain.IsNonceUsed(ctx, signed)
	if err != nil {
		return payment.NewChainError(err).WithClaimUnknown()
	}
	if isUsed {
		return payment.ErrMayBePublic
	}
	return nil
}

func isSameAddress(text string, address common.Address) bool {
	return common.IsHexAddress(text) && common.HexToAddress(text) == address
}

func (a *authorization) checkDestination() error {
	network, accepted, isV2 := &a.Network, a.presented.Accepted, a.presented.Version == x402.V2
	if !strings.EqualFold(accepted.Network, network.Name) && accepted.Network != network.ChainID.CAIP2() {
		return x402.Rejectf(x402.InvalidNetwork, "the payment must be on %s (%s), not %.40q", network.Name, network.ChainID.CAIP2(), accepted.Network)
	}
	// v1 names no token, so a payment in another token fails as an invalid signature.
	if isV2 && !isSameAddress(accepted.Asset, network.Token) {
		return x402.Rejectf(x402.InvalidRequirements, "the asset must be USDC at %s", network.Token)
	}
	if a.presented.Authorization.To != a.PayTo || isV2 && !isSameAddress(accepted.PayTo, a.PayTo) {
		return x402.Rejectf(x402.RecipientMismatch, "the payment must go to %s", a.PayTo)
	}
	return nil
}

func (a *authorization) checkValidityWindow() error {
	switch signed, now := a.presented.Authorization, a.Chain.Now(); {
	case signed.ValidAfter >= now:
		return x402.Rejectf(x402.NotYetValid, "validAfter must be before the time now, %d", now)
	case signed.ValidBefore < now+minValiditySeconds:
		return x402.Rejectf(x402.Expired, "validBefore must be at least %d seconds after the time now, %d", minValiditySeconds, now)
	case signed.ValidBefore > now+maxValiditySeconds:
		return x402.Rejectf(x402.Expired, "validBefore must be at most a day after the time now, %d", now)
	}
	return nil
}

// findQuotedPrice returns the price under the payment's memo, or the current price for v1, which has no memo.
func (a *authorization) findQuotedPrice(ctx context.Context) (usdc.Amount, error) {
	memo, nonce, isV1 := a.presented.Accepted.Extra.Memo, a.presented.Authorization.Nonce, a.presented.Version == x402.V1
	switch {
	case x402.IsBound(nonce) && (memo == "" || nonce != memo.BoundNonce()):
		return 0, x402.Rejectf(x402.MemoMismatch, "the nonce is bound to a challenge, and must come with that challenge's memo")
	case isV1 && a.RequireMemo:
		return 0, x402.Rejectf(x402.MemoMismatch, "this gateway needs a memo, which x402 v1 cannot carry: use v2")
	case isV1:
		return a.quote.Price, nil
	case memo == "":
		return 0, x402.Rejectf(x402.MemoMismatch, "accepted.extra.memo must be the memo of the challenge")
	}
	return a.Quotes.FindQuotedPrice(ctx, memo, a.quote.Subject)
}
