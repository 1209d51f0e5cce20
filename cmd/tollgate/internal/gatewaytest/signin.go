package gatewaytest

import (
	"maps"
	"net/http"
	"testing"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment/x402"
)

// SignIn is a sign-in proof whose fields a test can change. It is signed when it is attached, unless Signature is set.
type SignIn struct {
	x402.SignInProof
	Wallet Wallet
}

// NewSignIn builds the wallet's proof for the sign-in challenge in the response.
func (r Response) NewSignIn(t testing.TB, wallet Wallet) *SignIn {
	t.Helper()
	var challenge x402.PaymentRequired
	if x402.DecodeHeader(r.Header.Get(x402.HeaderChallenge), &challenge) != nil || challenge.Extensions == nil || challenge.Extensions.SignIn == nil {
		t.Fatalf("no sign-in challenge in the %d: %.400s", r.Status, r.Body)
	}
	extension := challenge.Extensions.SignIn
	return &SignIn{x402.SignInProof{SignInInfo: extension.Info, SignInChain: extension.Chains[0], Address: wallet.Address}, wallet}
}

// Sign returns the wallet's signature of the proof.
func (s *SignIn) Sign(t testing.TB) []byte {
	t.Helper()
	signature := Must(crypto.Sign(s.Digest().Bytes(), s.Wallet.Key))(t)
	signature[crypto.RecoveryIDOffset] += 27
	// The dev chain's contract wallets expect their owner's address before the signature.
	if owner := crypto.PubkeyToAddress(s.Wallet.Key.PublicKey); owner != s.Wallet.Address {
		signature = append(owner.Bytes(), signature...)
	}
	if s.Wallet.Deployment != nil {
		return contracts.WrapSignature(signature, *s.Wallet.Deployment)
	}
	return signature
}

// AttachTo returns a copy of r with the sign-in header.
func (s *SignIn) AttachTo(t testing.TB, r Request) Request {
	t.Helper()
	proof := s.SignInProof
	if proof.Signature == nil {
		proof.Signature = s.Sign(t)
	}
	header := make(map[string]string)
	maps.Copy(header, r.Header)
	header[x402.HeaderSignIn] = Must(proof.Header())(t)
	r.Header = header
	return r
}

// DoWithSignIn sends req, signs its challenge with wallet, and sends it again. A first response that is not a 402 is returned as
// it is.
func (r *Replica) DoWithSignIn(wallet Wallet, req Request) Response {
	t := r.harness.T
	t.Helper()
	first := r.Do(req)
	if first.Status != http.StatusPaymentRequired {
		return first
	}
	return r.Do(first.NewSignIn(t, wallet).AttachTo(t, req))
}
