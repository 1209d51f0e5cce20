package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

const (
	volumeFlag = "warning High call volume in short period (>1000 calls/hour)"
	refundFlag = "warning High refund rate (>20% of an hour's calls)"
	spikeFlag  = "info Spending spike (>10x the usual hour)"
)

func (l ledger) checkCompliance(t testing.TB, account audit.Account, period audit.Period, thresholds audit.Thresholds) audit.Compliance {
	t.Helper()
	found, err := l.CheckCompliance(t.Context(), account, period, thresholds)
	audittest.RequireNoError(t, err)
	return found
}

func formatFlags(found audit.Compliance) (flags []string) {
	for _, flag := range found.Flags {
		flags = append(flags, fmt.Sprint(flag.Severity, " ", flag.Description))
	}
	return flags
}

func TestHourlyRules(t *testing.T) {
	const h, m, dollar = time.Hour, time.Minute, 1_000_000
	calls := func(at time.Duration, count int64) burst { return burst{at, count, 0, 1} }
	spends := func(at time.Duration, amount usdc.Amount) burst { return burst{at, 1, 0, amount} }
	// Forty expensive hours and then thirteen cheap ones, which are just over half of the last 24.
	var longHistory []burst
	for i := range time.Duration(53) {
		longHistory = append(longHistory, spends(i*2*h, 5*dollar))
		if i >= 40 {
			longHistory[i].price = 1000
		}
	}
	type flags = map[time.Duration]string
	l := newLedger(t)
	for name, c := range map[string]struct {
		bursts   []burst
		period   audit.Period
		expected flags
	}{
		"1000 calls":                             {bursts: []burst{calls(10*m, 1000)}},
		"1001 calls":                             {bursts: []burst{calls(10*m, 1000), calls(50*m, 1)}, expected: flags{0: volumeFlag}},
		"a burst across the hour":                {bursts: []burst{calls(50*m, 600), calls(70*m, 600)}, expected: flags{h: volumeFlag}},
		"bursts 60 minutes apart":                {bursts: []burst{calls(50*m, 600), calls(110*m, 600)}},
		"a peak early in its hour":               {bursts: []burst{calls(10*m, 600), calls(65*m, 600), calls(115*m, 1)}, expected: flags{h: volumeFlag}},
		"three busy hours":                       {bursts: []burst{calls(0, 1001), calls(h, 1001), calls(2*h, 1001)}, expected: flags{0: volumeFlag}},
		"an idle hour between":                   {bursts: []burst{calls(0, 1001), calls(2*h, 1001)}, expected: flags{0: volumeFlag, 2 * h: volumeFlag}},
		"an hour below the threshold in between": {bursts: []burst{calls(0, 1001), calls(h, 1), calls(2*h, 1001)}, expected: flags{0: volumeFlag, 2 * h: volumeFlag}},
		"a burst before the period":              {bursts: []burst{calls(10*m, 1001), calls(40*m, 1), calls(65*m, 1)}, period: newPeriod(30*m, 9*h)},
		"a burst in the hour before":             {bursts: []burst{calls(50*m, 1001), {at: 70 * m, price: 1}}, period: newPeriod(h, 9*h)},
		"a burst after the period":               {bursts: []burst{calls(10*m, 1), calls(40*m, 1001)}, period: newPeriod(0, 30*m)},
		"a burst on the period's ends":           {bursts: []burst{calls(30*m, 1001)}, period: newPeriod(30*m, 30*m), expected: flags{30 * m: volumeFlag}},
		"a burst that the period finishes":       {bursts: []burst{calls(50*m, 600), calls(70*m, 600)}, period: newPeriod(h, 9*h), expected: flags{h: volumeFlag}},
		"a burst that continues":                 {bursts: []burst{calls(10*m, 1001), calls(40*m, 1001)}, period: newPeriod(30*m, 9*h), expected: flags{30 * m: volumeFlag}},

		"20% refunded":              {bursts: []burst{{0, 20, 4, 1}}},
		"21% refunded":              {bursts: []burst{{0, 100, 21, 1}}, expected: flags{0: refundFlag}},
		"all of 19 refunded":        {bursts: []burst{{0, 19, 19, 1}}},
		"two hours of refunds":      {bursts: []burst{{0, 20, 5, 1}, {h, 20, 20, 1}}, expected: flags{0: refundFlag}},
		"refunds before the period": {bursts: []burst{{10 * m, 20, 20, 1}, calls(40*m, 20)}, period: newPeriod(30*m, 9*h)},

		"ten times the median":           {bursts: []burst{spends(0, dollar), spends(5*h, 10*dollar)}},
		"over ten times the median":      {bursts: []burst{spends(0, dollar), spends(5*h, 10*dollar+1)}, expected: flags{5 * h: spikeFlag}},
		"a spike under the minimum":      {bursts: []burst{spends(0, 1), spends(5*h, dollar-1)}},
		"a spike of the minimum":         {bursts: []burst{spends(0, 1), spends(5*h, dollar)}, expected: flags{5 * h: spikeFlag}},
		"a first hour":                   {bursts: []burst{{price: 1}, spends(5*h, 500*dollar)}},
		"a first hour cut by the period": {bursts: []burst{spends(10*m, 1), spends(40*m, 500*dollar)}, period: newPeriod(30*m, 9*h)},
		"a spike before the period":      {bursts: []burst{spends(0, 1), spends(70*m, dollar), spends(100*m, 1)}, period: newPeriod(90*m, 9*h)},
		"two spikes, one of two hours": {bursts: []burst{spends(0, 1), spends(h, 1), spends(3*h, dollar), spends(4*h, dollar), spends(6*h, dollar)},
			expected: flags{3 * h: spikeFlag, 6 * h: spikeFlag}},
		"a baseline from before the period": {bursts: append(longHistory, spends(200*h, dollar)), period: newPeriod(199*h, 300*h), expected: flags{200 * h: spikeFlag}},
	} {
		t.Run(name, func(t *testing.T) {
			found := l.checkCompliance(t, l.insertTrail(t, c.bursts...), c.period, audit.DefaultThresholds())
			actual, clean := flags{}, true
			for i, text := range formatFlags(found) {
				actual[found.Flags[i].At.Sub(epoch)] += text
				clean = clean && text == spikeFlag
			}
			newestFirst := slices.IsSortedFunc(found.Flags, func(a, b audit.Flag) int { return b.At.Compare(a.At) })
			if fmt.Sprint(actual) != fmt.Sprint(c.expected) || found.IsClean() != clean || !newestFirst {
				t.Errorf("got %+v, clean %t, expected %v", found.Flags, found.IsClean(), c.expected)
			}
		})
	}
}

func TestThresholdsAreConfigurable(t *testing.T) {
	l := newLedger(t)
	account := l.insertTrail(t, burst{0, 1, 0, 10}, burst{5 * time.Hour, 10, 1, 10})
	actual := formatFlags(l.checkCompliance(t, account, audit.Period{}, audit.Thresholds{CallsPerHour: 9, SpikeFactor: 8, SpikeMinimum: 90, RefundPercent: 7, RefundMinCalls: 10}))
	if expected := []string{"warning High call volume in short period (>9 calls/hour)", "warning High refund rate (>7% of an hour's calls)",
		"info Spending spike (>8x the usual hour)"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q", actual)
	}
}

func TestTriggerCountsCallsInASlidingHour(t *testing.T) {
	l := newLedger(t)
	beforeNow := func(d time.Duration) time.Duration { return time.Since(epoch) - d }
	// The 600 calls lie in the previous clock hour, except in the last minute of this one.
	account := l.insertTrail(t, burst{beforeNow(3 * time.Hour), 900, 0, 1}, burst{beforeNow(59 * time.Minute), 600, 0, 1})
	audittest.Exec(t, l.pool, `UPDATE accounts SET calls = 1500, lines = 1500 WHERE name = $1`, account)
	l.postEntries(t, 400, audit.KindPrepaid, "echo", account, audit.Unearned, 1)
	if actual := formatFlags(l.checkCompliance(t, account, audit.Period{}, audit.DefaultThresholds())); actual != nil {
		t.Errorf("1000 calls: got %q", actual)
	}
	l.postEntries(t, 1, audit.KindPrepaid, "echo", account, audit.Unearned, 1)
	if actual := formatFlags(l.checkCompliance(t, account, audit.Period{}, audit.DefaultThresholds())); !slices.Equal(actual, []string{volumeFlag}) {
		t.Errorf("1001 calls: got %q", actual)
	}
}

func TestInconsistentBalanceIsCritical(t *testing.T) {
	l := newLedger(t)
	for corruption, expected := range map[string]string{
		"balance = balance":              "",
		"balance = 97001":                "(balance $0.097001, entries $0.097, trail $0.097)",
		"spend = 0":                      "(balance $0.097, entries $0.10, trail $0.097)",
		"balance = 197000, funded = 2e5": "(balance $0.197, entries $0.197, trail $0.097)",
		"id = DEFAULT":                   "(balance $0.097, entries $0.097, trail $0.00)",
	} {
		account := newAccount()
		l.postEntries(t, 1, audit.KindDeposit, "", audit.Unearned, account, 100_000)
		l.postEntries(t, 1, audit.KindPrepaid, "echo", account, audit.Unearned, 3000)
		audittest.Exec(t, l.pool, `UPDATE accounts SET `+corruption+` WHERE name = $1`, account)
		if expected != "" {
			expected = "critical Balance disagrees with its entries " + expected
		}
		found := l.checkCompliance(t, account, audit.Period{}, audit.DefaultThresholds())
		if actual := strings.Join(formatFlags(found), "|"); actual != expected || found.IsClean() != (expected == "") {
			t.Errorf("%s: got %q", corruption, actual)
		}
	}
}
