//go:build interop

package interop_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	devprocess "github.com/tollgate/tollgate/cmd/tollgate/devstack/subprocess"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/payment/client"
)

func TestServeThroughSentinel(t *testing.T) {
	t.Parallel()
	master := startRedis(t, "repl-diskless-sync-delay 0")
	replica := startRedis(t, "replicaof 127.0.0.1 "+master.port)
	replica.WaitForOutput("Finished with success")
	sentinel := startRedis(t, "sentinel monitor main 127.0.0.1 "+master.port+" 1\n"+
		"sentinel down-after-milliseconds main 60000\nsentinel failover-timeout main 5000", "--sentinel")
	sentinel.WaitForOutput(`\+slave`)

	s := serveWithRedis(t, "redis+sentinel://127.0.0.1:"+sentinel.port+"?master_name=main")
	s.exhaustWalletLimit(t)
	master.flushScripts(t)
	limited := s.exhaustWalletLimit(t)

	writer := master.client.Conn()
	// A rate limit is stored as the time at which its bucket is full again. Adding an hour outlasts any failover.
	for _, limit := range gatewaytest.Must(writer.Keys(t.Context(), "rate:*:wallet:*").Result())(t) {
		gatewaytest.RequireNoError(t, errors.Join(writer.Persist(t.Context(), limit).Err(), writer.IncrByFloat(t.Context(), limit, 3600).Err()))
	}
	gatewaytest.WaitUntil(t, "the replica is up to date", func() bool { return gatewaytest.Must(writer.Do(t.Context(), "WAIT", 1, 500).Int())(t) == 1 })
	replica.flushScripts(t)
	master.Kill()
	gatewaytest.RequireNoError(t, sentinel.client.Do(t.Context(), "SENTINEL", "SET", "main", "down-after-milliseconds", 1000).Err())
	sentinel.WaitForOutput(`\+switch-master`)
	s.gateway.WaitUntilReady()
	gatewaytest.AssertEqual(t, "a limited wallet after the failover", s.pay(t, limited), http.StatusTooManyRequests)
	s.exhaustWalletLimit(t)
	s.exhaustIPLimit(t)
	s.gateway.Reconcile()
}

func TestServeThroughCluster(t *testing.T) {
	t.Parallel()
	var nodes []redisServer
	for _, slots := range [][2]int{{0, 5460}, {5461, 10922}, {10923, 16383}} {
		bus := getFreePort(t)
		node := startRedis(t, "cluster-enabled yes\ncluster-port "+bus)
		gatewaytest.RequireNoError(t, node.client.ClusterAddSlotsRange(t.Context(), slots[0], slots[1]).Err())
		for _, earlier := range nodes {
			gatewaytest.RequireNoError(t, earlier.client.Do(t.Context(), "CLUSTER", "MEET", "127.0.0.1", node.port, bus).Err())
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		node.WaitForOutput("Cluster state changed: ok")
	}

	s := serveWithRedis(t, "redis+cluster://127.0.0.1:"+nodes[0].port+"?addr=127.0.0.1:"+nodes[1].port)
	s.exhaustWalletLimit(t)
	for _, node := range nodes {
		node.flushScripts(t)
	}
	s.exhaustWalletLimit(t)
	s.exhaustIPLimit(t)
	for i, node := range nodes {
		if len(gatewaytest.Must(node.client.Keys(t.Context(), "tollgate:c:*").Result())(t)) == 0 {
			t.Errorf("node %d has no challenge", i)
		}
	}
	s.gateway.Reconcile()
}

type redisServer struct {
	*subprocess.Process
	port   string
	client *redis.Client
}

func getFreePort(t *testing.T) string {
	return strconv.Itoa(gatewaytest.Must(devprocess.FreePort())(t))
}

func startRedis(t *testing.T, config string, flags ...string) redisServer {
	t.Helper()
	dir, port := t.TempDir(), getFreePort(t)
	path := filepath.Join(dir, "redis.conf")
	gatewaytest.RequireNoError(t, os.WriteFile(path, fmt.Appendf(nil, "bind 127.0.0.1\nport %s\ndir %q\n%s\n", port, dir, config), 0o600))
	server := redisServer{subprocess.Start(t, exec.Command("redis-server", append([]string{path}, flags...)...)), port,
		redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port})}
	t.Cleanup(func() { _ = server.client.Close() })
	server.WaitForOutput("Ready to accept connections|Sentinel ID is")
	return server
}

func (s redisServer) flushScripts(t *testing.T) {
	t.Helper()
	gatewaytest.RequireNoError(t, s.client.ScriptFlush(t.Context()).Err())
}

// A perWallet limit of 2 refills one request every 30 s.
const perWallet, perIP = 2, 100

type limitedGateway struct {
	gateway *subprocess.Gateway
	chain   *devchain.Chain
}

func serveWithRedis(t *testing.T, redisURL string) limitedGateway {
	t.Helper()
	chain := gatewaytest.Must(devchain.Start(devchain.Options{}))(t)
	t.Cleanup(func() { gatewaytest.RequireNoError(t, chain.Close()) })
	chain.SetMiningMode(devchain.Paced)
	deployment := subprocess.NewDeployment(t, chain.Controls)
	deployment.Secrets.RedisURL = redisURL
	limits := fmt.Sprintf("rate_limits: {per_ip: %d, per_wallet: %d}", perIP, perWallet)
	return limitedGateway{deployment.Serve(t, buildSettings(gatewaytest.NewUpstream(t))+limits), chain}
}

func (s limitedGateway) post(t *testing.T, transport http.RoundTripper) (status int) {
	t.Helper()
	caller := http.Client{Transport: transport, Timeout: gatewaytest.WaitTimeout}
	response, err := caller.Post(s.gateway.URL+gatewaytest.EchoToolPath, "application/json", strings.NewReader("{}"))
	gatewaytest.RequireNoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func (s limitedGateway) pay(t *testing.T, wallet devchain.Wallet) (status int) {
	t.Helper()
	return s.post(t, &client.Transport{Signer: client.KeySigner(wallet.Key), MaxPrice: price, RetryFor: -1})
}

// exhaustWalletLimit pays from a new wallet until it gets a 429.
func (s limitedGateway) exhaustWalletLimit(t *testing.T) devchain.Wallet {
	t.Helper()
	wallet := s.chain.NewKeyWallet()
	gatewaytest.RequireNoError(t, s.chain.Fund(t.Context(), gatewaytest.InitialBalance, wallet.Address))
	for range perWallet {
		gatewaytest.AssertEqual(t, "a paid call", s.pay(t, wallet), http.StatusOK)
	}
	gatewaytest.AssertEqual(t, "a call over the wallet's limit", s.pay(t, wallet), http.StatusTooManyRequests)
	gatewaytest.AssertEqual(t, "spent on chain", gatewaytest.InitialBalance-gatewaytest.Must(s.chain.GetBalance(t.Context(), wallet.Address))(t), perWallet*price)
	return wallet
}

func (s limitedGateway) exhaustIPLimit(t *testing.T) {
	t.Helper()
	for range 2 * perIP {
		status := s.post(t, nil)
		if status == http.StatusTooManyRequests {
			return
		}
		gatewaytest.AssertEqual(t, "an unpaid call", status, http.StatusPaymentRequired)
	}
	t.Fatal("the per-IP limit rejected no request")
}
