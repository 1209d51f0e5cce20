package admin

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// These are in the units of the template's viewBox.
const barPitch, chartHeight = 10, 100

type chart struct {
	Title, Unit        string
	Total, Today, Peak string
	From               time.Time
	Bars               []bar
}

type bar struct {
	X, Y, Height int64
	Day          time.Time
	Value        string
}

// BuildCharts is called by the template.
func (o overview) BuildCharts(gasCoin string) []chart {
	return []chart{
		buildChart("Revenue", "USDC", o.Days, func(d *audit.DayTotals) decimal.Decimal { return decimal.NewFromInt(int64(d.Revenue)) },
			func(units decimal.Decimal) string { return formatNumber(usdc.Amount(units.IntPart())) }),
		buildChart("Calls", "delivered", o.Days, func(d *audit.DayTotals) decimal.Decimal { return decimal.NewFromInt(d.Calls) }, formatNumber),
		buildChart("Refunds", "calls", o.Days, func(d *audit.DayTotals) decimal.Decimal { return decimal.NewFromInt(d.Refunds) }, formatNumber),
		buildChart("Gas", gasCoin, o.Days, func(d *audit.DayTotals) decimal.Decimal { return d.GasWei }, formatWei),
	}
}

func buildChart(title, unit string, days []audit.DayTotals, getValue func(*audit.DayTotals) decimal.Decimal, format func(decimal.Decimal) string) chart {
	values := mapSlice(days, getValue)
	peak := decimal.Max(decimal.Zero, values...)
	result := chart{Title: title, Unit: unit, From: days[0].Day, Total: format(decimal.Sum(decimal.Zero, values...)), Today: format(values[len(values)-1]), Peak: format(peak)}
	for i, value := range values {
		var height int64
		if value.IsPositive() {
			height = value.Mul(decimal.NewFromInt(chartHeight)).Div(peak).Ceil().IntPart()
		}
		result.Bars = append(result.Bars, bar{X: int64(i) * barPitch, Y: chartHeight - height, Height: height, Day: days[i].Day, Value: format(value)})
	}
	return result
}
