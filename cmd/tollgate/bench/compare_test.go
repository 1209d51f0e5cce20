//go:build bench

package bench_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

const (
	// A run of paid calls lasts many blocks, so that its ramp-up and tail have little effect on the rate.
	longRun, latencyRun = 10 * blockTime, 5 * blockTime
	// shortRun is for calls that do not wait for a block.
	shortRun = 4 * time.Second

	paidRate, paidLatency = "Paid calls/s at the plateau", "Paid latency, 1 caller, p50 (ms)"
)

var concurrencyLevels = []int{1024, 1536, 2048, 3072, 4096, 5120, 8192, 10240, 12288}

// plateaus has the caller count at which each side last had its best rate. The initial values are typical on two cores.
var plateaus = map[side]int{sdk: 2048, tollgate: 10240}

// findPlateau increases the concurrency from two levels below the last plateau, until a call fails or two consecutive levels do
// not improve the rate.
func (s *server) findPlateau() (best paidRun) {
	levelsWithoutGain := 0
	for _, callers := range concurrencyLevels[max(0, slices.Index(concurrencyLevels, plateaus[s.side])-2):] {
		r := s.runPaid(callers, longRun)
		if levelsWithoutGain++; r.failureOrShed() == nil && r.rate > best.rate {
			best, levelsWithoutGain = r, 0
		}
		if r.failureOrShed() != nil || levelsWithoutGain == 2 {
			break
		}
	}
	gatewaytest.AssertEqual(s, "some level had no failure", best.calls > 0, true)
	plateaus[s.side] = best.callers
	return best
}

// measureBestRate returns the best run, over three concurrency levels, of calls that do not wait for a block.
func (s *server) measureBestRate(expected int, requests ...request) (best run) {
	for _, callers := range []int{64, 512, 2048} {
		if r := s.runRequests(callers, shortRun, expected, requests...); r.rate > best.rate {
			best = r
		}
	}
	return best
}

func TestSideBySide(t *testing.T) {
	forEachRound(t, func(t *testing.T) {
		forEachSide(t, func(*environment) {}, func(s *server) {
			s.measureLatency(1)
			s.measureLatency(256)
			r := s.findPlateau()
			s.record(paidRate, r.rate)
			s.record("Callers at the plateau", float64(r.callers))
			s.record("Gas per payment at the plateau", r.gas)
			s.record("Memory at the plateau (MB)", r.memory)
			s.recordCPU("paid call", r.run)
		})
		// These use new processes, whose heap no earlier load has grown.
		forEachSide(t, func(*environment) {}, func(s *server) {
			unpaid := s.measureBestRate(http.StatusPaymentRequired, sizingRequest)
			s.record("Unpaid 402/s", unpaid.rate)
			s.recordCPU("402", unpaid)
			if s.side == tollgate {
				s.measurePrepaid()
			}
		})
	})
}

func (s *server) measureLatency(callers int) {
	r := s.runPaid(callers, latencyRun)
	gatewaytest.RequireNoError(s, r.failureOrShed())
	label := fmt.Sprintf("%d callers", callers)
	if callers == 1 {
		label = "1 caller"
	}
	s.record("Paid latency, "+label+", p50 (ms)", toMilliseconds(r.p50))
	s.record("Paid latency, "+label+", p99 (ms)", toMilliseconds(r.p99))
}

func (s *server) measurePrepaid() {
	requests := s.createAccounts(256, sizingRequest)
	many := s.measureBestRate(http.StatusOK, requests...)
	s.recordCPU("prepaid call", many)
	results.addAgainst("Prepaid calls/s, 256 accounts", many.rate, paidRate)
	results.addAgainst("Prepaid calls/s, one account", s.measureBestRate(http.StatusOK, requests[0]).rate, paidRate)
	results.addAgainst("Prepaid latency, 1 caller, p50 (ms)", toMilliseconds(s.runRequests(1, shortRun, http.StatusOK, requests[0]).p50), paidLatency)
}
