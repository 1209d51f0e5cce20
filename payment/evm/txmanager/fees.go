package txmanager

import (
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/params"
)

// fees are a transaction's two EIP-1559 prices, in wei per gas.
type fees struct{ tipCap, feeCap *big.Int }

// computeMarketFees returns fees that allow baseFee to double, which takes at least six full blocks.
func computeMarketFees(baseFee, priorityFee, maxFeePerGas *big.Int) fees {
	feeCap := new(big.Int).Lsh(baseFee, 1)
	feeCap.Add(feeCap, priorityFee)
	feeCap = minInt(maxInt(feeCap, big.NewInt(1)), maxFeePerGas)
	return fees{tipCap: minInt(priorityFee, feeCap), feeCap: feeCap}
}

func (f fees) isBelow(other fees) bool {
	return f.tipCap.Cmp(other.tipCap) < 0 || f.feeCap.Cmp(other.feeCap) < 0
}

// computeReplacement returns fees that are at least market, and over the 10% increase that nodes require of a
// replacement. allowed is false if they exceed maxFeePerGas.
func (f fees) computeReplacement(market fees, maxFeePerGas *big.Int) (_ fees, allowed bool) {
	next := fees{tipCap: maxInt(bumpFee(f.tipCap), market.tipCap), feeCap: maxInt(bumpFee(f.feeCap), market.feeCap)}
	next.feeCap = maxInt(next.feeCap, next.tipCap)
	return next, next.feeCap.Cmp(maxFeePerGas) <= 0
}

// bumpFee adds 10% and 1 wei, so that a fee of zero increases too.
func bumpFee(wei *big.Int) *big.Int {
	bumped := new(big.Int).Div(wei, big.NewInt(10))
	return bumped.Add(bumped, wei).Add(bumped, big.NewInt(1))
}

func maxInt(a, b *big.Int) *big.Int {
	if a.Cmp(b) > 0 {
		return a
	}
	return b
}

func minInt(a, b *big.Int) *big.Int {
	if a.Cmp(b) < 0 {
		return a
	}
	return b
}

func formatGwei(wei *big.Int) string {
	text := new(big.Rat).SetFrac(wei, big.NewInt(params.GWei)).FloatString(9)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}
