package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
)

// operatorEnv is a running gateway, with helpers that run operator commands against it.
type operatorEnv struct {
	*subprocess.Deployment
	chain            *devchain.Chain
	upstream         *gatewaytest.Upstream
	server           *subprocess.Process
	url, config, dir string
	seller           common.Address
}

func startOperatorEnv(t *testing.T) *operatorEnv {
	o := &operatorEnv{upstream: gatewaytest.NewUpstream(t), dir: t.TempDir()}
	o.Deployment, o.chain = startDeployment(t, devchain.Options{})
	o.seller, o.config = o.chain.NewKeyWallet().Address, filepath.Join(o.dir, "tollgate.yaml")
	gatewaytest.RequireNoError(t, o.chain.Fund(t.Context(), 5_000_000, o.Treasury()))
	gatewaytest.RequireNoError(t, os.Mkdir(filepath.Join(o.dir, "tools"), 0o700))
	o.writeFile(t, "tollgate.yaml", `network: base-sepolia
listen: 127.0.0.1:0
tools_dir: tools
rate_limits: {per_ip: 0}
tools:
- {name: echo, price: '0.01', upstream: %[1]q}
- {name: shared, price: '0.04', upstream: %[1]q, seller: {address: '%s', share: 0.75}}
`, o.upstream.URL, o.seller)
	o.server = subprocess.Start(t, subprocess.NewCommand(t, o.Env(), "serve", "--config", o.config))
	o.url = o.server.WaitForOutput(`"msg":"listening","url":"([^"]+)"`)
	gatewaytest.WaitUntil(t, "the gateway is ready", func() bool {
		return o.sendRequest(t, http.DefaultClient, http.MethodGet, "/readyz", "").status == http.StatusOK
	})
	return o
}

func (o *operatorEnv) writeFile(t *testing.T, name, format string, args ...any) {
	gatewaytest.RequireNoError(t, os.WriteFile(filepath.Join(o.dir, name), fmt.Appendf(nil, format, args...), 0o600))
}

func (o *operatorEnv) runCommand(t *testing.T, code int, args ...string) *subprocess.Process {
	t.Helper()
	return subprocess.Run(t, subprocess.NewCommand(t, o.Env(), append(args, "--config", o.config)...), code)
}

func (o *operatorEnv) runAction(t *testing.T, args ...string) string {
	t.Helper()
	return o.runCommand(t, 0, append(args, "--reason", "ticket 12")...).Stdout()
}

// newReadOnlyCommand returns a command whose only secret is the database URL.
func (o *operatorEnv) newReadOnlyCommand(t *testing.T, args ...string) *exec.Cmd {
	return subprocess.NewCommand(t, []string{"TOLLGATE_DATABASE_URL=" + o.Secrets.DatabaseURL}, append(args, "--config", o.config)...)
}

func (o *operatorEnv) runReadOnlyCommand(t *testing.T, args ...string) string {
	t.Helper()
	return subprocess.Run(t, o.newReadOnlyCommand(t, args...), 0).Stdout()
}

type httpResult struct {
	status          int
	body, paymentID string
}

// sendRequest may be called from any goroutine.
func (o *operatorEnv) sendRequest(t *testing.T, httpClient *http.Client, method, path, body string) httpResult {
	request, _ := http.NewRequest(method, o.url+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response, err := httpClient.Do(request)
	if err != nil {
		t.Errorf("%s: %v", path, err)
		return httpResult{}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return httpResult{response.StatusCode, string(text), response.Header.Get(x402.HeaderPaymentID)}
}

func (o *operatorEnv) callPaidTool(t *testing.T, wallet devchain.Wallet, tool, body string) httpResult {
	payer := &http.Client{Transport: &client.Transport{Signer: client.KeySigner(wallet.Key), MaxPrice: gatewaytest.InitialBalance}}
	return o.sendRequest(t, payer, http.MethodPost, "/tools/"+tool+"/call", body)
}

func (o *operatorEnv) waitForBalance(t *testing.T, wallet common.Address, expected usdc.Amount) {
	t.Helper()
	gatewaytest.WaitUntil(t, "the wallet holds "+expected.String(), func() bool { return gatewaytest.Must(o.chain.GetBalance(t.Context(), wallet))(t) == expected })
}

func (o *operatorEnv) waitUntilQueueEmpty(t *testing.T) {
	t.Helper()
	gatewaytest.WaitUntil(t, "the queue is empty", func() bool { return o.runReadOnlyCommand(t, "refunds", "--json") == "[]\n" })
}

func TestOperatorCommands(t *testing.T) {
	t.Parallel()
	o := startOperatorEnv(t)
	// Each step depends on the ledger state of the previous steps.
	_ = t.Run("refunds", o.testRefunds) && t.Run("restrictions", o.testRestrictions) && t.Run("payouts", o.testPayouts) && t.Run("credit and sweep", o.testCreditAndSweep) &&
		t.Run("export", o.testExport) && t.Run("statement", o.testStatement) && t.Run("SIGHUP", o.testReload)
}

func (o *operatorEnv) testRefunds(t *testing.T) {
	wallet := newFundedWallet(t, o.chain)
	delivered := o.callPaidTool(t, wallet, "echo", "{}").paymentID
	failing := make(chan httpResult, 1)
	go func() { failing <- o.callPaidTool(t, wallet, "echo", `{"hold":true,"status":500}`) }()
	gatewaytest.WaitUntil(t, "the tool runs", func() bool { return len(o.upstream.Blocked) > 0 })
	gatewaytest.RequireNoError(t, o.chain.SetBlacklisted(t.Context(), wallet.Address, true))
	o.upstream.Release()
	blocked := (<-failing).paymentID
	gatewaytest.WaitUntil(t, "the queue names the cause", func() bool { return strings.Contains(o.runReadOnlyCommand(t, "refunds"), "blacklisted the recipient") })

	assertContains(t, o.runAction(t, "refunds", "write-off", blocked), "Stop sending the refund of 0.01 USDC", "Done.")
	assertContains(t, o.runReadOnlyCommand(t, "refunds"), "being written off", wallet.Address.Hex())
	gatewaytest.RequireNoError(t, o.chain.SetBlacklisted(t.Context(), wallet.Address, false))
	assertContains(t, o.runAction(t, "refunds", "retry", blocked), "Done.")
	o.waitForBalance(t, wallet.Address, gatewaytest.InitialBalance-gatewaytest.Price)

	assertContains(t, o.runCommand(t, 80, "refunds", "goodwill", delivered).Log(), "--reason")
	assertContains(t, o.runAction(t, "refunds", "goodwill", delivered, "--dry-run"), "Refund 0.01 USDC to "+wallet.Address.Hex(), "dry run")
	assertContains(t, o.runAction(t, "refunds", "goodwill", delivered, "--json"), `"applied":true`)
	assertContains(t, o.runAction(t, "refunds", "goodwill", delivered), "has a refund already", "Nothing changed.")
	o.waitForBalance(t, wallet.Address, gatewaytest.InitialBalance)
	o.waitUntilQueueEmpty(t)

	assertContains(t, o.runReadOnlyCommand(t, "payments", delivered), "delivered", "DEBIT", "unearned", "revenue")
	assertContains(t, o.runReadOnlyCommand(t, "payments", wallet.Address.Hex(), "--kind", "call", "--tool", "echo"), delivered, blocked)
	refunded := o.runReadOnlyCommand(t, "payments", "--state", "refunded", "--json")
	assertContains(t, refunded, `[{"payment_id":"`+blocked, `"credit":"refunds_owed"`)
	gatewaytest.AssertEqual(t, "a memo or signature is shown", strings.Contains(strings.ToLower(refunded), "memo") || strings.Contains(strings.ToLower(refunded), "signature"), false)
	gatewaytest.AssertEqual(t, "payments before 2020", o.runReadOnlyCommand(t, "payments", "--to", "2020-01-01", "--json"), "[]\n")
	assertContains(t, subprocess.Run(t, o.newReadOnlyCommand(t, "payments", "--limit", "2"), 0).Log(), "more than these 2")
	assertContains(t, o.runCommand(t, 1, "payments", "--from", "yesterday").Log(), "--from: it must be an ISO 8601 date")
}

func (o *operatorEnv) testRestrictions(t *testing.T) {
	wallet := newFundedWallet(t, o.chain)
	waitForStatus := func(tool string, expected int) {
		t.Helper()
		gatewaytest.WaitUntil(t, fmt.Sprint("an unpaid call gets ", expected), func() bool {
			return o.sendRequest(t, http.DefaultClient, http.MethodPost, "/tools/"+tool+"/call", "{}").status == expected
		})
	}
	assertContains(t, o.runCommand(t, 1, "pause", "ecko", "--reason", "typo").Log(), `has no tool "ecko"`)
	assertContains(t, o.runAction(t, "block", wallet.Address.Hex()), "Done.")
	assertContains(t, o.runAction(t, "pause", "shared"), "Done.")
	// The gateway loads all restrictions together, so the block is in effect once the pause is.
	waitForStatus("shared", http.StatusServiceUnavailable)
	assertContains(t, o.callPaidTool(t, wallet, "echo", "{}").body, "takes no payments from this wallet")
	assertContains(t, o.runAction(t, "unblock", wallet.Address.Hex()), "Done.")
	assertContains(t, o.runAction(t, "resume", "shared"), "Done.")
	waitForStatus("shared", http.StatusPaymentRequired)
	gatewaytest.AssertEqual(t, "status", o.callPaidTool(t, wallet, "shared", "{}").status, http.StatusOK)
}

func (o *operatorEnv) testPayouts(t *testing.T) {
	gatewaytest.WaitUntil(t, "the share is payable", func() bool {
		return o.runCommand(t, 0, "payouts", "--dry-run").Stdout() == "Would pay 0.03 USDC to "+o.seller.Hex()+"\n"
	})
	assertContains(t, o.runCommand(t, 0, "payouts").Stdout(), "Paying 0.03 USDC to "+o.seller.Hex())
	o.waitForBalance(t, o.seller, 30_000)
	assertContains(t, o.runCommand(t, 0, "payouts").Stdout(), "Nothing is payable.")
	o.waitUntilQueueEmpty(t)
}

func (o *operatorEnv) testCreditAndSweep(t *testing.T) {
	var agent struct {
		ID string `json:"agent_id"`
	}
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(o.sendRequest(t, http.DefaultClient, http.MethodPost, "/v1/agents/register", `{"agent_name":"a"}`).body), &agent))
	assertContains(t, o.runAction(t, "credit", agent.ID, "2"), "Credit 2.00 USDC", "Done.")
	assertContains(t, o.runAction(t, "credit", agent.ID, "2"), "Nothing changed.")

	cold := o.chain.NewKeyWallet().Address
	assertContains(t, o.runCommand(t, 1, "sweep", cold.Hex(), "--amount", "0", "--reason", "x").Log(), "above zero")
	assertContains(t, o.runCommand(t, 1, "sweep", cold.Hex(), "--amount", "4", "--reason", "x").Log(), "the surplus is 3.01 USDC")
	assertContains(t, o.runAction(t, "sweep", cold.Hex(), "--dry-run"), "Send 3.01 USDC")
	assertContains(t, o.runAction(t, "sweep", cold.Hex(), "--amount", "1"), "Send 1.00 USDC", "Done.")
	o.waitForBalance(t, cold, 1_000_000)
	o.waitUntilQueueEmpty(t)
}

func (o *operatorEnv) testExport(t *testing.T) {
	exported := subprocess.Run(t, o.newReadOnlyCommand(t, "export", "--from", "2020-01-01"), 0)
	rows := gatewaytest.Must(csv.NewReader(strings.NewReader(exported.Stdout())).ReadAll())(t)[1:]
	var revenue usdc.Amount
	for _, row := range rows {
		if row[4] == "revenue" {
			revenue += gatewaytest.Must(usdc.ParseAmount(row[5]))(t)
		}
	}
	gatewaytest.AssertEqual(t, "revenue in the rows", revenue, 20_000)
	assertContains(t, exported.Log(), fmt.Sprintf("Entries: %d. Revenue: 0.02 USDC. Calls: 2. Refunds: 1, of 0.01 USDC.", len(rows)))
	lines := o.runReadOnlyCommand(t, "export", "--format", "jsonl")
	gatewaytest.AssertEqual(t, "JSON lines", strings.Count(lines, "\n"), len(rows))
	assertContains(t, lines, `"amount":"0.03","kind":"call","tool":"shared"`)

	for _, format := range []string{"csv", "jsonl"} {
		unread, pipe, err := os.Pipe()
		gatewaytest.RequireNoError(t, err)
		gatewaytest.RequireNoError(t, unread.Close())
		command := o.newReadOnlyCommand(t, "export", "--format", format)
		command.Stdout = pipe
		gatewaytest.AssertEqual(t, "the outcome of a failed write", fmt.Sprint(command.Run()), "exit status 1")
		gatewaytest.RequireNoError(t, pipe.Close())
	}
}

func (o *operatorEnv) testStatement(t *testing.T) {
	gatewaytest.AvoidMidnight()
	month, wallet := time.Now().UTC().Format(monthLayout), newFundedWallet(t, o.chain)
	unmatched := gatewaytest.Must(o.chain.SubmitTransfer(t.Context(), gatewaytest.Must(wallet.SignTransfer(usdc.Authorization{
		From: wallet.Address, To: o.Treasury(), Value: 123_456, ValidBefore: usdc.At(o.chain.Now().Add(time.Hour)),
	}))(t)))(t).TxHash.Hex()
	o.runCommand(t, 1, "reconcile")
	text := o.runCommand(t, 0, "statement", "--month", month).Stdout()
	assertContains(t, strings.Join(strings.Fields(text), " "), "OPEN", "From before the books began 5.00", "Unexplained transfer 0.123456 "+unmatched,
		"Remainder 0.00", "Balance on chain 4.133456", "The statement reconciles with the chain.")

	assertContains(t, o.runAction(t, "explain", unmatched), "Book 0.123456 USDC", "Done.")
	o.runCommand(t, 0, "reconcile")
	assertContains(t, o.runCommand(t, 0, "statement", "--month", month, "--json", "--detail").Stdout(),
		`"account":"agent:agt_`, `"unexplained":[]`, `"on_chain":"4.133456"`, `"tied":true`)

	pruned := gatewaytest.NewNodeProxy(t, o.chain.URL)
	pruned.Intercept(func(call *gatewaytest.RPC) {
		if call.Method == "eth_call" {
			call.Fail("missing trie node")
		}
	})
	command := o.newReadOnlyCommand(t, "statement", "--month", month)
	command.Env = append(command.Env, "TOLLGATE_RPC_URL="+pruned.URL)
	assertContains(t, subprocess.Run(t, command, 1).Log(), "revenue", "the node has no state that old")
	assertContains(t, o.runCommand(t, 1, "statement", "--month", "9999-01").Log(), "is in the future")
}
