package risk

import (
	"fmt"
	"testing"
)

// The cases assume equity of 10,000 and an entry price of 100.
func TestTradeRiskThresholds(t *testing.T) {
	tool := newTestTool(t, NewTradeRiskTool())
	for _, c := range []struct {
		direction, stop, quantity, pnl string
		score                          int
		expectedText                   string
	}{
		{"long", "90", "20", "0", 100, `"errors":[],"warnings":[]`},
		{"long", "90", "20.001", "0", 90, `"warnings":["ETH: the loss at the stop, 200.01, is above 2% of equity"]`},
		{"SHORT", "110", "30", "0", 90, "above 2%"},
		{"short", "110", "30.001", "0", 50, `"errors":["ETH: the loss at the stop, 300.01, is above 3% of equity"],"warnings":[]`},
		{"long", "99.8", "100", "0", 100, ""},
		{"long", "99.8", "100.0001", "0", 90, "value, 10000.01, is above 100%"},
		{"long", "99.8", "400", "0", 90, "above 100%"},
		{"long", "99.8", "400.0001", "0", 50, "above 400%"},
		{"long", "90", "10", "-300", 100, ""},
		{"long", "90", "10", "-300.01", 90, "stopped out, 400.01, is above 4%"},
		{"long", "90", "10", "-500", 90, "above 4%"},
		{"long", "90", "10", "-500.01", 50, "above 6%"},
		{"long", "90", "100", "5000", 50, "above 3%"},
		{"long", "99.9", "1", "0", 100, ""},
		{"long", "99.901", "1", "0", 90, "less than 0.1%"},
		{"short", "120", "1", "0", 100, ""},
		{"short", "120.01", "1", "0", 90, "more than 20%"},
		{"long", "50", "1000", "-1", 0, ""},
	} {
		assertOutputContains(t, tool, fmt.Sprintf(`{"symbol":"eth","equity":10000,"entry_price":100,"direction":%q,"stop_price":%s,"quantity":%s,"daily_pnl":%q}`,
			c.direction, c.stop, c.quantity, c.pnl), fmt.Sprintf(`"approved":%t,"score":%d,`, c.score > 50, c.score), c.expectedText)
	}
}

func buildTradeArguments(stop, rest string) string {
	return `{"symbol":"x","equity":10000,"entry_price":100,"direction":"long","stop_price":` + stop + rest + `}`
}

func TestTradeValidation(t *testing.T) {
	assertValidation(t, newTestTool(t, NewTradeRiskTool()), [][2]string{
		{buildTradeArguments("90", `,"quantity":0`), "quantity: must be above zero"},
		{buildTradeArguments("100", `,"quantity":1`), "stop_price: must be below"},
	})
	assertValidation(t, newTestTool(t, NewGateTool()), [][2]string{
		{buildTradeArguments("101", ""), "stop_price: must be below"},
		{buildTradeArguments("90", `,"risk_percent":2`), "risk_percent: must be a fraction"},
		{buildTradeArguments("90", `,"r_multiples":[1,1001]`), "r_multiples[1]: must be between"},
		{buildTradeArguments("90", `,"quantity":1`), "Unknown argument: quantity"},
	})
}

func TestGate(t *testing.T) {
	tool := newTestTool(t, NewGateTool())
	const passed, blocked = `"gate_passed":true`, `"gate_passed":false`
	for rest, expected := range map[string][]string{
		`,"risk_percent":0.03`:         {passed, `"shares":30,`},
		`,"risk_percent":0.031`:        {blocked, `"shares":31,`, "above 3%"},
		`,"risk_percent":0.001`:        {passed, `"shares":1,`},
		`,"risk_percent":0.00099`:      {blocked, `"shares":0,`, "one share would lose 10.00"},
		`,"daily_pnl":-400`:            {passed},
		`,"daily_pnl":-400.01`:         {blocked, "above 6%"},
		`,"r_multiples":[1]`:           {passed, `"system_health":null`},
		`,"r_multiples":[-1,-1]`:       {passed, `"status":"losing"`},
		`,"r_multiples":[-1,0.99]`:     {passed, `"status":"losing"`},
		`,"r_multiples":[-1,1]`:        {passed, `"status":"unproven"`},
		`,"r_multiples":[11.7,13.7]`:   {passed, `"status":"unproven"`}, // The margin is t(0.975, 1) = 12.7062.
		`,"r_multiples":[11.71,13.71]`: {passed, `"status":"healthy"`},
	} {
		assertOutputContains(t, tool, buildTradeArguments("90", rest), expected...)
	}
}
