package x402

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
)

const (
	// HeaderSignIn carries a SignInProof.
	HeaderSignIn = "Sign-In-With-X"
	// SignInEVM is the type of signature of every EVM wallet, contracts included.
	SignInEVM = "eip191"
	// SignInVersion is the only version of EIP-4361.
	SignInVersion = "1"

	evmNamespace = "eip155:"
)

// Reasons for a rejected sign-in. The last four match the codes of @x402/extensions.
const (
	SignInRequired       Reason = "sign_in_required"
	SignInMismatch       Reason = "sign_in_mismatch"
	SignInWrongDomain    Reason = "invalid_siwx_domain_mismatch"
	SignInWrongChain     Reason = "invalid_siwx_unsupported_chain"
	SignInUnknownNonce   Reason = "invalid_siwx_nonce"
	SignInWrongSignature Reason = "invalid_siwx_signature"
)

// SignIn is the sign-in-with-x extension of a challenge (CAIP-122).
type SignIn struct {
	Info   SignInInfo      `json:"info"`
	Chains []SignInChain   `json:"supportedChains"`
	Schema json.RawMessage `json:"schema,omitempty"`
}

// SignInInfo is the server's part of the message. Timestamps stay strings, because their exact text is signed.
type SignInInfo struct {
	Domain         string   `json:"domain"`
	URI            string   `json:"uri"`
	Statement      string   `json:"statement,omitempty"`
	Version        string   `json:"version"`
	Nonce          string   `json:"nonce"`
	IssuedAt       string   `json:"issuedAt"`
	ExpirationTime string   `json:"expirationTime,omitempty"`
	NotBefore      string   `json:"notBefore,omitempty"`
	RequestID      string   `json:"requestId,omitempty"`
	Resources      []string `json:"resources,omitempty"`
}

// SignInChain is a chain, by its CAIP-2 name, and the type of its signatures.
type SignInChain struct {
	ChainID string `json:"chainId"`
	Type    string `json:"type"`
}

// IsEVM reports whether an EVM wallet can sign in on the chain.
func (c SignInChain) IsEVM() bool {
	return c.Type == SignInEVM && strings.HasPrefix(c.ChainID, evmNamespace)
}

// SignInProof is a wallet's signed response to a SignIn.
type SignInProof struct {
	SignInInfo
	SignInChain
	Address   common.Address
	Signature []byte
}

type signInWire struct {
	SignInInfo
	SignInChain
	Address   string `json:"address"`
	Signature string `json:"signature"`
}

// ParseSignIn decodes a sign-in header, and verifies nothing. Its error is a *RejectedError.
func ParseSignIn(header string) (*SignInProof, error) {
	var wire signInWire
	if err := DecodeHeader(header, &wire); err != nil {
		return nil, Rejectf(InvalidPayload, "%v", err)
	}
	if !wire.IsEVM() {
		return nil, Rejectf(SignInWrongChain, "type must be %s, and chainId must start with %s", SignInEVM, evmNamespace)
	}
	proof := &SignInProof{SignInInfo: wire.SignInInfo, SignInChain: wire.SignInChain}
	if proof.Address.UnmarshalText([]byte(wire.Address)) != nil {
		return nil, Rejectf(InvalidPayload, "address must be a 0x address")
	}
	var err error
	proof.Signature, err = hexutil.Decode(wire.Signature)
	if err != nil || len(proof.Signature) > MaxSignatureBytes {
		return nil, Rejectf(InvalidPayload, "signature must be at most %d bytes of 0x hex", MaxSignatureBytes)
	}
	return proof, nil
}

// Header encodes p in the format that ParseSignIn decodes.
func (p *SignInProof) Header() (string, error) {
	return EncodeHeader(signInWire{p.SignInInfo, p.SignInChain, p.Address.Hex(), hexutil.Encode(p.Signature)})
}

// Message is the text that the wallet signs, in the EIP-4361 format.
func (p *SignInProof) Message() string {
	lines := []string{p.Domain + " wants you to sign in with your Ethereum account:", p.Address.Hex(), ""}
	appendOptional := func(label, value string) {
		if value != "" {
			lines = append(lines, label+value)
		}
	}
	appendOptional("", p.Statement)
	lines = append(lines, "", "URI: "+p.URI, "Version: "+p.Version, "Chain ID: "+strings.TrimPrefix(p.ChainID, evmNamespace),
		"Nonce: "+p.Nonce, "Issued At: "+p.IssuedAt)
	appendOptional("Expiration Time: ", p.ExpirationTime)
	appendOptional("Not Before: ", p.NotBefore)
	appendOptional("Request ID: ", p.RequestID)
	if len(p.Resources) > 0 {
		lines = append(lines, "Resources:")
	}
	for _, resource := range p.Resources {
		lines = append(lines, "- "+resource)
	}
	return strings.Join(lines, "\n")
}

// Digest is the hash that personal_sign makes of the message (EIP-191).
func (p *SignInProof) Digest() common.Hash {
	// go-ethereum's accounts.TextHash would bring its transaction types into every client.
	message := p.Message()
	return crypto.Keccak256Hash(fmt.Appendf(nil, "\x19Ethereum Signed Message:\n%d%s", len(message), message))
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// SignInDomain returns the host of address as a browser normalizes it. Clients compare the domain field with this value.
func SignInDomain(address *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(address.Host), defaultPorts[address.Scheme])
}
