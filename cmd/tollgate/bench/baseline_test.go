//go:build bench

package bench_test

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

var baselineResults = &table{reference: baseline}

func recordBaselineRun(kind string, side side, program string, r run) {
	baselineResults.add(kind+" calls/s", side, r.rate)
	baselineResults.add(kind+" call, CPU of the server (µs)", side, float64(r.cpu[program].Microseconds())/float64(r.calls))
	baselineResults.add(kind+" call, CPU of Postgres (µs)", side, float64(r.cpu["postgres"].Microseconds())/float64(r.calls))
}

// TestBaselinePaid compares the paid rate with that of the tollgate binary whose absolute path is in BENCH_BASELINE.
// Without that variable both sides are the current build, and the ratios show the machine's noise.
func TestBaselinePaid(t *testing.T) {
	binaries := map[side]string{baseline: os.Getenv("BENCH_BASELINE")}
	paidCallers := getEnvInts(t, "BENCH_PAID_CALLERS", strconv.Itoa(plateaus[tollgate]))[0]
	order := []side{tollgate, baseline}
	forEachRound(t, func(t *testing.T) {
		// Alternating the order cancels a drift in the machine's speed.
		slices.Reverse(order)
		for _, side := range order {
			t.Run(string(side), func(t *testing.T) {
				env := newEnvironment(t)
				env.binary = binaries[side]
				s := env.startTollgate()
				paid := s.runPaid(paidCallers, longRun)
				gatewaytest.RequireNoError(t, paid.failure)
				recordBaselineRun("Paid", side, s.getProgramName(), paid.run)
				baselineResults.add("Paid calls rejected with 503", side, float64(paid.shed))
				baselineResults.add("Peak memory (MB)", side, paid.memory)
			})
		}
	})
}
