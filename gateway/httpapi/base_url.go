package httpapi

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"golang.org/x/net/publicsuffix"
)

const (
	schemeHTTP  = "http"
	schemeHTTPS = "https"
)

// urlBuilder derives the gateway's public URL for a request.
type urlBuilder struct {
	// publicURL is empty if the request's Host is to be used.
	publicURL      string
	trustedProxies []netip.Prefix
}

// getBaseURL returns the gateway's URL for the storefront and the discovery documents. They tell callers where to send an API key,
// so they name http:// for a public host only if public_url or a trusted proxy does.
func (b urlBuilder) getBaseURL(request *http.Request) string {
	return b.buildBaseURL(request, isPrivateHost)
}

// getResourceURL returns the URL of the request, for a challenge or a sign-in. A client compares it with the URL that it
// called, and one that names the listener's own address and port has passed no TLS proxy.
func (b urlBuilder) getResourceURL(request *http.Request) string {
	return b.buildBaseURL(request, func(host string) bool { return isPrivateHost(host) || isListenerAddress(request) }) + request.URL.EscapedPath()
}

func (b urlBuilder) hasPublicURL() bool { return b.publicURL != "" }

func (b urlBuilder) buildBaseURL(request *http.Request, isPlainHTTP func(host string) bool) string {
	if b.hasPublicURL() {
		return b.publicURL
	}
	scheme := getForwardedScheme(request.Header)
	// Anyone may claim https, which exposes nothing and changes only their own response.
	if scheme == "" || scheme == schemeHTTP && !b.isFromTrustedProxy(request) {
		if scheme = schemeHTTPS; isPlainHTTP((&url.URL{Host: request.Host}).Hostname()) {
			scheme = schemeHTTP
		}
	}
	return scheme + "://" + request.Host
}

func (b urlBuilder) isFromTrustedProxy(request *http.Request) bool {
	peer, err := netip.ParseAddrPort(request.RemoteAddr)
	return err == nil && slices.ContainsFunc(b.trustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(peer.Addr().Unmap().WithZone("")) })
}

func isListenerAddress(request *http.Request) bool {
	local, known := request.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return known && strings.TrimSuffix(local.String(), ":80") == request.Host
}

// getForwardedScheme returns the scheme that the proxy nearest to the client reports: "http", "https" or "".
// X-Forwarded-Proto comes first, since a proxy that sets it often passes on a client's own Forwarded header.
func getForwardedScheme(header http.Header) string {
	scheme, _, _ := strings.Cut(header.Get(echo.HeaderXForwardedProto), ",")
	if scheme == "" {
		scheme = parseForwardedProto(header.Get("Forwarded"))
	}
	if scheme = strings.ToLower(strings.TrimSpace(scheme)); scheme == schemeHTTP || scheme == schemeHTTPS {
		return scheme
	}
	return ""
}

// parseForwardedProto returns the proto parameter of the first element of a Forwarded header (RFC 7239).
func parseForwardedProto(forwarded string) string {
	start, quoted := 0, false
	for index := 0; index <= len(forwarded); index++ {
		atEnd := index == len(forwarded) || !quoted && forwarded[index] == ','
		switch {
		case atEnd || !quoted && forwarded[index] == ';':
			if name, value, _ := strings.Cut(strings.TrimSpace(forwarded[start:index]), "="); strings.EqualFold(name, "proto") {
				return strings.Trim(value, `"`)
			} else if atEnd {
				return ""
			}
			start = index + 1
		case forwarded[index] == '"':
			quoted = !quoted
		case forwarded[index] == '\\' && quoted:
			index++
		}
	}
	return ""
}

// sharedAddressSpace is RFC 6598's, which Tailscale and some clusters use.
var sharedAddressSpace = netip.MustParsePrefix("100.64.0.0/10")

// isPrivateHost reports whether host cannot be reached from the internet: a private address, a name with no dot,
// or a name under a top-level domain that public DNS lacks, such as .internal, .local or a Kubernetes namespace.
func isPrivateHost(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if !strings.ContainsAny(host, ".:") {
		return true
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		ip = ip.Unmap()
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsLinkLocalUnicast() || ip.IsUnspecified() || sharedAddressSpace.Contains(ip)
	}
	if strings.HasSuffix(host, ".home.arpa") {
		return true
	}
	// A listed suffix is ICANN's or has a dot. The reserved .example is not listed, but stands for a public name.
	suffix, isICANN := publicsuffix.PublicSuffix(host)
	return !isICANN && !strings.Contains(suffix, ".") && suffix != "example"
}
