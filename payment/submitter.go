package payment

import (
	"context"
	"fmt"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment/settlement"
	"github.com/tollgate/tollgate/payment/x402"
)

// Submitter is the sending half of a settlement back end. It must record in the payment's
// row that a settlement may be public before it sends anything, and must not send a voided payment.
type Submitter interface {
	// Simulate returns SubmitSimulated, SubmitRejected or SubmitUnavailable, and sends nothing.
	Simulate(ctx context.Context, request settlement.Request) settlement.SubmitResult
	// Submit settles the payment. If ctx ends first, the status is SubmitPending.
	Submit(ctx context.Context, request settlement.Request) settlement.SubmitResult
}

// maxBatchedAttempts limits how often a payment shares a transaction, since it may be the reason that a node rejects them.
const maxBatchedAttempts = 2

// settler routes a stored payment to its scheme and to its network's back end.
type settler struct {
	schemes    map[SchemeName]Scheme
	submitters map[audit.NetworkID]Submitter
}

func (s settler) submit(ctx context.Context, payment *audit.Payment, returnAfterBroadcast bool) settlement.SubmitResult {
	request, err := s.buildRequest(payment)
	if err != nil {
		return settlement.SubmitResult{Status: settlement.SubmitUnavailable, Err: err}
	}
	request.PreviouslySimulated = payment.SimulatedBlock != nil || payment.MayBeBroadcast
	request.ReturnAfterBroadcast = returnAfterBroadcast
	request.Unbatched = payment.AttemptCount >= maxBatchedAttempts
	return s.submitters[payment.Network].Submit(ctx, request)
}

func (s settler) simulate(ctx context.Context, payment *audit.Payment) settlement.SubmitResult {
	request, err := s.buildRequest(payment)
	if err != nil {
		return settlement.SubmitResult{Status: settlement.SubmitUnavailable, Err: err}
	}
	return s.submitters[payment.Network].Simulate(ctx, request)
}

func (s settler) buildRequest(payment *audit.Payment) (settlement.Request, error) {
	if s.submitters[payment.Network] == nil {
		return settlement.Request{}, fmt.Errorf("network %d has no settlement back end", payment.Network)
	}
	transfer, err := s.schemes[getSchemeName(payment)].BuildSettlement(payment)
	member := audit.BatchMember{ID: payment.ID, LastReservation: payment.LastSubmission.Reservation}
	return settlement.Request{BatchMember: member, Transfer: transfer}, err
}

// getUnsentError returns the error for a result of SubmitRejected or SubmitUnavailable, and nil for any other.
func getUnsentError(result settlement.SubmitResult) error {
	switch {
	case result.Status == settlement.SubmitUnavailable:
		return &UnavailableError{Message: result.Err.Error()}
	case result.Status != settlement.SubmitRejected:
		return nil
	case isOperatorSideFailure(result.Rejection):
		return &UnavailableError{Message: result.Rejection.String()}
	case result.Rejection == contracts.AlreadyUsed:
		return &ReplayError{}
	}
	return x402.Rejectf(getRejectionReason(result.Rejection), "the token would refuse the transfer: %s", result.Rejection)
}

// isOperatorSideFailure reports whether status concerns the token or the gateway's wallet, and so is an outage.
func isOperatorSideFailure(status contracts.SimulationStatus) bool {
	return status == contracts.TokenPaused || status == contracts.PayeeBlacklisted
}

func getRejectionReason(status contracts.SimulationStatus) x402.Reason {
	switch status {
	case contracts.InsufficientFunds:
		return x402.InsufficientFunds
	case contracts.BadSignature:
		return x402.InvalidSignature
	case contracts.NotYetValid:
		return x402.NotYetValid
	case contracts.Expired:
		return x402.Expired
	default:
		return x402.InvalidTransactionState
	}
}
