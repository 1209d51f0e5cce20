package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/operator"
	"github.com/tollgate/tollgate/payment/treasury"
)

type resyncCommand struct {
	Wallet  []common.Address `placeholder:"ADDRESS" help:"A treasury or pay_to address that was in use only after the backup."`
	Relayer []common.Address `placeholder:"ADDRESS" help:"A relayer address that was in use only after the backup."`
	actionFlags
}

// resyncOutput is the JSON form of a treasury.ResyncResult.
type resyncOutput struct {
	Transfers      []resyncedTransfer `json:"transfers"`
	RemainingCount int                `json:"remaining"`
}

type resyncedTransfer struct {
	PaymentID   audit.PaymentID `json:"payment_id"`
	Kind        audit.Kind      `json:"kind"`
	Amount      usdc.Amount     `json:"amount"`
	Payer       string          `json:"payer"`
	Payee       string          `json:"payee"`
	Account     audit.Account   `json:"account,omitempty"`
	Transaction common.Hash     `json:"transaction"`
	// Unassigned is true for a deposit whose agent is unknown.
	Unassigned bool `json:"unassigned,omitempty"`
}

func (c *resyncCommand) Run(ctx context.Context) error {
	options, err := c.loadOptions(newTextLogger(slog.LevelWarn))
	if err != nil {
		return err
	}
	if err := options.Settings.JoinToolErrors(); err != nil {
		return fmt.Errorf("resync distinguishes calls from deposits by the tools' prices, so every tool must load: %w", err)
	}
	stores, err := app.OpenRestoredDatabase(ctx, &options)
	if err != nil {
		return err
	}
	defer stores.Close()
	services, err := stores.NewServices(ctx, &options)
	if err != nil {
		return err
	}
	result, err := services.Operator.Resync(ctx, treasury.ResyncRequest{
		Quotes: options.ListQuotes(), FormerWallets: c.Wallet, FormerRelayers: c.Relayer, Reason: c.Reason, DryRun: c.DryRun,
	})
	if err != nil {
		return err
	}
	output := resyncOutput{Transfers: make([]resyncedTransfer, len(result.Transfers)), RemainingCount: result.RemainingCount}
	for i, p := range result.Transfers {
		output.Transfers[i] = resyncedTransfer{p.ID, p.Kind, p.Value, p.From.Hex(), p.To.Hex(), p.Account, p.Inclusion.Tx,
			p.Kind == audit.KindDeposit && p.Account == audit.HoldingAgent(p.From).Account()}
	}
	if c.JSON {
		return printJSON(output)
	}
	return c.printOutput(output)
}

func (c *resyncCommand) printOutput(output resyncOutput) error {
	var table textTable
	if len(output.Transfers) > 0 {
		table.addRow("PAYMENT", "KIND", "AMOUNT", "FROM", "TO", "ACCOUNT")
	}
	unassignedCount := 0
	for _, transfer := range output.Transfers {
		account := string(transfer.Account)
		if transfer.Unassigned {
			account = "unassigned"
			unassignedCount++
		}
		table.addRow(transfer.PaymentID, transfer.Kind, transfer.Amount, transfer.Payer, transfer.Payee, account)
	}
	if c.DryRun {
		table.addRow(fmt.Sprintf("Transfers to record: %d. This was a dry run, so none was recorded.", len(output.Transfers)))
	} else {
		table.addRow(fmt.Sprintf("Transfers recorded: %d.", len(output.Transfers)))
	}
	if unassignedCount > 0 {
		table.addRow(fmt.Sprintf("Unassigned deposits: %d. Their wallets can withdraw them by signing in. If you know the agent, run: tollgate assign PAYMENT AGENT", unassignedCount))
	}
	if output.RemainingCount > 0 {
		table.addRow(fmt.Sprintf("Other transfers: %d. Once a gateway runs and tollgate refunds is empty, tollgate reconcile lists those to explain.", output.RemainingCount))
	}
	return table.flush()
}

type assignCommand struct {
	Payment string `arg:"" help:"The id of an unassigned deposit, or of an inflow."`
	Agent   string `arg:"" help:"The agent's id."`
	actionFlags
}

func (c *assignCommand) Run(ctx context.Context) error {
	return c.executeAction(ctx, operator.ActionRequest{Kind: audit.AssignAction, Target: c.Payment, Agent: audit.AgentID(c.Agent)})
}
