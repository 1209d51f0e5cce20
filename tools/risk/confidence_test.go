package risk

import (
	"strings"
	"testing"
)

func buildHistoryArguments(results, rest string) string {
	return `{"r_multiples":[` + results + `]` + rest + `}`
}

func TestConfidenceIntervals(t *testing.T) {
	tool := newTestTool(t, NewConfidenceTool())
	// With one degree of freedom t is tan(π·level/2), and two results 2 apart have a standard error of 1.
	assertOutputContains(t, tool, buildHistoryArguments("1,3", ""), `"mean_r":{"estimate":2,"lower":-10.706205,"upper":14.706205}`)
	assertOutputContains(t, tool, buildHistoryArguments("0,2", `,"confidence":0.5`), `"wins":1,`, `"lower":0,"upper":2}`, `"edge_above_zero":false`)
	assertOutputContains(t, tool, buildHistoryArguments("0.001,2.001", `,"confidence":0.5`), `"edge_above_zero":true`)
	assertOutputContains(t, tool, buildHistoryArguments("-1,1", `,"confidence":0.9999`), `"upper":6366.197671}`)
	// When every trade wins, Wilson's lower bound is n / (n + z²).
	assertOutputContains(t, tool, buildHistoryArguments("0.1,0.1", ""), `"std_dev_r":0,`, `"win_rate":{"estimate":1,"lower":0.34238,"upper":1}`,
		`"edge_above_zero":false`, "every result is the same")
	assertOutputContains(t, tool, buildHistoryArguments("-1,-2", ""), `"win_rate":{"estimate":0,"lower":0,"upper":0.65762}`)
	// Tables give t(0.975, 29) = 2.045230, and the standard error is 1/√29.
	assertOutputContains(t, tool, buildHistoryArguments(repeatItems("2,0", 15), ""), `"lower":0.62021,"upper":1.37979}`, `"warnings":[]`)
	if got := callTool(t, tool, buildHistoryArguments(repeatItems("2,0", 14)+",1", "")); !strings.Contains(got, "fewer than 30") {
		t.Error(got)
	}
	// At the largest sample t is 1.960201 by its expansion in 1/ν, and the standard error is 1/√9999.
	assertOutputContains(t, tool, buildHistoryArguments(repeatItems("1,-1", 5_000), ""), `"lower":-0.019603,"upper":0.019603}`)
}

func TestConfidenceValidation(t *testing.T) {
	assertValidation(t, newTestTool(t, NewConfidenceTool()), [][2]string{
		{buildHistoryArguments("1", ""), "r_multiples"},
		{buildHistoryArguments(repeatItems("1", 10_001), ""), "r_multiples"},
		{buildHistoryArguments("1000,-1000", ""), ""},
		{buildHistoryArguments("1,-1000.01", ""), "r_multiples[1]: must be between -1000 and 1000"},
		{buildHistoryArguments("1,2", `,"confidence":0.4999`), "confidence: must be from 0.5 to 0.9999"},
		{buildHistoryArguments("1,2", `,"confidence":0.99991`), "confidence: must be from"},
	})
}
