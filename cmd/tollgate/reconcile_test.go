package main

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestReconcile(t *testing.T) {
	t.Parallel()
	deployment, chain := startDeployment(t, devchain.Options{})
	settings := formatEchoTool(gatewaytest.NewUpstream(t)) + "confirmations: 1\n"
	gateway, wallet := deployment.Serve(t, settings), newFundedWallet(t, chain)
	config := subprocess.WriteConfig(t, settings+"network: base-sepolia\n")
	reconcile := func(code int, flags ...string) *subprocess.Process {
		t.Helper()
		return subprocess.Run(t, subprocess.NewCommand(t, deployment.Env(), append([]string{"reconcile", "--config", config}, flags...)...), code)
	}
	type report struct {
		Blocks      struct{ From, To uint64 }
		Transfers   int `json:"transfers_checked"`
		Held        string
		Differences []struct{ Fault, Cause, Transaction string }
	}
	reconcileJSON := func(code int, flags ...string) (r report) {
		t.Helper()
		gatewaytest.RequireNoError(t, json.Unmarshal([]byte(reconcile(code, append(flags, "--json")...).Stdout()), &r))
		return r
	}

	subprocess.Run(t, newCallCommand(t, wallet, gateway.URL+gatewaytest.EchoToolPath, "{}"), 0)
	// Stop the gateway, so that its periodic reconciliation cannot find the unmatched transfer first.
	gateway.Kill()
	assertContains(t, reconcile(0).Stdout(), "Checked 1 transfers", "hold 0.01 USDC", "The ledger matches the chain.")
	clean := reconcileJSON(0)
	gatewaytest.AssertEqual(t, "held", clean.Held, "0.01")
	gatewaytest.AssertEqual(t, "differences", len(clean.Differences), 0)

	unmatched := gatewaytest.Must(chain.SubmitTransfer(t.Context(), gatewaytest.Must(wallet.SignTransfer(usdc.Authorization{
		From: wallet.Address, To: deployment.Treasury(), Value: 123_456, ValidBefore: usdc.At(chain.Now().Add(time.Hour)),
	}))(t)))(t)
	block := unmatched.BlockNumber.Uint64()

	before := reconcileJSON(0, "--from", "0", "--to", fmt.Sprint(block-1))
	gatewaytest.AssertEqual(t, "blocks before the unmatched transfer", before.Blocks, struct{ From, To uint64 }{0, block - 1})
	gatewaytest.AssertEqual(t, "transfers before the unmatched one", before.Transfers, 1)

	found := reconcileJSON(1, "--from", fmt.Sprint(block), "--to", fmt.Sprint(block))
	gatewaytest.AssertEqual(t, "transfers in its block", found.Transfers, 1)
	gatewaytest.AssertEqual(t, "differences", len(found.Differences), 1)
	gatewaytest.AssertEqual(t, "fault", found.Differences[0].Fault, "unexplained_transfer")
	gatewaytest.AssertEqual(t, "transaction", found.Differences[0].Transaction, unmatched.TxHash.Hex())
	assertContains(t, found.Differences[0].Cause, "0.123456")

	failed := reconcile(1)
	assertContains(t, failed.Stdout(), "unexplained_transfer: "+found.Differences[0].Cause, "transaction "+unmatched.TxHash.Hex())
	assertContains(t, failed.Log(), "differences found: 1")

	assertContains(t, reconcile(1, "--from", "2", "--to", "1").Log(), "--from is after --to")
}
