package risk

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/shopspring/decimal"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tollgate/tollgate/tools"
)

// NewConfidenceTool defines analyze_confidence.
func NewConfidenceTool() tools.Definition {
	return tools.Definition{
		Name: "analyze_confidence",
		Description: "Tell whether a strategy's past trades show a real edge or could be luck. " +
			"Returns a Student-t interval of the mean R-multiple, a Wilson interval of the win rate, and whether the edge is above zero.",
		Price: 5_000,
		InputSchema: buildObjectSchema(`"r_multiples"`, `"r_multiples":`+buildRMultiplesSchema(minTradeCount)+`,
			"confidence": `+buildDecimalSchema("Two-sided confidence level, from 0.5 to 0.9999. The default is 0.95")),
		ExampleInput: json.RawMessage(`{"r_multiples":["2","-1","3","-1","2"]}`),
		ExampleOutput: json.RawMessage(`{"trades":5,"wins":3,"confidence":"0.95","std_dev_r":1.870829,
			"mean_r":{"estimate":1,"lower":-1.322941,"upper":3.322941},"win_rate":{"estimate":0.6,"lower":0.230724,"upper":0.882379},
			"edge_above_zero":false,"warnings":["fewer than 30 trades: the interval of the mean holds only if results are close to normal"]}`),
		Prepare: tools.NewTypedPrepare(prepareConfidence, func(_ context.Context, c confidenceRequest) (edgeEstimate, error) {
			return estimateEdge(c.History, *c.Level), nil
		}),
	}
}

const (
	minTradeCount   = 2
	smallSampleSize = 30
)

var (
	minConfidence     = decimal.New(5, -1)
	defaultConfidence = decimal.New(95, -2)
	maxConfidence     = decimal.New(9999, -4)
)

type confidenceRequest struct {
	History rMultiples       `json:"r_multiples"`
	Level   *decimal.Decimal `json:"confidence"`
}

type interval struct {
	Estimate statistic `json:"estimate"`
	Lower    statistic `json:"lower"`
	Upper    statistic `json:"upper"`
}

type edgeEstimate struct {
	Trades    int             `json:"trades"`
	Wins      int             `json:"wins"`
	Level     decimal.Decimal `json:"confidence"`
	Deviation statistic       `json:"std_dev_r"`
	MeanR     interval        `json:"mean_r"`
	WinRate   interval        `json:"win_rate"`
	AboveZero bool            `json:"edge_above_zero"`
	Warnings  []string        `json:"warnings"`
}

func prepareConfidence(c *confidenceRequest) error {
	if c.Level == nil {
		c.Level = &defaultConfidence
	}
	if c.Level.LessThan(minConfidence) || c.Level.GreaterThan(maxConfidence) {
		return tools.NewArgumentError("confidence", fmt.Sprintf("must be from %s to %s: write 0.95 for 95%%", minConfidence, maxConfidence))
	}
	return c.History.validate()
}

func estimateEdge(history rMultiples, level decimal.Decimal) edgeEstimate {
	edge := edgeEstimate{Trades: len(history), Level: level, Warnings: []string{}}
	results := make([]float64, len(history))
	for i, r := range history {
		results[i] = r.InexactFloat64()
		if r.IsPositive() {
			edge.Wins++
		}
	}
	n, quantile := float64(len(results)), (1+level.InexactFloat64())/2

	mean, variance := stat.MeanVariance(results, nil)
	// Rounding can take the variance of equal results just below zero.
	deviation := math.Sqrt(max(0, variance))
	margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(quantile) * stat.StdErr(deviation, n)
	edge.Deviation = statistic(deviation)
	edge.MeanR = interval{statistic(mean), statistic(mean - margin), statistic(mean + margin)}
	edge.WinRate = computeWilsonInterval(float64(edge.Wins)/n, n, distuv.UnitNormal.Quantile(quantile))

	varies := slices.Min(results) < slices.Max(results)
	edge.AboveZero = varies && edge.MeanR.Lower.round() > 0
	if !varies {
		edge.Warnings = append(edge.Warnings, "every result is the same: with no spread to measure, no edge can be shown")
	}
	if len(results) < smallSampleSize {
		edge.Warnings = append(edge.Warnings, fmt.Sprintf("fewer than %d trades: the interval of the mean holds only if results are close to normal", smallSampleSize))
	}
	return edge
}

// computeWilsonInterval is the score interval of a rate seen in n trials, with no continuity correction.
func computeWilsonInterval(rate, n, z float64) interval {
	weight := z * z / n
	center := (rate + weight/2) / (1 + weight)
	margin := z * math.Sqrt((rate*(1-rate)+weight/4)/n) / (1 + weight)
	return interval{statistic(rate), statistic(center - margin), statistic(center + margin)}
}
