package builtin

import (
	"context"
	"encoding/json"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools"
)

// PriceList is the price of every tool in a catalog. A free tool's is zero.
type PriceList struct {
	Prices   map[tools.Name]usdc.Amount `json:"prices"`
	Currency string                     `json:"currency"`
}

// ListPrices returns the price of every tool in catalog.
func ListPrices(catalog *tools.Catalog) PriceList {
	list := PriceList{Prices: map[tools.Name]usdc.Amount{}, Currency: "USDC"}
	for _, tool := range catalog.All() {
		list.Prices[tool.Name] = tool.Price
	}
	return list
}

func newPricingTool() tools.Definition {
	return tools.Definition{
		Name:          "get_pricing",
		Description:   "List the price per call, in USDC, of every tool on this gateway. Use it to budget before calling paid tools.",
		InputSchema:   json.RawMessage(`{"type":"object","properties":{},"additionalProperties":false}`),
		ExampleInput:  json.RawMessage(`{}`),
		ExampleOutput: json.RawMessage(`{"prices":{"calculate_position_size":"0.003","get_pricing":"0.00"},"currency":"USDC"}`),
		PrepareFrom: func(catalog *tools.Catalog) tools.Prepare {
			return tools.NewTypedPrepare(nil, func(context.Context, struct{}) (PriceList, error) { return ListPrices(catalog), nil })
		},
	}
}
