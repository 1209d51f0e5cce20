package e2e_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools/proxy"
)

var loopbackProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

func withShortResumeWindow(h *gatewaytest.Harness) {
	h.Options.Settings.ResumeWindow = 5 * gatewaytest.PollInterval
}

func withSideEffects(h *gatewaytest.Harness) { h.GetToolDefinition("echo").SideEffects = true }

func waitUntilCount(h *gatewaytest.Harness, condition string, expected int, sql string) {
	h.T.Helper()
	gatewaytest.WaitUntil(h.T, condition, func() bool { return h.QueryCount(sql) == expected })
}

func waitUntilJoinable(h *gatewaytest.Harness) {
	h.T.Helper()
	waitUntilCount(h, "the disconnect is recorded", 1, `SELECT count(*) FROM payments WHERE collector_until <= now()`)
}

func waitUntilJoined(h *gatewaytest.Harness) {
	h.T.Helper()
	waitUntilCount(h, "a request has joined", 1, `SELECT count(*) FROM payments WHERE collector_until > now() AND collector <> holder`)
}

func waitUntilResultStored(h *gatewaytest.Harness) {
	h.T.Helper()
	waitUntilCount(h, "the result is stored", 1, `SELECT count(*) FROM results`)
}

// disconnectDuringRun sends a request whose tool blocks, and closes its connection once the tool runs.
func disconnectDuringRun(h *gatewaytest.Harness, replica *gatewaytest.Replica, request gatewaytest.Request) {
	h.T.Helper()
	ctx, disconnect := context.WithCancel(context.Background())
	request.Context = ctx
	response := replica.DoAsync(request)
	<-h.Upstream.Blocked
	disconnect()
	gatewaytest.AssertEqual(h.T, "status", response().Status, 0)
}

// stockCaller makes requests as a stock client does: with a new signature each time, and no idempotency key.
type stockCaller struct {
	newRequest  func(body string) gatewaytest.Request
	assertSpent func(usdc.Amount)
}

// forEachPaymentMethod runs test once for each payment method of the echo tool.
func forEachPaymentMethod(t *testing.T, test func(*testing.T, *gatewaytest.Harness, stockCaller), configure ...func(*gatewaytest.Harness)) {
	t.Parallel()
	for _, method := range []string{"v1", "v2", "prepaid", "mcp"} {
		t.Run(method, func(t *testing.T) {
			h := startHarness(t, configure...)
			wallet := h.NewWallet()
			caller := stockCaller{assertSpent: func(amount usdc.Amount) { h.WaitUntilIdle(); h.AssertSpent(wallet, amount) }}
			switch method {
			case "v1":
				caller.newRequest = func(body string) gatewaytest.Request {
					return gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: body, Payment: h.NewPayment(wallet, gatewaytest.EchoToolPath).AsV1()}
				}
			case "v2":
				caller.newRequest = func(body string) gatewaytest.Request { return h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, body) }
			case "mcp":
				caller.newRequest = func(body string) gatewaytest.Request {
					return newMCPCall("echo", body, formatMCPPayment(h.NewPayment(wallet, gatewaytest.EchoToolPath)))
				}
			case "prepaid":
				agent := h.NewFundedAgent(wallet, gatewaytest.InitialBalance)
				caller.newRequest = func(body string) gatewaytest.Request { return agent.NewPostRequest(gatewaytest.EchoToolPath, body) }
				caller.assertSpent = func(amount usdc.Amount) {
					h.WaitUntilIdle()
					h.AssertAccountBalance(agent, gatewaytest.InitialBalance-amount)
				}
			}
			test(t, h, caller)
		})
	}
}

func assertHasResult(t *testing.T, response gatewaytest.Response, expected string) {
	t.Helper()
	body := response.AssertStatus(t, 200).Body
	if response.Field("jsonrpc") != "" {
		body = assertMCPResult(t, response, 200).Content[0].Text
	}
	gatewaytest.AssertEqual(t, "result", body, expected)
}

func TestNewPaymentJoinsARunningCallAfterADisconnect(t *testing.T) {
	forEachPaymentMethod(t, func(t *testing.T, h *gatewaytest.Harness, caller stockCaller) {
		second := h.StartReplica()
		disconnectDuringRun(h, h.Replica, caller.newRequest(blockingBody))
		waitUntilJoinable(h)

		// The first retry times out too.
		ctx, disconnect := context.WithCancel(t.Context())
		firstRetry := caller.newRequest(blockingBody)
		firstRetry.Context = ctx
		response := second.DoAsync(firstRetry)
		waitUntilJoined(h)
		disconnect()
		response()
		waitUntilJoinable(h)

		response = second.DoAsync(caller.newRequest(blockingBody))
		waitUntilJoined(h)
		h.Upstream.Release()
		assertHasResult(t, response(), blockingBody)
		h.AssertRunCount(1)
		caller.assertSpent(gatewaytest.Price)
		gatewaytest.WaitUntil(t, "only the retry that collected is recorded", func() bool {
			return h.QueryCount(`SELECT count(*) FROM payments WHERE state = 'voided'`) <= 1
		})

		assertHasResult(t, h.Do(caller.newRequest(blockingBody)), blockingBody)
		h.AssertRunCount(2)
		caller.assertSpent(2 * gatewaytest.Price)
	})
}

func TestNewPaymentCollectsAStoredResultOnce(t *testing.T) {
	forEachPaymentMethod(t, func(t *testing.T, h *gatewaytest.Harness, caller stockCaller) {
		abandonCall(h, caller.newRequest(blockingBody))
		gatewaytest.AssertEqual(t, "charged calls", h.QueryCount(`SELECT count(*) FROM payments WHERE state = 'delivered' AND tool <> ''`), 0)
		assertHasResult(t, h.Do(caller.newRequest(helloBody)), helloBody)
		h.AssertRunCount(2)

		// Of three identical concurrent requests, one collects the result and two are charged.
		requests := []gatewaytest.Request{caller.newRequest(blockingBody), caller.newRequest(blockingBody), caller.newRequest(blockingBody)}
		for _, response := range doConcurrently(requests, h.Replica) {
			assertHasResult(t, response, blockingBody)
		}
		h.AssertRunCount(4)
		caller.assertSpent(4 * gatewaytest.Price)
	})
}

func TestUncollectedResultIsRefunded(t *testing.T) {
	forEachPaymentMethod(t, func(t *testing.T, h *gatewaytest.Harness, caller stockCaller) {
		abandonCall(h, caller.newRequest(blockingBody))
		caller.assertSpent(0)
		gatewaytest.AssertEqual(t, "refunded calls", h.QueryCount(`SELECT count(*) FROM payments WHERE state = 'refunded' AND cause = 'nobody collected the result'`), 1)

		assertHasResult(t, h.Do(caller.newRequest(blockingBody)), blockingBody)
		h.AssertRunCount(2)
		caller.assertSpent(gatewaytest.Price)
	}, withShortResumeWindow)
}

func TestUncollectedResultWithSideEffectsIsChargedAndStored(t *testing.T) {
	forEachPaymentMethod(t, func(t *testing.T, h *gatewaytest.Harness, caller stockCaller) {
		abandonCall(h, caller.newRequest(blockingBody))
		caller.assertSpent(gatewaytest.Price)
		time.Sleep(2 * h.Options.Settings.ResumeWindow)
		assertHasResult(t, h.Do(caller.newRequest(blockingBody)), blockingBody)
		h.AssertRunCount(1)
		caller.assertSpent(gatewaytest.Price)

		assertHasResult(t, h.Do(caller.newRequest(blockingBody)), blockingBody)
		h.AssertRunCount(2)
	}, withShortResumeWindow, withSideEffects)
}

func TestStoredResultOfAChargedCallExpires(t *testing.T) {
	h := startHarness(t, withSideEffects)
	wallet := h.NewWallet()
	abandonCall(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody))
	h.WaitUntilIdle()
	gatewaytest.RequireNoError(t, h.Payments.PruneResults(t.Context(), 0))
	assertHasResult(t, h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)), blockingBody)
	h.AssertRunCount(2)
}

func TestConcurrentIdenticalCallIsChargedSeparately(t *testing.T) {
	forEachPaymentMethod(t, func(t *testing.T, h *gatewaytest.Harness, caller stockCaller) {
		first := h.DoAsync(caller.newRequest(blockingBody))
		<-h.Upstream.Blocked
		waitUntilCount(h, "the running call is joinable", 1, `SELECT count(*) FROM payments WHERE collector_until > now()`)
		second := h.DoAsync(caller.newRequest(blockingBody))
		<-h.Upstream.Blocked
		h.Upstream.Release()
		assertHasResult(t, first(), blockingBody)
		assertHasResult(t, second(), blockingBody)
		caller.assertSpent(2 * gatewaytest.Price)
	})
}

func TestJoinedCallThatFailsIsReportedAndRefunded(t *testing.T) {
	const holdThenFail = `{"hold":true,"status":404}`
	h := startHarness(t)
	wallet := h.NewWallet()
	disconnectDuringRun(h, h.Replica, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, holdThenFail))
	waitUntilJoinable(h)
	response := h.DoAsync(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, holdThenFail))
	waitUntilJoined(h)
	h.Upstream.Release()
	h.WaitForStatus(response().AssertStatus(t, 500, "upstream_status", "404").PaymentID(), audit.Refunded)
	h.AssertRunCount(1)
	h.AssertSpent(wallet, 0)
}

func TestSignatureThatJoinedACallIsConsumed(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallets(1, gatewaytest.Price)[0]
	first := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	abandonCall(h, first)

	// The wallet is empty, which does not affect a payment that joins a call and is never settled.
	retry := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	gatewaytest.AssertEqual(t, "payment", h.Do(retry).AssertStatus(t, 200).PaymentID(), getOnlyPaymentID(h))
	h.Do(retry).AssertStatus(t, 402, "reason", "replay", "payment_status", "voided")
	retry.Body = helloBody
	h.Do(retry).AssertStatus(t, 402, "reason", "replay")
	h.Do(first).AssertStatus(t, 402, "reason", "replay", "payment_status", "delivered")
	h.AssertRunCount(1)
}

func TestOnlyThePayerJoins(t *testing.T) {
	h := startHarness(t)
	wallet, other := h.NewWallet(), h.NewWallet()
	owner := h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance)
	abandonCall(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody))
	id := getOnlyPaymentID(h)

	// The payer's authorization is public once a third party has submitted it.
	mined := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	submitDirectly(h, mined.Payment)
	h.Do(mined).AssertStatus(t, 402, "reason", "replay")
	for _, request := range []gatewaytest.Request{h.NewPaidRequest(other, gatewaytest.EchoToolPath, blockingBody), owner.NewPostRequest(gatewaytest.EchoToolPath, blockingBody)} {
		gatewaytest.AssertEqual(t, "the request joined the payer's call", h.Do(request).AssertStatus(t, 200).PaymentID() == id, false)
	}
	gatewaytest.AssertEqual(t, "payment", h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)).AssertStatus(t, 200).PaymentID(), id)
	h.ExpectDiscrepancies = true
}

func TestAnotherKeyOfTheAccountDoesNotJoin(t *testing.T) {
	h := startHarness(t)
	owner := h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance)
	abandonCall(h, owner.NewPostRequest(gatewaytest.EchoToolPath, blockingBody))
	h.Do(h.NewLimitedKey(owner, `{"name":"other","max_spend":"1"}`).NewPostRequest(gatewaytest.EchoToolPath, blockingBody)).AssertStatus(t, 200)
	h.AssertRunCount(2)
	h.Do(owner.NewPostRequest(gatewaytest.EchoToolPath, blockingBody)).AssertStatus(t, 200)
	h.AssertRunCount(2)
}

func TestRevokedKeyCollectsNothing(t *testing.T) {
	h := startHarness(t)
	owner := h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance)
	created := h.Do(owner.NewPostRequest("/v1/agents/keys", `{"name":"revoked"}`)).AssertStatus(t, 201)
	request := withIdempotencyKey(gatewaytest.Agent{APIKey: created.Field("api_key")}.NewPostRequest(gatewaytest.EchoToolPath, blockingBody), testIdempotencyKey)
	abandonCall(h, request)
	h.Do(gatewaytest.Request{Method: http.MethodDelete, Path: "/v1/agents/keys/" + created.Field("key_id"), APIKey: owner.APIKey}).AssertStatus(t, 200)
	h.Do(request).AssertStatus(t, 401)

	// A rejected request makes no debit, and gets its claim's result only if its API key is active.
	time.Sleep(gatewaytest.PollInterval)
	request.Path += "?refused"
	h.Do(request).AssertStatus(t, 401)
	assertHasResult(t, h.Do(withIdempotencyKey(owner.NewPostRequest(gatewaytest.EchoToolPath, blockingBody), testIdempotencyKey)), blockingBody)
}

func TestIdempotencyKeyOfAJoinedRequestReturnsTheSameResult(t *testing.T) {
	forEachPaymentMethod(t, func(t *testing.T, h *gatewaytest.Harness, caller stockCaller) {
		abandonCall(h, caller.newRequest(blockingBody))
		for range 2 {
			assertHasResult(t, h.Do(withIdempotencyKey(caller.newRequest(blockingBody), testIdempotencyKey)), blockingBody)
		}
		h.AssertRunCount(1)
		caller.assertSpent(gatewaytest.Price)
	})
}

func TestPendingSettlementHasAReceiptAndIsJoined(t *testing.T) {
	t.Parallel()
	for _, header := range []string{x402.HeaderReceipt, x402.HeaderReceiptV1} {
		t.Run(header, func(t *testing.T) {
			h := startHarness(t, withShortSettleTimeout)
			wallet := h.NewWallet()
			newRequest := func() gatewaytest.Request {
				request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
				if header == x402.HeaderReceiptV1 {
					request.Payment.AsV1()
				}
				return request
			}
			first, retry, last := newRequest(), newRequest(), newRequest()
			pauseMining(h)
			pending := doAsyncUntilBroadcast(h, first)().AssertStatus(t, 503, "reason", "settlement_pending")
			var receipt x402.Receipt
			gatewaytest.RequireNoError(t, x402.DecodeHeader(pending.Header.Get(header), &receipt))
			gatewaytest.AssertEqual(t, "receipt", receipt, x402.Receipt{
				ErrorReason: x402.SettlementPending, Transaction: pending.Field("transaction"), Network: receipt.Network, Payer: wallet.Address.Hex(),
			})
			h.Do(retry).AssertStatus(t, 503, "reason", "settlement_pending", "payment_id", pending.PaymentID())
			resumeMining(h)
			gatewaytest.AssertEqual(t, "payment", retryUntilFinal(h, last).AssertStatus(t, 200).PaymentID(), pending.PaymentID())
			h.AssertRunCount(1)
			h.WaitUntilIdle()
			h.AssertSpent(wallet, gatewaytest.Price)
		})
	}
}

func TestNewDepositJoinsAPendingOne(t *testing.T) {
	h := startHarness(t, withShortSettleTimeout)
	wallet, agent := h.NewWallet(), h.RegisterAgent()
	first, retry := h.NewDepositRequest(agent, wallet, gatewaytest.Price), h.NewDepositRequest(agent, wallet, gatewaytest.Price)
	pauseMining(h)
	pending := doAsyncUntilBroadcast(h, first)().AssertStatus(t, 503, "reason", "settlement_pending")
	h.Do(retry).AssertStatus(t, 503, "payment_id", pending.PaymentID())
	resumeMining(h)
	h.WaitUntilIdle()
	h.Do(retry).AssertStatus(t, 200, "payment_id", pending.PaymentID())
	h.AssertAccountBalance(agent, gatewaytest.Price)
	h.Do(h.NewDepositRequest(agent, wallet, gatewaytest.Price)).AssertStatus(t, 200)
	h.AssertSpent(wallet, 2*gatewaytest.Price)
}

func TestMinedSignatureRevealsNothingAboutAnIdempotencyKey(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.TrustedProxies = loopbackProxies })
	wallet := h.NewWallet()
	keyed := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	keyed.IdempotencyKey = testIdempotencyKey
	h.Do(keyed).AssertStatus(t, 200)
	keyedV1 := gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: helloBody, IdempotencyKey: testIdempotencyKey + "-v1", Payment: h.NewPayment(wallet, gatewaytest.EchoToolPath).AsV1()}
	h.Do(keyedV1).AssertStatus(t, 200)
	unrelated := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, `{"text":"other"}`)
	h.Do(unrelated).AssertStatus(t, 200)
	toUs, toAnother := h.NewPayment(wallet, gatewaytest.EchoToolPath), h.NewPayment(wallet, gatewaytest.EchoToolPath)
	toAnother.To = h.NewWallet().Address
	submitDirectly(h, toUs)
	submitDirectly(h, toAnother)

	// Every field of a payment except its memo is public on chain.
	for _, mined := range []*gatewaytest.Payment{keyed.Payment, keyedV1.Payment, unrelated.Payment, toUs, toAnother} {
		stolen := gatewaytest.Request{Path: gatewaytest.EchoToolPath, Payment: new(*mined).AsV1(), Header: map[string]string{"X-Forwarded-For": "192.0.2.7"}}
		for _, stolen.Body = range []string{helloBody, `{"text":"guess"}`} {
			stolen.IdempotencyKey = "a-key-that-nobody-has-used"
			expected := h.Do(stolen).AssertStatus(t, 402)
			for _, stolen.IdempotencyKey = range []string{keyed.IdempotencyKey, keyedV1.IdempotencyKey} {
				h.Do(stolen).AssertStatus(t, 402, "reason", expected.Field("reason"), "detail", expected.Field("detail"))
			}
		}
	}
	assertHasResult(t, h.Do(keyed), helloBody)
	assertHasResult(t, h.Do(keyedV1), helloBody)
	h.AssertRunCount(3)
	h.ExpectDiscrepancies = true
}

func TestIdempotencyKeyIsReusableAfterARefundWithoutARun(t *testing.T) {
	h := startHarness(t, withShortSettleTimeout, withShortResumeWindow)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	request.IdempotencyKey = testIdempotencyKey
	pauseMining(h)
	pending := doAsyncUntilBroadcast(h, request)().AssertStatus(t, 503, "reason", "settlement_pending")
	resumeMining(h)
	h.WaitForStatus(pending.PaymentID(), audit.Refunded)

	request.Payment = h.NewPayment(wallet, gatewaytest.EchoToolPath)
	assertHasResult(t, retryUntilFinal(h, request), helloBody)
	h.AssertRunCount(1)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestIdempotencyKeyIsReusableAfterAnUncollectedResultButNotAfterACrash(t *testing.T) {
	h := startHarness(t, withShortResumeWindow)
	agent := h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance)
	interrupted := withIdempotencyKey(agent.NewPostRequest(gatewaytest.EchoToolPath, `{"hold":true,"text":"interrupted"}`), testIdempotencyKey+"-interrupted")
	response := h.DoAsync(interrupted)
	<-h.Upstream.Blocked
	h.Restart()
	response()
	expireLeases(h)
	h.WaitUntilIdle()
	h.Do(interrupted).AssertStatus(t, 500, "payment_status", "refunded")
	h.AssertRunCount(1)

	uncollected := withIdempotencyKey(agent.NewPostRequest(gatewaytest.EchoToolPath, blockingBody), testIdempotencyKey)
	abandonCall(h, uncollected)
	h.WaitUntilIdle()
	assertHasResult(t, h.Do(uncollected), blockingBody)
	h.AssertRunCount(3)
	h.WaitUntilIdle()
	h.AssertAccountBalance(agent, gatewaytest.InitialBalance-gatewaytest.Price)
}

func TestRefundedResultIsNeverServed(t *testing.T) {
	h := startHarness(t, withShortResumeWindow)
	wallet := h.NewWallet()
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)
	request.IdempotencyKey = testIdempotencyKey
	abandonCall(h, request)
	id := getOnlyPaymentID(h)
	h.WaitForStatus(id, audit.Refunded)
	h.Do(request).AssertStatus(t, 500, "payment_status", "refunded", "upstream_message", "")
	h.DoWithSignIn(wallet, newResultRequest(id)).AssertStatus(t, 410, "payment_status", "refunded")
}

func newResultRequest(id string) gatewaytest.Request {
	return gatewaytest.Request{Method: http.MethodGet, Path: "/v1/payments/" + id + "/result"}
}

func TestPayerFetchesAStoredResultByPaymentID(t *testing.T) {
	h := startHarness(t)
	wallet := h.NewWallet()
	owner := h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance)
	limited := h.NewLimitedKey(owner, `{"name":"other","max_spend":"1"}`)
	abandonCall(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody))
	id := getOnlyPaymentID(h)

	h.Do(newResultRequest(id)).AssertStatus(t, 402)
	h.DoWithSignIn(h.NewWallet(), newResultRequest(id)).AssertStatus(t, 404)
	h.Do(owner.NewGetRequest(newResultRequest(id).Path)).AssertStatus(t, 404)
	h.Get("/v1/payments/"+id).AssertStatus(t, 200, "status", "settled")
	for range 2 {
		assertHasResult(t, h.DoWithSignIn(wallet, newResultRequest(id)), blockingBody)
		h.WaitForStatus(id, audit.Delivered)
	}

	keyed := owner.NewPostRequest(gatewaytest.EchoToolPath, helloBody)
	keyed.IdempotencyKey = testIdempotencyKey
	path := newResultRequest(h.Do(keyed).AssertStatus(t, 200).PaymentID()).Path
	assertHasResult(t, h.Do(owner.NewGetRequest(path)), helloBody)
	h.Do(limited.NewGetRequest(path)).AssertStatus(t, 404)
	h.Do(owner.NewGetRequest(newResultRequest(h.Do(owner.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).PaymentID()).Path)).AssertStatus(t, 410, "reason", "result_not_kept")
}

func TestQueryStringIsRejectedBeforePayment(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.GetToolDefinition("echo").Prepare = proxy.New(proxy.Upstream{URL: h.Upstream.URL, Query: []proxy.Parameter{{Argument: "city"}}})
	})
	wallet := h.NewWallet()
	agent := h.NewFundedAgent(h.NewWallet(), gatewaytest.Price)
	payment := h.NewPayment(wallet, gatewaytest.EchoToolPath+"?city=Paris")
	for _, request := range []gatewaytest.Request{{Path: gatewaytest.EchoToolPath + "?city=Paris"}, {Path: "/v1/tools/call?city=Paris", Body: `{"tool_name":"echo"}`}} {
		request.Payment = payment
		detail := h.Do(request).AssertStatus(t, 422).Field("detail")
		gatewaytest.AssertEqual(t, "the cause in "+detail, strings.Contains(detail, `["query","city"]`) && strings.Contains(detail, "JSON body"), true)
	}
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath+"?city=Paris", "")).AssertStatus(t, 400)
	h.AssertRunCount(0)
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: `{"city":"Paris"}`, Payment: payment}).AssertStatus(t, 200)
}

func TestDatabaseOutageDuringARunDeliversTheResultWithoutARefund(t *testing.T) {
	forEachPaymentMethod(t, func(t *testing.T, h *gatewaytest.Harness, caller stockCaller) {
		response := h.DoAsync(caller.newRequest(blockingBody))
		<-h.Upstream.Blocked
		waitUntilCount(h, "the running call is joinable", 1, `SELECT count(*) FROM payments WHERE collector_until > now()`)
		h.Database.Disconnect()
		h.Upstream.Release()
		assertHasResult(t, response(), blockingBody)
		// The outage outlasts both the lease and its margin.
		time.Sleep(20 * gatewaytest.PollInterval)
		expireLeases(h)
		h.Database.Reconnect()
		h.WaitUntilReady(true)
		caller.assertSpent(gatewaytest.Price)
	})
}

func TestCrashBeforeTheResponseOfACallWithSideEffectsPreservesItsResult(t *testing.T) {
	h := startHarness(t, withSideEffects)
	wallet, replica := h.NewWallet(), h.Replica
	ctx, disconnect := context.WithCancel(t.Context())
	replica.Database.BeforeReply(func() {
		var charged bool
		if h.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM payments WHERE state = 'delivered')`).Scan(&charged) == nil && charged {
			replica.Isolate()
			disconnect()
		}
	})
	request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	request.Context = ctx
	gatewaytest.AssertEqual(t, "status", h.Do(request).Status, 0)
	h.Restart()
	assertHasResult(t, h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)), helloBody)
	h.AssertRunCount(1)
	h.AssertSpent(wallet, gatewaytest.Price)
}

// dialAndSend writes request on a new connection, and leaves the response unread.
func dialAndSend(h *gatewaytest.Harness, request gatewaytest.Request) *net.TCPConn {
	t := h.T
	t.Helper()
	connection := gatewaytest.Must(net.Dial("tcp", strings.TrimPrefix(h.URL, "http://")))(t).(*net.TCPConn)
	t.Cleanup(func() { _ = connection.Close() })
	gatewaytest.RequireNoError(t, connection.SetDeadline(time.Now().Add(gatewaytest.WaitTimeout)))
	name, value := request.Payment.Header()
	gatewaytest.Must(fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: localhost\r\n%s: %s\r\nContent-Length: %d\r\n\r\n%s",
		request.Path, name, value, len(request.Body), request.Body))(t)
	return connection
}

func TestHalfClosedConnectionGetsNoUnchargedResult(t *testing.T) {
	h := startHarness(t, withShortResumeWindow)
	wallet := h.NewWallet()
	connection := dialAndSend(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody))
	<-h.Upstream.Blocked
	gatewaytest.RequireNoError(t, connection.CloseWrite())
	waitUntilJoinable(h)
	h.Upstream.Release()
	received := string(gatewaytest.Must(io.ReadAll(connection))(t))
	gatewaytest.AssertEqual(t, "a result in "+received, strings.Contains(received, "hold") || strings.Contains(received, "200 OK"), false)
	h.WaitUntilIdle()
	h.AssertSpent(wallet, 0)
}

func TestCallRefundedByAReplicaOfTheEarlierSchemaIsNotJoined(t *testing.T) {
	h := startHarness(t, withShortResumeWindow)
	wallet := h.NewWallet()
	abandonCall(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody))
	h.WaitForStatus(getOnlyPaymentID(h), audit.Refunded)
	h.ExecWithTableLock(`UPDATE payments SET collector_until = now() WHERE state = 'refunded'`)
	assertHasResult(t, h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, blockingBody)), blockingBody)
	h.AssertRunCount(2)
	h.AssertSpent(wallet, gatewaytest.Price)
}

func TestCallWithSideEffectsIsCollectedByOnlyOneIdempotencyKey(t *testing.T) {
	forEachPaymentMethod(t, func(t *testing.T, h *gatewaytest.Harness, caller stockCaller) {
		abandonCall(h, withIdempotencyKey(caller.newRequest(blockingBody), testIdempotencyKey+"-first"))
		for range 2 {
			assertHasResult(t, h.Do(withIdempotencyKey(caller.newRequest(blockingBody), testIdempotencyKey+"-second")), blockingBody)
		}
		h.AssertRunCount(1)
		assertHasResult(t, h.Do(withIdempotencyKey(caller.newRequest(blockingBody), testIdempotencyKey+"-first")), blockingBody)
		h.AssertRunCount(2)
		caller.assertSpent(2 * gatewaytest.Price)
	}, withSideEffects)
}

// withIdempotencyKey adds an idempotency key to an HTTP or MCP request.
func withIdempotencyKey(request gatewaytest.Request, idempotencyKey string) gatewaytest.Request {
	request.IdempotencyKey = idempotencyKey
	request.Body = strings.Replace(request.Body, `"_meta":{`, fmt.Sprintf(`"_meta":{"tollgate/idempotency-key":%q,`, idempotencyKey), 1)
	return request
}

// submitDirectly submits payment on chain as a third party.
func submitDirectly(h *gatewaytest.Harness, payment *gatewaytest.Payment) {
	h.T.Helper()
	gatewaytest.Must(h.Chain.SubmitTransfer(h.T.Context(), payment.SignedAuthorization()))(h.T)
}
