package risk

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"strings"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/tools"
)

func newTestTool(t testing.TB, definition tools.Definition) *tools.Tool {
	t.Helper()
	definition.CoerceTypes = true
	catalog, err := tools.NewCatalog([]tools.Definition{definition})
	if err != nil {
		t.Fatal(err)
	}
	return catalog.All()[0]
}

func callTool(t rapid.TB, tool *tools.Tool, arguments string) string {
	t.Helper()
	job, err := tool.PrepareJob(context.Background(), []byte(arguments))
	if err != nil {
		t.Fatalf("%.300s was rejected: %v", arguments, err)
	}
	output, failure := job.Run(context.Background(), tools.Caller{})
	if failure != nil {
		t.Fatalf("%.300s failed: %v", arguments, failure.Cause)
	}
	return string(output.Body)
}

func decodeJSON[R any](t rapid.TB, body string) (result R) {
	t.Helper()
	if err := json.Unmarshal([]byte(body), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func assertOutputContains(t *testing.T, tool *tools.Tool, arguments string, parts ...string) {
	t.Helper()
	got := callTool(t, tool, arguments)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%.300s:\n got %s\nexpected %s", arguments, got, part)
		}
	}
}

// assertValidation takes pairs of arguments and a substring of the expected error, which is "" for valid arguments.
func assertValidation(t *testing.T, tool *tools.Tool, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		_, err := tool.PrepareJob(context.Background(), []byte(c[0]))
		if (err == nil) != (c[1] == "") || err != nil && !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.300s: got %v, expected %q", c[0], err, c[1])
		}
	}
}

func repeatItems(item string, times int) string { return item + strings.Repeat(","+item, times-1) }

func checkProperty(t *testing.T, check func(*rapid.T)) {
	t.Helper()
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, check)
}

// The Monte Carlo example comes from Python, with PCG-DXSM written out and 60-digit decimals. The
// correlations are from Python's statistics module, and the intervals from t(0.975, 4) = 2.776445
// and Wilson's formula. The rest follow from the tools' formulas.
func TestExamplesAreRealOutputs(t *testing.T) {
	for _, definition := range []tools.Definition{NewPositionSizeTool(), NewTradeRiskTool(), NewGateTool(), NewMonteCarloTool(), NewPatternsTool(), NewCorrelationsTool(), NewConfidenceTool()} {
		tool := newTestTool(t, definition)
		if got := callTool(t, tool, string(tool.ExampleInput)); got != string(tool.ExampleOutput) {
			t.Errorf("%s:\n got %s\nexpected %s", tool.Name, got, tool.ExampleOutput)
		}
	}
}

func TestCPUBoundToolsWaitForTheSemaphore(t *testing.T) {
	shared := cpuSemaphore
	defer func() { cpuSemaphore = shared }()
	for _, definition := range []tools.Definition{NewMonteCarloTool(), NewPatternsTool(), NewCorrelationsTool()} {
		synctest.Test(t, func(t *testing.T) {
			cpuSemaphore = make(chan struct{}, 1)
			cpuSemaphore <- struct{}{}
			run, err := definition.Prepare(definition.ExampleInput)
			if err != nil {
				t.Fatal(err)
			}
			cancelable, cancel := context.WithCancel(t.Context())
			results := make(chan error, 2)
			for _, ctx := range []context.Context{cancelable, t.Context()} {
				go func() {
					_, err := run(ctx, tools.Caller{})
					results <- err
				}()
			}
			synctest.Wait()
			cancel()
			if err := <-results; !errors.Is(err, context.Canceled) {
				t.Fatalf("%s ran with no slot: %v", definition.Name, err)
			}
			<-cpuSemaphore
			if err := <-results; err != nil || len(cpuSemaphore) != 0 {
				t.Errorf("%s returned %v and kept %d slots", definition.Name, err, len(cpuSemaphore))
			}
		})
	}
}

func TestComputationsStopWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := decodeJSON[simulation](t, string(NewMonteCarloTool().ExampleInput))
	table := decodeJSON[priceTable](t, string(NewCorrelationsTool().ExampleInput))
	if err := errors.Join(prepareSimulation(&s), prepareCorrelations(&table)); err != nil {
		t.Fatal(err)
	}
	_, simulating := runSimulations(ctx, s)
	_, correlating := computeCorrelations(ctx, table)
	_, detecting := detectPatterns(ctx, decodeJSON[barHistory](t, string(NewPatternsTool().ExampleInput)))
	for i, err := range []error{simulating, correlating, detecting} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("computation %d returned %v", i, err)
		}
	}
}
