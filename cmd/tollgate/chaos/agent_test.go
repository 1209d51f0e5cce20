//go:build chaos

package chaos

import (
	"bytes"
	"context"
	cryptorand "crypto/rand"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
)

const (
	headerAPIKey = "X-Api-Key"
	// One agent starts for every callsBetweenAgents on-chain calls. Its prepaid calls are additional.
	callsBetweenAgents = 100
	callsPerAgent      = 30
	walletsPerAgent    = 2
	// smallDeposit is the default min_withdrawal, so that one withdrawal returns all of it.
	smallDeposit = usdc.Amount(100_000)
)

// agent is the owner of a prepaid account. Its wallets have no other use, so all their transfers on chain belong to it.
type agent struct {
	// control sends the requests that are neither calls nor deposits.
	control  *call
	deposits []deposit
	calls    []prepaidCall
	// budget is the limited key's max_spend. It covers fewer calls than the key makes.
	budget               usdc.Amount
	withdrawsAll         bool
	ownerKey, limitedKey string
	// acceptedWithdrawals is the sum of the withdrawals that got a 202.
	acceptedWithdrawals usdc.Amount
}

type deposit struct {
	*call
	amount usdc.Amount
}

type prepaidCall struct {
	*call
	limited, disconnects bool
}

// newAgent takes its wallets from depositors, and returns nil if none are left.
func (cl *cluster) newAgent(random *rand.Rand) *agent {
	wallets := cl.depositors[len(cl.agents)*walletsPerAgent:]
	if len(wallets) == 0 {
		return nil
	}
	newOperation := func(kind callerKind, wallet gatewaytest.Wallet) *call {
		c := cl.planCall(kind, rand.New(rand.NewPCG(random.Uint64(), 0)))
		c.Prepaid, c.wallet = true, wallet
		return c
	}
	a := &agent{control: newOperation(callerKind{}, wallets[0]), budget: price * usdc.Amount(2+random.IntN(4)), withdrawsAll: random.IntN(2) == 0}
	// Some agents exhaust their balance.
	for i, amount := range [walletsPerAgent]usdc.Amount{smallDeposit, price * usdc.Amount(10+random.IntN(30))} {
		a.deposits = append(a.deposits, deposit{newOperation(callerKind{name: "deposit"}, wallets[i]), amount})
	}
	for range callsPerAgent {
		kind := []callerKind{{name: "prepaid"}, {name: "prepaid with a key", keyed: true}, {name: "prepaid with a timeout", stock: true}}[random.IntN(3)]
		a.calls = append(a.calls, prepaidCall{newOperation(kind, wallets[0]), random.IntN(3) == 0, random.IntN(8) == 0})
	}
	cl.agents = append(cl.agents, a)
	return a
}

// run registers, deposits, calls and withdraws. The withdrawals are concurrent with the calls.
func (a *agent) run() {
	ctx, cancel := context.WithTimeout(a.control.cluster.t.Context(), callTimeout)
	defer cancel()
	if !a.register(ctx) {
		return
	}
	var operations sync.WaitGroup
	for _, d := range a.deposits {
		operations.Go(func() { a.sendDeposit(ctx, d) })
	}
	operations.Wait()
	// A deposit that got 202 is credited later.
	for attempt := 0; attempt < 10 && a.getBalance(ctx) == 0; attempt++ {
		sleep(ctx, 500*time.Millisecond)
	}

	for i, c := range a.calls {
		operations.Go(func() {
			sleep(ctx, time.Duration(i)*50*time.Millisecond)
			a.sendCall(ctx, c)
		})
	}
	// The second withdrawal exceeds the wallet's deposit.
	for range 2 {
		sleep(ctx, 500*time.Millisecond)
		a.withdraw(ctx, smallDeposit, a.deposits[0].wallet.Address.Hex())
	}
	if a.withdrawsAll && sleep(ctx, time.Second) {
		a.withdraw(ctx, a.getBalance(ctx), "")
	}
	operations.Wait()
}

func (a *agent) newRequest(ctx context.Context, method, path string, body any) *http.Request {
	t := a.control.cluster.t
	var text []byte
	if body != nil {
		text = gatewaytest.Must(json.Marshal(body))(t)
	}
	request := gatewaytest.Must(http.NewRequestWithContext(ctx, method, "http://127.0.0.1"+path, bytes.NewReader(text)))(t)
	request.Header.Set("Content-Type", "application/json")
	if a.ownerKey != "" {
		request.Header.Set(headerAPIKey, a.ownerKey)
	}
	return request
}

// doWithRetry retries a request through outages, and decodes a successful response into result.
func (a *agent) doWithRetry(ctx context.Context, method, path string, body, result any) (response exchange) {
	for {
		_, response, _ = a.control.sendTo(a.control.pickReplica(), a.newRequest(ctx, method, path, body)) //nolint:bodyclose // sendTo has closed it
		if !response.isRetryable() || !sleep(ctx, 500*time.Millisecond) {
			break
		}
	}
	if response.succeeded() {
		if err := json.Unmarshal([]byte(response.text), result); err != nil {
			a.control.cluster.t.Errorf("%s %s: %v", method, path, err)
		}
	}
	return response
}

// mustDo is doWithRetry for a request that must succeed.
func (a *agent) mustDo(ctx context.Context, method, path string, body, result any) bool {
	response := a.doWithRetry(ctx, method, path, body, result)
	if !response.succeeded() {
		a.control.cluster.t.Errorf("%s %s: %d %.200s", method, path, response.status, response.text)
	}
	return response.succeeded()
}

func (a *agent) register(ctx context.Context) bool {
	var issued struct {
		Key string `json:"api_key"`
	}
	if !a.mustDo(ctx, http.MethodPost, "/v1/agents/register", map[string]string{"agent_name": "chaos"}, &issued) {
		return false
	}
	a.ownerKey = issued.Key
	ok := a.mustDo(ctx, http.MethodPost, "/v1/agents/keys", map[string]usdc.Amount{"max_spend": a.budget}, &issued)
	a.limitedKey = issued.Key
	return ok
}

// sendDeposit makes up to three attempts, since a deposit can be rejected or never signed during an outage.
func (a *agent) sendDeposit(ctx context.Context, d deposit) {
	payer := http.Client{Transport: &client.Transport{Signer: client.KeySigner(d.wallet.Key), MaxPrice: d.amount, Base: d.call}}
	for range 3 {
		response, err := payer.Do(a.newRequest(ctx, http.MethodPost, "/v1/billing/deposit", map[string]usdc.Amount{"amount": d.amount}))
		if err == nil {
			if response.Body.Close(); response.StatusCode < http.StatusMultipleChoices {
				return
			}
		}
		sleep(ctx, 500*time.Millisecond)
	}
}

// sendCall sends a call without an Idempotency-Key once, unless its caller is a stock client. With a key, it retries until the
// response is final, and then repeats the call once more.
func (a *agent) sendCall(ctx context.Context, c prepaidCall) {
	key := cryptorand.Text()
	newRequest := func(ctx context.Context) *http.Request {
		request := c.newRequest(ctx)
		if request.Header.Set(headerAPIKey, a.ownerKey); c.limited {
			request.Header.Set(headerAPIKey, a.limitedKey)
		}
		if c.kind.keyed {
			request.Header.Set(x402.HeaderIdempotencyKey, key)
		}
		return request
	}
	if c.kind.stock {
		c.retryAsStockClient(ctx, c.Takes, func(timeout time.Duration) exchange { return c.sendThroughProxy(newRequest(ctx), timeout) })
		return
	}
	send := func(ctx context.Context) exchange {
		_, response, _ := c.sendTo(c.pickReplica(), newRequest(ctx)) //nolint:bodyclose // sendTo has closed it
		return response
	}
	timeout := callTimeout
	if c.disconnects {
		timeout = randomDuration(c.random, 0, 200*time.Millisecond)
	}
	first, disconnect := context.WithTimeout(ctx, timeout)
	defer disconnect()
	if response := send(first); c.kind.keyed {
		for response.isRetryable() && sleep(ctx, randomDuration(c.random, 0, time.Second)) {
			response = send(ctx)
		}
		send(ctx)
	}
}

// withdraw tolerates a 400, since concurrent calls spend the balance. wallet may be empty.
func (a *agent) withdraw(ctx context.Context, amount usdc.Amount, wallet string) {
	if amount == 0 {
		return
	}
	body := struct {
		Amount usdc.Amount `json:"amount"`
		Wallet string      `json:"wallet,omitempty"`
	}{amount, wallet}
	var accepted struct{ Amount usdc.Amount }
	if response := a.doWithRetry(ctx, http.MethodPost, "/v1/billing/withdraw", body, &accepted); !response.succeeded() && response.status != http.StatusBadRequest {
		a.control.cluster.t.Errorf("a withdrawal of %s USDC: %d %.200s", amount, response.status, response.text)
	}
	a.acceptedWithdrawals += accepted.Amount
}

func (a *agent) getBalance(ctx context.Context) usdc.Amount {
	var response struct{ Balance usdc.Amount }
	a.mustDo(ctx, http.MethodGet, "/v1/billing/balance", nil, &response)
	return response.Balance
}
