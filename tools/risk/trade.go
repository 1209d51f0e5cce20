// Package risk implements the built-in tools that size and assess trades without market data.
package risk

import (
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools"
)

type direction string

const (
	long  direction = "long"
	short direction = "short"
)

// trade is the arguments that describe a planned trade.
type trade struct {
	Equity    decimal.Decimal `json:"equity"`
	Entry     decimal.Decimal `json:"entry_price"`
	Stop      decimal.Decimal `json:"stop_price"`
	Direction direction       `json:"direction"`
}

const tradeRequired = `"equity","entry_price","stop_price","direction"`

var tradeProperties = `
	"equity": ` + buildDecimalSchema("Account equity, such as 100000") + `,
	"entry_price": ` + buildDecimalSchema("Price per share at entry") + `,
	"stop_price": ` + buildDecimalSchema("Stop-loss price: below the entry for long, above it for short") + `,
	"direction": {"type": "string", "enum": ["long", "short"]}`

func (t trade) validate() error {
	switch {
	case !t.Equity.IsPositive():
		return tools.NewArgumentError("equity", "must be above zero")
	case !t.Entry.IsPositive():
		return tools.NewArgumentError("entry_price", "must be above zero")
	case !t.Stop.IsPositive():
		return tools.NewArgumentError("stop_price", "must be above zero")
	case t.Direction == long && !t.Stop.LessThan(t.Entry):
		return tools.NewArgumentError("stop_price", "must be below entry_price for a long trade")
	case t.Direction == short && !t.Stop.GreaterThan(t.Entry):
		return tools.NewArgumentError("stop_price", "must be above entry_price for a short trade")
	}
	return nil
}

func (t trade) riskPerShare() decimal.Decimal { return t.Entry.Sub(t.Stop).Abs() }
