package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/tollgate/tollgate/audit"
)

type exportCommand struct {
	configFlag
	periodFlags
	Format string `enum:"csv,jsonl" default:"csv" help:"One of ${enum}."`
}

func (c *exportCommand) Run(ctx context.Context) error {
	period, err := c.parsePeriod()
	if err != nil {
		return err
	}
	database, _, err := c.openDatabase(ctx)
	if err != nil {
		return err
	}
	defer database.Close()
	newWriter := newCSVWriter
	if c.Format == "jsonl" {
		newWriter = newJSONLinesWriter
	}
	write, flush := newWriter(os.Stdout)
	totals, err := database.Reports.ExportEntries(ctx, period, write)
	if err == nil {
		err = flush()
	}
	if err == nil {
		fmt.Fprintf(os.Stderr, "Entries: %d. Revenue: %s USDC. Calls: %d. Refunds: %d, of %s USDC. Gas: %s wei.\n",
			totals.Entries, totals.Revenue, totals.Calls, totals.Refunds, totals.Refunded, totals.GasWei)
	}
	return err
}

func newJSONLinesWriter(output io.Writer) (write func(audit.ExportedEntry) error, flush func() error) {
	buffer := bufio.NewWriter(output)
	encoder := json.NewEncoder(buffer)
	return func(e audit.ExportedEntry) error { return encoder.Encode(e) }, buffer.Flush
}

func newCSVWriter(output io.Writer) (write func(audit.ExportedEntry) error, flush func() error) {
	csvOutput := csv.NewWriter(output)
	// Write is buffered, and Error reports any failure to flush.
	_ = csvOutput.Write([]string{"entry_id", "booked_at", "payment_id", "debit", "credit", "amount", "kind", "tool", "payer", "transaction"})
	write = func(e audit.ExportedEntry) error {
		return csvOutput.Write([]string{formatTextCell(strconv.FormatInt(e.ID, 10)), e.At.Format(time.RFC3339Nano), e.PaymentID.String(),
			string(e.Debit), string(e.Credit), e.Amount.String(), string(e.Kind), formatTextCell(e.Tool), formatTextCell(e.Payer), formatTextCell(formatNonZero(e.Transaction))})
	}
	return write, func() error {
		csvOutput.Flush()
		return csvOutput.Error()
	}
}

// formatTextCell prefixes an apostrophe, since a spreadsheet reads "-a1" as a formula, "1e5" as a number and "mar-1" as a date.
func formatTextCell(text string) string {
	if text == "" {
		return ""
	}
	return "'" + text
}
