//go:build chaos

package chaos

import (
	"bufio"
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/tollgate/tollgate/payment/x402"
)

const (
	// maxStockAttempts is the maximum number of times that an application calls a stock client for one result.
	maxStockAttempts = 4
	// minStockRunTime gives a gateway time to detect a disconnect that preceded the run.
	minStockRunTime = 100 * time.Millisecond
)

// retryAsStockClient calls attempt as an application calls a stock client: with a short timeout, with no
// idempotency key, and again after a timeout or an outage. A quarter of the applications never retry.
func (c *call) retryAsStockClient(ctx context.Context, maxTimeout time.Duration, attempt func(timeout time.Duration) exchange) {
	attemptCount := maxStockAttempts
	if c.random.IntN(4) == 0 {
		attemptCount = 1
	}
	for index := range attemptCount {
		// Later attempts wait longer, so that most of them get the result.
		if response := attempt(randomDuration(c.random, 0, maxTimeout) << index); !response.isRetryable() {
			break
		}
		// Half retry at once. The others retry before or after the end of resume_window.
		if index+1 < attemptCount && c.random.IntN(2) == 0 && !sleep(ctx, randomDuration(c.random, 0, 7*time.Second)) {
			break
		}
	}
	c.proxied.Wait()
}

// payWithTimeout signs a new payment for each attempt.
func payWithTimeout(version x402.Version) func(context.Context, *call) {
	return func(ctx context.Context, c *call) {
		c.retryAsStockClient(ctx, 2*blockTime, func(timeout time.Duration) exchange {
			payment := c.sign(ctx, version)
			if payment == nil {
				return exchange{}
			}
			request := c.newRequest(ctx)
			request.Header.Set(payment.Header())
			return c.sendThroughProxy(request, timeout)
		})
	}
}

// sendThroughProxy simulates a caller with a timeout behind a proxy that records all that the replica writes. At the timeout the
// proxy half-closes its connection, which a gateway treats as a disconnect, and continues to read. The caller then gets a zero
// exchange, and c.exchanges gets what the proxy read.
func (c *call) sendThroughProxy(request *http.Request, timeout time.Duration) exchange {
	proxy := &halfClosingTransport{timeout: timeout, timedOut: make(chan struct{})}
	target, received := c.pickReplica(), make(chan exchange, 1)
	c.proxied.Go(func() {
		_, response, _ := c.sendVia(proxy, target, request) //nolint:bodyclose // sendVia has closed it
		received <- response
	})
	select {
	case response := <-received:
		return response
	case <-proxy.timedOut:
		return exchange{}
	}
}

// halfClosingTransport sends one request on a new connection, and closes its sending side at the timeout.
type halfClosingTransport struct {
	timeout  time.Duration
	timedOut chan struct{}
	// disconnectedAt is zero if the response began before the timeout.
	disconnectedAt time.Time
}

func (h *halfClosingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	connection, err := new(net.Dialer).DialContext(request.Context(), "tcp", request.URL.Host)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(request.Context(), func() { _ = connection.Close() })
	request.Close = true
	reader := bufio.NewReader(connection)
	if err := errors.Join(request.Write(connection), connection.SetReadDeadline(time.Now().Add(h.timeout))); err != nil {
		return nil, err
	}
	_, err = reader.Peek(1)
	// Either call fails only on a broken connection, which ReadResponse reports.
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = connection.(*net.TCPConn).CloseWrite()
		h.disconnectedAt = time.Now()
		close(h.timedOut)
	}
	_ = connection.SetReadDeadline(time.Time{})
	return http.ReadResponse(reader, request)
}
