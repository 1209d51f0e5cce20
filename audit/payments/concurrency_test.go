package payments_test

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

const concurrentAttempts = 64

func (r *replica) tryClaim(p *audit.Payment) (bool, error) {
	result, err := r.ClaimPayment(audit.ClaimRequest{Payment: p, Lease: time.Hour})
	return result.Status == audit.Claimed, err
}

func TestOneOfManyConflictingClaimsSucceeds(t *testing.T) {
	replicas := newReplicas(t)
	text, nonce := rand.Text(), usdc.Nonce(audittest.NewHash())
	for field, setField := range map[string]func(p *audit.Payment, index int){
		"authorization":        func(p *audit.Payment, _ int) { p.Nonce = nonce },
		"idempotency key":      func(p *audit.Payment, _ int) { p.IdempotencyKey = text },
		"memo on two networks": func(p *audit.Payment, index int) { p.Memo, p.Network = text, audit.NetworkID(1+index/2%2) },
	} {
		audittest.RequireEqual(t, "claims with one "+field, audittest.CountSuccesses(t, concurrentAttempts, func(i int) (bool, error) {
			p := audittest.NewCall()
			setField(p, i)
			return replicas[i%2].tryClaim(p)
		}), 1)
	}
}

func TestOneOfManyConflictingTransitionsSucceeds(t *testing.T) {
	replicas := newReplicas(t)
	p := audittest.Claim(t, replicas[0].Store, audittest.NewCall())
	audittest.RequireEqual(t, "starts", audittest.CountSuccesses(t, concurrentAttempts, func(i int) (bool, error) {
		return replicas[i%2].StartRun(audit.RunStart{Payment: p, Inclusion: new(newInclusion(false)), Lease: time.Hour})
	}), 1)
	p.State = audit.Settled
	audittest.RequireEqual(t, "outcomes", audittest.CountSuccesses(t, concurrentAttempts, func(i int) (bool, error) {
		return replicas[i%2].EndRun(audit.RunEnd{Payment: p, To: []audit.State{audit.Delivered, audit.RefundPending}[i/2%2], Result: &audit.Result{}})
	}), 1)
	audittest.RequireEqual(t, "entries", audittest.QueryValue[int](t, replicas[0].pool, `SELECT count(*) FROM entries`), 2)
	replicas[0].requireConsistentLedger(t)
}

func TestConcurrentDebitsDoNotExceedTheBalance(t *testing.T) {
	replicas := newReplicas(t)
	agent, key := replicas[0].newFundedAgent(t, 10_500)
	audittest.RequireEqual(t, "debits", audittest.CountSuccesses(t, concurrentAttempts, func(i int) (bool, error) { return replicas[i%2].tryClaim(newPrepaidCall(agent, key)) }), 10)
	result := audittest.Must(replicas[0].ClaimPayment(audit.ClaimRequest{Payment: newPrepaidCall(agent, key)}))(t)
	audittest.RequireEqual(t, "the next debit", result, audit.ClaimResult{Status: audit.ClaimInsufficientBalance, Balance: 500})
	replicas[0].requireConsistentLedger(t)
}

func TestRepeatedDebitIsPostedOnce(t *testing.T) {
	r := newReplica(audittest.NewPool(t))
	agent, key := r.newFundedAgent(t, 10_000)
	audittest.Claim(t, r.Store, audittest.Claim(t, r.Store, newPrepaidCall(agent, key)))
	audittest.RequireEqual(t, "balance", audittest.Must(r.accounts.GetAccountBalance(t.Context(), agent.Account()))(t).Balance, 9000)
}

func TestLeaseOwnerAndCollectorRenewConcurrently(t *testing.T) {
	r := newReplica(audittest.NewPool(t))
	call := audittest.Claim(t, r.Store, audittest.NewCall())
	const collector, otherRequest = 3, 5
	renewals := []audit.Renewal{
		{ID: call.ID, Owner: call.LeaseOwner, Lease: time.Hour, CallerDisconnected: true},
		{ID: call.ID, Owner: collector, Lease: time.Hour},
		{ID: call.ID, Owner: otherRequest},
	}
	requireApplied(r.RenewLease(renewals[0]))(t)
	requireApplied(r.AcquireCollectorLease(t.Context(), call.ID, collector, time.Hour))(t)
	audittest.RequireEqual(t, "renewals with the expected result", audittest.CountSuccesses(t, concurrentAttempts, func(i int) (bool, error) {
		renewed, err := r.RenewLease(renewals[i%3])
		return renewed == (renewals[i%3].Owner != otherRequest), err
	}), concurrentAttempts)
	stored := r.reloadPayment(t, call)
	audittest.RequireEqual(t, "the collector keeps its lease", stored.Collector == collector && stored.HasCollector(), true)
}
