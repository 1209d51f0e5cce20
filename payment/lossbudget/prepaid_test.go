package lossbudget

import (
	"testing"
	"time"
)

func deliverPrepaid(r PrepaidReservation) { r.RecordDelivery(PlainPaymentGas) }

func TestFailingAccountIsLimitedOnThatToolOnAllReplicas(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		for range 64 {
			assertEqual(c.t, "error", c.callPrepaid(0, "lookup", 0, PrepaidReservation.RecordLoss), nil)
		}
		_ = assertExceeded(c.t, c.callPrepaid(0, "lookup", 0, deliverPrepaid), ScopeAccountTool)
		assertEqual(c.t, "error on another tool", c.callPrepaid(0, "other", 0, deliverPrepaid), nil)

		// A replica reads an account's record after its first call.
		time.Sleep(100 * time.Millisecond)
		assertEqual(c.t, "first error on the second replica", c.callPrepaid(1, "lookup", 0, PrepaidReservation.Release), nil)
		time.Sleep(100 * time.Millisecond)
		_ = assertExceeded(c.t, c.callPrepaid(1, "lookup", 0, deliverPrepaid), ScopeAccountTool)
	})
}

func TestAccountRecoversOneSecondAfterAnOutage(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		assertEqual(c.t, "admitted failures", countAdmitted(2000, func(int) error {
			return c.callPrepaid(0, "tool", 500*time.Millisecond, PrepaidReservation.RecordLoss)
		}), 256)
		time.Sleep(time.Second)
		assertEqual(c.t, "admitted after the outage", countAdmitted(2000, func(int) error {
			return c.callPrepaid(0, "tool", time.Second, deliverPrepaid)
		}), 2000)
	})
}

func TestPrepaidCallsDoNotWaitForAStalledStore(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		c.replicas[0].isStalled.Store(true)
		for range 10 {
			start := time.Now()
			assertEqual(c.t, "admitted", countAdmitted(1000, func(int) error { return c.callPrepaid(0, "tool", 0, deliverPrepaid) }), 1000)
			assertEqual(c.t, "virtual time waited", time.Since(start), 0)
			time.Sleep(time.Second)
		}
	})
}

func TestCollectedPrepaidResultsReverseTheirLoss(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		for range 200 {
			assertEqual(c.t, "error", c.callPrepaid(0, "tool", 0, PrepaidReservation.RecordLoss), nil)
			c.replicas[0].RecordLatePrepaidDelivery("account", "tool", 0)
		}
	})
}

func (c *testCluster) deposit(index, walletIndex int) error {
	return c.pay(index, makePayment(walletIndex, ""), 200*time.Millisecond, func(r *Reservation) {
		recordFailure(r)
		c.replicas[index%2].RecordDeposit("account", makeWallet(walletIndex), 2*PlainPaymentGas)
	})
}

func TestUnspentDepositsAreLosses(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		assertEqual(c.t, "admitted", countAdmitted(200, func(i int) error { return c.deposit(i, 0) }), 12)
		_ = assertExceeded(c.t, c.deposit(0, 0), ScopeWallet)
	})
}

func TestSpentDepositsRepayTheWalletAndTheDeployment(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		for i := range 200 {
			assertEqual(c.t, "deposit error", c.deposit(i, 0), nil)
			assertEqual(c.t, "call error", c.callPrepaid(i+1, "tool", 0, deliverPrepaid), nil)
		}
		time.Sleep(3 * time.Second)
		assertEqual(c.t, "lost gas", c.replicas[0].GetStats().Lost, 0)
		c.exhaustDeployment()
		assertEqual(c.t, "deposit error past the deployment's limit", c.deposit(0, 0), nil)
	})
}

func TestDepositorEarnsNoMoreThanItsDepositsValue(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		assertEqual(c.t, "deposit error", c.deposit(0, 0), nil)
		countAdmitted(100, func(i int) error { return c.callPrepaid(i, "tool", 0, deliverPrepaid) })
		time.Sleep(2 * time.Second)
		assertEqual(c.t, "admitted failures", c.failConcurrently(100, makePayment(0, "tool")), 12+1)
	})
}

func TestWithdrawalsAreLimitedByTheWalletAndNeverByTheDeployment(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		c.exhaustDeployment()
		assertEqual(c.t, "admitted", c.failConcurrently(100, Payment{Wallet: makeWallet(0), Gas: 100_000, IsWithdrawal: true}), 25)
		time.Sleep(8 * time.Second)
		assertEqual(c.t, "a new wallet's error after one payment's refill", c.pay(0, makePayment(1, "tool"), 0, recordFailure), nil)
	})
}
