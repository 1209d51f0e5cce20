package report_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/audit/report"
)

func TestStatementOfAPastMonth(t *testing.T) {
	l, ctx := newLedger(t), t.Context()
	audittest.InsertFebruaryLedger(t, l.pool)
	statement := audittest.Must(l.BuildStatement(ctx, audittest.February, false))(t)
	audittest.RequireEqual(t, "open", statement.Open, false)
	audittest.RequireEqual(t, "gas", fmt.Sprint(statement.Gas), "{1 10000000000000000007 7}")
	audittest.RequireEqual(t, "lines", fmt.Sprint(statement.Accounts), fmt.Sprint([]audit.StatementLine{
		{Account: "agent:*", Credits: 4300, Closing: -4300},
		{Account: audit.RefundsOwed, Credits: 50_000, Closing: -50_000},
		{Account: audit.Revenue, Opening: -1, Credits: 5, Closing: -6},
		{Account: "seller:*", Credits: 15, Closing: -15},
		{Account: audit.Unearned, Debits: 54_320, Credits: 54_320},
		{Account: audit.WalletAccount(audittest.PayTo), Opening: 1, Debits: 54_320, Closing: 54_321},
	}))
	detailed := audittest.Must(report.New(postgres.New(l.pool), audittest.SecondNetwork).BuildStatement(ctx, audittest.February, true))(t)
	audittest.RequireEqual(t, "the second agent", detailed.Accounts[1], audit.StatementLine{Account: "agent:agt_b", Credits: 4000, Closing: -4000})
	audittest.RequireEqual(t, "gas of the second network", fmt.Sprint(detailed.Gas), "{1 300 0}")
}

func TestExportMatchesTheDailyTotals(t *testing.T) {
	l, ctx := newLedger(t), t.Context()
	audittest.InsertFebruaryLedger(t, l.pool)
	period := audit.Period{From: audittest.Must(audit.ParseFrom("2024-02-01"))(t), To: audittest.Must(audit.ParseTo("2024-02-29"))(t)}
	var entries []audit.ExportedEntry
	totals := audittest.Must(l.ExportEntries(ctx, period, func(entry audit.ExportedEntry) error {
		entries = append(entries, entry)
		return nil
	}))(t)
	audittest.RequireEqual(t, "entries", len(entries), 9)
	audittest.RequireEqual(t, "first entry", fmt.Sprint(entries[0].At.Equal(audittest.February), entries[0].Amount, entries[0].Kind, " ", entries[0].Tool), "true 0.00002call -a1")
	audittest.RequireEqual(t, "totals", fmt.Sprint(totals), "{9 0.000005 1 1 0.05 10000000000000000007}")

	audittest.RequireNoError(t, l.RollUpTotals(ctx))
	sum := audit.ExportTotals{Entries: 9}
	for _, day := range audittest.Must(l.ListDailyTotals(ctx, audittest.February))(t) {
		if day.Day.Before(audittest.March) {
			sum.Revenue, sum.Calls, sum.GasWei = sum.Revenue+day.Revenue, sum.Calls+day.Calls, sum.GasWei.Add(day.GasWei)
			sum.Refunds, sum.Refunded = sum.Refunds+day.Refunds, sum.Refunded+day.Refunded
		}
	}
	audittest.RequireEqual(t, "sum of the daily totals", fmt.Sprint(sum), fmt.Sprint(totals))

	visitCount := 0
	_, err := l.ExportEntries(ctx, audit.Period{}, func(audit.ExportedEntry) error {
		visitCount++
		return io.ErrClosedPipe
	})
	audittest.RequireEqual(t, "the visitor's error is returned", errors.Is(err, io.ErrClosedPipe), true)
	audittest.RequireEqual(t, "visits after a failure", visitCount, 1)
}
