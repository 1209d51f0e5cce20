package venue

import (
	"context"
	"encoding/json"
	"time"

	"github.com/shopspring/decimal"
)

var binanceFaults = map[int]Fault{-1121: NotListed, -1003: RateLimited}

func (c *Client) addBinance(spotURL, futuresURL string) {
	spot := &host{client: c, url: spotURL, unwrap: unwrapBinance}
	spotBooks := newCachedEndpoint(spot.newEndpoint("/api/v3/depth", newRateLimiter(6000, time.Minute), 25), bookCachePolicy, newBook)
	c.Books.add("binance_spot", spotBooks.endpoint, newListingReader(spotBooks, "?limit=500&symbol=", listUnitAndThousandListings))

	futures := &host{client: c, url: futuresURL, unwrap: unwrapBinance}
	weights, statistics := newRateLimiter(2400, time.Minute), newRateLimiter(1000, 5*time.Minute)
	books := newCachedEndpoint(futures.newEndpoint("/fapi/v1/depth", weights, 10), bookCachePolicy, newBook)
	c.Books.add("binance_perp", books.endpoint, newListingReader(books, "?limit=500&symbol=", listUnitAndThousandListings))

	rates := newCachedEndpoint(futures.newEndpoint("/fapi/v1/premiumIndex", weights, 1), statisticsCachePolicy, binanceRate.validate)
	readRate := newListingReader(rates, "?symbol=", listUnitAndThousandListings)
	intervals := newCachedEndpoint(futures.newEndpoint("/fapi/v1/fundingInfo", newRateLimiter(500, 5*time.Minute), 1), statisticsCachePolicy, indexBinanceIntervals)
	c.Funding.add("binance_perp", rates.endpoint, func(ctx context.Context, symbol Symbol) (funding timestamped[Funding], err error) {
		rate, err := readRate(ctx, symbol)
		if err != nil {
			return funding, err
		}
		adjusted, err := intervals.read(ctx, "")
		if err != nil {
			return funding, err
		}
		hours, listed := adjusted.value[rate.value.Symbol]
		if !listed {
			hours = newNumber(decimal.NewFromInt(8))
		}
		funding.at = rate.at
		funding.value, err = newFunding(rate.value.LastFundingRate, hours)
		return funding, err
	})

	interest := newCachedEndpoint(futures.newEndpoint("/futures/data/openInterestHist", statistics, 1), statisticsCachePolicy,
		convertSeries(func(row binanceSample) sample { return sample{row.Timestamp, row.SumOpenInterest} }, newOpenInterest))
	c.OpenInterest.add("binance_perp", interest.endpoint, c.requireFreshSample(newListingReader(interest, "?period=15m&limit=100&symbol=", listUnitAndThousandListings)))

	ratios := newCachedEndpoint(futures.newEndpoint("/futures/data/globalLongShortAccountRatio", statistics, 1), statisticsCachePolicy,
		convertSeries(func(row binanceSample) sample { return sample{row.Timestamp, row.LongShortRatio} }, newRatio))
	c.Ratios.add("binance_perp", ratios.endpoint, c.requireFreshSample(newListingReader(ratios, "?period=5m&limit=2&symbol=", listUnitAndThousandListings)))
}

// Binance has no envelope. A body with a code is an error, even if the code is zero.
func unwrapBinance(body []byte) ([]byte, error) {
	var errorBody struct{ Code *int }
	if !json.Valid(body) {
		return nil, Unreachable.wrapDetail("the body is not JSON")
	}
	if json.Unmarshal(body, &errorBody) == nil && errorBody.Code != nil {
		return nil, convertErrorCode(binanceFaults, *errorBody.Code)
	}
	return body, nil
}

type binanceSample struct{ Timestamp, SumOpenInterest, LongShortRatio number }

type binanceRate struct {
	Symbol                           string
	LastFundingRate, NextFundingTime number
}

func (r binanceRate) scaleToCoins(decimal.Decimal) binanceRate { return r }

func (r binanceRate) validate() (binanceRate, error) {
	if r.Symbol == "" || !r.NextFundingTime.isPositive() {
		return r, Unusable.wrapDetail("the contract has no next funding time")
	}
	return r, nil
}

type binanceInterval struct {
	Symbol               string
	FundingIntervalHours number
}

func indexBinanceIntervals(list []binanceInterval) (map[string]number, error) {
	hours := make(map[string]number, len(list))
	for _, item := range list {
		hours[item.Symbol] = item.FundingIntervalHours
	}
	return hours, nil
}
