package venue

import (
	"slices"

	"github.com/shopspring/decimal"
)

// Book is an order book against USDT. Each side has at least one level, with the best first.
type Book struct {
	Bids, Asks []PriceLevel
	// Lot is how many coins a price buys, such as 1000 for 1000PEPEUSDT.
	Lot decimal.Decimal
	// Contract is how many lots one unit of size is.
	Contract decimal.Decimal
}

// PriceLevel is one price level, in the venue's own units.
type PriceLevel struct{ Price, Size decimal.Decimal }

func (b Book) scaleToCoins(lot decimal.Decimal) Book {
	b.Lot = lot
	return b
}

// wireBook is the JSON format of Binance and OKX. A row starts with its price and size.
type wireBook struct{ Bids, Asks [][2]number }

func newBook(wire wireBook) (Book, error) {
	bids, asks := parseLevels(wire.Bids, -1), parseLevels(wire.Asks, 1)
	switch {
	case len(bids) == 0 || len(asks) == 0:
		return Book{}, Unusable.wrapDetail("a side of the book is empty or malformed")
	case bids[0].Price.GreaterThan(asks[0].Price):
		return Book{}, Unusable.wrapDetail("the book is crossed")
	}
	one := decimal.NewFromInt(1)
	return Book{Bids: bids, Asks: asks, Lot: one, Contract: one}, nil
}

func parseLevels(rows [][2]number, order int) []PriceLevel {
	side := make([]PriceLevel, 0, len(rows))
	for _, row := range rows {
		price, size := row[0], row[1]
		if !price.isPositive() || !size.Valid || size.Decimal.IsNegative() {
			return nil
		}
		if size.isPositive() {
			side = append(side, PriceLevel{price.Decimal, size.Decimal})
		}
	}
	slices.SortFunc(side, func(a, b PriceLevel) int { return order * a.Price.Cmp(b.Price) })
	return side
}
