package tools_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tollgate/tollgate/tools"
)

// receiver is a caller's Stream that disconnects after sendLimit calls of Send, if that is positive.
type receiver struct {
	events               string
	sendCount, sendLimit int
}

func (r *receiver) Begin(string) error { return nil }

func (r *receiver) Send(events []byte) error {
	if r.sendCount++; r.sendLimit > 0 && r.sendCount > r.sendLimit {
		return io.ErrClosedPipe
	}
	r.events += string(events)
	return nil
}

func newStreamJob(t *testing.T, run tools.Run) *tools.Job {
	t.Helper()
	catalog, err := tools.NewCatalog([]tools.Definition{{Name: "stream", Prepare: func(json.RawMessage) (tools.Run, error) { return run, nil }}})
	if err != nil {
		t.Fatal(err)
	}
	job, err := catalog.All()[0].PrepareJob(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return job
}

// newStreamingRun returns a Run that waits for interval before it sends each chunk.
func newStreamingRun(interval time.Duration, chunks ...string) tools.Run {
	return func(ctx context.Context, caller tools.Caller) (tools.Output, error) {
		_ = caller.Stream.Begin("text/event-stream")
		for _, chunk := range chunks {
			if interval > 0 {
				select {
				case <-time.After(interval):
				case <-ctx.Done():
				}
			}
			if err := caller.Stream.Send([]byte(chunk)); err != nil {
				return tools.Output{}, err
			}
		}
		return tools.Output{}, nil
	}
}

func getSummary(failure *tools.Failure) string {
	if failure == nil {
		return ""
	}
	return failure.Summary
}

func TestSendFailsAfterTheToolTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		returned, late := make(chan struct{}), make(chan error)
		job := newStreamJob(t, func(_ context.Context, caller tools.Caller) (tools.Output, error) {
			_ = caller.Stream.Begin("text/event-stream")
			_ = caller.Stream.Send([]byte("data: early\n\n"))
			<-returned
			late <- caller.Stream.Send([]byte("data: late\n\n"))
			return tools.Output{}, nil
		})
		var caller receiver
		output, failure := job.Run(t.Context(), tools.Caller{Stream: &caller})
		close(returned)
		if err := <-late; err == nil || getSummary(failure) != "the tool timed out" || output.Body != nil || caller.events != "data: early\n\n" {
			t.Errorf("got %+v, %v; the caller received %q, and the late event returned %v", output, failure, caller.events, err)
		}
	})
}

func TestStreamIdleTimeoutAndMaxDuration(t *testing.T) {
	const event, comment = "data: 1\n\n", ": ping\n\n"
	repeat := func(chunk string, count int) []string {
		return strings.SplitAfterN(strings.Repeat(chunk, count), "\n\n", count)
	}
	for name, c := range map[string]struct {
		interval time.Duration
		chunks   []string
		expected string
	}{
		"45 seconds of events":            {time.Second, repeat(event, 46), ""},
		"comments after an event":         {20 * time.Second, append([]string{event}, repeat(comment, 10)...), ""},
		"comments before the first event": {20 * time.Second, []string{comment, comment, event}, "the tool timed out"},
		"a gap longer than the timeout":   {31 * time.Second, []string{event}, "the tool timed out"},
		"two hours of events":             {7 * time.Second, repeat(event, 1000), "the stream exceeded max_stream_duration"},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, failure := newStreamJob(t, newStreamingRun(c.interval, c.chunks...)).Run(t.Context(), tools.Caller{})
			if summary := getSummary(failure); summary != c.expected {
				t.Errorf("%s: got failure %q, expected %q", name, summary, c.expected)
			}
		})
	}
}

const noEventSummary, errorEventSummary = "the tool's stream carried no event", "the tool's stream ended with an error event"

var streamFailures = map[string]string{
	"":                              noEventSummary,
	": ping\n\nretry: 5\nid: 1\n\n": noEventSummary,
	"event: ping\n\ndata:\n\ndata: [DONE]\n\n": noEventSummary,
	"event: error\ndata: no\n\n":               errorEventSummary,
	"data: no\r\nevent:error\r\n\r\n":          errorEventSummary,
	"\ufeffevent: error\rdata: no":             errorEventSummary,
	"event: error\n\ndata: [DONE]\n\n":         errorEventSummary,
	"data: 1\n\nevent: error\ndata: no\n\n":    errorEventSummary,
	"event: error\ndata: no\n\ndata: 1\n\n":    "",
	"event: error_count\ndata: 0\n\n":          "",
	"data: event: error\n\n":                   "",
	"data: 1":                                  "",
	"{\"line\":1}\n":                           "",
}

func TestStreamNeedsContentAndNoFinalError(t *testing.T) {
	for stream, expected := range streamFailures {
		_, failure := newStreamJob(t, newStreamingRun(0, stream)).Run(t.Context(), tools.Caller{})
		if summary := getSummary(failure); summary != expected {
			t.Errorf("%q: got failure %q, expected %q", stream, summary, expected)
		}
	}
}

func FuzzStreamOutcomeIsIndependentOfItsChunks(f *testing.F) {
	for stream := range streamFailures {
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		var caller receiver
		_, expected := newStreamJob(t, newStreamingRun(0, stream)).Run(t.Context(), tools.Caller{})
		output, failure := newStreamJob(t, newStreamingRun(0, strings.Split(stream, "")...)).Run(t.Context(), tools.Caller{Stream: &caller})
		if getSummary(failure) != getSummary(expected) || caller.events != stream || failure == nil && string(output.Body) != stream {
			t.Errorf("got %q and failure %v, expected failure %v; the caller received %q", output.Body, failure, expected, caller.events)
		}
	})
}

func TestStreamRunsToItsEndAfterTheCallerDisconnects(t *testing.T) {
	for firstChunk, expectedBegan := range map[string]bool{"data: 1\n\n": true, ": ping\n\n": false} {
		output, failure := newStreamJob(t, newStreamingRun(0, firstChunk, "data: 2\n\n", "data: 3\n\n")).Run(t.Context(), tools.Caller{Stream: &receiver{sendLimit: 1}})
		expected := tools.StreamReport{SentBytes: len(firstChunk), HasSentContent: expectedBegan, Interrupted: true}
		if failure != nil || output.Stream != expected || string(output.Body) != firstChunk+"data: 2\n\ndata: 3\n\n" {
			t.Errorf("got %q, %+v, %v; expected %+v", output.Body, output.Stream, failure, expected)
		}
	}
}
