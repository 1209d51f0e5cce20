package rpcclient

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/txpool"
)

const chainID = 84532

// fakeNode is an endpoint whose faults a test chooses.
type fakeNode struct {
	*httptest.Server
	down atomic.Bool
	head atomic.Uint64
	// calls excludes the requests for the chain id and the head.
	calls atomic.Int64
}

type handlerFunc func(params []json.RawMessage) (any, error)

func acceptRequest([]json.RawMessage) (any, error) { return "0x1", nil }

func newFakeNode(t *testing.T, chain uint64, handle handlerFunc) *fakeNode {
	p := &fakeNode{}
	p.head.Store(1 << 50)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Method string
			Params []json.RawMessage
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || p.down.Load() {
			http.Error(w, "already known to be down", http.StatusBadGateway)
			return
		}
		reply := map[string]any{"jsonrpc": "2.0", "id": request.ID, "result": hexutil.Uint64(chain)}
		switch request.Method {
		case "eth_chainId", "eth_blockNumber":
		case "eth_getBlockByNumber":
			reply["result"] = map[string]any{"number": hexutil.Uint64(p.head.Load())}
		default:
			p.calls.Add(1)
			var err error
			if reply["result"], err = handle(request.Params); err != nil {
				reply["error"] = map[string]any{"code": -32000, "message": err.Error()}
			}
		}
		_ = json.NewEncoder(w).Encode(reply)
	}))
	t.Cleanup(p.Close)
	return p
}

func dialNodes(t *testing.T, urls ...string) *Client {
	t.Helper()
	client, err := Dial(t.Context(), urls, chainID)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func newRejectingNode(t *testing.T, message string) *fakeNode {
	return newFakeNode(t, chainID, func([]json.RawMessage) (any, error) { return nil, errors.New(message) })
}

func TestClassifyTxError(t *testing.T) {
	// reth, anvil and Nethermind use geth's messages, except for those listed here.
	for expected, messages := range map[TxErrorKind][]string{
		AlreadyKnown: {txpool.ErrAlreadyKnown.Error(),
			"transaction already imported", // anvil
			"Known transaction",            // Besu
			"AlreadyKnown",                 // older Nethermind
		},
		NonceUsed: {core.ErrNonceTooLow.Error(),
			"Nonce too low", // Besu
			"OldNonce",      // older Nethermind
		},
		Underpriced: {txpool.ErrUnderpriced.Error(), txpool.ErrReplaceUnderpriced.Error(), txpool.ErrTxGasPriceTooLow.Error(), core.ErrFeeCapTooLow.Error(),
			"Replacement transaction underpriced", "Gas price below configured minimum gas price", "Gas price below current base fee", // Besu
			"FeeTooLow", "FeeTooLowToCompete", "ReplacementNotAllowed", // older Nethermind
		},
		InsufficientGasFunds: {core.ErrInsufficientFunds.Error(), core.ErrInsufficientFundsForTransfer.Error(),
			"insufficient funds for gas * price + value: have 1 want 2", // reth
			"Insufficient funds for gas * price + value",                // anvil
			"Upfront cost exceeds account balance",                      // Besu
			"InsufficientFunds",                                         // older Nethermind
		},
		UnknownTxError: {core.ErrNonceTooHigh.Error(), core.ErrIntrinsicGas.Error(), core.ErrTipAboveFeeCap.Error(), txpool.ErrGasLimit.Error(),
			txpool.ErrAlreadyReserved.Error(), "Transaction fee cap exceeded", "unknown transaction type"},
	} {
		for _, message := range messages {
			err := dialNodes(t, newRejectingNode(t, message).URL).Broadcast(t.Context(), nil)
			if actual := ClassifyTxError(err); actual != expected || !IsRPCError(err) {
				t.Errorf("%q: kind %d, IsRPCError %t; expected %d, true", message, actual, IsRPCError(err), expected)
			}
		}
	}
}

func TestProxyErrorTextIsNotClassified(t *testing.T) {
	p := newFakeNode(t, chainID, acceptRequest)
	client := dialNodes(t, p.URL)
	p.down.Store(true)
	if err := client.Broadcast(t.Context(), nil); err == nil || IsRPCError(err) || ClassifyTxError(err) != UnknownTxError {
		t.Errorf("a 502 returned %v, kind %d", err, ClassifyTxError(err))
	}
}

func TestFailoverKeepsTheLastSuccessfulEndpoint(t *testing.T) {
	first, second := newFakeNode(t, chainID, acceptRequest), newFakeNode(t, chainID, acceptRequest)
	client := dialNodes(t, first.URL, second.URL)
	assertServedBy := func(when string, p *fakeNode) {
		t.Helper()
		before := p.calls.Load()
		if err := client.Broadcast(t.Context(), nil); err != nil || p.calls.Load() != before+1 {
			t.Fatalf("%s: another endpoint served the call, error %v", when, err)
		}
	}
	assertServedBy("at first", first)
	first.down.Store(true)
	assertServedBy("with the first down", second)
	first.down.Store(false)
	assertServedBy("with the first back", second)
	second.down.Store(true)
	assertServedBy("with the second down", first)
	second.down.Store(false)
	client.Rotate()
	assertServedBy("after Rotate", second)
}

func TestOnlyAnUnclassifiedErrorFailsOver(t *testing.T) {
	for message, expected := range map[string]int64{"nonce too low": 0, "daily quota reached": 1} {
		next := newFakeNode(t, chainID, acceptRequest)
		err := dialNodes(t, newRejectingNode(t, message).URL, next.URL).Broadcast(t.Context(), nil)
		if next.calls.Load() != expected || (err == nil) != (expected == 1) {
			t.Errorf("%q: %d calls to the next endpoint, error %v", message, next.calls.Load(), err)
		}
	}
}

func TestALaterURLOnAnotherChainIsNeverUsed(t *testing.T) {
	right, isWrongChain := newFakeNode(t, chainID, acceptRequest), newFakeNode(t, 137, acceptRequest)
	assertWrongChain := func(err error) {
		t.Helper()
		if actual, ok := errors.AsType[*WrongChainError](err); !ok || *actual != (WrongChainError{137, chainID}) || !strings.Contains(err.Error(), "RPC URL 2") {
			t.Errorf("got %v, expected the wrong chain of RPC URL 2", err)
		}
	}
	_, err := Dial(t.Context(), []string{right.URL, isWrongChain.URL}, chainID)
	assertWrongChain(err)

	isWrongChain.down.Store(true)
	client := dialNodes(t, right.URL, isWrongChain.URL)
	isWrongChain.down.Store(false)
	right.down.Store(true)
	assertWrongChain(client.Broadcast(t.Context(), nil))
	if isWrongChain.calls.Load() != 0 {
		t.Error("the other chain got a transaction")
	}
}

func TestErrorsContainNoAPIKey(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		http.Error(w, fmt.Sprint("denied ", r.RequestURI, " ", r.URL.Path, r.URL.Query(), user, " ", password, r.Header["Authorization"]), http.StatusForbidden)
	}))
	defer echo.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	for _, form := range []string{
		"http://HOST/v2/SECRET123", "http://HOST/v2/SECRET%2F1%20x", "http://HOST/?key=SECRET123", "http://HOST/?key=SECRET%2B1%3D",
		"http://HOST/?SECRET123", "http://HOST/?a=1;key=SECRET123", "http://SECRET123@HOST", "http://user:SECRET%40123@HOST",
		"http://project:projectSECRET@HOST", "ws://HOST/SECRET123", "http://HOST/SECRET%zz",
	} {
		for _, server := range []*httptest.Server{echo, closed} {
			address := strings.Replace(form, "HOST", server.Listener.Addr().String(), 1)
			_, err := Dial(t.Context(), []string{address}, chainID)
			if err == nil || !strings.Contains(err.Error(), "RPC URL 1") {
				t.Fatalf("%s: got %v, expected an error that identifies the URL by its index", form, err)
			}
			text := err.Error()
			if strings.Contains(text, "SECRET") || strings.Contains(text, "Basic ") && !strings.Contains(text, "Basic [hidden]") {
				t.Errorf("%s: the key appears in %q", form, text)
			}
		}
	}
}
