package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/losspolicy"
	"github.com/tollgate/tollgate/tools"
)

const batchedPaymentGas, singlePaymentGas = losspolicy.BatchedPaymentGas, losspolicy.SinglePaymentGas

// priceGroup identifies the tools that have the same price and the same operator share.
type priceGroup struct{ operatorShare, price usdc.Amount }

// checkPrices compares the gas cost with the operator's share of each price, since the operator pays the gas of a seller's tool too.
// The tools of a priceGroup share one result.
func (c *checker) checkPrices() (results []CheckResult) {
	if c.chain.node == nil {
		return []CheckResult{skippedResult.withName("price")}
	}
	groups := map[priceGroup][]tools.Name{}
	for _, tool := range c.deployment.Settings.Tools {
		operatorShare := tool.Price
		if tool.Seller != nil {
			operatorShare -= tool.Price.Share(tool.Seller.Share)
		}
		if tool.Price > 0 {
			group := priceGroup{operatorShare, tool.Price}
			groups[group] = append(groups[group], tool.Name)
		}
	}
	compareGroups := func(a, b priceGroup) int {
		return cmp.Or(cmp.Compare(a.operatorShare, b.operatorShare), cmp.Compare(a.price, b.price))
	}
	for _, group := range slices.SortedFunc(maps.Keys(groups), compareGroups) {
		result := c.addCutoff(c.checkPrice(group.operatorShare), group).withName("price")
		result.Tools = groups[group]
		results = append(results, result)
	}
	return results
}

func (c *checker) checkPrice(operatorShare usdc.Amount) CheckResult {
	coin, operatorDollars := c.deployment.Settings.Network.GasCoin, decimal.New(int64(operatorShare), -usdc.Decimals)
	dollars, priceNote, unprofitableStatus := c.CoinPrice, "", Failed
	if dollars.IsZero() {
		policy := app.NewGasCostPolicy(&c.deployment.Settings)
		dollars = policy.GetCoinPrice()
		// An assumed price justifies only a warning.
		if policy.NativeCoinPrice == nil {
			priceNote, unprofitableStatus = " (assumed: set native_coin_price)", Warning
		}
	}
	batched, single := c.estimateCost(batchedPaymentGas), c.estimateCost(singlePaymentGas)
	batchedDollars, singleDollars := batched.Mul(dollars).RoundUp(usdc.Decimals), single.Mul(dollars).RoundUp(usdc.Decimals)
	result := newResult(OK, "you keep %s USDC per call, which breaks even with %s at $%s batched and $%s unbatched; at $%s%s, gas costs $%s and $%s",
		operatorShare, coin, operatorDollars.Div(batched).StringFixed(2), operatorDollars.Div(single).StringFixed(2), dollars, priceNote, batchedDollars, singleDollars)
	fix := fmt.Sprintf("Raise the price until you keep %s USDC, or have callers use prepaid balances, whose calls use no gas.", singleDollars)
	switch {
	case operatorDollars.LessThan(batchedDollars):
		result.Status, result.Fix = unprofitableStatus, "Every x402 call loses money. "+fix
	case operatorDollars.LessThan(singleDollars):
		result.Status, result.Fix = Warning, "An unbatched x402 call loses money. "+fix
	}
	return result
}

// addCutoff adds to result the gas price above which serve offers no x402 payment for the tools of group.
// It ignores --coin-price, which serve does not have.
func (c *checker) addCutoff(result CheckResult, group priceGroup) CheckResult {
	policy := app.NewGasCostPolicy(&c.deployment.Settings)
	cutoff, limited := policy.GetCutoffWei(group.operatorShare)
	if !limited {
		return result
	}
	result.Detail += fmt.Sprintf("; x402 payments of %s USDC are offered up to a gas price of %s gwei, with %s at $%s",
		group.price, toGwei(cutoff), policy.Network.GasCoin, policy.GetCoinPrice())
	if c.chain.gasPrice().Cmp(cutoff) > 0 {
		if result.Status == OK {
			result.Status = Warning
		}
		result.Fix = strings.TrimSpace(fmt.Sprintf("At the current %s gwei only prepaid calls are accepted: check native_coin_price and max_gas_cost_ratio. %s",
			toGwei(c.chain.gasPrice()), result.Fix))
	}
	return result
}
