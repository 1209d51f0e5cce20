package auth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/challenge"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/x402"
)

// SignInService issues and verifies wallet sign-ins.
type SignInService struct {
	challenges *challenge.Store
	signatures *evm.SignatureVerifier
	chainID    usdc.ChainID
}

// NewSignInService returns a service for wallets on the chain chainID.
func NewSignInService(challenges *challenge.Store, signatures *evm.SignatureVerifier, chainID usdc.ChainID) *SignInService {
	return &SignInService{challenges: challenges, signatures: signatures, chainID: chainID}
}

// SignInRequest is the single request that a sign-in authorizes.
type SignInRequest struct {
	Method string
	// URL is the public URL, without the query.
	URL   *url.URL
	Query string
	Body  []byte
}

// computeHash hashes each part separately, so that no byte can move from one part to the next.
func (r SignInRequest) computeHash() common.Hash {
	return crypto.Keccak256Hash(crypto.Keccak256([]byte(r.Method)), crypto.Keccak256([]byte(r.URL.String())),
		crypto.Keccak256([]byte(r.Query)), crypto.Keccak256(r.Body))
}

func (r SignInRequest) buildInfo(issued challenge.SignIn) x402.SignInInfo {
	return x402.SignInInfo{
		Domain: x402.SignInDomain(r.URL), URI: r.URL.String(), Version: x402.SignInVersion, Nonce: issued.Nonce,
		Statement: fmt.Sprintf("Allow one request: %s %s", r.Method, r.URL.EscapedPath()), RequestID: issued.Request.Hex(),
		IssuedAt: issued.IssuedAt.Format(time.RFC3339), ExpirationTime: issued.Expiry().Format(time.RFC3339),
	}
}

func (s *SignInService) getChain() x402.SignInChain {
	return x402.SignInChain{ChainID: s.chainID.CAIP2(), Type: x402.SignInEVM}
}

// IssueChallenge returns a challenge with which any wallet can sign in for request.
func (s *SignInService) IssueChallenge(ctx context.Context, request SignInRequest) (*x402.SignIn, error) {
	issued, err := s.challenges.IssueSignIn(ctx, request.computeHash())
	if err != nil {
		return nil, payment.NewChallengeStoreError(err)
	}
	return &x402.SignIn{Info: request.buildInfo(issued), Chains: []x402.SignInChain{s.getChain()}}, nil
}

// VerifySignIn returns the wallet that header proves, and consumes its nonce.
// An invalid header gets an *x402.RejectedError and consumes nothing.
func (s *SignInService) VerifySignIn(ctx context.Context, request SignInRequest, header string) (common.Address, error) {
	proof, err := x402.ParseSignIn(header)
	if err != nil {
		return common.Address{}, err
	}
	if err := s.checkSignInTerms(ctx, request, proof); err != nil {
		return common.Address{}, err
	}
	if err := s.checkSignInSignature(ctx, proof); err != nil {
		return common.Address{}, err
	}
	if err := s.challenges.ConsumeSignIn(ctx, proof.Nonce); err != nil {
		return common.Address{}, wrapNonceError(err)
	}
	return proof.Address, nil
}

func wrapNonceError(err error) error {
	if errors.Is(err, challenge.ErrUnknown) {
		return x402.Rejectf(x402.SignInUnknownNonce, "the nonce is unknown, used or expired")
	}
	return payment.NewChallengeStoreError(err)
}

// checkSignInTerms requires the challenge unchanged, so that only the timestamps of the gateway count.
func (s *SignInService) checkSignInTerms(ctx context.Context, request SignInRequest, proof *x402.SignInProof) error {
	if domain := x402.SignInDomain(request.URL); proof.Domain != domain {
		return x402.Rejectf(x402.SignInWrongDomain, "domain must be %s", domain)
	}
	if chain := s.getChain(); proof.SignInChain != chain {
		return x402.Rejectf(x402.SignInWrongChain, "chainId must be %s", chain.ChainID)
	}
	issued, err := s.challenges.FindSignIn(ctx, proof.Nonce)
	if err != nil {
		return wrapNonceError(err)
	}
	if issued.Request != request.computeHash() {
		return x402.Rejectf(x402.SignInMismatch, "the nonce was issued for another method, URL, query or body")
	}
	expected := request.buildInfo(issued)
	for _, field := range []struct {
		name    string
		matches bool
	}{
		{"uri", proof.URI == expected.URI},
		{"statement", proof.Statement == expected.Statement},
		{"version", proof.Version == expected.Version},
		{"issuedAt", proof.IssuedAt == expected.IssuedAt},
		{"expirationTime", proof.ExpirationTime == expected.ExpirationTime},
		{"notBefore", proof.NotBefore == expected.NotBefore},
		{"requestId", proof.RequestID == expected.RequestID},
		{"resources", slices.Equal(proof.Resources, expected.Resources)},
	} {
		if !field.matches {
			return x402.Rejectf(x402.SignInMismatch, "%s must equal its value in the challenge", field.name)
		}
	}
	return nil
}

// checkSignInSignature accepts the same kinds of wallet as a payment does.
func (s *SignInService) checkSignInSignature(ctx context.Context, proof *x402.SignInProof) error {
	digest := proof.Digest()
	return s.signatures.Verify(ctx, evm.SignatureCheck{
		Signer: proof.Address, Signature: proof.Signature, Digest: digest,
		IsSignedByKey: func(signature []byte) bool { return isSignedByKey(proof.Address, digest, signature) },
		Reason:        x402.SignInWrongSignature, Mismatch: "the signature is not that address's for this message",
	})
}

// isSignedByKey also accepts a v of 0 or 1, unlike the token, because some hardware wallets sign messages with those.
func isSignedByKey(address common.Address, digest common.Hash, signature []byte) bool {
	if len(signature) != crypto.SignatureLength {
		return false
	}
	normalized := [crypto.SignatureLength]byte(signature)
	switch v := &normalized[crypto.RecoveryIDOffset]; *v {
	case 0, 1:
	case 27, 28:
		*v -= 27
	default:
		return false
	}
	publicKey, err := crypto.SigToPub(digest[:], normalized[:])
	return err == nil && crypto.PubkeyToAddress(*publicKey) == address
}
