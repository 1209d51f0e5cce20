package jobs

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/postgres"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/audit/report"
	"github.com/tollgate/tollgate/audit/txjournal"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestMain(m *testing.M) { devstacktest.Main(m) }

// blockedChain never returns its confirmed block.
type blockedChain struct {
	audit.Chain
	callCount atomic.Int64
}

func (c *blockedChain) GetConfirmedBlock(ctx context.Context) (uint64, error) {
	c.callCount.Add(1)
	<-ctx.Done()
	return 0, ctx.Err()
}

func TestSlowReconciliationOccupiesOneWorker(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	pool, err := pgxpool.New(ctx, devstacktest.NewDatabase(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	if err := postgres.Migrate(ctx, pool, usdc.BaseSepolia); err != nil {
		t.Fatal(err)
	}
	const network, interval = audit.PrimaryNetwork, 200 * time.Millisecond
	db, chain, payouts := postgres.New(pool), &blockedChain{}, make(chan struct{}, 1000)
	runner, err := Start(ctx, Config{
		Pool: pool, Reconciler: reconcile.New(db, network, payments.NewTransfers(db, network)),
		Payments: payments.New(db), Journal: txjournal.New(db, network), Reports: report.New(db, network),
		Chain: chain, Log: slog.New(slog.DiscardHandler), ReconcileInterval: interval, PayoutInterval: interval,
		ListPrices: func() []usdc.Amount { return nil },
		PayOut:     func(context.Context) error { payouts <- struct{}{}; return nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(runner.WaitUntilStopped)
	for payoutCount := range 2 * maxWorkers {
		select {
		case <-payouts:
		case <-ctx.Done():
			t.Fatalf("timed out after %d payouts", payoutCount)
		}
	}
	if callCount := chain.callCount.Load(); callCount != 1 {
		t.Errorf("got %d concurrent reconciliations, expected 1", callCount)
	}
}
