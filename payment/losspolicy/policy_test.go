package losspolicy

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/lossbudget"
)

func makeGasCostPolicy(isTestnet bool, ratio string) GasCostPolicy {
	return GasCostPolicy{Network: usdc.Network{AssumedCoinPrice: 5000, IsTestnet: isTestnet}, MaxGasCostRatio: decimal.RequireFromString(ratio)}
}

func TestGasPricing(t *testing.T) {
	configured := makeGasCostPolicy(false, "0.5")
	configured.NativeCoinPrice = new(decimal.NewFromInt(2000))
	for name, test := range map[string]struct {
		policy           GasCostPolicy
		gasPriceWei      int64
		operatorAmount   usdc.Amount
		expectedMinPrice usdc.Amount
		expectedMargin   lossbudget.Gas
	}{
		"high fee":           {makeGasCostPolicy(false, "1"), 1_900_000_000, 1000, 446_500, 0},
		"configured":         {configured, 10_000_000, 10_000, 1880, 500_000 - 86_000},
		"ratio of zero":      {makeGasCostPolicy(false, "0"), 1_900_000_000, 1000, 0, 0},
		"test network":       {makeGasCostPolicy(true, "1"), 1_900_000_000, 1000, 0, 500_000 - 86_000},
		"fee of zero":        {makeGasCostPolicy(false, "1"), 0, 1000, 0, 500_000 - 86_000},
		"no operator amount": {makeGasCostPolicy(true, "1"), 0, 0, 0, 0},
		"largest amount":     {makeGasCostPolicy(false, "1"), 1, math.MaxInt64, 1, maxCallMargin},
	} {
		pricing := test.policy.computePricing(big.NewInt(test.gasPriceWei))
		margin := pricing.getMargin(test.operatorAmount, SinglePaymentGas)
		if pricing.minPrice != test.expectedMinPrice || margin != test.expectedMargin {
			t.Errorf("%s: minPrice %d and margin %d, expected %d and %d", name, pricing.minPrice, margin, test.expectedMinPrice, test.expectedMargin)
		}
	}
}

func TestCutoffIsTheHighestGasPriceThatIsOffered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		policy := makeGasCostPolicy(false, rapid.SampledFrom([]string{"1", "0.3", "0.007", "12"}).Draw(t, "ratio"))
		policy.NativeCoinPrice = new(decimal.New(rapid.Int64Range(1, 1e10).Draw(t, "coinPrice"), -6))
		price := usdc.Amount(rapid.Int64Range(1, 1e12).Draw(t, "price"))
		cutoff, _ := policy.GetCutoffWei(price)
		atCutoff, aboveCutoff := policy.computePricing(cutoff), policy.computePricing(new(big.Int).Add(cutoff, big.NewInt(1)))
		if atCutoff.minPrice > price || aboveCutoff.minPrice <= price {
			t.Fatalf("minPrice is %d at the cutoff of %s wei and %d above it", atCutoff.minPrice, cutoff, aboveCutoff.minPrice)
		}
	})
}

func TestLedgerOutcomesAreValuedOldestFirst(t *testing.T) {
	actual := evaluateOutcomes([]audit.PayerOutcome{
		{Kind: audit.KindCall, State: audit.Delivered, OperatorAmount: 1000},
		{Kind: audit.KindCall, State: audit.Delivered},
		{Kind: audit.KindDeposit, State: audit.Delivered, OperatorAmount: 1_000_000, AccountHasSpent: true},
		{Kind: audit.KindCall, State: audit.Refunded, OperatorAmount: 1000},
	}, &gasPricing{gasRate: minGasRate})
	expected := []lossbudget.PastPayment{
		{Credit: -200_000, Exemption: -200_000}, {Credit: -200_000}, {Exemption: 200_000}, {Credit: 414_000, Exemption: 414_000}, {Exemption: 200_000},
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("evaluateOutcomes() = %v, expected %v", actual, expected)
	}
}
