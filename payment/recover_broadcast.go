package payment

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment/settlement"
	"github.com/tollgate/tollgate/payment/x402"
)

// maxInboundAttempts bounds the gas that one inbound payment can cost. An outbound transfer is resubmitted ever less often instead.
const maxInboundAttempts = 5

// maxResubmitDoublings caps the delay between resubmissions at 4096 times ResubmitDelay.
const maxResubmitDoublings = 12

// recoverBroadcast follows an inbound payment from its broadcast until the chain can no longer change it.
func (r *Recoverer) recoverBroadcast(ctx context.Context, payment *audit.Payment, observation settlement.Observation) error {
	switch {
	case observation.Status == settlement.Included:
		return r.RecordInclusion(payment, observation.Inclusion)
	case observation.Status == settlement.Expired:
		return r.recordTerminalFailure(payment, x402.Expired, "the authorization expired before it was mined")
	case observation.Status == settlement.NonceConsumed:
		return r.recordTerminalFailure(payment, x402.InvalidTransactionState, "the payer cancelled the authorization, or spent its nonce on other terms")
	case observation.Status == settlement.Unknown, payment.LastSubmission.IsPending:
		return r.Postpone(payment, r.timing.RecheckInterval)
	case payment.State == audit.Authorized && observation.Status == settlement.Reverted:
		return r.recordRevert(ctx, payment)
	case payment.State == audit.Failed || payment.AttemptCount >= maxInboundAttempts:
		// The gateway submits it no more, but anyone else can until it expires.
		return r.Reschedule(audit.Reschedule{Payment: payment, NextCheckIn: r.timing.BlockedRetryInterval, LastUnusedBlock: observation.LastUnusedBlock})
	}
	return r.Resubmit(ctx, payment, observation)
}

// RecordInclusion stores where the transfer of payment is on chain.
func (r *Recoverer) RecordInclusion(payment *audit.Payment, inclusion audit.Inclusion) error {
	nextCheckIn := r.timing.RecheckInterval
	if inclusion.Confirmed {
		nextCheckIn = 0
	}
	applied, err := r.store.RecordInclusion(payment, inclusion, nextCheckIn)
	switch payment.State {
	case audit.Authorized:
		r.logTransition(applied, payment, audit.Settled, "")
	case audit.Failed:
		r.logTransition(applied, payment, audit.RefundPending, "the transfer was included after the payment had failed")
	}
	return err
}

// recordTerminalFailure ends a payment that can never be included. If it had been recorded as settled, a reorg has removed it.
func (r *Recoverer) recordTerminalFailure(payment *audit.Payment, reason x402.Reason, message string) error {
	to, failure := audit.Failed, audit.Failure{}
	switch payment.State {
	case audit.Failed:
	case audit.Authorized:
		failure = audit.Failure{Code: audit.FailureCode(reason), Message: message}
	default:
		to, failure.Message = audit.Reversed, "a reorg undid the transfer, and then "+message
	}
	applied, err := r.store.RecordTerminalFailure(payment, to, failure)
	r.logTransition(applied, payment, to, failure.Message)
	return err
}

// recordRevert simulates a payment that reverted in the gateway's transaction, to find out whether its payer is the cause.
func (r *Recoverer) recordRevert(ctx context.Context, payment *audit.Payment) error {
	ctx, cancel := context.WithTimeout(ctx, r.timing.ResubmitTimeout)
	defer cancel()
	failure := audit.Failure{Code: audit.FailureCode(x402.InvalidTransactionState), Message: "the transfer failed in a mined transaction"}
	switch simulation := r.settler.simulate(ctx, payment); {
	case simulation.Status == settlement.SubmitSimulated:
	case simulation.Status != settlement.SubmitRejected:
		return fmt.Errorf("simulate the reverted payment %s: %w", payment.ID, cmp.Or(simulation.Err, ctx.Err()))
	case simulation.Rejection == contracts.AlreadyUsed:
		return r.Postpone(payment, 0)
	case isOperatorSideFailure(simulation.Rejection):
		return r.store.ClearSubmission(ctx, payment)
	default:
		failure.Code = audit.FailureCode(getRejectionReason(simulation.Rejection))
		failure.Message += ": " + simulation.Rejection.String()
	}
	applied, err := r.store.RecordRevert(payment, failure, r.timing.RecheckInterval)
	r.logTransition(applied, payment, audit.Failed, failure.Message)
	return err
}

// Resubmit submits a payment that is in no pending transaction, and schedules its next check.
func (r *Recoverer) Resubmit(ctx context.Context, payment *audit.Payment, observation settlement.Observation) error {
	ctx, cancel := context.WithTimeout(ctx, r.timing.ResubmitTimeout)
	defer cancel()
	delay := r.timing.ResubmitDelay << min(max(payment.AttemptCount-maxBatchedAttempts, 0), maxResubmitDoublings)
	blockedReason := ""
	switch result := r.settler.submit(ctx, payment, true); result.Status {
	case settlement.SubmitRejected:
		blockedReason, delay = formatBlockedReason(result.Rejection), r.timing.BlockedRetryInterval
	case settlement.SubmitUnavailable:
		blockedReason, delay = result.Err.Error(), r.timing.RecheckInterval
	}
	if !payment.Kind.IsOutbound() {
		blockedReason = ""
	}
	if blockedReason != "" && blockedReason != payment.FailureMessage {
		r.log.WarnContext(ctx, "an outbound transfer is blocked", "payment_id", cmp.Or(payment.RefundOf, payment.ID), "kind", payment.Kind, "cause", blockedReason)
	}
	return r.Reschedule(audit.Reschedule{Payment: payment, NextCheckIn: delay, LastUnusedBlock: observation.LastUnusedBlock, BlockedReason: blockedReason})
}

// formatBlockedReason describes the rejection of an outbound transfer, whose payer is the treasury.
func formatBlockedReason(status contracts.SimulationStatus) string {
	switch status {
	case contracts.PayeeBlacklisted:
		return "the token has blacklisted the recipient"
	case contracts.PayerBlacklisted:
		return "the token has blacklisted the treasury"
	case contracts.InsufficientFunds:
		return "the treasury has too little USDC"
	}
	return status.String()
}
