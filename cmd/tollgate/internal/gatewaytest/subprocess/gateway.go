package subprocess

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// Gateway is a running `tollgate serve`. Restart replaces its Process, and keeps its URL.
type Gateway struct {
	*Process
	URL string

	settings string
	env      []string
}

// Serve starts a replica on a free port, and waits until it is ready.
// The settings are a YAML configuration without `network` and `listen`.
func (d *Deployment) Serve(t testing.TB, settings string) *Gateway {
	t.Helper()
	g := &Gateway{settings: settings + "\nnetwork: " + d.Chain.Network.Name, env: d.Env()}
	g.launch(t, "127.0.0.1:0")
	g.URL = g.WaitForOutput(listeningPattern)
	g.WaitUntilReady()
	return g
}

const listeningPattern = `"msg":"listening","url":"([^"]+)"`

func (g *Gateway) launch(t testing.TB, address string) {
	t.Helper()
	g.Process = Start(t, NewCommand(t, g.env, "serve", "--config", WriteConfig(t, g.settings+"\nlisten: "+address+"\n")))
}

// Restart kills the replica if it is running, starts it again on the same port, and returns once it listens.
func (g *Gateway) Restart() {
	g.t.Helper()
	if !g.TryRestart() {
		g.t.Fatal("the replica exited before it listened")
	}
}

// TryRestart is Restart for when a service may be down. It returns false if the replica exits before it listens.
func (g *Gateway) TryRestart() bool {
	g.t.Helper()
	g.Kill()
	g.launch(g.t, strings.TrimPrefix(g.URL, "http://"))
	return g.waitForMatch(listeningPattern) != nil
}

// WaitUntilReady waits until /readyz succeeds.
func (g *Gateway) WaitUntilReady() {
	g.t.Helper()
	probe := http.Client{Timeout: gatewaytest.WaitTimeout}
	gatewaytest.WaitUntil(g.t, "the gateway is ready", func() bool {
		response := gatewaytest.Must(probe.Get(g.URL + "/readyz"))(g.t) //nolint:bodyclose // closed below
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
}

// Reconcile runs `tollgate reconcile` on the replica's deployment, and fails the test unless it exits with 0.
func (g *Gateway) Reconcile(flags ...string) (report string) {
	g.t.Helper()
	p := g.StartReconcile(flags...)
	gatewaytest.AssertEqual(g.t, "exit code", p.Wait(), 0)
	return p.Stdout()
}

// StartReconcile starts `tollgate reconcile` on the replica's deployment.
func (g *Gateway) StartReconcile(flags ...string) *Process {
	g.t.Helper()
	args := append([]string{"reconcile", "--config", WriteConfig(g.t, g.settings)}, flags...)
	return Start(g.t, NewCommand(g.t, g.env, args...))
}

// DevServer is a running `tollgate dev`, with the addresses from its banner.
type DevServer struct {
	*Process
	URL   string
	PayTo common.Address
	// Chain is read-only, since the admin's key stays inside the process.
	Chain devchain.Controls
}

// StartDev starts command, which runs `tollgate dev`, on a free port, and waits for its banner.
func StartDev(t testing.TB, command *exec.Cmd) *DevServer {
	t.Helper()
	command.Args = append(command.Args, "--listen", "127.0.0.1:0")
	p := Start(t, command)
	chain := gatewaytest.Must(devchain.NewControls(p.WaitForOutput(`  Chain +(\S+) `), usdc.BaseSepolia, gatewaytest.Must(crypto.GenerateKey())(t)))(t)
	t.Cleanup(chain.Client.Close)
	return &DevServer{Process: p, URL: p.WaitForOutput(`  Gateway +(\S+)\n`), PayTo: common.HexToAddress(p.WaitForOutput(`  Pay to +(\S+)\n`)), Chain: chain}
}
