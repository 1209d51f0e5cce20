//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

// injectFunc injects a fault and removes it, early if ctx ends. It returns the number of processes, calls or transactions
// affected.
type injectFunc func(context.Context, *cluster, *rand.Rand) (affected int)

type fault struct {
	name   string
	inject injectFunc
}

// faultGroup injects its faults one at a time, in shuffled rounds. Groups run concurrently, so faults overlap.
type faultGroup struct {
	maxInterval time.Duration
	faults      []fault
}

var faultGroups = []faultGroup{
	{3 * time.Second, []fault{{"kill -9", onReplica(kill)}, {"SIGSTOP", onReplica(suspend(time.Second))}}},
	{15 * time.Second, []fault{{"SIGSTOP past a lease", onReplica(suspend(maxLease + time.Second))}}},
	{12 * time.Second, []fault{{"Postgres crash", crashPostgres}, {"Redis restart", restartRedis}, {"Redis flush", flushRedis}}},
	{3 * time.Second, []fault{
		{"RPC error, not forwarded", injectRPCFault(func(_ *chain, call *gatewaytest.RPC) bool { call.Fail("internal error"); return true })},
		{"RPC error, forwarded", injectRPCFault(func(c *chain, call *gatewaytest.RPC) bool { c.forward(call); call.Fail("internal error"); return true })},
		{"RPC disconnect, not forwarded", injectRPCFault(func(_ *chain, call *gatewaytest.RPC) bool { call.Drop(); return true })},
		{"RPC disconnect, forwarded", injectRPCFault(func(c *chain, call *gatewaytest.RPC) bool { c.forward(call); call.Drop(); return true })},
		{"transaction discarded", injectRPCFault(discardTransaction)},
	}},
	{14 * time.Second, []fault{
		{"transaction pool cleared", retryUntilEffective((*chain).dropPending)},
		{"reorg of 1 block", retryUntilEffective(func(c *chain) int { return c.reorg(1) })},
		{"reorg of 2 blocks", retryUntilEffective(func(c *chain) int { return c.reorg(2) })},
	}},
}

// faultInjector runs the fault groups, and counts the injections that affected something.
type faultInjector struct {
	groups               sync.WaitGroup
	mu                   sync.Mutex
	injections, affected map[string]int
}

func (cl *cluster) startFaults(ctx context.Context, seed uint64) *faultInjector {
	injector := &faultInjector{injections: make(map[string]int), affected: make(map[string]int)}
	for n, l := range faultGroups {
		schedule := rand.New(rand.NewPCG(seed, math.MaxUint64-uint64(n)))
		injector.groups.Go(func() {
			// A run lasts until every fault has been injected, so the first round has shorter intervals.
			for maxInterval := 2 * time.Second; ; maxInterval = l.maxInterval {
				for _, i := range schedule.Perm(len(l.faults)) {
					if !sleep(ctx, randomDuration(schedule, time.Second, maxInterval)) {
						return
					}
					// The number of random values that an injection uses depends on timing, so it has its own source.
					injector.record(l.faults[i].name, l.faults[i].inject(ctx, cl, rand.New(rand.NewPCG(seed, schedule.Uint64()))))
				}
			}
		})
	}
	return injector
}

func (injector *faultInjector) record(name string, affected int) {
	injector.mu.Lock()
	defer injector.mu.Unlock()
	injector.injections[name] += min(affected, 1)
	injector.affected[name] += affected
}

func (injector *faultInjector) listUninjected() (names []string) {
	injector.mu.Lock()
	defer injector.mu.Unlock()
	for _, l := range faultGroups {
		for _, f := range l.faults {
			if injector.injections[f.name] == 0 {
				names = append(names, f.name)
			}
		}
	}
	return names
}

func (injector *faultInjector) print(table io.Writer) {
	fmt.Fprint(table, "\nFault\tTimes\tProcesses, calls or transactions hit\n")
	for _, l := range faultGroups {
		for _, f := range l.faults {
			fmt.Fprintf(table, "%s\t%d\t%d\n", f.name, injector.injections[f.name], injector.affected[f.name])
		}
	}
}

// onReplica injects the fault into a replica that no other fault has locked.
func onReplica(inject func(context.Context, *cluster, *replica, *rand.Rand) int) injectFunc {
	return func(ctx context.Context, cl *cluster, random *rand.Rand) int {
		for _, i := range random.Perm(len(cl.replicas)) {
			if r := cl.replicas[i]; r.faultMu.TryLock() {
				defer r.faultMu.Unlock()
				if !cl.checkAlive(r) {
					cl.restartReplica(r)
				}
				defer cl.recordOutage(r)()
				return inject(ctx, cl, r, random)
			}
		}
		return 0
	}
}

func kill(ctx context.Context, cl *cluster, r *replica, random *rand.Rand) int {
	r.Kill()
	sleep(ctx, randomDuration(random, 0, 3*time.Second))
	cl.restartReplica(r)
	return 1
}

func suspend(minimum time.Duration) func(context.Context, *cluster, *replica, *rand.Rand) int {
	return func(ctx context.Context, _ *cluster, r *replica, random *rand.Rand) int {
		r.Signal(syscall.SIGSTOP)
		defer r.Signal(syscall.SIGCONT)
		if !sleep(ctx, randomDuration(random, minimum, minimum+4*time.Second)) {
			return 0
		}
		return 1
	}
}

type service interface {
	Stop()
	Start(context.Context) error
}

func (cl *cluster) restartService(ctx context.Context, s service, after time.Duration) int {
	s.Stop()
	sleep(ctx, after)
	if err := s.Start(cl.t.Context()); err != nil {
		cl.t.Errorf("restart service: %v", err)
	}
	return 1
}

func crashPostgres(ctx context.Context, cl *cluster, random *rand.Rand) int {
	defer cl.recordOutage(nil)()
	return cl.restartService(ctx, cl.Postgres, randomDuration(random, 0, 3*time.Second))
}

func restartRedis(ctx context.Context, cl *cluster, random *rand.Rand) int {
	return cl.restartService(ctx, cl.Redis, randomDuration(random, 0, 2*time.Second))
}

func flushRedis(_ context.Context, cl *cluster, _ *rand.Rand) int {
	connection := redis.NewClient(gatewaytest.Must(redis.ParseURL(cl.Redis.URL()))(cl.t))
	defer func() { _ = connection.Close() }()
	gatewaytest.RequireNoError(cl.t, connection.FlushAll(cl.t.Context()).Err())
	return 1
}

// injectRPCFault applies intercept to every call to one RPC URL for a random duration, and to some calls to the other.
func injectRPCFault(intercept func(*chain, *gatewaytest.RPC) bool) injectFunc {
	return func(ctx context.Context, cl *cluster, random *rand.Rand) int {
		duration, primary, percent := randomDuration(random, 500*time.Millisecond, 2*time.Second), random.IntN(len(cl.proxies)), random.IntN(80)
		var affected atomic.Int64
		var randomMu sync.Mutex
		for i, proxy := range cl.proxies {
			proxy.Intercept(func(call *gatewaytest.RPC) {
				randomMu.Lock()
				chosen := i == primary || random.IntN(100) < percent
				randomMu.Unlock()
				if chosen && intercept(cl.chain, call) {
					affected.Add(1)
				} else {
					cl.chain.forward(call)
				}
			})
			defer proxy.Intercept(cl.chain.forward)
		}
		// The gateways use one URL at a time, so the fault is extended until it affects a call.
		for waited := 0; sleep(ctx, duration) && affected.Load() == 0 && waited < 3; {
			waited++
		}
		return int(affected.Load())
	}
}

// discardTransaction acknowledges a transaction as a node would, without forwarding it.
func discardTransaction(_ *chain, call *gatewaytest.RPC) bool {
	var signed hexutil.Bytes
	if call.Method != "eth_sendRawTransaction" || signed.UnmarshalJSON(call.Params[0]) != nil {
		return false
	}
	call.Reply(crypto.Keccak256Hash(signed))
	return true
}

func retryUntilEffective(inject func(*chain) int) injectFunc {
	return func(ctx context.Context, cl *cluster, _ *rand.Rand) (affected int) {
		for affected == 0 && sleep(ctx, blockTime/7) {
			affected = inject(cl.chain)
		}
		return affected
	}
}
