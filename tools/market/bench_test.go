package market_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/tools"
)

// BenchmarkPreTradeCheck measures all four factors with an empty cache, for an order that consumes all six books.
func BenchmarkPreTradeCheck(b *testing.B) {
	for _, levels := range []int{400, 4000} {
		b.Run(fmt.Sprint("levels=", levels), func(b *testing.B) {
			v := newFakeVenues(b)
			var bids, asks []string
			for i := range levels {
				bids, asks = append(bids, fmt.Sprintf(`["%d.5","1"]`, 9999-i)), append(asks, fmt.Sprintf(`["%d.5","1"]`, 10000+i))
			}
			for _, e := range []*exchange{&v.binance, &v.bybit, &v.okx} {
				e.bids, e.asks = strings.Join(bids, ","), strings.Join(asks, ",")
			}
			b.ReportAllocs()
			for b.Loop() {
				v.advanceClock(time.Hour)
				if _, failure := v.prepareJob("pre_trade_check", `{"symbol":"ETH","size_usd":1000000000}`).Run(b.Context(), tools.Caller{}); failure != nil {
					b.Fatal(failure)
				}
			}
		})
	}
}
