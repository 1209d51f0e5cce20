package client_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/client"
)

const (
	payee        = "0x00000000000000000000000000000000000000A1"
	sepoliaToken = "0x036CbD53842c5426634e7929541eC2318f3dCF7e"
	baseToken    = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"
	entryV2      = `{"scheme":"exact","network":"eip155:84532","amount":"10000","asset":"` + sepoliaToken + `","payTo":"` + payee +
		`","maxTimeoutSeconds":60,"extra":{"name":"USDC","version":"2","memo":"m-1","custom":[1e400]},"future":true}`
	bodyV1 = `{"x402Version":1,"accepts":[{"scheme":"exact","network":"base-sepolia","maxAmountRequired":"7000","asset":"` + sepoliaToken +
		`","payTo":"` + payee + `","maxTimeoutSeconds":60,"extra":{"name":"USDC","version":"2","memo":"m-1"}}]}`
	arguments = `{"text":"héllo"}`
)

var signingTime = time.Unix(1_800_000_000, 0)

func encodeBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func buildChallenge(entries ...string) string {
	return `{"x402Version":2,"accepts":[` + strings.Join(entries, ",") + `]}`
}

// editEntry returns entryV2 with each old string replaced by the new string that follows it.
func editEntry(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(entryV2) }

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type countingSigner struct {
	client.Signer
	signatures atomic.Int32
}

func (s *countingSigner) Sign(domain usdc.Domain, a usdc.Authorization) ([]byte, error) {
	s.signatures.Add(1)
	return s.Signer.Sign(domain, a)
}

func newTransport(t testing.TB) (*client.Transport, *countingSigner) {
	key, err := crypto.GenerateKey()
	requireNoError(t, err)
	signer := &countingSigner{Signer: client.KeySigner(key)}
	return &client.Transport{Signer: signer, MaxPrice: 10_000, Now: func() time.Time { return signingTime }}, signer
}

type receivedRequest struct{ path, payment, key, body string }

// fakeServer challenges unpaid requests, and responds to paid requests from a script whose last step repeats.
type fakeServer struct {
	*httptest.Server
	mu           sync.Mutex
	unpaid, paid []receivedRequest
}

func newFakeServer(t *testing.T, unpaid http.HandlerFunc, script ...http.HandlerFunc) *fakeServer {
	s := &fakeServer{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := receivedRequest{r.URL.Path, r.Header.Get("PAYMENT-SIGNATURE") + r.Header.Get("X-PAYMENT"), r.Header.Get("Idempotency-Key"), string(body)}
		step := unpaid
		s.mu.Lock()
		if request.payment == "" {
			s.unpaid = append(s.unpaid, request)
		} else {
			step = script[min(len(s.paid), len(script)-1)]
			s.paid = append(s.paid, request)
		}
		s.mu.Unlock()
		step(w, r)
	}))
	// net/http retries automatically on a reused connection, which would hide a missing retry in Transport.
	s.Config.SetKeepAlivesEnabled(false)
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func (s *fakeServer) getRequests() (unpaid, paid []receivedRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.unpaid), slices.Clone(s.paid)
}

// replyWith responds with status, body, and headers given as name and value pairs.
func replyWith(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for header := range slices.Chunk(headers, 2) {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

var (
	successReceipt  = encodeBase64(`{"success":true,"transaction":"0xabc","network":"eip155:84532","amount":"1"}`)
	replyChallenge  = replyWith(402, bodyV1, "PAYMENT-REQUIRED", encodeBase64(buildChallenge(entryV2)))
	replyResult     = replyWith(200, "result", "PAYMENT-RESPONSE", successReceipt, "X-Payment-Id", "pay_1")
	replyPending    = replyWith(503, `{"reason":"settlement_pending","payment_id":"pay_1","transaction":"0xabc"}`)
	replyTruncated  = replyWith(200, "res", "Content-Length", "6")
	abortConnection = func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
)

type callResult struct {
	status     int
	body       string
	receipt    client.Receipt
	hasReceipt bool
}

func newPostRequest(t *testing.T, url string) *http.Request {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(arguments))
	requireNoError(t, err)
	return request
}

func sendRequest(transport *client.Transport, request *http.Request) (callResult, error) {
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return callResult{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	receipt, ok := client.ReceiptOf(response)
	return callResult{response.StatusCode, string(body), receipt, ok}, err
}

func signChallenge(transport *client.Transport, challenge, body string) (client.Payment, error) {
	header := http.Header{"Payment-Required": {encodeBase64(challenge)}}
	return transport.Pay(&http.Response{StatusCode: http.StatusPaymentRequired, Header: header, Body: io.NopCloser(strings.NewReader(body))})
}

func decodeHeaderFields(t *testing.T, header string) (fields map[string]json.RawMessage) {
	text, err := base64.StdEncoding.DecodeString(header)
	requireNoError(t, err)
	requireNoError(t, json.Unmarshal(text, &fields))
	return fields
}
