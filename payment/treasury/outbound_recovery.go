package treasury

import (
	"context"
	"slices"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/settlement"
)

// renewalMarginSeconds is the remaining validity below which a signature is replaced before it is sent.
const renewalMarginSeconds = 60

// RecoverOutbound sends a refund, withdrawal or payout until it is confirmed. Only the operator's write-off ends the attempts.
func (t *Treasury) RecoverOutbound(ctx context.Context, p *audit.Payment, observation settlement.Observation) error {
	switch {
	case observation.Status == settlement.Included && observation.Inclusion.Confirmed:
		return t.recoverer.RecordInclusion(p, observation.Inclusion)
	case isUnrecordedTransfer(p, observation):
		return t.recordMissingTransfer(ctx, *p, observation, p)
	case observation.Status != settlement.Included && observation.Status != settlement.Unknown && !p.LastSubmission.IsPending:
		isHandled, err := t.resolveByOtherSigner(ctx, p)
		if isHandled || err != nil {
			return err
		}
	}
	switch {
	case p.WriteOffRequested && (observation.Status == settlement.Expired || observation.Status == settlement.NonceConsumed):
		return t.transfers.WriteOffTransfer(ctx, p)
	case p.WriteOffRequested && observation.Status != settlement.Included:
		return t.recoverer.Postpone(p, t.timing.BlockedRetryInterval)
	case observation.Status == settlement.NonceConsumed:
		return t.recoverer.Reschedule(audit.Reschedule{Payment: p, NextCheckIn: 60 * t.timing.BlockedRetryInterval,
			BlockedReason: "the treasury key has used this transfer's nonce for another transfer or a cancellation"})
	case observation.Status == settlement.Included, observation.Status == settlement.Unknown, p.LastSubmission.IsPending:
		return t.recoverer.Postpone(p, t.timing.ConfirmationCheckInterval)
	}
	// The nonce protects only one signer, so a new key may sign only once the old signature has expired.
	isExpiring := p.From == t.chain.Treasury && p.ValidBefore < t.backend.Now()+renewalMarginSeconds
	if isExpiring || observation.Status == settlement.Expired {
		renewed, signature, err := t.signAuthorization(p.Authorization)
		if err != nil {
			return err
		}
		applied, err := t.transfers.ReplaceSignature(ctx, p, renewed, signature)
		if !applied {
			return err
		}
		p.Authorization, p.Signature = renewed, signature
	}
	return t.recoverer.Resubmit(ctx, p, observation)
}

// resolveByOtherSigner handles a pending transfer that a signer other than p.From has made, or may yet make, in a
// history gap. It reports false if there is none, so that p can be sent or written off.
func (t *Treasury) resolveByOtherSigner(ctx context.Context, p *audit.Payment) (isHandled bool, _ error) {
	gaps, err := t.reconciler.ListHistoryGaps(ctx, p.LastUnusedBlock)
	if err != nil || len(gaps) == 0 {
		return false, err
	}
	// The time is read first, so that a transfer included just before HoldUntil is found below.
	now := t.backend.Now()
	used, _, err := t.nonces.findUsedNonces(ctx, []nonceQuery{{transfer: *p, checkedBlock: p.LastUnusedBlock}})
	if err != nil {
		return false, err
	}
	used = slices.DeleteFunc(used, func(use nonceUse) bool { return use.transfer.From == p.From })
	switch {
	case len(used) > 0 && used[0].observation.Inclusion.Confirmed:
		return true, t.transfers.ReassignSigner(ctx, p, used[0].transfer.From, used[0].observation.Inclusion.Block)
	case len(used) > 0, slices.ContainsFunc(gaps, func(gap audit.HistoryGap) bool { return now < gap.HoldUntil }):
		return true, t.recoverer.Postpone(p, t.timing.RecheckInterval)
	}
	return false, nil
}
