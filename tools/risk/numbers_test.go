package risk

import (
	"math"
	"strings"
	"testing"
)

func TestStatisticsHaveSixDecimalsAndNoNegativeZero(t *testing.T) {
	for _, c := range []struct {
		value    float64
		expected string
	}{
		{2.0 / 3, "0.666667"},
		{-2.0 / 3, "-0.666667"},
		{0.1 + 0.2, "0.3"},
		{-1e-9, "0"},
		{math.Copysign(0, -1), "0"},
		{42, "42"},
		{1e308, "1" + strings.Repeat("0", 308)},
	} {
		if got, err := statistic(c.value).MarshalJSON(); string(got) != c.expected || err != nil {
			t.Errorf("%v is written as %s, %v, expected %s", c.value, got, err, c.expected)
		}
	}
}
