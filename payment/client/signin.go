package client

import (
	"crypto/ecdsa"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/payment/x402"
)

// SignIn signs a response's sign-in-with-x challenge, and returns the header with which to resend the request.
// It rejects a challenge for another origin, because the server could use that proof to sign in there.
func SignIn(challenge *http.Response, key *ecdsa.PrivateKey) (name, value string, err error) {
	var required x402.PaymentRequired
	if x402.DecodeHeader(challenge.Header.Get(x402.HeaderChallenge), &required) != nil || required.Extensions == nil || required.Extensions.SignIn == nil {
		return "", "", errors.New("response has no sign-in challenge")
	}
	info, chains := required.Extensions.SignIn.Info, required.Extensions.SignIn.Chains
	if err := checkOrigin(info, challenge.Request); err != nil {
		return "", "", err
	}
	chain := slices.IndexFunc(chains, x402.SignInChain.IsEVM)
	if chain < 0 {
		return "", "", errors.New("the sign-in challenge names no EVM chain")
	}
	fields := []string{info.URI, info.Statement, info.Version, chains[chain].ChainID, info.Nonce, info.IssuedAt, info.ExpirationTime, info.NotBefore, info.RequestID}
	if strings.Contains(strings.Join(append(fields, info.Resources...), ""), "\n") {
		return "", "", errors.New("a field of the sign-in challenge contains a line break")
	}

	proof := x402.SignInProof{SignInInfo: info, SignInChain: chains[chain], Address: crypto.PubkeyToAddress(key.PublicKey)}
	proof.Signature, err = crypto.Sign(proof.Digest().Bytes(), key)
	if err != nil {
		return "", "", fmt.Errorf("sign the sign-in message: %w", err)
	}
	// personal_sign uses a recovery ID of 27 or 28.
	proof.Signature[crypto.RecoveryIDOffset] += 27
	value, err = proof.Header()
	return x402.HeaderSignIn, value, err
}

func checkOrigin(info x402.SignInInfo, request *http.Request) error {
	if request == nil {
		return errors.New("the response has no request, so its origin is unknown")
	}
	scheme, domain := request.URL.Scheme, x402.SignInDomain(request.URL)
	if info.Domain != domain {
		return fmt.Errorf("the sign-in challenge is for the domain %.100q, but came from %s", info.Domain, domain)
	}
	if uri, err := url.Parse(info.URI); err != nil || uri.Scheme != scheme || x402.SignInDomain(uri) != domain {
		return fmt.Errorf("the sign-in challenge is for the URI %.100q, but came from %s://%s", info.URI, scheme, domain)
	}
	return nil
}
