package venue

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

// Symbol is a coin's upper-case ticker, such as ETH.
type Symbol string

var lotTickerPattern = regexp.MustCompile(`^(?:1000000|10000|1000)([A-Z].*)$|^(SHIB)1000$`)

// ParseSymbol returns the coin of a ticker, which may be in a venue's format such as 1000PEPEUSDT.
func ParseSymbol(text string) Symbol {
	text = strings.ToUpper(text)
	if coin := strings.TrimSuffix(text, "USDT"); coin != "" {
		text = coin
	}
	return Symbol(lotTickerPattern.ReplaceAllString(text, "$1$2"))
}

// listing is a name under which Binance or Bybit may list a coin, and the number of coins per lot.
type listing struct {
	name string
	lot  int64
}

func listUnitListing(symbol Symbol) []listing { return []listing{{string(symbol), 1}} }

func listUnitAndThousandListings(symbol Symbol) []listing {
	return append(listUnitListing(symbol), listing{"1000" + string(symbol), 1000})
}

// lotScalable is a value whose prices and amounts can be converted from lots to coins.
type lotScalable[T any] interface{ scaleToCoins(lot decimal.Decimal) T }

// newListingReader returns a reader that tries each of a coin's names until one is listed. query must end in "symbol=".
func newListingReader[T lotScalable[T]](f *cachedEndpoint[T], query string, names func(Symbol) []listing) func(context.Context, Symbol) (timestamped[T], error) {
	return func(ctx context.Context, symbol Symbol) (timestamped[T], error) {
		for _, listed := range names(symbol) {
			reading, err := f.read(ctx, query+url.QueryEscape(listed.name+"USDT"))
			if err == nil {
				reading.value = reading.value.scaleToCoins(decimal.NewFromInt(listed.lot))
			}
			if !errors.Is(err, NotListed) {
				return reading, err
			}
		}
		return timestamped[T]{}, NotListed
	}
}
