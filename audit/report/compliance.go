package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// CheckCompliance applies the compliance rules to account over period. Its cost depends on the number of active hours, not of calls.
func (s *Store) CheckCompliance(ctx context.Context, account audit.Account, period audit.Period, thresholds audit.Thresholds) (audit.Compliance, error) {
	from, to := period.Bounds()
	snapshots, err := s.db.Query(ctx, "read the trail by hour", pgx.RowToStructByName[hourlySnapshot], selectHourlySnapshotsSQL,
		postgres.Args{"account": account, "from": from, "to": to, "max_earlier_count": earlierSnapshotCount})
	if err != nil {
		return audit.Compliance{}, err
	}
	flags, err := s.checkBalance(ctx, account)
	if err != nil {
		return audit.Compliance{}, err
	}
	history := buildActivity(snapshots, from)
	result := audit.Compliance{Flags: flags}
	for _, hour := range history.hours {
		result.Calls += hour.calls - hour.refunds
		result.Spend += hour.spend
	}
	for _, rule := range buildHourlyRules(thresholds, history) {
		// Consecutive violating hours share one flag.
		var violationEnd time.Time
		for i, hour := range history.hours {
			if !hour.isInPeriod || !rule.isViolated(i) {
				continue
			}
			if !hour.start.Equal(violationEnd) {
				at := slices.MaxFunc([]time.Time{hour.start, from.UTC()}, time.Time.Compare)
				result.Flags = append(result.Flags, audit.Flag{Severity: rule.severity, Description: rule.description, At: at})
			}
			violationEnd = hour.start.Add(time.Hour)
		}
	}
	slices.SortStableFunc(result.Flags, func(a, b audit.Flag) int { return b.At.Compare(a.At) })
	return result, nil
}

type hourlyRule struct {
	severity    audit.Severity
	description string
	isViolated  func(hourIndex int) bool
}

func buildHourlyRules(t audit.Thresholds, history activity) []hourlyRule {
	return []hourlyRule{
		{audit.SeverityWarning, fmt.Sprintf("High call volume in short period (>%d calls/hour)", t.CallsPerHour), func(i int) bool {
			hour := history.hours[i]
			// A burst that exceeded the threshold before the period still shows in the peaks of the next 60 minutes.
			isInherited := history.prior.HourPeak > t.CallsPerHour && hour.start.Before(history.prior.At.Add(time.Hour))
			return hour.peakCalls > t.CallsPerHour && (!isInherited || hour.cumulativeCalls > t.CallsPerHour)
		}},
		{audit.SeverityWarning, fmt.Sprintf("High refund rate (>%d%% of an hour's calls)", t.RefundPercent), func(i int) bool {
			hour := history.hours[i]
			return hour.calls >= t.RefundMinCalls && hour.refunds*100 > hour.calls*t.RefundPercent
		}},
		{audit.SeverityInfo, fmt.Sprintf("Spending spike (>%dx the usual hour)", t.SpikeFactor), func(i int) bool {
			spend := history.hours[i].spend
			if spend < t.SpikeMinimum {
				return false
			}
			median := history.computeMedianSpend(i)
			return median > 0 && spend > median*usdc.Amount(t.SpikeFactor)
		}},
	}
}

// checkBalance flags a current balance that differs from the account's totals or its trail. It applies to every period.
func (s *Store) checkBalance(ctx context.Context, account audit.Account) ([]audit.Flag, error) {
	type balanceRow struct {
		At                      time.Time
		Balance, Entries, Trail usdc.Amount
	}
	rows, err := s.db.Query(ctx, "check the balance", pgx.RowToStructByName[balanceRow], `
		SELECT a.at, a.balance, a.funded - a.spend AS entries, last.balance AS trail FROM accounts a, LATERAL (
			SELECT coalesce((SELECT balance_after FROM trail WHERE account_id = a.id ORDER BY at DESC, line DESC LIMIT 1), 0) AS balance OFFSET 0) last
		WHERE a.name = @account AND (a.balance <> a.funded - a.spend OR a.balance <> last.balance)`, postgres.Args{"account": account})
	return postgres.MapSlice(rows, func(row *balanceRow) audit.Flag {
		description := fmt.Sprintf("Balance disagrees with its entries (balance $%s, entries $%s, trail $%s)", row.Balance, row.Entries, row.Trail)
		return audit.Flag{Severity: audit.SeverityCritical, Description: description, At: row.At}
	}), err
}
