// Package jobs runs the periodic jobs: reconciliation, payouts and maintenance.
package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/audit/reconcile"
	"github.com/tollgate/tollgate/audit/report"
	"github.com/tollgate/tollgate/audit/txjournal"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// Config holds the jobs' dependencies and intervals.
type Config struct {
	Pool       *pgxpool.Pool
	Reconciler *reconcile.Reconciler
	Payments   *payments.Store
	Journal    *txjournal.Journal
	Reports    *report.Store
	Chain      audit.Chain
	Log        *slog.Logger

	ReconcileInterval time.Duration
	ResultTTL         time.Duration
	// ListPrices returns the current prices of the tools.
	ListPrices func() []usdc.Amount
	// PayOut pays the sellers whose balance has reached the threshold.
	PayOut         func(context.Context) error
	PayoutInterval time.Duration
}

const (
	maintenanceInterval = time.Minute
	maxWorkers          = 4
	// stopTimeout bounds the wait for River to resign its leadership, which takes seconds when the database is down.
	// The leader's lease expires in any case.
	stopTimeout = 2 * time.Second
)

// The kinds are stored in river_job, and shared with replicas of other versions.
type (
	reconcileJob   struct{}
	payoutJob      struct{}
	maintenanceJob struct{}
)

func (reconcileJob) Kind() string   { return "reconcile" }
func (payoutJob) Kind() string      { return "payouts" }
func (maintenanceJob) Kind() string { return "tidy" }

// Runner runs the periodic jobs. Each run happens on one of the deployment's replicas.
type Runner struct {
	client *river.Client[pgx.Tx]
}

// Start starts the jobs, which run until ctx is canceled.
func Start(ctx context.Context, config Config) (*Runner, error) {
	worker := &worker{config: config}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(worker.runReconciliation))
	river.AddWorker(workers, river.WorkFunc(worker.runPayouts))
	river.AddWorker(workers, river.WorkFunc(worker.runMaintenance))
	client, err := river.NewClient(riverpgxv5.New(config.Pool), &river.Config{
		Workers: workers,
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: maxWorkers}},
		PeriodicJobs: []*river.PeriodicJob{
			newPeriodicJob(config.ReconcileInterval, reconcileJob{}),
			newPeriodicJob(config.PayoutInterval, payoutJob{}),
			newPeriodicJob(maintenanceInterval, maintenanceJob{}),
		},
		JobTimeout: reconcile.Timeout,
		Logger:     slog.New(warningFilter{config.Log.Handler()}),
	})
	if err != nil {
		return nil, fmt.Errorf("create the job client: %w", err)
	}
	if err := client.Start(ctx); err != nil {
		return nil, fmt.Errorf("start the job client: %w", err)
	}
	return &Runner{client: client}, nil
}

// WaitUntilStopped waits at most stopTimeout for the jobs to stop. Call it after canceling the context of Start.
func (r *Runner) WaitUntilStopped() {
	select {
	case <-r.client.Stopped():
	case <-time.After(stopTimeout):
	}
}

// newPeriodicJob returns a job that is not retried, because its next run continues where a failed one stopped.
func newPeriodicJob(interval time.Duration, args river.JobArgs) *river.PeriodicJob {
	buildJob := func() (river.JobArgs, *river.InsertOpts) { return args, &river.InsertOpts{MaxAttempts: 1} }
	return river.NewPeriodicJob(river.PeriodicInterval(interval), buildJob, &river.PeriodicJobOpts{RunOnStart: true})
}

// warningFilter drops River's log records below slog.LevelWarn.
type warningFilter struct{ slog.Handler }

func (h warningFilter) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
