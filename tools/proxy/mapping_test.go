package proxy_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/proxy"
)

func newProxyTool(t *testing.T, upstream proxy.Upstream) *tools.Tool {
	t.Helper()
	catalog, err := tools.NewCatalog([]tools.Definition{{Name: "remote", Prepare: proxy.New(upstream)}})
	if err != nil {
		t.Fatal(err)
	}
	return catalog.All()[0]
}

func TestMapping(t *testing.T) {
	server := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, strings.Join(strings.Fields(fmt.Sprintln(r.Method, r.RequestURI, strings.Join(r.TransferEncoding, ""), r.Header.Get("Content-Type"), string(body))), " "))
	})
	get := proxy.Upstream{Method: "get", URL: "/é/{id}.json?key=k&f={x}", Query: []proxy.Parameter{{Argument: "q"}, {Argument: "tags", Name: "t", Separator: "|"}}}
	put := proxy.Upstream{Method: "PUT", URL: "/{id}"}
	bodyArgument := proxy.Upstream{URL: "/", Body: "rows"}
	form := proxy.Upstream{URL: "/?key=k", Encoding: proxy.Form}
	const rejected = "Invalid argument "
	for _, c := range []struct {
		upstream            proxy.Upstream
		arguments, expected string
	}{
		{get, `{"id":"a b?#%2e;","q":"x&key=y+"}`, "GET /%C3%A9/a%20b%3F%23%252e%3B.json?key=k&f={x}&q=x%26key%3Dy%2B"},
		{get, `{"id":12345678901234567890,"q":[1.10,true,null],"tags":["a","b"]}`, "GET /%C3%A9/12345678901234567890.json?key=k&f={x}&q=1.10&q=true&t=a%7Cb"},
		{get, `{"id":1,"key":"mine"}`, rejected + "key"},
		{get, `{"id":1,"tags":["a|b"]}`, rejected + "tags"},
		{get, `{"id":1,"q":"` + strings.Repeat("a", 8000) + `"}`, rejected + "q"},
		{put, `{"b":1.10,"id":[1,2],"a":{"id":null}}`, `PUT /1%2C2 application/json {"b":1.10,"a":{"id":null}}`},
		{put, `{}`, rejected + "id"},
		{put, `{"id":null}`, rejected + "id"},
		{put, `{"id":""}`, rejected + "id"},
		{put, `{"id":"."}`, rejected + "id"},
		{put, `{"id":["\u002e."]}`, rejected + "id"},
		{put, `{"id":"a/b"}`, rejected + "id"},
		{put, `{"id":"a\\b"}`, rejected + "id"},
		{bodyArgument, `{"rows":[1,2]}`, "POST / application/json [1,2]"},
		{bodyArgument, `{}`, "POST /"},
		{bodyArgument, `{"other":1}`, rejected + "other"},
		{form, `{"a":"x=&","m":{"k":[{"n":1}]}}`, "POST /?key=k application/x-www-form-urlencoded a=x%3D%26&m%5Bk%5D%5B0%5D%5Bn%5D=1"},
		{form, `{"KEY":{"a":1}}`, rejected + "KEY"},
		{proxy.Upstream{Method: "DELETE", URL: "/{id}"}, `{"id":7}`, "DELETE /7"},
	} {
		c.upstream.URL = server.URL + c.upstream.URL
		job, err := newProxyTool(t, c.upstream).PrepareJob(context.Background(), []byte(c.arguments))
		if err != nil {
			if !strings.HasPrefix(err.Error(), c.expected+":") {
				t.Errorf("%.80s: %v", c.arguments, err)
			}
		} else if output, failure := job.Run(t.Context(), tools.Caller{}); failure != nil || string(output.Body) != c.expected {
			t.Errorf("%.80s: got %.200s, %v, expected %s", c.arguments, output.Body, failure, c.expected)
		}
	}
}

func TestAcceptedArgumentsRoundTrip(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	server := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%q %q", strings.Split(r.URL.Path, "/"), r.URL.Query())
	})
	tool := newProxyTool(t, proxy.Upstream{Method: "GET", URL: server.URL + "/a/{id}/b?key=k", Query: []proxy.Parameter{{Argument: "q"}}})
	rapid.Check(t, func(t *rapid.T) {
		id, q := rapid.StringMatching(`[.%2eF?#&=@:;+ é{}]{0,6}a`).Draw(t, "id"), rapid.String().Draw(t, "q")
		arguments, _ := json.Marshal(map[string]string{"id": id, "q": q})
		job, err := tool.PrepareJob(context.Background(), arguments)
		if err != nil {
			t.Fatal(err)
		}
		expected := fmt.Sprintf(`["" "a" %q "b"] map["key":["k"] "q":[%q]]`, id, q)
		if output, failure := job.Run(t.Context(), tools.Caller{}); string(output.Body) != expected {
			t.Fatalf("got %s, %v, expected %s", output.Body, failure, expected)
		}
	})
}

func TestNoMethodIsReplayed(t *testing.T) {
	for _, method := range []string{"GET", "HEAD", "OPTIONS", "DELETE", "PUT"} {
		var requests atomic.Int32
		var first atomic.Value
		server := startServer(t, func(_ http.ResponseWriter, r *http.Request) {
			if requests.Add(1) == 1 {
				first.Store(r.RemoteAddr)
			} else if first.Load() == r.RemoteAddr {
				panic(http.ErrAbortHandler)
			}
		})
		job, _ := newProxyTool(t, proxy.Upstream{Method: method, URL: server.URL}).PrepareJob(context.Background(), nil)
		_, warmUp := job.Run(t.Context(), tools.Caller{})
		if _, failure := job.Run(t.Context(), tools.Caller{}); warmUp != nil || failure == nil || requests.Load() != 2 {
			t.Errorf("%s: got %v, then %v, in %d requests", method, warmUp, failure, requests.Load())
		}
	}
}
