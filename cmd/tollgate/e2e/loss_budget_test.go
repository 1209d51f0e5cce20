package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/redis/go-redis/v9"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools"
)

const notFoundBody = `{"status":404}`

// withLongSettleTimeout keeps a slow machine from timing out queued payments.
func withLongSettleTimeout(h *gatewaytest.Harness) {
	h.Options.Settings.SettleTimeout = 5 * time.Minute
}

// sumRelayGas returns the gas of all the relay's transactions, once every refund is mined.
func sumRelayGas(h *gatewaytest.Harness) (gas uint64) {
	h.T.Helper()
	h.WaitUntilIdle()
	for _, receipt := range h.ListRelayReceipts() {
		gas += receipt.GasUsed
	}
	return gas
}

// assertWalletGasBound expects under 3 million gas for the first minute since startedAt, and 0.3 million for each later one.
func assertWalletGasBound(h *gatewaytest.Harness, startedAt time.Time) {
	h.T.Helper()
	gas := sumRelayGas(h)
	limit := 3_000_000 + 300_000*uint64(time.Since(startedAt)/time.Minute)
	h.T.Logf("the wallet cost %d gas", gas)
	if gas == 0 || gas >= limit {
		h.T.Errorf("the wallet cost %d gas, expected more than 0 and less than %d", gas, limit)
	}
}

func assertLossLimit(t testing.TB, response gatewaytest.Response, expectedDetail string) {
	t.Helper()
	response.AssertStatus(t, 429)
	if !strings.Contains(response.Field("detail"), expectedDetail) || response.Header.Get("Retry-After") == "" {
		t.Fatalf("response %+v, expected Retry-After and a detail with %q", response, expectedDetail)
	}
}

// signCalls returns callCount paid calls by wallet to the echo tool. Each has its own body, so that none joins another.
func signCalls(h *gatewaytest.Harness, wallet gatewaytest.Wallet, callCount int, fields string) []gatewaytest.Request {
	requests := make([]gatewaytest.Request, callCount)
	for i := range requests {
		requests[i] = h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, fmt.Sprintf(`{"text":"%d",%s}`, i, fields))
	}
	return requests
}

// releaseAfterQueueing runs release once all but twelve of the requests wait for the loss budget, and returns the responses.
func releaseAfterQueueing(h *gatewaytest.Harness, requests []gatewaytest.Request, release func()) (responses []gatewaytest.Response) {
	h.T.Helper()
	var pending []func() gatewaytest.Response
	for _, request := range requests {
		pending = append(pending, h.DoAsync(request))
	}
	gatewaytest.WaitUntil(h.T, "twelve payments are sent, and the others are queued", func() bool {
		return h.QueryCount(`SELECT count(*) FROM payments WHERE sends > 0`) == 12 && scrapeMetrics(h)["tollgate_loss_budget_queue_size"] == float64(len(requests)-12)
	})
	release()
	for _, getResponse := range pending {
		responses = append(responses, getResponse())
	}
	return responses
}

func TestWalletThatOnlyFailsCostsBoundedGas(t *testing.T) {
	t.Parallel()
	for _, status := range []int{404, 500} {
		t.Run(fmt.Sprint("concurrent calls on two replicas that get ", status), func(t *testing.T) {
			h := startHarness(t, withLongSettleTimeout)
			second, wallet, startedAt := h.StartReplica(), h.NewWallets(1, 10*gatewaytest.InitialBalance)[0], time.Now()
			for range 2 {
				responses := doConcurrently(signCalls(h, wallet, 150, fmt.Sprint(`"status":`, status)), h.Replica, second)
				gatewaytest.AssertEqual(t, "failed and rejected calls", countStatus(responses, 500)+countStatus(responses, 429), len(responses))
			}
			assertWalletGasBound(h, startedAt)
			gatewaytest.AssertEqual(t, "balance", h.GetBalance(wallet.Address), 10*gatewaytest.InitialBalance)
		})
	}
	t.Run("calls that settle and are refunded alone, on two tools", func(t *testing.T) {
		h := startHarness(t)
		replicas, wallet, startedAt := []*gatewaytest.Replica{h.Replica, h.StartReplica()}, h.NewWallet(), time.Now()
		for i := range 40 {
			replicas[i%2].Do(h.NewPaidRequest(wallet, []string{gatewaytest.EchoToolPath, gatewaytest.ExpensiveToolPath}[i/20], notFoundBody))
			h.WaitUntilIdle()
		}
		assertWalletGasBound(h, startedAt)
	})
	t.Run("authorizations that expire before their block", func(t *testing.T) {
		h := startHarness(t, withMetrics, withLongSettleTimeout)
		wallet, startedAt := h.NewWallet(), time.Now()
		requests := signCalls(h, wallet, 100, `"status":200`)
		pauseMining(h)
		responses := releaseAfterQueueing(h, requests, func() {
			h.WaitForPendingTransactions(uint(h.QueryCount(`SELECT count(DISTINCT slot_id) FROM payments WHERE slot_id <> 0`)))
			gatewaytest.RequireNoError(t, h.Chain.AdvanceTime(2*time.Hour))
			resumeMining(h)
		})
		gatewaytest.AssertEqual(t, "delivered calls", countStatus(responses, 200), 0)
		if rejectedCount := countStatus(responses, 429); rejectedCount == 0 {
			t.Error("no call was rejected with 429")
		}
		assertWalletGasBound(h, startedAt)
	})
	t.Run("callers that disconnect", func(t *testing.T) {
		h := startHarness(t, withMetrics, withLongSettleTimeout, func(h *gatewaytest.Harness) { h.Options.Settings.ResumeWindow = time.Second })
		wallet, startedAt := h.NewWallet(), time.Now()
		ctx, disconnect := context.WithCancel(t.Context())
		defer disconnect()
		requests := signCalls(h, wallet, 100, `"status":200`)
		for i := range requests {
			requests[i].Context = ctx
		}
		pauseMining(h)
		releaseAfterQueueing(h, requests, disconnect)
		gatewaytest.WaitUntil(t, "the gateway has detected the disconnects", func() bool {
			samples := scrapeMetrics(h)
			return samples[`tollgate_loss_budget_used_gas{state="in_flight"}`] == 0 && samples["tollgate_loss_budget_queue_size"] == 0
		})
		resumeMining(h)
		h.WaitUntilIdle()
		if count := failUntilLimited(h, "this wallet on this tool", func() gatewaytest.Request { return h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, notFoundBody) }); count > int(time.Since(startedAt)/time.Minute) {
			t.Errorf("%d more failures were admitted, expected only one for each minute", count)
		}
		assertWalletGasBound(h, startedAt)
		h.AssertSpent(wallet, 0)
	})
}

func TestCallerThatTimesOutAndCollectsIsNotLimited(t *testing.T) {
	// At this price a call earns no margin, so only the reversal of each loss keeps the wallet within its budget.
	h := startHarness(t, func(h *gatewaytest.Harness) { h.GetToolDefinition("echo").Price = 1 })
	second, wallet := h.StartReplica(), h.NewWallet()
	const callCount = 16
	for i := range callCount {
		ctx, disconnect := context.WithCancel(t.Context())
		request := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, fmt.Sprintf(`{"text":"%d"}`, i))
		request.Context = ctx
		pauseMining(h)
		getResponse := h.DoAsync(request)
		waitUntilBroadcast(h, 1)
		disconnect()
		getResponse()
		gatewaytest.WaitUntil(t, "the call can be joined", func() bool {
			return h.QueryCount(`SELECT count(*) FROM payments WHERE state = 'authorized' AND collector_until <= now()`) == 1
		})
		resumeMining(h)
		second.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, request.Body)).AssertStatus(t, 200)
	}
	h.AssertRunCount(callCount)
	h.AssertSpent(wallet, callCount)
}

func TestUnspentDepositsCostBoundedGas(t *testing.T) {
	h := startHarness(t, withLongSettleTimeout)
	agent, wallet, startedAt := h.RegisterAgent(), h.NewWallets(1, 2*gatewaytest.InitialBalance)[0], time.Now()
	deposits := make([]gatewaytest.Request, 200)
	for i := range deposits {
		deposits[i] = h.NewDepositRequest(agent, wallet, gatewaytest.Price)
	}
	responses := doConcurrently(deposits, h.Replica, h.StartReplica())
	creditedCount := countStatus(responses, 200)
	gatewaytest.AssertEqual(t, "rejected deposits", countStatus(responses, 429), len(deposits)-creditedCount)
	h.Do(agent.NewPostRequest(withdrawPath, formatAmountBody(usdc.Amount(creditedCount)*gatewaytest.Price))).AssertStatus(t, 202)
	assertWalletGasBound(h, startedAt)
	gatewaytest.AssertEqual(t, "balance", h.GetBalance(wallet.Address), 2*gatewaytest.InitialBalance)
}

func TestRepeatedWithdrawalsCostBoundedGas(t *testing.T) {
	h := startHarness(t)
	wallet, startedAt := h.NewWallets(1, 6*gatewaytest.InitialBalance)[0], time.Now()
	var agents []gatewaytest.Agent
	for range 6 {
		agents = append(agents, h.NewFundedAgent(wallet, gatewaytest.InitialBalance))
	}
	for i := range 10 * len(agents) {
		if response := h.Do(agents[i%len(agents)].NewPostRequest(withdrawPath, formatAmountBody(gatewaytest.InitialBalance/10))); response.Status != 202 {
			assertLossLimit(t, response, "withdrawals")
		}
		h.WaitUntilIdle()
	}
	assertWalletGasBound(h, startedAt)
}

func TestDepositsThatAreSpentAreNotLimited(t *testing.T) {
	h := startHarness(t, withMetrics)
	second, agent, wallet := h.StartReplica(), h.RegisterAgent(), h.NewWallet()
	for range 3 {
		for range 10 {
			h.Do(h.NewDepositRequest(agent, wallet, gatewaytest.Price)).AssertStatus(t, 200)
			second.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
		}
		gatewaytest.WaitUntil(t, "the calls have repaid the deposits", func() bool { return scrapeMetrics(h)[`tollgate_loss_budget_used_gas{state="lost"}`] == 0 })
	}
}

func TestNewWalletsStayWithinTheDeploymentLossBudget(t *testing.T) {
	const limit = 10_000_000
	h := startHarness(t, withMetrics, withLongSettleTimeout, func(h *gatewaytest.Harness) { h.Options.Settings.MaxUnrecoveredGas = limit })
	established := h.NewWallet()
	h.Do(h.NewPaidRequest(established, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	gasBefore, startedAt := sumRelayGas(h), time.Now()

	// With a new replica and an empty Redis, only the ledger shows that the payer is established.
	h.Crash()
	client := redis.NewClient(gatewaytest.Must(redis.ParseURL(h.Redis.URL()))(t))
	gatewaytest.RequireNoError(t, client.FlushAll(t.Context()).Err())
	gatewaytest.RequireNoError(t, client.Close())
	h.Replica = h.StartReplica()
	second := h.StartReplica()

	var responses []gatewaytest.Response
	for wallets := range slices.Chunk(h.NewWallets(1000, gatewaytest.Price), 250) {
		responses = append(responses, doConcurrently(newPaidRequests(h, wallets, notFoundBody), h.Replica, second)...)
	}
	// Once the budget is spent, calls run before they settle, so their failures cost no gas.
	gatewaytest.AssertEqual(t, "failed calls", countStatus(responses, 500), 1000)
	gas := sumRelayGas(h) - gasBefore
	t.Logf("%d refunded and %d voided calls cost %d gas",
		h.QueryCount(`SELECT count(*) FROM payments WHERE state = 'refunded'`), h.QueryCount(`SELECT count(*) FROM payments WHERE state = 'voided'`), gas)
	if allowed := uint64(limit * (1 + time.Since(startedAt).Hours())); gas > allowed {
		t.Errorf("the new wallets cost %d gas, expected at most %d", gas, allowed)
	}
	samples := scrapeMetrics(h)
	gatewaytest.AssertEqual(t, "limit metric", samples["tollgate_loss_budget_limit_gas"], limit)
	if samples[`tollgate_loss_budget_used_gas{state="lost"}`] < limit/2 {
		t.Errorf("the metrics do not show the used budget: %v", samples)
	}

	gatewaytest.AssertEqual(t, "the established payer's delivered calls", countStatus(doConcurrently(signCalls(h, established, 30, `"status":200`), h.Replica, second), 200), 30)
}

func TestSpentLossBudgetFallsBackUntilTooManyRunsFailToSettle(t *testing.T) {
	// The deployment's budget is five payments, and the fallback's is two and a half.
	h := startHarness(t, withMetrics, func(h *gatewaytest.Harness) {
		h.Options.Settings.MaxUnrecoveredGas = 1_000_000
		h.GetToolDefinition("expensive").SideEffects = true
	})
	second := h.StartReplica()
	for _, wallet := range h.NewWallets(5, gatewaytest.Price) {
		h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, notFoundBody)).AssertStatus(t, 500)
	}
	h.WaitUntilIdle()
	second.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, notFoundBody)).AssertStatus(t, 500, "payment_status", "voided")
	second.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	// A tool with side effects has no fallback.
	assertLossLimit(t, h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.ExpensiveToolPath, helloBody)), "max_unrecovered_gas")
	assertMetrics(h, map[string]float64{`loss_budget_refusals_total{scope="deployment"}`: 1})

	for _, wallet := range h.NewWallets(2, gatewaytest.Price) {
		h.Upstream.OnRun(func() { gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), wallet.Address, true)) })
		second.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 402)
	}
	h.Upstream.OnRun(nil)
	assertLossLimit(t, h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)), "max_unrecovered_gas")
	gatewaytest.AssertEqual(t, "rejections by the fallback", scrapeMetrics(h)[`tollgate_loss_budget_refusals_total{scope="fallback"}`], 1)
}

func TestManyLegitimateNewWalletsAllSucceed(t *testing.T) {
	h := startHarness(t, withLongSettleTimeout)
	second := h.StartReplica()
	gatewaytest.AssertEqual(t, "delivered calls", countStatus(doConcurrently(newPaidRequests(h, h.NewWallets(256, gatewaytest.Price), helloBody), h.Replica, second), 200), 256)
}

func TestLegitimateNewWalletCompletesTwoHundredConcurrentCalls(t *testing.T) {
	h := startHarness(t, withLongSettleTimeout, func(h *gatewaytest.Harness) { h.GetToolDefinition("echo").Price = 1000 })
	second, requests := h.StartReplica(), signCalls(h, h.NewWallet(), 200, `"status":200`)
	h.Upstream.OnRun(func() { time.Sleep(time.Second) })
	h.Chain.SetMiningMode(devchain.Every(2 * time.Second))
	gatewaytest.AssertEqual(t, "delivered calls", countStatus(doConcurrently(requests, h.Replica, second), 200), 200)
	t.Logf("the calls took %d blocks", h.QueryCount(`SELECT max(block_number) - min(block_number) + 1 FROM payments`))
}

// failUntilLimited sends failing requests until one is rejected, and returns the number of failures before it.
func failUntilLimited(h *gatewaytest.Harness, expectedDetail string, makeRequest func() gatewaytest.Request) (failureCount int) {
	h.T.Helper()
	for ; failureCount < 1000; failureCount++ {
		if response := h.Do(makeRequest()); response.Status != 500 {
			assertLossLimit(h.T, response, expectedDetail)
			return failureCount
		}
	}
	h.T.Fatalf("%d failing calls were not limited", failureCount)
	return failureCount
}

func TestFailingCallerIsLimitedOnlyOnThatTool(t *testing.T) {
	t.Parallel()
	for name, body := range map[string]string{"404": notFoundBody, "500": failingBody} {
		t.Run("a wallet that gets "+name, func(t *testing.T) {
			h := startHarness(t)
			wallet := h.NewWallet()
			if count := failUntilLimited(h, "this wallet on this tool", func() gatewaytest.Request { return h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, body) }); count < 12 {
				t.Errorf("the wallet was limited after %d failures, expected 12", count)
			}
			h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
			for range 3 {
				h.Do(h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
			}
		})
	}
	t.Run("a contract wallet", func(t *testing.T) {
		h := startHarness(t)
		wallet := gatewaytest.Must(h.Chain.NewDeployedWallet(t.Context()))(t)
		gatewaytest.RequireNoError(t, h.Chain.Fund(t.Context(), gatewaytest.InitialBalance, wallet.Address))
		// Its failures count by their own gas limits. At the maximum for a contract wallet, only two would fit the budget.
		if count := failUntilLimited(h, "this wallet on this tool", func() gatewaytest.Request { return h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, notFoundBody) }); count < 4 {
			t.Errorf("the wallet was limited after %d failures, expected at least 4", count)
		}
		h.Do(h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	})
	t.Run("an account", func(t *testing.T) {
		h := startHarness(t)
		agent := h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance)
		failUntilLimited(h, "this account on this tool", func() gatewaytest.Request { return agent.NewPostRequest(gatewaytest.EchoToolPath, failingBody) })
		h.Do(agent.NewPostRequest(gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
		h.Do(h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
		h.AssertAccountBalance(agent, gatewaytest.InitialBalance-gatewaytest.ExpensiveToolPrice)
	})
}

func TestDisposableWalletsCannotOpenTheBreakerOfAWorkingTool(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.GetToolDefinition("echo").BreakerOpenDuration = time.Hour })
	legitimate := h.NewWallet()
	for _, wallet := range h.NewWallets(8, gatewaytest.InitialBalance) {
		h.Do(h.NewPaidRequest(legitimate, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
		gatewaytest.AssertEqual(t, "failed calls", countStatus(doConcurrently(signCalls(h, wallet, 10, `"status":500`), h.Replica), 500), 10)
	}
	h.Do(h.NewPaidRequest(legitimate, gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
}

func TestBreakerOpensWhenAToolFailsForSeveralCallers(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.GetToolDefinition("echo").BreakerOpenDuration = time.Hour })
	wallets := h.NewWallets(5, gatewaytest.InitialBalance)
	early := h.NewPaidRequest(wallets[0], gatewaytest.EchoToolPath, helloBody)
	for i, status := range []string{"500", "502", "503", "401", "429", "500", "500", "500", "500", "500"} {
		h.Do(h.NewPaidRequest(wallets[i%5], gatewaytest.EchoToolPath, `{"status":`+status+`}`)).AssertStatus(t, 500)
	}
	h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).AssertStatus(t, 503)
	h.Do(early).AssertStatus(t, 503)
	h.Do(h.NewPaidRequest(wallets[0], gatewaytest.ExpensiveToolPath, helloBody)).AssertStatus(t, 200)
	h.WaitUntilIdle()
	h.AssertSpent(wallets[0], gatewaytest.ExpensiveToolPrice)
}

func TestPaymentIsNotOfferedBelowItsGasCost(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.Options.Settings.Network.IsTestnet = false
		h.GetToolDefinition("echo").Price, h.GetToolDefinition("expensive").Price = 1000, 600_000
	})
	setTip := func(wei uint64, expectedStatus int) {
		h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
			if call.Method == "eth_maxPriorityFeePerGas" {
				call.Reply(hexutil.Uint64(wei))
			}
		})
		gatewaytest.WaitUntil(t, "the gateway has read the gas price", func() bool {
			h.Chain.Commit()
			return h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).Status == expectedStatus
		})
	}
	// At $5,000 per ETH, 0.001 USDC covers a batched payment up to 0.0043 gwei.
	setTip(2_000_000, 402)
	wallet := h.NewWallet()
	agent, early := h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance), h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)

	setTip(1_900_000_000, 503)
	if detail := h.Do(early).AssertStatus(t, 503).Field("detail"); !strings.Contains(detail, "max_gas_cost_ratio") {
		t.Errorf("detail %q does not name the limit", detail)
	}
	h.Do(gatewaytest.Request{Path: "/v1/billing/deposit", Body: `{"amount":"0.01"}`, APIKey: agent.APIKey}).AssertStatus(t, 503)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.ExpensiveToolPath, notFoundBody)).AssertStatus(t, 500)
	h.WaitUntilIdle()
	h.AssertSpent(wallet, 0)
}

func TestSellersToolIsNotOfferedBelowItsGasCost(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) {
		h.Options.Settings.Network.IsTestnet = false
		h.GetToolDefinition("expensive").Price = gatewaytest.Price
		h.GetToolDefinition("echo").Seller = &tools.Seller{Address: common.Address{1}, Share: decimal.RequireFromString("0.85")}
	})
	// At 0.02 gwei a batched payment costs 0.0047 USDC, which is between the operator's 0.0015 and the price.
	h.NodeProxy.Intercept(func(call *gatewaytest.RPC) {
		if call.Method == "eth_maxPriorityFeePerGas" {
			call.Reply(hexutil.Uint64(20_000_000))
		}
	})
	gatewaytest.WaitUntil(t, "only the tool with no seller is offered", func() bool {
		h.Chain.Commit()
		return h.Do(gatewaytest.Request{Path: gatewaytest.ExpensiveToolPath}).Status == 402 && h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).Status == 503
	})
	if detail := h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).AssertStatus(t, 503).Field("detail"); !strings.Contains(detail, "max_gas_cost_ratio") {
		t.Errorf("detail %q does not name the limit", detail)
	}
	h.Do(h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance).NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
}
