package config

import (
	"github.com/tollgate/tollgate/tools/market/venue"
	"github.com/tollgate/tollgate/tools/yamldoc"
)

// readMarketData returns the client that all market tools share. n is the market_data setting, or nil.
func readMarketData(n *yamldoc.Node) (*venue.Client, error) {
	urls := venue.DefaultURLs()
	var err error
	if n != nil {
		err = mappingReader{
			"binance_spot":    bindScalar(&urls.BinanceSpot, parsePublicURL),
			"binance_futures": bindScalar(&urls.BinanceFutures, parsePublicURL),
			"bybit":           bindScalar(&urls.Bybit, parsePublicURL),
			"okx":             bindScalar(&urls.OKX, parsePublicURL),
			"goplus":          bindScalar(&urls.GoPlus, parsePublicURL),
		}.read(n)
	}
	return venue.New(urls), err
}
