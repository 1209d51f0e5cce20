package venue

import (
	"context"
	"encoding/json"
	"net/url"
	"time"

	"github.com/shopspring/decimal"
)

var okxFaults = map[string]Fault{"51001": NotListed, "50011": RateLimited, "50001": Unreachable, "50013": Unreachable, "50026": Unreachable}

const (
	okxSpot = "-USDT"
	okxSwap = "-USDT-SWAP"
)

func (c *Client) addOKX(url string) {
	okx := &host{client: c, url: url, unwrap: unwrapOKX}
	// Each path has a limit of its own, per two seconds.
	path := func(path string, limit int) *endpoint {
		return okx.newEndpoint(path, newRateLimiter(limit, 2*time.Second), 1)
	}

	books := newCachedEndpoint(path("/api/v5/market/books-full", 10), bookCachePolicy, convertFirstItem(newBook))
	c.Books.add("okx_spot", books.endpoint, newInstrumentReader(books, "?sz=2000&instId=", okxSpot))

	contracts := newCachedEndpoint(path("/api/v5/public/instruments", 20), contractCachePolicy, convertFirstItem(okxInstrument.parseContractSize))
	readContract, readBook := newInstrumentReader(contracts, "?instType=SWAP&instId=", okxSwap), newInstrumentReader(books, "?sz=2000&instId=", okxSwap)
	c.Books.add("okx_perp", books.endpoint, func(ctx context.Context, symbol Symbol) (timestamped[Book], error) {
		contract, err := readContract(ctx, symbol)
		if err != nil {
			return timestamped[Book]{}, err
		}
		book, err := readBook(ctx, symbol)
		book.value.Contract = contract.value
		return book, err
	})

	rates := newCachedEndpoint(path("/api/v5/public/funding-rate", 10), statisticsCachePolicy, convertFirstItem(okxRate.toFunding))
	c.Funding.add("okx_perp", rates.endpoint, newInstrumentReader(rates, "?instId=", okxSwap))

	// A row is the time, then the open interest in contracts, in coins and in dollars.
	interest := newCachedEndpoint(path("/api/v5/rubik/stat/contracts/open-interest-history", 10), statisticsCachePolicy,
		convertSeries(func(row [3]number) sample { return sample{row[0], row[2]} }, newOpenInterest))
	c.OpenInterest.add("okx_perp", interest.endpoint, c.requireFreshSample(newInstrumentReader(interest, "?period=15m&limit=100&instId=", okxSwap)))

	ratios := newCachedEndpoint(path("/api/v5/rubik/stat/contracts/long-short-account-ratio-contract", 5), statisticsCachePolicy,
		convertSeries(func(row [2]number) sample { return sample{row[0], row[1]} }, newRatio))
	c.Ratios.add("okx_perp", ratios.endpoint, c.requireFreshSample(newInstrumentReader(ratios, "?period=5m&limit=2&instId=", okxSwap)))
}

// newInstrumentReader returns a reader for an endpoint whose query ends in "instId=".
func newInstrumentReader[T any](f *cachedEndpoint[T], query, suffix string) func(context.Context, Symbol) (timestamped[T], error) {
	return func(ctx context.Context, symbol Symbol) (timestamped[T], error) {
		return f.read(ctx, query+url.QueryEscape(string(symbol)+suffix))
	}
}

func unwrapOKX(body []byte) ([]byte, error) {
	var envelope struct {
		Code json.Number
		Data json.RawMessage
	}
	switch err := json.Unmarshal(body, &envelope); {
	case err != nil || envelope.Code == "":
		return nil, Unreachable.wrapDetail("the body is not OKX's envelope")
	case envelope.Code != "0":
		return nil, convertErrorCode(okxFaults, string(envelope.Code))
	}
	return envelope.Data, nil
}

type okxInstrument struct{ CtVal number }

func (i okxInstrument) parseContractSize() (decimal.Decimal, error) {
	if !i.CtVal.isPositive() {
		return decimal.Zero, Unusable.wrapDetail("the contract has no size")
	}
	return i.CtVal.Decimal, nil
}

// FundingTime is the next settlement, and NextFundingTime is the one after it.
type okxRate struct{ FundingRate, FundingTime, NextFundingTime number }

func (r okxRate) toFunding() (Funding, error) {
	var hours number
	if r.FundingTime.isPositive() && r.NextFundingTime.isPositive() {
		hours = newNumber(r.NextFundingTime.Decimal.Sub(r.FundingTime.Decimal).Div(decimal.NewFromInt(time.Hour.Milliseconds())))
	}
	return newFunding(r.FundingRate, hours)
}
