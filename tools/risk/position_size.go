package risk

import (
	"context"
	"encoding/json"
	"math/big"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools"
)

// NewPositionSizeTool defines calculate_position_size.
func NewPositionSizeTool() tools.Definition {
	return tools.Definition{
		Name: "calculate_position_size",
		Description: "Calculate how many whole shares to trade so that being stopped out loses at most a fixed fraction of the account. " +
			"Returns the share count, the position's value and the loss at the stop.",
		Price:         3_000,
		InputSchema:   buildObjectSchema(tradeRequired, tradeProperties+","+riskPercentProperty),
		ExampleInput:  json.RawMessage(`{"equity":"100000","entry_price":"185.50","stop_price":"180.00","direction":"long"}`),
		ExampleOutput: json.RawMessage(`{"shares":363,"risk_amount":"2000.00","risk_percent":"0.02","notional":"67336.50","one_r_dollars":"1996.50","direction":"long"}`),
		Prepare:       tools.NewTypedPrepare(prepareSizing, sizePosition),
	}
}

var (
	defaultRisk         = decimal.New(2, -2)
	riskPercentProperty = `"risk_percent": ` + buildDecimalSchema("Fraction of equity to risk, above 0 and at most 1. The default, 0.02, is 2%")
)

type sizingRequest struct {
	trade
	Risk *decimal.Decimal `json:"risk_percent"`
}

type position struct {
	Shares     *big.Int        `json:"shares"`
	RiskAmount money           `json:"risk_amount"`
	Risk       decimal.Decimal `json:"risk_percent"`
	Notional   money           `json:"notional"`
	OneR       money           `json:"one_r_dollars"`
	Direction  direction       `json:"direction"`
}

func prepareSizing(s *sizingRequest) error {
	if s.Risk == nil {
		s.Risk = &defaultRisk
	}
	if err := validateRiskFraction("risk_percent", *s.Risk); err != nil {
		return err
	}
	return s.validate()
}

func sizePosition(_ context.Context, s sizingRequest) (position, error) {
	budget := s.Equity.Mul(*s.Risk)
	// Div rounds at 16 places, which could round up to a share that the budget does not cover.
	shares, _ := budget.QuoRem(s.riskPerShare(), 0)
	return position{
		Shares:     shares.BigInt(),
		RiskAmount: money(budget),
		Risk:       *s.Risk,
		Notional:   money(shares.Mul(s.Entry)),
		OneR:       money(shares.Mul(s.riskPerShare())),
		Direction:  s.Direction,
	}, nil
}
