//go:build chaos

package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

var paymentFlows = []tools.PaymentFlow{tools.FlowUpfront, tools.FlowAuthorization}

// call is one logical tool call, with all its requests and payments. As an http.RoundTripper it acts as the load balancer, and
// records the caller's signatures and responses.
type call struct {
	arguments
	cluster *cluster
	kind    callerKind
	flow    tools.PaymentFlow
	wallet  gatewaytest.Wallet

	mu        sync.Mutex
	random    *rand.Rand
	nonces    []usdc.Nonce
	exchanges []exchange
	// proxied counts the requests that sendThroughProxy still reads.
	proxied sync.WaitGroup
}

// exchange is a request that carried a payment or an API key, with its response. status is zero if there was no response.
type exchange struct {
	replica         *replica
	sentAt, endedAt time.Time
	// disconnectedAt is when a caller behind sendThroughProxy timed out, or zero.
	disconnectedAt time.Time
	// unobserved is true if the caller closed the connection, so that the replica's response is unknown.
	unobserved bool
	nonce      usdc.Nonce
	status     int
	paymentID  string
	text       string
	body       struct {
		arguments
		Reason x402.Reason `json:"reason"`
		State  audit.State `json:"payment_status"`
	}
}

func (e exchange) isResult() bool { return e.status == http.StatusOK }

func (e exchange) succeeded() bool { return e.status/100 == 2 }

func (e exchange) promisesRefund() bool {
	return e.status == http.StatusInternalServerError && (e.body.State == audit.RefundPending || e.body.State == audit.Refunded)
}

func (e exchange) reportsVoided() bool {
	return e.status == http.StatusInternalServerError && e.body.State == audit.Voided
}

// isRetryable is also true if the response was lost.
func (e exchange) isRetryable() bool {
	return slices.Contains([]int{0, http.StatusTooManyRequests, http.StatusServiceUnavailable}, e.status) ||
		e.status == http.StatusConflict && e.body.Reason == x402.PaymentInProgress
}

func (cl *cluster) newCall(kind callerKind, random *rand.Rand) *call {
	c := cl.planCall(kind, random)
	cl.calls = append(cl.calls, c)
	return c
}

func (cl *cluster) planCall(kind callerKind, random *rand.Rand) *call {
	cl.lastID++
	c := &call{
		arguments: arguments{ID: cl.lastID, Fails: random.IntN(10) == 0, Takes: randomDuration(random, 0, 200*time.Millisecond)},
		cluster:   cl, kind: kind, wallet: cl.wallets[random.IntN(len(cl.wallets))], random: random,
		flow: paymentFlows[random.IntN(len(paymentFlows))],
	}
	if kind.stock {
		c.Takes = randomDuration(random, minStockRunTime, 600*time.Millisecond)
	}
	return c
}

func (c *call) pickReplica() *replica {
	choices := slices.DeleteFunc(slices.Clone(c.cluster.replicas), func(r *replica) bool { return !r.healthy.Load() })
	if len(choices) == 0 {
		choices = c.cluster.replicas
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return choices[c.random.IntN(len(choices))]
}

func (c *call) RoundTrip(request *http.Request) (*http.Response, error) {
	response, _, err := c.sendTo(c.pickReplica(), request)
	return response, err
}

func (c *call) sendTo(r *replica, request *http.Request) (*http.Response, exchange, error) {
	return c.sendVia(c.cluster.transport, r, request)
}

func (c *call) sendVia(transport http.RoundTripper, r *replica, request *http.Request) (response *http.Response, e exchange, err error) {
	e.replica, e.sentAt = r, time.Now()
	request = request.Clone(request.Context())
	request.URL.Host = strings.TrimPrefix(r.URL, "http://")
	var body []byte
	if response, err = transport.RoundTrip(request); err == nil {
		body, err = io.ReadAll(response.Body)
		response.Body.Close()
	}
	if e.endedAt = time.Now(); err != nil {
		response, e.text, e.unobserved = nil, err.Error(), request.Context().Err() != nil
	} else {
		response.Body = io.NopCloser(bytes.NewReader(body))
		e.status, e.paymentID, e.text = response.StatusCode, response.Header.Get(x402.HeaderPaymentID), strings.TrimSpace(string(body))
		_ = json.Unmarshal(body, &e.body) // the checker reports a body that lacks its fields
	}
	if proxy, proxied := transport.(*halfClosingTransport); proxied {
		e.disconnectedAt = proxy.disconnectedAt
	}
	var sent x402.PaymentPayload
	signed := x402.DecodeHeader(request.Header.Get(x402.HeaderPayment)+request.Header.Get(x402.HeaderPaymentV1), &sent) == nil
	if signed {
		e.nonce = usdc.Nonce(common.HexToHash(sent.Payload.Authorization.Nonce))
		c.recordNonce(e.nonce)
	}
	if signed || request.URL.Path == c.toolPath() && request.Header.Get(headerAPIKey) != "" {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.exchanges = append(c.exchanges, e)
	}
	return response, e, err
}

func (c *call) recordNonce(nonce usdc.Nonce) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.nonces, nonce) {
		c.nonces = append(c.nonces, nonce)
	}
}

// countPaymentsIncludedBefore counts the call's payments that a block included before deadline, even if a reorg removed it later.
func (c *call) countPaymentsIncludedBefore(deadline time.Time) (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, nonce := range c.nonces {
		includedAt, found := c.cluster.chain.includedAt.Load(contracts.AuthorizationID{From: c.wallet.Address, Nonce: nonce})
		count += boolToInt(found && includedAt.(time.Time).Before(deadline))
	}
	return count
}

func (c *call) toolPath() string { return "/tools/" + string(c.flow) + "/call" }

// newRequest leaves the port out of the URL, for sendVia to set.
func (c *call) newRequest(ctx context.Context) *http.Request {
	body := gatewaytest.Must(json.Marshal(c.arguments))(c.cluster.t)
	request := gatewaytest.Must(http.NewRequestWithContext(ctx, http.MethodPost, "http://127.0.0.1"+c.toolPath(), bytes.NewReader(body)))(c.cluster.t)
	request.Header.Set("Content-Type", "application/json")
	return request
}

// sign fetches a challenge and builds its payment as a stock client does. It returns nil during an outage.
func (c *call) sign(ctx context.Context, version x402.Version) *gatewaytest.Payment {
	response, err := c.RoundTrip(c.newRequest(ctx))
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPaymentRequired {
		return nil
	}
	var challenge x402.PaymentRequired
	gatewaytest.RequireNoError(c.cluster.t, x402.DecodeHeader(response.Header.Get(x402.HeaderChallenge), &challenge))
	requirements := challenge.Accepts[0]
	payment := &gatewaytest.Payment{Wallet: c.wallet, Version: x402.V2, Accepted: requirements, Authorization: usdc.Authorization{
		From: c.wallet.Address, To: common.HexToAddress(requirements.PayTo), Value: price,
		ValidBefore: usdc.At(time.Now()) + usdc.UnixTime(requirements.MaxTimeoutSeconds), Nonce: newNonce(),
	}}
	c.recordNonce(payment.Nonce)
	if version == x402.V1 {
		return payment.AsV1()
	}
	return payment
}

// pay sends payment once. key is the idempotency key, and may be empty.
func (c *call) pay(ctx context.Context, to *replica, payment *gatewaytest.Payment, key string) exchange {
	request := c.newRequest(ctx)
	request.Header.Set(payment.Header())
	if key != "" {
		request.Header.Set(x402.HeaderIdempotencyKey, key)
	}
	_, response, _ := c.sendTo(to, request) //nolint:bodyclose // sendTo has closed it
	return response
}
