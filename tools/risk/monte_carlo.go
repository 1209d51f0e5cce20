package risk

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/shopspring/decimal"
	"gonum.org/v1/gonum/stat"

	"github.com/tollgate/tollgate/tools"
)

// NewMonteCarloTool defines run_monte_carlo.
func NewMonteCarloTool() tools.Definition {
	return tools.Definition{
		Name: "run_monte_carlo",
		Description: "Simulate an account's future by resampling a strategy's past R-multiples with replacement and compounding. " +
			"Returns the chances of a profit, a 20% gain and a 20% or 50% drawdown, and the spread of final equity. A seed repeats a result.",
		Price: 8_000,
		InputSchema: buildObjectSchema(`"r_multiples","starting_equity"`, fmt.Sprintf(`
			"r_multiples": %s,
			"starting_equity": %s,
			"num_simulations": {"type": "integer", "minimum": 1, "maximum": %d, "default": %d,
				"description": "Times trades_per_simulation, at most %d"},
			"trades_per_simulation": {"type": "integer", "minimum": 1, "maximum": %d, "default": %d},
			"risk_per_trade": %s,
			"seed": {"type": "integer", "minimum": 0, "maximum": %d, "description": "Chosen at random, and returned, if left out"}`,
			buildRMultiplesSchema(minTradeCount), buildDecimalSchema("Account equity at the start, such as 100000"),
			maxSimulations, defaultSimulations, maxDraws, maxTrades, defaultTrades,
			buildDecimalSchema("Fraction of current equity risked on each trade, above 0 and at most 1. The default, 0.01, is 1%"), maxSeed)),
		ExampleInput: json.RawMessage(`{"r_multiples":["2","-1","1.5","-1","-1"],"starting_equity":"100000","risk_per_trade":"0.02","seed":42}`),
		ExampleOutput: json.RawMessage(`{"probability_of_profit":0.725,"probability_20pct_gain":0.464,"probability_20pct_drawdown":0.535,"probability_50pct_drawdown":0.002,
			"median_final_equity":"116452.58","mean_final_equity":"122610.95","p5_final_equity":"75463.45","p95_final_equity":"185798.29",
			"best_case":"284786.39","worst_case":"49233.32","seed":42}`),
		Prepare: tools.NewTypedPrepare(prepareSimulation, withCPULimit(runSimulations)),
	}
}

const (
	defaultSimulations = 1_000
	maxSimulations     = 100_000
	defaultTrades      = 100
	maxTrades          = 10_000
	maxDraws           = 20_000_000
	// maxSeed is the largest integer that a JavaScript caller can send back unchanged.
	maxSeed uint64 = 1<<53 - 1
	// maxGrowth keeps the sum over all simulations within the range of a float64.
	maxGrowth = 1e300
	// roundingTolerance exceeds the rounding error of maxTrades products, so that a result exactly
	// on a threshold is classified as in exact arithmetic.
	roundingTolerance = 1e-11
)

var defaultRiskPerTrade = decimal.New(1, -2)

type simulation struct {
	History     rMultiples       `json:"r_multiples"`
	Equity      decimal.Decimal  `json:"starting_equity"`
	Simulations int              `json:"num_simulations"`
	Trades      int              `json:"trades_per_simulation"`
	Risk        *decimal.Decimal `json:"risk_per_trade"`
	Seed        *uint64          `json:"seed"`
}

type forecast struct {
	Profit     statistic `json:"probability_of_profit"`
	Gain20     statistic `json:"probability_20pct_gain"`
	Drawdown20 statistic `json:"probability_20pct_drawdown"`
	Drawdown50 statistic `json:"probability_50pct_drawdown"`
	Median     money     `json:"median_final_equity"`
	Mean       money     `json:"mean_final_equity"`
	P5         money     `json:"p5_final_equity"`
	P95        money     `json:"p95_final_equity"`
	Best       money     `json:"best_case"`
	Worst      money     `json:"worst_case"`
	Seed       uint64    `json:"seed"`
}

func prepareSimulation(s *simulation) error {
	s.Simulations = cmp.Or(s.Simulations, defaultSimulations)
	s.Trades = cmp.Or(s.Trades, defaultTrades)
	s.Risk = cmp.Or(s.Risk, &defaultRiskPerTrade)
	s.Seed = cmp.Or(s.Seed, new(rand.Uint64N(maxSeed+1)))
	if !s.Equity.IsPositive() {
		return tools.NewArgumentError("starting_equity", "must be above zero")
	}
	if s.Simulations*s.Trades > maxDraws {
		return tools.NewArgumentError("num_simulations", fmt.Sprintf("times trades_per_simulation must be at most %d", maxDraws))
	}
	if err := cmp.Or(validateRiskFraction("risk_per_trade", *s.Risk), s.History.validate()); err != nil {
		return err
	}
	best, growth := s.computeGrowthFactor(decimal.Max(s.History[0], s.History...)), 1.0
	for tradeCount := range s.Trades {
		if growth *= best; growth > maxGrowth {
			return tools.NewArgumentError("trades_per_simulation", fmt.Sprintf(
				"must be at most %d at this risk_per_trade, or the best of r_multiples could multiply equity by more than %g", tradeCount, maxGrowth))
		}
	}
	return nil
}

// computeGrowthFactor returns the factor by which one trade multiplies equity. It is never negative.
func (s simulation) computeGrowthFactor(r decimal.Decimal) float64 {
	return max(0, one.Add(s.Risk.Mul(r)).InexactFloat64())
}

// computeEquity converts growth to an amount, rounded to the cent or to the starting equity's sixth digit, whichever is finer.
func (s simulation) computeEquity(growth float64) money {
	wholeDigits := int32(len(s.Equity.Coefficient().String())) + s.Equity.Exponent()
	return money(s.Equity.Mul(decimal.NewFromFloat(growth)).Round(max(2, 6-wholeDigits)))
}

// runSimulations is deterministic across machines: no product is added to a sum, which some processors
// would fuse, and the total is accumulated in order, unlike gonum's vectorized sum.
func runSimulations(ctx context.Context, s simulation) (forecast, error) {
	factors := make([]float64, len(s.History))
	for i, r := range s.History {
		factors[i] = s.computeGrowthFactor(r)
	}
	random := rand.New(rand.NewPCG(*s.Seed, *s.Seed))
	finals, troughs := make([]float64, s.Simulations), make([]float64, s.Simulations)
	total := 0.0
	for i := range finals {
		if err := ctx.Err(); err != nil {
			return forecast{}, err
		}
		finals[i], troughs[i] = simulateTrades(random, factors, s.Trades)
		total += finals[i]
	}

	slices.Sort(finals)
	quantile := func(p float64) money { return s.computeEquity(stat.Quantile(p, stat.Empirical, finals, nil)) }
	return forecast{
		Profit:     computeFractionAbove(finals, 1+roundingTolerance),
		Gain20:     computeFractionAbove(finals, 1.2-roundingTolerance),
		Drawdown20: 1 - computeFractionAbove(troughs, 0.8+roundingTolerance),
		Drawdown50: 1 - computeFractionAbove(troughs, 0.5+roundingTolerance),
		Median:     quantile(0.5),
		Mean:       s.computeEquity(total / float64(len(finals))),
		P5:         quantile(0.05),
		P95:        quantile(0.95),
		Best:       quantile(1),
		Worst:      quantile(0),
		Seed:       *s.Seed,
	}, nil
}

// simulateTrades runs one simulation. It returns the final equity as a multiple of the initial equity,
// and the lowest equity as a multiple of the preceding peak.
func simulateTrades(random *rand.Rand, factors []float64, trades int) (growth, trough float64) {
	growth, trough = 1, 1
	peak := 1.0
	for range trades {
		growth = float64(growth * factors[random.IntN(len(factors))])
		peak = max(peak, growth)
		trough = min(trough, growth/peak)
	}
	return growth, trough
}

func computeFractionAbove(values []float64, threshold float64) statistic {
	count := 0
	for _, value := range values {
		if value > threshold {
			count++
		}
	}
	return statistic(count) / statistic(len(values))
}
