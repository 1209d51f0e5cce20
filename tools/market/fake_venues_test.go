package market_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/builtin"
	"github.com/tollgate/tollgate/tools/market/venue"
)

const (
	linkAddress = "0x514910771af9ca656af840dff83e8264ecf986ca"
	cleanScan   = `"is_honeypot":"0","can_take_back_ownership":"0","is_mintable":"0","is_proxy":"0","is_blacklisted":"0","buy_tax":"0","sell_tax":"0"`
)

// exchange is one venue's data for the single coin that it lists.
type exchange struct {
	spot, perp, bids, asks, rate string
	hours                        int
	interest, dayBefore, ratio   string
}

// fakeVenues serves every venue's wire format from one local server, each under its own first path segment.
type fakeVenues struct {
	t                   testing.TB
	binance, bybit, okx exchange
	contractSize, scan  string
	samples             int
	lag                 time.Duration
	// faults override the handler for paths with the given prefix.
	faults map[string]http.HandlerFunc

	client   *venue.Client
	catalog  *tools.Catalog
	elapsed  atomic.Int64
	mu       sync.Mutex
	requests map[string]int
}

// newFakeVenues lists ETH. At 8 hours the rates are 0.062%, 0.08% and 0.05%, and the ratios are 1.4, 1.5 and 1.2.
// Open interest has moved by 3.2%, 5% and 1%. Binance has the best book: 0.22 over a mid price of 2000 is 0.011%.
func newFakeVenues(t testing.TB) *fakeVenues {
	v := &fakeVenues{
		t: t, contractSize: "0.1", scan: cleanScan, samples: 100, faults: map[string]http.HandlerFunc{}, requests: map[string]int{},
		binance: exchange{"ETHUSDT", "ETHUSDT", `["1999.78","100"]`, `["2000.22","100"]`, "0.00031", 4, "1032", "1000", "1.4"},
		bybit:   exchange{"ETHUSDT", "ETHUSDT", `["1999.5","100"]`, `["2000.5","100"]`, "0.0001", 1, "2100", "2000", `"buyRatio":"0.6","sellRatio":"0.4"`},
		okx:     exchange{"ETH-USDT", "ETH-USDT-SWAP", `["1999","1000","3"]`, `["2001","1000","7"]`, "0.000125", 2, "505", "500", "1.2"},
	}
	server := httptest.NewServer(v)
	t.Cleanup(server.Close)
	v.client = venue.New(venue.URLs{
		BinanceSpot: server.URL + "/binance", BinanceFutures: server.URL + "/binance",
		Bybit: server.URL + "/bybit", OKX: server.URL + "/okx", GoPlus: server.URL + "/goplus",
	})
	v.client.Now, v.client.GracePeriod, v.client.Timeout = v.now, 20*time.Second, time.Minute
	var err error
	if v.catalog, err = tools.NewCatalog(slices.DeleteFunc(builtin.ListWithVenues(v.client), func(d tools.Definition) bool { return d.Ready == nil })); err != nil {
		t.Fatal(err)
	}
	return v
}

// newOKXOnlyVenues blocks Binance and Bybit, as for a host in the US.
func newOKXOnlyVenues(t *testing.T) *fakeVenues {
	v := newFakeVenues(t)
	v.faults["/binance"] = newStaticHandler(451, `{"code":0,"msg":"Service unavailable from a restricted location"}`)
	v.faults["/bybit"] = newStaticHandler(403, `<html>Blocked</html>`)
	return v
}

func newStaticHandler(status int, body string, retryAfter ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Retry-After"] = retryAfter
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func (v *fakeVenues) now() time.Time {
	return time.UnixMilli(1_800_000_000_000).Add(time.Duration(v.elapsed.Load()))
}

func (v *fakeVenues) advanceClock(duration time.Duration) { v.elapsed.Add(int64(duration)) }

func (v *fakeVenues) countRequests(prefix string) (total int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for uri, count := range v.requests {
		if strings.HasPrefix(uri, prefix) {
			total += count
		}
	}
	return total
}

func (v *fakeVenues) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v.mu.Lock()
	v.requests[r.RequestURI]++
	v.mu.Unlock()
	for prefix, fault := range v.faults {
		if strings.HasPrefix(r.URL.Path, prefix) {
			fault(w, r)
			return
		}
	}
	v.serveVenue(w, r)
}

func (v *fakeVenues) serveVenue(w http.ResponseWriter, r *http.Request) {
	name, path, _ := strings.Cut(r.URL.Path[1:], "/")
	switch query := r.URL.Query(); name {
	case "binance":
		v.newBinanceHandler(path, query.Get("symbol"))(w, r)
	case "bybit":
		v.newBybitHandler(path, query.Get("category"), query.Get("symbol"))(w, r)
	case "okx":
		v.newOKXHandler(path, query.Get("instId"))(w, r)
	default:
		if path != "api/v1/token_security/1" || query.Get("contract_addresses") != linkAddress {
			fmt.Fprint(w, `{"code":1,"message":"OK","result":{}}`)
			return
		}
		fmt.Fprintf(w, `{"code":1,"message":"OK","result":{%q:{%s}}}`, linkAddress, v.scan)
	}
}

// buildHistory returns rows newest first. Every sample is an outlier, except the latest and the one a day earlier.
func (v *fakeVenues) buildHistory(e exchange, row string) (rows []string) {
	for i := range v.samples {
		value := "7"
		switch i {
		case 0:
			value = e.interest
		case 96:
			value = e.dayBefore
		}
		rows = append(rows, fmt.Sprintf(row, v.now().Add(-v.lag-time.Duration(i)*15*time.Minute).UnixMilli(), value))
	}
	return rows
}

func (v *fakeVenues) newBinanceHandler(path, symbol string) http.HandlerFunc {
	e, now := v.binance, v.now().Add(-v.lag).UnixMilli()
	ok := func(format string, values ...any) http.HandlerFunc {
		return newStaticHandler(200, fmt.Sprintf(format, values...))
	}
	listed := e.perp
	if path == "api/v3/depth" {
		listed = e.spot
	}
	switch {
	case path == "fapi/v1/fundingInfo" && e.hours == 8:
		return ok(`[{"symbol":"OTHERUSDT","fundingIntervalHours":4,"updateTime":null}]`)
	case path == "fapi/v1/fundingInfo":
		return ok(`[{"symbol":%q,"fundingIntervalHours":%d,"disclaimer":false}]`, e.perp, e.hours)
	case symbol != listed && strings.HasPrefix(path, "futures/data"):
		return ok(`[]`)
	case symbol != listed:
		return newStaticHandler(400, `{"code":-1121,"msg":"Invalid symbol."}`)
	case path == "api/v3/depth", path == "fapi/v1/depth":
		return ok(`{"lastUpdateId":1,"bids":[%s],"asks":[%s]}`, e.bids, e.asks)
	case path == "fapi/v1/premiumIndex":
		return ok(`{"symbol":%q,"lastFundingRate":%q,"nextFundingTime":%d,"time":%[3]d}`, symbol, e.rate, now)
	case path == "futures/data/openInterestHist":
		rows := v.buildHistory(e, `{"timestamp":%d,"sumOpenInterest":%q,"sumOpenInterestValue":"9"}`)
		slices.Reverse(rows)
		return ok(`[%s]`, strings.Join(rows, ","))
	case path == "futures/data/globalLongShortAccountRatio":
		return ok(`[{"longShortRatio":"9","timestamp":"%d"},{"longShortRatio":%q,"timestamp":"%d"}]`, now-300_000, e.ratio, now)
	}
	return http.NotFound
}

func (v *fakeVenues) newBybitHandler(path, category, symbol string) http.HandlerFunc {
	e, now := v.bybit, v.now().Add(-v.lag).UnixMilli()
	ok := func(format string, values ...any) http.HandlerFunc {
		return newStaticHandler(200, `{"retCode":0,"retMsg":"OK","result":`+fmt.Sprintf(format, values...)+`,"retExtInfo":{},"time":1}`)
	}
	if symbol != map[string]string{"spot": e.spot, "linear": e.perp}[category] {
		return newStaticHandler(200, `{"retCode":10001,"retMsg":"Not supported symbols","result":{}}`)
	}
	switch path {
	case "v5/market/orderbook":
		return ok(`{"s":%q,"b":[%s],"a":[%s],"ts":%d,"u":1}`, symbol, e.bids, e.asks, now)
	case "v5/market/tickers":
		return ok(`{"category":"linear","list":[{"fundingRate":%q,"fundingIntervalHour":"%d"}]}`, e.rate, e.hours)
	case "v5/market/open-interest":
		return ok(`{"list":[%s]}`, strings.Join(v.buildHistory(e, `{"timestamp":"%d","openInterest":%q}`), ","))
	case "v5/market/account-ratio":
		return ok(`{"list":[{%s,"timestamp":"%d"},{"buyRatio":"0.9","sellRatio":"0.1","timestamp":"%d"}]}`, e.ratio, now, now-300_000)
	}
	return http.NotFound
}

func (v *fakeVenues) newOKXHandler(path, instrument string) http.HandlerFunc {
	e, now := v.okx, v.now().Add(-v.lag).UnixMilli()
	ok := func(format string, values ...any) http.HandlerFunc {
		return newStaticHandler(200, `{"code":"0","msg":"","data":[`+fmt.Sprintf(format, values...)+`]}`)
	}
	if instrument != e.spot && instrument != e.perp {
		return newStaticHandler(200, `{"code":"51001","msg":"Instrument ID does not exist","data":[]}`)
	}
	switch strings.TrimPrefix(path, "api/v5/") {
	case "market/books-full":
		return ok(`{"asks":[%s],"bids":[%s],"ts":"%d"}`, e.asks, e.bids, now)
	case "public/instruments":
		return ok(`{"instId":%q,"ctVal":%q}`, instrument, v.contractSize)
	case "public/funding-rate":
		return ok(`{"fundingRate":%q,"nextFundingRate":"","fundingTime":"%d","nextFundingTime":"%d"}`, e.rate, now, now+int64(e.hours)*3_600_000)
	case "rubik/stat/contracts/open-interest-history":
		return ok(`%s`, strings.Join(v.buildHistory(e, `["%d","9",%q,"9"]`), ","))
	case "rubik/stat/contracts/long-short-account-ratio-contract":
		return ok(`["%d",%q],["%d","9"]`, now, e.ratio, now-300_000)
	}
	return http.NotFound
}

func (v *fakeVenues) findTool(name tools.Name) *tools.Tool {
	tool, _ := v.catalog.Find(name)
	return tool
}

func (v *fakeVenues) prepareJob(name tools.Name, arguments string) *tools.Job {
	v.t.Helper()
	job, err := v.findTool(name).PrepareJob(context.Background(), []byte(arguments))
	if err != nil {
		v.t.Fatal(err)
	}
	return job
}

func (v *fakeVenues) requireFailure(name tools.Name, arguments string) *tools.Failure {
	v.t.Helper()
	output, failure := v.prepareJob(name, arguments).Run(v.t.Context(), tools.Caller{})
	if failure == nil {
		v.t.Fatalf("%s returned %s", name, output.Body)
	}
	return failure
}

// assertOutput calls a tool. Each expectation is "path=JSON", with a path such as books.0.venue.
func (v *fakeVenues) assertOutput(name tools.Name, arguments string, expectations ...string) {
	v.t.Helper()
	output, failure := v.prepareJob(name, arguments).Run(v.t.Context(), tools.Caller{})
	if failure != nil {
		v.t.Fatalf("%s %s: %v", name, arguments, failure.Cause)
	}
	for _, expected := range expectations {
		path, value, _ := strings.Cut(expected, "=")
		if got := strings.Trim(string(getJSONPath(output.Body, path)), `"`); got != value {
			v.t.Errorf("%s: %s is %s, expected %s, in %s", arguments, path, got, value, output.Body)
		}
	}
}

func getJSONPath(text json.RawMessage, path string) json.RawMessage {
	for step := range strings.SplitSeq(path, ".") {
		var list []json.RawMessage
		var object map[string]json.RawMessage
		if index, err := strconv.Atoi(step); err == nil && json.Unmarshal(text, &list) == nil && index < len(list) {
			text = list[index]
		} else if json.Unmarshal(text, &object) == nil {
			text = object[step]
		}
	}
	return text
}
