package payment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tollgate/tollgate/audit"
)

// maxClaimAttempts allows for a conflicting claim that is deleted before it is read, and for one failed join.
const maxClaimAttempts = 4

// Charge claims the payment of a validated request, and settles it and runs operation in the order of its flow.
// A request that repeats an earlier one gets that one's outcome instead, and isNew is then false.
func (p *Processor) Charge(ctx context.Context, request *ChargeRequest, operation Operation) (result *ChargeResult, isNew bool, err error) {
	s := p.beginSession(ctx, request, operation)
	defer func() { s.endSession(result) }()
	mayJoin := true
	for range maxClaimAttempts {
		payment := s.newPayment()
		// A debit settles in the claim, so its loss is reserved before that. Other flows reserve after it.
		var reservation LossReservation
		if request.flow == FlowDebit {
			reservation, err = s.reserveLoss(ctx, payment, FlowDebit)
			if err != nil {
				result, err = s.serveWithoutClaim(ctx, payment, err)
				return result, false, err
			}
		}
		var claim claimOutcome
		claim, err = s.storeClaim(ctx, payment, mayJoin)
		if reservation != nil && (err != nil || claim.Status != audit.Claimed) {
			reservation.Finish(OutcomeNotSent)
		}
		isNew = claim.existing == nil
		switch {
		case err != nil:
			isNew = false
		case claim.existing != nil:
			result, err = s.handleDuplicate(ctx, claim.existing)
		case claim.HasJoinable && mayJoin:
			mayJoin = false
			result, err = s.joinEarlierCall(ctx, payment)
			if result == nil && claim.Status == audit.Claimed {
				// This deletes nothing once the claim has been voided. After an error, recovery deletes it when its lease ends.
				_, _ = s.store.DeleteUnsentClaim(context.WithoutCancel(ctx), payment.ID, payment.LeaseOwner)
			}
		case request.flow == FlowDebit:
			result, err = s.runSettled(ctx, payment, reservation)
		default:
			result, err = s.settleAndRun(ctx, payment)
		}
		if errors.Is(err, ErrMayBePublic) {
			return nil, false, &ReplayError{}
		}
		if !errors.Is(err, ErrNoClaim) {
			return result, isNew, err
		}
	}
	return nil, false, ErrInProgress
}

// claimOutcome is a claim that was stored or deferred, or else the existing payment that it conflicts with.
type claimOutcome struct {
	audit.ClaimResult
	existing *audit.Payment
}

// storeClaim stores payment. It returns ErrNoClaim if a conflicting payment was deleted before it could be read.
func (s *session) storeClaim(ctx context.Context, payment *audit.Payment, mayJoin bool) (claimOutcome, error) {
	isDebit, lease := s.request.flow == FlowDebit, s.getSettlementLease()
	if isDebit {
		lease = s.getRunLease()
	}
	payment.LeaseRequestedAt = time.Now()
	claim, err := s.store.ClaimPayment(audit.ClaimRequest{Payment: payment, Lease: lease, IgnoreJoinable: !mayJoin})
	if err != nil && isDebit {
		// If the debit was committed after all, its lease expires and recovery credits it back.
		return claimOutcome{}, NewDatabaseError(err)
	} else if err != nil {
		return claimOutcome{}, newClaimUnknownError(err)
	}
	switch claim.Status {
	case audit.Claimed, audit.ClaimDeferred:
		return claimOutcome{ClaimResult: claim}, nil
	case audit.ClaimDuplicate:
		existing, err := s.findClaim(context.WithoutCancel(ctx))
		if err == nil && existing.ID == payment.ID {
			// The store repeated a commit that had succeeded, so whether a joinable call exists is not known.
			return claimOutcome{Status: audit.Claimed, HasJoinable: true}, nil
		}
		return claimOutcome{ClaimResult: claim, existing: existing}, err
	case audit.ClaimInactiveAPIKey:
		return claimOutcome{}, ErrInvalidAPIKey
	case audit.ClaimOverBudget:
		return claimOutcome{}, ErrOverBudget
	case audit.ClaimInsufficientBalance:
		return claimOutcome{}, &InsufficientBalanceError{Required: payment.Value, Available: claim.Balance}
	}
	return claimOutcome{}, fmt.Errorf("claim of %s returned the unknown status %q", payment.ID, claim.Status)
}

// serveWithoutClaim serves a retry that the loss limiter has rejected, since an earlier call's result costs nothing more.
// It returns rejection if the request repeats no call.
func (s *session) serveWithoutClaim(ctx context.Context, payment *audit.Payment, rejection error) (*ChargeResult, error) {
	// The claim would have checked the API key.
	if err := s.request.authorization.Authenticate(ctx); err != nil {
		return nil, err
	}
	result, err := s.resumeClaim(ctx)
	if errors.Is(err, ErrNoClaim) {
		result, err = s.joinEarlierCall(ctx, payment)
	}
	if errors.Is(err, ErrNoClaim) {
		return nil, rejection
	}
	return result, err
}
