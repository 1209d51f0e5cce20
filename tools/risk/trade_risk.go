package risk

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools"
)

// NewTradeRiskTool defines check_trade_risk.
func NewTradeRiskTool() tools.Definition {
	return tools.Definition{
		Name: "check_trade_risk",
		Description: "Check a trade whose quantity you have chosen against fixed limits on the loss at the stop, leverage, the day's loss and the stop's distance. " +
			"Returns whether it is approved, a score from 0 (worst) to 100 (best), and each error and warning.",
		Price: 4_000,
		InputSchema: buildObjectSchema(`"symbol","quantity",`+tradeRequired, tradeProperties+","+tradeContextProperties+`,
			"quantity": `+buildDecimalSchema("Shares or units to trade, above zero; may be fractional")),
		ExampleInput:  json.RawMessage(`{"symbol":"AAPL","direction":"long","entry_price":"185.50","stop_price":"180.00","quantity":"400","equity":"100000"}`),
		ExampleOutput: json.RawMessage(`{"approved":true,"score":90,"errors":[],"warnings":["AAPL: the loss at the stop, 2200.00, is above 2% of equity"]}`),
		Prepare: tools.NewTypedPrepare(prepareOrder, func(_ context.Context, o order) (assessment, error) {
			return assessOrder(o), nil
		}),
	}
}

// A trade has at most four warnings, so every approved trade scores higher than every rejected one.
const (
	bestScore      = 100
	warningPenalty = 10
	errorPenalty   = 50
)

// equityLimit is in percent of equity.
type equityLimit struct{ warnAbove, rejectAbove int64 }

var (
	stopLossLimit  = equityLimit{2, 3}
	notionalLimit  = equityLimit{100, 400}
	dailyLossLimit = equityLimit{4, 6}

	// The stop's distance is in percent of the entry price.
	minStopDistance = decimal.New(1, -1)
	maxStopDistance = decimal.New(20, 0)
)

// tradeContext is the arguments that assessOrder needs in addition to trade.
type tradeContext struct {
	Symbol   symbol          `json:"symbol"`
	DailyPnL decimal.Decimal `json:"daily_pnl"`
}

var tradeContextProperties = `"symbol": ` + symbolSchema + `,
	"daily_pnl": ` + buildDecimalSchema("Today's profit so far, negative for a loss. The default is 0")

type order struct {
	trade
	tradeContext
	Quantity decimal.Decimal `json:"quantity"`
}

type assessment struct {
	Approved bool     `json:"approved"`
	Score    int      `json:"score"`
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
}

func prepareOrder(o *order) error {
	if !o.Quantity.IsPositive() {
		return tools.NewArgumentError("quantity", "must be above zero")
	}
	return o.validate()
}

func assessOrder(o order) assessment {
	result := assessment{Errors: []string{}, Warnings: []string{}}
	addMessage := func(list *[]string, format string, values ...any) {
		*list = append(*list, string(o.Symbol)+": "+fmt.Sprintf(format, values...))
	}
	checkLimit := func(label string, amount decimal.Decimal, threshold equityLimit) {
		const above = "%s, %s, is above %d%% of equity"
		switch {
		case amount.GreaterThan(applyPercent(threshold.rejectAbove, o.Equity)):
			addMessage(&result.Errors, above, label, money(amount), threshold.rejectAbove)
		case amount.GreaterThan(applyPercent(threshold.warnAbove, o.Equity)):
			addMessage(&result.Warnings, above, label, money(amount), threshold.warnAbove)
		}
	}

	// Only a quantity computed by pre_trade_gate can be zero.
	if o.Quantity.IsZero() {
		addMessage(&result.Errors, "one share would lose %s at the stop, more than the risk budget", money(o.riskPerShare()))
	}
	loss := o.Quantity.Mul(o.riskPerShare())
	checkLimit("the loss at the stop", loss, stopLossLimit)
	checkLimit("the position's value", o.Quantity.Mul(o.Entry), notionalLimit)
	if o.DailyPnL.IsNegative() {
		checkLimit("the day's loss if stopped out", loss.Sub(o.DailyPnL), dailyLossLimit)
	}
	switch distance := o.riskPerShare().Shift(2); {
	case distance.LessThan(o.Entry.Mul(minStopDistance)):
		addMessage(&result.Warnings, "the stop is less than %s%% from the entry", minStopDistance)
	case distance.GreaterThan(o.Entry.Mul(maxStopDistance)):
		addMessage(&result.Warnings, "the stop is more than %s%% from the entry", maxStopDistance)
	}

	result.Approved = len(result.Errors) == 0
	result.Score = max(0, bestScore-errorPenalty*len(result.Errors)-warningPenalty*len(result.Warnings))
	return result
}
