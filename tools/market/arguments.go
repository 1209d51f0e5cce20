package market

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools/market/venue"
)

const (
	factorToolPrice = 2_000

	symbolProperty = `"symbol": {"type": "string", "pattern": "^[A-Za-z0-9]{1,20}$", "description": "The coin's ticker, such as ETH"}`
	sideProperty   = `"side": {"type": "string", "enum": ["long", "short"], "default": "long"}`
	sizeProperty   = `"size_usd": {"type": "number", "minimum": 1, "maximum": 1000000000, "default": 10000, "description": "The order's value in dollars"}`
)

func buildObjectSchema(required string, properties ...string) json.RawMessage {
	return json.RawMessage(`{"type": "object", "additionalProperties": false, "required": [` + required + `], "properties": {` + strings.Join(properties, ",") + `}}`)
}

// buildExampleOutput adds a note that the figures in members are fictitious.
func buildExampleOutput(members string) json.RawMessage {
	return json.RawMessage(`{"note":"An illustration of the shape, not market data.",` + members + `}`)
}

type side string

const (
	long  side = "long"
	short side = "short"
)

type position struct {
	Symbol venue.Symbol `json:"symbol"`
	Side   side         `json:"side"`
}

func (p *position) prepare() error {
	p.Symbol, p.Side = venue.ParseSymbol(string(p.Symbol)), cmp.Or(p.Side, long)
	return nil
}

type order struct {
	position
	Size dollars `json:"size_usd"`
}

func (o *order) prepare() error {
	if o.Size.IsZero() {
		o.Size.Decimal = decimal.NewFromInt(10_000)
	}
	return o.position.prepare()
}

// dollars is a JSON number with all its digits.
type dollars struct{ decimal.Decimal }

func (d dollars) MarshalJSON() ([]byte, error) { return []byte(d.String()), nil }
