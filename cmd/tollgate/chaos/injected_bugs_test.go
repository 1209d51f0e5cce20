//go:build chaos

package chaos

import (
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/proxy"
)

func TestCheckerReportsInjectedViolations(t *testing.T) {
	t.Parallel()
	// These callers do not retry, so no call may time out.
	cl := newCluster(t, 1, 1, gatewaytest.WaitTimeout, "resume_window: 5s\n")
	ctx, gateway, treasury := t.Context(), cl.replicas[0], cl.chain.NewWalletFromKey(cl.Secrets.TreasuryKey)
	newCall := func(kind callerKind, fails bool) *call {
		c := cl.newCall(kind, rand.New(rand.NewPCG(1, uint64(len(cl.calls)))))
		c.Fails, c.flow = fails, tools.FlowUpfront
		return c
	}
	runTwice, chargedTwice, overRefunded := newCall(stockV2, false), newCall(goClient, false), newCall(stockV2, false)
	refundedTwice, notRefunded := newCall(stockV2, true), newCall(stockV2, true)
	authorized, voided := newCall(stockV2, false), newCall(stockV2, true)
	authorized.flow, voided.flow = tools.FlowAuthorization, tools.FlowAuthorization
	var legitimate sync.WaitGroup
	for _, c := range cl.calls {
		legitimate.Go(c.run)
	}
	owner := cl.newAgent(rand.New(rand.NewPCG(1, 0)))
	legitimate.Go(owner.run)
	legitimate.Wait()
	cl.waitUntilIdle()
	before := cl.checkInvariants()
	if len(before.violations) > 0 || before.counters[chargedCalls] != 4 || before.counters[refunds] != 2 || before.counters[authorizationVoided] != 1 {
		t.Fatalf("unexpected report before any violation is injected: %+v", before)
	}

	transfer := func(from gatewaytest.Wallet, to common.Address, value usdc.Amount, nonce usdc.Nonce) {
		signed := gatewaytest.Must(from.SignTransfer(usdc.Authorization{
			From: from.Address, To: to, Value: value, Nonce: nonce, ValidBefore: usdc.At(time.Now().Add(time.Hour)),
		}))(t)
		gatewaytest.AssertEqual(t, "status of an injected transfer", gatewaytest.Must(cl.chain.SubmitTransfer(ctx, signed))(t).Status, types.ReceiptStatusSuccessful)
	}
	charge := func(c *call, nonce usdc.Nonce) {
		c.recordNonce(nonce)
		transfer(c.wallet, treasury.Address, price, nonce)
	}

	neverRun := newCall(goClient, false)
	charge(neverRun, newNonce())
	charge(chargedTwice, newNonce())
	charge(notRefunded, newNonce())

	rejected := newCall(stockV2, false)
	stale := rejected.sign(ctx, x402.V2)
	flushRedis(ctx, cl, nil)
	gatewaytest.AssertEqual(t, "status for a flushed challenge", rejected.pay(ctx, gateway, stale, "").status, http.StatusPaymentRequired)
	charge(rejected, stale.Nonce)

	transfer(treasury, refundedTwice.wallet.Address, price, newNonce())
	transfer(treasury, overRefunded.wallet.Address, 2*price,
		payment.RefundNonce(usdc.Authorization{From: overRefunded.wallet.Address, Nonce: overRefunded.nonces[0]}))
	transfer(cl.wallets[0], treasury.Address, 1, newNonce())

	again := runTwice.newRequest(ctx)
	again.Header.Set(proxy.PaymentIDHeader, runTwice.exchanges[0].paymentID)
	cl.upstream.ServeHTTP(httptest.NewRecorder(), again)

	// A fake gateway responds with 200 and no run.
	fakeGateway := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer fakeGateway.Close()
	fakeResult := newCall(stockV2, false)
	fakeResult.pay(ctx, &replica{Gateway: &subprocess.Gateway{URL: fakeGateway.URL}}, fakeResult.sign(ctx, x402.V2), "")

	// One caller is charged although nothing was written to it, and another for a result computed after its disconnect.
	neverWritten, writtenTooLate := newCall(stockV2WithTimeout, false), newCall(stockV2WithTimeout, false)
	sendToFake := func(c *call, handler http.HandlerFunc) {
		fake := httptest.NewServer(handler)
		defer fake.Close()
		signed, request := c.sign(ctx, x402.V2), c.newRequest(ctx)
		request.Header.Set(signed.Header())
		transport := &halfClosingTransport{timedOut: make(chan struct{})}
		_, _, _ = c.sendVia(transport, &replica{Gateway: &subprocess.Gateway{URL: fake.URL}}, request) //nolint:bodyclose // sendVia has closed it
		charge(c, signed.Nonce)
	}
	runAfterDisconnect := func(c *call, paymentID string, response http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
		// The transport records disconnectedAt just after it disconnects.
		time.Sleep(minStockRunTime)
		request := c.newRequest(ctx)
		request.Header.Set(proxy.PaymentIDHeader, paymentID)
		response.Header().Set(x402.HeaderPaymentID, paymentID)
		cl.upstream.ServeHTTP(response, request)
	}
	sendToFake(neverWritten, func(_ http.ResponseWriter, r *http.Request) {
		runAfterDisconnect(neverWritten, "never written", httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	})
	sendToFake(writtenTooLate, func(response http.ResponseWriter, r *http.Request) {
		runAfterDisconnect(writtenTooLate, "written too late", response, r)
	})
	// A retry gets the result, and its first attempt stays charged too.
	retried := newCall(stockV2WithTimeout, false)
	sendToFake(retried, func(_ http.ResponseWriter, r *http.Request) {
		runAfterDisconnect(retried, "first attempt", httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	})
	gatewaytest.AssertEqual(t, "the retry's status", retried.pay(ctx, gateway, retried.sign(ctx, x402.V2), "").status, http.StatusOK)
	// A replica that never crashed wrote a result for a payment that it refunded.
	refundedTwice.exchanges[0].status = http.StatusOK

	// The payment of a voided call is included on chain, and a failed call whose payment was refunded is treated as one to void.
	charge(voided, voided.nonces[0])
	notRefunded.flow = tools.FlowAuthorization

	// The treasury sends a wallet more than it deposited, and a prepaid call runs again with no debit.
	overpaid, prepaidTwice := owner.deposits[0].call, owner.calls[slices.IndexFunc(owner.calls, func(c prepaidCall) bool { return !c.kind.stock })].call
	transfer(treasury, overpaid.wallet.Address, smallDeposit+1, newNonce())
	for range 2 {
		cl.upstream.ServeHTTP(httptest.NewRecorder(), prepaidTwice.newRequest(ctx))
	}
	// The checker expects a lower budget and a larger withdrawal than the gateway was given.
	owner.budget, owner.acceptedWithdrawals = 0, initialBalance

	cl.waitUntilIdle()
	cl.waitForConfirmations()
	after := invariantChecker{report: cl.checkInvariants()}
	if !slices.ContainsFunc(after.violations, func(v violation) bool { return v.rule == chargedWithoutResponse && v.call == writtenTooLate }) {
		t.Error("not detected: a charge for a result that was computed after its caller had disconnected")
	}
	after.checkTrail(slices.Delete(owner.readTrail(), 1, 2), owner.getBalance(ctx))
	for violated, c := range map[rule]*call{
		chargeWithoutRun: neverRun, resultWithheld: neverRun, twoRuns: runTwice, keyChargedTwice: chargedTwice,
		refundTooLarge: overRefunded, refundWithheld: notRefunded, rejectedButCharged: rejected, wrongResponse: fakeResult,
		secondRefund: nil, unsignedCharge: nil, payerBalance: nil, gatewayBalance: nil, reconcileFailed: nil,
		walletOverpaid: overpaid, agentBalance: overpaid, withdrawalWithheld: overpaid,
		prepaidRanTwice: prepaidTwice, wrongDebit: prepaidTwice, budgetExceeded: nil, trailBroken: nil,
		chargedWithoutResponse: neverWritten, resultChargedTwice: retried, resultRefunded: refundedTwice,
		resultBeforeSettlement: writtenTooLate, failedCallSettled: voided, voidedButSettled: voided, failedCallNotVoided: notRefunded,
	} {
		if slices.ContainsFunc(after.violations, func(v violation) bool { return v.rule == violated && v.call == c }) {
			t.Log("detected:", violated)
		} else {
			t.Error("not detected:", violated)
		}
	}
}
