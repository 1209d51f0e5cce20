package losspolicy

import (
	"context"
	"log/slog"
	"math/big"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/lossbudget"
)

// fakeDependencies is a Store with no other replica, a ledger with no history, and a gas price of zero.
type fakeDependencies struct{}

func (fakeDependencies) CompareAndSwap(context.Context, []lossbudget.Write) ([]lossbudget.Conflict, error) {
	return nil, nil
}

func (fakeDependencies) ListPayerOutcomes(context.Context, common.Address, time.Time, int) ([]audit.PayerOutcome, error) {
	return nil, nil
}

func (fakeDependencies) GetGasPrice() *big.Int { return new(big.Int) }

func (fakeDependencies) GetGasCap(audit.PaymentID) (uint64, bool) { return 0, false }

// startPolicy returns a Policy whose deployment budget is four payments, and whose fallback is two.
func startPolicy(t *testing.T) *Policy {
	var fake fakeDependencies
	policy := New(Config{
		Store: fake, History: fake, Gas: fake, Signatures: evm.NewSignatureVerifier(nil, nil), GasCost: makeGasCostPolicy(true, "1"),
		MaxUnrecoveredGas: 4 * lossbudget.PlainPaymentGas, SettleTimeout: time.Minute, Log: slog.New(slog.DiscardHandler),
	})
	var running sync.WaitGroup
	running.Go(func() { policy.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return policy
}

// finishCall reserves a call under flow, checks the flow that it is admitted under, and waits until its outcome is applied.
func finishCall(t *testing.T, policy *Policy, flow, expectedFlow payment.Flow, outcome payment.CallOutcome) {
	t.Helper()
	call := &audit.Payment{Kind: audit.KindCall, Tool: "echo", Signature: make([]byte, crypto.SignatureLength)}
	reserved, err := policy.Reserve(t.Context(), payment.LossRequest{Payment: call, Flow: flow, MayFallBack: true})
	if err != nil {
		t.Fatal(err)
	}
	if reserved.Flow() != expectedFlow {
		t.Errorf("Flow() = %v, expected %v", reserved.Flow(), expectedFlow)
	}
	reserved.Finish(outcome)
	time.Sleep(50 * time.Millisecond)
}

func TestOutcomesOfTheAuthorizationFlowAreChargedToTheRightBudget(t *testing.T) {
	const gas = lossbudget.PlainPaymentGas
	for outcome, expected := range map[payment.CallOutcome]struct{ deploymentLoss, fallbackLoss lossbudget.Gas }{
		payment.OutcomeNotSent:            {0, 0},
		payment.OutcomeCharged:            {0, 0},
		payment.OutcomeRunVoided:          {0, 0},
		payment.OutcomeResultNotSubmitted: {gas, gas},
		payment.OutcomeSettlementRejected: {gas, gas},
		payment.OutcomeSettlementFailed:   {gas, gas},
		payment.OutcomeSettlementPending:  {gas, gas},
		payment.OutcomeAbandoned:          {gas, gas},
	} {
		synctest.Test(t, func(t *testing.T) {
			policy := startPolicy(t)
			finishCall(t, policy, payment.FlowAuthorization, payment.FlowAuthorization, outcome)
			if stats := policy.GetStats(); stats.Lost != expected.deploymentLoss || stats.Fallback.Lost != 0 {
				t.Errorf("outcome %d: %+v, expected a deployment loss of %d", outcome, stats, expected.deploymentLoss)
			}

			policy = startPolicy(t)
			for range 4 {
				finishCall(t, policy, payment.FlowUpfront, payment.FlowUpfront, payment.OutcomeToolFailed)
			}
			finishCall(t, policy, payment.FlowUpfront, payment.FlowAuthorization, outcome)
			if stats := policy.GetStats(); stats.Fallback.Lost != expected.fallbackLoss {
				t.Errorf("outcome %d: %+v, expected a fallback loss of %d", outcome, stats, expected.fallbackLoss)
			}
		})
	}
}
