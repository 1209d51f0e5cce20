//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"math/big"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/params"
	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/usdc"
)

const (
	walletCount      = 300
	initialBalance   = usdc.Amount(1_000_000_000)
	price            = usdc.Amount(10_000)
	confirmations    = 3
	shortToolTimeout = 2 * time.Second

	// commonSettings has one tool for each payment flow, named after that flow.
	commonSettings = `
confirmations: %d
max_unrecovered_gas: 1000000000000
rate_limits: {per_ip: 10000000, per_wallet: 10000000, registrations: 10000000}
tools:
  - {name: upfront, payment_flow: upfront, price: "%[2]s", upstream: "%[3]s", timeout: %[4]s}
  - {name: authorization, payment_flow: authorization, price: "%[2]s", upstream: "%[3]s", timeout: %[4]s}
`
	shortTimeoutSettings = "settle_timeout: 4s\nresume_window: 5s\nchallenge_ttl: 30s\nreconcile_interval: 10s\n"
	// maxLease is that settle_timeout plus the 12 seconds by which a request's lease exceeds it.
	maxLease = 16 * time.Second
)

// cluster is a deployment, its callers' wallets and its upstream.
type cluster struct {
	*subprocess.Deployment
	outageLog
	t         *testing.T
	chain     *chain
	proxies   []*gatewaytest.NodeProxy
	upstream  *upstream
	replicas  []*replica
	wallets   []gatewaytest.Wallet
	transport *http.Transport
	// depositors are the agents' wallets.
	depositors []gatewaytest.Wallet
	// Only one goroutine changes these fields. calls are those paid on chain.
	calls  []*call
	agents []*agent
	lastID callID
}

type replica struct {
	*subprocess.Gateway
	// healthy is the load balancer's view, which lags behind the replica's state.
	healthy atomic.Bool
	// faultMu is held while a fault affects the replica.
	faultMu   sync.Mutex
	processes []*subprocess.Process
}

func newCluster(t *testing.T, replicas, agents int, toolTimeout time.Duration, settings string) *cluster {
	cl := &cluster{t: t, chain: newChain(t), upstream: newUpstream(t), transport: &http.Transport{MaxIdleConnsPerHost: 256}}
	t.Cleanup(cl.transport.CloseIdleConnections)
	cl.Deployment = subprocess.NewDeployment(t, cl.chain.Controls)
	if !cl.Redis.IsReal() {
		t.Fatal("this test needs redis-server on the PATH")
	}
	second := cl.chain.NewKeyWallet()
	gatewaytest.RequireNoError(t, cl.chain.FundGas(t.Context(), new(big.Int).Mul(big.NewInt(1000), big.NewInt(params.Ether)), second.Address))
	cl.Secrets.RelayerKeys = append(cl.Secrets.RelayerKeys, second.Key)

	var addresses []common.Address
	for i := range walletCount + agents*walletsPerAgent {
		cl.wallets = append(cl.wallets, cl.chain.NewKeyWallet())
		addresses = append(addresses, cl.wallets[i].Address)
	}
	gatewaytest.RequireNoError(t, cl.chain.Fund(t.Context(), initialBalance, addresses...))
	cl.wallets, cl.depositors = cl.wallets[:walletCount], cl.wallets[walletCount:]
	cl.chain.startMining()

	cl.Secrets.RPCURLs = nil
	for range 2 {
		proxy := gatewaytest.NewNodeProxy(t, cl.chain.URL)
		proxy.Intercept(cl.chain.forward)
		cl.proxies, cl.Secrets.RPCURLs = append(cl.proxies, proxy), append(cl.Secrets.RPCURLs, proxy.URL)
	}
	for range replicas {
		cl.addReplica(fmt.Sprintf(commonSettings, confirmations, price, cl.upstream.URL, toolTimeout) + settings)
	}
	// A reorg must not remove the setup blocks.
	cl.waitForConfirmations()
	return cl
}

func (cl *cluster) addReplica(settings string) {
	r := &replica{Gateway: cl.Serve(cl.t, settings)}
	r.recordProcess()
	cl.replicas = append(cl.replicas, r)
	probe := http.Client{Transport: cl.transport, Timeout: 500 * time.Millisecond}
	runPeriodically(cl.t, probe.Timeout, func() {
		response, err := probe.Get(r.URL + "/healthz")
		if r.healthy.Store(err == nil); err == nil {
			response.Body.Close()
		}
	})
}

func (r *replica) recordProcess() {
	r.Quiet = true
	r.processes = append(r.processes, r.Process)
}

// restartReplica retries as a supervisor would, since a replica may fail to start while a service is down.
func (cl *cluster) restartReplica(r *replica) {
	for deadline := time.Now().Add(gatewaytest.WaitTimeout); time.Now().Before(deadline); time.Sleep(500 * time.Millisecond) {
		listens := r.TryRestart()
		if r.recordProcess(); listens {
			return
		}
	}
	cl.t.Errorf("a replica failed to restart:\n%s", r.Log())
}

func (cl *cluster) checkAlive(r *replica) bool {
	if !r.Exited() {
		return true
	}
	log := r.Log()
	cl.t.Errorf("a replica exited unexpectedly (%s):\n%s", r.ExitStatus(), log[max(0, len(log)-10_000):])
	return false
}

func (cl *cluster) waitForConfirmations() {
	head := func() uint64 { return gatewaytest.Must(cl.chain.Client.BlockNumber(cl.t.Context()))(cl.t) }
	confirmedAt := head() + confirmations - 1
	gatewaytest.WaitUntil(cl.t, "the newest block is confirmed", func() bool { return head() >= confirmedAt })
}

// countSettledCalls returns the number of calls with a payment that a block has included.
func (cl *cluster) countSettledCalls() (count int) {
	for _, c := range cl.calls {
		count += boolToInt(c.countPaymentsIncludedBefore(time.Now()) > 0)
	}
	return count
}

// connect opens the gateways' database. No amount in the report comes from it.
func (cl *cluster) connect() *pgx.Conn {
	db := gatewaytest.Must(pgx.Connect(cl.t.Context(), cl.Secrets.DatabaseURL))(cl.t)
	cl.t.Cleanup(func() { _ = db.Close(context.Background()) })
	return db
}

// waitUntilIdle waits until no payment or transaction is open. Failed and voided payments are only monitored, and do not count.
func (cl *cluster) waitUntilIdle() {
	db := cl.connect()
	for deadline := time.Now().Add(2 * gatewaytest.WaitTimeout); ; time.Sleep(250 * time.Millisecond) {
		rows, _ := db.Query(cl.t.Context(), `
			SELECT concat_ws(' ', kind, id, state, cause) FROM payments WHERE due_at IS NOT NULL AND state NOT IN ('failed', 'voided')
			UNION ALL SELECT 'relayer nonce ' || nonce FROM relay_slots WHERE closed_at IS NULL`)
		open := gatewaytest.Must(pgx.CollectRows(rows, pgx.RowTo[string]))(cl.t)
		if len(open) == 0 {
			break
		}
		if time.Now().After(deadline) {
			cl.t.Errorf("%d payments or transactions are still open, such as:\n%s", len(open), strings.Join(open[:min(len(open), 20)], "\n"))
			break
		}
	}
	for _, r := range cl.replicas {
		if cl.checkAlive(r) {
			r.WaitUntilReady()
		}
	}
}

// formatTrace returns a call's exchanges, its upstream runs and the replicas' log lines about its payments.
func (cl *cluster) formatTrace(c *call) string {
	if c == nil {
		return ""
	}
	var trace strings.Builder
	ids := make(map[string]bool)
	fmt.Fprintf(&trace, "call %d (%s, %s flow) of %s\n", c.ID, c.kind.name, c.flow, c.wallet.Address)
	for _, e := range c.exchanges {
		fmt.Fprintf(&trace, "%s to %s, replica %d, nonce %.10s, %s: %d %.200s\n",
			e.sentAt.Format(time.StampMilli), e.endedAt.Format(time.StampMilli), slices.Index(cl.replicas, e.replica), e.nonce, e.paymentID, e.status, e.text)
		if !e.disconnectedAt.IsZero() {
			fmt.Fprintf(&trace, "  its caller timed out at %s\n", e.disconnectedAt.Format(time.StampMilli))
		}
		ids[e.paymentID] = true
	}
	for _, run := range cl.upstream.listRuns(c.ID) {
		fmt.Fprintf(&trace, "run %+v\n", run)
		ids[run.paymentID] = true
	}
	delete(ids, "")
	for n, r := range cl.replicas {
		for _, process := range r.processes {
			for line := range strings.Lines(process.Log()) {
				for id := range ids {
					if strings.Contains(line, id) {
						fmt.Fprintf(&trace, "replica %d: %s", n, line)
					}
				}
			}
		}
	}
	return trace.String()
}
