package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestCall(t *testing.T) {
	t.Parallel()
	deployment, chain := startDeployment(t, devchain.Options{})
	upstream := gatewaytest.NewUpstream(t)
	gateway := deployment.Serve(t, formatEchoTool(upstream))
	url := gateway.URL + gatewaytest.EchoToolPath
	assertSpent := func(t *testing.T, wallet devchain.Wallet, amount usdc.Amount) {
		t.Helper()
		gatewaytest.AssertEqual(t, "spent on chain", gatewaytest.InitialBalance-gatewaytest.Must(chain.GetBalance(t.Context(), wallet.Address))(t), amount)
	}

	t.Run("pays nothing above --max-price", func(t *testing.T) {
		wallet := newFundedWallet(t, chain)
		rejected := subprocess.Run(t, newCallCommand(t, wallet, "--max-price", "0.009999", url, "{}"), 1)
		assertContains(t, rejected.Log(), "0.01 ", "0.009999")
		gatewaytest.AssertEqual(t, "standard output", rejected.Stdout(), "")
		gatewaytest.AssertEqual(t, "tool runs", len(upstream.Runs()), 0)
		assertSpent(t, wallet, 0)
	})
	t.Run("pays exactly --max-price, with the body from standard input", func(t *testing.T) {
		wallet := newFundedWallet(t, chain)
		command := newCallCommand(t, wallet, "--max-price", "0.01", url, "-")
		command.Stdin = strings.NewReader(`{"text":"hello"}`)
		paid := subprocess.Run(t, command, 0)
		gatewaytest.AssertEqual(t, "standard output", paid.Stdout(), `{"text":"hello"}`+"\n")
		assertContains(t, paid.Log(), "Paid 0.01 USDC")
		assertSpent(t, wallet, gatewaytest.Price)
	})
	t.Run("reports as JSON", func(t *testing.T) {
		wallet := newFundedWallet(t, chain)
		var report struct {
			Status  int
			Result  struct{ Text string }
			Receipt struct {
				Amount      string
				Payer       common.Address
				Transaction common.Hash
			}
		}
		gatewaytest.RequireNoError(t, json.Unmarshal([]byte(subprocess.Run(t, newCallCommand(t, wallet, "--json", url, `{"text":"hello"}`), 0).Log()), &report))
		gatewaytest.AssertEqual(t, "status", report.Status, http.StatusOK)
		gatewaytest.AssertEqual(t, "result", report.Result.Text, "hello")
		gatewaytest.AssertEqual(t, "amount", report.Receipt.Amount, "0.01")
		gatewaytest.AssertEqual(t, "payer", report.Receipt.Payer, wallet.Address)
		mined := gatewaytest.Must(chain.Client.TransactionReceipt(t.Context(), report.Receipt.Transaction))(t)
		gatewaytest.AssertEqual(t, "the transaction's status", mined.Status, types.ReceiptStatusSuccessful)
		assertSpent(t, wallet, gatewaytest.Price)
	})
	for _, c := range []struct{ status, path, body, expectedOutput string }{
		{"404", "/tools/missing/call", "{}", "not found"},
		{"422", gatewaytest.EchoToolPath, "{", `"detail"`},
		{"500", gatewaytest.EchoToolPath, `{"status":500}`, "refund_pending"},
	} {
		t.Run("exits with 1 on "+c.status, func(t *testing.T) {
			failed := subprocess.Run(t, newCallCommand(t, newFundedWallet(t, chain), gateway.URL+c.path, c.body), 1)
			assertContains(t, failed.Stdout(), c.expectedOutput)
			assertContains(t, failed.Log(), "the server responded with status "+c.status)
		})
	}
	t.Run("reports a refund", func(t *testing.T) {
		assertContains(t, subprocess.Run(t, newCallCommand(t, newFundedWallet(t, chain), url, `{"status":500}`), 1).Log(), "0.01 USDC is refunded")
		assertContains(t, subprocess.Run(t, newCallCommand(t, newFundedWallet(t, chain), "--json", url, `{"status":500}`), 1).Stdout(), `"refunded":true`)
	})
	t.Run("reports a voided payment", func(t *testing.T) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"payment_status":"voided"}`, http.StatusInternalServerError)
		}))
		defer server.Close()
		wallet := chain.NewKeyWallet()
		assertContains(t, subprocess.Run(t, newCallCommand(t, wallet, server.URL), 1).Log(), "Not charged: the payment was voided")
		assertContains(t, subprocess.Run(t, newCallCommand(t, wallet, "--json", server.URL), 1).Stdout(), `"voided":true`)
	})
	t.Run("prints nothing of a stream that fails", func(t *testing.T) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "data: one\n\nevent: error\ndata: overloaded\n\n")
		}))
		defer server.Close()
		failed := subprocess.Run(t, newCallCommand(t, newFundedWallet(t, chain), server.URL), 1)
		gatewaytest.AssertEqual(t, "standard output", failed.Stdout(), "")
		assertContains(t, failed.Log(), "the stream failed", "overloaded")
	})
	t.Run("names the missing key", func(t *testing.T) {
		assertContains(t, subprocess.Run(t, subprocess.NewCommand(t, nil, "call", url), 1).Log(), "TOLLGATE_WALLET_KEY is not set")
	})
}
