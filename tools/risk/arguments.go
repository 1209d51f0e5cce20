package risk

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools"
)

const (
	maxRMultiples = 10_000
	// maxAbsoluteR also rejects most profits that are given in dollars instead of R-multiples.
	maxAbsoluteR = 1_000

	symbolSchema = `{"type":"string","pattern":"^[!-~]{1,32}$","description":"A ticker without spaces, in any letter case, such as AAPL or BTC/USDT"}`
)

var one = decimal.New(1, 0)

// symbol is an upper-case ticker.
type symbol string

func (s *symbol) UnmarshalText(text []byte) error {
	*s = symbol(strings.ToUpper(string(text)))
	return nil
}

// rMultiples are the results of past trades, each as a multiple of what it risked.
type rMultiples []decimal.Decimal

func buildRMultiplesSchema(minItems int) string {
	return fmt.Sprintf(`{"type":"array","minItems":%d,"maxItems":%d,"items":%s,
		"description":"Results of past trades, each as profit divided by the amount risked: -1 is a full loss at the stop"}`,
		minItems, maxRMultiples, buildDecimalSchema("An R-multiple, such as 1.5 or -1"))
}

func (history rMultiples) validate() error {
	limit := decimal.New(maxAbsoluteR, 0)
	for i, r := range history {
		if r.Abs().GreaterThan(limit) {
			return newNestedArgumentError(fmt.Sprintf("must be between -%[1]d and %[1]d: it is profit divided by the amount risked", maxAbsoluteR), "r_multiples", i)
		}
	}
	return nil
}

func buildDecimalSchema(description string) string {
	return fmt.Sprintf(`{"type":"string","pattern":%q,"description":%q}`, tools.DecimalPattern, description)
}

// buildObjectSchema returns the schema of an object that rejects unknown keys.
func buildObjectSchema(required, properties string) json.RawMessage {
	return json.RawMessage(`{"type":"object","required":[` + required + `],"additionalProperties":false,"properties":{` + properties + `}}`)
}

// newNestedArgumentError is tools.NewArgumentError for a value nested in an argument.
func newNestedArgumentError(reason string, path ...any) error {
	return tools.ValidationErrors{{Loc: append([]any{"body"}, path...), Msg: reason, Type: "value_error"}}
}

func validateRiskFraction(argument string, risk decimal.Decimal) error {
	if !risk.IsPositive() || risk.GreaterThan(one) {
		return tools.NewArgumentError(argument, "must be a fraction above 0 and at most 1: write 0.02 for 2%")
	}
	return nil
}
