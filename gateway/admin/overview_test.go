package admin

import (
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/audit"
)

func TestGasForecastRaisesAnAlertInTheLastWeek(t *testing.T) {
	monday := time.Date(2030, time.January, 7, 0, 0, 0, 0, time.UTC)
	days := []audit.DayTotals{{Day: monday}, {Day: monday.Add(day), GasWei: decimal.NewFromInt(100)}, {Day: monday.Add(2 * day), GasWei: decimal.NewFromInt(50)}}
	relayers := []relayerBalance{{Wei: decimal.NewFromInt(400)}, {Wei: decimal.NewFromInt(250)}}
	// 150 wei in 1.5 days is 100 a day, so 650 wei last 6.5 days.
	o := overview{Treasury: &treasuryView{}, Gas: forecastGas(relayers, days, monday.Add(60*time.Hour))}
	if alerts := o.buildAlerts(nil, transferQueue{}, nil, 0); o.Gas.WeiPerDay.IntPart() != 100 || len(alerts) != 1 || !strings.HasSuffix(alerts[0].Text, "within 7 days") {
		t.Errorf("WeiPerDay = %v and alerts = %v, expected 100 and one alert for 7 days", o.Gas.WeiPerDay, alerts)
	}
	if idle := forecastGas(relayers, days[:1], monday); idle.DaysLeft != nil {
		t.Errorf("DaysLeft = %v with no gas spent, expected nil", idle.DaysLeft)
	}
}
