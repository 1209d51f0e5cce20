package gateway

import (
	"context"
	"sync/atomic"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway/ratelimit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/membudget"
)

// newOperation returns the run that a call's payment buys. job is nil for a rejected call, which may still
// resume an earlier claim. By then its tool may have been changed or removed.
func (p *Pipeline) newOperation(requestContext context.Context, tool *tools.Tool, call Call, job *tools.Job) payment.Operation {
	var running atomic.Pointer[tools.Job]
	operation := payment.Operation{
		Run: func(ctx context.Context, paid *audit.Payment, mayStream bool) payment.RunResult {
			call, job := call, job
			if !mayStream {
				call.OpenStream = nil
			}
			if job == nil && tool != nil {
				job, _ = prepareJob(ctx, tool, call)
			}
			if job == nil {
				return payment.RunResult{Failed: true, FailureMessage: "the tool was changed or removed after the payment"}
			}
			running.Store(job)
			return p.runJob(ctx, call, job, paid, requestContext.Done())
		},
		GetUnsentStream: func() (missed audit.StreamChunk) {
			if job := running.Load(); job != nil {
				output := job.GetUnsentStream()
				missed = audit.StreamChunk{ContentType: output.ContentType, Body: output.Body}
			}
			return missed
		},
		ReserveMemory: membudget.ReserveResult, RecordSettlementTime: p.metrics.RecordSettlement,
	}
	if call.OpenStream != nil {
		operation.Forward = newForwarder(call.OpenStream)
	}
	if tool != nil {
		operation.Timeout, operation.SideEffects = tool.Timeout, tool.SideEffects
	}
	return operation
}

// newForwarder returns a function that sends chunks to the caller, and opens the stream with the first one.
func newForwarder(openStream func(*audit.Payment) tools.Stream) func(*audit.Payment, audit.StreamChunk) error {
	var stream tools.Stream
	return func(paid *audit.Payment, chunk audit.StreamChunk) error {
		if stream == nil {
			stream = openStream(paid)
			if err := stream.Begin(chunk.ContentType); err != nil {
				return err
			}
		}
		return stream.Send(chunk.Body)
	}
}

// runJob runs the tool. paid is nil for a free tool.
func (p *Pipeline) runJob(ctx context.Context, call Call, job *tools.Job, paid *audit.Payment, disconnected <-chan struct{}) payment.RunResult {
	caller := tools.Caller{Disconnected: disconnected}
	if paid != nil {
		caller.Payer, caller.PaymentID = paid.PayerName(), paid.ID.String()
		caller.ID, caller.IsUnsettled = caller.Payer, paid.State == audit.Authorized
	} else {
		caller.ID = ratelimit.GetHostAddress(call.ClientAddress).String()
	}
	if call.OpenStream != nil {
		caller.Stream = call.OpenStream(paid)
	}
	output, failure := job.Run(ctx, caller)
	run := payment.RunResult{
		ContentType: output.ContentType, Body: output.Body,
		StreamedBytes: output.Stream.SentBytes, HasSentContent: output.Stream.HasSentContent, StreamInterrupted: output.Stream.Interrupted,
	}
	if failure != nil {
		p.log.WarnContext(ctx, "tool failed", "tool", call.Tool, "payment_id", caller.PaymentID, "failure", failure.Summary, "cause", failure.Cause)
		run.Result = audit.Result{Failed: true, UpstreamStatus: failure.UpstreamStatus, Body: []byte(failure.UpstreamMessage)}
		run.FailureMessage, run.CallerAtFault, run.LimitReached = failure.Summary, failure.CallerAtFault, failure.LimitReached
	}
	return run
}
