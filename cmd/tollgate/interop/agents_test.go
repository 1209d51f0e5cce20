//go:build interop

package interop_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

const (
	echoCall          = `{"name":"echo","arguments":{"text":"hello"}}`
	examplesDirectory = "../../../docs/examples/"
	// The examples call calculate_position_size.
	examplePrice = usdc.Amount(3_000)
)

// mcpSession is what mcp.js prints.
type mcpSession struct {
	Tools   []struct{ Name, Description string }
	Results []struct {
		IsError           bool
		Content           []struct{ Text string }
		StructuredContent x402.PaymentRequired
		Meta              struct {
			Receipt struct{ Transaction string } `json:"x402/payment-response"`
		} `json:"_meta"`
	}
	Errors []string
	log    string
}

func (b devGateway) runClient(t *testing.T, command *exec.Cmd, env ...string) *subprocess.Process {
	t.Helper()
	key := "0x" + subprocess.FormatKey(b.wallet.Key)
	command.Env = append(append(os.Environ(), "WALLET_KEY="+key, "TOLLGATE_WALLET_KEY="+key), env...)
	return subprocess.Run(t, command, 0)
}

func (b devGateway) runMCPClient(t *testing.T, paymentMethod, apiKey string, calls ...string) (actual mcpSession) {
	t.Helper()
	node := b.runClient(t, exec.Command("node", "mcp.js", paymentMethod, b.url+"/mcp", "["+strings.Join(calls, ",")+"]", subprocess.BuildGateway(t)), "API_KEY="+apiKey)
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(node.Stdout()), &actual))
	gatewaytest.AssertEqual(t, "the SDK's errors", strings.Join(actual.Errors, "; "), "")
	described := map[string]string{}
	for _, tool := range actual.Tools {
		described[tool.Name] = tool.Description
	}
	gatewaytest.AssertEqual(t, "echo's description", described["echo"], "Echoes its arguments. Cost: $0.01 USDC per call")
	gatewaytest.AssertEqual(t, "loose's description", described["loose"], "Cost: $0.01 USDC per call")
	actual.log = node.Log()
	return actual
}

func assertContains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q not found in %.2000s", part, text)
	}
}

func TestAgentsFindAndPayForTools(t *testing.T) {
	upstream, key := gatewaytest.NewUpstream(t), gatewaytest.Must(crypto.GenerateKey())(t)
	wallet := gatewaytest.Wallet{Key: key, Address: crypto.PubkeyToAddress(key.PublicKey)}
	// Unless the gateway normalizes it, the schema of "loose" makes the SDK reject the whole listing.
	config := subprocess.WriteConfig(t, buildSettings(upstream)+`  - {name: loose, price: "0.01", input_schema: {properties: {any: true}}, upstream: "`+upstream.URL+`"}
  - {builtin: calculate_position_size}`)
	dev := subprocess.StartDev(t, subprocess.NewCommand(t, nil, "dev", "--config", config, "--fund", wallet.Address.Hex()))
	b := devGateway{dev.URL, dev.Chain, wallet}
	runSubtest := func(name string, amount usdc.Amount, agent func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			before := b.getSpent(t)
			agent(t)
			gatewaytest.AssertEqual(t, "spent on chain", b.getSpent(t)-before, amount)
			logf(t, "spent %s USDC on chain", amount)
		})
	}
	assertPaidIn := func(t *testing.T, transaction string) {
		t.Helper()
		paymentScenario{chain: dev.Chain}.assertTransfer(t, common.HexToHash(transaction), wallet.Address, dev.PayTo)
	}

	runSubtest("the MCP SDK gets a challenge", 0, func(t *testing.T) {
		result := b.runMCPClient(t, "unpaid", "", echoCall).Results[0]
		gatewaytest.AssertEqual(t, "isError", result.IsError, true)
		gatewaytest.AssertEqual(t, "the resource", result.StructuredContent.Resource.URL, "mcp://tool/echo")
		gatewaytest.AssertEqual(t, "the price", result.StructuredContent.Accepts[0].Amount, "10000")
	})
	runSubtest("the MCP SDK pays by x402", price, func(t *testing.T) {
		result := b.runMCPClient(t, "x402", "", echoCall).Results[0]
		gatewaytest.AssertEqual(t, "the result", result.Content[0].Text, `{"text":"hello"}`)
		assertPaidIn(t, result.Meta.Receipt.Transaction)
	})
	runSubtest("the MCP SDK pays by API key", 5*price, func(t *testing.T) {
		agent := b.register(t, "@x402/fetch")
		agent.send(t, b.url+"/v1/billing/deposit", `{"amount":"0.05"}`).AssertStatus(t, http.StatusOK)
		gatewaytest.AssertEqual(t, "the result", b.runMCPClient(t, "key", agent.apiKey, echoCall).Results[0].Content[0].Text, `{"text":"hello"}`)
		gatewaytest.AssertEqual(t, "the balance", parseAmountField(t, agent.send(t, b.url+"/v1/billing/balance", ""), "balance"), 4*price)
	})
	runSubtest("the MCP SDK pays through the MCP proxy", 2*price, func(t *testing.T) {
		session := b.runMCPClient(t, "proxy", "", echoCall, `{"name":"wide","arguments":{"text":7}}`, echoCall, echoCall)
		for i, expected := range []struct{ result, spending string }{
			{`{"text":"hello"}`, "Cost: 0.01 USDC. Budget left: 0.015 USDC."},
			{`"loc":["body","text"]`, "Budget left: 0.015 USDC."},
			{`{"text":"hello"}`, "Cost: 0.01 USDC. Budget left: 0.005 USDC."},
			{"above the 0.005 left of the budget", "Budget left: 0.005 USDC."},
		} {
			gatewaytest.AssertEqual(t, "isError", session.Results[i].IsError, i%2 == 1)
			assertContains(t, session.Results[i].Content[0].Text, expected.result)
			assertContains(t, session.Results[i].Content[1].Text, expected.spending)
		}
		assertPaidIn(t, session.Results[0].Meta.Receipt.Transaction)
		assertContains(t, session.log, "left=0.005")
	})
	runSubtest("the x402 Go client pays over HTTP", price, func(t *testing.T) {
		var actual callOutcome
		client := subprocess.Build(t, "testdata/x402go")
		gatewaytest.RequireNoError(t, json.Unmarshal([]byte(b.runClient(t, exec.Command(client, b.url+gatewaytest.EchoToolPath, `{"text":"hello"}`)).Stdout()), &actual))
		gatewaytest.AssertEqual(t, "the result", actual.Body, `{"text":"hello"}`)
		gatewaytest.AssertEqual(t, "the receipt's payer", actual.Receipt.Payer, wallet.Address)
		assertPaidIn(t, actual.Receipt.Transaction.Hex())
	})
	runSubtest("the Go example", examplePrice, func(t *testing.T) {
		output := b.runClient(t, exec.Command(subprocess.Build(t, examplesDirectory+"go"), b.url)).Stdout()
		assertContains(t, output, `"shares":363`)
		assertContains(t, output, "Paid 0.003 USDC in 0x")
	})
	runSubtest("the TypeScript example", examplePrice, func(t *testing.T) {
		// A copy of the example runs with this directory's node_modules.
		dir := t.TempDir()
		for _, name := range []string{"agent.ts", "package.json"} {
			gatewaytest.RequireNoError(t, os.WriteFile(filepath.Join(dir, name), gatewaytest.Must(os.ReadFile(examplesDirectory+"typescript/"+name))(t), 0o600))
		}
		gatewaytest.RequireNoError(t, os.Symlink(gatewaytest.Must(filepath.Abs("node_modules"))(t), filepath.Join(dir, "node_modules")))
		output := b.runClient(t, exec.Command("node", filepath.Join(dir, "agent.ts"), b.url)).Stdout()
		assertContains(t, output, `"shares":363`)
		assertContains(t, output, "Paid in 0x")
	})
}
