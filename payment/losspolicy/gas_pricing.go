package losspolicy

import (
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/lossbudget"
)

// The gas of one payment on Circle's token, in a full batch and in a transaction of its own.
const (
	BatchedPaymentGas = 47_000
	SinglePaymentGas  = 86_000
)

const (
	// gasRateUnit is the gas whose cost gasPricing holds, so that the cost is a whole amount.
	gasRateUnit = 1_000_000_000
	// minGasRate values gas on a test network, and at fees near zero, as 0.0004 gwei at $5,000 a coin.
	minGasRate usdc.Amount = 2_000_000
	// maxCallMargin keeps a few calls at a low fee from earning what many failures would cost at a high one.
	maxCallMargin = 5 * lossbudget.PlainPaymentGas
	// gasPricingTTL keeps decimal arithmetic out of most requests.
	gasPricingTTL = 50 * time.Millisecond
)

// GasCostPolicy converts between gas and USDC, and sets the prices that are worth their gas.
type GasCostPolicy struct {
	Network usdc.Network
	// NativeCoinPrice is in dollars. If it is nil, the network's assumed price applies.
	NativeCoinPrice *decimal.Decimal
	// MaxGasCostRatio is the largest share of a price that BatchedPaymentGas may cost. Zero turns the limit off.
	MaxGasCostRatio decimal.Decimal
}

// GetCoinPrice returns the dollar price of the coin that pays for gas.
func (p GasCostPolicy) GetCoinPrice() decimal.Decimal {
	if p.NativeCoinPrice != nil {
		return *p.NativeCoinPrice
	}
	return decimal.NewFromInt(p.Network.AssumedCoinPrice)
}

// getCost returns the cost of gas at gasPriceWei, in micro-USDC.
func (p GasCostPolicy) getCost(gas int64, gasPriceWei *big.Int) decimal.Decimal {
	return decimal.NewFromBigInt(gasPriceWei, usdc.Decimals-18).Mul(decimal.NewFromInt(gas)).Mul(p.GetCoinPrice())
}

func (p GasCostPolicy) hasLimit() bool { return !p.Network.IsTestnet && p.MaxGasCostRatio.IsPositive() }

// GetCutoffWei returns the highest gas price at which a payment that leaves the operator operatorAmount is offered.
// It reports false if there is no limit.
func (p GasCostPolicy) GetCutoffWei(operatorAmount usdc.Amount) (*big.Int, bool) {
	if !p.hasLimit() {
		return nil, false
	}
	cutoff, _ := decimal.NewFromInt(int64(operatorAmount)).Mul(p.MaxGasCostRatio).QuoRem(p.getCost(BatchedPaymentGas, big.NewInt(1)), 0)
	return cutoff.BigInt(), true
}

// gasPricing is a GasCostPolicy at one gas price.
type gasPricing struct {
	// gasRate is the cost of gasRateUnit gas.
	gasRate usdc.Amount
	// minPrice is the lowest price that is offered, after any seller's share.
	minPrice   usdc.Amount
	computedAt time.Time
}

func (p GasCostPolicy) computePricing(gasPriceWei *big.Int) *gasPricing {
	pricing := &gasPricing{gasRate: minGasRate, computedAt: time.Now()}
	if !p.Network.IsTestnet {
		pricing.gasRate = max(minGasRate, divideRoundingUp(p.getCost(gasRateUnit, gasPriceWei), decimal.NewFromInt(1)))
	}
	if p.hasLimit() {
		pricing.minPrice = divideRoundingUp(p.getCost(BatchedPaymentGas, gasPriceWei), p.MaxGasCostRatio)
	}
	return pricing
}

// divideRoundingUp returns microUSDC / divisor, or the largest amount if that overflows.
func divideRoundingUp(microUSDC, divisor decimal.Decimal) usdc.Amount {
	quotient, remainder := microUSDC.QuoRem(divisor, 0)
	if remainder.IsPositive() {
		quotient = quotient.Add(decimal.NewFromInt(1))
	}
	return usdc.Amount(decimal.Min(quotient, decimal.NewFromInt(math.MaxInt64)).IntPart())
}

// convertToGas returns the gas that amount pays for, rounded down.
func (p *gasPricing) convertToGas(amount usdc.Amount) lossbudget.Gas {
	return lossbudget.Gas(min(amount, math.MaxInt64/gasRateUnit) * gasRateUnit / p.gasRate)
}

// getMargin returns the credit that a delivered call earns, if the operator keeps operatorAmount and it used spentGas.
func (p *gasPricing) getMargin(operatorAmount usdc.Amount, spentGas lossbudget.Gas) lossbudget.Gas {
	return min(max(0, p.convertToGas(operatorAmount)-spentGas), maxCallMargin)
}

// getGasPricing does no I/O.
func (l *Policy) getGasPricing() *gasPricing {
	pricing := l.pricing.Load()
	if pricing == nil || time.Since(pricing.computedAt) > gasPricingTTL {
		pricing = l.config.GasCost.computePricing(l.config.Gas.GetGasPrice())
		l.pricing.Store(pricing)
	}
	return pricing
}

// CheckQuote returns an *UnavailableError if a payment for quote would cost too much in gas. It does no I/O.
// A seller's share does not count towards the price, since the operator pays all of the gas.
func (l *Policy) CheckQuote(quote payment.Quote) error {
	minPrice, sellerAmount := l.getGasPricing().minPrice, quote.GetSellerShare(quote.Price).Amount
	if quote.Price-sellerAmount >= minPrice {
		return nil
	}
	if sellerAmount > 0 {
		return &payment.UnavailableError{Message: fmt.Sprintf(
			"at the current gas price, max_gas_cost_ratio allows no payment that leaves under %s USDC after the seller's share; calls from a prepaid balance still work",
			minPrice)}
	}
	return &payment.UnavailableError{Message: fmt.Sprintf(
		"at the current gas price, max_gas_cost_ratio allows no payment under %s USDC, and this one is %s USDC; calls from a prepaid balance still work",
		minPrice, quote.Price)}
}
