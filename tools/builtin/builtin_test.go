package builtin_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/builtin"
)

func newCatalog(t *testing.T, definitions ...tools.Definition) *tools.Catalog {
	t.Helper()
	catalog, err := tools.NewCatalog(definitions)
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

// callTool returns the tool's output, or its validation error message.
func callTool(t *testing.T, catalog *tools.Catalog, name tools.Name, arguments string) string {
	t.Helper()
	tool, _ := catalog.Find(name)
	job, err := tool.PrepareJob(context.Background(), []byte(arguments))
	if err != nil {
		return err.Error()
	}
	output, failure := job.Run(t.Context(), tools.Caller{})
	if failure != nil || output.ContentType != "application/json" {
		t.Fatalf("%s returned %v, %v", name, output, failure)
	}
	return string(output.Body)
}

func TestEveryBuiltinIsDescribedAndStrict(t *testing.T) {
	catalog := newCatalog(t, builtin.ListDefault()...)
	for _, tool := range catalog.All() {
		if tool.Description == "" || tool.ExampleInput == nil || tool.ExampleOutput == nil {
			t.Fatalf("%s lacks a description or an example", tool.Name)
		}
		if _, found := builtin.Find(builtin.ListDefault(), tools.Name(strings.ToUpper(string(tool.Name)))); !found {
			t.Errorf("%s is not found in upper case", tool.Name)
		}
		withTypo := strings.Replace(`{"typo":1,`+string(tool.ExampleInput[1:]), ",}", "}", 1)
		if got := callTool(t, catalog, tool.Name, withTypo); got != "Unknown argument: typo" {
			t.Errorf("%s: %s", tool.Name, got)
		}
	}
}

func TestPricingListsItsOwnCatalog(t *testing.T) {
	pricing, _ := builtin.Find(builtin.ListDefault(), "get_pricing")
	size, _ := builtin.Find(builtin.ListDefault(), "calculate_position_size")
	renamed := size
	renamed.Name, renamed.Price = "costly", 2_010_000
	got := callTool(t, newCatalog(t, pricing, size, renamed), "get_pricing", "")
	if expected := `{"prices":{"calculate_position_size":"0.003","costly":"2.01","get_pricing":"0.00"},"currency":"USDC"}`; got != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
}

func TestPositionSize(t *testing.T) {
	catalog := newCatalog(t, builtin.ListDefault()...)
	const expectedPosition = `{"shares":363,"risk_amount":"2000.00","risk_percent":"0.02","notional":"67336.50","one_r_dollars":"1996.50","direction":"long"}`
	for _, c := range []struct{ equity, entry, stop, remainingFields, expected string }{
		{`"100000"`, `"185.50"`, `"180.00"`, `"long"`, expectedPosition},
		{`1e5`, `185.5`, `180`, `"LONG","risk_percent":0.02`, expectedPosition},
		{`1000`, `0.1`, `0.3`, `"Short","risk_percent":"0.01"`, `{"shares":50,"risk_amount":"10.00","risk_percent":"0.01","notional":"5.00","one_r_dollars":"10.00","direction":"short"}`},
		{`"0.99999999999999999999"`, `2`, `1`, `"long","risk_percent":1`, `{"shares":0,"risk_amount":"0.99999999999999999999","risk_percent":"1","notional":"0.00","one_r_dollars":"0.00","direction":"long"}`},
		{`0`, `2`, `1`, `"long"`, "Invalid argument equity: must be above zero"},
		{`1`, `-2`, `1`, `"short"`, "Invalid argument entry_price: must be above zero"},
		{`1`, `2`, `0`, `"long"`, "Invalid argument stop_price: must be above zero"},
		{`1`, `2`, `2.0`, `"long"`, "Invalid argument stop_price: must be below entry_price"},
		{`1`, `2`, `1`, `"short"`, "Invalid argument stop_price: must be above entry_price"},
		{`1`, `2`, `1`, `"up"`, "Invalid argument direction: value must be one of 'long', 'short'"},
		{`1`, `2`, `1`, `"long","risk_percent":2`, "Invalid argument risk_percent: must be a fraction"},
		{`1`, `2`, `1`, `"long","risk_percent":0`, "Invalid argument risk_percent: must be a fraction"},
		{`"1e999999999"`, `2`, `1`, `"long"`, "Invalid argument equity: must be a decimal"},
	} {
		arguments := fmt.Sprintf(`{"equity":%s,"entry_price":%s,"stop_price":%s,"direction":%s}`, c.equity, c.entry, c.stop, c.remainingFields)
		if got := callTool(t, catalog, "calculate_position_size", arguments); !strings.HasPrefix(got, c.expected) {
			t.Errorf("%s:\n got %s\nexpected %s", arguments, got, c.expected)
		}
	}
	if got := callTool(t, catalog, "calculate_position_size", ""); got != "Missing required argument: equity" {
		t.Error(got)
	}
}

func TestShareCountIsTheMaximumWithinTheRiskBudget(t *testing.T) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	catalog := newCatalog(t, builtin.ListDefault()...)
	rapid.Check(t, func(r *rapid.T) {
		cents, stop, gap := rapid.Int64Range(1, 1e12).Draw(r, "equity"), rapid.Int64Range(1, 1e9).Draw(r, "stop"), rapid.Int64Range(1, 1e9).Draw(r, "gap")
		basisPoints := rapid.Int64Range(1, 10_000).Draw(r, "risk")
		got := callTool(t, catalog, "calculate_position_size", fmt.Sprintf(
			`{"equity":%de-2,"entry_price":%de-6,"stop_price":"%de-6","direction":"long","risk_percent":%de-4}`, cents, stop+gap, stop, basisPoints))
		var result struct{ Shares *big.Int }
		// The product of cents and basis points is in millionths, the unit of gap.
		if err := json.Unmarshal([]byte(got), &result); err != nil || result.Shares.Int64() != cents*basisPoints/gap {
			r.Fatalf("got %s, expected %d shares", got, cents*basisPoints/gap)
		}
	})
}
