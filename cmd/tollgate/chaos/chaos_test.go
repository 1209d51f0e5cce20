//go:build chaos

// Package chaos runs real gateways under random faults, and checks the money invariants from outside.
package chaos

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
)

func TestMain(m *testing.M) { subprocess.Main(m) }

func getEnvUint(t *testing.T, name string, fallback uint64) uint64 {
	number, err := strconv.ParseUint(cmp.Or(os.Getenv(name), strconv.FormatUint(fallback, 10)), 10, 32)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return number
}

// The seed determines every call, and the order and duration of the faults. Their interleaving depends on the scheduler.
func TestInvariantsHoldUnderRandomFaults(t *testing.T) {
	t.Parallel()
	seed, targetCalls := getEnvUint(t, "CHAOS_SEED", uint64(rand.Uint32())), int(getEnvUint(t, "CHAOS_CALLS", 10_000))
	fmt.Printf("CHAOS_SEED=%d CHAOS_CALLS=%d\n", seed, targetCalls)
	// Outages, and a short run's wait for its last fault, both take more calls than CHAOS_CALLS.
	cl := newCluster(t, 3, 2*targetCalls/callsBetweenAgents+10, shortToolTimeout, shortTimeoutSettings)

	startedAt := time.Now()
	runPeriodically(t, 10*time.Second, func() {
		fmt.Printf("%4.0f s: %d tool runs for x402 payments\n", time.Since(startedAt).Seconds(), cl.upstream.countPaidRuns())
	})
	// The timeout only ends a run that makes no progress, which then fails on its counts.
	ctx, stopFaults := context.WithTimeout(t.Context(), 5*time.Minute+time.Duration(targetCalls)*5*callInterval)
	defer stopFaults()
	faults := cl.startFaults(ctx, seed)
	// Counting reads every call, so it is done once in 100 calls. The 2% margin covers payments that a reorg removes permanently.
	traffic := cl.startTraffic(ctx, seed, func() bool {
		return len(cl.calls)%100 == 0 && len(faults.listUninjected()) == 0 && cl.countSettledCalls() >= targetCalls+targetCalls/50
	})
	stopFaults()
	faultsStoppedAt := time.Now()
	faults.groups.Wait()
	traffic.Wait()
	cl.waitUntilIdle()
	drained := time.Since(faultsStoppedAt)

	outcome := cl.checkInvariants()
	for _, v := range outcome.violations[:min(len(outcome.violations), 10)] {
		t.Errorf("%s: %s\n%s", v.rule, v.detail, cl.formatTrace(v.call))
	}
	if outcome.counters[paidCalls] < targetCalls {
		t.Errorf("%d paid calls, expected at least %d", outcome.counters[paidCalls], targetCalls)
	}
	for _, f := range []counter{
		upfrontCharged, authorizationCharged, authorizationVoided, refunds,
		deposits, withdrawals, prepaidCharged, prepaidCredited, rejectedForBudget, stockTimeouts, stockCollected, stockRefunded,
	} {
		if outcome.counters[f] == 0 {
			t.Errorf("the count of %q is 0, expected at least 1", f)
		}
	}
	for _, name := range faults.listUninjected() {
		t.Errorf("fault %q was never injected", name)
	}

	var summary strings.Builder
	table := tabwriter.NewWriter(&summary, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nSeed %d: %.0f s of faults, %.0f s to drain\n", seed, faultsStoppedAt.Sub(startedAt).Seconds(), drained.Seconds())
	faults.print(table)
	outcome.print(table)
	gatewaytest.RequireNoError(t, table.Flush())
	fmt.Println(summary.String())
}
