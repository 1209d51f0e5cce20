//go:build interop

package interop_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/client"
)

// dailyTotalsSQL inserts 29 days of totals for the charts.
const dailyTotalsSQL = `INSERT INTO daily_totals SELECT (now() AT TIME ZONE 'UTC')::date - ago, calls * (9000 + ago % 4 * 900), calls, refunds, refunds * 10000, calls * 41e10
	FROM generate_series(1, 29) ago, LATERAL (SELECT 5200 - ago * 110 + ago * 7919 % 13 * 90 - (ago % 7 / 5) * 1100 AS calls, 4 + ago * 37 % 23 AS refunds) d`

// assertLayout asserts that the page is styled, does not overflow its window and contains no user-supplied markup. If
// SCREENSHOTS names a directory, it saves a screenshot there.
func (b browser) assertLayout(name string) {
	b.t.Helper()
	if outputDirectory := os.Getenv("SCREENSHOTS"); outputDirectory != "" {
		image := gatewaytest.Must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))(b.t)
		gatewaytest.RequireNoError(b.t, os.WriteFile(filepath.Join(outputDirectory, "console-"+name+".png"), image, 0o600))
	}
	b.assertValue(`[getComputedStyle(document.body).margin, document.documentElement.scrollWidth - document.documentElement.clientWidth,
		document.querySelectorAll("img, #injected").length]`, "0px,0,0")
}

func (b browser) assertLayoutOfEachSection(url, suffix string) {
	b.t.Helper()
	for _, page := range []string{"overview", "payments", "refunds", "accounts", "compliance", "sellers", "tools", "blocked", "actions"} {
		b.navigate(chromedp.Navigate(url + "/" + page))
		b.assertLayout(page + suffix)
	}
}

func (b browser) assertText(text string) {
	b.t.Helper()
	if page := b.evaluate(`document.querySelector("main").innerText`); !strings.Contains(page, text) {
		b.t.Fatalf("no %q in: %s", text, page)
	}
}

// confirmAction submits an action's form, checks its review page and confirms it.
func (b browser) confirmAction(reason, summary string) {
	b.t.Helper()
	b.navigate(chromedp.SendKeys("input[name=reason]", reason+"\r"))
	b.assertText(summary)
	b.assertLayout("review")
	b.navigate(chromedp.Click("#confirm"))
	b.assertValue(`document.querySelector("#effect b").textContent`, "Done")
}

const consoleToken = "an-admin-token-that-is-long-enough"

// consoleStack is the local stack running in this process, so that a test can blacklist a wallet.
type consoleStack struct {
	*app.Dev
	t *testing.T
}

func startConsole(t *testing.T, upstream *gatewaytest.Upstream) consoleStack {
	settings := gatewaytest.Must(config.LoadForDev(subprocess.WriteConfig(t, fmt.Sprintf(`
listen: 127.0.0.1:0
admin_listen: 127.0.0.1:0
tools:
  - builtin: get_pricing
  - {name: echo, price: "0.01", upstream: %q}
  - {name: summarize, price: "0.05", upstream: %[1]q, seller: {address: "0x1111111111111111111111111111111111111111", share: "0.85"}}
`, upstream.URL)), os.Getenv))(t)
	settings.Compliance.CallsPerHour = 3
	dev := gatewaytest.Must(app.StartDev(t.Context(), app.Options{Settings: settings, Secrets: config.Secrets{AdminToken: consoleToken}, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}))(t)
	t.Cleanup(func() { gatewaytest.RequireNoError(t, dev.Shutdown(context.Background())) })
	return consoleStack{dev, t}
}

func (s consoleStack) newWallet() gatewaytest.Wallet {
	wallet := s.Chain.NewKeyWallet()
	gatewaytest.RequireNoError(s.t, s.Chain.Fund(s.t.Context(), gatewaytest.InitialBalance, wallet.Address))
	return wallet
}

// post sends a request, and pays from wallet if it gets a 402.
func (s consoleStack) post(wallet gatewaytest.Wallet, apiKey, path, body string) gatewaytest.Response {
	request := gatewaytest.Must(http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+path, strings.NewReader(body)))(s.t)
	if apiKey != "" {
		request.Header.Set("X-API-Key", apiKey)
	}
	response, err := (&client.Transport{Signer: client.KeySigner(wallet.Key), MaxPrice: gatewaytest.InitialBalance}).RoundTrip(request)
	gatewaytest.RequireNoError(s.t, err)
	defer response.Body.Close()
	return gatewaytest.Response{Status: response.StatusCode, Header: response.Header, Body: string(gatewaytest.Must(io.ReadAll(response.Body))(s.t))}
}

func (s consoleStack) waitForDiscrepancies(expectedCount int) {
	gatewaytest.WaitUntil(s.t, "reconciliation reports the expected number of discrepancies", func() bool {
		return len(gatewaytest.Must(s.Reconciler.Reconcile(s.t.Context(), s.Stores.Chain, audit.Scope{}))(s.t).Discrepancies) == expectedCount
	})
}

func TestConsoleRetriesABlockedRefund(t *testing.T) {
	upstream := gatewaytest.NewUpstream(t)
	stack := startConsole(t, upstream)
	b := openBrowser(t)
	gatewaytest.RequireNoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1360, 800)))
	b.navigate(chromedp.Navigate(stack.AdminURL + "/sign-in"))
	b.assertLayout("sign-in")
	b.navigate(chromedp.SendKeys("#token", consoleToken+"\r"))
	b.assertValue(`[location.pathname, document.cookie]`, "/overview,")
	b.assertLayoutOfEachSection(stack.AdminURL, "-empty")

	blacklisted, other := stack.newWallet(), stack.newWallet()
	agent := stack.post(other, "", "/v1/agents/register", `{"agent_name":"<img src=x> & co"}`).AssertStatus(t, 201)
	stack.post(other, agent.Field("api_key"), "/v1/billing/deposit", `{"amount":"0.50"}`).AssertStatus(t, 200)
	for _, apiKey := range append(slices.Repeat([]string{agent.Field("api_key")}, 5), "") {
		stack.post(other, apiKey, "/tools/summarize/call", `{}`).AssertStatus(t, 200)
	}
	upstream.OnRun(func() {
		if err := stack.Chain.SetBlacklisted(t.Context(), blacklisted.Address, true); err != nil {
			t.Error(err)
		}
	})
	id := stack.post(blacklisted, "", gatewaytest.EchoToolPath, `{"status":500}`).AssertStatus(t, 500).PaymentID()
	// Postpone recovery's next attempt, so that only the operator's retry can send the refund.
	gatewaytest.WaitUntil(t, "the refund is blocked", func() bool {
		const postponeSQL = `UPDATE payments SET due_at = now() + interval '1 hour' WHERE kind = 'refund' AND cause <> ''`
		return gatewaytest.Must(stack.Pool.Exec(t.Context(), postponeSQL))(t).RowsAffected() == 1
	})
	gatewaytest.Must(stack.Pool.Exec(t.Context(), dailyTotalsSQL))(t)
	stack.waitForDiscrepancies(0)
	b.navigate(chromedp.Navigate(stack.AdminURL))
	b.assertLayout("overview")

	unmatched := usdc.Authorization{From: other.Address, To: stack.PayTo(), Value: 250_000, ValidBefore: usdc.At(stack.Chain.Now()) + 3600}
	gatewaytest.Must(stack.Chain.SubmitTransfer(t.Context(), contracts.SignedAuthorization{Authorization: unmatched, Signature: gatewaytest.Must(other.Sign(unmatched))(t)}))(t)
	stack.waitForDiscrepancies(1)
	b.navigate(chromedp.Navigate(stack.AdminURL))
	b.assertLayout("difference")
	b.confirmAction("a top-up", "Book 0.25 USDC from "+other.Address.Hex())
	for _, action := range [][2]string{{"block", other.Address.Hex()}, {"pause", "summarize"}} {
		b.navigate(chromedp.Navigate(stack.AdminURL + "/act?action=" + action[0] + "&target=" + action[1]))
		b.assertLayout("form")
		b.confirmAction(`<b id="injected">abuse</b>`, action[1])
	}
	b.navigate(chromedp.Navigate(stack.AdminURL + "/accounts/" + agent.Field("agent_id")))
	b.assertText("High call volume")
	b.assertLayout("account")
	b.assertLayoutOfEachSection(stack.AdminURL, "-full")
	gatewaytest.RequireNoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(375, 800)))
	b.assertLayoutOfEachSection(stack.AdminURL, "-phone")
	gatewaytest.RequireNoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1360, 800)))

	b.navigate(chromedp.Navigate(stack.AdminURL))
	b.navigate(chromedp.Click(`.notice a[href="/refunds"]`))
	b.assertText("the token has blacklisted the recipient")
	b.navigate(chromedp.Click(`a[href="/payments/` + id + `"]`))
	b.assertLayout("payment-stuck")
	gatewaytest.RequireNoError(t, stack.Chain.SetBlacklisted(t.Context(), blacklisted.Address, false))
	b.navigate(chromedp.Click(`a[href*="action=retry"]`))
	gatewaytest.AssertEqual(t, "the balance before the retry", gatewaytest.Must(stack.Chain.GetBalance(t.Context(), blacklisted.Address))(t), gatewaytest.InitialBalance-gatewaytest.Price)
	b.confirmAction("the wallet is off the blacklist", "Try the refund of 0.01 USDC to "+blacklisted.Address.Hex())
	b.assertLayout("done")
	gatewaytest.WaitUntil(t, "the console shows the refund", func() bool {
		b.navigate(chromedp.Navigate(stack.AdminURL + "/payments/" + id))
		return b.evaluate(`state.innerText`) == "refunded"
	})
	b.assertLayout("payment-refunded")
	b.assertText("Operator: Retry now")
	tx := b.evaluate(`document.getElementById("refund-transaction").innerText`)
	b.assertValue(`document.querySelector("#refund-transaction a").href`, "https://sepolia.basescan.org/tx/"+tx)
	gatewaytest.AssertEqual(t, "the receipt's status", gatewaytest.Must(stack.Chain.Client.TransactionReceipt(t.Context(), common.HexToHash(tx)))(t).Status, 1)
	gatewaytest.AssertEqual(t, "the balance after the retry", gatewaytest.Must(stack.Chain.GetBalance(t.Context(), blacklisted.Address))(t), gatewaytest.InitialBalance)
	stack.waitForDiscrepancies(0)

	b.navigate(chromedp.Click("#sign-out"))
	gatewaytest.AssertEqual(t, "status after sign-out", gatewaytest.Must(chromedp.RunResponse(b.ctx, chromedp.Navigate(stack.AdminURL+"/payments")))(t).Status, 401)
}

func TestDevPrintsASignInLink(t *testing.T) {
	dev := subprocess.StartDev(t, subprocess.NewCommand(t, nil, "dev"))
	link := dev.WaitForOutput(`  Console +(\S+)\n`)
	url, token, _ := strings.Cut(link, "/sign-in#token=")
	b := openBrowser(t)
	gatewaytest.RequireNoError(t, chromedp.Do(b.ctx, chromedp.Navigate(link), chromedp.WaitVisible("#reconciliation")))
	b.assertValue(`[location.href, document.querySelectorAll("a[href^=https]").length]`, url+"/overview,0")
	gatewaytest.AssertEqual(t, "occurrences of the token in the banner and the log", strings.Count(dev.Log(), token), 1)
}
