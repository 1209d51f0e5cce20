package tools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tollgate/tollgate/tools"
)

// runAs has each of callerCount callers, named after group, run the actions in order.
func runAs(ctx context.Context, t *testing.T, tool *tools.Tool, group string, callerCount int, actions ...string) {
	t.Helper()
	for index := range callerCount {
		for _, action := range actions {
			job, err := tool.PrepareJob(t.Context(), json.RawMessage(`{"do":"`+action+`"}`))
			if err != nil {
				t.Fatal(err)
			}
			_, failure := job.Run(ctx, tools.Caller{ID: fmt.Sprint(group, index)})
			if (failure == nil) != (action == "succeed") {
				t.Fatalf("action %s returned %v", action, failure)
			}
		}
	}
}

func assertOpen(t *testing.T, tool *tools.Tool, expected bool) {
	t.Helper()
	if err := tool.CheckAvailable(); (err != nil) != expected {
		t.Fatalf("CheckAvailable() = %v, expected open: %v", err, expected)
	}
}

func TestBreaker(t *testing.T) {
	runWithFakeClock(t, "counts an unsettled failure only for a caller that it has served", func(t *testing.T, tool *tools.Tool) {
		failUnsettled := func() {
			for index := range 10 {
				job, err := tool.PrepareJob(t.Context(), json.RawMessage(`{"do":"fail"}`))
				if err != nil {
					t.Fatal(err)
				}
				_, _ = job.Run(t.Context(), tools.Caller{ID: fmt.Sprint("wallet", index), IsUnsettled: true})
			}
		}
		failUnsettled()
		assertOpen(t, tool, false)
		runAs(t.Context(), t, tool, "wallet", 10, "succeed")
		failUnsettled()
		assertOpen(t, tool, true)
	})
	runWithFakeClock(t, "opens at ten failures by five callers, at any rate", func(t *testing.T, tool *tools.Tool) {
		runAs(t.Context(), t, tool, "first", 4, "panic", "hang", "reject")
		runAs(t.Context(), t, tool, "second", 1, "hang")
		assertOpen(t, tool, false)
		runAs(t.Context(), t, tool, "second", 1, "fail")
		assertOpen(t, tool, true)
	})
	runWithFakeClock(t, "stays closed on any number of failures by four callers", func(t *testing.T, tool *tools.Tool) {
		for range 100 {
			runAs(t.Context(), t, tool, "caller", 4, "fail")
		}
		assertOpen(t, tool, false)
	})
	runWithFakeClock(t, "ignores new callers while the tool works for another", func(t *testing.T, tool *tools.Tool) {
		runAs(t.Context(), t, tool, "served", 1, "succeed")
		runAs(t.Context(), t, tool, "new", 100, "fail")
		assertOpen(t, tool, false)
		runAs(t.Context(), t, tool, "served", 1, "fail")
		assertOpen(t, tool, true)
	})
	runWithFakeClock(t, "opens when ten of many served callers fail in sequence", func(t *testing.T, tool *tools.Tool) {
		runAs(t.Context(), t, tool, "caller", 500, "succeed")
		runAs(t.Context(), t, tool, "caller", 9, "fail")
		assertOpen(t, tool, false)
		runAs(t.Context(), t, tool, "caller", 10, "fail")
		assertOpen(t, tool, true)
	})
	runWithFakeClock(t, "opens when it fails for half of its callers", func(t *testing.T, tool *tools.Tool) {
		runAs(t.Context(), t, tool, "served", 10, "succeed")
		runAs(t.Context(), t, tool, "failing", 9, "succeed", "fail")
		assertOpen(t, tool, false)
		runAs(t.Context(), t, tool, "last", 1, "succeed", "fail")
		assertOpen(t, tool, true)
	})
	runWithFakeClock(t, "forgets failures that are a minute old and precede a success", func(t *testing.T, tool *tools.Tool) {
		runAs(t.Context(), t, tool, "early", 9, "succeed", "fail")
		runAs(t.Context(), t, tool, "served", 1, "succeed")
		time.Sleep(time.Minute)
		runAs(t.Context(), t, tool, "late", 9, "succeed", "fail")
		assertOpen(t, tool, false)
	})
	runWithFakeClock(t, "ignores rejected arguments and canceled calls", func(t *testing.T, tool *tools.Tool) {
		runAs(t.Context(), t, tool, "caller", 50, "reject")
		canceled, cancel := context.WithCancel(t.Context())
		cancel()
		runAs(canceled, t, tool, "caller", 50, "hang")
		assertOpen(t, tool, false)
	})
	runWithFakeClock(t, "runs jobs while open, and reopens only on other callers' failures", func(t *testing.T, tool *tools.Tool) {
		runAs(t.Context(), t, tool, "first", 10, "fail")
		time.Sleep(14 * time.Second)
		runAs(t.Context(), t, tool, "late", 10, "fail")
		assertOpen(t, tool, true)
		time.Sleep(2 * time.Second)
		runAs(t.Context(), t, tool, "first", 10, "fail", "fail")
		assertOpen(t, tool, false)
		runAs(t.Context(), t, tool, "second", 10, "fail")
		assertOpen(t, tool, true)
	})
	runWithFakeClock(t, "a success after a disconnect does not make a caller known", func(t *testing.T, tool *tools.Tool) {
		runAs(t.Context(), t, tool, "served", 1, "succeed")
		disconnected := make(chan struct{})
		close(disconnected)
		for index := range 10 {
			job, err := tool.PrepareJob(t.Context(), json.RawMessage(`{"do":"succeed"}`))
			if err != nil {
				t.Fatal(err)
			}
			if _, failure := job.Run(t.Context(), tools.Caller{ID: fmt.Sprint("new", index), Disconnected: disconnected}); failure != nil {
				t.Fatal(failure)
			}
		}
		runAs(t.Context(), t, tool, "new", 10, "fail", "fail")
		assertOpen(t, tool, false)
	})
	runWithFakeClock(t, "a pause does not age out a success", func(t *testing.T, tool *tools.Tool) {
		runAs(t.Context(), t, tool, "served", 1, "succeed")
		time.Sleep(50 * time.Second)
		runAs(t.Context(), t, tool, "known", 5, "succeed")
		runAs(t.Context(), t, tool, "known", 5, "fail", "fail")
		assertOpen(t, tool, true)
		time.Sleep(16 * time.Second)
		runAs(t.Context(), t, tool, "new", 10, "fail")
		assertOpen(t, tool, false)
	})
	runWithFakeClock(t, "five callers cannot keep it open", func(t *testing.T, tool *tools.Tool) {
		const totalSeconds = 3600
		openSeconds := 0
		for range totalSeconds {
			if tool.CheckAvailable() == nil {
				runAs(t.Context(), t, tool, "caller", 5, "succeed", "fail", "fail")
			}
			if tool.CheckAvailable() != nil {
				openSeconds++
			}
			time.Sleep(time.Second)
		}
		if openSeconds != totalSeconds/40 {
			t.Errorf("open for %d of %d seconds, expected %d", openSeconds, totalSeconds, totalSeconds/40)
		}
	})
	synctest.Test(t, func(t *testing.T) {
		tool := newScriptedTool(t, time.Second)
		runAs(t.Context(), t, tool, "caller", 10, "fail")
		assertOpen(t, tool, true)
		time.Sleep(2 * time.Second)
		assertOpen(t, tool, false)
	})
}
