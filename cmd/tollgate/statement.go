package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/statement"
)

const monthLayout = "2006-01"

type statementCommand struct {
	configFlag
	Month  string `required:"" placeholder:"YYYY-MM" help:"The month, in UTC."`
	Detail bool   `help:"List each agent and seller, instead of their sums."`
	JSON   bool   `name:"json" help:"Print the statement as JSON."`
}

type reconciledStatement struct {
	audit.Statement
	// Chain is nil if the chain could not be read.
	Chain        *audit.StatementReconciliation `json:"chain"`
	IsReconciled bool                           `json:"tied"`
}

// Run prints the ledger's part even if the chain cannot be read.
func (c *statementCommand) Run(ctx context.Context) error {
	month, err := time.Parse(monthLayout, c.Month)
	if err != nil {
		return fmt.Errorf("--month must be a month such as 2030-01, not %.40q", c.Month)
	} else if month.After(time.Now()) {
		return fmt.Errorf("--month %s is in the future", c.Month)
	}
	database, settings, err := c.openDatabase(ctx)
	if err != nil {
		return err
	}
	defer database.Close()
	var s reconciledStatement
	s.Statement, err = database.Reports.BuildStatement(ctx, month, c.Detail)
	if err != nil {
		return err
	}
	rpcURLs, err := config.LoadRPCURLs(os.Getenv)
	if err == nil {
		s.Chain, err = statement.Reconcile(ctx, database.Reconciler, s.Statement, settings, rpcURLs)
	}
	if err != nil {
		err = fmt.Errorf("the statement does not reconcile with the chain: %w", err)
	}
	s.IsReconciled = err == nil
	if c.JSON {
		return errors.Join(err, printJSON(s))
	}
	return errors.Join(err, s.printText(settings.Network.GasCoin))
}

func (s *reconciledStatement) printText(gasCoin string) error {
	var table textTable
	title := "Statement for " + s.From.Format(monthLayout) + " (UTC)"
	if s.Open {
		title += ": OPEN, the month has not ended"
	}
	table.addRow(title)
	table.addRow("In USDC. A balance is debits less credits, so liabilities and revenue are negative.")
	table.addRow()
	table.addRow("ACCOUNT", "OPENING", "DEBITS", "CREDITS", "CLOSING")
	for _, line := range s.Accounts {
		table.addRow(line.Account, line.Opening, line.Debits, line.Credits, line.Closing)
	}
	table.addRow()
	const etherDecimals = 18
	table.addRow(fmt.Sprintf("Gas: %s %s (%s wei) in %d transactions, of which %s %s (%s wei) is the L1 fee.",
		s.Gas.Wei.Shift(-etherDecimals), gasCoin, s.Gas.Wei, s.Gas.Transactions, s.Gas.L1Wei.Shift(-etherDecimals), gasCoin, s.Gas.L1Wei))
	if s.Chain != nil {
		for _, w := range s.Chain.Wallets {
			table.addRow()
			table.addRow(fmt.Sprintf("%s at block %d, %s", w.Wallet, s.Chain.Block, s.Chain.BlockTime.Format(time.RFC3339)))
			addWalletRows(&table, w)
		}
	}
	if s.IsReconciled {
		table.addRow()
		table.addRow("The statement reconciles with the chain.")
	}
	return table.flush()
}

func addWalletRows(table *textTable, w audit.WalletReconciliation) {
	table.addRow("  Closing balance in the books", w.LedgerBalance)
	if w.OpeningBalance == nil {
		table.addRow("  From before the books began", "unknown: the node has no state that old")
	} else {
		table.addRow("  From before the books began", *w.OpeningBalance)
	}
	for _, item := range w.InTransit {
		table.addRow("  In transit", item.Amount, formatNonZero(item.Transaction), formatNonZero(item.PaymentID))
	}
	for _, item := range w.Unexplained {
		table.addRow("  Unexplained transfer", item.Amount, item.Transaction, formatNonZero(item.PaymentID))
	}
	table.addRow("  Remainder", w.Remainder)
	table.addRow("  Balance on chain", w.OnChain)
}
