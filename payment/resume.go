package payment

import (
	"context"
	"errors"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/internal/wait"
	"github.com/tollgate/tollgate/payment/x402"
)

// Resume returns the outcome of the request's earlier claim, whatever has expired or changed since.
// It returns ErrNoClaim if there is none, or if the credential's signature is invalid.
func (p *Processor) Resume(ctx context.Context, request *ChargeRequest, operation Operation) (result *ChargeResult, err error) {
	if err := request.authorization.Authenticate(ctx); err != nil {
		if _, isRejected := errors.AsType[*x402.RejectedError](err); isRejected {
			return nil, ErrNoClaim
		}
		return nil, err
	}
	s := p.beginSession(ctx, request, operation)
	defer func() { s.endSession(result) }()
	return s.resumeClaim(ctx)
}

func (s *session) resumeClaim(ctx context.Context) (*ChargeResult, error) {
	claim, err := s.findClaim(ctx)
	if err != nil {
		return nil, err
	}
	result, err := s.handleDuplicate(ctx, claim)
	if errors.Is(err, ErrMayBePublic) {
		return nil, ErrNoClaim
	}
	return result, err
}

// findClaim returns the payment that has the request's authorization, idempotency key or memo, or ErrNoClaim.
func (s *session) findClaim(ctx context.Context) (*audit.Payment, error) {
	if s.request.flow == FlowDebit && s.request.claim.IdempotencyKey == "" {
		return nil, ErrNoClaim
	}
	claim, err := s.store.FindClaim(ctx, &s.request.claim)
	if errors.Is(err, audit.ErrNotFound) {
		return nil, ErrNoClaim
	} else if err != nil {
		return nil, newClaimUnknownError(err)
	}
	return &claim, nil
}

// retryProof is what a repeated request has proven about the claim that it conflicts with.
type retryProof struct {
	// claim has the request's authorization, idempotency key or memo. It may have joined another call.
	claim *audit.Payment
	// samePayment means that the claim is for the presented authorization.
	samePayment bool
	// byKey and bySecret mean that the request is the payer's own repetition of the call:
	// by its idempotency key, or by a memo or signature that was never public.
	byKey, bySecret bool
}

// handleDuplicate serves a request whose authorization, idempotency key or memo belongs to claim.
// It returns ErrNoClaim if claim no longer prevents a new one, and ErrMayBePublic if only the key matches
// and the presented authorization may be public.
func (s *session) handleDuplicate(ctx context.Context, claim *audit.Payment) (*ChargeResult, error) {
	if claim.Kind.IsOutbound() || claim.From != s.request.claim.From {
		return nil, &ReplayError{}
	}
	call := claim
	if isJoined(claim) {
		joined, err := s.store.GetPayment(ctx, claim.JoinedTo)
		if errors.Is(err, audit.ErrNotFound) {
			return nil, s.discardClaim(ctx, claim)
		} else if err != nil {
			return nil, newClaimUnknownError(err)
		}
		call = &joined
	}
	proof, err := s.authenticateRetry(ctx, claim, call)
	if err != nil {
		return nil, err
	}
	result, err := s.serveRetry(ctx, proof, s.waitForDeliveryCommit(ctx, call))
	if result != nil && result.delivery != nil && !proof.samePayment && s.request.flow != FlowDebit {
		// The new authorization has collected the earlier call's result, so it must not buy another.
		unkeyed := s.newPayment()
		unkeyed.IdempotencyKey, unkeyed.Memo = "", ""
		if _, err := s.store.VoidJoined(context.WithoutCancel(ctx), unkeyed, call.ID); err != nil {
			s.log.WarnContext(ctx, "could not void a payment that collected an earlier call", "payment_id", call.ID, "error", err)
		}
	}
	return result, err
}

// authenticateRetry decides what the request may receive of call. A mined signature is public and an idempotency key
// can be guessed, so a key counts only beside a secret: the memo, an unused signature, or an API key.
// A v1 payment has no memo, and its client address replaces one.
func (s *session) authenticateRetry(ctx context.Context, claim, call *audit.Payment) (retryProof, error) {
	presented := &s.request.claim
	proof := retryProof{claim: claim, samePayment: s.request.flow != FlowDebit && presented.Nonce == claim.Nonce}
	hasSecret := presented.Memo != "" && presented.Memo == claim.Memo || proof.samePayment && hasPrivateSignature(claim)
	sameKey := presented.IdempotencyKey != "" && (presented.IdempotencyKey == claim.IdempotencyKey || presented.IdempotencyKey == call.IdempotencyKey)
	switch {
	case !sameKey:
	case hasSecret:
		proof.byKey = true
	case proof.samePayment:
		proof.byKey = claim.Memo == "" && (claim.ClientHash == common.Hash{} || claim.ClientHash == presented.ClientHash)
	default:
		if err := s.request.authorization.ProvePossession(ctx); err != nil {
			return proof, err
		}
		proof.byKey = true
	}
	sameRequest := claim.RequestHash == presented.RequestHash
	if proof.byKey && !sameRequest {
		return proof, ErrIdempotencyConflict
	}
	proof.bySecret = hasSecret && sameRequest
	return proof, nil
}

func (s *session) serveRetry(ctx context.Context, proof retryProof, call *audit.Payment) (*ChargeResult, error) {
	isAuthenticated := proof.byKey || proof.bySecret
	if isAuthenticated && (isOpen(call) || call.Joinable) {
		lease, err := s.acquireCollectorLease(ctx, call)
		if err != nil {
			return nil, err
		}
		if lease != nil {
			result, err := s.collectOutcome(ctx, call, lease)
			if !errors.Is(err, ErrNoClaim) {
				return result, err
			}
			return s.resumeClaim(ctx)
		}
	}
	switch {
	case isOpen(call):
		return nil, ErrInProgress
	case isAuthenticated && isUncharged(call):
		return s.serveUncharged(ctx, proof, call)
	case isAuthenticated && call.Kind == audit.KindDeposit && (proof.byKey || !call.ResponseSent):
		return &ChargeResult{Payment: *call}, nil
	case proof.byKey:
		return s.loadDeliveredResult(ctx, call)
	case proof.bySecret && call.Joinable:
		return nil, ErrInProgress
	}
	return nil, &ReplayError{State: proof.claim.State}
}

// serveUncharged serves the payer's retry of a call that was refunded, voided, reversed or failed on chain. A failed or
// interrupted run is reported again. If the tool never started, or its result was not collected or paid for, a new payment may run the call.
func (s *session) serveUncharged(ctx context.Context, proof retryProof, call *audit.Payment) (*ChargeResult, error) {
	if call.State == audit.Reversed && call.DeliveredAt != nil && proof.byKey {
		result, err := s.loadDeliveredResult(ctx, call)
		if _, isGone := errors.AsType[*ResultGoneError](err); !isGone {
			return result, err
		}
	}
	if proof.byKey || !call.ResponseSent {
		result, err := s.loadFailure(ctx, call, false)
		if !errors.Is(err, ErrNoClaim) {
			return result, err
		}
	}
	isCanceledCall := isCanceled(call) && call.Kind != audit.KindDeposit
	// A call with no failure code failed, or its replica stopped during the run. Its key promises that it does not run twice.
	if isCanceledCall && proof.byKey && call.Started && call.FailureCode == "" {
		return newFailedResult(call), nil
	}
	// The tool has acted and its payment has failed. The key promises that it does not act twice.
	if proof.byKey && call.Started && call.HasSideEffects {
		return nil, &ResultGoneError{ID: call.ID, State: call.State}
	}
	if isJoined(proof.claim) || proof.byKey && !proof.samePayment {
		return nil, s.discardClaim(ctx, proof.claim)
	}
	if isCanceledCall && !call.ResponseSent {
		return newFailedResult(call), nil
	}
	return nil, &ReplayError{State: call.State}
}

// discardClaim deletes a claim that joined another call, or else frees its idempotency key. It then returns ErrNoClaim.
func (p *Processor) discardClaim(ctx context.Context, claim *audit.Payment) error {
	discard := p.store.ClearIdempotencyKey
	if isJoined(claim) {
		discard = p.store.DeleteVoided
	}
	if err := discard(ctx, claim.ID); err != nil {
		return NewDatabaseError(err)
	}
	return ErrNoClaim
}

// waitForDeliveryCommit reloads a running call for up to commitLag. A response is sent just
// before its commit, so a caller that has received it could otherwise find its call still running.
func (p *Processor) waitForDeliveryCommit(ctx context.Context, call *audit.Payment) *audit.Payment {
	delay := commitLag / 32
	for deadline := time.Now().Add(commitLag); isBeingServed(call) && time.Now().Before(deadline) && wait.Sleep(ctx, delay); delay *= 2 {
		stored, err := p.store.GetPayment(ctx, call.ID)
		if err != nil {
			break
		}
		call = &stored
	}
	return call
}
