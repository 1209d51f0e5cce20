package risk

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
)

// buildBarArguments parses comma-separated bars, each "open high low close [volume]" or one price for a flat bar.
// If mirrored, each price is subtracted from 1,000.
func buildBarArguments(text string, mirrored bool) string {
	var objects []string
	for line := range strings.SplitSeq(text, ",") {
		f := strings.Fields(line)
		if len(f) == 1 {
			f = slices.Repeat(f, 4)
		}
		if f = append(f, "100"); mirrored {
			f[1], f[2] = f[2], f[1]
			for i := range 4 {
				f[i] = decimal.New(1000, 0).Sub(decimal.RequireFromString(f[i])).String()
			}
		}
		objects = append(objects, fmt.Sprintf(`{"open":%s,"high":%s,"low":%s,"close":%s,"volume":%s}`, f[0], f[1], f[2], f[3], f[4]))
	}
	return `{"bars":[` + strings.Join(objects, ",") + `]}`
}

// The last bar of each case is exactly on a threshold or just past it.
func TestPatternThresholds(t *testing.T) {
	tool := newTestTool(t, NewPatternsTool())
	const fall, star, soldier = "110 115 95 100,", "97 101 96 100,", "100 106 98 104,"
	for _, c := range []struct {
		up, down patternName
		found    []string
		absent   []string
	}{
		{"doji", "doji", []string{"100,100 105 95 101"}, []string{"100,100 105 95 101.01", "100,100"}},
		{"hammer", "shooting_star",
			[]string{"90.01,97 100 90 99", "99,98.99 100 90 100", "99,96 100 90 99", "99,99 100 90 97"},
			[]string{"90,97 100 90 99", "99,99 100 90 100", "99,95.99 100 90 99", "99,97 100 90 98.99"}},
		{"engulfing", "engulfing",
			[]string{fall + "100 111 99 110.01", fall + "99.99 111 99 110"},
			[]string{fall + "100 111 99 110", fall + "100.01 111 99 111", fall + "99 111 99 109.99", "105,100 111 99 111"}},
		{"harami", "harami",
			[]string{fall + "100 106 99 105", fall + "105 111 104 110"},
			[]string{fall + "100 106 99 105.01", fall + "99.99 106 99 104", fall + "106 111 104 110.01", fall + "103", "110 115.01 95 100,100 106 99 105"}},
		{"morning_star", "evening_star",
			[]string{fall + star + "100 107 99 105.01"},
			[]string{fall + star + "100 107 99 105", fall + star + "107", fall + "96.99 101 96 100,100 107 99 106",
				fall + "98 101 96 100.01,100 107 99 106", "110 115.01 95 100," + star + "100 107 99 106"}},
		{"three_white_soldiers", "three_black_crows",
			[]string{soldier + "104 108 103 107,104 108 104 107.01"},
			[]string{soldier + "104 108 103 107,104 108 104 107", soldier + "104.01 108 103 107,105 109 104 108",
				soldier + "104 108 103 107,103.99 109 103 108", "100 106.01 98 104,104 108 103 107,104 109 104 108"}},
		{"gap", "gap", []string{fall + "116 117 115.01 117"}, []string{fall + "116 117 115 117"}},
		{"breakout", "breakout",
			[]string{repeatItems(fall+"100", 10) + ",115.01", "200," + repeatItems("100", 20) + ",101"},
			[]string{repeatItems(fall+"100", 10) + ",110 120 110 115", "200," + repeatItems("100", 19) + ",101", repeatItems("100", 19) + ",101"}},
		{"sma_cross_5_20", "sma_cross_5_20",
			[]string{repeatItems("100", 20) + ",100.01", repeatItems("100", 19) + ",99,101.01", repeatItems("100", 19) + ",99,101,101"},
			[]string{repeatItems("100", 19) + ",99,101", repeatItems("100", 19) + ",101,99,101", repeatItems("100", 19) + ",101,101"}},
		{"sma_cross_50_200", "sma_cross_50_200",
			[]string{repeatItems("100", 199) + ",99,101.01"}, []string{repeatItems("100", 199) + ",99,101", repeatItems("100", 199) + ",101"}},
	} {
		for i, text := range slices.Concat(c.found, c.absent) {
			for mirrored, expected := range map[bool]patternMatch{false: {Name: c.up, Direction: bullish}, true: {Name: c.down, Direction: bearish}} {
				if c.up == "doji" {
					expected.Direction = neutral
				}
				got := decodeJSON[patternReport](t, callTool(t, tool, buildBarArguments(text, mirrored))).Patterns
				found := slices.ContainsFunc(got, func(s patternMatch) bool {
					return s.Name == expected.Name && s.Direction == expected.Direction && s.Index == strings.Count(text, ",")
				})
				if found != (i < len(c.found)) {
					t.Errorf("%s %s in %s: got %v", expected.Direction, expected.Name, text, got)
				}
			}
		}
	}
}

func TestVolumeAndSkippedPatterns(t *testing.T) {
	tool := newTestTool(t, NewPatternsTool())
	assertOutputContains(t, tool, buildBarArguments(repeatItems("9", 20)+",9 10 9 10 150", false), `"volume_confirmed":false`, `"skipped":[{"name":"sma_cross_50_200","bars_needed":201}]`)
	assertOutputContains(t, tool, buildBarArguments(repeatItems("9", 20)+",9 10 9 10 150.01", true), `"volume_confirmed":true`)
	assertOutputContains(t, tool, buildBarArguments(repeatItems("9", 200), false), `"bars_needed":201`)
	assertOutputContains(t, tool, buildBarArguments(repeatItems("9", 201), false), `{"patterns":[],"skipped":[]}`)
}

func TestBarValidation(t *testing.T) {
	assertValidation(t, newTestTool(t, NewPatternsTool()), [][2]string{
		{buildBarArguments("1", false), "minItems"},
		{buildBarArguments(repeatItems("1", 5_000), false), ""},
		{buildBarArguments(repeatItems("1", 5_001), false), "maxItems"},
		{buildBarArguments("1,2 1 2 2", false), "bars[1].high: must not be below low"},
		{buildBarArguments("1,1 1 0 1", false), "bars[1].low: must be above zero"},
		{buildBarArguments("1,2.01 2 1 1", false), "bars[1].open: must be between"},
		{buildBarArguments("1,2 2 1 0.99", false), "bars[1].close: must be between"},
		{buildBarArguments("1,2 2 1 1 0", false), ""},
		{buildBarArguments("1,2 2 1 1 -1", false), "bars[1].volume: must not be negative"},
	})
}
