package e2e_test

import (
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func TestUnrecordedWithdrawalIsRecordedBeforeTheNextOne(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	agent := h.NewFundedAgent(wallet, 5*tenCents)
	h.NewFundedAgent(h.NewWallet(), 9*tenCents)
	h.WaitUntilIdle()
	restore := h.Backup()
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(4*tenCents))).AssertStatus(t, 202)
	h.WaitUntilIdle()
	restore()

	h.AssertAccountBalance(agent, 5*tenCents)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(3*tenCents))).AssertStatus(t, 400, "detail", "Insufficient balance. Required: $0.30, Available: $0.10")
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents))).AssertStatus(t, 202)
	h.WaitUntilIdle()
	h.AssertSpent(wallet, 0)
}

func TestUnrecordedWithdrawalIsFoundPastASequenceGapAndALaterDeposit(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	agent := h.NewFundedAgent(wallet, 5*tenCents)
	h.NewFundedAgent(h.NewWallet(), 9*tenCents)
	h.WaitUntilIdle()
	restore := h.Backup()
	gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), wallet.Address, true))
	blocked := h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(tenCents))).AssertStatus(t, 202).Field("payment_id")
	gatewaytest.WaitUntil(t, "the withdrawal is blocked", func() bool { return h.Get("/v1/payments/"+blocked).Field("cause") != "" })
	newOperator(h).mustExecute(audit.WriteOffAction, blocked, 0)
	gatewaytest.RequireNoError(t, h.Chain.AdvanceTime(time.Hour))
	h.WaitForStatus(blocked, audit.WrittenOff)
	gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), wallet.Address, false))
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(5*tenCents))).AssertStatus(t, 202)
	h.WaitUntilIdle()
	restore()

	for range 70 {
		h.Chain.Commit()
	}
	h.Do(h.NewDepositRequest(agent, wallet, tenCents)).AssertStatus(t, 200)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(2*tenCents))).AssertStatus(t, 400)
	h.AssertAccountBalance(agent, tenCents)
}

func TestUnrecordedWithdrawalIncludedLateSupersedesItsSuccessor(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	agent := h.NewFundedAgent(wallet, 5*tenCents)
	h.WaitUntilIdle()
	restore := h.Backup()
	pauseMining(h)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(4*tenCents))).AssertStatus(t, 202)
	h.WaitForPendingTransactions(1)
	restore()

	id := h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(3*tenCents))).AssertStatus(t, 202).Field("payment_id")
	h.Chain.Commit()
	resumeMining(h)
	h.WaitForStatus(id, audit.WrittenOff)
	h.AssertAccountBalance(agent, tenCents)
	h.AssertSpent(wallet, tenCents)
}

func TestExplainedPayoutIsNotRecordedTwiceAfterRestore(t *testing.T) {
	h, seller := startWithSeller(t)
	h.WaitUntilIdle()
	restore := h.Backup()
	wallet := h.NewWallet()
	h.WaitForStatus(h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200).PaymentID(), audit.Delivered)
	gatewaytest.AssertEqual(t, "payouts", runPayouts(h, 1), 1)
	h.WaitUntilIdle()
	restore()

	for _, discrepancy := range assertDiscrepancies(h, "unexplained_transfer") {
		newOperator(h).mustExecute(audit.ExplainAction, discrepancy.Transaction.Hex(), 0)
	}
	h.WaitForStatus(h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200).PaymentID(), audit.Delivered)
	gatewaytest.AssertEqual(t, "payouts after the restore", runPayouts(h, 1), 1)
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "paid", h.GetBalance(seller.Address), 2*oddShare)
}

func TestOpenPaymentMatchesOnlyOneIdenticalTransfer(t *testing.T) {
	h := startHarness(t)
	h.ExpectDiscrepancies = true
	wallet := h.NewWallet()
	for range 3 {
		transferUSDC(h, wallet, h.PayTo(), gatewaytest.Price)
	}
	pauseMining(h)
	h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
	waitUntilBroadcast(h, 1)
	if listed := len(assertDiscrepancies(h, "unexplained_transfer")); listed < 2 {
		t.Errorf("%d of 3 unmatched transfers are listed, expected at least 2", listed)
	}
}

func TestDebitWithAnUnknownAPIKeyIsRejected(t *testing.T) {
	h := startHarness(t)
	agent := h.NewFundedAgent(h.NewWallet(), tenCents)
	debit := &audit.Payment{ID: audit.NewPaymentID(), Network: audit.PrimaryNetwork, Kind: audit.KindPrepaid, APIKey: "key_unknown", Account: audit.AgentID(agent.ID).Account()}
	result := gatewaytest.Must(h.Payments.ClaimPayment(audit.ClaimRequest{Payment: debit}))(t)
	gatewaytest.AssertEqual(t, "claim status", result.Status, audit.ClaimInactiveAPIKey)
}
