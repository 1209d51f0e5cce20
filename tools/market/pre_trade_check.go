package market

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/market/venue"
)

// NewPreTradeCheckTool defines pre_trade_check.
func NewPreTradeCheckTool(client *venue.Client) tools.Definition {
	return tools.Definition{
		Name: "pre_trade_check",
		Description: "Check a crypto trade before placing it. Returns one verdict (ok, caution or avoid) from four live factors: " +
			"slippage at your size, funding cost, crowding and the token contract's security.",
		Price:        10_000,
		InputSchema:  buildObjectSchema(`"symbol"`, symbolProperty, sideProperty, sizeProperty, buildContractProperties()),
		ExampleInput: json.RawMessage(`{"symbol":"ETH","side":"long","size_usd":50000}`),
		ExampleOutput: buildExampleOutput(`"symbol":"EXAMPLE","side":"long","size_usd":50000,"verdict":"caution","factors":{
			"liquidity":{"level":"ok","reason":"…","slippage_pct":0.01,"bucket_usd":50000},
			"carry":{"level":"ok","reason":"…","median_funding_pct":0.02,"annualized_pct":21.9},
			"crowding":{"level":"ok","reason":"…","long_short_ratio":1,"oi_change_24h_pct":10},
			"security":{"level":"unknown","reason":"…"}},
			"sources":[{"venue":"okx_spot","data":"order_book","age_seconds":1},{"venue":"bybit_spot","data":"order_book","error":"too slow"}]`),
		Ready:   requireAnyReady(client.Books.Ready, client.Funding.Ready, client.OpenInterest.Ready, client.Ratios.Ready),
		Prepare: tools.NewTypedPrepare((*trade).prepare, func(ctx context.Context, t trade) (checkReport, error) { return runPreTradeCheck(ctx, client, t) }),
	}
}

type trade struct {
	order
	contract
}

func (t *trade) prepare() error {
	if err := t.order.prepare(); err != nil {
		return err
	}
	return t.resolve(t.Symbol)
}

type checkReport struct {
	order
	Verdict level   `json:"verdict"`
	Factors factors `json:"factors"`
	Sources sources `json:"sources"`
}

type factors struct {
	Liquidity liquidity `json:"liquidity"`
	Carry     carry     `json:"carry"`
	Crowding  crowding  `json:"crowding"`
	Security  security  `json:"security"`
}

func runPreTradeCheck(ctx context.Context, client *venue.Client, t trade) (checkReport, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	securityResult := runAsync(func() securityReport { return measureSecurity(ctx, client, t.Symbol, t.contract) })
	funding := runAsync(func() fundingReport { return measureCarry(ctx, client, t.position) })
	positions := runAsync(func() crowdingReport { return measureCrowding(ctx, client, t.position) })
	depth, rates, crowd := measureLiquidity(ctx, client, t.order), <-funding, <-positions

	from := slices.Concat(depth.Sources, rates.Sources, crowd.Sources)
	if err := from.checkAnyUsable(string(t.Symbol)); err != nil {
		return checkReport{}, err
	}
	// GoPlus has no fallback provider, so it gets twice the grace period of an exchange.
	defer time.AfterFunc(2*client.GracePeriod, cancel).Stop()
	scan := <-securityResult
	return checkReport{
		order:   t.order,
		Verdict: combineLevels(depth.Level, rates.Level, crowd.Level, scan.Level),
		Factors: factors{depth.liquidity, rates.carry, crowd.crowding, scan.security},
		Sources: append(from, scan.Sources...),
	}, nil
}

func runAsync[T any](measure func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- measure() }()
	return result
}
