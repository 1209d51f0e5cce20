package risk

import (
	"slices"

	"github.com/shopspring/decimal"
)

type (
	patternName string
	patternKind string
)

const (
	candlestick patternKind = "candlestick"
	gap         patternKind = "gap"
	breakout    patternKind = "breakout"
	crossover   patternKind = "moving_average_cross"

	breakoutWindow = 20
)

// patternRules define bullish patterns only. A bearish pattern is the same rule applied to invertBars.
var patternRules = []struct {
	bullish, bearish patternName
	kind             patternKind
	bars             int
	matchesAt        func(chart, int) bool
}{
	{"hammer", "shooting_star", candlestick, 2, chart.isHammer},
	{"engulfing", "engulfing", candlestick, 2, chart.isEngulfing},
	{"harami", "harami", candlestick, 2, chart.isHarami},
	{"morning_star", "evening_star", candlestick, 3, chart.isMorningStar},
	{"three_white_soldiers", "three_black_crows", candlestick, 3, chart.isThreeSoldiers},
	{"gap", "gap", gap, 2, chart.isGapUp},
	{"breakout", "breakout", breakout, breakoutWindow + 1, chart.isBreakout},
	{"sma_cross_5_20", "sma_cross_5_20", crossover, 21, newCrossoverMatcher(5, 20)},
	{"sma_cross_50_200", "sma_cross_50_200", crossover, 201, newCrossoverMatcher(50, 200)},
}

type bar struct {
	Open   decimal.Decimal `json:"open"`
	High   decimal.Decimal `json:"high"`
	Low    decimal.Decimal `json:"low"`
	Close  decimal.Decimal `json:"close"`
	Volume decimal.Decimal `json:"volume"`
}

func (b bar) isBullish() bool             { return b.Close.GreaterThan(b.Open) }
func (b bar) isBearish() bool             { return b.Close.LessThan(b.Open) }
func (b bar) bodySize() decimal.Decimal   { return b.Close.Sub(b.Open).Abs() }
func (b bar) priceRange() decimal.Decimal { return b.High.Sub(b.Low) }
func (b bar) bodyTop() decimal.Decimal    { return decimal.Max(b.Open, b.Close) }
func (b bar) bodyBottom() decimal.Decimal { return decimal.Min(b.Open, b.Close) }
func (b bar) hasLongBody() bool {
	return b.bodySize().GreaterThanOrEqual(applyPercent(50, b.priceRange()))
}

func (b bar) containsPrice(price decimal.Decimal) bool {
	return b.Low.LessThanOrEqual(price) && price.LessThanOrEqual(b.High)
}

func (b bar) isDoji() bool {
	return b.High.GreaterThan(b.Low) && b.bodySize().LessThanOrEqual(applyPercent(10, b.priceRange()))
}

func invertBars(bars []bar) []bar {
	inverted := make([]bar, len(bars))
	for i, b := range bars {
		inverted[i] = bar{Open: b.Open.Neg(), High: b.Low.Neg(), Low: b.High.Neg(), Close: b.Close.Neg(), Volume: b.Volume}
	}
	return inverted
}

type chart struct {
	bars []bar
	// closePrefixSums[i] is the sum of the first i closes, so that a moving average takes one subtraction.
	closePrefixSums []decimal.Decimal
}

func newChart(bars []bar) chart {
	c := chart{bars, make([]decimal.Decimal, len(bars)+1)}
	for i, b := range bars {
		c.closePrefixSums[i+1] = c.closePrefixSums[i].Add(b.Close)
	}
	return c
}

func (c chart) isHammer(i int) bool {
	b := c.bars[i]
	return b.Low.LessThan(c.bars[i-1].Low) &&
		b.bodySize().GreaterThan(applyPercent(10, b.priceRange())) &&
		b.bodyBottom().Sub(b.Low).GreaterThanOrEqual(applyPercent(200, b.bodySize())) &&
		b.High.Sub(b.bodyTop()).LessThanOrEqual(applyPercent(10, b.priceRange()))
}

// isEngulfing lets the bodies share one end, since a market that never closes opens each bar at the last close.
func (c chart) isEngulfing(i int) bool {
	previous, b := c.bars[i-1], c.bars[i]
	return previous.isBearish() && b.Open.LessThanOrEqual(previous.Close) && b.Close.GreaterThanOrEqual(previous.Open) &&
		b.bodySize().GreaterThan(previous.bodySize())
}

func (c chart) isHarami(i int) bool {
	previous, b := c.bars[i-1], c.bars[i]
	return previous.isBearish() && b.isBullish() && b.Open.GreaterThanOrEqual(previous.Close) && b.Close.LessThanOrEqual(previous.Open) &&
		previous.hasLongBody() && b.bodySize().LessThanOrEqual(applyPercent(50, previous.bodySize()))
}

func (c chart) isMorningStar(i int) bool {
	first, star, last := c.bars[i-2], c.bars[i-1], c.bars[i]
	return first.isBearish() && last.isBullish() && star.bodyTop().LessThanOrEqual(first.Close) &&
		first.hasLongBody() && star.bodySize().LessThanOrEqual(applyPercent(30, first.bodySize())) &&
		last.Close.GreaterThan(applyPercent(50, first.Open.Add(first.Close)))
}

func (c chart) isThreeSoldiers(i int) bool {
	advances := func(previous, b bar) bool {
		return b.Close.GreaterThan(previous.Close) && b.Open.GreaterThanOrEqual(previous.Open) && b.Open.LessThanOrEqual(previous.Close)
	}
	three := c.bars[i-2 : i+1]
	return advances(three[0], three[1]) && advances(three[1], three[2]) &&
		!slices.ContainsFunc(three, func(b bar) bool { return !b.isBullish() || !b.hasLongBody() })
}

func (c chart) isGapUp(i int) bool { return c.bars[i].Low.GreaterThan(c.bars[i-1].High) }

func (c chart) isBreakout(i int) bool {
	return !slices.ContainsFunc(c.bars[i-breakoutWindow:i], func(b bar) bool { return b.High.GreaterThanOrEqual(c.bars[i].Close) })
}

func (c chart) hasVolumeSurge(i int) bool {
	var total decimal.Decimal
	for _, b := range c.bars[i-breakoutWindow : i] {
		total = total.Add(b.Volume)
	}
	return c.bars[i].Volume.Mul(decimal.New(breakoutWindow, 0)).GreaterThan(applyPercent(150, total))
}

// newCrossoverMatcher skips back over bars with equal averages, so that a touch from above is not a crossover.
func newCrossoverMatcher(fast, slow int) func(chart, int) bool {
	return func(c chart, i int) bool {
		if c.compareAverages(fast, slow, i) <= 0 {
			return false
		}
		for previous := i - 1; previous >= slow-1; previous-- {
			if order := c.compareAverages(fast, slow, previous); order != 0 {
				return order < 0
			}
		}
		return true
	}
}

// compareAverages cross-multiplies instead of dividing, so the comparison is exact.
func (c chart) compareAverages(fast, slow, i int) int {
	scaled := func(window, multiplier int) decimal.Decimal {
		return c.closePrefixSums[i+1].Sub(c.closePrefixSums[i+1-window]).Mul(decimal.New(int64(multiplier), 0))
	}
	return scaled(fast, slow).Cmp(scaled(slow, fast))
}
