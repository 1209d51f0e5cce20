// Package recovery runs the loop over the due payments of one network. Every replica runs it, and they share the work.
package recovery

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/internal/wait"
	"github.com/tollgate/tollgate/payment/settlement"
)

// maxBatchSize is large because every payment that needs confirmations passes through recovery, and a pass takes about half a second with a distant node.
const maxBatchSize = 2000

// Queue returns each due payment to one replica, and hides it from the others for visibilityTimeout.
type Queue interface {
	DequeueDuePayments(ctx context.Context, limit int, visibilityTimeout time.Duration) ([]audit.Payment, error)
}

// Observer is the reading half of a settlement back end. A payment that its result lacks has the status Unknown.
type Observer interface {
	Observe(ctx context.Context, payments []*audit.Payment) (map[audit.PaymentID]settlement.Observation, error)
}

// InboundRecoverer applies the next transition of a call or deposit.
type InboundRecoverer interface {
	RecoverInbound(ctx context.Context, payment *audit.Payment, observation settlement.Observation, databaseUptime time.Duration) error
}

// Treasury creates refunds, and applies the next transition of an outbound transfer.
type Treasury interface {
	CreateRefund(ctx context.Context, payment *audit.Payment) error
	RecoverOutbound(ctx context.Context, transfer *audit.Payment, observation settlement.Observation) error
}

// Wakeup starts a Worker's next pass ahead of its schedule.
type Wakeup = wait.Signal

// NewWakeup returns a Wakeup that has not been notified.
func NewWakeup() Wakeup { return wait.NewSignal() }

// Config holds a Worker's dependencies.
type Config struct {
	Queue    Queue
	Observer Observer
	Inbound  InboundRecoverer
	Treasury Treasury
	Wakeup   Wakeup
	// PollInterval is the time between passes while nothing is due.
	PollInterval time.Duration
	// VisibilityTimeout is how long the payments of a replica that stops during a pass stay hidden.
	VisibilityTimeout time.Duration
	Log               *slog.Logger
}

// Worker examines due payments. It is not safe for concurrent use.
type Worker struct {
	config Config
	// databaseUpSince is when the current series of successful passes began. It is zero after a failure.
	databaseUpSince time.Time
}

// NewWorker returns a Worker, which does nothing until Run.
func NewWorker(config Config) *Worker { return &Worker{config: config} }

// Run repeats RunPass until ctx ends.
func (w *Worker) Run(ctx context.Context) {
	for ctx.Err() == nil {
		paymentCount, err := w.RunPass(ctx)
		if err != nil && ctx.Err() == nil {
			w.config.Log.WarnContext(ctx, "a recovery pass failed, and will be repeated", "error", err)
		}
		if paymentCount == 0 || err != nil {
			w.config.Wakeup.Wait(ctx, w.config.PollInterval)
		} else if paymentCount < maxBatchSize {
			// One transition often makes the next one due. The short pause lets refunds share a transaction.
			wait.Sleep(ctx, w.config.PollInterval/10)
		}
	}
}

// RunPass applies the next transition of each due payment, and returns their number.
func (w *Worker) RunPass(ctx context.Context) (int, error) {
	due, err := w.config.Queue.DequeueDuePayments(ctx, maxBatchSize, w.config.VisibilityTimeout)
	if err != nil {
		w.databaseUpSince = time.Time{}
		return 0, err
	}
	if w.databaseUpSince.IsZero() {
		w.databaseUpSince = time.Now()
	}
	var unconfirmed []*audit.Payment
	for i := range due {
		if due[i].MayBeBroadcast && !due[i].Inclusion.Confirmed {
			unconfirmed = append(unconfirmed, &due[i])
		}
	}
	// After an error the unconfirmed payments are Unknown, and the others still proceed.
	observations, observeErr := w.config.Observer.Observe(ctx, unconfirmed)
	// The payments are examined concurrently, so that they share commits and transactions.
	errs := make([]error, len(due))
	var group sync.WaitGroup
	for i := range due {
		group.Go(func() { errs[i] = w.recoverPayment(ctx, &due[i], observations[due[i].ID]) })
	}
	group.Wait()
	return len(due), errors.Join(observeErr, cmp.Or(errs...))
}

func (w *Worker) recoverPayment(ctx context.Context, payment *audit.Payment, observation settlement.Observation) error {
	switch {
	case payment.Kind.IsOutbound():
		return w.config.Treasury.RecoverOutbound(ctx, payment, observation)
	case payment.State == audit.RefundPending && payment.Inclusion.Confirmed:
		return w.config.Treasury.CreateRefund(ctx, payment)
	}
	return w.config.Inbound.RecoverInbound(ctx, payment, observation, time.Since(w.databaseUpSince))
}
