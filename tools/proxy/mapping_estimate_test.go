package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/internal/allocation"
	"github.com/tollgate/tollgate/tools/proxy"
)

func TestMappingStaysWithinTheMemoryEstimates(t *testing.T) {
	// PrepareJob sends no request.
	const origin = "http://127.0.0.1:1"
	upstreams := map[string]proxy.Upstream{
		"path":       {Method: "GET", URL: origin + "/{v}"},
		"query":      {Method: "GET", URL: origin + "/?key=k", Query: []proxy.Parameter{{Argument: "v", Name: strings.Repeat("é", 250)}}},
		"joined":     {Method: "GET", URL: origin, Query: []proxy.Parameter{{Argument: "v", Separator: "|"}}},
		"other JSON": {URL: origin, Query: []proxy.Parameter{{Argument: "q"}}},
		"JSON body":  {URL: origin, Body: "v"},
		"form":       {URL: origin + "/?key=k", Encoding: proxy.Form},
		"form body":  {URL: origin, Encoding: proxy.Form, Body: "v"},
	}
	var members []string
	for index := range 20_000 {
		members = append(members, fmt.Sprintf(`"\n%x":[]`, index))
	}
	manyMembers := "{" + strings.Join(members, ",") + "}"
	for _, text := range []string{
		`{"v":1}`,
		`{"v":[1,2,3,4,5]}`,
		`{"v":"` + strings.Repeat(" ", 2600) + `"}`,
		`{"v":[` + strings.Repeat("1,", 100_000) + `1]}`,
		`{"v":["` + strings.Repeat("a", 200_000) + `\t"]}`,
		`{"` + strings.Repeat("a", 200_000) + `\t":1}`,
		`{"v":` + strings.Repeat("[", 30) + strings.Repeat("{},", 60_000) + "1" + strings.Repeat("]", 30) + "}",
		`{"v":{"` + strings.Repeat("é", 250) + `":[` + strings.Repeat("1,", 2500) + `1]}}`,
		`{"v":` + manyMembers + "}",
		manyMembers,
	} {
		for name, upstream := range upstreams {
			tool, arguments := newProxyTool(t, upstream), []byte(text)
			var totalBytes int64
			retainedBytes := allocation.MeasureRetainedBytes(func() any {
				var job *tools.Job
				totalBytes = allocation.MeasureTotalBytes(func() { job, _ = tool.PrepareJob(t.Context(), arguments) })
				return job
			})
			if checkEstimate, jobEstimate := tool.EstimateCheckBytes(arguments), tool.EstimateJobBytes(arguments); totalBytes > checkEstimate || retainedBytes > jobEstimate {
				t.Errorf("%s %.30q: allocated %d bytes of an estimated %d, and kept %d of %d", name, text, totalBytes, checkEstimate, retainedBytes, jobEstimate)
			}
		}
	}
}

func TestDeferredFormBodyIsSentInFull(t *testing.T) {
	server := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, string(body))
	})
	tool := newProxyTool(t, proxy.Upstream{URL: server.URL, Encoding: proxy.Form})
	buildArguments := func(itemCount int) []byte {
		return []byte(`{"` + strings.Repeat("k", 500) + `":[` + strings.Repeat("1,", itemCount-1) + `1]}`)
	}
	job, err := tool.PrepareJob(t.Context(), buildArguments(100))
	if err != nil {
		t.Fatal(err)
	}
	expected := strings.Repeat("&"+strings.Repeat("k", 500)+"=1", 100)[1:]
	if output, failure := job.Run(t.Context(), tools.Caller{}); failure != nil || string(output.Body) != expected {
		t.Errorf("the upstream received %d bytes, expected %d: %v", len(output.Body), len(expected), failure)
	}
	if _, err := tool.PrepareJob(t.Context(), buildArguments(9000)); err == nil || !strings.Contains(err.Error(), "a form 4 MiB") {
		t.Errorf("a form of 4.5 MB: %v", err)
	}
}
