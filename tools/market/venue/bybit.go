package venue

import (
	"encoding/json"
	"strings"
	"time"
)

const bybitBadParameter = 10001

var (
	bybitFaults = map[int]Fault{10006: RateLimited, 10009: Blocked, 10016: Unreachable}
	// These perpetuals do not use the usual prefix of 1000.
	bybitIrregularListings = map[Symbol]listing{
		"SHIB":   {"SHIB1000", 1000},
		"SATS":   {"10000SATS", 10_000},
		"CHEEMS": {"1000000CHEEMS", 1_000_000},
	}
)

func listBybitPerpetuals(symbol Symbol) []listing {
	if irregular, found := bybitIrregularListings[symbol]; found {
		return []listing{irregular}
	}
	return listUnitAndThousandListings(symbol)
}

type bybitBook struct{ B, A [][2]number }

type bybitRow struct{ FundingRate, FundingIntervalHour, Timestamp, OpenInterest, BuyRatio, SellRatio number }

type bybitList struct{ List []bybitRow }

func (c *Client) addBybit(url string) {
	bybit := &host{client: c, url: url, unwrap: unwrapBybit}
	requests := newRateLimiter(600, 5*time.Second)

	books := newCachedEndpoint(bybit.newEndpoint("/v5/market/orderbook", requests, 1), bookCachePolicy,
		func(wire bybitBook) (Book, error) { return newBook(wireBook{Bids: wire.B, Asks: wire.A}) })
	c.Books.add("bybit_spot", books.endpoint, newListingReader(books, "?category=spot&limit=200&symbol=", listUnitListing))
	c.Books.add("bybit_perp", books.endpoint, newListingReader(books, "?category=linear&limit=500&symbol=", listBybitPerpetuals))

	tickers := newCachedEndpoint(bybit.newEndpoint("/v5/market/tickers", requests, 1), statisticsCachePolicy,
		convertBybitList(convertFirstItem(func(row bybitRow) (Funding, error) { return newFunding(row.FundingRate, row.FundingIntervalHour) })))
	c.Funding.add("bybit_perp", tickers.endpoint, newListingReader(tickers, "?category=linear&symbol=", listBybitPerpetuals))

	interest := newCachedEndpoint(bybit.newEndpoint("/v5/market/open-interest", requests, 1), statisticsCachePolicy,
		convertBybitList(convertSeries(func(row bybitRow) sample { return sample{row.Timestamp, row.OpenInterest} }, newOpenInterest)))
	c.OpenInterest.add("bybit_perp", interest.endpoint,
		c.requireFreshSample(newListingReader(interest, "?category=linear&intervalTime=15min&limit=100&symbol=", listBybitPerpetuals)))

	ratios := newCachedEndpoint(bybit.newEndpoint("/v5/market/account-ratio", requests, 1), statisticsCachePolicy, convertBybitList(convertSeries(bybitRow.toRatioSample, newRatio)))
	c.Ratios.add("bybit_perp", ratios.endpoint, c.requireFreshSample(newListingReader(ratios, "?category=linear&period=5min&limit=2&symbol=", listBybitPerpetuals)))
}

func convertBybitList[T any](convert func([]bybitRow) (T, error)) func(bybitList) (T, error) {
	return func(wire bybitList) (T, error) { return convert(wire.List) }
}

func (r bybitRow) toRatioSample() sample {
	if !r.SellRatio.isPositive() {
		return sample{timestamp: r.Timestamp}
	}
	return sample{r.Timestamp, newNumber(r.BuyRatio.Decimal.DivRound(r.SellRatio.Decimal, DivisionPrecision))}
}

func unwrapBybit(body []byte) ([]byte, error) {
	var envelope struct {
		RetCode *int
		RetMsg  string
		Result  json.RawMessage
	}
	switch err := json.Unmarshal(body, &envelope); {
	case err != nil || envelope.RetCode == nil:
		return nil, Unreachable.wrapDetail("the body is not Bybit's envelope")
	case *envelope.RetCode == bybitBadParameter && strings.Contains(strings.ToLower(envelope.RetMsg), "symbol"):
		return nil, NotListed
	case *envelope.RetCode != 0:
		return nil, convertErrorCode(bybitFaults, *envelope.RetCode)
	}
	return envelope.Result, nil
}
