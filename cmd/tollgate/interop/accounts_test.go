//go:build interop

package interop_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// accountClient is one of the clients in account.js, with its credentials.
type accountClient struct {
	client string
	wallet gatewaytest.Wallet
	apiKey string
}

// send makes a GET if the body is empty. If the client throws, Status is zero and Body is its message.
func (c accountClient) send(t *testing.T, url, body string) (actual gatewaytest.Response) {
	t.Helper()
	node := exec.Command("node", "account.js", c.client, url, body)
	node.Env = append(os.Environ(), "WALLET_KEY=0x"+subprocess.FormatKey(c.wallet.Key), "API_KEY="+c.apiKey)
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(subprocess.Run(t, node, 0).Stdout()), &actual))
	logf(t, "%s: %s %s: %d", c.client, url, body, actual.Status)
	return actual
}

// devGateway is `tollgate dev`, with one wallet that started with devFunds.
type devGateway struct {
	url    string
	chain  devchain.Controls
	wallet gatewaytest.Wallet
}

const devFunds = usdc.Amount(1000_000_000)

func startDevGateway(t *testing.T) devGateway {
	key := gatewaytest.Must(crypto.GenerateKey())(t)
	wallet := gatewaytest.Wallet{Key: key, Address: crypto.PubkeyToAddress(key.PublicKey)}
	config := subprocess.WriteConfig(t, buildSettings(gatewaytest.NewUpstream(t)))
	dev := subprocess.StartDev(t, subprocess.NewCommand(t, nil, "dev", "--config", config, "--fund", wallet.Address.Hex()))
	return devGateway{dev.URL, dev.Chain, wallet}
}

func (b devGateway) getSpent(t *testing.T) usdc.Amount {
	t.Helper()
	return devFunds - gatewaytest.Must(b.chain.GetBalance(t.Context(), b.wallet.Address))(t)
}

func (b devGateway) register(t *testing.T, client string) accountClient {
	t.Helper()
	agent := accountClient{client: client, wallet: b.wallet}
	agent.apiKey = agent.send(t, b.url+"/v1/agents/register", `{"agent_name":"stock"}`).AssertStatus(t, http.StatusCreated).Field("api_key")
	return agent
}

func parseAmountField(t *testing.T, response gatewaytest.Response, field string) usdc.Amount {
	t.Helper()
	return gatewaytest.Must(usdc.ParseAmount(response.Field(field)))(t)
}

func TestStockClientReadsItsOwnTrail(t *testing.T) {
	b := startDevGateway(t)
	wallet := b.wallet
	accountClient{client: "createSIWxClientExtension", wallet: wallet}.send(t, b.url+gatewaytest.EchoToolPath, `{"text":"hello"}`).AssertStatus(t, http.StatusOK, "text", "hello")

	for _, client := range []string{"createSIWxClientExtension", "wrapFetchWithSIWx"} {
		payer, otherClient := accountClient{client: client, wallet: wallet}, accountClient{client: client, wallet: b.chain.NewKeyWallet()}
		trail := payer.send(t, b.url+"/v1/audit/trail?limit=10", "").AssertStatus(t, http.StatusOK, "agent_id", wallet.Address.Hex(), "total_calls", "1")
		var entries []struct{ Action, Operation string }
		gatewaytest.RequireNoError(t, json.Unmarshal([]byte(trail.Field("entries")), &entries))
		gatewaytest.AssertEqual(t, "entries", len(entries), 1)
		gatewaytest.AssertEqual(t, "the entry", entries[0].Action+" "+entries[0].Operation, "consumption echo")
		gatewaytest.AssertEqual(t, "total_spend", parseAmountField(t, trail, "total_spend"), price)

		payer.send(t, b.url+"/v1/audit/compliance-check", "").AssertStatus(t, http.StatusOK, "agent_id", wallet.Address.Hex(), "is_clean", "true", "total_calls", "1")
		otherClient.send(t, b.url+"/v1/audit/trail", "").AssertStatus(t, http.StatusOK, "agent_id", otherClient.wallet.Address.Hex(), "entries", "[]")
	}
	gatewaytest.AssertEqual(t, "spent on chain", b.getSpent(t), price)
}

func TestStockClientsDeposit(t *testing.T) {
	const small, large = usdc.Amount(100_000), usdc.Amount(50_000_000)
	b := startDevGateway(t)
	deposit := b.url + "/v1/billing/deposit"
	for client, capMessage := range map[string]string{
		"@x402/fetch": "rejected by spendControls.maxAmountPerPayment",
		"x402-fetch":  "Payment amount exceeds maximum allowed",
	} {
		agent, before := b.register(t, client), b.getSpent(t)
		gatewaytest.AssertEqual(t, "the balance", parseAmountField(t, agent.send(t, deposit, `{"amount":"0.10"}`).AssertStatus(t, http.StatusOK), "balance"), small)

		if actual := agent.send(t, deposit, `{"amount":"50"}`); actual.Status != 0 || !strings.Contains(actual.Body, capMessage) {
			t.Fatalf("%s did not enforce its spending cap: %d %s", client, actual.Status, actual.Body)
		}
		gatewaytest.AssertEqual(t, "spent on chain", b.getSpent(t)-before, small)

		agent.client += " up to $50"
		gatewaytest.AssertEqual(t, "the balance", parseAmountField(t, agent.send(t, deposit, `{"amount":"50"}`).AssertStatus(t, http.StatusOK), "balance"), small+large)
		gatewaytest.AssertEqual(t, "spent on chain", b.getSpent(t)-before, small+large)
	}
}

func TestStockClientWithdrawsWithoutAnAPIKey(t *testing.T) {
	b := startDevGateway(t)
	wallet := b.wallet
	b.register(t, "@x402/fetch").send(t, b.url+"/v1/billing/deposit", `{"amount":"1"}`).AssertStatus(t, http.StatusOK)
	gatewaytest.AssertEqual(t, "spent on chain", b.getSpent(t), 1_000_000)
	accountClient{client: "createSIWxClientExtension", wallet: wallet}.send(t, b.url+"/v1/billing/withdraw", `{"amount":"1"}`).AssertStatus(t, http.StatusAccepted)
	gatewaytest.WaitUntil(t, "the withdrawal has arrived", func() bool { return b.getSpent(t) == 0 })
}
