// Package e2e_test tests whole gateways through their public API.
package e2e_test

import (
	"sync"
	"testing"

	"github.com/redis/go-redis/v9/logging"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func TestMain(m *testing.M) {
	logging.Disable()
	devstacktest.Main(m)
}

const (
	testIdempotencyKey = "a-key-that-is-long-enough"
	helloBody          = `{"text":"hello"}`
	failingBody        = `{"status":500}`
	blockingBody       = `{"hold":true}`
	sizeToolPath       = "/tools/calculate_position_size/call"
)

// startHarness marks the test as parallel, and starts a deployment for it.
func startHarness(t *testing.T, configure ...func(*gatewaytest.Harness)) *gatewaytest.Harness {
	t.Helper()
	t.Parallel()
	return gatewaytest.New(t, configure...)
}

// doConcurrently sends requests concurrently, round-robin over replicas.
func doConcurrently(requests []gatewaytest.Request, replicas ...*gatewaytest.Replica) []gatewaytest.Response {
	responses := make([]gatewaytest.Response, len(requests))
	var all sync.WaitGroup
	for i, request := range requests {
		all.Go(func() { responses[i] = replicas[i%len(replicas)].Do(request) })
	}
	all.Wait()
	return responses
}

func countStatus(responses []gatewaytest.Response, status int) (n int) {
	for _, response := range responses {
		if response.Status == status {
			n++
		}
	}
	return n
}

// newPaidRequests returns one paid request to the echo tool for each wallet.
func newPaidRequests(h *gatewaytest.Harness, wallets []gatewaytest.Wallet, body string) []gatewaytest.Request {
	requests := make([]gatewaytest.Request, len(wallets))
	for i, wallet := range wallets {
		requests[i] = h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, body)
	}
	return requests
}

// retryUntilFinal resends request while the response is a 503 or payment_in_progress.
func retryUntilFinal(h *gatewaytest.Harness, request gatewaytest.Request) (last gatewaytest.Response) {
	h.T.Helper()
	gatewaytest.WaitUntil(h.T, "the response is final", func() bool {
		last = h.Do(request)
		return last.Status != 503 && last.Field("reason") != "payment_in_progress"
	})
	return last
}
