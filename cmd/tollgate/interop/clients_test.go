//go:build interop

// Package interop_test runs the real binary against stock npm clients, anvil and Circle's token.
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

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestMain(m *testing.M) { subprocess.Main(m) }

const price = usdc.Amount(10_000)

// buildSettings configures two tools on upstream. The schema of "wide" exceeds Node's 16 KB header limit.
func buildSettings(upstream *gatewaytest.Upstream) string {
	return fmt.Sprintf(`
tools:
  - {name: echo, description: Echoes its arguments, price: "0.01", upstream: %[1]q}
  - name: wide
    description: Has a long schema
    price: "0.01"
    upstream: %[1]q
    input_schema: {type: object, properties: {text: {type: string, description: %[2]q}}}
`, upstream.URL, strings.Repeat("Some text. ", 1900))
}

func TestStockClientsPayDev(t *testing.T) {
	upstream, key := gatewaytest.NewUpstream(t), gatewaytest.Must(crypto.GenerateKey())(t)
	wallet := devchain.Wallet{Key: key, Address: crypto.PubkeyToAddress(key.PublicKey)}
	dev := subprocess.StartDev(t, subprocess.NewCommand(t, nil, "dev", "--config", subprocess.WriteConfig(t, buildSettings(upstream)), "--fund", wallet.Address.Hex()))
	logf(t, "tollgate dev is at %s, with its embedded chain", dev.URL)
	paymentScenario{url: dev.URL, chain: dev.Chain, payTo: dev.PayTo, upstream: upstream, wallet: wallet}.run(t, 1000_000_000)
}

func TestStockClientsPayServe(t *testing.T) {
	upstream, deployment := gatewaytest.NewUpstream(t), subprocess.NewAnvilDeployment(t, time.Second)
	wallet := deployment.Chain.NewKeyWallet()
	gatewaytest.RequireNoError(t, deployment.Chain.Fund(t.Context(), gatewaytest.InitialBalance, wallet.Address))
	gateway := deployment.Serve(t, buildSettings(upstream))
	logf(t, "tollgate serve is at %s, on anvil with Circle's USDC", gateway.URL)
	paymentScenario{url: gateway.URL, chain: deployment.Chain, payTo: deployment.Treasury(), upstream: upstream, wallet: wallet}.run(t, gatewaytest.InitialBalance)
	logf(t, "tollgate reconcile:\n%s", strings.TrimSpace(gateway.Reconcile("--from", "0")))
}

// paymentScenario is a gateway with one paying wallet.
type paymentScenario struct {
	url      string
	chain    devchain.Controls
	payTo    common.Address
	upstream *gatewaytest.Upstream
	wallet   devchain.Wallet
}

// run has each client make three calls that succeed and one that is refunded.
func (s paymentScenario) run(t *testing.T, funds usdc.Amount) {
	var spent usdc.Amount
	assertBalances := func(t *testing.T) {
		t.Helper()
		gatewaytest.AssertEqual(t, "the payer's balance", gatewaytest.Must(s.chain.GetBalance(t.Context(), s.wallet.Address))(t), funds-spent)
		gatewaytest.AssertEqual(t, "the seller's balance", gatewaytest.Must(s.chain.GetBalance(t.Context(), s.payTo))(t), spent)
		logf(t, "  on chain, the payer has %s USDC and the seller %s", funds-spent, spent)
	}
	for _, client := range []stockClient{{"v2", "@x402/fetch", "eip155:84532"}, {"v1", "x402-fetch", "base-sepolia"}} {
		t.Run(client.version, func(t *testing.T) {
			for _, call := range []struct{ description, path, body, result string }{
				{"calls a tool", "/tools/echo/call", `{"text":"hello"}`, `{"text":"hello"}`},
				{"names the tool in the body", "/v1/tools/call", `{"tool_name":"echo","arguments":{"text":"hello"}}`, `{"tool_name":"echo","result":{"text":"hello"}}`},
				{"calls a tool with a 20 KB schema", "/tools/wide/call", `{"text":"wide"}`, `{"text":"wide"}`},
			} {
				logf(t, "%s %s: POST %s", client.name, call.description, call.path)
				gatewaytest.AssertEqual(t, "the result", s.pay(t, client, call.path, call.body, http.StatusOK).Body, call.result)
				spent += price
				assertBalances(t)
			}
			logf(t, "%s calls a tool that fails: POST /tools/echo/call", client.name)
			failed := s.pay(t, client, "/tools/echo/call", `{"status":500}`, http.StatusInternalServerError)
			gatewaytest.AssertEqual(t, "payment_status", gatewaytest.Response{Body: failed.Body}.Field("payment_status"), "refund_pending")
			s.waitForRefund(t, failed)
			assertBalances(t)
		})
	}
	gatewaytest.AssertEqual(t, "tool runs", len(s.upstream.Runs()), 8)
}

// stockClient is an npm package, with its protocol version and that version's name for the network.
type stockClient struct{ version, name, network string }

// callOutcome is what pay.js prints. The client's own decoder produced the receipt.
type callOutcome struct {
	Status          int
	Body, PaymentID string
	Receipt         struct {
		Success     bool
		Transaction common.Hash
		Network     string
		Payer       common.Address
	}
}

func (s paymentScenario) pay(t *testing.T, client stockClient, path, body string, status int) (actual callOutcome) {
	t.Helper()
	node := exec.Command("node", "pay.js", client.name, s.url+path, body)
	node.Env = append(os.Environ(), "WALLET_KEY=0x"+subprocess.FormatKey(s.wallet.Key))
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(subprocess.Run(t, node, 0).Stdout()), &actual))
	gatewaytest.AssertEqual(t, "the status", actual.Status, status)
	gatewaytest.AssertEqual(t, "the receipt's success", actual.Receipt.Success, true)
	gatewaytest.AssertEqual(t, "the receipt's network", actual.Receipt.Network, client.network)
	gatewaytest.AssertEqual(t, "the receipt's payer", actual.Receipt.Payer, s.wallet.Address)
	s.assertTransfer(t, actual.Receipt.Transaction, s.wallet.Address, s.payTo)
	logf(t, "  %d, paid %s USDC in %s", actual.Status, price, actual.Receipt.Transaction)
	return actual
}

func (s paymentScenario) waitForRefund(t *testing.T, failed callOutcome) {
	t.Helper()
	var payment struct {
		Status      string
		Transaction common.Hash
		Refund      common.Hash `json:"refund_transaction"`
	}
	gatewaytest.WaitUntil(t, "the payment is refunded", func() bool {
		response, err := http.Get(s.url + "/v1/payments/" + failed.PaymentID)
		gatewaytest.RequireNoError(t, err)
		defer response.Body.Close()
		body := gatewaytest.Must(io.ReadAll(response.Body))(t)
		if (gatewaytest.Response{Body: string(body)}).Field("status") != "refunded" {
			return false
		}
		gatewaytest.RequireNoError(t, json.Unmarshal(body, &payment))
		return true
	})
	gatewaytest.AssertEqual(t, "the payment's transaction", payment.Transaction, failed.Receipt.Transaction)
	s.assertTransfer(t, payment.Refund, s.payTo, s.wallet.Address)
	logf(t, "  %s in %s", payment.Status, payment.Refund)
}

var transferEvent = crypto.Keccak256Hash([]byte("Transfer(address,address,uint256)"))

// assertTransfer asserts that transaction has a token transfer of price between from and to.
func (s paymentScenario) assertTransfer(t *testing.T, transaction common.Hash, from, to common.Address) {
	t.Helper()
	for _, log := range gatewaytest.Must(s.chain.Client.TransactionReceipt(t.Context(), transaction))(t).Logs {
		if log.Address == usdc.BaseSepolia.Token && log.Topics[0] == transferEvent &&
			log.Topics[1] == common.BytesToHash(from[:]) && log.Topics[2] == common.BytesToHash(to[:]) {
			gatewaytest.AssertEqual(t, "the amount transferred", usdc.Amount(common.BytesToHash(log.Data).Big().Int64()), price)
			return
		}
	}
	t.Fatalf("transaction %s has no transfer from %s to %s", transaction, from, to)
}

// logf logs without the file and line that t.Logf adds.
func logf(t *testing.T, format string, args ...any) { fmt.Fprintf(t.Output(), format+"\n", args...) }
