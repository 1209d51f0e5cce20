// Package credential names the environment variables that hold upstream credentials.
// The import writes these names, and the configuration loader checks them.
package credential

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/ethereum/go-ethereum/common"
)

const (
	variablePrefix = "UPSTREAM_"
	// maxHostLength keeps a whole variable name within 64 characters.
	maxHostLength = 28
	// digestBytes is 80 bits, which is too many to search for a scope with another scope's digest.
	digestBytes = 10
)

// Kind is the type of a credential, and the suffix of its variable's name.
type Kind string

// The kinds of credential.
const (
	Token Kind = "TOKEN"
	Basic Kind = "BASIC"
	Key   Kind = "KEY"
)

var (
	originPattern   = regexp.MustCompile(`^[^/?#]*(?://[^/?#]*)?`)
	suffixPattern   = regexp.MustCompile(`^(` + string(Token+"|"+Basic+"|"+Key) + `)(_\d+)?$`)
	notAlphanumeric = regexp.MustCompile(`[^A-Z0-9]+`)
	defaultPorts    = map[string]string{"http": "80", "https": "443"}
)

// Scope identifies the server that receives a credential and the seller that owns it. It is comparable.
type Scope struct {
	origin string
	// hostname is empty if the origin contains a variable reference.
	hostname string
	// hostHeader selects a virtual host, so it is part of the destination.
	hostHeader string
	seller     common.Address
}

// NewScope returns the scope of a tool. upstreamURL and hostHeader are as written, with variable
// references unexpanded. seller is the zero address for the operator's own tool.
func NewScope(upstreamURL, hostHeader string, seller common.Address) Scope {
	scope := Scope{origin: originPattern.FindString(strings.TrimSpace(upstreamURL)), hostHeader: strings.TrimSpace(hostHeader), seller: seller}
	parsed, err := url.Parse(scope.origin)
	if err == nil && !strings.Contains(scope.origin, "${") {
		scope.hostname = strings.ToLower(parsed.Hostname())
		scope.origin = parsed.Scheme + "://" + net.JoinHostPort(scope.hostname, cmp.Or(parsed.Port(), defaultPorts[parsed.Scheme]))
	}
	return scope
}

// FormatVariable returns the name of the scope's variable for a credential of the given kind.
func (s Scope) FormatVariable(kind Kind) string { return s.formatPrefix() + string(kind) }

// OwnsVariable reports whether name is one that FormatVariable returns, with an optional numeric suffix.
func (s Scope) OwnsVariable(name string) bool { return matchName(name, s.formatPrefix()) }

// MatchesHostVariable reports whether name is derived from the scope's hostname alone, as in
// UPSTREAM_API_EXAMPLE_COM_TOKEN. Several scopes can match one such name.
func (s Scope) MatchesHostVariable(name string) bool {
	return s.hostname != "" && s.hostHeader == "" && matchName(name, variablePrefix+s.formatHost()+"_")
}

// formatPrefix includes a digest because the readable part is ambiguous: a.example and a-example give the same text.
func (s Scope) formatPrefix() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %x", s.origin, s.hostHeader, s.seller[:]))
	return fmt.Sprintf("%s%.*s_%s_", variablePrefix, maxHostLength, s.formatHost(), base32.StdEncoding.EncodeToString(digest[:digestBytes]))
}

func (s Scope) formatHost() string {
	return notAlphanumeric.ReplaceAllString(strings.ToUpper(cmp.Or(s.hostname, "API")), "_")
}

func matchName(name, prefix string) bool {
	suffix, found := strings.CutPrefix(name, prefix)
	return found && suffixPattern.MatchString(suffix)
}
