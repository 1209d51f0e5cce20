package risk

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/tools"
)

func BenchmarkMillionRandomNumbers(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	for b.Loop() {
		for range 1_000_000 {
			random.Uint64()
		}
	}
}

func BenchmarkTools(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	list := func(count int, item func() string) string {
		items := make([]string, count)
		for i := range items {
			items[i] = item()
		}
		return strings.Join(items, ",")
	}
	between := func(low, high float64) string { return fmt.Sprintf("%.2f", low+(high-low)*random.Float64()) }
	results := func(count int) string { return list(count, func() string { return between(-1, 2) }) }
	prices := func(series, count int) string {
		return buildPriceTable(series, func() string { return list(count, func() string { return between(90, 110) }) })
	}
	candles := func(count int) string {
		return buildBarArguments(list(count, func() string {
			return strings.Join([]string{between(95, 105), between(105, 107), between(93, 95), between(95, 105)}, " ")
		}), false)
	}
	measure := func(definition tools.Definition, size, arguments string) {
		tool := newTestTool(b, definition)
		b.Run(string(tool.Name)+"/"+size, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				callTool(b, tool, arguments)
			}
		})
	}

	measure(NewPositionSizeTool(), "1", string(NewPositionSizeTool().ExampleInput))
	measure(NewTradeRiskTool(), "1", string(NewTradeRiskTool().ExampleInput))
	for _, n := range []int{100, 1_000} {
		measure(NewGateTool(), fmt.Sprint(n), buildTradeArguments("90", `,"r_multiples":[`+results(n)+`]`))
		measure(NewConfidenceTool(), fmt.Sprint(n), buildHistoryArguments(results(n), ""))
	}
	for _, n := range []int{250, 2_500, 5_000} {
		measure(NewPatternsTool(), fmt.Sprint(n), candles(n))
	}
	for _, size := range [][2]int{{1_000, 100}, {10_000, 100}, {100_000, 200}} {
		measure(NewMonteCarloTool(), fmt.Sprintf("%dx%d", size[0], size[1]), buildSimulationArguments(results(100), "0.01", size[1], size[0]))
	}
	for _, size := range [][2]int{{5, 200}, {5, 2_000}, {50, 200}, {50, 2_000}} {
		measure(NewCorrelationsTool(), fmt.Sprintf("%dx%d", size[0], size[1]), prices(size[0], size[1]))
	}
}
