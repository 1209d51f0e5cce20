//go:build interop

package interop_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
)

const (
	markup        = `<script>document.title="run"</script><img src=x onerror="document.title='run'"> & </p></pre><b id="injected">bold</b>`
	markupExample = `{"text":"it's $(echo x) ` + "`echo y`" + ` \\ \"q\" </pre><img src=x>"}`
)

// buildStorefrontSettings configures ordinary tools, edge cases, and enough further tools for a second page.
func buildStorefrontSettings(upstream *gatewaytest.Upstream) string {
	settings := "tools:\n  - builtin: calculate_position_size\n  - builtin: get_pricing\n"
	addTool := func(name, description, extra string) {
		settings += fmt.Sprintf("  - {name: %s, description: %q, price: \"0.01\", upstream: %q, %s}\n", name, description, upstream.URL, extra)
	}
	addTool("markup", markup, fmt.Sprintf(`example_input: %s, example_output: {html: %q}, input_schema: {properties: {text: {type: string, description: %[2]q}}}`, markupExample, markup))
	addTool(strings.Repeat("W", 64), strings.Repeat("W", 3000), fmt.Sprintf(`input_schema: {properties: {%s: {enum: [%[1]s]}}}`, strings.Repeat("W", 200)))
	addTool("tree", "Walks a tree", `input_schema: {required: [root], properties: {root: {$ref: "#/$defs/node"}},
      $defs: {node: {type: object, nullable: true, id: node, properties: {children: {type: array, items: {$ref: "#/$defs/node"}}}}}}`)
	addTool("unguessable", "Has no example", `input_schema: {required: [code], properties: {code: {type: string, pattern: "^[0-9]{4}$"}}}`)
	addTool("go_pattern", "Has a pattern that JavaScript rejects", `input_schema: {properties: {code: {type: string, pattern: '(?i)^a\z'}}}`)
	addTool("id_argument", "Has an argument named like a keyword", `input_schema: {properties: {$id: {type: string}}}`)
	addTool("wide", "Has a long schema", fmt.Sprintf(`input_schema: {properties: {text: {type: string, description: %q}}}`, strings.Repeat("Some text. ", 1900)))
	addTool("nearly_full", "Nearly fills the header", fmt.Sprintf(`input_schema: {properties: {text: {type: string, description: %q}}}`, strings.Repeat("Some text. ", 365)))
	for i := range 20 {
		addTool(fmt.Sprintf("weather_%02d", i), "Gives the forecast for one region, hour by hour, for up to ten days.", "timeout: 5s")
	}
	return settings
}

func TestStorefrontAndBazaar(t *testing.T) {
	key := gatewaytest.Must(crypto.GenerateKey())(t)
	command := subprocess.NewCommand(t, nil, "dev", "--config", subprocess.WriteConfig(t, buildStorefrontSettings(gatewaytest.NewUpstream(t))), "--fund", crypto.PubkeyToAddress(key.PublicKey).Hex())
	dev, secret := subprocess.StartDev(t, command), hexutil.Encode(crypto.FromECDSA(key))

	t.Run("stock validator", func(t *testing.T) {
		node := exec.CommandContext(t.Context(), "node", "--input-type=module", "-e", bazaarScript)
		node.Env = append(os.Environ(), "WALLET_KEY="+secret, "GATEWAY="+dev.URL)
		output, err := node.CombinedOutput()
		if err != nil || !strings.Contains(string(output), "29 resources are valid") {
			t.Fatalf("%v: %s", err, output)
		}
		logf(t, "@x402/extensions: %s", strings.TrimSpace(string(output)))
	})

	t.Run("chromium", func(t *testing.T) {
		b := openBrowser(t)
		const cards = `[...document.querySelectorAll(".card h3")].map(e => e.textContent).join()`
		b.navigate(chromedp.Navigate(dev.URL))
		b.assertValue(`document.querySelectorAll(".card").length`, "24")
		b.assertValue(`getComputedStyle(document.querySelector(".cards")).display`, "grid")
		b.navigate(chromedp.Click(chromedp.CSS("a[rel=next]")))
		b.assertValue(cards, "weather_15,weather_16,weather_17,weather_18,weather_19,wide")
		b.navigate(chromedp.SendKeys(chromedp.CSS("input[name=q]"), "BOLD onerror\r"))
		b.assertValue(cards, "markup")
		b.navigate(chromedp.Click(chromedp.CSS(".card")))
		b.assertValue(`description.textContent`, markup)
		b.assertValue(`JSON.parse(response.textContent).html`, markup)
		b.assertValue(`[document.title, price.textContent, document.querySelectorAll("script, img, #injected").length]`, "markup · Tollgate,$0.01,0")

		// The page's commands run in a real shell, and the upstream echoes the arguments that it receives.
		runSnippet := func(id string, env ...string) string {
			shell := exec.CommandContext(t.Context(), "sh", "-c", `tollgate() { "$BINARY" "$@"; }; `+b.evaluate(`document.getElementById("`+id+`").textContent`))
			shell.Env = append(append(os.Environ(), "BINARY="+command.Path, "TOLLGATE_WALLET_KEY="+secret), env...)
			return string(gatewaytest.Must(shell.Output())(t))
		}
		gatewaytest.AssertEqual(t, "the text that the upstream received", gatewaytest.Response{Body: runSnippet("call")}.Field("text"), gatewaytest.Response{Body: markupExample}.Field("text"))
		b.navigate(chromedp.Navigate(dev.URL + "/tools/get_pricing"))
		gatewaytest.AssertEqual(t, "currency in curl's output", gatewaytest.Response{Body: runSnippet("curl", "no_proxy=*")}.Field("currency"), "USDC")

		b.navigate(chromedp.Navigate(dev.URL + "/?q=%22%3E%3Cimg+src%3Dx%3E"))
		b.assertValue(`[document.querySelector("input").value, document.querySelectorAll("img, .card").length]`, `"><img src=x>,0`)

		for _, view := range []struct {
			width  int64
			scheme string
		}{{1280, "light"}, {1280, "dark"}, {375, "light"}, {375, "dark"}} {
			gatewaytest.RequireNoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(view.width, 800)))
			gatewaytest.Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
			}))(t)
			for i, path := range []string{"/", "/tools/calculate_position_size", "/tools/" + strings.Repeat("W", 64), "/?q=" + strings.Repeat("W", 200)} {
				b.navigate(chromedp.Navigate(dev.URL + path))
				if outputDirectory := os.Getenv("SCREENSHOTS"); outputDirectory != "" && i < 2 {
					image := gatewaytest.Must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))(t)
					gatewaytest.RequireNoError(t, os.WriteFile(filepath.Join(outputDirectory, fmt.Sprintf("%d-%s-%d.png", view.width, view.scheme, i)), image, 0o600))
				}
				b.assertValue(`(document.querySelector("details")?.setAttribute("open", ""), document.documentElement.scrollWidth - document.documentElement.clientWidth)`, "0")
				b.assertValue(`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128 ? "dark" : "light"`, view.scheme)
			}
		}
	})
}

type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(gatewaytest.Must(exec.LookPath("chromium"))(t)),
		chromedp.WSURLReadTimeout(gatewaytest.WaitTimeout), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	for _, flag := range []string{"disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "no-proxy-server"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*gatewaytest.WaitTimeout)
	t.Cleanup(cancel)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return browser{t, ctx}
}

// navigate runs an action that loads a page, and asserts that its status is 200.
func (b browser) navigate(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	gatewaytest.AssertEqual(b.t, "the page's status", gatewaytest.Must(chromedp.RunResponse(b.ctx, action))(b.t).Status, 200)
}

func (b browser) evaluate(expression string) string {
	b.t.Helper()
	return gatewaytest.Must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")))(b.t)
}

func (b browser) assertValue(expression, expected string) {
	b.t.Helper()
	gatewaytest.AssertEqual(b.t, expression, b.evaluate(expression), expected)
}

// bazaarScript uses the stock packages to list the resources, validate each one's challenges, and pay the largest.
const bazaarScript = `
import assert from "node:assert/strict";
import { extractDiscoveryInfo, validateDiscoveryExtension, validateDiscoveryExtensionSpec, withBazaar } from "@x402/extensions/bazaar";
import { HTTPFacilitatorClient } from "@x402/core/server";
import { wrapFetchWithPayment, x402Client } from "@x402/fetch";
import { registerExactEvmScheme } from "@x402/evm/exact/client";
import { privateKeyToAccount } from "viem/accounts";

const gateway = process.env.GATEWAY;
const { items } = await withBazaar(new HTTPFacilitatorClient({ url: gateway })).extensions.bazaar.listResources({ type: "http", limit: 100 });
let largest = { length: 0 };
for (const { resource, metadata, extensions } of items) {
  const forms = [extensions.bazaar];
  for (const url of [resource, gateway + "/v1/tools/call"]) {
    const header = (await fetch(url, { method: "POST", body: JSON.stringify({ tool_name: metadata.name }) })).headers.get("payment-required");
    forms.push(JSON.parse(Buffer.from(header, "base64")).extensions.bazaar);
    if (url == resource && header.length > largest.length) largest = { length: header.length, url };
  }
  for (const form of forms) {
    for (const { valid, errors } of [validateDiscoveryExtension(form), validateDiscoveryExtensionSpec(form)]) assert(valid, resource + ": " + errors);
  }
}

let sent;
const spy = (...args) => {
  const request = new Request(...args);
  sent = request.headers.get("payment-signature");
  return fetch(request);
};
const pay = wrapFetchWithPayment(spy, registerExactEvmScheme(new x402Client(), { signer: privateKeyToAccount(process.env.WALLET_KEY) }));
assert.equal((await pay(largest.url, { method: "POST", body: "{}" })).status, 200);
assert(largest.length > 6500 && sent.length < 8000, largest.length + " and " + sent.length + " bytes");
const payment = JSON.parse(Buffer.from(sent, "base64"));
assert.equal(extractDiscoveryInfo(payment, payment.accepted).resourceUrl, largest.url);
console.log(items.length + " resources are valid. A challenge of " + largest.length + " bytes was echoed in a payment of " + sent.length);
// The challenges' bodies are unread, and their connections would keep Node running.
process.exit();
`
