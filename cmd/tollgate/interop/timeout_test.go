//go:build interop

package interop_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

const (
	blockingArguments = `{"hold":true}`
	depositAmount     = usdc.Amount(100_000)

	goSDKClient    = "x402 Go SDK"
	mcpProxyClient = "MCP host behind the MCP proxy"
)

// These are names in application.js, and goSDKClient.
var (
	x402HTTPClients = []string{"@x402/fetch", "x402-fetch", goSDKClient}
	allStockClients = append([]string{
		"fetch with an API key", "MCP SDK 1 with x402", "MCP SDK 1 with an API key", "MCP SDK 2 with an API key", mcpProxyClient,
	}, x402HTTPClients...)
)

// application is a process that calls the echo tool through a stock client, with a wallet or an account of its own.
type application struct {
	t       *testing.T
	harness *gatewaytest.Harness
	process *subprocess.Process
	stdin   io.Writer
	wallet  gatewaytest.Wallet
	// agent is nil unless the client pays with an API key.
	agent        *gatewaytest.Agent
	outcomeCount int
}

// attemptOutcome is a line that the application prints. The client's own decoder produced the receipt.
type attemptOutcome struct {
	Status         int
	Body, Spending string
	Receipt        *struct {
		Success     bool
		ErrorReason x402.Reason
		Transaction string
	}
}

// startApplication runs application.js, or goSDKBinary for goSDKClient.
func startApplication(t *testing.T, h *gatewaytest.Harness, client, goSDKBinary, arguments string, env ...string) *application {
	a := &application{t: t, harness: h, wallet: h.NewWallet()}
	command := exec.Command("node", "application.js", client, h.URL, "echo", arguments)
	switch {
	case client == goSDKClient:
		command = exec.Command(goSDKBinary, h.URL+gatewaytest.EchoToolPath, arguments, "interactive")
	case client == mcpProxyClient:
		command.Args = append(command.Args, subprocess.BuildGateway(t))
	case strings.HasSuffix(client, "API key"):
		a.agent = new(h.NewFundedAgent(a.wallet, depositAmount))
		env = append(env, "API_KEY="+a.agent.APIKey)
	}
	command.Env = append(append(os.Environ(), "WALLET_KEY=0x"+subprocess.FormatKey(a.wallet.Key)), env...)
	a.stdin = gatewaytest.Must(command.StdinPipe())(t)
	a.process = subprocess.Start(t, command)
	return a
}

func (a *application) sendCommand(command string) {
	a.t.Helper()
	gatewaytest.Must(fmt.Fprintln(a.stdin, command))(a.t)
}

func (a *application) readOutcome() (outcome attemptOutcome) {
	a.t.Helper()
	gatewaytest.WaitUntil(a.t, "the application prints an outcome", func() bool { return strings.Count(a.process.Stdout(), "\n") > a.outcomeCount })
	gatewaytest.RequireNoError(a.t, json.Unmarshal([]byte(strings.Split(a.process.Stdout(), "\n")[a.outcomeCount]), &outcome))
	a.outcomeCount++
	return outcome
}

func (a *application) callAndRead() attemptOutcome {
	a.t.Helper()
	a.sendCommand("call")
	return a.readOutcome()
}

// interruptRun calls the tool, and sends command once the upstream has started. The upstream responds when a payment satisfies
// the SQL condition, which shows that the gateway has reacted, or when a second run starts.
func (a *application) interruptRun(command, condition string) {
	a.t.Helper()
	a.sendCommand("call")
	gatewaytest.WaitUntil(a.t, "the tool starts", func() bool { return len(a.harness.Upstream.Blocked) > 0 })
	// A client's timeout is longer than the delay after which a running call becomes joinable.
	gatewaytest.WaitUntil(a.t, "the call is joinable", func() bool {
		return a.harness.QueryCount(`SELECT count(*) FROM payments WHERE collector_until > now()`) > 0
	})
	a.sendCommand(command)
	gatewaytest.WaitUntil(a.t, "a payment satisfies "+condition, func() bool {
		return len(a.harness.Upstream.Blocked) > 1 || a.harness.QueryCount(`SELECT count(*) FROM payments WHERE `+condition) > 0
	})
	a.harness.Upstream.Release()
}

// assertCharged compares the net charge, after all refunds, with expected.
func (a *application) assertCharged(expected usdc.Amount) {
	a.t.Helper()
	a.harness.WaitUntilIdle()
	if a.agent != nil {
		a.harness.AssertAccountBalance(*a.agent, depositAmount-expected)
		return
	}
	a.harness.AssertSpent(a.wallet, expected)
}

func runForEachClient(t *testing.T, clients []string, arguments string, configure func(*gatewaytest.Harness), test func(*testing.T, *application)) {
	goSDKBinary := subprocess.Build(t, "testdata/x402go")
	for _, client := range clients {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			test(t, startApplication(t, gatewaytest.New(t, configure), client, goSDKBinary, arguments))
		})
	}
}

func TestRetryAfterATimeoutGetsTheResultForOneCharge(t *testing.T) {
	runForEachClient(t, allStockClients, blockingArguments, func(*gatewaytest.Harness) {}, func(t *testing.T, a *application) {
		a.interruptRun("call", "collector <> holder")
		retry := a.readOutcome()
		gatewaytest.AssertEqual(t, "the retry's status, with "+retry.Body, retry.Status, http.StatusOK)
		gatewaytest.AssertEqual(t, "the retry's result", retry.Body, blockingArguments)
		if retry.Spending != "" {
			gatewaytest.AssertEqual(t, "the MCP proxy's spending report", retry.Spending, "Cost: 0.01 USDC. Budget left: 0.015 USDC.")
		}
		a.assertCharged(gatewaytest.Price)
		a.harness.AssertRunCount(1)

		gatewaytest.AssertEqual(t, "the status of a call after the result", a.callAndRead().Status, http.StatusOK)
		a.assertCharged(2 * gatewaytest.Price)
		a.harness.AssertRunCount(2)
	})
}

func TestTimeoutWithoutARetryIsRefunded(t *testing.T) {
	configure := func(h *gatewaytest.Harness) { h.Options.Settings.ResumeWindow = time.Second }
	runForEachClient(t, allStockClients, blockingArguments, configure, func(_ *testing.T, a *application) {
		a.interruptRun("abort", "collector_until <= now()")
		a.assertCharged(0)
		a.harness.AssertRunCount(1)
	})
}

func TestPendingSettlementIsReportedAndJoinedByANewSignature(t *testing.T) {
	const arguments = `{"text":"hello"}`
	configure := func(h *gatewaytest.Harness) { h.Options.Settings.SettleTimeout = 10 * gatewaytest.PollInterval }
	runForEachClient(t, x402HTTPClients, arguments, configure, func(t *testing.T, a *application) {
		a.harness.Chain.SetMiningMode(devchain.Manual)
		// On a busy machine, settle_timeout can pass before the payment is broadcast.
		var pending attemptOutcome
		gatewaytest.WaitUntil(t, "a payment is pending", func() bool {
			pending = a.callAndRead()
			return gatewaytest.Response{Body: pending.Body}.Field("transaction") != ""
		})
		gatewaytest.AssertEqual(t, "the status", pending.Status, http.StatusServiceUnavailable)
		if pending.Receipt == nil {
			t.Fatalf("the client found no receipt on %s", pending.Body)
		}
		gatewaytest.AssertEqual(t, "the receipt's success", pending.Receipt.Success, false)
		gatewaytest.AssertEqual(t, "the receipt's errorReason", pending.Receipt.ErrorReason, x402.SettlementPending)
		gatewaytest.AssertEqual(t, "the receipt's transaction", pending.Receipt.Transaction, gatewaytest.Response{Body: pending.Body}.Field("transaction"))

		gatewaytest.AssertEqual(t, "the payment that a new signature joins", gatewaytest.Response{Body: a.callAndRead().Body}.Field("payment_id"),
			gatewaytest.Response{Body: pending.Body}.Field("payment_id"))
		a.harness.Chain.SetMiningMode(devchain.Instant)
		var last attemptOutcome
		gatewaytest.WaitUntil(t, "the payment settles", func() bool {
			last = a.callAndRead()
			return last.Status != http.StatusServiceUnavailable
		})
		gatewaytest.AssertEqual(t, "the result", last.Body, arguments)
		a.assertCharged(gatewaytest.Price)
		a.harness.AssertRunCount(1)
	})
}

func TestMCPProxyReportsARefund(t *testing.T) {
	const failingArguments, refundNotice = `{"status":500}`, " The payment of 0.01 USDC is refunded to the wallet."
	for name, c := range map[string]struct {
		hasNode         bool
		secondRemaining string
	}{"without a node": {false, "0.005"}, "with a node that confirms it": {true, "0.015"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, rpcURL := gatewaytest.New(t), ""
			if c.hasNode {
				rpcURL = h.Options.Secrets.RPCURLs[0]
			}
			a := startApplication(t, h, mcpProxyClient, "", failingArguments, "RPC_URL="+rpcURL)
			for _, remaining := range []string{"0.015", c.secondRemaining} {
				outcome := a.callAndRead()
				gatewaytest.AssertEqual(t, "the status", outcome.Status, http.StatusInternalServerError)
				gatewaytest.AssertEqual(t, "the spending", outcome.Spending, "Cost: 0.00 USDC. Budget left: "+remaining+" USDC."+refundNotice)
				a.assertCharged(0)
			}
		})
	}
}
