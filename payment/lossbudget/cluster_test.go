package lossbudget

import (
	"context"
	"errors"
	"log/slog"
	"math/big"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

const (
	testDeploymentLimit Gas = 100_000_000
	testQueueTimeout        = 25 * time.Second
)

var idleStats = Stats{Usage: Usage{Limit: testDeploymentLimit}, Fallback: Usage{Limit: testDeploymentLimit / 2}}

// memoryStore is a Store on synctest's clock, which a network connection cannot use.
type memoryStore struct {
	mu        sync.Mutex
	values    map[string]string
	expiresAt map[string]time.Time
}

func (s *memoryStore) CompareAndSwap(_ context.Context, writes []Write) (conflicts []Conflict, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, write := range writes {
		if !time.Now().Before(s.expiresAt[write.Key]) {
			delete(s.values, write.Key)
		}
		if stored := s.values[write.Key]; stored[:min(len(stored), versionLength)] != write.ExpectedVersion {
			conflicts = append(conflicts, Conflict{i, stored})
		}
	}
	for _, write := range writes {
		if len(conflicts) == 0 && len(write.Value) > 0 {
			s.values[write.Key], s.expiresAt[write.Key] = string(write.Value), time.Now().Add(write.TTL)
		}
	}
	return conflicts, nil
}

// testReplica is a running Budget with its own connection to the store.
type testReplica struct {
	*Budget
	store      *memoryStore
	isStalled  atomic.Bool
	roundTrips atomic.Int64
}

func (r *testReplica) CompareAndSwap(ctx context.Context, writes []Write) ([]Conflict, error) {
	r.roundTrips.Add(1)
	if r.isStalled.Load() {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	time.Sleep(time.Millisecond)
	return r.store.CompareAndSwap(ctx, writes)
}

// testCluster is two replicas that share a store and a ledger.
type testCluster struct {
	t        *testing.T
	replicas [2]*testReplica
	history  sync.Map
}

func runCluster(t *testing.T, test func(*testCluster)) {
	synctest.Test(t, func(t *testing.T) {
		c := &testCluster{t: t}
		store := &memoryStore{values: map[string]string{}, expiresAt: map[string]time.Time{}}
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer cancel()
		for i := range c.replicas {
			replica := &testReplica{store: store}
			replica.Budget = New(Config{Store: replica, DeploymentLimit: testDeploymentLimit, LoadHistory: c.loadHistory, Log: slog.New(slog.DiscardHandler)})
			c.replicas[i] = replica
			running.Go(func() { replica.Run(ctx) })
		}
		test(c)
	})
}

func (c *testCluster) loadHistory(_ context.Context, wallet common.Address, _ time.Time) ([]PastPayment, error) {
	stored, _ := c.history.Load(wallet)
	payments, _ := stored.([]PastPayment)
	err, _ := stored.(error)
	return payments, err
}

func makeWallet(index int) common.Address { return common.BigToAddress(big.NewInt(int64(index) + 1)) }

func makePayment(walletIndex int, tool string) Payment {
	return Payment{Wallet: makeWallet(walletIndex), Tool: tool, Gas: PlainPaymentGas}
}

// pay reserves payment on the replica for index, and finishes it after duration.
func (c *testCluster) pay(index int, payment Payment, duration time.Duration, finish func(*Reservation)) error {
	r, err := c.replicas[index%2].Reserve(c.t.Context(), payment, testQueueTimeout)
	if err == nil {
		time.Sleep(duration)
		finish(r)
	}
	return err
}

func (c *testCluster) callPrepaid(index int, tool string, duration time.Duration, finish func(PrepaidReservation)) error {
	r, err := c.replicas[index%2].ReservePrepaid(c.t.Context(), "account", tool, testQueueTimeout)
	if err == nil {
		time.Sleep(duration)
		finish(r)
	}
	return err
}

func recordFailure(r *Reservation) { r.RecordLoss(r.payment.Gas) }

func deliverWithMargin(margin Gas) func(*Reservation) {
	return func(r *Reservation) { r.RecordDelivery(margin) }
}

// countAdmitted runs callCount calls concurrently, and returns how many returned nil.
func countAdmitted(callCount int, call func(index int) error) int {
	var admittedCount atomic.Int64
	var calls sync.WaitGroup
	for index := range callCount {
		calls.Go(func() {
			if call(index) == nil {
				admittedCount.Add(1)
			}
		})
	}
	calls.Wait()
	return int(admittedCount.Load())
}

// failConcurrently returns how many of callCount failing payments were admitted.
func (c *testCluster) failConcurrently(callCount int, payment Payment) int {
	return countAdmitted(callCount, func(i int) error { return c.pay(i, payment, time.Second, recordFailure) })
}

// exhaustDeployment has a thousand new wallets fail once each, and returns how many were admitted.
func (c *testCluster) exhaustDeployment() int {
	return countAdmitted(1000, func(i int) error { return c.pay(i, makePayment(1000+i, "tool"), time.Second, recordFailure) })
}

func assertEqual[T comparable](t *testing.T, name string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Fatalf("%s = %v, expected %v", name, actual, expected)
	}
}

func assertExceeded(t *testing.T, err error, expected Scope) *ExceededError {
	t.Helper()
	exceeded, ok := errors.AsType[*ExceededError](err)
	if !ok || exceeded.Scope != expected {
		t.Fatalf("error = %v, expected the %s budget to be exceeded", err, expected)
	}
	return exceeded
}
