package payment

import (
	"context"

	"github.com/tollgate/tollgate/audit"
)

// ChargeResult is a payment with the result that it bought. If Result.Failed, the payment is voided or refunded.
// Otherwise the transport sends the result and must then call Finish, which decides the charge, and Close.
type ChargeResult struct {
	Payment audit.Payment
	Result  audit.Result
	// StreamedBytes is the length of the prefix of Result.Body that the caller has already been sent.
	StreamedBytes int
	// delivery is nil if nothing depends on whether the response arrives.
	delivery *delivery
}

func newFailedResult(call *audit.Payment) *ChargeResult {
	return &ChargeResult{Payment: *call, Result: audit.Result{Failed: true}}
}

// Delivery is how much of a response was sent.
type Delivery int

const (
	// DeliveryNone leaves the call uncharged and joinable, and it is refunded after resume_window.
	DeliveryNone Delivery = iota
	// DeliveryPartial charges the call, and keeps its result for the caller's retry.
	DeliveryPartial
	// DeliveryComplete charges the call and ends it.
	DeliveryComplete
)

// Finish records how much of the result was sent, and updates Payment.State. Only the first call has an effect.
// The response precedes this commit, so a crash between the two is refunded, at the operator's cost.
func (r *ChargeResult) Finish(sent Delivery) {
	if r.delivery != nil && !r.delivery.finished {
		r.Payment.State = r.delivery.commitSuccess(sent)
	}
}

// Reopen keeps the result for the caller's retry. It follows a Finish with DeliveryComplete
// when the connection breaks before the caller has acknowledged the last bytes.
func (r *ChargeResult) Reopen(ctx context.Context) {
	if r.delivery != nil {
		r.delivery.reopenCall(ctx)
	}
}

// Close ends the request, after Finish and Reopen. It finishes a result that was never sent with DeliveryNone.
func (r *ChargeResult) Close() {
	r.Finish(DeliveryNone)
	if r.delivery != nil {
		r.delivery.signalDisconnectRecorded()
	}
}
