package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/operator"
)

type actionFlags struct {
	configFlag
	Reason string `required:"" placeholder:"TEXT" help:"The reason, which is stored with the action."`
	DryRun bool   `help:"Print the plan without executing it."`
	JSON   bool   `name:"json" help:"Print the result as JSON, and the plan on standard error."`
}

// executeNamedAction executes the action whose kind is the name of the selected command.
func (f actionFlags) executeNamedAction(ctx context.Context, command *kong.Context, target string, amount usdc.Amount) error {
	kind := audit.ActionKind(strings.ReplaceAll(command.Selected().Name, "-", "_"))
	return f.executeAction(ctx, operator.ActionRequest{Kind: kind, Target: target, Amount: amount})
}

// executeAction prints the plan of request, and then executes it unless --dry-run is set.
func (f actionFlags) executeAction(ctx context.Context, request operator.ActionRequest) error {
	stores, options, err := f.openDatabaseAndChain(ctx)
	if err != nil {
		return err
	}
	defer stores.Close()
	services, err := stores.NewServices(ctx, options)
	if err != nil {
		return err
	}
	request.Reason, request.DryRun = f.Reason, true
	plan, err := services.Operator.ExecuteAction(ctx, request)
	if err != nil {
		return err
	}
	planOutput := os.Stdout
	if f.JSON {
		planOutput = os.Stderr
	}
	if _, err := fmt.Fprintln(planOutput, escapeUnprintable(plan.Summary)+"."); err != nil {
		return err
	}
	result := plan
	if !f.DryRun {
		request.DryRun = false
		result, err = services.Operator.ExecuteAction(ctx, request)
		if err != nil {
			return err
		}
	}
	return f.printResult(plan, result)
}

func (f actionFlags) printResult(plan, result operator.ActionResult) error {
	if f.JSON {
		return printJSON(result)
	}
	var lines textTable
	// Concurrent payments can change the surplus between planning and execution.
	if result.Summary != plan.Summary {
		lines.addRow("Actual result: " + result.Summary + ".")
	}
	switch {
	case f.DryRun:
		lines.addRow("This was a dry run, so nothing changed.")
	case !result.Applied:
		lines.addRow("Nothing changed.")
	case result.PaymentID.IsZero():
		lines.addRow("Done.")
	default:
		lines.addRow("Done. Follow it with: tollgate payments " + result.PaymentID.String())
	}
	return lines.flush()
}

type refundActionCommand struct {
	ID string `arg:"" help:"The id of the payment, or of its refund."`
	actionFlags
}

func (c *refundActionCommand) Run(ctx context.Context, command *kong.Context) error {
	return c.executeNamedAction(ctx, command, c.ID, 0)
}

type sweepCommand struct {
	Wallet string       `arg:"" help:"The cold wallet."`
	Amount *usdc.Amount `placeholder:"USDC" help:"The amount to send, instead of the whole surplus."`
	actionFlags
}

func (c *sweepCommand) Run(ctx context.Context, command *kong.Context) error {
	if c.Amount == nil {
		return c.executeNamedAction(ctx, command, c.Wallet, 0)
	} else if *c.Amount == 0 {
		return errors.New("--amount must be above zero. Omit it to sweep the whole surplus")
	}
	return c.executeNamedAction(ctx, command, c.Wallet, *c.Amount)
}

type explainCommand struct {
	Tx string `arg:"" help:"A transaction that reconcile lists."`
	actionFlags
}

func (c *explainCommand) Run(ctx context.Context, command *kong.Context) error {
	return c.executeNamedAction(ctx, command, c.Tx, 0)
}

type creditCommand struct {
	Agent  string      `arg:"" help:"The agent's id."`
	Amount usdc.Amount `arg:"" help:"The amount in USDC."`
	actionFlags
}

func (c *creditCommand) Run(ctx context.Context, command *kong.Context) error {
	return c.executeNamedAction(ctx, command, c.Agent, c.Amount)
}

type walletRestrictionCommand struct {
	Wallet string `arg:"" help:"The wallet's address."`
	actionFlags
}

func (c *walletRestrictionCommand) Run(ctx context.Context, command *kong.Context) error {
	return c.executeNamedAction(ctx, command, c.Wallet, 0)
}

type toolRestrictionCommand struct {
	Tool string `arg:"" help:"The tool's name."`
	actionFlags
}

func (c *toolRestrictionCommand) Run(ctx context.Context, command *kong.Context) error {
	return c.executeNamedAction(ctx, command, c.Tool, 0)
}
