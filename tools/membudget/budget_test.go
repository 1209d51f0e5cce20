package membudget

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/netip"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

const (
	mebibyte     = 1 << 20
	testCapacity = 256 * mebibyte
)

func makeAddress(index int) netip.Addr {
	return netip.AddrFrom4([4]byte{192, 0, byte(index >> 8), byte(index)})
}

// startRequest returns a reservation that ends with the test at the latest, and a context that carries it.
func startRequest(t *testing.T, b *Budget, addressIndex int) (*Reservation, context.Context) {
	r := b.NewReservation(makeAddress(addressIndex), nil)
	t.Cleanup(r.Release)
	return r, WithReservation(t.Context(), r)
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireUsedBytes(t *testing.T, b *Budget, expected int64) {
	t.Helper()
	if actual := b.UsedBytes(); actual != expected {
		t.Fatalf("UsedBytes is %d, expected %d", actual, expected)
	}
}

func requireExhausted(t *testing.T, err error, addressShare bool) {
	t.Helper()
	exhausted, ok := errors.AsType[*ExhaustedError](err)
	if !ok || exhausted.AddressShare != addressShare || !strings.Contains(err.Error(), "max_buffered_bytes") {
		t.Fatalf("error is %v, expected an ExhaustedError with AddressShare=%t", err, addressShare)
	}
}

// fillWithRequests reserves bodies of size bytes for an address until one is rejected.
func fillWithRequests(t *testing.T, b *Budget, addressIndex int, size int64) (held []*Reservation, rejection error) {
	for {
		r, ctx := startRequest(t, b, addressIndex)
		if err := r.ReserveRequest(ctx, size); err != nil {
			return held, err
		}
		held = append(held, r)
	}
}

func TestAddressShareLeavesCapacityForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(testCapacity)
		_, err := fillWithRequests(t, b, 1, mebibyte)
		requireExhausted(t, err, true)
		requireUsedBytes(t, b, 72*mebibyte)
		_, err = fillWithRequests(t, b, 2, mebibyte)
		requireExhausted(t, err, false)
		requireUsedBytes(t, b, 96*mebibyte)
	})
}

func TestSmallCallsHaveAReserve(t *testing.T) {
	for name, addressCount := range map[string]int{"one address": 1, "many addresses": 20} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := New(testCapacity)
				for index := range addressCount {
					_, _ = fillWithRequests(t, b, index, mebibyte)
					_, _ = fillWithRequests(t, b, index, maxMediumBytes)
				}
				start := time.Now()
				for range 16_000 {
					r, ctx := startRequest(t, b, 0)
					requireNoError(t, r.ReserveRequest(ctx, 3000))
					requireNoError(t, ReserveResult(ctx, 3000))
				}
				for range 200 {
					r, ctx := startRequest(t, b, 0)
					requireNoError(t, r.ReserveRequest(ctx, maxSmallBytes))
					requireNoError(t, ReserveResult(ctx, maxSmallBytes))
				}
				if waited := time.Since(start); waited != 0 {
					t.Fatalf("small calls waited for %s of simulated time", waited)
				}
			})
		})
	}
}

func TestFreedCapacityGoesToTheAddressWithLowestUsage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(testCapacity)
		held, _ := fillWithRequests(t, b, 1, mebibyte)
		_, _ = fillWithRequests(t, b, 2, mebibyte)
		granted := make(chan int, 3)
		for index := 1; index <= 3; index++ {
			r, ctx := startRequest(t, b, index)
			go func() {
				if r.ReserveRequest(ctx, mebibyte) == nil {
					granted <- index
				}
			}()
			synctest.Wait()
		}
		held[0].Release()
		synctest.Wait()
		if count, index := len(granted), <-granted; count != 1 || index != 3 {
			t.Fatalf("%d waiters were granted, the first of address %d; expected only address 3", count, index)
		}
	})
}

func TestFullQueueRejectsWithoutWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(testCapacity)
		_, _ = fillWithRequests(t, b, 1, mebibyte)
		for range maxWaitersPerAddress {
			r, ctx := startRequest(t, b, 1)
			go func() { _ = r.ReserveRequest(ctx, mebibyte) }()
		}
		synctest.Wait()
		start := time.Now()
		r, ctx := startRequest(t, b, 1)
		requireExhausted(t, r.ReserveRequest(ctx, mebibyte), true)
		if waited := time.Since(start); waited != 0 {
			t.Fatalf("the rejection took %s of simulated time", waited)
		}
	})
}

func TestResultWaitsForCapacityAndReportsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(8 * mebibyte)
		holder, ctx := startRequest(t, b, 1)
		requireNoError(t, ReserveResult(ctx, 8*mebibyte))
		time.AfterFunc(time.Minute, holder.Release)

		var waited time.Duration
		_, ctx = startRequest(t, b, 1)
		ctx = WithWaitHook(context.WithoutCancel(ctx), func() func() {
			start := time.Now()
			return func() { waited = time.Since(start) }
		})
		requireNoError(t, ReserveResult(ctx, 8*mebibyte))
		if waited != time.Minute {
			t.Fatalf("the hook measured %s, expected a minute", waited)
		}
		requireUsedBytes(t, b, 8*mebibyte)
	})
}

func TestReservationAfterReleaseCountsNothing(t *testing.T) {
	b := New(testCapacity)
	r, ctx := startRequest(t, b, 1)
	r.Release()
	requireNoError(t, ReserveResult(ctx, mebibyte))
	requireUsedBytes(t, b, 0)
}

func TestParsingIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(testCapacity)
		_, ctx := startRequest(t, b, 1)
		_, err := ReserveParse(ctx, testCapacity)
		if tooLarge, ok := errors.AsType[*TooLargeError](err); !ok || tooLarge.Limit != 192*mebibyte {
			t.Fatalf("error is %v, expected a TooLargeError with a limit of 192 MiB", err)
		}

		var running atomic.Int64
		slotCount := max(1, runtime.GOMAXPROCS(0)/2)
		finish := make(chan struct{})
		for index := range slotCount + 3 {
			_, ctx := startRequest(t, b, index)
			go func() {
				if release, err := ReserveParse(ctx, maxMediumParseBytes+1); err == nil {
					running.Add(1)
					<-finish
					release(0)
				}
			}()
		}
		synctest.Wait()
		if count := running.Load(); count < 1 || count > int64(slotCount) {
			t.Fatalf("%d large parses run at once, expected 1 to %d", count, slotCount)
		}
		release, err := ReserveParse(ctx, mebibyte)
		requireNoError(t, err)
		release(0)
		close(finish)
		synctest.Wait()
		requireUsedBytes(t, b, 0)
	})
}

func TestDeclaredLengthAloneReservesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(testCapacity)
		r, ctx := startRequest(t, b, 1)
		reader, writer := io.Pipe()
		go func() { _, _ = r.ReadBody(ctx, Body{Reader: reader, Length: mebibyte, Limit: mebibyte, CopyCount: 1}) }()
		_, _ = writer.Write(make([]byte, bodyPrefixBytes))
		synctest.Wait()
		requireUsedBytes(t, b, 0)
		_, _ = writer.Write([]byte{0})
		synctest.Wait()
		requireUsedBytes(t, b, mebibyte)
		requireNoError(t, writer.Close())
	})
}

func TestBodyIsReadWholeAndCountedAtItsLength(t *testing.T) {
	for _, length := range []int64{bodyPrefixBytes, bodyPrefixBytes + 1, mebibyte, 64 * mebibyte} {
		expected := bytes.Repeat([]byte("0123456"), int(length/7+1))[:length]
		for _, declared := range []int64{length, -1} {
			b := New(testCapacity)
			r, ctx := startRequest(t, b, 1)
			actual, err := r.ReadBody(ctx, Body{Reader: bytes.NewReader(expected), Length: declared, Limit: 64 * mebibyte, CopyCount: 2})
			if err != nil || !bytes.Equal(actual, expected) {
				t.Fatalf("length %d, declared %d: read %d bytes, error %v", length, declared, len(actual), err)
			}
			requireUsedBytes(t, b, 2*length)
		}
	}
}

func TestGrowingResultsAllFinishWithinTheCapacity(t *testing.T) {
	type call struct {
		addressIndex int
		bodyBytes    int64
		resultSteps  []int64
	}
	const maxStepBytes, maxStepCount = mebibyte, 8
	calls := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) call {
		return call{
			rapid.IntRange(0, 3).Draw(t, "address"), rapid.Int64Range(0, mebibyte).Draw(t, "body"),
			rapid.SliceOfN(rapid.Int64Range(0, maxStepBytes), 0, maxStepCount).Draw(t, "steps"),
		}
	}), 1, 80)
	rapid.Check(t, func(property *rapid.T) {
		capacity, calls := rapid.Int64Range(mebibyte, 32*mebibyte).Draw(property, "capacity"), calls.Draw(property, "calls")
		var b *Budget
		var failureCount, excessCount atomic.Int64
		synctest.Test(t, func(t *testing.T) {
			b = New(capacity)
			var all sync.WaitGroup
			for _, call := range calls {
				all.Go(func() {
					r, ctx := startRequest(t, b, call.addressIndex)
					defer r.Release()
					if r.ReserveRequest(ctx, call.bodyBytes) != nil {
						failureCount.Add(1)
					}
					for _, size := range call.resultSteps {
						time.Sleep(time.Millisecond)
						if ReserveResult(ctx, size) != nil {
							failureCount.Add(1)
						}
						if b.UsedBytes() > capacity+mebibyte+maxStepCount*maxStepBytes {
							excessCount.Add(1)
						}
					}
				})
			}
			all.Wait()
		})
		if failureCount.Load() != 0 || excessCount.Load() != 0 {
			property.Fatalf("%d reservations failed, and %d exceeded the capacity by more than one call", failureCount.Load(), excessCount.Load())
		}
		if b.used != (usage{}) || len(b.accounts) != 0 || len(b.reservations) != 0 || b.overdraftHolder != nil {
			property.Fatalf("%+v and %d accounts remain after every release", b.used, len(b.accounts))
		}
	})
}

func TestSmallAdditionToAnAdmittedBodyFitsInAFullShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held, _ := fillWithRequests(t, New(testCapacity), 1, mebibyte)
		for _, r := range held {
			requireNoError(t, r.ReserveRequest(t.Context(), 8<<10))
		}
	})
}

func TestParseThatWaitsForMemoryHoldsNoSlotOfTheReplica(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(testCapacity)
		_, ctx := startRequest(t, b, 1)
		requireNoError(t, ReserveResult(ctx, 128*mebibyte))
		for range runtime.GOMAXPROCS(0) {
			_, ctx := startRequest(t, b, 2)
			go func() { _, _ = ReserveParse(ctx, 90*mebibyte) }()
		}
		synctest.Wait()
		start := time.Now()
		r, ctx := startRequest(t, b, 3)
		requireNoError(t, r.AcquireDecodeSlot(ctx, mebibyte))
		release, err := ReserveParse(ctx, 8*mebibyte)
		requireNoError(t, err)
		release(0)
		if waited := time.Since(start); waited != 0 {
			t.Fatalf("another address waited for %s of simulated time", waited)
		}
	})
}

func TestParseThatCannotFitBesideQueuedBodiesIsRejectedWithoutWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held, _ := fillWithRequests(t, New(testCapacity), 1, mebibyte)
		start := time.Now()
		_, err := ReserveParse(WithReservation(t.Context(), held[0]), 170*mebibyte)
		requireExhausted(t, err, false)
		if waited := time.Since(start); waited != 0 {
			t.Fatalf("the rejection took %s of simulated time", waited)
		}
	})
}

func TestRetainedBytesNeedNoCapacityInAFullShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(testCapacity)
		held, _ := fillWithRequests(t, b, 1, mebibyte)
		for _, r := range held {
			release, err := ReserveParse(WithReservation(t.Context(), r), 5*mebibyte)
			requireNoError(t, err)
			release(mebibyte)
		}
		requireUsedBytes(t, b, 2*mebibyte*int64(len(held)))
	})
}
