package payment

import (
	"testing"
	"time"

	"github.com/tollgate/tollgate/payment/settlement"
	"github.com/tollgate/tollgate/payment/x402"
)

const testKey = "0123456789abcdef"

var flowNames = map[Flow]string{FlowUpfront: "upfront", FlowAuthorization: "authorization", FlowDebit: "debit"}

func runInFlows(t *testing.T, test func(*fixture), flows ...Flow) {
	for _, flow := range flows {
		t.Run(flowNames[flow], func(t *testing.T) { runFixture(t, flow, test) })
	}
}

func TestSuccessfulCallFollowsItsFlow(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		f.requireOutput(f.newCredential(), "")
		f.assertEvents(map[Flow][]string{FlowUpfront: {"submit", "run"}, FlowAuthorization: {"simulate", "run", "submit"}, FlowDebit: {"run"}}[f.flow]...)
		if f.flow == FlowDebit {
			f.assertHistories("settled delivered")
		} else {
			f.assertHistories("authorized settled delivered")
		}
		f.assertOutcomes(OutcomeCharged)
	}, FlowUpfront, FlowAuthorization, FlowDebit)
}

func TestFailedRunIsNotChargedAndItsKeyDoesNotRunAgain(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		f.toolFails = true
		f.requireFailure(f.newCredential(), testKey)
		f.requireFailure(f.newCredential(), testKey)
		switch f.flow {
		case FlowUpfront:
			f.assertEvents("submit", "run")
			f.assertHistories("authorized settled refund_pending")
			f.assertOutcomes(OutcomeToolFailed)
		case FlowAuthorization:
			f.assertEvents("simulate", "run")
			f.assertHistories("authorized voided")
			f.assertOutcomes(OutcomeRunVoided)
		case FlowDebit:
			f.assertEvents("run")
			f.assertHistories("settled refunded")
		}
	}, FlowUpfront, FlowAuthorization, FlowDebit)
}

func TestPaymentBuysOneRun(t *testing.T) {
	for name, toolFails := range map[string]bool{"success": false, "failure": true} {
		t.Run(name, func(t *testing.T) {
			runInFlows(t, func(f *fixture) {
				f.toolFails = toolFails
				credential := f.newCredential()
				first, err := f.charge(f.t.Context(), credential, "")
				if err != nil {
					f.t.Fatal(err)
				}
				f.onRun = func() { f.t.Error("the tool ran again") }
				if replay := requireError[*ReplayError](f, credential, ""); replay.State != first.Payment.State {
					f.t.Errorf("the replay reports %s, expected %s", replay.State, first.Payment.State)
				}
			}, FlowUpfront, FlowAuthorization)
		})
	}
}

func TestIdempotencyKeyReturnsTheStoredResult(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		f.requireOutput(f.newCredential(), testKey)
		f.events = nil
		f.requireOutput(f.newCredential(), testKey)
		f.assertEvents()
	}, FlowUpfront, FlowAuthorization, FlowDebit)
}

func TestUnsentPaymentStaysUsable(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		credential, simulated := f.newCredential(), f.simulation
		f.simulation, f.submission = unfunded, unfunded
		if rejection := requireError[*x402.RejectedError](f, credential, ""); rejection.Reason != x402.InsufficientFunds {
			f.t.Errorf("reason = %s, expected %s", rejection.Reason, x402.InsufficientFunds)
		}
		f.simulation, f.submission = unavailable, unavailable
		_ = requireError[*UnavailableError](f, credential, "")
		f.assertHistories()
		f.simulation, f.submission = simulated, included
		f.requireOutput(credential, "")
		f.assertOutcomes(OutcomeNotSent, OutcomeNotSent, OutcomeCharged)
	}, FlowUpfront, FlowAuthorization)
}

func TestPendingSettlementWithholdsOutputUntilItIsObserved(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		credential := f.newCredential()
		f.submission = pending
		_ = requireError[*PendingError](f, credential, "")
		_ = requireError[*PendingError](f, credential, "")
		f.runRecovery(settlement.Observation{Status: settlement.Included, Inclusion: included.Inclusion})
		f.requireOutput(credential, "")
		f.assertHistories("authorized settled delivered")
		f.assertEvents(map[Flow][]string{FlowUpfront: {"submit", "run", "late charge"}, FlowAuthorization: {"simulate", "run", "submit", "late charge"}}[f.flow]...)
		f.assertOutcomes(OutcomeSettlementPending)
	}, FlowUpfront, FlowAuthorization)
}

func TestPaymentThatFailsOnChainGetsNoOutput(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		f.submission = pending
		time.AfterFunc(time.Second, func() { f.runRecovery(settlement.Observation{Status: settlement.Expired}) })
		if failure := requireError[*SettlementError](f, f.newCredential(), ""); failure.Rejection.Reason != x402.Expired {
			f.t.Errorf("reason = %s, expected %s", failure.Rejection.Reason, x402.Expired)
		}
		f.assertOutcomes(OutcomeSettlementFailed)
		f.runRecovery(settlement.Observation{Status: settlement.Included, Inclusion: included.Inclusion})
		f.assertHistories("authorized failed refund_pending")
	}, FlowUpfront, FlowAuthorization)
}

func TestRetryWithANewPaymentJoinsAnAbandonedCall(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		f.abandonCall(f.newCredential())
		f.onRun = func() { f.t.Error("the tool ran again") }
		f.requireOutput(f.newCredential(), "")
		if f.flow == FlowDebit {
			f.assertHistories("settled delivered")
		} else {
			f.assertHistories("authorized settled delivered", "authorized voided")
		}
	}, FlowUpfront, FlowAuthorization, FlowDebit)
}

func TestUncollectedResultIsNotChargedAfterTheResumeWindow(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		f.abandonCall(f.newCredential())
		time.Sleep(f.timing.ResumeWindow - time.Second)
		f.runRecovery(settlement.Observation{})
		f.assertHistories(map[Flow]string{FlowUpfront: "authorized settled", FlowAuthorization: "authorized", FlowDebit: "settled"}[f.flow])
		time.Sleep(time.Second)
		f.runRecovery(settlement.Observation{})
		f.assertHistories(map[Flow]string{FlowUpfront: "authorized settled refund_pending", FlowAuthorization: "authorized voided", FlowDebit: "settled refunded"}[f.flow])
	}, FlowUpfront, FlowAuthorization, FlowDebit)
}

func TestCallWithSideEffectsIsChargedAfterADisconnect(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		f.sideEffects = true
		f.abandonCall(f.newCredential())
		f.assertHistories("authorized settled delivered")
	}, FlowUpfront, FlowAuthorization)
}

func TestRunThatLosesItsLeaseWithholdsItsOutput(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		// The renewals fail until the lease has expired, as on a frozen replica.
		f.onRun = func() {
			f.store.isDown.Store(true)
			time.Sleep(time.Hour + time.Millisecond)
			f.store.isDown.Store(false)
			f.runRecovery(settlement.Observation{})
		}
		f.requireFailure(f.newCredential(), "")
		f.assertHistories(map[Flow]string{FlowUpfront: "authorized settled refund_pending", FlowAuthorization: "authorized voided", FlowDebit: "settled refunded"}[f.flow])
	}, FlowUpfront, FlowAuthorization, FlowDebit)
}

func TestFailureIsCommittedOnceTheStoreIsBack(t *testing.T) {
	runInFlows(t, func(f *fixture) {
		f.toolFails, f.onRun = true, func() { f.store.isDown.Store(true) }
		f.requireFailure(f.newCredential(), "")
		f.store.isDown.Store(false)
		time.Sleep(2 * f.timing.WriteRetryDelay)
		f.assertHistories(map[Flow]string{FlowUpfront: "authorized settled refund_pending", FlowAuthorization: "authorized voided"}[f.flow])
	}, FlowUpfront, FlowAuthorization)
}
