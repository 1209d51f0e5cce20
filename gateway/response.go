package gateway

import (
	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/tools"
)

// Response is the result of a tool's run, which may have failed.
type Response struct {
	audit.Result
	// StreamedBytes is the length of the prefix of Body that has been sent through Call.OpenStream.
	StreamedBytes int
	// Charge is nil for a free tool.
	Charge *payment.ChargeResult

	failureMessage string
}

// NewPaidResponse returns the response for the result of a charge.
func NewPaidResponse(charge *payment.ChargeResult) Response {
	return Response{Result: charge.Result, StreamedBytes: charge.StreamedBytes, Charge: charge, failureMessage: charge.Payment.FailureMessage}
}

// CheckRun returns a *ToolError if the run of tool failed.
func (r Response) CheckRun(tool tools.Name) error {
	if !r.Failed {
		return nil
	}
	failure := &ToolError{Tool: tool, Message: r.failureMessage, UpstreamStatus: r.UpstreamStatus, UpstreamMessage: string(r.Body)}
	if r.Charge != nil {
		failure.PaymentID, failure.PaymentState = r.Charge.Payment.ID, r.Charge.Payment.State
	}
	return failure
}
