package report

import (
	"slices"
	"time"

	"github.com/tollgate/tollgate/contracts/usdc"
)

const (
	// baselineHours is the number of earlier active hours that an hour's spending is compared with.
	baselineHours = 24
	// earlierSnapshotCount adds one snapshot for the part of an hour before the period, and one for the initial totals.
	earlierSnapshotCount = baselineHours + 2
)

// hourlySnapshot is an account's running totals at the last trail entry of a clock hour, or at the last one before the period.
type hourlySnapshot struct {
	At             time.Time
	Calls, Refunds int64
	Spend          usdc.Amount
	HourPeak       int64
}

// Each step of the recursion is one index lookup, from an entry to the last one of an earlier hour.
const selectHourlySnapshotsSQL = `
	WITH RECURSIVE snapshots AS (
		SELECT t.*, (t.at < @from)::integer AS earlier_count FROM accounts a, LATERAL (
			SELECT account_id, at, calls, refunds, spend, hour_peak FROM trail
			WHERE account_id = a.id AND at <= @to ORDER BY at DESC, line DESC LIMIT 1) t
		WHERE a.name = @account
		UNION ALL
		SELECT t.*, s.earlier_count + (t.at < @from)::integer FROM snapshots s, LATERAL (
			SELECT account_id, at, calls, refunds, spend, hour_peak FROM trail
			WHERE account_id = s.account_id AND at < greatest(date_trunc('hour', s.at, 'UTC'), CASE WHEN s.at >= @from THEN @from END)
			ORDER BY at DESC, line DESC LIMIT 1) t
		WHERE s.earlier_count < @max_earlier_count
	)
	SELECT at, calls, refunds, spend, hour_peak FROM snapshots ORDER BY at`

// activeHour is a clock hour in which an account has trail entries.
type activeHour struct {
	start      time.Time
	isInPeriod bool
	// calls, refunds and spend count only the part of the hour that is in the period.
	calls, refunds int64
	spend          usdc.Amount
	// cumulativeCalls counts from the start of the period.
	cumulativeCalls int64
	// totalSpend includes the part of the hour before the period.
	totalSpend usdc.Amount
	// peakCalls is the maximum number of calls in any 60 minutes that ended in this hour.
	peakCalls int64
}

// activity is a period's active hours, oldest first, preceded by those of the baseline.
type activity struct {
	hours []activeHour
	// prior is the last snapshot before the period.
	prior hourlySnapshot
}

func buildActivity(snapshots []hourlySnapshot, from time.Time) activity {
	result := activity{hours: make([]activeHour, 0, len(snapshots))}
	var previous hourlySnapshot
	for _, snapshot := range snapshots {
		start := snapshot.At.Truncate(time.Hour)
		if len(result.hours) == 0 || !start.Equal(result.hours[len(result.hours)-1].start) {
			result.hours = append(result.hours, activeHour{start: start})
		}
		hour := &result.hours[len(result.hours)-1]
		hour.totalSpend += snapshot.Spend - previous.Spend
		if snapshot.At.Before(from) {
			result.prior = snapshot
		} else {
			hour.isInPeriod, hour.peakCalls, hour.cumulativeCalls = true, snapshot.HourPeak, snapshot.Calls-result.prior.Calls
			hour.calls, hour.refunds, hour.spend = snapshot.Calls-previous.Calls, snapshot.Refunds-previous.Refunds, snapshot.Spend-previous.Spend
		}
		previous = snapshot
	}
	return result
}

// computeMedianSpend returns the median spending of the baseline hours before hours[index], or zero if none has any.
// A mean would let one spike hide the next.
func (a activity) computeMedianSpend(index int) usdc.Amount {
	spends := make([]usdc.Amount, 0, baselineHours)
	for _, earlier := range a.hours[max(0, index-baselineHours):index] {
		if earlier.totalSpend > 0 {
			spends = append(spends, earlier.totalSpend)
		}
	}
	if len(spends) == 0 {
		return 0
	}
	slices.Sort(spends)
	return spends[(len(spends)-1)/2]
}
