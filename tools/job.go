package tools

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"
)

// maxUpstreamMessageRunes bounds the stored and displayed length of an upstream's error message.
const maxUpstreamMessageRunes = 500

// Job is a call whose arguments are valid.
type Job struct {
	tool *Tool
	run  Run
	// recorder is set when Run begins.
	recorder atomic.Pointer[streamRecorder]
}

// Failure describes a failed job. A Run returns one to give the caller details.
type Failure struct {
	// CallerAtFault means that the tool is healthy but rejected the arguments.
	CallerAtFault bool
	// LimitReached means that a stream exceeded MaxStreamBytes or its MaxStreamDuration.
	LimitReached bool
	// UpstreamStatus is zero unless an upstream responded.
	UpstreamStatus int
	// UpstreamMessage is set only when the caller is at fault. It is short, valid UTF-8 with no NUL.
	UpstreamMessage string
	// Summary is safe to show to the caller and to store.
	Summary string
	// Cause is for the operator's log. It holds no secret.
	Cause error
}

func (f *Failure) Error() string { return f.Summary }

func (f *Failure) Unwrap() error { return f.Cause }

// Run runs the tool even while its breaker is open, because the call may be paid for. It returns at the timeout
// or at a stream limit, even if the tool has not stopped. On failure only Output.Stream is set.
func (j *Job) Run(ctx context.Context, caller Caller) (Output, *Failure) {
	report := j.tool.breaker.newReporter(caller)
	events := newStreamRecorder(ctx, j.tool, caller.Stream)
	defer events.close()
	j.recorder.Store(events)
	caller.Stream = events

	output, err := events.finish(j.runUntilCanceled(events.ctx, caller))
	limit := context.Cause(events.ctx)
	limitReached := errors.Is(limit, errStreamTooLarge) || errors.Is(limit, errStreamTooLong)
	if err == nil && !errors.Is(limit, errStreamTooLarge) {
		select {
		case <-caller.Disconnected:
			// The call may be refunded, so it must not count as a success of this caller.
			report(errOutcomeIgnored)
		default:
			report(nil)
		}
		return output, nil
	}
	output = Output{Stream: output.Stream}
	switch {
	case ctx.Err() != nil:
		report(errOutcomeIgnored)
		return output, &Failure{Summary: "the call was canceled", Cause: context.Cause(ctx)}
	case limitReached:
		report(errOutcomeIgnored)
		return output, &Failure{Summary: limit.Error(), Cause: limit, LimitReached: true}
	case limit != nil:
		report(limit)
		return output, &Failure{Summary: limit.Error(), Cause: fmt.Errorf("no result or event within %s: %w", j.tool.Timeout, context.DeadlineExceeded)}
	}
	failure := toFailure(err)
	if failure.CallerAtFault {
		err = errOutcomeIgnored
	}
	report(err)
	return output, failure
}

func (j *Job) runUntilCanceled(ctx context.Context, caller Caller) (Output, error) {
	type result struct {
		output Output
		err    error
	}
	// The buffer lets the goroutine exit after a timeout.
	finished := make(chan result, 1)
	go func() {
		var outcome result
		defer func() {
			if cause := recover(); cause != nil {
				outcome.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
			finished <- outcome
		}()
		outcome.output, outcome.err = j.run(ctx, caller)
	}()
	select {
	case outcome := <-finished:
		return outcome.output, outcome.err
	case <-ctx.Done():
		return Output{}, ctx.Err()
	}
}

func toFailure(err error) *Failure {
	failure := Failure{Cause: err}
	if reported, ok := errors.AsType[*Failure](err); ok {
		failure = *reported
	}
	if failure.Summary == "" {
		failure.Summary = "the tool failed"
	}
	if failure.Cause == nil {
		failure.Cause = errors.New(failure.Summary)
	}
	if !failure.CallerAtFault {
		failure.UpstreamMessage = ""
	}
	// Postgres stores neither NUL nor invalid UTF-8 as text.
	storable := strings.ToValidUTF8(strings.ReplaceAll(failure.UpstreamMessage, "\x00", "\uFFFD"), "\uFFFD")
	failure.UpstreamMessage = truncateRunes(storable, maxUpstreamMessageRunes)
	return &failure
}
