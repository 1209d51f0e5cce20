// Tollgate is an x402 pay-per-call gateway.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/redis/go-redis/v9/logging"
)

type commands struct {
	Demo  demoCommand  `cmd:"" help:"Show a paid call, a 422, a replay, a refund and the ledger on a local stack."`
	Dev   devCommand   `cmd:"" help:"Run a gateway on a local chain, Postgres and Redis until Ctrl-C."`
	Serve serveCommand `cmd:"" help:"Run the gateway."`
	Call  callCommand  `cmd:"" help:"Call an x402 endpoint, paying from TOLLGATE_WALLET_KEY."`
	MCP   mcpCommand   `cmd:"" name:"mcp" help:"Serve a gateway's tools to an MCP host over stdio, paying from TOLLGATE_WALLET_KEY."`

	Init   initCommand   `cmd:"" help:"Write a first configuration, with new keys."`
	Doctor doctorCommand `cmd:"" help:"Check a deployment, and print a fix for each problem. Exits with 1 on any failure."`

	Reconcile reconcileCommand `cmd:"" help:"Reconcile the ledger with the chain. Exits with 1 on any difference."`
	Payouts   payoutsCommand   `cmd:"" help:"Pay each seller's payable balance, regardless of payout_threshold."`

	Payments  paymentsCommand          `cmd:"" help:"Search the payments, newest first. A single match shows its entries too."`
	Refunds   refundsCommand           `cmd:"" help:"List the refund queue, and retry, grant or write off a refund."`
	Sweep     sweepCommand             `cmd:"" help:"Send profit to a cold wallet, never more than the surplus over liabilities."`
	Explain   explainCommand           `cmd:"" help:"Record an unexplained transfer in the ledger."`
	Credit    creditCommand            `cmd:"" help:"Add to an agent's balance at the operator's expense."`
	Resync    resyncCommand            `cmd:"" help:"After a database restore, record the transfers that are missing from the backup."`
	Assign    assignCommand            `cmd:"" help:"Assign an unassigned deposit, or an inflow, to an agent."`
	Block     walletRestrictionCommand `cmd:"" help:"Reject new payments from a wallet."`
	Unblock   walletRestrictionCommand `cmd:"" help:"Accept payments from a blocked wallet again."`
	Pause     toolRestrictionCommand   `cmd:"" help:"Reject new calls to a tool."`
	Resume    toolRestrictionCommand   `cmd:"" help:"Accept calls to a paused tool again."`
	Statement statementCommand         `cmd:"" help:"Show a month's balances and movements. Exits with 1 unless they reconcile with the chain."`
	Export    exportCommand            `cmd:"" help:"Write the ledger as CSV or JSON Lines, with its totals on standard error."`
	Import    importCommand            `cmd:"" help:"Write tool entries for the operations of an OpenAPI document."`
}

func main() {
	// go-redis would print each failed dial. The gateway logs an outage itself, once a second.
	logging.Disable()
	// A closed standard output, as with `| head`, must not terminate the process before cleanup.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// Restore the default handler, so that a second signal terminates the process immediately.
	context.AfterFunc(ctx, stop)

	command := kong.Parse(&commands{}, kong.Name("tollgate"), kong.Description("An x402 pay-per-call gateway."),
		kong.BindTo(ctx, (*context.Context)(nil)))
	if err := command.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "tollgate:", err)
		os.Exit(1)
	}
}

func newTextLogger(level slog.Level) *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}
