package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tollgate/tollgate/tools/membudget"
)

// MaxStreamBytes is the largest stream that a tool may send. The whole stream is buffered for a retry after a disconnect.
const MaxStreamBytes = 8 << 20

// Stream receives a tool's server-sent events. An error means that the caller has disconnected.
// Job.Run calls it from one goroutine at a time, and never after it has returned.
type Stream interface {
	Begin(contentType string) error
	Send(events []byte) error
}

// ErrPartlySent is wrapped by an error of Stream.Send if the caller may have received some of the events.
var ErrPartlySent = errors.New("the caller disconnected during a write")

// StreamReport describes the part of a stream that was sent to Caller.Stream.
type StreamReport struct {
	SentBytes int
	// HasSentContent is set if content, not only comments, was sent.
	HasSentContent bool
	// Interrupted is set if the caller disconnected and missed content.
	Interrupted bool
}

var (
	errStreamClosed   = errors.New("the stream is closed")
	errTimeout        = errors.New("the tool timed out")
	errStreamTooLong  = errors.New("the stream exceeded max_stream_duration")
	errStreamTooLarge = fmt.Errorf("the stream exceeded %d MiB", MaxStreamBytes>>20)
)

// streamRecorder is the Stream passed to a Run. It buffers the events, forwards complete lines to the caller,
// and enforces the size, idle and duration limits.
type streamRecorder struct {
	tool *Tool
	// ctx is the run's context. Its cancellation cause is the limit that was reached.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// idleTimer cancels the run after the tool's timeout. Each Send resets it once the stream has content.
	idleTimer *time.Timer

	// sendMu is held while the tool's goroutine calls the caller's Stream.
	sendMu sync.Mutex
	// caller is nil if the transport cannot stream.
	caller             Stream
	callerDisconnected bool
	durationTimer      *time.Timer
	scanner            eventScanner
	closed             bool

	// mu guards the fields below. It is never held during a write to the caller.
	mu     sync.Mutex
	output Output
	// scannedBytes is the length of the prefix of output.Body that consists of whole lines.
	scannedBytes        int
	started, hasContent bool
}

func newStreamRecorder(ctx context.Context, tool *Tool, caller Stream) *streamRecorder {
	r := &streamRecorder{tool: tool, caller: caller}
	// The time that a result waits for memory does not count against the tool.
	ctx = membudget.WithWaitHook(ctx, func() func() {
		r.idleTimer.Stop()
		return func() { r.idleTimer.Reset(tool.Timeout) }
	})
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	r.idleTimer = time.AfterFunc(tool.Timeout, func() { r.cancel(errTimeout) })
	return r
}

func (r *streamRecorder) Begin(contentType string) error {
	r.sendMu.Lock()
	defer r.sendMu.Unlock()
	if r.closed || r.started {
		return errStreamClosed
	}
	r.durationTimer = time.AfterFunc(r.tool.MaxStreamDuration, func() { r.cancel(errStreamTooLong) })
	r.callerDisconnected = r.caller != nil && r.caller.Begin(contentType) != nil
	r.mu.Lock()
	defer r.mu.Unlock()
	r.started, r.output.ContentType = true, contentType
	return nil
}

// Send succeeds even after a disconnect, so that the whole stream is recorded for the caller's retry.
func (r *streamRecorder) Send(events []byte) error {
	r.sendMu.Lock()
	defer r.sendMu.Unlock()
	if r.closed || r.ctx.Err() != nil {
		return errStreamClosed
	}
	if len(r.output.Body)+len(events) > MaxStreamBytes {
		r.cancel(errStreamTooLarge)
		return errStreamTooLarge
	}
	if err := membudget.ReserveResult(r.ctx, int64(len(events))); err != nil {
		return err
	}
	r.mu.Lock()
	r.output.Body = append(r.output.Body, events...)
	r.mu.Unlock()
	// Only complete lines are forwarded, so that a failure cannot leave the caller with a truncated one.
	if last := bytes.LastIndexAny(events, "\r\n"); last >= 0 {
		r.forward(len(r.output.Body) - len(events) + last + 1)
	}
	if r.scanner.hasSeenContent() {
		r.idleTimer.Reset(r.tool.Timeout)
	}
	return nil
}

// forward scans the body up to the offset end, and sends those bytes to the caller.
func (r *streamRecorder) forward(end int) {
	lines, report := r.output.Body[r.scannedBytes:end], r.output.Stream
	contentLinesBefore := r.scanner.contentLineCount
	r.scanner.scan(lines)
	if r.caller != nil && !r.callerDisconnected && len(lines) > 0 {
		if r.scanner.hasSeenContent() {
			// Time spent writing to a slow caller is not idle time.
			r.idleTimer.Stop()
		}
		err := r.caller.Send(lines)
		r.callerDisconnected = err != nil
		if err == nil || errors.Is(err, ErrPartlySent) {
			report.HasSentContent = r.scanner.hasSeenContent()
		}
	}
	// A caller that disconnects after the last event with content has received the whole result.
	report.Interrupted = report.Interrupted || r.callerDisconnected && r.scanner.contentLineCount > contentLinesBefore
	if r.caller != nil && !report.Interrupted {
		report.SentBytes = end
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scannedBytes, r.hasContent, r.output.Stream = end, r.scanner.hasSeenContent(), report
}

// finish waits for a Send in progress and rejects later ones. If the tool began a stream, it replaces output.
// A stream without content, or whose last event is an error, is a failure.
func (r *streamRecorder) finish(output Output, runErr error) (Output, error) {
	r.sendMu.Lock()
	defer r.sendMu.Unlock()
	r.closed = true
	if !r.started {
		return output, runErr
	}
	r.durationTimer.Stop()
	if runErr != nil {
		return r.output, runErr
	}
	r.forward(len(r.output.Body))
	r.scanner.endEvent()
	switch {
	case r.scanner.endsInError:
		return r.output, &Failure{Summary: "the tool's stream ended with an error event"}
	case !r.scanner.hasContent:
		return r.output, &Failure{Summary: "the tool's stream carried no event"}
	}
	return r.output, nil
}

func (r *streamRecorder) close() {
	r.idleTimer.Stop()
	r.cancel(nil)
}

// GetUnsentStream returns the whole lines so far of a running stream, if they hold content
// that the caller has not been sent. Otherwise its Body is empty. It is safe to call during Run.
func (j *Job) GetUnsentStream() Output {
	r := j.recorder.Load()
	if r == nil {
		return Output{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.hasContent || r.caller != nil && !r.output.Stream.Interrupted {
		return Output{}
	}
	return Output{ContentType: r.output.ContentType, Body: r.output.Body[:r.scannedBytes:r.scannedBytes]}
}
