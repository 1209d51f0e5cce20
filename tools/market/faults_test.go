package market_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tollgate/tollgate/tools"
)

func TestInvalidArgumentsAreRejectedBeforePayment(t *testing.T) {
	v := newFakeVenues(t)
	for _, c := range []struct {
		tool                tools.Name
		arguments, expected string
	}{
		{"pre_trade_check", `{}`, "Missing required argument: symbol"},
		{"pre_trade_check", `{"symbol":"ETH&limit=1"}`, "symbol: must match"},
		{"pre_trade_check", `{"symbol":"ETH","size_usd":0}`, "size_usd: must be at least 1"},
		{"orderbook_depth", `{"symbol":"ETH","size_usd":1e10}`, "size_usd: must be at most"},
		{"pre_trade_check", `{"symbol":"ETH","token_address":"0x12"}`, "token_address: must match"},
		{"pre_trade_check", `{"symbol":"ETH","token_address":"0x514910771AF9ca656af840dff83e8264ecf986ca"}`, "checksum"},
		{"pre_trade_check", `{"symbol":"LINK","chain":"base"}`, "token_address: is required for LINK on base"},
		{"token_security", `{"token_address":"0x` + strings.Repeat("0", 40) + `"}`, "zero address"},
		{"token_security", `{"symbol":"LINK","chain":"../1"}`, "chain: value must be one of"},
		{"token_security", `{"symbol":"BTC"}`, "native coin"},
		{"token_security", `{"symbol":"NEW"}`, "token_address: is required"},
	} {
		if _, err := v.findTool(c.tool).PrepareJob(context.Background(), []byte(c.arguments)); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: got %v, expected %s", c.arguments, err, c.expected)
		}
	}
}

func TestUnknownSymbolIsTheCallersFault(t *testing.T) {
	for _, v := range []*fakeVenues{newFakeVenues(t), newOKXOnlyVenues(t)} {
		for range 12 {
			if failure := v.requireFailure("pre_trade_check", `{"symbol":"NOPE"}`); !failure.CallerAtFault || !strings.Contains(failure.Summary, "NOPE") {
				t.Fatalf("got %+v", failure)
			}
		}
		if err := v.findTool("pre_trade_check").CheckAvailable(); err != nil || v.countRequests("/okx") != 5 {
			t.Errorf("%v, after %d requests to OKX", err, v.countRequests("/okx"))
		}
	}
}

func TestVenueErrorStartsABackoff(t *testing.T) {
	medianWithout := map[string]string{"/binance": "0.065", "/bybit": "0.056", "/okx": "0.071"}
	for _, c := range []struct {
		path  string
		fault http.HandlerFunc
		pause time.Duration
	}{
		{"/binance", newStaticHandler(451, `{"code":0}`), 10 * time.Minute},
		{"/binance", newStaticHandler(429, `{"code":-1003}`, "40"), 40 * time.Second},
		{"/binance", newStaticHandler(418, `{"code":-1003}`, "7200"), 2 * time.Hour},
		{"/binance", newStaticHandler(200, `<html>`), 5 * time.Second},
		{"/bybit", newStaticHandler(403, ``), 10 * time.Minute},
		{"/bybit", newStaticHandler(200, `{"retCode":10006,"result":{}}`), 5 * time.Second},
		{"/bybit", newStaticHandler(200, `{"retCode":10009,"result":{}}`), 10 * time.Minute},
		{"/bybit", newStaticHandler(200, `{"retCode":10016,"result":{}}`), 5 * time.Second},
		{"/okx", newStaticHandler(200, `{"code":"50011","data":[]}`), 5 * time.Second},
		{"/okx", newStaticHandler(200, `{"code":"50013","data":[]}`), 5 * time.Second},
		{"/okx", newStaticHandler(200, `{"code":"0","data":[]}`+strings.Repeat(" ", 2<<20)), 5 * time.Second},
		{"/goplus", newStaticHandler(200, `{"code":4029}`), time.Minute},
		{"/goplus", newStaticHandler(200, `{"code":2,"result":{}}`), 3 * time.Second},
	} {
		v := newFakeVenues(t)
		v.faults[c.path] = c.fault
		for step, wait := range []time.Duration{0, c.pause - time.Millisecond, time.Millisecond} {
			v.advanceClock(wait)
			if c.path == "/goplus" {
				_ = v.requireFailure("token_security", `{"symbol":"LINK"}`)
			} else {
				v.assertOutput("funding_rates", ethArguments, "median_funding_pct="+medianWithout[c.path])
			}
			if got, expected := v.countRequests(c.path), 1+step/2; got != expected {
				t.Errorf("%s with a pause of %s: %d requests at step %d, expected %d", c.path, c.pause, got, step, expected)
			}
		}
	}
}

func TestToolIsUnavailableWhileAllVenuesBackOff(t *testing.T) {
	v := newFakeVenues(t)
	v.faults["/"] = newStaticHandler(502, "")
	tool := v.findTool("pre_trade_check")
	for _, seconds := range []time.Duration{5, 10, 20, 40, 60, 60} {
		if v.requireFailure(tool.Name, ethArguments).CallerAtFault {
			t.Fatal("an outage is the caller's fault")
		}
		v.advanceClock(seconds*time.Second - 1)
		if tool.CheckAvailable() == nil || v.findTool("funding_rates").CheckAvailable() == nil || v.findTool("token_security").CheckAvailable() != nil {
			t.Fatalf("unexpected tool availability within %d s", seconds)
		}
		if v.advanceClock(1); tool.CheckAvailable() != nil {
			t.Fatalf("unavailable after %d s", seconds)
		}
	}
	clear(v.faults)
	v.assertOutput(tool.Name, ethArguments, "factors.liquidity.level=ok")
}

func TestRequestsStayWithinTheRateLimit(t *testing.T) {
	v := newFakeVenues(t)
	for i := range 9 {
		_ = v.requireFailure("token_security", fmt.Sprintf(`{"token_address":"0x%040d"}`, i+1))
	}
	if requestCount := v.countRequests("/goplus"); requestCount != 5 || v.findTool("token_security").CheckAvailable() == nil {
		t.Fatalf("%d requests in a burst, or the tool is still available", requestCount)
	}
	v.advanceClock(12 * time.Second)
	v.assertOutput("token_security", `{"symbol":"LINK"}`, "level=ok")
}

func TestSlowVenuesDoNotDelayTheResult(t *testing.T) {
	v := newFakeVenues(t)
	release := make(chan struct{})
	defer close(release)
	hang := func(http.ResponseWriter, *http.Request) { <-release }
	v.faults["/binance"], v.faults["/goplus"], v.client.GracePeriod = hang, hang, 20*time.Millisecond
	v.assertOutput("pre_trade_check", `{"symbol":"ETH","token_address":"`+linkAddress+`"}`, "factors.liquidity.level=ok", "factors.crowding.level=ok",
		"sources.0.error=too slow", "factors.security.reason=GoPlus gave no scan: too slow.")
}

func TestConcurrentCallsShareRequestsDespiteCancellation(t *testing.T) {
	v := newFakeVenues(t)
	const arguments = `{"symbol":"ETH","token_address":"` + linkAddress + `"}`
	arrived, release := make(chan struct{}, 10_000), make(chan struct{})
	v.faults["/"] = func(w http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-release
		v.serveVenue(w, r)
	}
	ctx, cancel := context.WithCancel(t.Context())
	job := v.prepareJob("pre_trade_check", arguments)
	var first, others sync.WaitGroup
	first.Go(func() { _, _ = job.Run(ctx, tools.Caller{}) })
	// Six books, three each of the rates, open interest and ratios, and the scan.
	for range 16 {
		<-arrived
	}
	for range 200 {
		others.Go(func() {
			v.assertOutput("pre_trade_check", arguments, "factors.liquidity.slippage_pct=0.011", "factors.carry.median_funding_pct=0.062", "factors.security.level=ok")
		})
	}
	cancel()
	first.Wait()
	close(release)
	others.Wait()
	// Binance's intervals and OKX's contract size are the other two.
	if len(v.requests) != 18 || v.countRequests("") != 18 {
		t.Errorf("got the requests %v", v.requests)
	}
}
