package venue

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"
)

// Funding is the fraction that longs pay shorts each interval. Hours is above zero.
type Funding struct{ Rate, Hours decimal.Decimal }

func (f Funding) scaleToCoins(decimal.Decimal) Funding { return f }

func newFunding(rate, hours number) (Funding, error) {
	if !rate.Valid || !hours.isPositive() {
		return Funding{}, Unusable.wrapDetail("the funding rate or its interval is missing")
	}
	return Funding{rate.Decimal, hours.Decimal}, nil
}

// OpenInterest is in coins, so that a move of the price does not look like new positions. Both are above zero.
type OpenInterest struct {
	Latest, DayBefore decimal.Decimal
	sampleTime
}

func (o OpenInterest) scaleToCoins(lot decimal.Decimal) OpenInterest {
	return OpenInterest{o.Latest.Mul(lot), o.DayBefore.Mul(lot), o.sampleTime}
}

// Ratio is the number of long accounts divided by the number of short accounts.
type Ratio struct {
	LongShort decimal.Decimal
	sampleTime
}

func (r Ratio) scaleToCoins(decimal.Decimal) Ratio { return r }

type sampleTime struct{ at time.Time }

func (s sampleTime) sampledAt() time.Time { return s.at }

type sample struct{ timestamp, value number }

// A halted or delisted contract keeps its last samples.
const maxSampleAge = time.Hour

// convertSeries adapts convert to a venue's rows, and passes it the latest sample and all samples.
// Venues sort their rows differently, so only the timestamps determine the order.
func convertSeries[W, T any](read func(W) sample, convert func(latest sample, all []sample) (T, error)) func([]W) (T, error) {
	return func(rows []W) (value T, err error) {
		if len(rows) == 0 {
			return value, NotListed
		}
		all := make([]sample, len(rows))
		for i, row := range rows {
			all[i] = read(row)
		}
		latest := slices.MaxFunc(all, func(a, b sample) int { return a.timestamp.toTime().Compare(b.timestamp.toTime()) })
		if !latest.value.isPositive() {
			return value, Unusable.wrapDetail("the latest sample has no value")
		}
		return convert(latest, all)
	}
}

func newRatio(latest sample, _ []sample) (Ratio, error) {
	return Ratio{latest.value.Decimal, sampleTime{latest.timestamp.toTime()}}, nil
}

func newOpenInterest(latest sample, all []sample) (OpenInterest, error) {
	at := latest.timestamp.toTime()
	distanceFromTarget := func(s sample) time.Duration { return s.timestamp.toTime().Sub(at.Add(-24 * time.Hour)).Abs() }
	before := slices.MinFunc(all, func(a, b sample) int {
		return int(distanceFromTarget(a)/time.Minute - distanceFromTarget(b)/time.Minute)
	})
	if distanceFromTarget(before) > 15*time.Minute || !before.value.isPositive() {
		return OpenInterest{}, Unusable.wrapDetail("no sample is 24 hours older than the latest")
	}
	return OpenInterest{latest.value.Decimal, before.value.Decimal, sampleTime{at}}, nil
}

// requireFreshSample sets a value's timestamp to that of its sample, and rejects a sample older than maxSampleAge.
func (c *Client) requireFreshSample[T interface{ sampledAt() time.Time }](read func(context.Context, Symbol) (timestamped[T], error)) func(context.Context, Symbol) (timestamped[T], error) {
	return func(ctx context.Context, symbol Symbol) (timestamped[T], error) {
		reading, err := read(ctx, symbol)
		if reading.at = reading.value.sampledAt(); err == nil && c.Now().Sub(reading.at).Abs() > maxSampleAge {
			err = Unusable.wrapDetail("the latest sample is stale")
		}
		return reading, err
	}
}
