package lossbudget

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestFailingWalletIsBoundedInEveryMinute(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		var mu sync.Mutex
		var failedAt []time.Duration
		start := time.Now()
		countAdmitted(30, func(i int) error {
			for time.Since(start) < 6*time.Minute {
				_ = c.pay(i, makePayment(0, []string{"a", "b", "c"}[i%3]), time.Second, func(r *Reservation) {
					mu.Lock()
					defer mu.Unlock()
					failedAt = append(failedAt, time.Since(start))
					recordFailure(r)
				})
				time.Sleep(time.Second)
			}
			return nil
		})
		firstMinuteCount := slices.IndexFunc(failedAt, func(at time.Duration) bool { return at > time.Minute })
		assertEqual(c.t, "failures in the first minute", firstMinuteCount, 13)
		assertEqual(c.t, "later failures", len(failedAt)-firstMinuteCount, 4)
		for i := firstMinuteCount; i < len(failedAt); i++ {
			assertEqual(c.t, "over a minute since the previous failure", failedAt[i]-failedAt[i-1] > time.Minute, true)
		}
	})
}

func TestWalletOverOneToolsLimitCanUseOtherToolsAndRecovers(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		assertEqual(c.t, "admitted", c.failConcurrently(1500, makePayment(0, "lookup")), 12)
		exceeded := assertExceeded(c.t, c.pay(0, makePayment(0, "lookup"), 0, recordFailure), ScopeWalletTool)
		assertEqual(c.t, "calls to another tool", countAdmitted(5, func(i int) error {
			return c.pay(i, makePayment(0, "other"), 0, deliverWithMargin(0))
		}), 5)
		assertEqual(c.t, "RetryAfter is at most 80 seconds", exceeded.RetryAfter <= 80*time.Second, true)
		time.Sleep(exceeded.RetryAfter)
		assertEqual(c.t, "error after RetryAfter", c.pay(1, makePayment(0, "lookup"), 0, deliverWithMargin(0)), nil)
	})
}

func TestNewWalletCompletesTwoHundredConcurrentCalls(t *testing.T) {
	// A call takes one 2-second block, or two if it misses the next one.
	for duration, margin := range map[time.Duration]Gas{2 * time.Second: 10_000, 4 * time.Second: 100_000} {
		runCluster(t, func(c *testCluster) {
			assertEqual(c.t, "admitted", countAdmitted(200, func(i int) error {
				return c.pay(i, makePayment(0, "tool"), duration-25*time.Millisecond, deliverWithMargin(margin))
			}), 200)
		})
	}
}

func TestDeliveredCallsEarnExactlyTheirMargin(t *testing.T) {
	for margin, expectedCount := range map[Gas]int{0: 12, 50_000: 17, 400_000: 52} {
		runCluster(t, func(c *testCluster) {
			for i := range 20 {
				assertEqual(c.t, "error", c.pay(i, makePayment(0, "tool"), 0, deliverWithMargin(margin)), nil)
			}
			assertEqual(c.t, "admitted failures", c.failConcurrently(200, makePayment(0, "tool")), expectedCount)
		})
	}
}

func TestExhaustedDeploymentRejectsOnlyWalletsWithoutHistory(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		const established, inLedger, ledgerDown, unknown = 0, 1, 2, 3
		assertEqual(c.t, "error", c.pay(0, makePayment(established, "tool"), 0, deliverWithMargin(0)), nil)
		c.history.Store(makeWallet(inLedger), []PastPayment{{Exemption: PlainPaymentGas}})
		c.history.Store(makeWallet(ledgerDown), errors.New("the database is unreachable"))

		assertEqual(c.t, "new wallets admitted", c.exhaustDeployment(), 500)
		for _, wallet := range []int{established, inLedger} {
			assertEqual(c.t, "calls admitted", countAdmitted(20, func(i int) error {
				return c.pay(i, makePayment(wallet, "tool"), 100*time.Millisecond, deliverWithMargin(0))
			}), 20)
		}
		_ = assertExceeded(c.t, c.pay(0, makePayment(ledgerDown, "tool"), 0, recordFailure), ScopeDeployment)
		exceeded := assertExceeded(c.t, c.pay(1, makePayment(unknown, "tool"), 0, recordFailure), ScopeDeployment)
		stats := c.replicas[0].GetStats()
		assertEqual(c.t, "lost gas is near the limit", stats.Lost > testDeploymentLimit-PlainPaymentGas && stats.Lost <= testDeploymentLimit, true)
		assertEqual(c.t, "rejections", stats.RejectedCounts[ScopeDeployment]+c.replicas[1].GetStats().RejectedCounts[ScopeDeployment], 502)

		time.Sleep(exceeded.RetryAfter)
		assertEqual(c.t, "error after RetryAfter", c.pay(0, makePayment(unknown, "tool"), 0, deliverWithMargin(0)), nil)
	})
}

func TestOneDeliveryExemptsOneFailureFromTheDeploymentsLimit(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		assertEqual(c.t, "error", c.pay(0, makePayment(0, "tool"), 0, deliverWithMargin(0)), nil)
		c.exhaustDeployment()
		assertEqual(c.t, "admitted failures", c.failConcurrently(10, makePayment(0, "tool")), 1)
	})
}

func TestNewWalletsQueueForTheDeploymentsLimit(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		assertEqual(c.t, "admitted", countAdmitted(3000, func(i int) error {
			return c.pay(i, makePayment(i, "tool"), 2*time.Second, deliverWithMargin(0))
		}), 3000)
		time.Sleep(2 * time.Second)
		assertEqual(c.t, "stats", c.replicas[0].GetStats(), idleStats)
	})
}

func TestLedgerHistoryIsCreditedOnceAcrossReplicas(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		c.history.Store(makeWallet(0), []PastPayment{{Credit: 9 * PlainPaymentGas}, {Credit: -PlainPaymentGas}})
		assertEqual(c.t, "admitted failures", c.failConcurrently(100, makePayment(0, "tool")), 12+8)
	})
}

func TestCollectedResultsReverseTheirLoss(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		payment := makePayment(0, "tool")
		for i := range 50 {
			assertEqual(c.t, "error", c.pay(i, payment, 0, func(r *Reservation) { r.RecordReversibleLoss(payment.Gas) }), nil)
			time.Sleep(50 * time.Millisecond)
			c.replicas[(i+1)%2].RecordLateDelivery(payment, 0)
		}
		// These reverse nothing, so they must earn nothing.
		for range 10 {
			c.replicas[0].RecordLateDelivery(payment, 0)
		}
		assertEqual(c.t, "admitted failures", c.failConcurrently(100, payment), 12)
	})
}

func TestReservationsCountUntilTheirReplicaStopsRenewingThem(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		payment := makePayment(0, "tool")
		for range 12 {
			assertEqual(c.t, "error", c.pay(0, payment, 0, func(*Reservation) {}), nil)
		}
		time.Sleep(2 * time.Minute)
		_ = assertExceeded(c.t, c.pay(1, payment, 0, recordFailure), ScopeWalletTool)
		assertEqual(c.t, "gas in flight", c.replicas[1].GetStats().InFlight, 12*PlainPaymentGas)

		c.replicas[0].isStalled.Store(true)
		assertEqual(c.t, "error after the lease", c.pay(1, payment, 0, (*Reservation).Release), nil)
		time.Sleep(2 * time.Second)
		assertEqual(c.t, "gas in flight", c.replicas[1].GetStats().InFlight, 0)
	})
}

func TestQueueOfAWalletWhosePaymentsAreNeverSentIsRejected(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		start := time.Now()
		admittedCount := countAdmitted(2000, func(int) error {
			return c.pay(0, makePayment(0, "tool"), 500*time.Millisecond, (*Reservation).Release)
		})
		if elapsed := time.Since(start); admittedCount > 24 || elapsed > 2*time.Second {
			c.t.Errorf("%d payments were admitted in %s of virtual time, expected at most 24 in 2s", admittedCount, elapsed)
		}
	})
}

func TestOccasionalUnsentPaymentsDoNotRejectTheQueue(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		var finishedCount atomic.Int64
		assertEqual(c.t, "admitted", countAdmitted(200, func(int) error {
			return c.pay(0, makePayment(0, "tool"), time.Second, func(r *Reservation) {
				if finishedCount.Add(1)%10 == 0 {
					r.Release()
				} else {
					r.RecordDelivery(0)
				}
			})
		}), 200)
	})
}

func TestCanceledReservationsHoldNothing(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		// The timeouts fall before, during and after the write that admits a payment.
		countAdmitted(300, func(i int) error {
			ctx, cancel := context.WithTimeout(c.t.Context(), time.Duration(i)*100*time.Microsecond)
			defer cancel()
			r, err := c.replicas[0].Reserve(ctx, makePayment(i%20, "tool"), testQueueTimeout)
			if err == nil {
				r.Release()
			}
			return err
		})
		time.Sleep(2 * time.Second)
		assertEqual(c.t, "stats", c.replicas[0].GetStats(), idleStats)
		time.Sleep(2 * cacheDuration)
		c.replicas[0].mu.Lock()
		defer c.replicas[0].mu.Unlock()
		assertEqual(c.t, "cached wallets", len(c.replicas[0].wallets), 0)
	})
}

func TestWalletLimitHoldsOnOneReplicaWithoutTheStore(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		c.replicas[0].isStalled.Store(true)
		assertEqual(c.t, "admitted", countAdmitted(100, func(int) error { return c.pay(0, makePayment(0, "tool"), 0, recordFailure) }), 12)
	})
}

func TestConcurrentPaymentsShareRoundTrips(t *testing.T) {
	runCluster(t, func(c *testCluster) {
		countAdmitted(2000, func(i int) error {
			time.Sleep(time.Duration(i) * 500 * time.Microsecond)
			return c.pay(0, makePayment(i, "tool"), 0, deliverWithMargin(0))
		})
		if count := c.replicas[0].roundTrips.Load(); count > 100 {
			c.t.Errorf("2000 payments in a second took %d round trips, expected at most 100", count)
		}
	})
}

func TestLossNeverExceedsLimitPlusMarginPlusRefill(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := time.Unix(1_800_000_000, 0)
		now := start
		var record walletRecord
		var usage walletUsage
		var inFlight []Payment
		var lost, earned Gas
		takePayment := func(t *rapid.T) Payment {
			if len(inFlight) == 0 {
				t.Skip("no payment is in flight")
			}
			index := rapid.IntRange(0, len(inFlight)-1).Draw(t, "index")
			payment := inFlight[index]
			inFlight = slices.Delete(inFlight, index, index+1)
			usage.add(payment.Tool, -payment.Gas, false)
			return payment
		}
		t.Repeat(map[string]func(*rapid.T){
			"reserve": func(t *rapid.T) {
				payment := Payment{Tool: rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "tool"), Gas: rapid.SampledFrom([]Gas{200_000, 800_000, 1_600_000}).Draw(t, "gas")}
				for record.checkLimits(payment, usage) == nil {
					usage.add(payment.Tool, payment.Gas, false)
					inFlight = append(inFlight, payment)
				}
			},
			"fail": func(t *rapid.T) {
				payment := takePayment(t)
				record.addLoss(payment.Tool, payment.Gas, sharedCharge{exempt: rapid.Bool().Draw(t, "exempt")})
				lost += payment.Gas
			},
			"deliver": func(t *rapid.T) {
				payment, margin := takePayment(t), Gas(rapid.Int64Range(0, 1_000_000).Draw(t, "margin"))
				record.addDelivery(payment, margin, 0)
				earned += margin
			},
			"wait": func(t *rapid.T) {
				now = now.Add(time.Duration(rapid.IntRange(0, 100_000).Draw(t, "milliseconds")) * time.Millisecond)
			},
			"": func(t *rapid.T) {
				record.refill(now)
				bound := walletLimit + earned + Gas(now.Unix()-start.Unix())*walletRefillPerSecond
				if lost+usage.Total > bound {
					t.Fatalf("lost %d and %d in flight, expected at most %d", lost, usage.Total, bound)
				}
			},
		})
	})
}
