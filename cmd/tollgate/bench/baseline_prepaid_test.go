//go:build bench

package bench_test

import (
	"net/http"
	"os"
	"slices"
	"testing"
	"time"
)

// TestBaselinePrepaid keeps both gateways running and alternates short runs between them, since the machine's speed varies more
// between whole rounds than the two builds differ.
func TestBaselinePrepaid(t *testing.T) {
	const pairCount, runDuration = 12, 2 * time.Second
	binaries := map[side]string{baseline: os.Getenv("BENCH_BASELINE")}
	order := []side{tollgate, baseline}
	measure := map[side]func() run{}
	programs := map[side]string{}
	for _, side := range order {
		env := newEnvironment(t)
		env.binary = binaries[side]
		s := env.startTollgate()
		requests := s.createAccounts(256, sizingRequest)
		programs[side], measure[side] = s.getProgramName(), func() run { return s.runRequests(512, runDuration, http.StatusOK, requests...) }
		// The first run is a warm-up: it opens connections and prepares query plans.
		measure[side]()
	}
	for range pairCount {
		slices.Reverse(order)
		for _, side := range order {
			recordBaselineRun("Prepaid", side, programs[side], measure[side]())
		}
	}
}
