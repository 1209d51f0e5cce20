package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/tools"
)

const concurrentDials = 32

// origin identifies a server, which may serve several tools.
type origin struct{ scheme, host string }

func (c *checker) checkUpstreams(ctx context.Context) []CheckResult {
	urls, err := config.LoadUpstreams(c.ConfigPath, c.Getenv)
	if err != nil {
		return []CheckResult{skippedResult.withName("upstream")}
	}
	var origins []origin
	toolsByOrigin := map[origin][]tools.Name{}
	for _, name := range slices.Sorted(maps.Keys(urls)) {
		// The configuration has rejected any URL that does not parse.
		address, _ := url.Parse(urls[name])
		server := origin{address.Scheme, address.Host}
		if toolsByOrigin[server] == nil {
			origins = append(origins, server)
		}
		toolsByOrigin[server] = append(toolsByOrigin[server], name)
	}
	results := make([]CheckResult, len(origins))
	var dials errgroup.Group
	dials.SetLimit(concurrentDials)
	for i, server := range origins {
		dials.Go(func() error {
			results[i] = checkOrigin(ctx, &url.URL{Scheme: server.scheme, Host: server.host}).withName("upstream")
			results[i].Tools = toolsByOrigin[server]
			return nil
		})
	}
	_ = dials.Wait() // The errors are in results.
	return results
}

// checkOrigin opens and closes a connection. It sends no request, because any request might run a tool.
func checkOrigin(ctx context.Context, address *url.URL) CheckResult {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	target, settings := "the upstream", "the tool's upstream"
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: address}); proxy != nil {
		address, target, settings = proxy, "the proxy in front of the upstream", "HTTPS_PROXY, HTTP_PROXY and NO_PROXY"
	}
	dial := new(net.Dialer).DialContext
	if address.Scheme == "https" {
		dial = new(tls.Dialer).DialContext
	}
	connection, err := dial(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme)))
	if err != nil {
		return newResult(Failed, "cannot connect to %s: %s", target, describeDialError(err)).withFix("Start the server, or check %s, the firewall and the certificate.", settings)
	}
	_ = connection.Close()
	return newResult(OK, "%s accepts a connection", target)
}

// describeDialError omits err's own text, which names the host, since the host may come from a secret.
func describeDialError(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its name does not resolve"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is expired, untrusted or for another name"
	}
	if syscallErr, ok := errors.AsType[*os.SyscallError](err); ok {
		return syscallErr.Err.Error()
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded) {
		return "no response within " + checkTimeout.String()
	}
	return "the handshake failed"
}
