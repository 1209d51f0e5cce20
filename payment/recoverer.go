package payment

import (
	"context"
	"log/slog"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/settlement"
)

// Recoverer moves a payment that no request is serving one transition on. Every transition is conditional,
// so any number of replicas may examine the same payment. One that is not applied leaves the next check to the one that was.
type Recoverer struct {
	store   Store
	settler settler
	timing  Timing
	log     *slog.Logger
}

// NewRecoverer returns a Recoverer. It does not use the Losses, WakeRecovery or Done of config.
func NewRecoverer(config Config) *Recoverer {
	return &Recoverer{store: config.Store, settler: settler{config.Schemes, config.Submitters}, timing: config.Timing, log: config.Log}
}

// RecoverInbound examines a call or deposit that is due, and that does not await the creation of its refund.
// databaseUptime is how long this replica has reached the database without an error.
func (r *Recoverer) RecoverInbound(ctx context.Context, payment *audit.Payment, observation settlement.Observation, databaseUptime time.Duration) error {
	switch {
	case payment.Inclusion.Confirmed && payment.State != audit.Settled:
		_, err := r.store.StopRecovery(payment)
		return err
	case payment.Inclusion.Confirmed && payment.Kind == audit.KindDeposit:
		return r.markDelivered(payment)
	case payment.Inclusion.Confirmed:
		return r.recoverCall(ctx, payment, databaseUptime)
	case payment.MayBeBroadcast:
		return r.recoverBroadcast(ctx, payment, observation)
	case payment.Started:
		return r.recoverCall(ctx, payment, databaseUptime)
	case payment.IsLeased():
		return r.Postpone(payment, payment.LeaseRemaining)
	}
	_, err := r.store.DeleteUnsentClaim(ctx, payment.ID, payment.LeaseOwner)
	return err
}

// recoverCall ends a call that no request is going to end. Its payment is either confirmed or was never broadcast.
func (r *Recoverer) recoverCall(ctx context.Context, call *audit.Payment, databaseUptime time.Duration) error {
	failure := audit.Failure{Message: "the caller did not come back for the call"}
	switch {
	case call.IsLeased() || call.HasCollector():
		return r.Postpone(call, max(call.LeaseRemaining, call.CollectorLeaseRemaining))
	case call.HasResult && call.HasSideEffects && call.State == audit.Authorized && call.SimulatedBlock != nil:
		// The tool has acted, so the payment is due. The next pass observes and submits it.
		return r.store.ScheduleRecovery(ctx, call.ID, call.SimulatedBlock)
	case (call.HasResult || !call.Started) && call.IdleTime < r.timing.ResumeWindow:
		return r.Postpone(call, r.timing.ResumeWindow-call.IdleTime)
	case call.HasResult && (call.PartlySent || call.HasSideEffects):
		return r.markDelivered(call)
	case call.HasResult:
		failure = audit.Failure{Code: audit.ResultUncollected, Message: "nobody collected the result"}
	case call.Started:
		failure.Message = "the gateway stopped while the tool ran"
	}
	// A lease also expires while the database is unreachable, and its owner then needs time to reconnect and commit.
	if grace := r.timing.LeaseMargin/2 - databaseUptime; grace > 0 {
		return r.Postpone(call, grace)
	}
	applied, err := r.store.AbandonCall(call, failure)
	r.logTransition(applied, call, call.UnchargedState(), failure.Message)
	return err
}

func (r *Recoverer) markDelivered(payment *audit.Payment) error {
	applied, err := r.store.MarkDelivered(payment)
	r.logTransition(applied, payment, audit.Delivered, "")
	return err
}

// Postpone sets the next check of payment to delay from now.
func (r *Recoverer) Postpone(payment *audit.Payment, delay time.Duration) error {
	return r.Reschedule(audit.Reschedule{Payment: payment, NextCheckIn: delay})
}

// Reschedule sets the next check of a payment, and records why it waits.
func (r *Recoverer) Reschedule(reschedule audit.Reschedule) error {
	_, err := r.store.Reschedule(reschedule)
	return err
}

func (r *Recoverer) logTransition(applied bool, payment *audit.Payment, to audit.State, cause string) {
	if applied && to != payment.State {
		r.log.Info("payment changed state", "payment_id", payment.ID, "kind", payment.Kind, "from", payment.State, "to", to, "cause", cause)
	}
}
