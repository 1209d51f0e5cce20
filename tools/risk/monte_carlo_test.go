package risk

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"
)

func buildSimulationArguments(results, risk string, trades, simulations int) string {
	return buildHistoryArguments(results, fmt.Sprintf(`,"starting_equity":1000,"seed":7,"risk_per_trade":%s,"trades_per_simulation":%d,"num_simulations":%d`, risk, trades, simulations))
}

// With equal R-multiples every simulation has the same result.
func TestMonteCarloThresholds(t *testing.T) {
	tool := newTestTool(t, NewMonteCarloTool())
	for _, c := range []struct {
		r                          string
		trades                     int
		profit, gain, down, halved int
		final                      string
	}{
		{"0", 1, 0, 0, 0, 0, "1000.00"},
		{"0.0001", 1, 1, 0, 0, 0, "1000.01"},
		{"1.9999", 1, 1, 0, 0, 0, "1199.99"},
		{"2", 1, 1, 1, 0, 0, "1200.00"},
		{"1", 3, 1, 1, 0, 0, "1331.00"},
		{"-1.9999", 1, 0, 0, 0, 0, "800.01"},
		{"-2", 1, 0, 0, 1, 0, "800.00"},
		{"-4.9999", 1, 0, 0, 1, 0, "500.01"},
		{"-5", 1, 0, 0, 1, 1, "500.00"},
		{"-30", 2, 0, 0, 1, 1, "0.00"},
	} {
		assertOutputContains(t, tool, buildSimulationArguments(repeatItems(c.r, 2), "0.1", c.trades, 3), fmt.Sprintf(
			`{"probability_of_profit":%d,"probability_20pct_gain":%d,"probability_20pct_drawdown":%d,"probability_50pct_drawdown":%d,"median_final_equity":%[5]q,"mean_final_equity":%[5]q`,
			c.profit, c.gain, c.down, c.halved, c.final))
	}
	assertOutputContains(t, tool, buildHistoryArguments("1,1", `,"starting_equity":"0.001","trades_per_simulation":2`), `"best_case":"0.0010201"`)
}

// Factors of 1.25 and 0.8 cancel, so ten trades profit with six wins or more: 386 ways in 1,024.
// Any loss is a 20% drawdown from its peak. The tolerances are four standard errors.
func TestMonteCarloMatchesTheBinomial(t *testing.T) {
	got := callTool(t, newTestTool(t, NewMonteCarloTool()), buildSimulationArguments("2.5,-2", "0.1", 10, 100_000))
	result := decodeJSON[struct {
		Profit   float64 `json:"probability_of_profit"`
		Drawdown float64 `json:"probability_20pct_drawdown"`
		Mean     float64 `json:"mean_final_equity,string"`
		Median   string  `json:"median_final_equity"`
		P5       string  `json:"p5_final_equity"`
	}](t, got)
	if math.Abs(result.Profit-386.0/1024) > 0.0062 || math.Abs(result.Drawdown-1023.0/1024) > 0.0004 ||
		math.Abs(result.Mean-1000*math.Pow(1.025, 10)) > 13 || result.Median != "1000.00" || result.P5 != "262.14" {
		t.Error(got)
	}
}

func TestReturnedSeedReproducesTheResult(t *testing.T) {
	tool := newTestTool(t, NewMonteCarloTool())
	unseeded := buildHistoryArguments("2,-1,0.5", `,"starting_equity":1000`)
	first := callTool(t, tool, unseeded)
	seed := decodeJSON[struct{ Seed uint64 }](t, first).Seed
	assertOutputContains(t, tool, buildHistoryArguments("2,-1,0.5", fmt.Sprintf(`,"starting_equity":1000,"seed":%d`, seed)), first)
	if callTool(t, tool, unseeded) == first {
		t.Error("two calls chose one seed")
	}
}

func TestMonteCarloLimits(t *testing.T) {
	tool := newTestTool(t, NewMonteCarloTool())
	assertValidation(t, tool, [][2]string{
		{buildSimulationArguments("1,-1", "0.01", 200, 100_000), ""},
		{buildSimulationArguments("1,-1", "0.01", 201, 100_000), "must be at most 20000000"},
		{buildSimulationArguments("1,-1", "0.01", 1, 100_001), "num_simulations: must be at most 100000"},
		{buildSimulationArguments("1,-1", "0.01", 10_000, 1), ""},
		{buildSimulationArguments("1,-1", "0.01", 10_001, 1), "trades_per_simulation: must be at most 10000"},
		{buildSimulationArguments("1,-1", "0.01", 0, 1), "trades_per_simulation: must be at least 1"},
		{buildSimulationArguments("1,-1", "0", 1, 1), "risk_per_trade: must be a fraction"},
		{buildSimulationArguments("1,-1", "1.01", 1, 1), "risk_per_trade: must be a fraction"},
		{buildSimulationArguments("1,1001", "1", 1, 1), "r_multiples[1]"},
		{buildSimulationArguments("-1,1", "1", 997, 1), "trades_per_simulation: must be at most 996"}, // 2^996 < 1e300 < 2^997
		{buildHistoryArguments("1,2", `,"starting_equity":0`), "starting_equity: must be above zero"},
		{buildHistoryArguments("1,2", `,"starting_equity":1,"seed":9007199254740991`), ""},
		{buildHistoryArguments("1,2", `,"starting_equity":1,"seed":9007199254740992`), "seed: must be at most"},
	})
	assertOutputContains(t, tool, buildSimulationArguments("1,1", "1", 996, 1_000), `"mean_final_equity":"669692879491417`)
}

func TestEveryAcceptedSimulationIsOrdered(t *testing.T) {
	tool := newTestTool(t, NewMonteCarloTool())
	checkProperty(t, func(r *rapid.T) {
		results := rapid.IntRange(-100_000, 100_000)
		got := callTool(r, tool, buildSimulationArguments(fmt.Sprintf("%de-2,%de-2,-1", results.Draw(r, "a"), results.Draw(r, "b")),
			fmt.Sprintf("%de-4", rapid.IntRange(1, 10_000).Draw(r, "risk")), rapid.IntRange(1, 99).Draw(r, "trades"), 40))
		f := decodeJSON[map[string]decimal.Decimal](r, got)
		for _, ascending := range [][]decimal.Decimal{
			{decimal.Zero, f["worst_case"], f["p5_final_equity"], f["median_final_equity"], f["p95_final_equity"], f["best_case"]},
			{decimal.Zero, f["probability_20pct_gain"], f["probability_of_profit"], one},
			{decimal.Zero, f["probability_50pct_drawdown"], f["probability_20pct_drawdown"], one},
		} {
			if !slices.IsSortedFunc(ascending, decimal.Decimal.Cmp) {
				r.Fatal(got)
			}
		}
	})
}
