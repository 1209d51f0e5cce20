package e2e_test

import (
	"crypto/ecdsa"
	"encoding/binary"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/treasury"
)

// replaceTreasuryKey restarts the gateway with a new treasury key, and moves the old wallet's USDC to it.
func replaceTreasuryKey(h *gatewaytest.Harness) {
	former, successor := getTreasuryWallet(h), h.Chain.NewKeyWallet()
	setTreasuryKey(h, successor)
	h.Restart()
	transferUSDC(h, former, successor.Address, h.GetBalance(former.Address))
}

func setTreasuryKey(h *gatewaytest.Harness, wallet gatewaytest.Wallet) {
	h.Options.Secrets.TreasuryKey = wallet.Key
	h.DirectStores.Chain = h.Options.NewChainReader(h.DirectStores.Node)
}

func replaceRelayerKey(h *gatewaytest.Harness) common.Address {
	relayer := h.Chain.NewKeyWallet()
	gatewaytest.RequireNoError(h.T, h.Chain.FundGas(h.T.Context(), gatewaytest.EtherToWei(10), relayer.Address))
	h.Options.Secrets.RelayerKeys = []*ecdsa.PrivateKey{relayer.Key}
	return relayer.Address
}

func assertStatementReconciles(h *gatewaytest.Harness) {
	h.T.Helper()
	gatewaytest.AvoidMidnight()
	h.AssertReconciled()
	statement := gatewaytest.Must(h.DirectStores.Reports.BuildStatement(h.T.Context(), time.Now(), false))(h.T)
	// The chain's clock is ahead of the system's, and may be in the next month.
	statement.Until = statement.Until.AddDate(0, 1, 0)
	for _, wallet := range gatewaytest.Must(h.DirectStores.Reconciler.ReconcileStatement(h.T.Context(), statement, evm.HistoricalChainReader{ChainReader: h.DirectStores.Chain}))(h.T).Wallets {
		gatewaytest.AssertEqual(h.T, "remainder of "+wallet.Wallet.Hex(), wallet.Remainder, 0)
	}
}

func TestTreasuryKeyChangeLeavesNoDiscrepancy(t *testing.T) {
	h := startHarness(t)
	wallet, former, outsider := h.NewWallet(), getTreasuryWallet(h), h.NewWallet()
	agent := h.NewFundedAgent(wallet, 5*tenCents)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500)
	h.WaitUntilIdle()
	setTreasuryKey(h, h.Chain.NewKeyWallet())
	h.Restart()
	assertDiscrepancies(h)

	// While the ledger has a balance for the former wallet, an outflow from it is a discrepancy.
	h.Do(h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	outflow := transferUSDC(h, former, outsider.Address, 1)
	assertDiscrepancies(h, audit.Unexplained)
	newOperator(h).mustExecute(audit.ExplainAction, outflow.Hex(), 0)
	assertStatementReconciles(h)

	transferUSDC(h, former, h.Treasury(), 5*tenCents-1)
	assertDiscrepancies(h)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(5*tenCents))).AssertStatus(t, 202)
	h.WaitUntilIdle()
	h.AssertSpent(wallet, gatewaytest.ExpensiveToolPrice)

	// Once the former wallet is empty, its transfers are ignored.
	transferUSDC(h, outsider, former.Address, 2*tenCents)
	transferUSDC(h, former, outsider.Address, tenCents)
	gatewaytest.AssertEqual(t, "held", h.Reconcile().Held, gatewaytest.ExpensiveToolPrice-1)
	assertStatementReconciles(h)
}

func TestPayToChangeLeavesNoDiscrepancy(t *testing.T) {
	var former, successor common.Address
	h := startHarness(t, func(h *gatewaytest.Harness) {
		former, successor = h.Chain.NewKeyWallet().Address, h.Chain.NewKeyWallet().Address
		h.Options.Settings.PayTo = &former
	})
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	h.Options.Settings.PayTo = nil
	h.Restart()
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	h.Options.Settings.PayTo = &successor
	h.DirectStores.Chain = h.Options.NewChainReader(h.DirectStores.Node)
	h.Restart()
	newOperator(h).mustExecute(audit.SweepAction, former.Hex(), 0)
	assertStatementReconciles(h)
	gatewaytest.AssertEqual(t, "held", h.Reconcile().Held, 2*gatewaytest.ExpensiveToolPrice)
}

func TestRestoreAcrossKeyChangesSendsNoTransferTwice(t *testing.T) {
	t.Parallel()
	doNothing := func(*gatewaytest.Harness) {}
	for name, scenario := range map[string]struct{ beforeTransfers, afterTransfers func(*gatewaytest.Harness) }{
		"key changed after the transfers":            {doNothing, replaceTreasuryKey},
		"key changed before the transfers":           {replaceTreasuryKey, doNothing},
		"key changed before and after the transfers": {replaceTreasuryKey, replaceTreasuryKey},
		"key changed before and after the transfers, with a new relayer": {func(h *gatewaytest.Harness) {
			replaceRelayerKey(h)
			replaceTreasuryKey(h)
		}, replaceTreasuryKey},
	} {
		t.Run(name, func(t *testing.T) {
			h, seller := startWithSeller(t)
			refunded, depositor, caller, coldWallet := h.NewWallet(), h.NewWallet(), h.NewWallet(), h.Chain.NewKeyWallet().Address
			agent := h.NewFundedAgent(depositor, 5*tenCents)
			// This deposit gives the treasury enough USDC for any repeated transfer.
			h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance)
			h.Do(h.NewPaidRequest(caller, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
			delivered := h.Do(h.NewPaidRequest(caller, gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200).PaymentID()
			h.Do(h.NewPaidRequest(caller, gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
			h.WaitUntilIdle()
			h.DoAsync(h.NewPaidRequest(refunded, gatewaytest.EchoToolPath, blockingFailureBody))
			<-h.Upstream.Blocked
			restore := h.Backup()

			sendTransfers := func() {
				h.ExecWithTableLock(`UPDATE payments SET lease_until = now(), due_at = now() WHERE due_at IS NOT NULL`)
				h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(4*tenCents)))
				runPayouts(h, 1)
				services := newOperator(h).services
				gatewaytest.Must(services.Operator.ExecuteAction(t.Context(), newActionRequest(audit.GoodwillAction, delivered, 0)))(t)
				h.WaitUntilIdle()
				// Add a surplus, so that a repeated sweep is not merely rejected for lack of one.
				gatewaytest.RequireNoError(t, h.Chain.Fund(t.Context(), 2*gatewaytest.InitialBalance, h.Treasury()))
				minted := h.Reconcile().Discrepancies
				for _, discrepancy := range minted[len(minted)-1:] {
					gatewaytest.Must(services.Operator.ExecuteAction(t.Context(), newActionRequest(audit.ExplainAction, discrepancy.Transaction.Hex(), 0)))(t)
				}
				gatewaytest.Must(services.Operator.ExecuteAction(t.Context(), newActionRequest(audit.SweepAction, coldWallet.Hex(), 7)))(t)
				h.WaitUntilIdle()
				h.AssertSpent(refunded, 0)
				h.AssertSpent(depositor, tenCents)
				h.AssertSpent(caller, oddPrice+gatewaytest.ExpensiveToolPrice)
				gatewaytest.AssertEqual(t, "seller's wallet", h.GetBalance(seller.Address), oddShare)
				gatewaytest.AssertEqual(t, "cold wallet", h.GetBalance(coldWallet), 7)
			}
			scenario.beforeTransfers(h)
			sendTransfers()
			scenario.afterTransfers(h)
			restore()
			sendTransfers()

			h.AssertAccountBalance(agent, tenCents)
			runResync(h, treasury.ResyncRequest{})
			// Only the first mint is still unexplained.
			discrepancies := assertDiscrepancies(h, audit.Unexplained)
			gatewaytest.AssertEqual(t, "discrepancies", len(discrepancies), 1)
			newOperator(h).mustExecute(audit.ExplainAction, discrepancies[0].Transaction.Hex(), 0)
			assertStatementReconciles(h)
		})
	}
}

func TestPendingTransferOfAFormerKeyIsNotRepeatedAfterARestore(t *testing.T) {
	h := startHarness(t)
	wallet, successor := h.NewWallet(), h.NewWallet()
	h.ExpectDiscrepancies = true
	agent := h.NewFundedAgent(wallet, 5*tenCents)
	h.WaitUntilIdle()
	restore := h.Backup()
	pauseMining(h)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(4*tenCents))).AssertStatus(t, 202)
	h.WaitForPendingTransactions(1)
	setTreasuryKey(h, successor)
	restore()

	id := h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(4*tenCents))).AssertStatus(t, 202).Field("payment_id")
	waitForRPCCalls(h, h.Replica, "eth_getLogs", 4)
	h.Chain.Commit()
	resumeMining(h)
	h.WaitForStatus(id, audit.Settled)
	h.WaitUntilIdle()
	h.AssertAccountBalance(agent, tenCents)
	h.AssertSpent(wallet, tenCents)
	h.AssertSpent(successor, 0)
}

func TestPayoutByAnotherDeploymentToTheSameSellerIsIgnored(t *testing.T) {
	h, seller := startWithSeller(t)
	h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	foreign := h.NewPayment(h.NewWallet(), gatewaytest.EchoToolPath)
	foreign.To = seller.Address
	copy(foreign.Nonce[:], crypto.Keccak256([]byte("tollgate outgoing"), []byte(audit.SellerAccount(seller.Address)), seller.Address[:], binary.BigEndian.AppendUint64(nil, 0)))
	gatewaytest.Must(h.Chain.SubmitTransfer(t.Context(), foreign.SignedAuthorization()))(t)
	replaceTreasuryKey(h)

	gatewaytest.AssertEqual(t, "payouts", runPayouts(h, 1), 1)
	h.WaitUntilIdle()
	gatewaytest.AssertEqual(t, "seller's wallet", h.GetBalance(seller.Address), oddPrice+oddShare)
}
