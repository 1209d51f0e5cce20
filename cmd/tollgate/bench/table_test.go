//go:build bench

package bench_test

import (
	"fmt"
	"slices"
	"strconv"
)

// side names one of the servers that are compared.
type side string

const tollgate, sdk, baseline side = "Tollgate", "SDK", "Baseline"

// table collects each measure's samples, with the measures in insertion order.
type table struct {
	// reference is the side that Tollgate is compared with.
	reference side
	rows      []*row
}

type row struct {
	measure string
	samples map[side][]float64
	// against is the reference's measure that this one is divided by.
	against string
}

var results = &table{reference: sdk}

func (t *table) getRow(measure string) *row {
	at := slices.IndexFunc(t.rows, func(r *row) bool { return r.measure == measure })
	if at < 0 {
		at, t.rows = len(t.rows), append(t.rows, &row{measure: measure, samples: make(map[side][]float64), against: measure})
	}
	return t.rows[at]
}

func (t *table) add(measure string, s side, value float64) {
	r := t.getRow(measure)
	r.samples[s] = append(r.samples[s], value)
}

// addAgainst adds a measure that only Tollgate has.
func (t *table) addAgainst(measure string, value float64, against string) {
	t.add(measure, tollgate, value)
	t.getRow(measure).against = against
}

// formatNumber uses three significant digits, or the whole integer part from 100 up.
func formatNumber(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

// formatCell returns the median, and its text with the range.
func (r *row) formatCell(s side) (median float64, text string) {
	sorted := slices.Sorted(slices.Values(r.samples[s]))
	if len(sorted) == 0 {
		return 0, ""
	}
	median = (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
	if len(sorted) == 1 {
		return median, formatNumber(median)
	}
	return median, fmt.Sprintf("%s (%s to %s)", formatNumber(median), formatNumber(sorted[0]), formatNumber(sorted[len(sorted)-1]))
}

func (t *table) print() {
	if len(t.rows) == 0 {
		return
	}
	fmt.Printf("\n| Measure | Tollgate | %s | Ratio |\n|---|---|---|---|\n", t.reference)
	for _, r := range t.rows {
		actual, actualText := r.formatCell(tollgate)
		_, referenceText := r.formatCell(t.reference)
		ratio := ""
		if reference, _ := t.getRow(r.against).formatCell(t.reference); reference > 0 {
			ratio = formatNumber(actual / reference)
		}
		fmt.Printf("| %s | %s | %s | %s |\n", r.measure, actualText, referenceText, ratio)
	}
}
