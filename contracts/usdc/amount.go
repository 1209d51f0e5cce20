// Package usdc defines the token's types: amounts, networks and EIP-3009 authorizations.
// It does no I/O, so clients can import it.
package usdc

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/shopspring/decimal"
)

// Decimals is the number of decimal places that USDC has on every supported network.
const Decimals = 6

// Amount is a sum in micro-USDC, the token's atomic unit.
type Amount int64

// Twelve whole digits keep any amount inside an int64.
var plainDecimal = regexp.MustCompile(`^\d{1,12}(\.\d+)?$`)

// ParseAmount reads a plain decimal such as "2.01". It never rounds.
func ParseAmount(text string) (Amount, error) {
	if len(text) > 40 || !plainDecimal.MatchString(text) {
		return 0, fmt.Errorf("%.40q is not an amount of USDC: write a plain decimal such as 0.01, with no sign or exponent", text)
	}
	units := decimal.RequireFromString(text).Shift(Decimals)
	if !units.IsInteger() {
		return 0, fmt.Errorf("%q has more than the %d decimal places of USDC", text, Decimals)
	}
	return Amount(units.IntPart()), nil
}

// ParseUnits reads a count of atomic units, the form that x402 carries.
func ParseUnits(text string) (Amount, error) {
	units, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, fmt.Errorf("%.80q is not a count of atomic units", text)
	}
	return Amount(units), nil
}

// String returns the amount in USDC with at least two decimal places, such as "0.10" or "0.003".
func (a Amount) String() string {
	value := decimal.New(int64(a), -Decimals)
	if a%10_000 == 0 {
		return value.StringFixed(2)
	}
	return value.String()
}

// Units returns the count of atomic units.
func (a Amount) Units() string { return strconv.FormatInt(int64(a), 10) }

// MarshalText writes the amount as a decimal string.
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what ParseAmount reads.
func (a *Amount) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAmount(string(text))
	return err
}

// Share is a fraction of the amount, rounded down.
func (a Amount) Share(fraction decimal.Decimal) Amount {
	return Amount(fraction.Mul(decimal.NewFromInt(int64(a))).IntPart())
}
