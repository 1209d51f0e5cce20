package report_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
)

const (
	benchMonth = 30 * 24 * time.Hour
	benchPage  = 200
)

// newLoadedLedger returns a ledger with calls spread evenly over 30 days. Every fifth is the agent's, and 100 others share the rest.
func newLoadedLedger(b *testing.B, entries int) ledger {
	l := newLedger(b)
	audittest.Exec(b, l.pool, `SET LOCAL session_replication_role = replica;
		CREATE TEMPORARY VIEW calls AS SELECT n, lpad(to_hex(n), 32, '0')::uuid AS id,
			CASE WHEN n % 5 = 0 THEN 0 ELSE n / 5 % 25 * 4 + n % 5 END AS owner, CASE WHEN n % 5 = 0 THEN n / 5 ELSE n / 125 END + 1 AS line,
			$2::timestamptz + n * (interval '720 hours' / $1) AS at FROM generate_series(0, $1::integer - 1) n;
		INSERT INTO entries (booked_at, payment_id, debit, credit, amount) SELECT at, id, 'agent:agt_' || owner, 'unearned', 1000 FROM calls;
		INSERT INTO payments (id, kind, state, payer, payee, amount, nonce, tool)
			SELECT id, 'prepaid', 'delivered', '', '', 1000, uuid_send(id), 'echo' FROM calls WHERE owner = 0;
		INSERT INTO trail (account_id, at, line, amount, balance_after, funded, spend, calls, refunds, hour_peak, payment_id, action, operation)
			SELECT owner, at, line, 1000, 2e9::bigint - line * 1000, 2e9::bigint, line * 1000, line, 0, least(line, $1 / 5 / 720 + 1), id, 'consumption', 'echo' FROM calls;
		INSERT INTO accounts (id, name, balance, funded, spend, calls, lines, at) OVERRIDING SYSTEM VALUE
			SELECT owner, 'agent:agt_' || owner, balance_after, funded, spend, calls, line, at FROM generate_series(0, 100) owner,
				LATERAL (SELECT * FROM trail WHERE account_id = owner ORDER BY at DESC, line DESC LIMIT 1) last;
		ANALYZE`, entries, epoch)
	return l
}

// BenchmarkTrailAtScale fails if a read takes more than 3 times as long with 100 times the entries.
// The two sizes alternate and their medians are compared, so other load on the machine affects both alike.
func BenchmarkTrailAtScale(b *testing.B) {
	const account audit.Account = "agent:agt_0"
	sizes := [2]int{50_000, 5_000_000}
	ledgers := [2]ledger{newLoadedLedger(b, sizes[0]), newLoadedLedger(b, sizes[1])}
	// Omitting the first line makes both lookups of the totals find a row.
	period := newPeriod(time.Microsecond, benchMonth)

	compareSizes := func(name string, read func(b *testing.B, size int) audit.Totals) {
		b.Run(name, func(b *testing.B) {
			var durations [2][]time.Duration
			for b.Loop() {
				for size, entries := range sizes {
					start := time.Now()
					totals := read(b, size)
					durations[size] = append(durations[size], time.Since(start))
					if expected := int64(entries/5 - 1); totals.Calls != expected {
						b.Fatalf("got %d calls, expected %d", totals.Calls, expected)
					}
				}
			}
			slices.Sort(durations[0])
			slices.Sort(durations[1])
			small, large := durations[0][b.N/2].Seconds()*1000, durations[1][b.N/2].Seconds()*1000
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(small, "ms@50k")
			b.ReportMetric(large, "ms@5M")
			b.ReportMetric(large/small, "ratio")
			if large > 3*small {
				b.Errorf("%.2f ms is more than 3 times %.2f ms", large, small)
			}
		})
	}
	comparePage := func(name string, countRemaining func(lines int) int) {
		var cursors [2]*audit.Cursor
		for size, entries := range sizes {
			if lines := entries / 5; countRemaining != nil {
				above := benchMonth / time.Duration(lines) * time.Duration(countRemaining(lines)+1)
				cursors[size] = ledgers[size].readPage(b, account, newPeriod(0, above), nil, 1).Next
			}
		}
		compareSizes(name, func(b *testing.B, size int) audit.Totals {
			actual := ledgers[size].readPage(b, account, period, cursors[size], benchPage)
			if len(actual.Entries) != benchPage || (actual.Next == nil) != (name == "last_page") {
				b.Fatalf("got %d lines and the cursor %v", len(actual.Entries), actual.Next)
			}
			return actual.Totals
		})
	}
	comparePage("first_page", nil)
	comparePage("middle_page", func(lines int) int { return lines / 2 })
	comparePage("last_page", func(int) int { return benchPage })
	compareSizes("compliance", func(b *testing.B, size int) audit.Totals {
		return ledgers[size].checkCompliance(b, account, period, audit.DefaultThresholds()).Totals
	})
}
