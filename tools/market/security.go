package market

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/market/venue"
)

// NewTokenSecurityTool defines token_security.
func NewTokenSecurityTool(client *venue.Client) tools.Definition {
	return tools.Definition{
		Name: "token_security",
		Description: "Scan an EVM token's contract with GoPlus for a honeypot, reclaimable ownership, minting, a proxy, a blacklist " +
			"and buy or sell taxes. Give token_address and chain, or the symbol of a major token.",
		Price:        factorToolPrice,
		InputSchema:  buildObjectSchema("", symbolProperty, buildContractProperties()),
		ExampleInput: json.RawMessage(`{"symbol":"LINK"}`),
		ExampleOutput: buildExampleOutput(`"level":"caution","reason":"…","token_address":"0x…","chain":"ethereum",
			"checks":{"honeypot":false,"reclaimable_ownership":false,"mintable":true,"proxy":false,"blacklist":null,"buy_tax_pct":0,"sell_tax_pct":0},
			"sources":[{"venue":"goplus","data":"token_scan","age_seconds":1}]`),
		Ready: requireAnyReady(client.Scans.Ready),
		Prepare: tools.NewTypedPrepare((*scanRequest).prepare, func(ctx context.Context, r scanRequest) (securityReport, error) {
			report := measureSecurity(ctx, client, r.Symbol, r.contract)
			return report, report.Sources.checkAnyUsable(fmt.Sprintf("a token at %s on %s", r.Address, r.Chain))
		}),
	}
}

type scanRequest struct {
	Symbol venue.Symbol `json:"symbol"`
	contract
}

func (r *scanRequest) prepare() error {
	r.Symbol = venue.ParseSymbol(string(r.Symbol))
	switch err := r.resolve(r.Symbol); {
	case err != nil || r.Address != "":
		return err
	case slices.Contains(nativeCoins, r.Symbol):
		return tools.NewArgumentError("symbol", "is a native coin, which has no contract to scan")
	default:
		return tools.NewArgumentError("token_address", "is required unless symbol is a major token")
	}
}

var taxLimits = newThresholds("5", "10")

type security struct {
	assessment
	contract
}

type securityReport struct {
	security
	Checks  checks  `json:"checks"`
	Sources sources `json:"sources"`
}

type checks struct {
	Honeypot             *bool          `json:"honeypot"`
	ReclaimableOwnership *bool          `json:"reclaimable_ownership"`
	Mintable             *bool          `json:"mintable"`
	Proxy                *bool          `json:"proxy"`
	Blacklist            *bool          `json:"blacklist"`
	BuyTax               optionalNumber `json:"buy_tax_pct"`
	SellTax              optionalNumber `json:"sell_tax_pct"`
}

func measureSecurity(ctx context.Context, client *venue.Client, symbol venue.Symbol, c contract) (report securityReport) {
	report.contract = c
	switch {
	case c.Address == "" && slices.Contains(nativeCoins, symbol):
		report.assessment = assessment{levelSkipped, fmt.Sprintf("%s is a native coin, with no contract to scan.", symbol)}
		return report
	case c.Address == "":
		report.assessment = assessment{levelUnknown, fmt.Sprintf("The contract of %s is not known: give token_address and chain.", symbol)}
		return report
	}
	scans, from := partitionResults("token_scan", client.Scans.Query(ctx, c.token()))
	if report.Sources = from; len(scans) == 0 {
		report.assessment = assessment{levelUnknown, fmt.Sprintf("GoPlus gave no scan: %s.", from[0].Fault)}
		return report
	}
	scan := scans[0].Value
	var t scanSummary
	report.Checks = checks{
		Honeypot:             t.addFlag("honeypot", scan.Honeypot, levelAvoid),
		ReclaimableOwnership: t.addFlag("reclaimable ownership", scan.ReclaimableOwnership, levelAvoid),
		Mintable:             t.addFlag("mintable", scan.Mintable, levelCaution),
		Proxy:                t.addFlag("proxy", scan.Proxy, levelCaution),
		Blacklist:            t.addFlag("blacklist", scan.Blacklist, levelCaution),
		BuyTax:               t.addTax("buy tax", scan.BuyTax),
		SellTax:              t.addTax("sell tax", scan.SellTax),
	}
	report.assessment = t.buildAssessment()
	return report
}

// scanSummary collects the risks that a scan reported and the fields that it omitted.
type scanSummary struct {
	levels         []level
	found, missing []string
}

func (t *scanSummary) addFlag(name string, isSet *bool, levelIfSet level) *bool {
	if isSet == nil {
		t.missing = append(t.missing, name)
	} else if *isSet {
		t.levels, t.found = append(t.levels, levelIfSet), append(t.found, name)
	}
	return isSet
}

func (t *scanSummary) addTax(name string, fraction decimal.NullDecimal) optionalNumber {
	if !fraction.Valid {
		t.missing = append(t.missing, name)
		return nil
	}
	percent := fraction.Decimal.Shift(2)
	if taxLevel := taxLimits.classify(percent); taxLevel != levelOK {
		t.levels, t.found = append(t.levels, taxLevel), append(t.found, fmt.Sprintf("%s of %s%%", name, percent.Round(4)))
	}
	return roundNumber(percent, 4)
}

func (t *scanSummary) buildAssessment() assessment {
	result := assessment{combineLevels(t.levels...), "The scan found no risk."}
	if len(t.found) > 0 {
		result.Reason = "The scan found: " + strings.Join(t.found, ", ") + "."
	} else if len(t.missing) > 0 {
		result = assessment{levelUnknown, "The scan is incomplete."}
	}
	if len(t.missing) > 0 {
		result.Reason += " It says nothing of: " + strings.Join(t.missing, ", ") + "."
	}
	return result
}
