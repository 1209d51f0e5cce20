package rpcbudget_test

import (
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tollgate/tollgate/payment/evm/rpcbudget"
)

const nodeLatency = 100 * time.Millisecond

func newBudget() *rpcbudget.Budget[int] {
	return rpcbudget.New[int](rpcbudget.Limit{PerSecond: 2, Burst: 16}, rpcbudget.Limit{PerSecond: 1, Burst: 8})
}

// runRequest makes one call under the budget, and ends half a second after it.
func runRequest(t *testing.T, budget *rpcbudget.Budget[int], key int, pays bool) bool {
	ctx, request := rpcbudget.StartRequest(t.Context(), netip.Addr{})
	defer request.End()
	reservation, err := budget.Reserve(ctx, key)
	if err != nil {
		if !errors.Is(err, rpcbudget.ErrExhausted) {
			t.Error(err)
		}
		return false
	}
	time.Sleep(nodeLatency)
	rpcbudget.GetRequest(ctx).ChargeUnlessPaid(reservation)
	reservation.Release()
	time.Sleep(500 * time.Millisecond)
	if pays {
		request.MarkPaid()
	}
	return true
}

// sendUnpaid sends 30 requests a second for a minute from keyCount keys, and returns how many got their call.
func sendUnpaid(t *testing.T, budget *rpcbudget.Budget[int], keyCount int) int64 {
	var callCount atomic.Int64
	var requests sync.WaitGroup
	for index := range 30 * 60 {
		requests.Go(func() {
			if runRequest(t, budget, index%keyCount, false) {
				callCount.Add(1)
			}
		})
		time.Sleep(time.Second / 30)
	}
	requests.Wait()
	return callCount.Load()
}

func TestUnpaidRequestsGetTheRefillRate(t *testing.T) {
	for keyCount, perSecond := range map[int]int64{1: 1, 1000: 2} {
		synctest.Test(t, func(t *testing.T) {
			// Beyond the minute's refill: the burst, the charges that came late, and the refill for the last waiters.
			if count := sendUnpaid(t, newBudget(), keyCount); count < 60*perSecond || count > 100*perSecond {
				t.Errorf("%d keys made %d calls in a minute, expected about %d a second", keyCount, count, perSecond)
			}
		})
	}
}

func TestOneKeyCannotExhaustTheBudgetOfAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := newBudget()
		var flood sync.WaitGroup
		defer flood.Wait()
		flood.Go(func() { sendUnpaid(t, budget, 1) })
		for range 30 {
			time.Sleep(time.Second)
			if !runRequest(t, budget, 1, true) {
				t.Error("a paying request was rejected")
			}
		}
	})
}

func TestPayingRequestsConsumeNoTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := newBudget()
		var requests sync.WaitGroup
		for range 256 {
			requests.Go(func() {
				if !runRequest(t, budget, 0, true) {
					t.Error("a paying request was rejected")
				}
			})
		}
		requests.Wait()
		count := 0
		for budget.TryReserve(0) != nil {
			count++
		}
		if count != 8 {
			t.Errorf("%d tokens are left, expected the whole burst of 8", count)
		}
	})
}
