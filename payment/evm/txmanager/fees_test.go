package txmanager

import (
	"flag"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestReplacementFeesMeetThePoolMinimumWithinTheLimit(t *testing.T) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	wei := rapid.Int64Range(0, 1e15)
	// A node requires an increase of 10%, and of at least 1 wei.
	computeMinimum := func(fee *big.Int) int64 { return max((fee.Int64()*11+9)/10, fee.Int64()+1) }
	rapid.Check(t, func(t *rapid.T) {
		baseFee, tip, maxFee := wei.Draw(t, "base fee"), wei.Draw(t, "tip"), 1+wei.Draw(t, "max fee")
		current := computeMarketFees(big.NewInt(baseFee), big.NewInt(tip), big.NewInt(maxFee))
		if expected := min(max(2*baseFee+tip, 1), maxFee); current.feeCap.Int64() != expected || current.tipCap.Int64() != min(tip, expected) {
			t.Fatalf("got tip cap %s and fee cap %s, expected fee cap %d", current.tipCap, current.feeCap, expected)
		}
		for range 20 {
			market := computeMarketFees(big.NewInt(wei.Draw(t, "later base fee")), big.NewInt(wei.Draw(t, "later tip")), big.NewInt(maxFee))
			minTipCap, minFeeCap := computeMinimum(current.tipCap), computeMinimum(current.feeCap)
			next, allowed := current.computeReplacement(market, big.NewInt(maxFee))
			if !allowed {
				if minFeeCap < maxFee {
					t.Fatalf("no replacement of fee cap %s is allowed with max fee %d", current.feeCap, maxFee)
				}
				return
			}
			tipCap, feeCap := next.tipCap.Int64(), next.feeCap.Int64()
			if tipCap < max(minTipCap, market.tipCap.Int64()) || feeCap < max(minFeeCap, market.feeCap.Int64()) || tipCap > feeCap || feeCap > maxFee {
				t.Fatalf("tip cap %s and fee cap %s became %d and %d, with max fee %d", current.tipCap, current.feeCap, tipCap, feeCap, maxFee)
			}
			if feeCap > max(minFeeCap+1, market.feeCap.Int64()) {
				t.Fatalf("fee cap %s became %d, above the required minimum", current.feeCap, feeCap)
			}
			current = next
		}
	})
}

func TestFormatGwei(t *testing.T) {
	for wei, expected := range map[int64]string{0: "0", 1: "0.000000001", 1_500_000_000: "1.5", 100_000_000_000: "100"} {
		if actual := formatGwei(big.NewInt(wei)); actual != expected {
			t.Errorf("formatGwei(%d) = %q, expected %q", wei, actual, expected)
		}
	}
}
