package market

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/market/venue"
)

// NewOrderbookDepthTool defines orderbook_depth.
func NewOrderbookDepthTool(client *venue.Client) tools.Definition {
	return tools.Definition{
		Name: "orderbook_depth",
		Description: "Estimate the slippage of a crypto market order of a given dollar size, by walking the live spot and perpetual " +
			"order books of Binance, Bybit and OKX. Returns each book's fill and names the cheapest.",
		Price:        factorToolPrice,
		InputSchema:  buildObjectSchema(`"symbol"`, symbolProperty, sideProperty, sizeProperty),
		ExampleInput: json.RawMessage(`{"symbol":"ETH","side":"long","size_usd":50000}`),
		ExampleOutput: buildExampleOutput(`"symbol":"EXAMPLE","side":"long","size_usd":50000,"level":"ok","reason":"…","slippage_pct":0.01,"bucket_usd":50000,
			"books":[{"venue":"okx_spot","mid_price":100,"average_price":100.01,"slippage_pct":0.01,"filled_usd":50000}],
			"sources":[{"venue":"okx_spot","data":"order_book","age_seconds":1}]`),
		Ready: requireAnyReady(client.Books.Ready),
		Prepare: tools.NewTypedPrepare((*order).prepare, func(ctx context.Context, o order) (depthReport, error) {
			report := measureLiquidity(ctx, client, o)
			return report, report.Sources.checkAnyUsable(string(o.Symbol))
		}),
	}
}

var slippageLimits = newThresholds("0.1", "0.5")

type liquidity struct {
	assessment
	Slippage optionalNumber `json:"slippage_pct"`
	Bucket   dollars        `json:"bucket_usd"`
}

type depthReport struct {
	order
	liquidity
	Books   []fill  `json:"books"`
	Sources sources `json:"sources"`
}

// fill is the simulated execution of an order in one book. Average and Slippage are nil if the book is too shallow.
type fill struct {
	Venue    string         `json:"venue"`
	Mid      optionalNumber `json:"mid_price"`
	Average  optionalNumber `json:"average_price"`
	Slippage optionalNumber `json:"slippage_pct"`
	Filled   optionalNumber `json:"filled_usd"`
	slippage decimal.Decimal
}

func measureLiquidity(ctx context.Context, client *venue.Client, o order) depthReport {
	books, from := partitionResults("order_book", client.Books.Query(ctx, o.Symbol))
	report := depthReport{order: o, liquidity: liquidity{Bucket: o.Size}, Sources: from}
	var best *fill
	for _, book := range books {
		filled := simulateFill(book.Value, o)
		filled.Venue = book.Venue
		if filled.Slippage != nil && (best == nil || filled.slippage.LessThan(best.slippage)) {
			best = &filled
		}
		report.Books = append(report.Books, filled)
	}
	switch {
	case len(books) == 0:
		report.assessment = assessment{levelUnknown, "No order book could be read."}
	case best == nil:
		report.assessment = assessment{levelAvoid, fmt.Sprintf("No order book that was read can fill $%s.", o.Size)}
	default:
		report.Slippage = best.Slippage
		report.assessment = assessment{slippageLimits.classify(best.slippage),
			fmt.Sprintf("$%s fills %s%% from the mid price on %s, the cheapest book read.", o.Size, *best.Slippage, best.Venue)}
	}
	return report
}

// simulateFill measures slippage from the mid price, so that it includes the spread even for a small order.
func simulateFill(book venue.Book, o order) fill {
	const pricePrecision = 14
	levels := book.Asks
	if o.Side == short {
		levels = book.Bids
	}
	mid := computeMidpoint(book.Bids[0].Price, book.Asks[0].Price)
	result := fill{Mid: roundNumber(mid.DivRound(book.Lot, venue.DivisionPrecision), pricePrecision)}

	remainingUSD, lots := o.Size.Decimal, decimal.Zero
	for _, priceLevel := range levels {
		size := priceLevel.Size.Mul(book.Contract)
		if value := size.Mul(priceLevel.Price); value.LessThan(remainingUSD) {
			remainingUSD, lots = remainingUSD.Sub(value), lots.Add(size)
			continue
		}
		// This is size ÷ (lots + left ÷ price) with one division, by a divisor that cannot round to zero.
		average := o.Size.Mul(priceLevel.Price).DivRound(lots.Mul(priceLevel.Price).Add(remainingUSD), venue.DivisionPrecision)
		result.slippage = computePercentChange(mid, average).Abs()
		result.Average, result.Slippage = roundNumber(average.DivRound(book.Lot, venue.DivisionPrecision), pricePrecision), roundNumber(result.slippage, 4)
		remainingUSD = decimal.Zero
		break
	}
	result.Filled = roundNumber(o.Size.Sub(remainingUSD), 2)
	return result
}
