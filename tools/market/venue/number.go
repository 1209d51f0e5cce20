package venue

import (
	"bytes"
	"errors"
	"time"

	"github.com/shopspring/decimal"
)

// DivisionPrecision is the decimal places of a quotient. A coin may cost a billionth of a dollar, so the library's 16 are too few.
const DivisionPrecision = 40

// Without these limits, arithmetic on 1e999999999 would exhaust memory.
const (
	maxNumberLength = 64
	maxExponent     = 40
)

var errInvalidNumber = errors.New("a number is malformed or out of range")

// number is a JSON number or a string that holds one. Absent, null and "" are not valid, and are not zero.
type number struct{ decimal.NullDecimal }

func (n *number) UnmarshalJSON(text []byte) error {
	if text = bytes.Trim(text, `"`); len(text) == 0 || string(text) == "null" {
		return nil
	}
	if len(text) > maxNumberLength {
		return errInvalidNumber
	}
	value, err := decimal.NewFromString(string(text))
	if err != nil || value.Exponent() < -maxExponent || value.Exponent() > maxExponent {
		return errInvalidNumber
	}
	n.NullDecimal = decimal.NewNullDecimal(value)
	return nil
}

func (n number) isPositive() bool { return n.Valid && n.Decimal.IsPositive() }

func (n number) toTime() time.Time { return time.UnixMilli(n.Decimal.IntPart()) }

func newNumber(value decimal.Decimal) number { return number{decimal.NewNullDecimal(value)} }
