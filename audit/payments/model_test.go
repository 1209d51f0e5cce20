package payments_test

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/internal/audittest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

var (
	anyState = rapid.SampledFrom([]audit.State{
		audit.Authorized, audit.Settled, audit.Delivered, audit.RefundPending, audit.Refunded, audit.Failed, audit.Reversed, audit.Voided,
	})
	anyOwner     = rapid.SampledFrom([]audit.LeaseOwner{1, 2})
	anyCopyCount = rapid.IntRange(1, 4)
)

// predictedRow is the part of a stored payment that the model predicts.
type predictedRow struct {
	state                                         audit.State
	owner                                         audit.LeaseOwner
	isLeased, isStarted, isBroadcast, isConfirmed bool
}

type modelCall struct {
	predictedRow
	claim audit.Payment
	// collector is the only request that can acquire the lease. ReleaseLease sets it.
	collector                       audit.LeaseOwner
	hasCollectorLease, wasDelivered bool
}

func (c *modelCall) isOpen() bool { return c.state == audit.Authorized || c.state == audit.Settled }

// readWithState returns the payment as a caller has it that read it in state.
func (c *modelCall) readWithState(state audit.State) *audit.Payment {
	p := c.claim
	p.State = state
	return &p
}

func (c *modelCall) setOutcome(state audit.State) {
	c.state, c.isLeased, c.wasDelivered = state, false, c.wasDelivered || state == audit.Delivered
}

type model struct {
	ctx      context.Context
	replicas [2]*replica
	calls    []*modelCall
}

// applyConcurrently runs copies of a write on both replicas, of which one must succeed if isExpected, and otherwise none.
func (m *model) applyConcurrently(t *rapid.T, isExpected bool, write func(*replica) (bool, error)) bool {
	expectedCount := 0
	if isExpected {
		expectedCount = 1
	}
	audittest.RequireEqual(t, "successful writes", audittest.CountSuccesses(t, anyCopyCount.Draw(t, "copies"), func(i int) (bool, error) { return write(m.replicas[i%2]) }), expectedCount)
	return isExpected
}

func (m *model) claimCall(t *rapid.T) {
	p, lease := audittest.NewCall(), rapid.SampledFrom([]time.Duration{0, time.Hour}).Draw(t, "lease")
	p.Value = usdc.Amount(rapid.Int64Range(1, 1e9).Draw(t, "amount"))
	p.Share = audit.SellerShare{Seller: audittest.Seller, Amount: usdc.Amount(rapid.Int64Range(0, int64(p.Value)).Draw(t, "share"))}
	m.applyConcurrently(t, true, func(r *replica) (bool, error) {
		duplicate := *p
		duplicate.ID = audit.NewPaymentID()
		result, err := r.ClaimPayment(audit.ClaimRequest{Payment: &duplicate, Lease: lease})
		return result.Status == audit.Claimed, err
	})
	p.ID = audittest.Must(m.replicas[0].FindClaim(m.ctx, p))(t).ID
	m.calls = append(m.calls, &modelCall{claim: *p, predictedRow: predictedRow{state: audit.Authorized, owner: p.LeaseOwner, isLeased: lease > 0}})
}

// newAction returns an action that applies step to one of the calls, and then compares its row with the model.
func (m *model) newAction(step func(*rapid.T, *modelCall)) func(*rapid.T) {
	return func(t *rapid.T) {
		if len(m.calls) == 0 {
			m.claimCall(t)
		}
		// Low draws are the most likely, so the newest call reaches the late states.
		call := m.calls[len(m.calls)-1-rapid.IntRange(0, min(len(m.calls)-1, 2)).Draw(t, "age")]
		step(t, call)
		p, err := m.replicas[0].GetPayment(m.ctx, call.claim.ID)
		if !slices.Contains(m.calls, call) {
			audittest.RequireEqual(t, "the error for a deleted claim", err, audit.ErrNotFound)
			return
		}
		audittest.RequireNoError(t, err)
		audittest.RequireEqual(t, "stored row", predictedRow{p.State, p.LeaseOwner, p.IsLeased(), p.Started, p.MayBeBroadcast, p.Inclusion.Confirmed}, call.predictedRow)
	}
}

func (m *model) markBroadcast(t *rapid.T, c *modelCall) {
	audittest.RequireNoError(t, m.replicas[0].ScheduleRecovery(m.ctx, c.claim.ID, new(uint64(1))))
	c.isBroadcast = c.isBroadcast || c.state == audit.Authorized
}

func (m *model) startRun(t *rapid.T, c *modelCall) {
	start := audit.RunStart{Payment: c.readWithState(c.state), Lease: time.Hour}
	start.Payment.LeaseOwner = anyOwner.Draw(t, "owner")
	if c.state == audit.Authorized && rapid.Bool().Draw(t, "with an inclusion") {
		start.Inclusion = new(newInclusion(rapid.Bool().Draw(t, "confirmed")))
	}
	mayStart := c.state == audit.Settled || c.state == audit.Authorized && (start.Inclusion != nil || !c.isBroadcast)
	if m.applyConcurrently(t, mayStart && c.owner == start.Payment.LeaseOwner && !c.isStarted, func(r *replica) (bool, error) { return r.StartRun(start) }) {
		c.isStarted, c.isLeased, c.hasCollectorLease = true, true, c.collector == c.owner
		if start.Inclusion != nil {
			c.state, c.isConfirmed = audit.Settled, start.Inclusion.Confirmed
		}
	}
}

func (m *model) endRun(t *rapid.T, c *modelCall) {
	if !c.isOpen() || !c.isStarted {
		m.startRun(t, c)
		return
	}
	end := audit.RunEnd{Payment: c.readWithState(c.state), LeaseOwner: rapid.SampledFrom([]audit.LeaseOwner{0, 1, 2}).Draw(t, "owner")}
	end.To = end.Payment.UnchargedState()
	if c.state == audit.Settled && !rapid.Bool().Draw(t, "fails") {
		end.To = audit.Delivered
	}
	isExpected := (end.LeaseOwner == 0 || end.LeaseOwner == c.owner) && (end.To != audit.Voided || !c.isBroadcast)
	if m.applyConcurrently(t, isExpected, func(r *replica) (bool, error) { return r.EndRun(end) }) {
		c.setOutcome(end.To)
	}
}

// endRunWithStaleState ends a run from a state that the call is not in, which is either illegal or not applied.
func (m *model) endRunWithStaleState(t *rapid.T, c *modelCall) {
	from, to := anyState.Draw(t, "from"), anyState.Draw(t, "to")
	if from == c.state || from == to {
		return
	}
	isLegal := from == audit.Authorized && to == audit.Voided || from == audit.Settled && (to == audit.Delivered || to == audit.RefundPending)
	applied, err := m.replicas[0].EndRun(audit.RunEnd{Payment: c.readWithState(from), To: to})
	audittest.RequireEqual(t, "applied and legal", [2]bool{applied, err == nil}, [2]bool{false, isLegal})
}

func (m *model) abandonCall(t *rapid.T, c *modelCall) {
	if !c.isOpen() {
		return
	}
	p := c.readWithState(c.state)
	isExpected := !c.isLeased && !c.hasCollectorLease && (c.state == audit.Settled || !c.isBroadcast)
	if m.applyConcurrently(t, isExpected, func(r *replica) (bool, error) { return r.AbandonCall(p, audit.Failure{}) }) {
		c.setOutcome(p.UnchargedState())
	}
}

func (m *model) recordInclusion(t *rapid.T, c *modelCall) {
	if c.state == audit.Voided || c.state == audit.Reversed {
		return
	}
	to, changesState := map[audit.State]audit.State{audit.Authorized: audit.Settled, audit.Failed: audit.RefundPending}[c.state]
	p, inclusion := c.readWithState(c.state), newInclusion(!changesState || rapid.Bool().Draw(t, "confirmed"))
	if m.applyConcurrently(t, !c.isConfirmed, func(r *replica) (bool, error) { return r.RecordInclusion(p, inclusion, 0) }) {
		c.state, c.isConfirmed = cmp.Or(to, c.state), inclusion.Confirmed
	}
}

func (m *model) recordFailure(t *rapid.T, c *modelCall) {
	p := c.readWithState(c.state)
	switch c.state {
	case audit.Authorized:
		p.LastSubmission.Reservation = audit.ReservationID(rapid.IntRange(0, 1).Draw(t, "reservation"))
		if m.applyConcurrently(t, p.LastSubmission.Reservation == 0, func(r *replica) (bool, error) { return r.RecordRevert(p, audit.Failure{}, 0) }) {
			c.setOutcome(audit.Failed)
		}
	case audit.Settled, audit.Delivered, audit.RefundPending:
		if m.applyConcurrently(t, !c.isConfirmed, func(r *replica) (bool, error) { return r.RecordTerminalFailure(p, audit.Reversed, audit.Failure{}) }) {
			c.setOutcome(audit.Reversed)
		}
	}
}

func (m *model) refundCall(t *rapid.T, c *modelCall) {
	authorization := usdc.Authorization{From: audittest.PayTo, To: c.claim.From, Value: c.claim.Value, Nonce: c.claim.Nonce}
	audittest.RequireNoError(t, m.replicas[0].CreateRefund(m.ctx, c.claim.ID, authorization, nil))
	refund, err := m.replicas[1].GetRefund(m.ctx, c.claim.ID)
	audittest.RequireEqual(t, "a refund exists", err == nil, c.state == audit.Refunded || c.state == audit.RefundPending && c.isConfirmed)
	if err == nil && !rapid.Bool().Draw(t, "stays pending") {
		refund.State = audit.Authorized
		m.applyConcurrently(t, c.state == audit.RefundPending, func(r *replica) (bool, error) { return r.RecordInclusion(&refund, newInclusion(true), 0) })
		c.state = audit.Refunded
	}
}

func (m *model) acquireLease(t *rapid.T, c *modelCall) {
	owner := anyOwner.Draw(t, "owner")
	isExpected := c.isOpen() && !c.isStarted && !c.isLeased && c.collector == owner
	if m.applyConcurrently(t, isExpected, func(r *replica) (bool, error) { return r.AcquireLease(m.ctx, c.claim.ID, owner, time.Hour) }) {
		c.owner, c.isLeased, c.hasCollectorLease = owner, true, true
	}
}

func (m *model) releaseLease(t *rapid.T, c *modelCall) {
	owner := anyOwner.Draw(t, "owner")
	audittest.RequireNoError(t, m.replicas[0].ReleaseLease(m.ctx, c.claim.ID, owner))
	if c.isOpen() && c.owner == owner {
		c.owner, c.isLeased, c.isStarted, c.collector, c.hasCollectorLease = 0, false, false, owner, false
	}
}

func (m *model) deleteClaim(t *rapid.T, c *modelCall) {
	owner := anyOwner.Draw(t, "owner")
	isExpected := c.state == audit.Authorized && !c.isStarted && !c.isBroadcast && (c.owner == owner || !c.isLeased)
	if m.applyConcurrently(t, isExpected, func(r *replica) (bool, error) { return r.DeleteUnsentClaim(m.ctx, c.claim.ID, owner) }) {
		m.calls = slices.DeleteFunc(m.calls, func(other *modelCall) bool { return other == c })
	}
}

// addExpectedBalances uses only the final state of each call, not the transitions that led to it.
func (m *model) addExpectedBalances(sums map[audit.Account]usdc.Amount) {
	for _, c := range m.calls {
		amount, share := c.claim.Value, c.claim.Share.Amount
		if c.state == audit.Settled || c.state == audit.Delivered || c.state == audit.RefundPending {
			sums[audit.WalletAccount(audittest.PayTo)] += amount
		}
		if c.wasDelivered {
			sums[audit.Revenue] -= amount - share
			sums[audit.SellerAccount(audittest.Seller)] -= share
		}
		switch {
		case c.state == audit.Settled:
			sums[audit.Unearned] -= amount
		case c.state == audit.RefundPending:
			sums[audit.RefundsOwed] -= amount
		case c.state == audit.Reversed && c.wasDelivered:
			sums[audit.Losses] += amount - share
			sums[audit.SellerAccount(audittest.Seller)] += share
		}
	}
	maps.DeleteFunc(sums, func(_ audit.Account, sum usdc.Amount) bool { return sum == 0 })
}

func (m *model) readBalances(t audittest.T) map[audit.Account]usdc.Amount {
	sums := make(map[audit.Account]usdc.Amount)
	for _, balance := range audittest.Must(m.replicas[0].reports.ListBalances(m.ctx))(t) {
		if balance.Amount != 0 {
			sums[balance.Account] = balance.Amount
		}
	}
	return sums
}

func TestStoreMatchesTheModel(t *testing.T) {
	replicas, finalStates := newReplicas(t), make(map[audit.State]bool)
	rapid.Check(t, func(rt *rapid.T) {
		m := &model{ctx: t.Context(), replicas: replicas}
		expected := m.readBalances(rt)
		rt.Repeat(map[string]func(*rapid.T){
			"claim": m.claimCall, "broadcast": m.newAction(m.markBroadcast), "start run": m.newAction(m.startRun), "end run": m.newAction(m.endRun),
			"end run with a stale state": m.newAction(m.endRunWithStaleState), "abandon": m.newAction(m.abandonCall),
			"include": m.newAction(m.recordInclusion), "fail": m.newAction(m.recordFailure), "refund": m.newAction(m.refundCall),
			"acquire lease": m.newAction(m.acquireLease), "release lease": m.newAction(m.releaseLease), "delete": m.newAction(m.deleteClaim),
		})
		m.addExpectedBalances(expected)
		if actual := m.readBalances(rt); !maps.Equal(actual, expected) {
			rt.Fatalf("balances: got %v, expected %v", actual, expected)
		}
		replicas[0].requireConsistentLedger(rt)
		for _, c := range m.calls {
			finalStates[c.state] = true
		}
	})
	audittest.RequireEqual(t, "distinct final states", len(finalStates), 8)
}
