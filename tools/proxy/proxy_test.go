package proxy_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/proxy"
)

func startServer(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func newJob(t *testing.T, upstream proxy.Upstream, timeout time.Duration) *tools.Job {
	t.Helper()
	catalog, err := tools.NewCatalog([]tools.Definition{{Name: "remote", Timeout: timeout, Prepare: proxy.New(upstream)}})
	if err != nil {
		t.Fatal(err)
	}
	job, err := catalog.All()[0].PrepareJob(context.Background(), []byte(`{"n": 1.10}`))
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func callUpstream(t *testing.T, upstream proxy.Upstream) (tools.Output, *tools.Failure) {
	t.Helper()
	return newJob(t, upstream, 0).Run(t.Context(), tools.Caller{})
}

func TestRequest(t *testing.T) {
	server := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintln(w, r.Method, r.Host, r.URL, string(body), r.Header["Content-Type"], r.Header["Authorization"], r.Header["X-Tollgate-Payer"], r.Header["X-Payment-Id"])
	})
	upstream := proxy.Upstream{URL: server.URL + "/run?v=2", Headers: map[string]string{"authorization": "Bearer abc", "host": "tool.test"}}
	const start = `POST tool.test /run?v=2 {"n": 1.10} [application/json] [Bearer abc] `
	for caller, expected := range map[tools.Caller]string{{Payer: "0xAb", PaymentID: "pay_1"}: "[0xAb] [pay_1]\n", {}: "[] []\n"} {
		if output, failure := newJob(t, upstream, 0).Run(t.Context(), caller); failure != nil || string(output.Body) != start+expected {
			t.Errorf("got %q, %v", output.Body, failure)
		}
	}
}

func TestResponses(t *testing.T) {
	for _, c := range []struct {
		status            int
		contentType, body string
		summary, message  string
	}{
		{status: 200, contentType: "application/json; charset=utf-8", body: `{"a":1}`},
		{status: 201, contentType: "image/png", body: "\x89PNG\x00"},
		{status: 200, contentType: "text/plain", body: strings.Repeat("a", 8<<20)},
		{status: 204},
		{200, "text/plain", strings.Repeat("a", 8<<20+1), "over 8 MiB", ""},
		{200, "Application/JSON", "<html>", "not valid JSON", ""},
		{200, "application/ld+json", "", "not valid JSON", ""},
		{307, "text/plain", "moved", "answered 307", ""},
		{401, "text/plain", "bad token", "answered 401", ""},
		{429, "text/plain", "slow down", "answered 429", ""},
		{500, "text/plain", "stack trace", "answered 500", ""},
		{400, "text/plain", "too long\n", "answered 400", "too long"},
		{404, "application/json", `{"error":"no such city"}`, "answered 404", "no such city"},
		{422, "application/json", `{"detail": [{"msg": "bad"}]}`, "answered 422", `{"detail":[{"msg":"bad"}]}`},
	} {
		var requests atomic.Int32
		server := startServer(t, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Content-Type", c.contentType)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})
		output, failure := callUpstream(t, proxy.Upstream{URL: server.URL})
		switch {
		case requests.Load() != 1:
			t.Errorf("%d: %d requests", c.status, requests.Load())
		case c.summary == "":
			if failure != nil || output.ContentType != c.contentType || string(output.Body) != c.body {
				t.Errorf("%d: got %q, %.40q, %v", c.status, output.ContentType, output.Body, failure)
			}
		case failure == nil || !strings.Contains(failure.Summary, c.summary) || failure.UpstreamStatus != c.status ||
			failure.UpstreamMessage != c.message || failure.CallerAtFault != (c.message != ""):
			t.Errorf("%d: got %#v", c.status, failure)
		}
	}
}

func TestLimitAppliesAfterDecompression(t *testing.T) {
	server := startServer(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		compressor := gzip.NewWriter(w)
		_, _ = compressor.Write(bytes.Repeat([]byte{0}, 9<<20))
		_ = compressor.Close()
	})
	if _, failure := callUpstream(t, proxy.Upstream{URL: server.URL}); failure == nil || !strings.Contains(failure.Summary, "over 8 MiB") {
		t.Errorf("got %v", failure)
	}
}

func TestBrokenConnectionIsNotRetried(t *testing.T) {
	var requests atomic.Int32
	server := startServer(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		// The first call leaves a connection in the pool, since only a reused one is ever retried.
		if requests.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
	})
	upstream := proxy.Upstream{URL: server.URL, Headers: map[string]string{"Idempotency-Key": "fixed"}}
	_, first := callUpstream(t, upstream)
	_, second := callUpstream(t, upstream)
	if first != nil || second == nil || second.CallerAtFault || requests.Load() != 2 {
		t.Errorf("got %v, then %v, in %d requests", first, second, requests.Load())
	}
}

func TestTimeoutCancelsTheUpstreamRequest(t *testing.T) {
	// Closing the server waits for this handler, so the test ends only if the request was canceled.
	server := startServer(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	})
	_, failure := newJob(t, proxy.Upstream{URL: server.URL}, 20*time.Millisecond).Run(t.Context(), tools.Caller{})
	if failure == nil || failure.Summary != "the tool timed out" {
		t.Errorf("got %v", failure)
	}
}

func TestFailuresRedactSecrets(t *testing.T) {
	server := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("drop") {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"why":"bad n","url":"%s%s","basic":%q,"token":"SECRET\/\u003ch"}`, r.Host, r.URL, r.Header.Get("Authorization"))
	})
	host := server.Listener.Addr().String()
	upstream := proxy.Upstream{
		URL:     "http://user:SECRETpass@" + host + "/SECRETpath?key=SECRET%2Bquery",
		Headers: map[string]string{"X-Key": "Token SECRET/<h"},
		Secrets: []string{"SECRETpath"},
	}
	_, failure := callUpstream(t, upstream)
	if expected := `{"why":"bad n","url":"[removed]/[removed]?[removed]","basic":"Basic [removed]","token":"[removed]"}`; failure.UpstreamMessage != expected {
		t.Errorf("got %s, expected %s", failure.UpstreamMessage, expected)
	}
	for _, suffix := range []string{"&drop=1", "\x7f"} {
		_, failure = callUpstream(t, proxy.Upstream{URL: upstream.URL + suffix})
		if text := failure.Summary + failure.Cause.Error(); strings.Contains(text, "SECRET") || strings.Contains(failure.Summary, host) {
			t.Errorf("leaked: %s", text)
		}
	}
}

func TestBurstsReuseConnections(t *testing.T) {
	const burst = 200
	var arrived sync.WaitGroup
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		arrived.Done()
		arrived.Wait()
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	job := newJob(t, proxy.Upstream{URL: server.URL}, 0)
	for range 2 {
		arrived.Add(burst)
		var calls sync.WaitGroup
		for range burst {
			calls.Go(func() {
				if _, failure := job.Run(t.Context(), tools.Caller{}); failure != nil {
					t.Error(failure.Cause)
				}
			})
		}
		calls.Wait()
	}
	if connections.Load() != burst {
		t.Errorf("two bursts of %d opened %d connections", burst, connections.Load())
	}
}
