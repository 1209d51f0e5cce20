package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/proxy"
)

type recordingStream struct {
	received     []byte
	disconnected bool
}

func (l *recordingStream) Begin(string) error { return nil }

func (l *recordingStream) Send(events []byte) error {
	if l.disconnected {
		return io.ErrClosedPipe
	}
	l.received = append(l.received, events...)
	return nil
}

func TestStreamTermination(t *testing.T) {
	const event = "data: 1\n\n"
	oversizedStream := strings.Repeat(event, 1<<20)
	for _, c := range []struct{ sent, ending, expectedBody, failure string }{
		{event, "end", event, ""},
		{event, "break", "", "the tool's stream was cut short"},
		{event, "stall", "", "the tool timed out"},
		{"", "stall", "", "the tool timed out"},
		{": ping\n\n", "stall", "", "the tool timed out"},
		{oversizedStream[:len(event)<<19], "end", oversizedStream[:len(event)<<19], ""},
		{oversizedStream, "end", "", "the stream exceeded 8 MiB"},
	} {
		server := startServer(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.ReadAll(r.Body)
			w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
			fmt.Fprint(w, c.sent)
			w.(http.Flusher).Flush()
			switch c.ending {
			case "break":
				panic(http.ErrAbortHandler)
			case "stall":
				<-r.Context().Done()
			}
		})
		timeout := map[string]time.Duration{"stall": 2 * time.Second}[c.ending]
		connected := &recordingStream{}
		for name, stream := range map[string]tools.Stream{"streamed": connected, "whole": nil, "disconnected": &recordingStream{disconnected: true}} {
			t.Run(c.ending+" "+name, func(t *testing.T) {
				// Parallel subtests start after the serial ones, so an oversized stream cannot delay their first event.
				if c.ending == "stall" {
					t.Parallel()
				}
				output, failure := newJob(t, proxy.Upstream{URL: server.URL}, timeout).Run(t.Context(), tools.Caller{Stream: stream})
				if c.failure != "" {
					if failure == nil || failure.Summary != c.failure {
						t.Fatalf("got %v", failure)
					}
				} else if failure != nil || string(output.Body) != c.expectedBody || output.Stream.HasSentContent != (stream == connected) || output.Stream.HasSentContent && string(connected.received) != c.expectedBody {
					t.Fatalf("got %.40q, stream %+v, %v", output.Body, output.Stream, failure)
				}
			})
		}
	}
}
