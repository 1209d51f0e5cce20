package httpapi

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"testing"
)

func TestBaseURLScheme(t *testing.T) {
	const trusted, untrusted = "10.0.0.1:4000", "10.9.0.1:4000"
	urls := urlBuilder{trustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")}}
	assertScheme := func(host, peer, header, expected string) {
		t.Helper()
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.Host, request.RemoteAddr = host, peer
		for line := range strings.Lines(header) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			request.Header.Add(name, value)
		}
		if actual := urls.getBaseURL(request); actual != expected+"://"+host {
			t.Errorf("%s from %s with %q: got %s, expected %s", host, peer, header, actual, expected)
		}
	}
	for host := range strings.FieldsSeq(`localhost:8402 127.0.0.1:8402 [::1]:8402 0.0.0.0:8402 10.1.2.3 192.168.1.2:8402 100.100.1.1 [fd00::1] tollgate
		tollgate.default tollgate.default.svc.cluster.local. gate.INTERNAL:8402 nas.home.arpa app.localhost`) {
		assertScheme(host, untrusted, "", "http")
		assertScheme(host, untrusted, "X-Forwarded-Proto: https", "https")
	}
	for host := range strings.FieldsSeq(`tools.example.com Tools.Example.COM.:8402 tools.example app.fly.dev a.b.co.uk a.ck localhost.example.com
		10.0.0.1.example.com 192.0.2.1:8402 [2001:db8::1] [::ffff:192.0.2.1]`) {
		assertScheme(host, untrusted, "", "https")
		assertScheme(host, trusted, "", "https")
		assertScheme(host, untrusted, "X-Forwarded-Proto: http", "https")
		assertScheme(host, untrusted, "Forwarded: proto=http", "https")
		assertScheme(host, trusted, "X-Forwarded-Proto: http", "http")
		assertScheme(host, trusted, "Forwarded: for=192.0.2.9;proto=http", "http")
	}
	for header, expected := range map[string]string{
		"X-Forwarded-Proto: HTTPS, http":                          "https",
		"X-Forwarded-Proto: javascript":                           "http",
		"X-Forwarded-Proto: https\nForwarded: proto=http":         "https",
		`Forwarded: for="[2001:db8::1]:1"; Proto="https", for=_b`: "https",
		`Forwarded: host="a;proto=https,"`:                        "http",
		"Forwarded: for=_a, proto=https":                          "http",
	} {
		assertScheme("tollgate", trusted, header, expected)
	}
}

func TestDirectRequestToAPublicAddressKeepsItsSchemeInChallengesOnly(t *testing.T) {
	local := net.TCPAddrFromAddrPort(netip.MustParseAddrPort("192.0.2.1:8402"))
	request := httptest.NewRequestWithContext(context.WithValue(t.Context(), http.LocalAddrContextKey, local), http.MethodGet, "http://192.0.2.1:8402/a", nil)
	urls := urlBuilder{}
	if resource, base := urls.getResourceURL(request), urls.getBaseURL(request); resource != "http://192.0.2.1:8402/a" || base != "https://192.0.2.1:8402" {
		t.Errorf("got %s and %s", resource, base)
	}
}

func FuzzParseForwardedProto(f *testing.F) {
	for _, seed := range []string{"", `proto=http`, `for="a\";proto=http", proto=http`, `"\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if proto := parseForwardedProto(text); !strings.Contains(text, proto) {
			t.Errorf("%q is not in %q", proto, text)
		}
		if proto := parseForwardedProto("host=" + strconv.Quote(text) + ";proto=https," + text); proto != "https" {
			t.Errorf("a quoted %q changed proto to %q", text, proto)
		}
	})
}
