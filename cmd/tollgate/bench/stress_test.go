//go:build bench

package bench_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// TestSoak sustains paid, prepaid and unpaid calls together, and samples the gateway's memory each second.
func TestSoak(t *testing.T) {
	const paidCallers, prepaidCallers, unpaidCallers = 1024, 256, 64
	minutes := getEnvInts(t, "BENCH_SOAK_MINUTES", "10")[0]
	duration := time.Duration(minutes) * time.Minute
	s := newEnvironment(t).startTollgate()
	prepaid := s.createAccounts(prepaidCallers, sizingRequest)
	s.signAhead(paidCallers, duration)
	// The delays limit the prepaid and the unpaid calls to about 2,000 a second each.
	paced := func(delay time.Duration, expected int, requests ...request) func(*caller, int) error {
		return func(c *caller, n int) error {
			time.Sleep(delay)
			_, err := c.exchange(requests[n%len(requests)], expected)
			return err
		}
	}
	var runs [3]run
	var all sync.WaitGroup
	all.Go(func() { runs[0] = s.runPaid(paidCallers, duration).run })
	all.Go(func() {
		runs[1] = s.runLoad(load{prepaidCallers, duration, paced(100*time.Millisecond, http.StatusOK, prepaid...)})
	})
	all.Go(func() {
		runs[2] = s.runLoad(load{unpaidCallers, duration, paced(25*time.Millisecond, http.StatusPaymentRequired, sizingRequest)})
	})
	sizes := make([]float64, 60*minutes)
	for second := range sizes {
		time.Sleep(time.Second)
		sizes[second], _ = s.readMemory()
	}
	all.Wait()
	for i, kind := range []string{"paid", "prepaid", "unpaid"} {
		gatewaytest.RequireNoError(t, runs[i].failureOrShed())
		s.record("Soak: "+kind+" calls", float64(runs[i].calls))
	}
	for minute := range minutes {
		s.record("Soak: each minute's highest memory (MB)", slices.Max(sizes[60*minute:60*minute+60]))
	}
	s.record("Soak: growth from the second minute to the last (MB)", slices.Max(sizes[len(sizes)-60:])-slices.Max(sizes[60:120]))
}

// TestOverload offers one relayer key six times the callers that it can serve in a block.
func TestOverload(t *testing.T) {
	env := newEnvironment(t)
	env.Secrets.RelayerKeys = env.Secrets.RelayerKeys[:1]
	s := env.startTollgate()
	r := s.runPaid(15_000, longRun)
	gatewaytest.RequireNoError(t, r.failure)
	// Wait two blocks, to show that no call that got a 503 settles later.
	time.Sleep(2 * blockTime)
	gatewaytest.AssertEqual(t, "received", s.getReceived(), usdc.Amount(r.calls)*price)
	s.record("Overload, one key: paid calls/s", r.rate)
	s.record("Overload, one key: calls rejected with 503 (%)", 100*float64(r.shed)/float64(r.calls+r.shed))
	s.record("Overload, one key: slowest paid call (ms)", toMilliseconds(r.slowest))
	s.record("Overload, one key: memory (MB)", r.memory)
}
