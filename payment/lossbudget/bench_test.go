package lossbudget

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
)

func startBenchmarkBudget(b *testing.B) *Budget {
	options, err := redis.ParseURL(devstacktest.NewRedis(b).URL())
	if err != nil {
		b.Fatal(err)
	}
	client := redis.NewClient(options)
	budget := New(Config{Store: RedisStore{client}, DeploymentLimit: 1 << 40, Log: slog.New(slog.DiscardHandler)})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { budget.Run(ctx) })
	b.Cleanup(func() {
		cancel()
		running.Wait()
		_ = client.Close()
	})
	return budget
}

// BenchmarkPayment has enough concurrent wallets that CPU, not minBatchInterval, bounds the rate.
func BenchmarkPayment(b *testing.B) {
	budget := startBenchmarkBudget(b)
	var walletCount atomic.Int64
	b.SetParallelism(2048)
	b.RunParallel(func(pb *testing.PB) {
		payment := makePayment(int(walletCount.Add(1)), "tool")
		for pb.Next() {
			r, err := budget.Reserve(b.Context(), payment, time.Minute)
			if err != nil {
				b.Error(err)
				return
			}
			r.RecordDelivery(PlainPaymentGas)
		}
	})
}

func BenchmarkPrepaidCall(b *testing.B) {
	budget := startBenchmarkBudget(b)
	for b.Loop() {
		r, err := budget.ReservePrepaid(b.Context(), "account", "tool", time.Minute)
		if err != nil {
			b.Fatal(err)
		}
		r.RecordDelivery(PlainPaymentGas)
	}
}
