package payment

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json/jsontext"
	"net/netip"
	"regexp"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
)

// Purchase is what a credential is presented for: a call of Tool, or a deposit to DepositTo.
type Purchase struct {
	Quote Quote
	// Tool is the name that the caller asked for, even if no such tool exists.
	Tool      string
	Arguments []byte
	DepositTo audit.AgentID
	// IdempotencyKey may be empty.
	IdempotencyKey string
	// ClientAddress binds an idempotency key to its sender if the credential has no memo.
	ClientAddress netip.Addr
}

// ChargeRequest is one purchase with the credential that pays for it.
type ChargeRequest struct {
	authorization Authorization
	flow          Flow
	// claim is the row that the request would become.
	claim audit.Payment
	// keyErr is set if the idempotency key cannot be used.
	keyErr error
}

// NewRequest joins credential to purchase. It verifies nothing but what the scheme needs to name the payer.
func (p *Processor) NewRequest(ctx context.Context, credential Credential, purchase Purchase) (*ChargeRequest, error) {
	scheme := p.schemes[credential.Scheme()]
	authorization, err := scheme.Identify(ctx, credential, purchase.Quote)
	if err != nil {
		return nil, err
	}
	request := &ChargeRequest{authorization: authorization, flow: scheme.SelectFlow(purchase.Quote.Flow), claim: authorization.BuildClaim()}
	claim := &request.claim
	claim.Share = purchase.Quote.GetSellerShare(claim.Value)
	if purchase.DepositTo == "" {
		claim.Tool, claim.RequestHash = purchase.Tool, hashRequest(purchase.Tool, purchase.Arguments)
	} else {
		claim.Kind, claim.Account = audit.KindDeposit, purchase.DepositTo.Account()
		claim.RequestHash = hashRequest(purchase.Quote.Subject, []byte(purchase.Quote.Price.Units()))
	}
	claim.IdempotencyKey, request.keyErr = selectIdempotencyKey(purchase.IdempotencyKey, claim.IdempotencyKey)
	// Once its signature is public, a key without a memo is honored with that signature only from the same address.
	if claim.Kind == audit.KindCall && claim.IdempotencyKey != "" && claim.Memo == "" {
		claim.ClientHash = sha256.Sum256(slices.Concat(claim.Nonce[:], purchase.ClientAddress.AsSlice()))
	}
	return request, nil
}

// Validate checks all that can be known before the payment is claimed. It consumes nothing.
func (r *ChargeRequest) Validate(ctx context.Context) error {
	if r.keyErr != nil {
		return r.keyErr
	}
	return r.authorization.Validate(ctx)
}

// Wallet returns the paying wallet, which is proven once Validate has passed. It reports false if an account pays.
func (r *ChargeRequest) Wallet() (common.Address, bool) { return r.claim.From, r.flow != FlowDebit }

var idempotencyKeyPattern = regexp.MustCompile(`^[!-~]{16,255}$`)

// CheckIdempotencyKey returns ErrInvalidIdempotencyKey unless key is empty or well formed.
func CheckIdempotencyKey(key string) error {
	if key != "" && !idempotencyKeyPattern.MatchString(key) {
		return ErrInvalidIdempotencyKey
	}
	return nil
}

// selectIdempotencyKey returns the key that came with the request, in the credential, or in both.
func selectIdempotencyKey(requestKey, credentialKey string) (string, error) {
	key := cmp.Or(requestKey, credentialKey)
	if credentialKey != "" && credentialKey != key {
		return "", ErrInvalidIdempotencyKey
	}
	if err := CheckIdempotencyKey(key); err != nil {
		return "", err
	}
	return key, nil
}

// hashRequest returns the stored hash of a call. It ignores white space between JSON tokens, and treats no body as an empty object.
func hashRequest(tool string, arguments []byte) common.Hash {
	text := jsontext.Value(slices.Clone(arguments))
	if len(bytes.TrimSpace(text)) == 0 {
		text = jsontext.Value("{}")
	}
	// Text that is not JSON is hashed unchanged.
	_ = text.Compact()
	return sha256.Sum256(append([]byte(tool+"\x00"), text...))
}
