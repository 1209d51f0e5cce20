package relay

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm/rpcbudget"
	"github.com/tollgate/tollgate/payment/settlement"
)

const (
	nodeLatency    = 10 * time.Millisecond
	payerBalance   = 100
	simulatedBlock = 7
)

var testPayer = common.Address{1}

// fakeBackend is the Settler and the journal of a relay that only simulates.
type fakeBackend struct {
	status        contracts.SimulationStatus
	nodeErr       error
	databaseErr   error
	pendingAmount atomic.Int64
	callCount     atomic.Int64
}

func (f *fakeBackend) simulateBatch(_ context.Context, items []contracts.BatchItem) (contracts.Block, []contracts.SimulationResult, error) {
	f.callCount.Add(1)
	time.Sleep(nodeLatency)
	results := make([]contracts.SimulationResult, len(items))
	seen := make(map[usdc.Nonce]bool)
	for index, item := range items {
		results[index] = contracts.SimulationResult{Status: f.status, GasUsed: 2 * maxPlainTransferGas, Balance: payerBalance}
		if seen[item.Nonce] {
			results[index].Status = contracts.AlreadyUsed
		}
		seen[item.Nonce] = true
	}
	return contracts.Block{Number: simulatedBlock}, results, f.nodeErr
}

func (f *fakeBackend) SumPendingByPayer(context.Context, uint64, []common.Address, []audit.PaymentID, bool) (map[common.Address]usdc.Amount, error) {
	return map[common.Address]usdc.Amount{testPayer: usdc.Amount(f.pendingAmount.Load())}, f.databaseErr
}

// startDryRunRelay returns a relay with no keys and no submission queue, so an attempt to send would panic.
func startDryRunRelay(t *testing.T, backend *fakeBackend) *Relay {
	r := &Relay{quota: newNodeQuota(nil), gasCaps: newGasCapCache(), timing: NewTiming(1)}
	simulator := &simulator{settler: backend, pending: backend, quota: r.quota, gasCaps: r.gasCaps, timing: r.timing, log: slog.New(slog.DiscardHandler)}
	r.dryRuns = newBatcher(&dryRunner{simulator: simulator, quota: r.quota, timing: r.timing}, nil, r.timing)
	var loop sync.WaitGroup
	loop.Go(func() { r.dryRuns.run(t.Context()) })
	t.Cleanup(loop.Wait)
	return r
}

func newRequest(index int) settlement.Request {
	nonce := usdc.Nonce{byte(index >> 8), byte(index)}
	return settlement.Request{
		BatchMember: audit.BatchMember{ID: audit.PaymentID(nonce[:16])},
		Transfer:    contracts.SignedAuthorization{Authorization: usdc.Authorization{From: testPayer, Nonce: nonce}, Signature: make([]byte, crypto.SignatureLength)},
	}
}

// runCall simulates one payment for an HTTP request, and records it as journaled if pays is true.
func runCall(t *testing.T, r *Relay, index int, pays bool) {
	ctx, caller := rpcbudget.StartRequest(t.Context(), netip.Addr{})
	defer caller.End()
	r.Simulate(ctx, newRequest(index))
	if pays {
		r.quota.recordJournaled([]*queuedRequest{newQueuedRequest(ctx, newRequest(index))})
	}
}

func TestSimulateResults(t *testing.T) {
	failure := errors.New("failure with a secret URL")
	for name, test := range map[string]struct {
		backend  *fakeBackend
		expected settlement.SubmitResult
	}{
		"passes":         {&fakeBackend{}, settlement.SubmitResult{Status: settlement.SubmitSimulated}},
		"bad signature":  {&fakeBackend{status: contracts.BadSignature}, settlement.SubmitResult{Status: settlement.SubmitRejected, Rejection: contracts.BadSignature}},
		"used nonce":     {&fakeBackend{status: contracts.AlreadyUsed}, settlement.SubmitResult{Status: settlement.SubmitRejected, Rejection: contracts.AlreadyUsed}},
		"node error":     {&fakeBackend{nodeErr: failure}, newUnavailableResult(errChainUnreachable)},
		"database error": {&fakeBackend{databaseErr: failure}, newUnavailableResult(errDatabaseUnreachable)},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := startDryRunRelay(t, test.backend)
			for _, previouslySimulated := range []bool{false, true} {
				request := newRequest(1)
				request.PreviouslySimulated = previouslySimulated
				result := r.Simulate(t.Context(), request)
				if result.Status == settlement.SubmitSimulated && (result.LastUnusedBlock == nil || *result.LastUnusedBlock != simulatedBlock) {
					t.Errorf("%s: got LastUnusedBlock %v, expected %d", name, result.LastUnusedBlock, simulatedBlock)
				}
				result.LastUnusedBlock = nil
				if result != test.expected {
					t.Errorf("%s, PreviouslySimulated %t: got %+v, expected %+v", name, previouslySimulated, result, test.expected)
				}
			}
		})
	}
}

func TestConcurrentSimulationsShareCallsAndRecordGasCaps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend := &fakeBackend{}
		r := startDryRunRelay(t, backend)
		var calls sync.WaitGroup
		for index := range 100 {
			calls.Go(func() {
				// Index 99 repeats the authorization of index 98.
				request := newRequest(min(index, 98))
				result := r.Simulate(t.Context(), request)
				if _, found := r.GetGasCap(request.ID); result.Status != settlement.SubmitSimulated || !found {
					t.Errorf("request %d: got %+v and gas cap found %t, expected SubmitSimulated and true", index, result, found)
				}
			})
		}
		calls.Wait()
		if count := backend.callCount.Load(); count > 3 {
			t.Errorf("got %d eth_calls, expected at most 3", count)
		}
	})
}

func TestSimulateWaitsForThePayersPendingPayments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend := &fakeBackend{}
		backend.pendingAmount.Store(payerBalance + 1)
		r := startDryRunRelay(t, backend)

		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		if result := r.Simulate(ctx, newRequest(1)); result != newUnavailableResult(errSimulationTimeout) {
			t.Errorf("got %+v while the funds are pending, expected errSimulationTimeout", result)
		}
		time.AfterFunc(time.Second, func() { backend.pendingAmount.Store(payerBalance) })
		if result := r.Simulate(t.Context(), newRequest(2)); result.Status != settlement.SubmitSimulated {
			t.Errorf("got %+v once the balance covers both, expected SubmitSimulated", result)
		}
	})
}

func TestUnpaidSimulationsAreThrottledWithoutDelayingSubmissions(t *testing.T) {
	for _, status := range []contracts.SimulationStatus{contracts.SimulationOK, contracts.InsufficientFunds} {
		synctest.Test(t, func(t *testing.T) {
			backend := &fakeBackend{status: status}
			r := startDryRunRelay(t, backend)
			// One payment must not exempt the wallet's later requests.
			runCall(t, r, 0, true)
			const seconds, burst = 60, 8
			var calls sync.WaitGroup
			for index := range 30 * seconds {
				calls.Go(func() { runCall(t, r, index, false) })
				time.Sleep(time.Second / 30)
			}
			calls.Wait()
			if count, limit := backend.callCount.Load(), int64(burst+creditsPerPayment+3*seconds); count > limit {
				t.Errorf("status %d: got %d eth_calls in %d s, expected at most %d", status, count, seconds, limit)
			}
			if window := r.quota.getSubmissionWindow([]*queuedRequest{{}}); window != 0 {
				t.Errorf("status %d: an unknown payer's submission waits %s, expected 0", status, window)
			}
		})
	}
}

func TestPayingWalletIsNotThrottled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startDryRunRelay(t, &fakeBackend{})
		runCall(t, r, 0, true)
		for index := range 100 {
			for r.quota.unpaidDryRuns.Allow() {
				continue
			}
			startedAt := time.Now()
			runCall(t, r, index, true)
			if elapsed, limit := time.Since(startedAt), r.timing.DryRunInterval+nodeLatency; elapsed > limit {
				t.Fatalf("call %d took %s, expected at most %s", index, elapsed, limit)
			}
		}
	})
}

func TestPaidSimulationsAreNotCharged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startDryRunRelay(t, &fakeBackend{})
		for index := range 20 {
			runCall(t, r, index, true)
		}
		if tokens, burst := r.quota.unpaidDryRuns.Tokens(), r.quota.unpaidDryRuns.Burst(); tokens != float64(burst) {
			t.Errorf("%f tokens remain, expected %d", tokens, burst)
		}
	})
}
