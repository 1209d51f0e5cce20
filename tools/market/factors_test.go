package market_test

import (
	"flag"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const ethArguments = `{"symbol":"ETH"}`

func TestETHExample(t *testing.T) {
	v := newFakeVenues(t)
	if v.countRequests("") != 0 {
		t.Fatal("constructing the tools sent a request")
	}
	v.assertOutput("pre_trade_check", `{"symbol":"eth","side":"LONG","size_usd":"50000"}`,
		"symbol=ETH", "side=long", "size_usd=50000", "verdict=caution",
		"factors.liquidity.level=ok", "factors.liquidity.slippage_pct=0.011", "factors.liquidity.bucket_usd=50000",
		"factors.carry.level=caution", "factors.carry.median_funding_pct=0.062", "factors.carry.annualized_pct=67.9",
		"factors.crowding.level=ok", "factors.crowding.long_short_ratio=1.4", "factors.crowding.oi_change_24h_pct=3.2",
		"factors.security.level=skipped", `sources.0={"venue":"binance_spot","data":"order_book","age_seconds":0}`)

	requestCount := v.countRequests("")
	v.advanceClock(2 * time.Second)
	v.assertOutput("orderbook_depth", ethArguments, "size_usd=10000", "books.2.slippage_pct=0.025", "books.5.slippage_pct=0.05", "sources.0.age_seconds=2")
	v.assertOutput("funding_rates", ethArguments, "rates.0.rate_8h_pct=0.062", "rates.1.rate_8h_pct=0.08", "rates.2.rate_8h_pct=0.05")
	v.assertOutput("open_interest", ethArguments, "open_interest.1.change_24h_pct=5", "open_interest.2.coins=505", "ratios.1.long_short_ratio=1.5")
	if v.countRequests("") != requestCount {
		t.Error("the factor tools do not share the cache of pre_trade_check")
	}
	v.advanceClock(time.Second)
	v.binance.asks = `["2000.02","100"]`
	v.assertOutput("orderbook_depth", ethArguments, "books.0.average_price=2000.02", "sources.0.age_seconds=0")
}

func TestOnlyOKXAvailable(t *testing.T) {
	newOKXOnlyVenues(t).assertOutput("pre_trade_check", ethArguments, "verdict=ok", "factors.liquidity.slippage_pct=0.05",
		"factors.carry.median_funding_pct=0.05", "factors.carry.annualized_pct=54.8",
		"factors.crowding.long_short_ratio=1.2", "factors.crowding.oi_change_24h_pct=1",
		"sources.0.error=refuses this host", "sources.2.error=refuses this host")
}

func TestLiquidity(t *testing.T) {
	for _, c := range []struct{ side, size, bids, asks, level, slippage string }{
		{"long", "1000", `["99.9","99"]`, `["100.1","99"]`, "ok", "0.1"},
		{"long", "1000", `["99.8999","99"]`, `["100.1001","99"]`, "caution", "0.1001"},
		{"short", "1000", `["99.5","99"]`, `["100.5","99"]`, "caution", "0.5"},
		{"short", "1000", `["99.4999","99"]`, `["100.5001","99"]`, "avoid", "0.5001"},
		// 10 at 100.1 and 10 at 100.5 cost 2006, or 100.3 each.
		{"long", "2006", `["99.9","1"]`, `["100.5","50"],["100.1","10"]`, "caution", "0.3"},
		// 10 at 99.9 and 30 at 99.5 bring 3984, or 99.6 each.
		{"short", "3984", `["99.5","30"],["99.9","10"]`, `["100.1","1"]`, "caution", "0.4"},
		{"short", "3984.01", `["99.5","30"],["99.9","10"]`, `["100.1","1"]`, "avoid", "null"},
	} {
		v := newOKXOnlyVenues(t)
		v.okx.bids, v.okx.asks = c.bids, c.asks
		v.assertOutput("orderbook_depth", fmt.Sprintf(`{"symbol":"ETH","side":%q,"size_usd":%s}`, c.side, c.size), "level="+c.level, "slippage_pct="+c.slippage)
	}
}

func TestSlippageMatchesExactLevelArithmetic(t *testing.T) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	v := newOKXOnlyVenues(t)
	rapid.Check(t, func(r *rapid.T) {
		var rows []string
		price, cost, coins := int64(1000), int64(0), int64(0)
		for _, size := range rapid.SliceOfN(rapid.Int64Range(1, 999), 1, 20).Draw(r, "sizes") {
			rows, cost, coins = append(rows, fmt.Sprintf(`["%d","%d"]`, price, size)), cost+price*size, coins+size
			price += rapid.Int64Range(1, 9).Draw(r, "step")
		}
		v.advanceClock(time.Minute)
		v.okx.bids, v.okx.asks = `["1000","1"]`, strings.Join(rows, ",")
		expected := strings.TrimRight(big.NewRat(cost-1000*coins, 10*coins).FloatString(4), "0")
		v.assertOutput("orderbook_depth", fmt.Sprintf(`{"symbol":"ETH","size_usd":%d}`, cost), "slippage_pct="+strings.TrimSuffix(expected, "."))
	})
}

func TestOKXSwapSizesAreContracts(t *testing.T) {
	// 1000 at 2001 are $2,001,000 as coins, and a tenth of that as contracts of 0.1.
	newOKXOnlyVenues(t).assertOutput("orderbook_depth", `{"symbol":"ETH","size_usd":1000000}`,
		"books.0.filled_usd=1000000", "books.1.venue=okx_perp", "books.1.filled_usd=200100", "books.1.slippage_pct=null")
}

func TestCarry(t *testing.T) {
	for _, c := range []struct{ side, rate, level string }{
		{"long", "0.0005", "ok"}, {"long", "0.00050001", "caution"}, {"long", "0.001", "caution"}, {"long", "0.00100001", "avoid"},
		{"short", "-0.0005", "ok"}, {"short", "-0.00050001", "caution"}, {"short", "-0.001", "caution"}, {"short", "-0.00100001", "avoid"},
		{"long", "-0.01", "ok"}, {"short", "0.01", "ok"},
	} {
		v := newOKXOnlyVenues(t)
		v.okx.rate, v.okx.hours = c.rate, 8
		v.assertOutput("funding_rates", fmt.Sprintf(`{"symbol":"ETH","side":%q}`, c.side), "level="+c.level)
	}
	// Binance's default interval is 8 hours, and Bybit's empty rate is ignored: (0.031 + 0.05) ÷ 2.
	v := newFakeVenues(t)
	v.binance.hours, v.bybit.rate = 8, ""
	v.assertOutput("funding_rates", ethArguments, "median_funding_pct=0.0405", "sources.1.error=no usable data")

	v = newFakeVenues(t)
	v.faults["/binance/fapi/v1/fundingInfo"] = newStaticHandler(500, "")
	v.assertOutput("funding_rates", ethArguments, "median_funding_pct=0.065", "sources.0.error=unreachable")
}

func TestCrowding(t *testing.T) {
	for _, c := range []struct{ side, ratio, interest, level string }{
		{"long", "2.5", "600", "ok"}, {"long", "2.501", "600", "caution"}, {"long", "2.5", "600.01", "caution"}, {"long", "2.501", "600.01", "avoid"},
		{"short", "0.5", "400", "ok"}, {"short", "0.499", "400", "caution"}, {"short", "0.5", "399.99", "caution"}, {"short", "0.499", "399.99", "avoid"},
		{"short", "9", "500", "ok"}, {"long", "0.1", "500", "ok"},
		{"long", "", "500", "unknown"}, {"long", "1", "", "unknown"}, {"long", "3", "", "caution"},
	} {
		v := newOKXOnlyVenues(t)
		v.okx.ratio, v.okx.interest = c.ratio, c.interest
		v.assertOutput("open_interest", fmt.Sprintf(`{"symbol":"ETH","side":%q}`, c.side), "level="+c.level)
	}
}

func TestMissingDataIsUnknown(t *testing.T) {
	v := newOKXOnlyVenues(t)
	v.okx.rate, v.samples = "", 90
	v.assertOutput("pre_trade_check", ethArguments, "verdict=caution", "factors.liquidity.level=ok",
		"factors.carry.level=unknown", "factors.carry.median_funding_pct=null", "factors.carry.annualized_pct=null",
		"factors.crowding.level=unknown", "factors.crowding.oi_change_24h_pct=null", "factors.crowding.long_short_ratio=1.2")

	for _, asks := range []string{``, `["1","1"]`, `["2001"]`, `["0","1"]`, `["2001","-1"]`, `["1e999999999","1"]`} {
		v = newOKXOnlyVenues(t)
		v.okx.asks = asks
		v.assertOutput("pre_trade_check", ethArguments, "verdict=caution", "factors.liquidity.level=unknown", "factors.liquidity.slippage_pct=null")
	}

	v = newFakeVenues(t)
	v.lag = time.Hour
	v.assertOutput("open_interest", ethArguments, "level=ok", "sources.0.age_seconds=3600")
	v.advanceClock(time.Second)
	v.assertOutput("pre_trade_check", ethArguments, "factors.crowding.level=unknown", "factors.crowding.long_short_ratio=null")
}

func TestSecurity(t *testing.T) {
	for _, c := range []struct{ field, value, level string }{
		{"buy_tax", "0.05", "ok"}, {"buy_tax", "0.0501", "caution"}, {"buy_tax", "0.1", "caution"}, {"buy_tax", "0.1001", "avoid"},
		{"sell_tax", "0.05", "ok"}, {"sell_tax", "0.0501", "caution"}, {"sell_tax", "0.1", "caution"}, {"sell_tax", "0.1001", "avoid"},
		{"is_mintable", "1", "caution"}, {"is_proxy", "1", "caution"}, {"is_blacklisted", "1", "caution"},
		{"is_honeypot", "1", "avoid"}, {"can_take_back_ownership", "1", "avoid"},
		{"sell_tax", "", "unknown"}, {"is_honeypot", "", "unknown"},
	} {
		v := newFakeVenues(t)
		v.scan = strings.Replace(cleanScan, c.field+`":"0"`, c.field+`":"`+c.value+`"`, 1)
		v.assertOutput("token_security", `{"symbol":"link"}`, "level="+c.level, "token_address="+linkAddress, "chain=ethereum")
	}
	v := newOKXOnlyVenues(t)
	v.scan = `"is_honeypot":"1"`
	const checksummed = `"token_address":"0x514910771AF9Ca656af840dff83E8264EcF986CA"`
	v.assertOutput("token_security", `{`+checksummed+`}`, "level=avoid", "checks.honeypot=true", "checks.proxy=null", "checks.buy_tax_pct=null")
	v.assertOutput("pre_trade_check", `{"symbol":"ETH",`+checksummed+`}`, "verdict=avoid")
	v.assertOutput("pre_trade_check", `{"symbol":"ETH","chain":"Base",`+checksummed+`}`, "verdict=caution", "factors.security.level=unknown")
	if !v.requireFailure("token_security", `{"chain":"base",`+checksummed+`}`).CallerAtFault {
		t.Error("an address with no token is not the caller's fault")
	}
	v.okx.spot, v.okx.perp = "NEW-USDT", "NEW-USDT-SWAP"
	v.assertOutput("pre_trade_check", `{"symbol":"NEW"}`, "verdict=caution", "factors.security.level=unknown")
}

func TestThousandUnitSymbols(t *testing.T) {
	for _, ticker := range []string{"SHIB", "1000shib", "SHIB1000USDT"} {
		v := newFakeVenues(t)
		v.binance.perp, v.bybit.perp = "1000SHIBUSDT", "SHIB1000USDT"
		arguments := fmt.Sprintf(`{"symbol":%q}`, ticker)
		v.assertOutput("orderbook_depth", arguments, "symbol=SHIB", "slippage_pct=0.011", "books.0.mid_price=2", "books.1.average_price=2.0005")
		v.assertOutput("open_interest", arguments, "open_interest.0.coins=1032000", "open_interest.1.coins=2100000")
		v.assertOutput("funding_rates", arguments, "rates.0.interval_hours=4", "median_funding_pct=0.071")
	}
	v := newFakeVenues(t)
	v.bybit.perp = "1INCHUSDT"
	v.assertOutput("funding_rates", `{"symbol":"1inch"}`, "symbol=1INCH", "median_funding_pct=0.08")
}
