package market

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/market/venue"
)

// NewFundingRatesTool defines funding_rates.
func NewFundingRatesTool(client *venue.Client) tools.Definition {
	return tools.Definition{
		Name: "funding_rates",
		Description: "Get the cost of holding a crypto perpetual: the live funding rates of Binance, Bybit and OKX, each converted to 8 hours, " +
			"with their median, its yearly equivalent and whether your side pays too much.",
		Price:        factorToolPrice,
		InputSchema:  buildObjectSchema(`"symbol"`, symbolProperty, sideProperty),
		ExampleInput: json.RawMessage(`{"symbol":"ETH","side":"long"}`),
		ExampleOutput: buildExampleOutput(`"symbol":"EXAMPLE","side":"long","level":"ok","reason":"…","median_funding_pct":0.02,"annualized_pct":21.9,
			"rates":[{"venue":"okx_perp","rate_pct":0.01,"interval_hours":4,"rate_8h_pct":0.02}],
			"sources":[{"venue":"okx_perp","data":"funding","age_seconds":1}]`),
		Ready: requireAnyReady(client.Funding.Ready),
		Prepare: tools.NewTypedPrepare((*position).prepare, func(ctx context.Context, p position) (fundingReport, error) {
			report := measureCarry(ctx, client, p)
			return report, report.Sources.checkAnyUsable("a perpetual of " + string(p.Symbol))
		}),
	}
}

const ratePrecision = 6

var (
	fundingLimits  = newThresholds("0.05", "0.1")
	periodHours    = decimal.NewFromInt(8)
	periodsPerYear = decimal.NewFromInt(1095)
)

type carry struct {
	assessment
	Median     optionalNumber `json:"median_funding_pct"`
	Annualized optionalNumber `json:"annualized_pct"`
}

type fundingReport struct {
	position
	carry
	Rates   []fundingRate `json:"rates"`
	Sources sources       `json:"sources"`
}

type fundingRate struct {
	Venue     string         `json:"venue"`
	Rate      optionalNumber `json:"rate_pct"`
	Hours     optionalNumber `json:"interval_hours"`
	PerPeriod optionalNumber `json:"rate_8h_pct"`
}

func measureCarry(ctx context.Context, client *venue.Client, p position) fundingReport {
	readings, from := partitionResults("funding", client.Funding.Query(ctx, p.Symbol))
	report := fundingReport{position: p, Sources: from}
	if len(readings) == 0 {
		report.assessment = assessment{levelUnknown, "No funding rate could be read."}
		return report
	}
	var rates []decimal.Decimal
	for _, reading := range readings {
		percent, hours := reading.Value.Rate.Shift(2), reading.Value.Hours
		perPeriod := percent.Mul(periodHours).DivRound(hours, venue.DivisionPrecision)
		rates = append(rates, perPeriod)
		report.Rates = append(report.Rates, fundingRate{reading.Venue, roundNumber(percent, ratePrecision), roundNumber(hours, 2), roundNumber(perPeriod, ratePrecision)})
	}
	rate := computeMedian(rates)
	report.Median, report.Annualized = roundNumber(rate, ratePrecision), roundNumber(rate.Mul(periodsPerYear), 1)

	paid, verb := rate, "pays"
	if p.Side == short {
		paid = rate.Neg()
	}
	if paid.IsNegative() {
		verb = "receives"
	}
	report.assessment = assessment{fundingLimits.classify(paid), fmt.Sprintf("A %s position %s %s%% every 8 hours.", p.Side, verb, paid.Abs().Round(ratePrecision))}
	return report
}
