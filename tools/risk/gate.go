package risk

import (
	"context"
	"encoding/json"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools"
)

// NewGateTool defines pre_trade_gate.
func NewGateTool() tools.Definition {
	return tools.Definition{
		Name: "pre_trade_gate",
		Description: "Size a trade and check that size against risk limits in one call, for a go or no-go before you send an order. " +
			"Given past results in r_multiples, it also reports the strategy's health, which never blocks the trade. Uses no market data.",
		Price: 10_000,
		InputSchema: buildObjectSchema(`"symbol",`+tradeRequired,
			tradeProperties+","+tradeContextProperties+","+riskPercentProperty+`,"r_multiples":`+buildRMultiplesSchema(0)),
		ExampleInput: json.RawMessage(`{"symbol":"AAPL","direction":"long","entry_price":"185.50","stop_price":"180.00","equity":"100000"}`),
		ExampleOutput: json.RawMessage(`{"gate_passed":true,
			"sizing":{"shares":363,"risk_amount":"2000.00","risk_percent":"0.02","notional":"67336.50","one_r_dollars":"1996.50","direction":"long"},
			"risk":{"approved":true,"score":100,"errors":[],"warnings":[]},"system_health":null}`),
		Prepare: tools.NewTypedPrepare(prepareGate, runGate),
	}
}

type gateRequest struct {
	sizingRequest
	tradeContext
	History rMultiples `json:"r_multiples"`
}

type gateDecision struct {
	Passed bool          `json:"gate_passed"`
	Sizing position      `json:"sizing"`
	Risk   assessment    `json:"risk"`
	Health *systemHealth `json:"system_health"`
}

type healthStatus string

const (
	healthy  healthStatus = "healthy"
	unproven healthStatus = "unproven"
	losing   healthStatus = "losing"
)

type systemHealth struct {
	Status healthStatus `json:"status"`
	edgeEstimate
}

func prepareGate(g *gateRequest) error {
	if err := prepareSizing(&g.sizingRequest); err != nil {
		return err
	}
	return g.History.validate()
}

func runGate(ctx context.Context, g gateRequest) (gateDecision, error) {
	sized, err := sizePosition(ctx, g.sizingRequest)
	if err != nil {
		return gateDecision{}, err
	}
	risk := assessOrder(order{g.trade, g.tradeContext, decimal.NewFromBigInt(sized.Shares, 0)})
	return gateDecision{Passed: risk.Approved, Sizing: sized, Risk: risk, Health: classifyHealth(g.History)}, nil
}

func classifyHealth(history rMultiples) *systemHealth {
	if len(history) < minTradeCount {
		return nil
	}
	health := &systemHealth{unproven, estimateEdge(history, defaultConfidence)}
	switch {
	case health.AboveZero:
		health.Status = healthy
	case health.MeanR.Estimate.round() < 0:
		health.Status = losing
	}
	return health
}
