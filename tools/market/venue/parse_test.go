package venue

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// staticTransport returns the same body for every request, without a socket.
type staticTransport []byte

func (b staticTransport) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(b))}, nil
}

func newStaticClient(body []byte) *Client {
	const local = "http://127.0.0.1"
	c := New(URLs{local, local, local, local, local})
	c.http.Transport = staticTransport(body)
	c.Now = func() time.Time { return time.UnixMilli(90_000_000) }
	return c
}

func assertResultsValid[T any](t *testing.T, results []Result[T], isValid func(T) bool) {
	t.Helper()
	for _, result := range results {
		if result.Err == nil && !isValid(result.Value) {
			t.Errorf("%s returned %+v", result.Venue, result.Value)
		}
	}
}

// The tools divide by these values and index these lists without checks.
func FuzzResponses(f *testing.F) {
	for _, seed := range []string{
		`{"bids":[["1","2"]],"asks":[["3","4"]]}`,
		`[{"timestamp":3600000,"sumOpenInterest":"1"},{"timestamp":"90000000","sumOpenInterest":"2","longShortRatio":"1"}]`,
		`{"retCode":0,"result":{"b":[["1","2"]],"a":[["3","4"]],"list":[{"fundingRate":"0","fundingIntervalHour":"8","timestamp":"90000000","buyRatio":"1","sellRatio":"0"}]}}`,
		`{"code":"0","data":[{"bids":[["1","2","1"]],"asks":[["3","4","1"]],"ctVal":"1","fundingRate":"1e-3","fundingTime":"1","nextFundingTime":"2"}]}`,
		`{"code":"0","data":[["90000000","1","2","3"],["3600000","1","0","3"]]}`,
		`{"code":1,"result":{"0x0000000000000000000000000000000000000000":{"is_proxy":"1","buy_tax":"-1"}}}`,
		`null`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		c := newStaticClient(body)
		assertResultsValid(t, c.Books.Query(t.Context(), "ETH"), func(b Book) bool {
			return b.Bids[0].Price.IsPositive() && b.Asks[0].Price.GreaterThanOrEqual(b.Bids[0].Price) && b.Lot.IsPositive() && b.Contract.IsPositive()
		})
		assertResultsValid(t, c.Funding.Query(t.Context(), "ETH"), func(f Funding) bool { return f.Hours.IsPositive() })
		assertResultsValid(t, c.OpenInterest.Query(t.Context(), "ETH"), func(o OpenInterest) bool { return o.Latest.IsPositive() && o.DayBefore.IsPositive() })
		assertResultsValid(t, c.Ratios.Query(t.Context(), "ETH"), func(r Ratio) bool { return r.LongShort.IsPositive() })
		assertResultsValid(t, c.Scans.Query(t.Context(), Token{1, common.Address{}}), func(s Scan) bool { return !s.BuyTax.Valid || !s.BuyTax.Decimal.IsNegative() })
	})
}

func TestCacheIsBounded(t *testing.T) {
	client := newStaticClient([]byte(`{"bids":[["1","2"]],"asks":[["3","4"]]}`))
	books := newCachedEndpoint((&host{client: client, url: "http://127.0.0.1", unwrap: unwrapBinance}).newEndpoint("/", newRateLimiter(1000, time.Second), 1), bookCachePolicy, newBook)
	for i := range 100 {
		if _, err := books.read(t.Context(), strconv.Itoa(i)); err != nil {
			t.Fatal(err)
		}
	}
	if cached := books.cache.Len(); cached != 64 {
		t.Errorf("%d books are kept", cached)
	}
}
