package market

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/market/venue"
)

// NewOpenInterestTool defines open_interest.
func NewOpenInterestTool(client *venue.Client) tools.Definition {
	return tools.Definition{
		Name: "open_interest",
		Description: "Tell whether a crypto perpetual trade is crowded: the 24-hour change in open interest and the long/short " +
			"account ratio on Binance, Bybit and OKX, with their medians.",
		Price:        factorToolPrice,
		InputSchema:  buildObjectSchema(`"symbol"`, symbolProperty, sideProperty),
		ExampleInput: json.RawMessage(`{"symbol":"ETH","side":"long"}`),
		ExampleOutput: buildExampleOutput(`"symbol":"EXAMPLE","side":"long","level":"ok","reason":"…","long_short_ratio":1,"oi_change_24h_pct":10,
			"open_interest":[{"venue":"okx_perp","coins":1100,"change_24h_pct":10}],"ratios":[{"venue":"okx_perp","long_short_ratio":1}],
			"sources":[{"venue":"okx_perp","data":"open_interest","age_seconds":300},{"venue":"okx_perp","data":"long_short_ratio","age_seconds":60}]`),
		Ready: requireAnyReady(client.OpenInterest.Ready, client.Ratios.Ready),
		Prepare: tools.NewTypedPrepare((*position).prepare, func(ctx context.Context, p position) (crowdingReport, error) {
			report := measureCrowding(ctx, client, p)
			return report, report.Sources.checkAnyUsable("a perpetual of " + string(p.Symbol))
		}),
	}
}

var (
	crowdedLongRatio   = decimal.RequireFromString("2.5")
	crowdedShortRatio  = decimal.RequireFromString("0.5")
	largeChangePercent = decimal.NewFromInt(20)
)

type crowding struct {
	assessment
	Ratio  optionalNumber `json:"long_short_ratio"`
	Change optionalNumber `json:"oi_change_24h_pct"`
}

type crowdingReport struct {
	position
	crowding
	Interest []venueInterest `json:"open_interest"`
	Ratios   []venueRatio    `json:"ratios"`
	Sources  sources         `json:"sources"`
}

type venueInterest struct {
	Venue  string         `json:"venue"`
	Coins  optionalNumber `json:"coins"`
	Change optionalNumber `json:"change_24h_pct"`
}

type venueRatio struct {
	Venue string         `json:"venue"`
	Ratio optionalNumber `json:"long_short_ratio"`
}

func measureCrowding(ctx context.Context, client *venue.Client, p position) crowdingReport {
	var ratioResults []venue.Result[venue.Ratio]
	var requests sync.WaitGroup
	requests.Go(func() { ratioResults = client.Ratios.Query(ctx, p.Symbol) })
	interest, interestSources := partitionResults("open_interest", client.OpenInterest.Query(ctx, p.Symbol))
	requests.Wait()
	ratios, ratioSources := partitionResults("long_short_ratio", ratioResults)

	report := crowdingReport{position: p, Interest: []venueInterest{}, Ratios: []venueRatio{}, Sources: append(interestSources, ratioSources...)}
	isCrowded, ratioReason := report.addRatios(ratios)
	hasLargeChange, interestReason := report.addInterest(interest)
	report.Reason = ratioReason + " " + interestReason
	switch {
	case isCrowded && hasLargeChange:
		report.Level = levelAvoid
	case isCrowded || hasLargeChange:
		report.Level = levelCaution
	case len(ratios) == 0 || len(interest) == 0:
		report.Level = levelUnknown
	default:
		report.Level = levelOK
	}
	return report
}

func (r *crowdingReport) addRatios(readings []venue.Result[venue.Ratio]) (isCrowded bool, reason string) {
	if len(readings) == 0 {
		return false, "No long/short ratio could be read."
	}
	var ratios []decimal.Decimal
	for _, reading := range readings {
		ratios = append(ratios, reading.Value.LongShort)
		r.Ratios = append(r.Ratios, venueRatio{reading.Venue, roundNumber(reading.Value.LongShort, 4)})
	}
	ratio := computeMedian(ratios)
	r.Ratio = roundNumber(ratio, 4)
	if r.Side == long && ratio.GreaterThan(crowdedLongRatio) || r.Side == short && ratio.LessThan(crowdedShortRatio) {
		return true, fmt.Sprintf("The %s side is crowded, at a long/short ratio of %s.", r.Side, *r.Ratio)
	}
	return false, fmt.Sprintf("The long/short ratio is %s.", *r.Ratio)
}

func (r *crowdingReport) addInterest(readings []venue.Result[venue.OpenInterest]) (hasLargeChange bool, reason string) {
	if len(readings) == 0 {
		return false, "No open interest could be read."
	}
	var changes []decimal.Decimal
	for _, reading := range readings {
		change := computePercentChange(reading.Value.DayBefore, reading.Value.Latest)
		changes = append(changes, change)
		r.Interest = append(r.Interest, venueInterest{reading.Venue, roundNumber(reading.Value.Latest, 4), roundNumber(change, 2)})
	}
	change := computeMedian(changes)
	r.Change = roundNumber(change, 2)
	return change.Abs().GreaterThan(largeChangePercent), fmt.Sprintf("Open interest moved %s%% in 24 hours.", *r.Change)
}
