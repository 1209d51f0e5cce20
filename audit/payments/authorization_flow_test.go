package payments_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
)

// startUnsettledCall claims a joinable call with an idempotency key, and starts its tool without an inclusion.
func (r *replica) startUnsettledCall(t *testing.T) *audit.Payment {
	t.Helper()
	p := audittest.NewCall()
	p.IdempotencyKey, p.Joinable = rand.Text(), true
	requireApplied(r.StartRun(audit.RunStart{Payment: audittest.Claim(t, r.Store, p), Lease: time.Hour}))(t)
	return r.reloadPayment(t, p)
}

// storeUncollectedResult ends the run of p as a request does whose caller has disconnected.
func (r *replica) storeUncollectedResult(t *testing.T, p *audit.Payment) {
	t.Helper()
	requireApplied(r.EndRun(audit.RunEnd{Payment: p, To: audit.Authorized, LeaseOwner: p.LeaseOwner, Collector: p.LeaseOwner, Result: &audit.Result{Body: []byte("ok")}}))(t)
}

func (r *replica) trySubmit(p *audit.Payment) (bool, error) {
	_, err := r.journal.AppendJournalEntry(context.Background(), audittest.NewJournalEntry(audittest.NewHash().Big().Uint64()>>1, audit.BatchMember{ID: p.ID}))
	if _, isStale := errors.AsType[*audit.StaleBatchError](err); isStale {
		return false, nil
	}
	return err == nil, err
}

func TestFailedRunIsVoidedAndKeepsItsClaim(t *testing.T) {
	r, ctx := newReplica(audittest.NewPool(t)), t.Context()
	p := r.startUnsettledCall(t)
	audittest.RequireEqual(t, "started and authorized", p.Started && p.State == audit.Authorized && p.SettledAt == nil, true)
	r.requireConsistentLedger(t)
	requireNotApplied(r.DeleteUnsentClaim(ctx, p.ID, p.LeaseOwner))(t)
	requireNotApplied(r.VoidJoined(ctx, p, audit.NewPaymentID()))(t)

	requireApplied(r.EndRun(audit.RunEnd{Payment: p, To: audit.Voided, Result: &audit.Result{Failed: true}, Failure: audit.Failure{Message: "tool failed"}}))(t)
	audittest.RequireNoError(t, r.DeleteVoided(ctx, p.ID))
	requireNotApplied(r.VoidJoined(ctx, p, audit.NewPaymentID()))(t)
	voided := r.reloadPayment(t, p)
	if voided.State != audit.Voided || !voided.JoinedTo.IsZero() || voided.Signature != nil || voided.IdempotencyKey != p.IdempotencyKey ||
		voided.Joinable || voided.IsLeased() || voided.FailureMessage != "tool failed" {
		t.Errorf("got %+v", voided)
	}
	audittest.RequireEqual(t, "the failure is stored", audittest.Must(r.GetResult(ctx, p.ID))(t).Failed, true)

	duplicate := audittest.NewCall()
	duplicate.Nonce = p.Nonce
	requireNotApplied(r.tryClaim(duplicate))(t)
	requireNotApplied(r.trySubmit(p))(t)
	requireNotApplied(r.Reschedule(audit.Reschedule{Payment: voided, LastUnusedBlock: 9}))(t)
	audittest.RequireEqual(t, "open payments", len(audittest.Must(r.ListOpenPayments(ctx))(t)), 0)
	audittest.RequireEqual(t, "entries", len(audittest.Must(r.ListEntries(ctx, p.ID))(t)), 0)
	r.requireConsistentLedger(t)
}

func TestBroadcastPaymentIsNeitherStartedEarlyNorVoided(t *testing.T) {
	r := newReplica(audittest.NewPool(t))
	unstarted := audittest.Claim(t, r.Store, audittest.NewCall())
	requireApplied(r.trySubmit(unstarted))(t)
	requireNotApplied(r.StartRun(audit.RunStart{Payment: unstarted, Lease: time.Hour}))(t)

	p := r.startUnsettledCall(t)
	requireApplied(r.trySubmit(p))(t)
	requireNotApplied(r.EndRun(audit.RunEnd{Payment: p, To: audit.Voided}))(t)
	r.storeUncollectedResult(t, p)
	requireNotApplied(r.AbandonCall(p, audit.Failure{}))(t)

	requireApplied(r.RecordRevert(r.reloadPayment(t, p), audit.Failure{Code: "insufficient_funds"}, time.Hour))(t)
	r.requireConsistentLedger(t)
	requireApplied(r.RecordInclusion(r.reloadPayment(t, p), newInclusion(true), 0))(t)
	audittest.RequireEqual(t, "state after a late inclusion", r.reloadPayment(t, p).State, audit.RefundPending)
	r.requireConsistentLedger(t)
}

func TestPaymentIsEitherVoidedOrSubmitted(t *testing.T) {
	replicas := newReplicas(t)
	for range 50 {
		p := replicas[0].startUnsettledCall(t)
		audittest.RequireEqual(t, "successes", audittest.CountSuccesses(t, 2, func(i int) (bool, error) {
			if i == 0 {
				return replicas[0].trySubmit(p)
			}
			return replicas[1].EndRun(audit.RunEnd{Payment: p, To: audit.Voided})
		}), 1)
	}
	replicas[0].requireConsistentLedger(t)
}

func TestStoredResultIsCollectedAfterSettlement(t *testing.T) {
	r, ctx := newReplica(audittest.NewPool(t)), t.Context()
	p := r.startUnsettledCall(t)
	r.storeUncollectedResult(t, p)
	audittest.RequireNoError(t, r.PruneResults(ctx, 0))
	audittest.RequireNoError(t, r.ReleaseLease(ctx, p.ID, p.LeaseOwner))
	joinable := audittest.Must(r.ListJoinable(ctx, audittest.NewCall(), time.Hour))(t)
	audittest.RequireEqual(t, "joinable, started and with a result", len(joinable) == 1 && joinable[0].Started && joinable[0].HasResult, true)

	const collector = 3
	requireApplied(r.AcquireCollectorLease(ctx, p.ID, collector, time.Hour))(t)
	requireNotApplied(r.AbandonCall(p, audit.Failure{}))(t)
	requireApplied(r.trySubmit(p))(t)
	requireApplied(r.RecordInclusion(p, newInclusion(true), time.Hour))(t)
	settled := r.reloadPayment(t, p)
	audittest.RequireEqual(t, "the collector keeps its lease", settled.State == audit.Settled && settled.Collector == collector && settled.HasCollector(), true)
	requireApplied(r.EndRun(audit.RunEnd{Payment: settled, To: audit.Delivered, ResponseSent: true}))(t)
	r.requireConsistentLedger(t)
}

func TestInclusionKeepsTheLeaseOfARunningRequest(t *testing.T) {
	r := newReplica(audittest.NewPool(t))
	p := r.startUnsettledCall(t)
	requireApplied(r.RecordInclusion(p, newInclusion(false), 0))(t)
	settled := r.reloadPayment(t, p)
	audittest.RequireEqual(t, "leases", settled.IsLeased() && settled.HasCollector() && settled.LeaseOwner == p.LeaseOwner, true)
}

func TestUncollectedCallIsVoidedAndHidesNoEarlierOutcome(t *testing.T) {
	r, ctx := newReplica(audittest.NewPool(t)), t.Context()
	r.newFundedAgent(t, 10_000)
	for range 3 {
		p := r.startUnsettledCall(t)
		r.storeUncollectedResult(t, p)
		requireApplied(r.AbandonCall(p, audit.Failure{Code: audit.ResultUncollected}))(t)
		voided := r.reloadPayment(t, p)
		audittest.RequireEqual(t, "voided", voided.State == audit.Voided && voided.Signature == nil && !voided.Joinable && voided.IdempotencyKey != "", true)
	}
	outcomes := audittest.Must(r.ListPayerOutcomes(ctx, audittest.Payer, time.Now().Add(time.Hour), 2))(t)
	audittest.RequireEqual(t, "outcomes", fmt.Sprint(outcomes), fmt.Sprint([]audit.PayerOutcome{{Kind: audit.KindDeposit, State: audit.Delivered, OperatorAmount: 10_000}}))
	audittest.RequireNoError(t, r.PruneResults(ctx, 0))
	audittest.RequireEqual(t, "results", audittest.QueryValue[int](t, r.pool, `SELECT count(*) FROM results`), 0)
	r.requireConsistentLedger(t)
}
