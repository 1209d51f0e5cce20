package risk

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat"

	"github.com/tollgate/tollgate/tools"
)

// NewCorrelationsTool defines analyze_correlations.
func NewCorrelationsTool() tools.Definition {
	return tools.Definition{
		Name: "analyze_correlations",
		Description: "Measure how closely assets move together, from price series that you supply, to find positions that are really one bet. " +
			"Returns Pearson and Spearman matrices of their returns, and the most correlated pairs.",
		Price: 8_000,
		InputSchema: buildObjectSchema(`"prices"`, fmt.Sprintf(`"prices": {
			"type": "object", "minProperties": 2, "maxProperties": %d, "propertyNames": %s,
			"description": "Prices by symbol, oldest first. Every series covers the same times",
			"additionalProperties": {"type": "array", "minItems": %d, "maxItems": %d, "items": %s}}`,
			maxSeries, symbolSchema, minPriceCount, maxPrices, buildDecimalSchema("A price above zero"))),
		ExampleInput: json.RawMessage(`{"prices":{"BTC":["100","102","101","105","104"],"ETH":["50","52","50","53","54"],"GLD":["20","19.9","20.1","19.8","19.9"]}}`),
		ExampleOutput: json.RawMessage(`{"symbols":["BTC","ETH","GLD"],"observations":4,
			"pearson":[[1,0.832666,-0.98283],[0.832666,1,-0.912777],[-0.98283,-0.912777,1]],
			"spearman":[[1,1,-1],[1,1,-1],[-1,-1,1]],
			"most_correlated":[{"symbols":["BTC","GLD"],"pearson":-0.98283,"spearman":-1},{"symbols":["ETH","GLD"],"pearson":-0.912777,"spearman":-1},{"symbols":["BTC","ETH"],"pearson":0.832666,"spearman":1}]}`),
		Prepare: tools.NewTypedPrepare(prepareCorrelations, withCPULimit(computeCorrelations)),
	}
}

const (
	maxSeries = 50
	// With fewer prices there are two returns, whose correlation is always 1 or -1.
	minPriceCount    = 4
	maxPrices        = 2_000
	maxReportedPairs = 10
	// If returns differ by less than this, their correlation is only rounding error.
	minReturnSpread = 1e-9
	returnPrecision = 18
)

type priceSeries []decimal.Decimal

type priceTable struct {
	// Prices preserves letter case, so that the duplicate keys btc and BTC are detected.
	Prices map[string]priceSeries `json:"prices"`

	symbols []symbol
	series  []priceSeries
}

type correlatedPair struct {
	Symbols  [2]symbol `json:"symbols"`
	Pearson  statistic `json:"pearson"`
	Spearman statistic `json:"spearman"`
}

type correlations struct {
	Symbols      []symbol         `json:"symbols"`
	Observations int              `json:"observations"`
	Pearson      [][]statistic    `json:"pearson"`
	Spearman     [][]statistic    `json:"spearman"`
	Pairs        []correlatedPair `json:"most_correlated"`
}

func prepareCorrelations(t *priceTable) error {
	names := slices.Sorted(maps.Keys(t.Prices))
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(strings.ToUpper(a), strings.ToUpper(b)) })
	for i, name := range names {
		series := t.Prices[name]
		if i > 0 && strings.EqualFold(name, names[i-1]) {
			return newNestedArgumentError("is the same symbol as "+names[i-1], "prices", name)
		}
		if expected := len(t.Prices[names[0]]); len(series) != expected {
			return newNestedArgumentError(fmt.Sprintf("has %d prices where %s has %d", len(series), names[0], expected), "prices", name)
		}
		if index := slices.IndexFunc(series, func(price decimal.Decimal) bool { return !price.IsPositive() }); index >= 0 {
			return newNestedArgumentError("must be above zero", "prices", name, index)
		}
		if !series.hasVaryingReturns() {
			return newNestedArgumentError("has the same return at every step, so it has no correlation with anything", "prices", name)
		}
		t.symbols, t.series = append(t.symbols, symbol(strings.ToUpper(name))), append(t.series, series)
	}
	return nil
}

// computeReturn divides in decimals, so that equal returns tie exactly when they are ranked.
func (p priceSeries) computeReturn(i int) float64 {
	return p[i+1].Sub(p[i]).DivRound(p[i], returnPrecision).InexactFloat64()
}

// hasVaryingReturns runs before payment, so it uses floating point. The rounding error is far below minReturnSpread.
func (p priceSeries) hasVaryingReturns() bool {
	previous := approximateDecimal(p[1])
	firstReturn := previous/approximateDecimal(p[0]) - 1
	for _, price := range p[2:] {
		current := approximateDecimal(price)
		if !scalar.EqualWithinAbsOrRel(current/previous-1, firstReturn, minReturnSpread, minReturnSpread) {
			return true
		}
		previous = current
	}
	return false
}

// approximateDecimal avoids the rational arithmetic of InexactFloat64, at the cost of the last two bits.
func approximateDecimal(value decimal.Decimal) float64 {
	coefficient, _ := value.Coefficient().Float64()
	return coefficient * math.Pow10(int(value.Exponent()))
}

func computeCorrelations(ctx context.Context, t priceTable) (correlations, error) {
	result := correlations{Symbols: t.symbols, Observations: len(t.series[0]) - 1}
	returns, ranked := make([][]float64, len(t.series)), make([][]float64, len(t.series))
	for i, series := range t.series {
		if err := ctx.Err(); err != nil {
			return correlations{}, err
		}
		returns[i] = make([]float64, result.Observations)
		for step := range returns[i] {
			returns[i][step] = series.computeReturn(step)
		}
		ranked[i] = computeRanks(returns[i])
	}
	result.Pearson, result.Spearman = buildCorrelationMatrix(returns), buildCorrelationMatrix(ranked)
	result.Pairs = selectStrongestPairs(result)
	return result, nil
}

func buildCorrelationMatrix(series [][]float64) [][]statistic {
	matrix := make([][]statistic, len(series))
	for i := range series {
		matrix[i] = make([]statistic, len(series))
		for j := range i + 1 {
			matrix[i][j] = statistic(stat.Correlation(series[i], series[j], nil))
			matrix[j][i] = matrix[i][j]
		}
	}
	return matrix
}

// computeRanks gives tied values the mean of the ranks that they span.
func computeRanks(values []float64) []float64 {
	sorted, sourceIndexes := slices.Clone(values), make([]int, len(values))
	floats.Argsort(sorted, sourceIndexes)
	ranked := make([]float64, len(values))
	for start, end := 0, 0; start < len(sorted); start = end {
		for end < len(sorted) && sorted[end] == sorted[start] {
			end++
		}
		for _, sourceIndex := range sourceIndexes[start:end] {
			ranked[sourceIndex] = float64(start+1+end) / 2
		}
	}
	return ranked
}

// selectStrongestPairs compares rounded correlations, so that ties stay in symbol order.
func selectStrongestPairs(c correlations) []correlatedPair {
	var pairs []correlatedPair
	for i := range c.Symbols {
		for j := i + 1; j < len(c.Symbols); j++ {
			pairs = append(pairs, correlatedPair{[2]symbol{c.Symbols[i], c.Symbols[j]}, c.Pearson[i][j], c.Spearman[i][j]})
		}
	}
	slices.SortStableFunc(pairs, func(a, b correlatedPair) int {
		return cmp.Compare(math.Abs(b.Pearson.round()), math.Abs(a.Pearson.round()))
	})
	return pairs[:min(len(pairs), maxReportedPairs)]
}
