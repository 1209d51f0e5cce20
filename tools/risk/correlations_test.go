package risk

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func buildPairArguments(a, b string) string { return `{"prices":{"a":[` + a + `],"B":[` + b + `]}}` }

func buildPriceTable(count int, prices func() string) string {
	series := make([]string, count)
	for i := range series {
		series[i] = fmt.Sprintf(`"S%02d":[%s]`, i, prices())
	}
	return `{"prices":{` + strings.Join(series, ",") + `}}`
}

func TestCorrelations(t *testing.T) {
	tool := newTestTool(t, NewCorrelationsTool())
	// Returns of 10, 10, 40% against 10, 20, 40% give 5/√28, and ranks of 1.5, 1.5, 3
	// against 1, 2, 3 give √3/2. In floating point the first two returns would not tie.
	assertOutputContains(t, tool, buildPairArguments("1,1.1,1.21,1.694", "100,110,132,184.8"), `{"symbols":["A","B"],"pearson":0.944911,"spearman":0.866025}`)
	// Returns of 10, -10, 10, -10% and 10, 10, -10, -10% are orthogonal.
	assertOutputContains(t, tool, buildPairArguments("100,110,99,108.9,98.01", "100,110,121,108.9,98.01"), `"pearson":[[1,0],[0,1]],"spearman":[[1,0],[0,1]]`)
	extremes := repeatItems("1e-30,999999999999999999", 2)
	assertOutputContains(t, tool, buildPairArguments(extremes, extremes), `"pearson":[[1,1],[1,1]]`)

	pairs := decodeJSON[correlations](t, callTool(t, tool, buildPriceTable(50, func() string { return "1,2,4,3" }))).Pairs
	if len(pairs) != 10 || pairs[9].Symbols != [2]symbol{"S00", "S10"} {
		t.Error(pairs)
	}
}

func TestCorrelationValidation(t *testing.T) {
	const validSeries = "1,2,4,3"
	assertValidation(t, newTestTool(t, NewCorrelationsTool()), [][2]string{
		{buildPairArguments(validSeries, validSeries+",5"), "prices.B: has 5 prices where a has 4"},
		{buildPairArguments(validSeries, "1,2,0,3"), "prices.B[2]: must be above zero"},
		{buildPairArguments("5,5,5,5", validSeries), "prices.a: has the same return"},
		{buildPairArguments("1,1.1,1.21,1.331", validSeries), "prices.a: has the same return"},
		{buildPairArguments("1,1,1,1.0000000009", validSeries), "prices.a: has the same return"},
		{buildPairArguments("1,1,1,1.0000000011", validSeries), ""},
		{buildPairArguments("1,2,3", "1,2,3"), "minItems"},
		{buildPairArguments(repeatItems(validSeries, 500), repeatItems(validSeries, 500)), ""},
		{buildPairArguments(repeatItems(validSeries, 500)+",1", repeatItems(validSeries, 500)+",1"), "maxItems"},
		{`{"prices":{"btc":[1,2,4,3],"ETH":[1,2,4,3],"BTC":[1,2,4,3]}}`, "prices.btc: is the same symbol as BTC"},
		{buildPriceTable(1, func() string { return validSeries }), "minProperties"},
		{buildPriceTable(51, func() string { return validSeries }), "maxProperties"},
	})
}

func TestRanksCountSmallerAndEqualValues(t *testing.T) {
	checkProperty(t, func(r *rapid.T) {
		values := rapid.SliceOf(rapid.SampledFrom([]float64{-2, -1, 0, 0.5, 3})).Draw(r, "values")
		for i, got := range computeRanks(values) {
			expected := 0.5
			for _, other := range values {
				if other < values[i] {
					expected++
				} else if other == values[i] {
					expected += 0.5
				}
			}
			if got != expected {
				r.Fatalf("rank %d is %v, expected %v", i, got, expected)
			}
		}
	})
}
