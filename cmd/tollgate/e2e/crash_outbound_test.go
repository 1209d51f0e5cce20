package e2e_test

import (
	"fmt"
	"testing"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// Each request is repeated after the crash, as by a caller that does not know whether it succeeded.
func TestOutboundTransferIsSentOnceAfterACrashAtEachStep(t *testing.T) {
	t.Parallel()
	// The effects are: insert, journal, broadcast, gas entry and settlement. Adjacent commits may be observed as one.
	const effects, minEffects = 5, 3
	for nth := 1; nth <= effects; nth++ {
		t.Run(fmt.Sprintf("effect %d", nth), func(t *testing.T) {
			h, seller := startWithSeller(t)
			o, payer, depositor, coldWallet := newOperator(h), h.NewWallet(), h.NewWallet(), h.Chain.NewKeyWallet()
			agent := h.NewFundedAgent(depositor, tenCents)
			call := h.Do(h.NewPaidRequest(payer, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200).PaymentID()
			h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
			for _, transfer := range []struct {
				name    string
				to      gatewaytest.Wallet
				amount  usdc.Amount
				request func()
			}{
				{"withdrawal", depositor, tenCents, func() { h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents))) }},
				{"payout", seller, oddShare, func() { runPayouts(h, 1) }},
				{"goodwill refund", payer, oddPrice, func() {
					gatewaytest.Must(o.services.Operator.ExecuteAction(t.Context(), newActionRequest(audit.GoodwillAction, call, 0)))(t)
				}},
				{"sweep", coldWallet, 7, func() {
					gatewaytest.Must(o.services.Operator.ExecuteAction(t.Context(), newActionRequest(audit.SweepAction, coldWallet.Address.Hex(), 7)))(t)
				}},
			} {
				h.WaitUntilIdle()
				before, crash := h.GetBalance(transfer.to.Address), setCrashPoint(h, nth)
				transfer.request()
				gatewaytest.WaitUntil(t, "the crash point is reached or the transfer has finished", func() bool {
					return crash.getTrigger() != "" || nth > minEffects && h.IsIdle()
				})
				h.Restart()
				transfer.request()
				h.WaitUntilIdle()
				gatewaytest.AssertEqual(t, "the "+transfer.name+" that stopped after "+crash.getTrigger(), h.GetBalance(transfer.to.Address)-before, transfer.amount)
				t.Logf("the %s stopped after %s", transfer.name, crash.getTrigger())
			}
		})
	}
}
