package builtin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/builtin"
	"github.com/tollgate/tollgate/tools/internal/allocation"
)

func TestLargestArgumentsStayWithinTheMemoryEstimates(t *testing.T) {
	catalog := newCatalog(t, builtin.ListDefault()...)
	check := func(name tools.Name, text string) {
		tool, _ := catalog.Find(name)
		arguments := []byte(text)
		var totalBytes int64
		retainedBytes := allocation.MeasureRetainedBytes(func() any {
			var job *tools.Job
			var err error
			totalBytes = allocation.MeasureTotalBytes(func() { job, err = tool.PrepareJob(t.Context(), arguments) })
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			return job
		})
		checkEstimate, jobEstimate := tool.EstimateCheckBytes(arguments), tool.EstimateJobBytes(arguments)
		if totalBytes > checkEstimate || retainedBytes > jobEstimate || jobEstimate > checkEstimate {
			t.Errorf("%s %.40s: allocated %d bytes of an estimated %d, and kept %d of %d", name, text, totalBytes, checkEstimate, retainedBytes, jobEstimate)
		}
	}
	for _, tool := range catalog.All() {
		check(tool.Name, string(tool.ExampleInput))
	}
	for _, decimal := range []string{"1", "1e-30", "1." + strings.Repeat("3", 30)} {
		// Only the last price differs, so the search for a second return reads them all.
		var series []string
		for index := range 50 {
			series = append(series, fmt.Sprintf(`"S%d":[%s2]`, index, strings.Repeat(decimal+",", 1999)))
		}
		check("analyze_correlations", `{"prices":{`+strings.Join(series, ",")+`}}`)
		check("analyze_confidence", `{"r_multiples":[`+strings.Repeat(decimal+",", 9999)+`2]}`)
		bar := fmt.Sprintf(`{"open":%s,"high":2,"low":%[1]s,"close":2,"volume":%[1]s}`, decimal)
		check("detect_patterns", `{"bars":[`+strings.Repeat(bar+",", 4999)+bar+`]}`)
	}
}
