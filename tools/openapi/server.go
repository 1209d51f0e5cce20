package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/tools/credential"
	"github.com/tollgate/tollgate/tools/proxy"
)

var placeholderPattern = regexp.MustCompile(`\{[^{}]*\}`)

// braceEscaper prevents the document's text from being parsed as a ${VARIABLE} or an {argument} in a URL.
var braceEscaper = strings.NewReplacer("{", "%7B", "}", "%7D")

// resolveBaseURL returns an operation's base URL, from the first of owners that lists servers.
func (im *importer) resolveBaseURL(owners ...*node) (string, error) {
	var addresses []string
	for _, owner := range owners {
		if len(addresses) == 0 {
			for _, server := range owner.Get("servers").Items() {
				addresses = append(addresses, expandServerURL(server))
			}
		}
	}
	if im.BaseURL != "" {
		isProvided, err := url.Parse(im.BaseURL)
		if err == nil && strings.Trim(isProvided.Path, "/") == "" && len(addresses) > 0 {
			if relative, err := url.Parse(addresses[0]); err == nil && relative.Host == "" && relative.Scheme == "" {
				return strings.TrimRight(isProvided.ResolveReference(relative).String(), "/"), nil
			}
		}
		return strings.TrimRight(im.BaseURL, "/"), nil
	}
	for _, address := range addresses {
		if strings.HasPrefix(address, "//") {
			address = "https:" + address
		}
		if proxy.CheckURL(address) == nil && !strings.ContainsAny(address, "{}?#") {
			return strings.TrimRight(address, "/"), nil
		}
	}
	return "", errors.New("it has no absolute server URL: give one with --base-url")
}

func expandServerURL(server *node) string {
	return placeholderPattern.ReplaceAllStringFunc(strings.TrimSpace(server.Get("url").Text()), func(match string) string {
		if fallback := server.Get("variables").Get(strings.Trim(match, "{}")).Get("default"); fallback != nil {
			return braceEscaper.Replace(fallback.Text())
		}
		return match
	})
}

// credentialLocation is the header or query parameter in which a security scheme expects its secret.
type credentialLocation struct {
	scheme      *node
	header, key string
	prefix      string
	kind        credential.Kind
}

func findCredentialLocation(scheme *node) (credentialLocation, bool) {
	name, in := scheme.Get("name").Text(), scheme.Get("in").Text()
	switch kind, method := scheme.Get("type").Text(), strings.ToLower(scheme.Get("scheme").Text()); {
	case kind == "oauth2", kind == "openIdConnect", kind == "http" && method == "bearer":
		return credentialLocation{scheme: scheme, header: "Authorization", prefix: "Bearer ", kind: credential.Token}, true
	case kind == "http" && method == "basic":
		return credentialLocation{scheme: scheme, header: "Authorization", prefix: "Basic ", kind: credential.Basic}, true
	case kind != "apiKey" || name == "":
		return credentialLocation{}, false
	case in == "query":
		return credentialLocation{scheme: scheme, key: name, kind: credential.Key}, true
	case in == "cookie":
		return credentialLocation{scheme: scheme, header: "Cookie", prefix: name + "=", kind: credential.Key}, proxy.CheckHeader(name, "") == nil
	default:
		return credentialLocation{scheme: scheme, header: http.CanonicalHeaderKey(name), kind: credential.Key}, proxy.CheckHeader(name, "") == nil
	}
}

// applySecurity satisfies one of requirements. It prefers one that needs no credential beyond --header,
// and otherwise adds variable references for the first that a static secret can satisfy.
func (im *importer) applySecurity(e *entry, base string, requirements []*node) error {
	var alternatives [][]credentialLocation
	for _, requirement := range requirements {
		var missing []credentialLocation
		possible := true
		for name := range requirement.All() {
			scheme, _ := im.resolveRefChain(im.root.Get("components").Get("securitySchemes").Get(name))
			c, ok := findCredentialLocation(scheme)
			if _, isProvided := e.Headers[c.header]; !isProvided {
				possible = possible && ok && (c.header == "" || !slices.ContainsFunc(missing, func(other credentialLocation) bool { return other.header == c.header }))
				missing = append(missing, c)
			}
		}
		if len(missing) == 0 {
			return nil
		}
		if possible {
			alternatives = append(alternatives, missing)
		}
	}
	if len(alternatives) == 0 {
		if len(requirements) == 0 || len(im.Headers) > 0 {
			return nil
		}
		return errors.New("its security scheme is undefined or cannot be satisfied by a static secret: give the credentials with --header")
	}
	for _, c := range alternatives[0] {
		if secret := "${" + im.getSecretVariable(c, base) + "}"; c.header != "" {
			e.Headers[c.header] = c.prefix + secret
		} else {
			e.fixedQuery = append(e.fixedQuery, url.QueryEscape(c.key)+"="+secret)
		}
	}
	return nil
}

// getSecretVariable returns a variable name derived from the origin and the seller.
// If the document could choose the name, it could read any secret in the environment.
func (im *importer) getSecretVariable(c credentialLocation, base string) string {
	var seller common.Address
	if im.Seller != nil {
		seller = im.Seller.Address
	}
	use := secretKey{c.scheme, credential.NewScope(base, im.Headers["Host"], seller)}
	if im.variables[use] == "" {
		im.variables[use] = im.variableNames.allocate(use.scope.FormatVariable(c.kind))
		location := cmp.Or(c.header, c.key)
		im.addNote(fmt.Sprintf("set %s in the gateway's environment: it is sent to %q as %q", im.variables[use], base, location+": "+c.prefix+"…"))
	}
	return im.variables[use]
}

type secretKey struct {
	scheme *node
	scope  credential.Scope
}
