package report_test

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/audit/report"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestMain(m *testing.M) { devstacktest.Main(m) }

// epoch is a midnight in the past. Tests give times as durations after it.
var epoch = time.Date(2024, time.March, 1, 0, 0, 0, 0, time.UTC)

func newPeriod(from, to time.Duration) audit.Period {
	return audit.Period{From: new(epoch.Add(from)), To: new(epoch.Add(to))}
}

type ledger struct {
	*report.Store
	pool *pgxpool.Pool
}

func newLedger(t testing.TB) ledger {
	pool := audittest.NewPool(t)
	return ledger{report.New(postgres.New(pool), audit.PrimaryNetwork), pool}
}

func (l ledger) readPage(t testing.TB, account audit.Account, period audit.Period, cursor *audit.Cursor, limit int) audit.TrailPage {
	t.Helper()
	page, err := l.ListTrailEntries(t.Context(), account, period, cursor, limit)
	audittest.RequireNoError(t, err)
	return page
}

func newAccount() audit.Account { return audit.AgentID("agt_" + rand.Text()).Account() }

// postEntries inserts payments of an account with their entries, which reach the trail through the trigger.
func (l ledger) postEntries(t testing.TB, count int, kind audit.Kind, tool string, debit, credit audit.Account, amount usdc.Amount) {
	t.Helper()
	audittest.Exec(t, l.pool, `WITH paid AS (
			INSERT INTO payments (id, kind, state, payer, payee, amount, nonce, tool)
			SELECT gen_random_uuid(), $2, 'settled', '', '', $6, uuid_send(gen_random_uuid()), $3 FROM generate_series(1, $1::integer) RETURNING id, amount)
		INSERT INTO entries (payment_id, debit, credit, amount) SELECT id, $4, $5, amount FROM paid`, count, kind, tool, debit, credit, int64(amount))
}

// burst is calls and refunds of one price at one instant. With neither, it is a deposit.
type burst struct {
	at             time.Duration
	calls, refunds int64
	price          usdc.Amount
}

// insertTrail writes the trail of a new account directly, because the trigger dates every entry at the current time.
func (l ledger) insertTrail(t testing.TB, bursts ...burst) audit.Account {
	t.Helper()
	account := newAccount()
	var id, calls, refunds, peak, spend int64
	audittest.RequireNoError(t, l.pool.QueryRow(t.Context(), `INSERT INTO accounts (name) VALUES ($1) RETURNING id`, account).Scan(&id))
	const funded int64 = 1e12
	var rows [][]any
	for i, b := range bursts {
		if i > 0 && b.at/time.Hour != bursts[i-1].at/time.Hour {
			peak = 0
		}
		var window int64
		for _, earlier := range bursts[:i+1] {
			if earlier.at > b.at-time.Hour {
				window += earlier.calls
			}
		}
		peak = max(peak, window)
		for n := range max(b.calls+b.refunds, 1) {
			action := audit.ActionDeposit
			if n < b.calls {
				action, calls, spend = audit.ActionConsumption, calls+1, spend+int64(b.price)
			} else if b.refunds > 0 {
				action, refunds, spend = audit.ActionCredit, refunds+1, spend-int64(b.price)
			}
			rows = append(rows, []any{id, epoch.Add(b.at), len(rows) + 1, int64(b.price), funded - spend, funded, spend, calls, refunds, peak, audit.NewPaymentID(), string(action)})
		}
	}
	_, err := l.pool.CopyFrom(t.Context(), pgx.Identifier{"trail"}, []string{"account_id", "at", "line", "amount", "balance_after", "funded", "spend",
		"calls", "refunds", "hour_peak", "payment_id", "action"}, pgx.CopyFromRows(rows))
	audittest.RequireNoError(t, err)
	audittest.Exec(t, l.pool, `UPDATE accounts SET funded = $2, spend = $3, balance = $4 WHERE id = $1`, id, funded, spend, funded-spend)
	return account
}

func formatPage(page audit.TrailPage) (text string) {
	for _, line := range page.Entries {
		text += fmt.Sprintf("%s %s %s %s; ", line.Action, *cmp.Or(line.Operation, new("-")), line.Amount, line.BalanceAfter)
	}
	return text + fmt.Sprint(page.Totals)
}

func TestTrailOfAnAgent(t *testing.T) {
	l, account, other := newLedger(t), newAccount(), newAccount()
	if page := l.readPage(t, account, audit.Period{}, nil, 10); !reflect.DeepEqual(page, audit.TrailPage{Entries: []audit.TrailEntry{}}) {
		t.Errorf("an unknown account has %+v", page)
	}
	l.postEntries(t, 1, audit.KindDeposit, "", audit.Unearned, other, 70_000)
	l.postEntries(t, 1, audit.KindDeposit, "", audit.Unearned, account, 100_000)
	l.postEntries(t, 2, audit.KindPrepaid, "echo", account, audit.Unearned, 3000)
	l.postEntries(t, 1, audit.KindPrepaid, "echo", audit.Unearned, account, 3000)
	l.postEntries(t, 1, audit.KindWithdrawal, "", account, audit.Outgoing, 50_000)

	const newest = "withdrawal - 0.05 0.047; credit echo 0.003 0.097; "
	const oldest = "consumption echo 0.003 0.094; consumption echo 0.003 0.097; deposit - 0.10 0.10; "
	first := l.readPage(t, account, audit.Period{}, nil, 2)
	if actual := formatPage(first); actual != newest+"{1 0.003}" {
		t.Errorf("the first page is %s", actual)
	}
	l.postEntries(t, 1, audit.KindPrepaid, "echo", account, audit.Unearned, 3000)
	if actual := formatPage(l.readPage(t, account, audit.Period{}, first.Next, 3)); actual != oldest+"{2 0.006}" {
		t.Errorf("after another call, the second page is %s", actual)
	}
	if actual := formatPage(l.readPage(t, other, audit.Period{}, first.Next, 3)); actual != "deposit - 0.07 0.07; {0 0.00}" {
		t.Errorf("with the same cursor, another account has %s", actual)
	}
}

func TestRefundShowsItsPaymentAndItsOwnTransaction(t *testing.T) {
	l, wallet, payTo := newLedger(t), common.Address{1}, common.Address{2}
	call, paidIn, refundedIn := audit.NewPaymentID(), common.Hash{3}, common.Hash{4}
	audittest.Exec(t, l.pool, `INSERT INTO payments (id, kind, state, payer, payee, amount, nonce, tool, tx_hash, refund_of) VALUES
			($1::uuid, 'call', 'refunded', $3, $4, 3000, '', 'echo', $5, NULL), ($2::uuid, 'refund', 'settled', $4, $3, 3000, '', 'echo', $6, $1::uuid);
		INSERT INTO entries (payment_id, debit, credit, amount) VALUES ($1::uuid, $7, 'unearned', 3000), ($2::uuid, 'refunds_owed', $7, 3000)`,
		fmt.Sprintf("%x", call[:]), fmt.Sprintf("%032x", 1), wallet[:], payTo[:], paidIn[:], refundedIn[:], audit.WalletAccount(payTo))
	page := l.readPage(t, audit.PayerAccount(wallet), audit.Period{}, nil, 10)
	if actual := formatPage(page); actual != "credit echo 0.003 0.00; consumption echo 0.003 0.00; {0 0.00}" {
		t.Fatalf("got %s", actual)
	}
	if refund, paid := page.Entries[0], page.Entries[1]; refund.PaymentID != call || refund.Transaction != refundedIn || paid.PaymentID != call || paid.Transaction != paidIn {
		t.Errorf("got %+v", page.Entries)
	}
}

func TestPagesAndTotalsMatchAScan(t *testing.T) {
	l := newLedger(t)
	// Few instants, so that lines share them and periods end on, just before and just after them.
	instant := rapid.Custom(func(r *rapid.T) time.Duration {
		return time.Duration(rapid.IntRange(1, 12).Draw(r, "step")) * 20 * time.Minute
	})
	offset := rapid.SampledFrom([]time.Duration{0, 1, -1, time.Microsecond, -time.Microsecond})
	rapid.Check(t, func(r *rapid.T) {
		var bursts []burst
		for _, at := range slices.Sorted(slices.Values(rapid.SliceOfN(instant, 1, 10).Draw(r, "times"))) {
			bursts = append(bursts, burst{at, rapid.Int64Range(0, 4).Draw(r, "calls"), rapid.Int64Range(0, 2).Draw(r, "refunds"), usdc.Amount(rapid.IntRange(1, 99).Draw(r, "price"))})
		}
		account := l.insertTrail(t, bursts...)
		ends := []time.Duration{instant.Draw(r, "end") + offset.Draw(r, "offset"), instant.Draw(r, "end") + offset.Draw(r, "offset")}
		from, to := slices.Min(ends), slices.Max(ends)
		period := newPeriod(from, to)
		if rapid.Bool().Draw(r, "open start") {
			from, period.From = 0, nil
		}
		if rapid.Bool().Draw(r, "open end") {
			to, period.To = 24*time.Hour, nil
		}

		var expected, actual []int64
		var totals audit.Totals
		var number int64
		for _, b := range bursts {
			inside := b.at >= from && b.at <= to
			for range max(b.calls+b.refunds, 1) {
				if number++; inside {
					expected = slices.Insert(expected, 0, number)
				}
			}
			if inside {
				totals.Calls += b.calls - b.refunds
				totals.Spend += b.price * usdc.Amount(b.calls-b.refunds)
			}
		}
		limit := rapid.IntRange(1, 8).Draw(r, "limit")
		for cursor := (*audit.Cursor)(nil); ; {
			page := l.readPage(t, account, period, cursor, limit)
			if page.Totals != totals || len(page.Entries) != min(limit, len(expected)-len(actual)) {
				r.Fatalf("got %d lines and %v, expected %v", len(page.Entries), page.Totals, totals)
			}
			for _, line := range page.Entries {
				actual = append(actual, line.Number)
			}
			if (page.Next == nil) != (len(actual) == len(expected)) {
				r.Fatalf("the cursor is %v after %d of %d lines", page.Next, len(actual), len(expected))
			}
			if page.Next == nil {
				break
			}
			var err error
			cursor, err = audit.ParseCursor(page.Next.String())
			audittest.RequireNoError(t, err)
		}
		if !slices.Equal(actual, expected) {
			r.Fatalf("got the lines %v, expected %v", actual, expected)
		}
		if checked := l.checkCompliance(t, account, period, audit.DefaultThresholds()); checked.Totals != totals {
			r.Fatalf("the compliance check totals %v, expected %v", checked.Totals, totals)
		}
	})
}
