package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
)

type reconcileCommand struct {
	configFlag
	From *uint64 `placeholder:"BLOCK" help:"Start at this block instead of where the last run stopped."`
	To   *uint64 `placeholder:"BLOCK" help:"Stop at this block instead of the newest confirmed one."`
	JSON bool    `name:"json" help:"Print the report as JSON."`
}

func (c *reconcileCommand) Run(ctx context.Context) error {
	if c.From != nil && c.To != nil && *c.From > *c.To {
		return errors.New("--from is after --to")
	}
	stores, options, err := c.openDatabaseAndChain(ctx)
	if err != nil {
		return err
	}
	defer stores.Close()
	if err := stores.RecordPrices(ctx, options); err != nil {
		return err
	}

	printedAt := time.Now()
	report, err := stores.Reconciler.Reconcile(ctx, stores.Chain, audit.Scope{FromBlock: c.From, ToBlock: c.To,
		Progress: func(done, all audit.BlockRange) {
			if time.Since(printedAt) >= time.Second {
				fmt.Fprintf(os.Stderr, "At block %d of %d (%d%%)\n", done.To, all.To, 100*(done.To-all.From+1)/(all.To-all.From+1))
				printedAt = time.Now()
			}
		}})
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(report)
	} else {
		printReport(report)
	}
	if len(report.Discrepancies) > 0 {
		return fmt.Errorf("differences found: %d", len(report.Discrepancies))
	}
	return err
}

func printReport(report audit.Report) {
	if report.Blocks.From > report.Blocks.To {
		fmt.Printf("No confirmed blocks to check yet, at block %d.\n", report.Blocks.To)
	} else {
		fmt.Printf("Checked %d transfers in blocks %d to %d.\n", report.Transfers, report.Blocks.From, report.Blocks.To)
	}
	if report.InTransit > 0 {
		fmt.Printf("%d are in transit and not recorded yet.\n", report.InTransit)
	}
	fmt.Printf("The wallets hold %s USDC, of which %s is owed.\n", report.Held, report.Owed)
	for _, difference := range report.Discrepancies {
		fmt.Printf("\n%s: %s\n", difference.Kind, difference.Cause)
		if !difference.PaymentID.IsZero() {
			fmt.Println("  payment    ", difference.PaymentID)
		}
		if difference.Transaction != (common.Hash{}) {
			fmt.Println("  transaction", difference.Transaction)
		}
	}
	if len(report.Discrepancies) == 0 {
		fmt.Println("The ledger matches the chain.")
	}
}
