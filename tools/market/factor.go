// Package market implements the built-in tools that assess a trade from live market data.
package market

import (
	"encoding/json"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools/market/venue"
)

type level string

const (
	levelOK      level = "ok"
	levelCaution level = "caution"
	levelAvoid   level = "avoid"
	levelUnknown level = "unknown"
	levelSkipped level = "skipped"
)

// assessment is the level and reason of one factor.
type assessment struct {
	Level  level  `json:"level"`
	Reason string `json:"reason"`
}

func combineLevels(levels ...level) level {
	switch {
	case slices.Contains(levels, levelAvoid):
		return levelAvoid
	case slices.Contains(levels, levelCaution), slices.Contains(levels, levelUnknown):
		return levelCaution
	default:
		return levelOK
	}
}

// thresholds are the values above which a measurement is levelCaution and levelAvoid.
type thresholds struct{ caution, avoid decimal.Decimal }

func newThresholds(caution, avoid string) thresholds {
	return thresholds{decimal.RequireFromString(caution), decimal.RequireFromString(avoid)}
}

func (t thresholds) classify(value decimal.Decimal) level {
	switch {
	case value.GreaterThan(t.avoid):
		return levelAvoid
	case value.GreaterThan(t.caution):
		return levelCaution
	default:
		return levelOK
	}
}

// optionalNumber is a decimal encoded as a JSON number, or nil if it was not measured.
type optionalNumber = *json.Number

func roundNumber(value decimal.Decimal, precision int32) optionalNumber {
	return new(json.Number(value.Round(precision).String()))
}

// computePercentChange rounds to half of DivisionPrecision, so that the error of earlier divisions cannot push a value over a threshold.
func computePercentChange(from, to decimal.Decimal) decimal.Decimal {
	return to.Sub(from).Shift(2).DivRound(from, venue.DivisionPrecision/2)
}

// computeMedian requires at least one value.
func computeMedian(values []decimal.Decimal) decimal.Decimal {
	sorted := slices.SortedFunc(slices.Values(values), decimal.Decimal.Cmp)
	return computeMidpoint(sorted[(len(sorted)-1)/2], sorted[len(sorted)/2])
}

func computeMidpoint(a, b decimal.Decimal) decimal.Decimal { return a.Add(b).Mul(decimal.New(5, -1)) }
