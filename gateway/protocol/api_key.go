package protocol

import (
	"net/http"
	"strings"

	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/auth"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/scheme/prepaid"
)

const headerAPIKey = "X-Api-Key"

// GetAPIKey returns the secret in X-API-Key, or else the bearer token, or "".
func GetAPIKey(header http.Header) string {
	if secret := header.Get(headerAPIKey); secret != "" {
		return secret
	}
	if scheme, secret, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return ""
}

// apiKey pays from a prepaid account. It has no challenge and no receipt.
type apiKey struct{}

// DecodeCredential ignores a bearer token without auth.SecretPrefix. It may be meant for a proxy, and must not hide the challenge.
func (apiKey) DecodeCredential(request Message) gateway.Payment {
	secret := GetAPIKey(request.Header)
	if !strings.HasPrefix(secret, auth.SecretPrefix) && request.Header.Get(headerAPIKey) == "" {
		return gateway.Payment{}
	}
	return gateway.Payment{Credential: prepaid.Credential{Secret: secret}, IsReusable: true}
}

func (apiKey) EncodeChallenge(*Message, Challenge) error { return nil }

func (apiKey) EncodeReceipt(Message, payment.Credential, Receipt) error { return nil }

func (apiKey) ListResponseHeaders() []string { return nil }
