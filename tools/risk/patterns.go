package risk

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tollgate/tollgate/tools"
)

// NewPatternsTool defines detect_patterns.
func NewPatternsTool() tools.Definition {
	barSchema := buildObjectSchema(`"open","high","low","close","volume"`, fmt.Sprintf(
		`"open":%[1]s,"high":%[1]s,"low":%[1]s,"close":%[1]s,"volume":%[2]s`, buildDecimalSchema("A price above zero"), buildDecimalSchema("Zero or more")))
	return tools.Definition{
		Name: "detect_patterns",
		Description: "Find candlestick patterns, gaps, 20-bar breakouts and moving-average crosses in OHLCV bars that you supply. " +
			"Returns each with its bar index and direction, and names those skipped for lack of bars.",
		Price: 8_000,
		InputSchema: buildObjectSchema(`"bars"`, fmt.Sprintf(
			`"bars":{"type":"array","minItems":2,"maxItems":%d,"description":"Oldest first. 201 bars are enough for every pattern","items":%s}`, maxBars, barSchema)),
		ExampleInput: json.RawMessage(`{"bars":[{"open":"102","high":"103","low":"99","close":"100","volume":"1000"},
			{"open":"99.5","high":"104","low":"99","close":"103","volume":"1800"}]}`),
		ExampleOutput: json.RawMessage(`{"patterns":[{"name":"engulfing","kind":"candlestick","index":1,"direction":"bullish"}],
			"skipped":[{"name":"morning_star","bars_needed":3},{"name":"evening_star","bars_needed":3},
			{"name":"three_white_soldiers","bars_needed":3},{"name":"three_black_crows","bars_needed":3},{"name":"breakout","bars_needed":21},
			{"name":"sma_cross_5_20","bars_needed":21},{"name":"sma_cross_50_200","bars_needed":201}]}`),
		Prepare: tools.NewTypedPrepare(prepareBars, withCPULimit(detectPatterns)),
	}
}

const maxBars = 5_000

type barHistory struct {
	Bars []bar `json:"bars"`
}

type bias string

const (
	bullish bias = "bullish"
	bearish bias = "bearish"
	neutral bias = "neutral"
)

type patternMatch struct {
	Name            patternName `json:"name"`
	Kind            patternKind `json:"kind"`
	Index           int         `json:"index"`
	Direction       bias        `json:"direction"`
	VolumeConfirmed *bool       `json:"volume_confirmed,omitempty"`
}

type skippedPattern struct {
	Name       patternName `json:"name"`
	BarsNeeded int         `json:"bars_needed"`
}

type patternReport struct {
	Patterns []patternMatch   `json:"patterns"`
	Skipped  []skippedPattern `json:"skipped"`
}

func prepareBars(h *barHistory) error {
	for i, b := range h.Bars {
		switch {
		case !b.Low.IsPositive():
			return newNestedArgumentError("must be above zero", "bars", i, "low")
		case b.High.LessThan(b.Low):
			return newNestedArgumentError("must not be below low", "bars", i, "high")
		case !b.containsPrice(b.Open):
			return newNestedArgumentError("must be between low and high", "bars", i, "open")
		case !b.containsPrice(b.Close):
			return newNestedArgumentError("must be between low and high", "bars", i, "close")
		case b.Volume.IsNegative():
			return newNestedArgumentError("must not be negative", "bars", i, "volume")
		}
	}
	return nil
}

func detectPatterns(ctx context.Context, h barHistory) (patternReport, error) {
	report := patternReport{Patterns: []patternMatch{}, Skipped: []skippedPattern{}}
	original, inverted := newChart(h.Bars), newChart(invertBars(h.Bars))
	for i := range h.Bars {
		if err := ctx.Err(); err != nil {
			return patternReport{}, err
		}
		if h.Bars[i].isDoji() {
			report.Patterns = append(report.Patterns, patternMatch{Name: "doji", Kind: candlestick, Index: i, Direction: neutral})
		}
		for _, rule := range patternRules {
			found := patternMatch{Kind: rule.kind, Index: i}
			switch {
			case i+1 < rule.bars:
				continue
			case rule.matchesAt(original, i):
				found.Name, found.Direction = rule.bullish, bullish
			case rule.matchesAt(inverted, i):
				found.Name, found.Direction = rule.bearish, bearish
			default:
				continue
			}
			if rule.kind == breakout {
				found.VolumeConfirmed = new(original.hasVolumeSurge(i))
			}
			report.Patterns = append(report.Patterns, found)
		}
	}
	for _, rule := range patternRules {
		if len(h.Bars) < rule.bars {
			report.Skipped = append(report.Skipped, skippedPattern{rule.bullish, rule.bars}, skippedPattern{rule.bearish, rule.bars})
		}
	}
	report.Skipped = slices.Compact(report.Skipped)
	return report, nil
}
