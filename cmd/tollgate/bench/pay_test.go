//go:build bench

package bench_test

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
)

const price = usdc.Amount(3000)

// signedPayment is the JSON of a payload. The stock v2 client's payments do not depend on the challenge's memo.
type signedPayment []byte

// signAhead signs payments until there are as many as the load could use.
func (s *server) signAhead(callers int, duration time.Duration) {
	for n := len(s.signed); n < callers*int(duration/blockTime+2); n++ {
		payer := s.payers[n%walletCount]
		a := usdc.Authorization{From: payer.Address, To: s.payTo, Value: price, ValidBefore: usdc.At(time.Now().Add(time.Hour))}
		rand.Read(a.Nonce[:])
		s.signed = append(s.signed, gatewaytest.Must(json.Marshal(x402.NewExactEVMPayload(a, gatewaytest.Must(payer.Sign(a))(s))))(s))
	}
}

// pay is the whole exchange: a 402, and the request again with a payment that echoes its requirements.
func (c *caller) pay(r request, payment signedPayment, expected int) error {
	header, err := c.exchange(r, http.StatusPaymentRequired)
	if err != nil {
		return err
	}
	challenge, err := base64.StdEncoding.DecodeString(header.Get(x402.HeaderChallenge))
	_, accepts, found := bytes.Cut(challenge, []byte(`"accepts":[`))
	if err != nil || !found {
		return errors.New("the 402 has no payment requirements")
	}
	requirements, err := jsontext.NewDecoder(bytes.NewBuffer(accepts)).ReadValue()
	if err != nil {
		return err
	}
	envelope := slices.Concat([]byte(`{"x402Version":2,"accepted":`), []byte(requirements), []byte(`,"payload":`), []byte(payment), []byte(`}`))
	_, err = c.exchange(r.withHeader(x402.HeaderPayment, base64.StdEncoding.EncodeToString(envelope)), expected)
	return err
}

func (s *server) getReceived() usdc.Amount {
	return gatewaytest.Must(s.Chain.GetBalance(s.Context(), s.payTo))(s)
}

// paidRun is a run of paid calls, with the gas of each.
type paidRun struct {
	run
	callers int
	gas     float64
	// memory is the server's peak resident size so far, in megabytes.
	memory float64
}

// runPaid makes paid calls, and asserts that payTo has received exactly their total price.
func (s *server) runPaid(callers int, duration time.Duration) paidRun {
	s.signAhead(callers, duration)
	before, head := s.getReceived(), s.waitForNextBlock()
	r := s.runLoad(load{callers, duration, func(c *caller, n int) error { return c.pay(sizingRequest, s.signed[n], http.StatusOK) }})
	s.signed = s.signed[r.calls+r.shed:]
	s.Logf("paid, %d callers: %s", callers, r)
	if r.failure == nil {
		gatewaytest.AssertEqual(s, "received", s.getReceived()-before, usdc.Amount(r.calls)*price)
	}
	_, peak := s.readMemory()
	return paidRun{r, callers, float64(s.sumGasAfter(head)) / float64(r.calls), peak}
}

// createAccounts registers and funds count agents, and returns r with each one's API key.
func (s *server) createAccounts(count int, r request) []request {
	requests := make([]request, count)
	var funding sync.WaitGroup
	for i := range requests {
		funding.Go(func() {
			const deposit = 900 * gatewaytest.InitialBalance
			key := s.postSetupRequest(http.DefaultTransport, "/v1/agents/register", `{"agent_name":"load"}`, "")
			s.postSetupRequest(&client.Transport{Signer: client.KeySigner(s.payers[i].Key), MaxPrice: deposit}, "/v1/billing/deposit", `{"amount":"`+deposit.String()+`"}`, key)
			requests[i] = r.withHeader("X-API-Key", key)
		})
	}
	funding.Wait()
	return requests
}

// postSetupRequest returns the API key in the response, if it has one.
func (s *server) postSetupRequest(transport http.RoundTripper, path, body, key string) string {
	request, _ := http.NewRequest(http.MethodPost, s.url+path, strings.NewReader(body))
	request.Header.Set("X-API-Key", key)
	response, err := transport.RoundTrip(request)
	if err != nil {
		s.Error(err)
		return ""
	}
	defer response.Body.Close()
	var created struct {
		Key string `json:"api_key"`
	}
	if err := json.NewDecoder(response.Body).Decode(&created); err != nil || response.StatusCode >= http.StatusMultipleChoices {
		s.Errorf("%s: %s, %v", path, response.Status, err)
	}
	return created.Key
}
