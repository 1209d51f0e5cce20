//go:build bench

package bench_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

// cpuTimes is the processor time of this process and its descendants, by the program's name.
type cpuTimes map[string]time.Duration

func readCPU(t *testing.T) cpuTimes {
	stats := make(map[int]procfs.ProcStat)
	for _, p := range gatewaytest.Must(procfs.AllProcs())(t) {
		// A process may end at any moment.
		if stat, err := p.Stat(); err == nil {
			stats[p.PID] = stat
		}
	}
	times := make(cpuTimes)
	for pid, stat := range stats {
		for pid != 0 && pid != os.Getpid() {
			pid = stats[pid].PPID
		}
		if pid != 0 {
			times[stat.Comm] += time.Duration(stat.CPUTime() * float64(time.Second))
		}
	}
	return times
}

func (c cpuTimes) since(before cpuTimes) cpuTimes {
	for name := range c {
		c[name] -= before[name]
	}
	maps.DeleteFunc(c, func(_ string, used time.Duration) bool { return used <= 0 })
	return c
}

func (c cpuTimes) formatPerCall(calls int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		parts = append(parts, fmt.Sprintf("%s %d µs", name, c[name].Microseconds()/int64(calls)))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// recordCPU records each program's CPU time per call.
func (s *server) recordCPU(label string, r run) {
	for _, part := range [][2]string{
		{"the server", s.getProgramName()}, {"Postgres", "postgres"}, {"Redis", "redis-server"}, {"anvil", "anvil"}, {"the load generator", "bench.test"},
	} {
		// A program that used less was idle.
		if used := r.cpu[part[1]]; used > 200*time.Millisecond {
			s.record(fmt.Sprintf("CPU per %s: %s (µs)", label, part[0]), float64(used.Microseconds())/float64(r.calls))
		}
	}
}

func (s *server) getProgramName() string {
	return gatewaytest.Must(gatewaytest.Must(procfs.NewProc(s.pid))(s).Comm())(s)
}

// readMemory returns the server's current and peak resident size, in megabytes.
func (s *server) readMemory() (now, peak float64) {
	status := gatewaytest.Must(gatewaytest.Must(procfs.NewProc(s.pid))(s).NewStatus())(s)
	return float64(status.VmRSS) / 1e6, float64(status.VmHWM) / 1e6
}
