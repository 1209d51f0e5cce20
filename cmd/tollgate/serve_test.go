package main

import (
	"crypto/rand"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
)

const (
	baseSettings    = "listen: 127.0.0.1:0\ntools: [{builtin: calculate_position_size}]\n"
	testnetSettings = baseSettings + "network: base-sepolia\n"
	keyPrefix       = "APIKEY"
)

// withAPIKeys adds an API key to each part of a URL where node providers accept one.
func withAPIKeys(nodeURL string) []string {
	key := keyPrefix + rand.Text()
	return []string{strings.Replace(nodeURL, "://", "://"+key+":"+key+"@", 1) + "/v2/" + key + "?key=" + key}
}

func assertNoSecret(t *testing.T, output string, d *subprocess.Deployment) {
	t.Helper()
	password := func(address string) string {
		text, _ := gatewaytest.Must(url.Parse(address))(t).User.Password()
		return text
	}
	for name, secret := range map[string]string{
		"the treasury key": subprocess.FormatKey(d.Secrets.TreasuryKey), "the relayer key": subprocess.FormatKey(d.Secrets.RelayerKeys[0]),
		"the database's password": password(d.Secrets.DatabaseURL), "Redis's password": password(d.Secrets.RedisURL), "the node's API key": keyPrefix,
	} {
		if strings.Contains(strings.ToLower(output), strings.ToLower(secret)) {
			t.Errorf("the output contains %s", name)
		}
	}
}

// assertServeFails checks that serve exits with 1, and that its output contains each part of cause and no secret.
func assertServeFails(t *testing.T, d *subprocess.Deployment, yaml string, cause ...string) {
	t.Helper()
	output := subprocess.Run(t, subprocess.NewCommand(t, d.Env(), "serve", "--config", subprocess.WriteConfig(t, yaml)), 1).Log()
	assertContains(t, output, cause...)
	assertNoSecret(t, output, d)
}

func withClosedPort(t *testing.T, serviceURL string) string {
	listener := gatewaytest.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	gatewaytest.RequireNoError(t, listener.Close())
	address := gatewaytest.Must(url.Parse(serviceURL))(t)
	address.Host = listener.Addr().String()
	return address.String()
}

func withWrongPassword(t *testing.T, serviceURL string) string {
	address := gatewaytest.Must(url.Parse(serviceURL))(t)
	address.User = url.UserPassword(address.User.Username(), rand.Text())
	return address.String()
}

func TestServeReportsStartupErrors(t *testing.T) {
	t.Parallel()
	deployment, chain := startDeployment(t, devchain.Options{})
	deployment.Secrets.RPCURLs = withAPIKeys(gatewaytest.NewNodeProxy(t, chain.URL).URL)

	t.Run("bad setting", func(t *testing.T) {
		assertServeFails(t, deployment, testnetSettings+"settle_timeout: soon\n", "tollgate.yaml:4: settle_timeout")
	})
	t.Run("wrong chain id", func(t *testing.T) {
		assertServeFails(t, deployment, baseSettings+"network: polygon\n", "TOLLGATE_RPC_URL", "84532", "137")
	})
	t.Run("wrong token domain", func(t *testing.T) {
		other := gatewaytest.Must(devchain.Start(devchain.Options{TokenName: "USD Coin"}))(t)
		t.Cleanup(func() { gatewaytest.RequireNoError(t, other.Close()) })
		changed := *deployment
		changed.Secrets.RPCURLs = withAPIKeys(gatewaytest.NewNodeProxy(t, other.URL).URL)
		assertServeFails(t, &changed, testnetSettings, "base-sepolia", "domain")
	})
	for _, c := range []struct {
		name, variable string
		corrupt        func(*config.Secrets)
	}{
		{"no node", "TOLLGATE_RPC_URL", func(s *config.Secrets) { s.RPCURLs = []string{withClosedPort(t, s.RPCURLs[0])} }},
		{"no WebSocket node", "TOLLGATE_RPC_URL", func(s *config.Secrets) {
			s.RPCURLs = []string{strings.Replace(withClosedPort(t, s.RPCURLs[0]), "http", "ws", 1)}
		}},
		{"no Postgres", "TOLLGATE_DATABASE_URL", func(s *config.Secrets) { s.DatabaseURL = withClosedPort(t, s.DatabaseURL) }},
		{"no Redis", "TOLLGATE_REDIS_URL", func(s *config.Secrets) { s.RedisURL = withClosedPort(t, s.RedisURL) }},
		{"wrong Postgres password", "TOLLGATE_DATABASE_URL", func(s *config.Secrets) { s.DatabaseURL = withWrongPassword(t, s.DatabaseURL) }},
		{"wrong Redis password", "TOLLGATE_REDIS_URL", func(s *config.Secrets) { s.RedisURL = withWrongPassword(t, s.RedisURL) }},
		{"bad Postgres option", "TOLLGATE_DATABASE_URL", func(s *config.Secrets) { s.DatabaseURL += "&connect_timeout=soon" }},
		{"bad Redis option", "TOLLGATE_REDIS_URL", func(s *config.Secrets) { s.RedisURL += "?dial_timeout=soon" }},
	} {
		changed := *deployment
		c.corrupt(&changed.Secrets)
		t.Run(c.name, func(t *testing.T) { assertServeFails(t, &changed, testnetSettings, c.variable) })
	}
}

func TestServeLogsOutagesWithoutSecrets(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*subprocess.Deployment, *gatewaytest.TCPProxy){
		"node":     func(_ *subprocess.Deployment, node *gatewaytest.TCPProxy) { node.Disconnect() },
		"Postgres": func(d *subprocess.Deployment, _ *gatewaytest.TCPProxy) { d.Postgres.Stop() },
		"Redis":    func(d *subprocess.Deployment, _ *gatewaytest.TCPProxy) { d.Redis.Stop() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			deployment, chain := startDeployment(t, devchain.Options{})
			node := gatewaytest.NewTCPProxy(t, gatewaytest.NewNodeProxy(t, chain.URL).URL)
			deployment.Secrets.RPCURLs = withAPIKeys(node.URL)
			gateway := deployment.Serve(t, formatEchoTool(gatewaytest.NewUpstream(t)))
			stop(deployment, node)

			var result []byte
			gatewaytest.WaitUntil(t, "a call gets 503", func() bool {
				response, err := http.Post(gateway.URL+gatewaytest.EchoToolPath, "application/json", nil)
				gatewaytest.RequireNoError(t, err)
				defer response.Body.Close()
				result = gatewaytest.Must(httputil.DumpResponse(response, true))(t)
				return response.StatusCode == http.StatusServiceUnavailable
			})
			gateway.WaitForOutput(`"level":"(WARN|ERROR)"`)
			gateway.Signal(syscall.SIGTERM)
			gatewaytest.AssertEqual(t, "exit code", gateway.Wait(), 0)
			assertNoSecret(t, gateway.Log()+string(result), deployment)
		})
	}
}

func TestServeFinishesAPaidCallOnSIGTERM(t *testing.T) {
	t.Parallel()
	deployment, chain := startDeployment(t, devchain.Options{})
	upstream, wallet := gatewaytest.NewUpstream(t), newFundedWallet(t, chain)
	gateway := deployment.Serve(t, formatEchoTool(upstream))
	caller := subprocess.Start(t, newCallCommand(t, wallet, "--json", gateway.URL+gatewaytest.EchoToolPath, `{"hold":true}`))
	gatewaytest.WaitUntil(t, "the tool runs", func() bool { return len(upstream.Blocked) > 0 })

	gateway.Signal(syscall.SIGTERM)
	gatewaytest.WaitUntil(t, "the gateway accepts no new connections", func() bool {
		connection, err := net.Dial("tcp", strings.TrimPrefix(gateway.URL, "http://"))
		if err == nil {
			gatewaytest.RequireNoError(t, connection.Close())
		}
		return err != nil
	})
	upstream.Release()
	gatewaytest.AssertEqual(t, "the caller's exit code", caller.Wait(), 0)
	assertContains(t, caller.Stdout(), `"status":200,"result":{"hold":true}`)
	gatewaytest.AssertEqual(t, "the gateway's exit code", gateway.Wait(), 0)
	assertNoSecret(t, gateway.Log(), deployment)
	gatewaytest.AssertEqual(t, "the balance", gatewaytest.Must(chain.GetBalance(t.Context(), wallet.Address))(t), gatewaytest.InitialBalance-gatewaytest.Price)
	assertContains(t, gateway.Reconcile(), "The ledger matches the chain.")
}

func TestServeAcceptsPaymentsAfterSIGSTOPAndSIGKILL(t *testing.T) {
	t.Parallel()
	deployment, chain := startDeployment(t, devchain.Options{})
	wallet := newFundedWallet(t, chain)
	gateway := deployment.Serve(t, formatEchoTool(gatewaytest.NewUpstream(t)))

	gateway.Signal(syscall.SIGSTOP)
	caller := subprocess.Start(t, newCallCommand(t, wallet, gateway.URL+gatewaytest.EchoToolPath, "{}"))
	gateway.Signal(syscall.SIGCONT)
	gatewaytest.AssertEqual(t, "the caller's exit code", caller.Wait(), 0)

	gateway.Kill()
	gatewaytest.AssertEqual(t, "the gateway's exit code", gateway.Wait(), -1)
	gateway.Restart()
	gateway.WaitUntilReady()
	subprocess.Run(t, newCallCommand(t, wallet, gateway.URL+gatewaytest.EchoToolPath, "{}"), 0)
	gatewaytest.AssertEqual(t, "the balance", gatewaytest.Must(chain.GetBalance(t.Context(), wallet.Address))(t), gatewaytest.InitialBalance-2*gatewaytest.Price)
	assertContains(t, gateway.Reconcile(), "The ledger matches the chain.")
}
