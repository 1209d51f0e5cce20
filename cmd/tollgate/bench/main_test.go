//go:build bench

// Package bench_test benchmarks Tollgate against the official x402 Go SDK. It checks the amounts, and asserts no speed.
package bench_test

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
)

func TestMain(m *testing.M) { subprocess.Main(m, results.print, baselineResults.print, printAbuseRows) }

// getEnvInts parses the comma-separated integers in the environment variable name, or in fallback if it is unset.
func getEnvInts(t *testing.T, name, fallback string) (numbers []int) {
	for text := range strings.SplitSeq(cmp.Or(os.Getenv(name), fallback), ",") {
		numbers = append(numbers, gatewaytest.Must(strconv.Atoi(text))(t))
	}
	return numbers
}

// forEachRound repeats a measurement. Each round has its own chain, since anvil slows as its state grows.
func forEachRound(t *testing.T, measure func(t *testing.T)) {
	for round := range getEnvInts(t, "BENCH_ROUNDS", "3")[0] {
		t.Run("round "+strconv.Itoa(round+1), measure)
	}
}
