package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
)

type listingFlags struct {
	configFlag
	Limit int  `default:"50" help:"The maximum number of rows, up to 10000."`
	JSON  bool `name:"json" help:"Print the rows as JSON."`
}

func (f listingFlags) withDatabase(ctx context.Context, list func(*app.Database) error) error {
	if f.Limit < 1 || f.Limit > 10_000 {
		return fmt.Errorf("--limit must be from 1 to 10000, not %d", f.Limit)
	}
	database, _, err := f.openDatabase(ctx)
	if err != nil {
		return err
	}
	defer database.Close()
	return list(database)
}

// truncateToLimit returns at most Limit of payments, which were queried with a limit of Limit+1, and prints a note if there were more.
func (f listingFlags) truncateToLimit(payments []audit.Payment) []listedPayment {
	if len(payments) > f.Limit {
		fmt.Fprintf(os.Stderr, "There are more than these %d. Raise --limit to see them.\n", f.Limit)
	}
	listed := make([]listedPayment, min(len(payments), f.Limit))
	for i := range listed {
		listed[i].PaymentView = payments[i].View()
	}
	return listed
}

type listedPayment struct {
	audit.PaymentView
	Entries []audit.PostedEntry `json:"entries,omitempty"`
}

type paymentsCommand struct {
	Query string `arg:"" optional:"" help:"A payment's id, a wallet, an agent's id or a transaction."`
	listingFlags
	periodFlags
	Tool  string       `help:"List only payments for this tool."`
	State *audit.State `enum:"authorized,settled,delivered,refund_pending,refunded,failed,written_off,reversed,voided" help:"One of ${enum}."`
	Kind  *audit.Kind  `enum:"call,deposit,prepaid,refund,withdrawal,payout,goodwill,sweep,credit,own_transfer,inflow,outflow" help:"One of ${enum}."`
}

func (c *paymentsCommand) filter() (audit.PaymentFilter, error) {
	filter := audit.PaymentFilter{Tool: c.Tool, Limit: c.Limit + 1, State: *cmp.Or(c.State, new(audit.State)), Kind: *cmp.Or(c.Kind, new(audit.Kind))}
	period, err := c.parsePeriod()
	if period.From != nil {
		filter.From = *period.From
	}
	if period.To != nil {
		filter.Until = period.To.Add(time.Microsecond)
	}
	err = cmp.Or(err, filter.ParseQuery(c.Query))
	return filter, err
}

func (c *paymentsCommand) Run(ctx context.Context) error {
	filter, err := c.filter()
	if err != nil {
		return err
	}
	return c.withDatabase(ctx, func(database *app.Database) error {
		found, err := database.Payments.ListPayments(ctx, filter)
		listed := c.truncateToLimit(found)
		if len(found) == 1 {
			listed[0].Entries, err = database.Payments.ListEntries(ctx, found[0].ID)
		}
		var table textTable
		switch {
		case err != nil:
			return err
		case c.JSON:
			return printJSON(listed)
		case len(found) == 0:
			table.addRow("No payment matches.")
		case len(found) == 1:
			listed[0].addDetailRows(&table)
		default:
			table.addRow("ID", "CREATED", "KIND", "STATE", "USDC", "PAYER", "TOOL")
			for _, p := range listed {
				table.addRow(p.ID, p.CreatedAt.Format(time.RFC3339), p.Kind, p.State, p.Amount, p.Payer, p.Tool)
			}
		}
		return table.flush()
	})
}

func (p listedPayment) addDetailRows(table *textTable) {
	for _, field := range [][2]string{
		{"Payment", p.ID.String()}, {"Kind", string(p.Kind)}, {"State", string(p.State)}, {"USDC", p.Amount.String()}, {"Tool", p.Tool},
		{"Payer", p.Payer}, {"Payee", formatNonZero(p.Payee)}, {"Account", string(p.Account)}, {"Refund of", formatNonZero(p.RefundOf)},
		{"Created", p.CreatedAt.Format(time.RFC3339)}, {"Transaction", formatNonZero(p.Transaction)}, {"Block", formatNonZero(p.Block)},
		{"Reason", p.Reason}, {"Cause", p.Cause},
	} {
		if field[1] != "" {
			table.addRow(field[0], field[1])
		}
	}
	if len(p.Entries) > 0 {
		table.addRow()
		table.addRow("POSTED", "DEBIT", "CREDIT", "USDC")
	}
	for _, e := range p.Entries {
		table.addRow(e.At.Format(time.RFC3339), e.Debit, e.Credit, e.Amount)
	}
}

type refundsCommand struct {
	List     refundQueueCommand  `cmd:"" default:"withargs" help:"List pending outbound transfers, oldest first."`
	Retry    refundActionCommand `cmd:"" help:"Retry a refund now, or cancel a pending write-off."`
	Goodwill refundActionCommand `cmd:"" help:"Refund a delivered call at the operator's expense."`
	WriteOff refundActionCommand `cmd:"" help:"Write off a refund that can never be sent."`
}

type refundQueueCommand struct {
	listingFlags
}

func (c *refundQueueCommand) Run(ctx context.Context) error {
	return c.withDatabase(ctx, func(database *app.Database) error {
		pending, err := database.Transfers.ListPendingOutbound(ctx, c.Limit+1)
		listed := c.truncateToLimit(pending)
		var table textTable
		switch {
		case err != nil:
			return err
		case c.JSON:
			return printJSON(listed)
		case len(listed) == 0:
			table.addRow("No outbound transfer is pending.")
		default:
			table.addRow("ID", "AGE", "KIND", "USDC", "TO", "CAUSE")
		}
		for _, p := range listed {
			to, cause := p.Payee.Hex(), cmp.Or(p.Cause, "on its way")
			if p.State == audit.RefundPending {
				to, cause = p.Payer, "the payment is not confirmed yet"
			} else if p.WritingOff {
				cause = "being written off: " + cause
			}
			table.addRow(p.ID, time.Since(p.CreatedAt).Round(time.Second), p.Kind, p.Amount, to, cause)
		}
		return table.flush()
	})
}
