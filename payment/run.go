package payment

import (
	"context"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/internal/wait"
)

// slowCallDelay is how long a tool runs before its call is made joinable. From then on a retry finds the call on
// any replica, even before its caller's disconnect is recorded. A faster call does not need that write.
const slowCallDelay = 250 * time.Millisecond

// runSettled runs the tool of a payment that is stored as settled and started.
func (s *session) runSettled(ctx context.Context, payment *audit.Payment, reservation LossReservation) (*ChargeResult, error) {
	return s.newDelivery(payment, reservation).runCall(ctx)
}

// newDelivery begins to renew the lease of a payment whose tool is marked as started.
func (s *session) newDelivery(payment *audit.Payment, reservation LossReservation) *delivery {
	return &delivery{
		session: s, payment: *payment, reservation: reservation, ranTool: true, keepResult: payment.IdempotencyKey != "",
		lease: s.keepLease(payment.ID, payment.LeaseOwner, payment.LeaseRequestedAt, s.getRunLease(), slowCallDelay),
	}
}

// runCall runs the tool to its end, whatever the caller does. A failure is committed at once.
// A success is committed by ChargeResult.Finish, or here if the caller has disconnected.
func (d *delivery) runCall(ctx context.Context) (*ChargeResult, error) {
	if !d.lease.confirm(ctx) {
		return d.withholdResult(ctx)
	}
	run, published := d.runTool(ctx)
	d.result, d.hasSentContent = run.Result, run.HasSentContent
	hasCollector := false
	if published {
		// If the read fails, the stream counts as not sent to the request that joined.
		if stored, err := d.store.GetPayment(context.WithoutCancel(ctx), d.payment.ID); err == nil {
			d.hasSentContent, hasCollector = d.hasSentContent || stored.PartlySent, stored.HasCollector()
		}
	}
	// A stream with no end of its own always ends with the caller's disconnect, and is charged for what was sent.
	if run.LimitReached && run.StreamInterrupted && d.hasSentContent && !hasCollector {
		d.keepResult = false
		d.commitSuccess(DeliveryComplete)
		return nil, &ResultGoneError{ID: d.payment.ID, State: audit.Delivered}
	}
	if run.Failed {
		return d.commitFailure(ctx, run), nil
	}
	if d.payment.State == audit.Authorized && !d.lease.confirm(ctx) {
		return d.withholdResult(ctx)
	}
	if err := d.settleAfterRun(ctx); err != nil {
		return nil, err
	}
	result := &ChargeResult{Payment: d.payment, Result: run.Result, StreamedBytes: run.StreamedBytes, delivery: d}
	if run.HasSentContent && !run.StreamInterrupted {
		return result, nil
	}
	if !run.StreamInterrupted && ctx.Err() == nil && !d.prepareToSend(ctx) {
		return d.withholdResult(ctx)
	}
	if run.StreamInterrupted || ctx.Err() != nil {
		d.commitSuccess(DeliveryNone)
		return nil, newPendingError(&d.payment)
	}
	return result, nil
}

// runTool calls Operation.Run. If the caller disconnects meanwhile, the call becomes joinable.
// published is true if part of a stream may have been stored for a request that joined.
func (d *delivery) runTool(ctx context.Context) (run RunResult, published bool) {
	id, lease, mayStream := d.payment.ID, d.lease, d.payment.State == audit.Settled
	detached := context.WithoutCancel(ctx)
	running, endRun := context.WithCancel(detached)
	publishResult := make(chan bool, 1)
	stopWatching := context.AfterFunc(ctx, func() {
		d.recordDisconnect(lease)
		publishResult <- mayStream && d.publishStream(running, id)
	})
	run = d.operation.Run(detached, &d.payment, mayStream)
	endRun()
	return run, !stopWatching() && <-publishResult
}

// maxChunkBytes bounds the memory of a request that follows a running stream.
const maxChunkBytes = 256 << 10

// publishStream stores the stream that the caller is missing, while a request that joined the call waits for it.
// It returns when ctx ends, and reports whether it may have stored anything.
func (d *delivery) publishStream(ctx context.Context, id audit.PaymentID) (published bool) {
	poll := d.timing.StreamPoll
	offset, delay := 0, poll.Min
	for wait.Sleep(ctx, delay) {
		stream := d.operation.GetUnsentStream()
		if len(stream.Body) <= offset {
			continue
		}
		stored, err := d.store.GetPayment(ctx, id)
		if err != nil || !stored.HasCollector() {
			delay = poll.getNextDelay(delay)
			continue
		}
		published, delay = true, poll.Min
		for offset < len(stream.Body) && ctx.Err() == nil {
			end := min(offset+maxChunkBytes, len(stream.Body))
			if d.store.AppendStreamChunk(id, offset, audit.StreamChunk{ContentType: stream.ContentType, Body: stream.Body[offset:end]}) != nil {
				break
			}
			offset = end
		}
	}
	return published
}
