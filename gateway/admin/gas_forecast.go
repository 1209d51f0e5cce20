package admin

import (
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/audit"
)

type gasForecast struct {
	Relayers  []relayerBalance `json:"relayers"`
	WeiPerDay decimal.Decimal  `json:"wei_per_day"`
	// DaysLeft is nil if no gas has been spent recently.
	DaysLeft *decimal.Decimal `json:"days_left"`
}

type relayerBalance struct {
	Address common.Address  `json:"address"`
	Wei     decimal.Decimal `json:"wei"`
}

// forecastGas averages from the first of the days on which gas was spent, so that the days before a launch do not lower the average.
func forecastGas(relayers []relayerBalance, days []audit.DayTotals, now time.Time) gasForecast {
	forecast := gasForecast{Relayers: relayers}
	start := slices.IndexFunc(days, func(d audit.DayTotals) bool { return d.GasWei.IsPositive() })
	if start < 0 {
		return forecast
	}
	var balance, spent decimal.Decimal
	for _, relayer := range relayers {
		balance = balance.Add(relayer.Wei)
	}
	for _, d := range days[start:] {
		spent = spent.Add(d.GasWei)
	}
	elapsed := max(now.Sub(days[start].Day), time.Hour)
	forecast.WeiPerDay = spent.Mul(decimal.NewFromInt(int64(day))).Div(decimal.NewFromInt(int64(elapsed))).Ceil()
	forecast.DaysLeft = new(balance.Div(forecast.WeiPerDay).Floor())
	return forecast
}
