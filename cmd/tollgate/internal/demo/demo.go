// Package demo runs a scripted client against the local stack, and fails if any step has an unexpected result.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/risk"
)

const (
	positionSizePath = "/tools/calculate_position_size/call"
	failingToolPath  = "/tools/always_fails/call"
	validTrade       = `{"equity":"100000","entry_price":"185.50","stop_price":"180.00","direction":"long"}`
	invalidTrade     = `{"equity":"100000","entry_price":"185.50","stop_price":"180.00","direction":"sideways"}`
	initialBalance   = usdc.Amount(1_000_000)
)

var failingTool = tools.Definition{
	Name: "always_fails", Description: "Fails after it is paid for, to show a refund.", Price: 10_000,
	Prepare: func(json.RawMessage) (tools.Run, error) {
		return func(context.Context, tools.Caller) (tools.Output, error) {
			return tools.Output{}, errors.New("always_fails returned its intended error")
		}, nil
	},
}

// Run starts the local stack, runs the script and removes the stack.
func Run(ctx context.Context, out io.Writer, log *slog.Logger) (err error) {
	fmt.Fprintln(out, "Starting a private chain, Postgres, Redis and the gateway...")
	settings := config.Defaults(usdc.BaseSepolia)
	settings.Listen, settings.Tools = "127.0.0.1:0", []tools.Definition{risk.NewPositionSizeTool(), failingTool}
	dev, err := app.StartDev(ctx, app.Options{Settings: settings, Log: log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dev.Shutdown(context.WithoutCancel(ctx))) }()

	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	wallet := dev.Chain.NewKeyWallet()
	if err := dev.Chain.Fund(ctx, initialBalance, wallet.Address); err != nil {
		return err
	}
	s := &script{out: out, dev: dev, wallet: &client.Transport{Signer: client.KeySigner(wallet.Key), MaxPrice: 100_000}}
	s.printLine("The agent's wallet %s holds %s test USDC.", wallet.Address, initialBalance)
	for _, step := range []func(context.Context) error{s.runPaidCall, s.runRefund, s.runPrepaidCalls, s.reconcileLedger} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *script) runPaidCall(ctx context.Context) error {
	s.printHeading("An unpaid call gets a challenge")
	paid, err := s.signPayment(ctx, positionSizePath, "", nil)
	if err != nil {
		return err
	}
	s.printHeading("An invalid body is rejected before the payment is consumed")
	if _, err := s.callAndPrint(ctx, positionSizePath, invalidTrade, paid, http.StatusUnprocessableEntity); err != nil {
		return err
	}
	s.printHeading("The same payment buys the corrected call")
	if _, err := s.callAndPrint(ctx, positionSizePath, validTrade, paid, http.StatusOK); err != nil {
		return err
	}
	s.printHeading("A replay of that payment buys nothing")
	_, err = s.callAndPrint(ctx, positionSizePath, validTrade, paid, http.StatusPaymentRequired)
	return err
}

func (s *script) runRefund(ctx context.Context) error {
	s.printHeading("A tool that fails is refunded on chain")
	paid, err := s.signPayment(ctx, failingToolPath, "", nil)
	if err != nil {
		return err
	}
	failed, err := s.callAndPrint(ctx, failingToolPath, "{}", paid, http.StatusInternalServerError)
	if err != nil {
		return err
	}
	statusPath := "/v1/payments/" + failed.Header.Get(x402.HeaderPaymentID)
	for {
		reply, err := s.sendRequest(ctx, http.MethodGet, statusPath, "", nil, http.StatusOK)
		if err != nil {
			return err
		}
		var status payment.Status
		if err := json.Unmarshal(reply.body, &status); err != nil {
			return err
		}
		if status.State == audit.Refunded {
			s.printLine("GET %s", statusPath)
			s.printLine("  %s in transaction %s", status.State, status.RefundTransaction)
			return s.printBalance(ctx)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (s *script) runPrepaidCalls(ctx context.Context) error {
	s.printHeading("An agent that calls often deposits once")
	registered, err := s.sendRequest(ctx, http.MethodPost, "/v1/agents/register", `{"agent_name":"demo"}`, nil, http.StatusCreated)
	if err != nil {
		return err
	}
	var agent struct {
		ID  string `json:"agent_id"`
		Key string `json:"api_key"`
	}
	if err := json.Unmarshal(registered.body, &agent); err != nil {
		return err
	}
	s.printLine("POST /v1/agents/register gives %s an API key.", agent.ID)
	const depositPath, deposit = "/v1/billing/deposit", `{"amount":"0.10"}`
	apiKeyHeader := http.Header{"X-Api-Key": {agent.Key}}
	paid, err := s.signPayment(ctx, depositPath, deposit, apiKeyHeader)
	if err != nil {
		return err
	}
	if _, err := s.callAndPrint(ctx, depositPath, deposit, paid, http.StatusOK); err != nil {
		return err
	}

	s.printHeading("Its calls then skip the chain, and a failed one is credited back at once")
	for _, call := range []struct {
		path, body string
		status     int
	}{{positionSizePath, validTrade, http.StatusOK}, {positionSizePath, validTrade, http.StatusOK}, {failingToolPath, "", http.StatusInternalServerError}} {
		startedAt := time.Now()
		response, err := s.sendRequest(ctx, http.MethodPost, call.path, call.body, apiKeyHeader, call.status)
		if err != nil {
			return err
		}
		s.printLine("POST %s: %s in %.1f ms", call.path, response.Status, time.Since(startedAt).Seconds()*1000)
	}
	return s.printAuditTrail(ctx, apiKeyHeader)
}

func (s *script) printAuditTrail(ctx context.Context, apiKeyHeader http.Header) error {
	s.printHeading("Every event is on its audit trail, newest first")
	response, err := s.sendRequest(ctx, http.MethodGet, "/v1/audit/trail", "", apiKeyHeader, http.StatusOK)
	if err != nil {
		return err
	}
	var trail struct {
		Calls   int    `json:"total_calls"`
		Spend   string `json:"total_spend"`
		Entries []struct {
			Action, Operation, Amount string
			Balance                   string `json:"balance_after"`
		}
	}
	if err := json.Unmarshal(response.body, &trail); err != nil {
		return err
	}
	for _, entry := range trail.Entries {
		s.printLine("%-12s %-24s %6s, leaving %s", entry.Action, entry.Operation, entry.Amount, entry.Balance)
	}
	s.printLine("That is %d calls for %s USDC.", trail.Calls, trail.Spend)
	return nil
}

func (s *script) reconcileLedger(ctx context.Context) error {
	s.printHeading("The ledger (debits less credits)")
	stores := s.dev.Stores
	balances, err := stores.Reports.ListBalances(ctx)
	if err != nil {
		return err
	}
	for _, balance := range balances {
		s.printLine("%-52s %8s", balance.Account, balance.Amount)
	}
	report, err := stores.Reconciler.Reconcile(ctx, stores.Chain, audit.Scope{FromBlock: new(uint64(0))})
	if err != nil {
		return err
	}
	if len(report.Discrepancies) > 0 {
		return fmt.Errorf("reconciliation found a discrepancy: %s", report.Discrepancies[0].Cause)
	}
	s.printLine("The ledger matches all %d transfers on chain.", report.Transfers)
	return nil
}
