// Package builtin lists the tools that ship with Tollgate.
package builtin

import (
	"strings"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/market"
	"github.com/tollgate/tollgate/tools/market/venue"
	"github.com/tollgate/tollgate/tools/risk"
)

// ListDefault returns every built-in tool with its default name and price. The market tools use the public venue URLs.
func ListDefault() []tools.Definition { return ListWithVenues(venue.New(venue.DefaultURLs())) }

// ListWithVenues returns every built-in tool. The market tools share venues.
func ListWithVenues(venues *venue.Client) []tools.Definition {
	definitions := []tools.Definition{
		risk.NewPositionSizeTool(),
		risk.NewTradeRiskTool(),
		risk.NewGateTool(),
		risk.NewMonteCarloTool(),
		risk.NewPatternsTool(),
		risk.NewCorrelationsTool(),
		risk.NewConfidenceTool(),
		market.NewPreTradeCheckTool(venues),
		market.NewOrderbookDepthTool(venues),
		market.NewFundingRatesTool(venues),
		market.NewOpenInterestTool(venues),
		market.NewTokenSecurityTool(venues),
		newPricingTool(),
	}
	for i := range definitions {
		definitions[i].CoerceTypes = true
	}
	return definitions
}

// Find returns the definition whose name equals name, ignoring letter case.
func Find(definitions []tools.Definition, name tools.Name) (tools.Definition, bool) {
	for _, definition := range definitions {
		if strings.EqualFold(string(definition.Name), string(name)) {
			return definition, true
		}
	}
	return tools.Definition{}, false
}
