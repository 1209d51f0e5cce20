package lossbudget

import (
	"sync/atomic"
	"testing"
	"time"
)

func makeFallbackPayment(walletIndex int) Payment {
	payment := makePayment(walletIndex, "tool")
	payment.MayFallBack = true
	return payment
}

// countFallbacks has walletCount new wallets call concurrently, and returns how many were admitted, and how many of those against the fallback.
func (c *testCluster) countFallbacks(walletCount int, finish func(*Reservation)) (admittedCount, fallbackCount int) {
	var fallbacks atomic.Int64
	admittedCount = countAdmitted(walletCount, func(i int) error {
		return c.pay(i, makeFallbackPayment(10_000+i), 500*time.Millisecond, func(r *Reservation) {
			if r.IsFallback() {
				fallbacks.Add(1)
			}
			finish(r)
		})
	})
	return admittedCount, int(fallbacks.Load())
}

// readStats waits until the first replica has read the other's writes.
func (c *testCluster) readStats() Stats {
	time.Sleep(1200 * time.Millisecond)
	return c.replicas[0].GetStats()
}

func recordUnpaidResult(r *Reservation) { r.RecordReversibleLoss(UnpaidRunGas) }

func TestFailedRunsCountAgainstTheWalletOnly(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		payment, finish := makeFallbackPayment(0), (*Reservation).RecordFailedRun
		assertEqual(c.t, "admitted", countAdmitted(100, func(i int) error { return c.pay(i, payment, time.Second, finish) }), 12)
		assertEqual(c.t, "deployment usage", c.readStats().Usage, idleStats.Usage)
		exceeded := assertExceeded(c.t, c.pay(0, payment, 0, finish), ScopeWalletTool)
		time.Sleep(exceeded.RetryAfter)
		assertEqual(c.t, "error after RetryAfter", c.pay(1, payment, 0, finish), nil)
	})
}

func TestOccasionalFailedRunsDoNotBlockAWallet(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		for i := range 1000 {
			finish := deliverWithMargin(25_000)
			if i%10 == 0 {
				finish = (*Reservation).RecordFailedRun
			}
			assertEqual(c.t, "error", c.pay(i, makePayment(0, "tool"), 0, finish), nil)
		}
	})
}

func TestSettlementOfAnEarlierRunReplacesItsLoss(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		payment, retry := makePayment(0, "tool"), makePayment(0, "tool")
		retry.HasRun = true
		assertEqual(c.t, "runs", countAdmitted(20, func(i int) error { return c.pay(i, payment, 0, recordUnpaidResult) }), 12)
		// The last three have no loss to replace, so they must earn nothing.
		assertEqual(c.t, "retries", countAdmitted(15, func(i int) error { return c.pay(i, retry, time.Second, deliverWithMargin(0)) }), 15)
		assertEqual(c.t, "deployment usage", c.readStats().Usage, idleStats.Usage)
		assertEqual(c.t, "admitted failures", c.failConcurrently(100, payment), 12)
	})
}

func TestCallsQueueWithoutFallbackWhileTheDeploymentHasNoLoss(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		admittedCount, fallbackCount := c.countFallbacks(2000, deliverWithMargin(0))
		assertEqual(c.t, "admitted", admittedCount, 2000)
		assertEqual(c.t, "fallbacks", fallbackCount, 0)
	})
}

func TestDeliveredAndFailedRunsDoNotSpendTheFallback(t *testing.T) {
	for _, finish := range []func(*Reservation){deliverWithMargin(0), (*Reservation).RecordFailedRun} {
		runCluster(t, func(c *testCluster) {
			c.exhaustDeployment()
			admittedCount, fallbackCount := c.countFallbacks(1000, finish)
			assertEqual(c.t, "admitted", admittedCount, 1000)
			assertEqual(c.t, "fallbacks", fallbackCount, 1000)
			assertEqual(c.t, "fallback usage", c.readStats().Fallback, idleStats.Fallback)
		})
	}
}

func TestFallbackContinuesWhileTheDeploymentHasRefilledLittle(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		c.exhaustDeployment()
		time.Sleep(10 * time.Second)
		admittedCount, _ := c.countFallbacks(1000, deliverWithMargin(0))
		assertEqual(c.t, "admitted", admittedCount, 1000)
	})
}

func TestFallbackBoundsRunsThatFailToSettle(t *testing.T) {
	for _, finish := range []func(*Reservation){recordUnpaidResult, recordFailure} {
		runCluster(t, func(c *testCluster) {
			c.exhaustDeployment()
			admittedCount, _ := c.countFallbacks(1000, finish)
			assertEqual(c.t, "admitted", admittedCount, 250)
			exceeded := assertExceeded(c.t, c.pay(0, makeFallbackPayment(0), 0, finish), ScopeFallback)
			time.Sleep(exceeded.RetryAfter)
			assertEqual(c.t, "error after RetryAfter", c.pay(1, makeFallbackPayment(0), 0, finish), nil)
		})
	}
}

func TestNewWalletsLoseAtMostBothLimitsAndTheirRefill(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		c.exhaustDeployment()
		admittedCount, _ := c.countFallbacks(1000, recordFailure)
		for i := range 600 {
			time.Sleep(time.Second)
			if c.pay(i, makeFallbackPayment(i), 0, recordFailure) == nil {
				admittedCount++
			}
		}
		// Ten minutes refill a sixth of 500 and 250 payments.
		if admittedCount < 250+120 || admittedCount > 250+128 {
			c.t.Errorf("%d failures were admitted, expected about %d", admittedCount, 250+125)
		}
	})
}

func TestFallbackAppliesTheWalletsLimitAndHistory(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		c.history.Store(makeWallet(1), []PastPayment{{Exemption: PlainPaymentGas}})
		c.exhaustDeployment()
		assertEqual(c.t, "admitted failures", c.failConcurrently(100, makeFallbackPayment(0)), 12)
		assertEqual(c.t, "error", c.pay(0, makeFallbackPayment(1), 0, func(r *Reservation) {
			assertEqual(c.t, "IsFallback() of a wallet with a history", r.IsFallback(), false)
			r.Release()
		}), nil)
	})
}

func TestLateDeliveryReversesAFallbackLoss(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		c.exhaustDeployment()
		payment := makeFallbackPayment(0)
		assertEqual(c.t, "error", c.pay(0, payment, 0, func(r *Reservation) { r.RecordReversibleLoss(payment.Gas) }), nil)
		before := c.readStats()
		assertEqual(c.t, "the fallback has a loss", before.Fallback.Lost > PlainPaymentGas/2, true)
		c.replicas[1].RecordLateDelivery(payment, 0)
		after := c.readStats()
		assertEqual(c.t, "fallback loss", after.Fallback.Lost, 0)
		assertEqual(c.t, "the deployment was only refilled", before.Lost-after.Lost < PlainPaymentGas/2, true)
	})
}

func TestRecordsOfAnOlderReplicaAreRead(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		// synctest's clock starts at Unix second 946684800.
		_, _ = c.replicas[0].store.CompareAndSwap(c.t.Context(), []Write{
			{Key: "deployment", Value: []byte(`version1{"refilled":946684800,"loss":100000000}`), TTL: time.Hour},
			{Key: "wallet:0000000000000000000000000000000000000001", TTL: time.Hour, Value: []byte(
				`version1{"refilled":946684800,"created":1,"loss":2000000,"tool_loss":[{"tool":"tool","gas":2000000}],"deployment_loss":2000000}`)},
		})
		_ = assertExceeded(c.t, c.pay(0, makePayment(1, "tool"), 0, recordFailure), ScopeDeployment)
		assertEqual(c.t, "admitted failures", c.failConcurrently(10, makeFallbackPayment(0)), 2)
	})
}
