package payment

import (
	"context"
	"errors"
	"testing"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/x402"
)

func TestPaymentRejectedAfterItsRunIsVoidedAndFreesItsKey(t *testing.T) {
	runFixture(t, FlowAuthorization, func(f *fixture) {
		credential := f.newCredential()
		f.submission = unfunded
		if failure := requireError[*SettlementError](f, credential, testKey); failure.State != audit.Voided || failure.Rejection.Reason != x402.InsufficientFunds {
			f.t.Errorf("the error is %+v, expected a voided payment with insufficient funds", failure)
		}
		f.submission = included
		_ = requireError[*ReplayError](f, credential, testKey)
		f.requireOutput(f.newCredential(), testKey)
		f.assertHistories("authorized voided", "authorized settled delivered")
		f.assertOutcomes(OutcomeSettlementRejected, OutcomeCharged)
	})
}

func TestOutageAfterTheRunKeepsTheResultForTheSamePayment(t *testing.T) {
	runFixture(t, FlowAuthorization, func(f *fixture) {
		// Without a memo, as in x402 v1, the unpublished signature authenticates the retry.
		credential := f.newCredential()
		credential.Memo = ""
		f.submission = unavailable
		_ = requireError[*UnavailableError](f, credential, "")
		f.submission = included
		f.requireOutput(credential, "")
		f.assertEvents("simulate", "run", "submit", "submit")
		f.assertOutcomes(OutcomeResultNotSubmitted, OutcomeCharged)
	})
}

func TestStoredResultIsWithheldIfItsPaymentIsRejected(t *testing.T) {
	runFixture(t, FlowAuthorization, func(f *fixture) {
		credential := f.newCredential()
		f.abandonCall(credential)
		f.submission = unfunded
		_ = requireError[*SettlementError](f, credential, "")
		id := f.store.list(func(*audit.Payment) bool { return true })[0].ID
		result, err := f.processor.CollectResult(f.t.Context(), id, Payer{}, Operation{ReserveMemory: func(context.Context, int64) error { return nil }})
		if _, isGone := errors.AsType[*ResultGoneError](err); !isGone {
			f.t.Errorf("CollectResult() = %+v, %v, expected a *ResultGoneError", result, err)
		}
		f.assertHistories("authorized voided")
	})
}

func TestRejectionIsPendingIfAnotherRequestMayHaveBroadcastThePayment(t *testing.T) {
	runFixture(t, FlowAuthorization, func(f *fixture) {
		f.submission = unfunded
		f.onRun = func() {
			_, _ = f.store.update(f.store.list(func(*audit.Payment) bool { return true })[0].ID, func(row *fakeRow) bool {
				row.MayBeBroadcast = true
				return true
			})
		}
		_ = requireError[*PendingError](f, f.newCredential(), "")
		f.assertHistories("authorized")
	})
}

func TestSpentLossBudgetFallsBackOnlyWithoutSideEffects(t *testing.T) {
	runFixture(t, FlowUpfront, func(f *fixture) {
		f.isBudgetSpent = true
		f.requireOutput(f.newCredential(), "")
		f.sideEffects = true
		_ = requireError[*LimitError](f, f.newCredential(), "")
		f.assertEvents("simulate", "run", "submit")
		f.assertHistories("authorized settled delivered")
	})
}
