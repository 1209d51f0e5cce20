//go:build bench

package bench_test

import (
	"testing"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func (env *environment) addRPCProxy() *gatewaytest.NodeProxy {
	proxy := gatewaytest.NewNodeProxy(env, env.Chain.URL)
	env.Secrets.RPCURLs = []string{proxy.URL}
	return proxy
}

func addRPCLatency(*gatewaytest.RPC) { time.Sleep(100 * time.Millisecond) }

// TestRPCLatency counts the calls to the node, and then adds 100 ms of latency to each. The proxy uses CPU, so the other
// benchmarks run without it.
func TestRPCLatency(t *testing.T) {
	forEachRound(t, func(t *testing.T) {
		var proxy *gatewaytest.NodeProxy
		forEachSide(t, func(s *environment) { proxy = s.addRPCProxy() }, func(s *server) {
			s.signAhead(plateaus[s.side], latencyRun)
			before := proxy.Count("")
			baseRun := s.runPaid(plateaus[s.side], latencyRun)
			gatewaytest.RequireNoError(s, baseRun.failure)
			s.record("RPC calls per payment at the plateau", float64(proxy.Count("")-before)/float64(baseRun.calls))

			proxy.Intercept(addRPCLatency)
			s.record("Paid latency, node 100 ms away, p50 (ms)", toMilliseconds(s.runPaid(1, latencyRun).p50))
			// The SDK serializes the transactions of each key, so more callers would only time out.
			delayedRun := s.runPaid(map[side]int{sdk: 256, tollgate: plateaus[tollgate]}[s.side], longRun)
			gatewaytest.RequireNoError(s, delayedRun.failure)
			s.record("Paid calls/s, node 100 ms away", delayedRun.rate)
		})
	})
}

// TestFiveConfirmations adds Base's five confirmations to the RPC latency, so that each payment's receipt is read a second time.
func TestFiveConfirmations(t *testing.T) {
	forEachRound(t, func(t *testing.T) {
		env := newEnvironment(t)
		proxy := env.addRPCProxy()
		s := env.startTollgate("confirmations: 5")
		proxy.Intercept(addRPCLatency)
		r := s.runPaid(plateaus[tollgate], 2*longRun)
		gatewaytest.RequireNoError(t, r.failure)
		s.record("Paid calls/s, node 100 ms away, 5 confirmations", r.rate)
		s.recordDuration("From the last of those until all are confirmed (ms)", func() {
			s.waitForQuery(`SELECT NOT EXISTS (SELECT FROM payments WHERE due_at IS NOT NULL) AND NOT EXISTS (SELECT FROM relay_slots WHERE closed_at IS NULL)`)
		})
		s.record("RPC calls per payment, 5 confirmations", float64(proxy.Count(""))/float64(r.calls))
	})
}
