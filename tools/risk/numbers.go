package risk

import (
	"math"
	"strconv"

	"github.com/shopspring/decimal"
)

// money is encoded exactly, with at least two decimal places. Rounding to cents would lose
// the amounts of a token priced below one cent.
type money decimal.Decimal

func (m money) String() string {
	value := decimal.Decimal(m)
	if value.Shift(2).IsInteger() {
		return value.StringFixed(2)
	}
	return value.String()
}

func (m money) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// statistic is a finite, non-monetary number. It is encoded to six decimal places,
// which removes the low bits that differ between processors.
type statistic float64

func (s statistic) round() float64 {
	value := float64(s)
	if value != math.Trunc(value) {
		value = math.Round(value*1e6) / 1e6
	}
	// Adding zero turns -0 into 0.
	return value + 0
}

func (s statistic) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, s.round(), 'f', -1, 64), nil
}

func applyPercent(percent int64, whole decimal.Decimal) decimal.Decimal {
	return whole.Mul(decimal.New(percent, -2))
}
