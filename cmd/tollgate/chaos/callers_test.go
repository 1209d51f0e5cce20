//go:build chaos

package chaos

import (
	"context"
	cryptorand "crypto/rand"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
)

// callerKind is a caller's behaviour. callerKinds lists those in the traffic.
type callerKind struct {
	name string
	// weight is its relative frequency in the traffic.
	weight int
	// keyed callers use one Idempotency-Key for the whole call.
	keyed bool
	// persistent callers retry until the response is final, so they must get every result that they are charged for.
	persistent bool
	// stock callers time out, and retry with a new payment and no idempotency key.
	stock bool
	run   func(context.Context, *call)
}

var (
	goClient           = callerKind{name: "Go client", weight: 35, keyed: true, persistent: true, run: useGoClient}
	stockV2            = callerKind{name: "stock v2", weight: 12, run: payOnce(x402.V2)}
	stockV2WithTimeout = callerKind{name: "stock v2 with a timeout", weight: 12, stock: true, run: payWithTimeout(x402.V2)}

	callerKinds = []callerKind{
		goClient,
		stockV2,
		{name: "stock v1", weight: 7, run: payOnce(x402.V1)},
		stockV2WithTimeout,
		{name: "stock v1 with a timeout", weight: 8, stock: true, run: payWithTimeout(x402.V1)},
		{name: "disconnects", weight: 6, run: disconnectWithoutRetry},
		{name: "disconnects and retries", weight: 4, run: disconnectAndRetry},
		{name: "sends duplicates to every replica", weight: 8, run: sendDuplicates},
		{name: "replays its payment", weight: 4, run: replayPayment},
		{name: "signs again under one key", weight: 8, keyed: true, run: signEachAttempt},
	}
)

const (
	// Calls start at a fixed rate, so that calls blocked on a suspended replica do not reduce the load.
	callInterval       = 10 * time.Millisecond
	maxConcurrentCalls = 1500
	// callTimeout exceeds the Go client's two minutes of retries.
	callTimeout = 3 * time.Minute
)

// startTraffic starts calls and agents until isDone returns true or ctx ends. The returned group waits for those in progress.
func (cl *cluster) startTraffic(ctx context.Context, seed uint64, isDone func() bool) *sync.WaitGroup {
	var weightedKinds []callerKind
	for _, kind := range callerKinds {
		weightedKinds = append(weightedKinds, slices.Repeat([]callerKind{kind}, kind.weight)...)
	}
	var callers sync.WaitGroup
	semaphore := make(chan struct{}, maxConcurrentCalls)
	for ticks := time.Tick(callInterval); ctx.Err() == nil && !isDone(); <-ticks {
		semaphore <- struct{}{}
		random := rand.New(rand.NewPCG(seed, uint64(len(cl.calls))))
		c := cl.newCall(weightedKinds[random.IntN(len(weightedKinds))], random)
		callers.Go(func() {
			defer func() { <-semaphore }()
			c.run()
		})
		// Agents are limited by the number of paid runs, so that a long outage does not exhaust their wallets.
		if len(cl.calls)%callsBetweenAgents == 1 && len(cl.agents) <= 3*cl.upstream.countPaidRuns()/callsBetweenAgents {
			if a := cl.newAgent(rand.New(rand.NewPCG(^seed, uint64(len(cl.agents))))); a != nil {
				callers.Go(a.run)
			}
		}
	}
	return &callers
}

func (c *call) run() {
	ctx, cancel := context.WithTimeout(c.cluster.t.Context(), callTimeout)
	defer cancel()
	c.kind.run(ctx, c)
}

func useGoClient(ctx context.Context, c *call) {
	payer := http.Client{Transport: &client.Transport{Signer: client.KeySigner(c.wallet.Key), MaxPrice: price, Base: c}}
	if response, err := payer.Do(c.newRequest(ctx)); err == nil {
		response.Body.Close()
	}
}

func payOnce(version x402.Version) func(context.Context, *call) {
	return func(ctx context.Context, c *call) {
		if payment := c.sign(ctx, version); payment != nil {
			c.pay(ctx, c.pickReplica(), payment, "")
		}
	}
}

func (c *call) pickVersion() x402.Version {
	return []x402.Version{x402.V1, x402.V2}[c.random.IntN(2)]
}

// payAndDisconnect disconnects at a random point, from before the claim to after the response.
func (c *call) payAndDisconnect(ctx context.Context, payment *gatewaytest.Payment, key string) exchange {
	ctx, cancel := context.WithTimeout(ctx, randomDuration(c.random, 0, blockTime))
	defer cancel()
	return c.pay(ctx, c.pickReplica(), payment, key)
}

func disconnectWithoutRetry(ctx context.Context, c *call) {
	if payment := c.sign(ctx, c.pickVersion()); payment != nil {
		c.payAndDisconnect(ctx, payment, "")
	}
}

// disconnectAndRetry retries at a random time: before, at or after the end of resume_window.
func disconnectAndRetry(ctx context.Context, c *call) {
	payment := c.sign(ctx, x402.V2)
	if payment == nil {
		return
	}
	response := c.payAndDisconnect(ctx, payment, "")
	for _, maxDelay := range []time.Duration{8 * time.Second, 2 * time.Second, 2 * time.Second} {
		if !response.isRetryable() || !sleep(ctx, randomDuration(c.random, 0, maxDelay)) {
			return
		}
		response = c.pay(ctx, c.pickReplica(), payment, "")
	}
}

func sendDuplicates(ctx context.Context, c *call) {
	payment := c.sign(ctx, c.pickVersion())
	if payment == nil {
		return
	}
	var duplicates sync.WaitGroup
	for _, r := range c.cluster.replicas {
		duplicates.Go(func() { c.pay(ctx, r, payment, "") })
	}
	duplicates.Wait()
}

// replayPayment sends one payment three times in sequence, so that it is replayed after its call was delivered, refunded or voided.
func replayPayment(ctx context.Context, c *call) {
	payment := c.sign(ctx, c.pickVersion())
	if payment == nil {
		return
	}
	for attempt := 0; attempt < 3 && sleep(ctx, time.Duration(attempt)*time.Second); attempt++ {
		c.pay(ctx, c.pickReplica(), payment, "")
	}
}

// signEachAttempt is a stock client in a retry loop: each attempt has a new payment and the same idempotency key.
func signEachAttempt(ctx context.Context, c *call) {
	key := cryptorand.Text()
	for attempt := 0; attempt < 3 && sleep(ctx, randomDuration(c.random, 0, 2*time.Second)); attempt++ {
		switch payment := c.sign(ctx, x402.V2); {
		case payment == nil:
		case attempt == 0 && c.random.IntN(2) == 0:
			c.payAndDisconnect(ctx, payment, key)
		default:
			c.pay(ctx, c.pickReplica(), payment, key)
		}
	}
}

func newNonce() (nonce usdc.Nonce) {
	_, _ = cryptorand.Read(nonce[:]) // never fails
	return nonce
}

func randomDuration(random *rand.Rand, minimum, maximum time.Duration) time.Duration {
	return minimum + time.Duration(random.Int64N(int64(maximum-minimum)))
}
