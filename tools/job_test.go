package tools_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/tollgate/tollgate/tools"
)

// newScriptedTool returns a tool whose "do" argument selects its behavior.
func newScriptedTool(t *testing.T, openDuration time.Duration) *tools.Tool {
	type script struct{ Do string }
	return newTool(t, tools.Definition{BreakerOpenDuration: openDuration, Prepare: tools.NewTypedPrepare(nil, func(_ context.Context, s script) (string, error) {
		switch s.Do {
		case "fail":
			return "", errors.New("private detail")
		case "panic":
			panic("private detail")
		case "reject":
			return "", &tools.Failure{CallerAtFault: true, UpstreamMessage: "a\x00\xff" + strings.Repeat("é", 2000)}
		case "hang":
			time.Sleep(time.Hour)
		}
		return "done", nil
	})})
}

func runAction(ctx context.Context, t *testing.T, tool *tools.Tool, action string) *tools.Failure {
	t.Helper()
	job, err := tool.PrepareJob(context.Background(), json.RawMessage(`{"do":"`+action+`"}`))
	if err != nil {
		t.Fatal(err)
	}
	_, failure := job.Run(ctx, tools.Caller{})
	return failure
}

// runWithFakeClock runs test in a synctest bubble, and then waits for hanging runs to return.
func runWithFakeClock(t *testing.T, name string, test func(*testing.T, *tools.Tool)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			defer time.Sleep(time.Hour)
			test(t, newScriptedTool(t, 0))
		})
	})
}

func TestJobFailures(t *testing.T) {
	runWithFakeClock(t, "errors and panics are hidden from the caller", func(t *testing.T, tool *tools.Tool) {
		for _, action := range []string{"fail", "panic"} {
			failure := runAction(t.Context(), t, tool, action)
			if failure.Summary != "the tool failed" || failure.CallerAtFault || !strings.Contains(failure.Cause.Error(), "private detail") {
				t.Errorf("%s returned %#v", action, failure)
			}
		}
	})
	runWithFakeClock(t, "a tool that ignores its context times out", func(t *testing.T, tool *tools.Tool) {
		start := time.Now()
		if failure := runAction(t.Context(), t, tool, "hang"); failure.Summary != "the tool timed out" || time.Since(start) != 30*time.Second {
			t.Errorf("got %v after %s", failure, time.Since(start))
		}
	})
	runWithFakeClock(t, "an upstream's message can be stored", func(t *testing.T, tool *tools.Tool) {
		text := runAction(t.Context(), t, tool, "reject").UpstreamMessage
		if !strings.HasPrefix(text, "a") || !utf8.ValidString(text) || strings.Contains(text, "\x00") || utf8.RuneCountInString(text) > 501 {
			t.Errorf("got %q", text)
		}
	})
}
