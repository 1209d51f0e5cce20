package gatewaytest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// NodeProxy is a JSON-RPC proxy between a gateway and its node, which counts calls and injects faults.
type NodeProxy struct {
	URL string

	nodeURL   string
	client    *http.Client
	mu        sync.Mutex
	counts    map[string]int
	intercept func(*RPC)
	// unintercepted counts the calls in progress that were not passed to an interceptor.
	unintercepted *sync.WaitGroup
}

// RPC is one JSON-RPC call. It is forwarded to the node unless an interceptor responds to it or drops it.
type RPC struct {
	Method string
	Params []json.RawMessage

	proxy    *NodeProxy
	id       json.RawMessage
	response []byte
	drop     bool
}

// NewNodeProxy starts a proxy for the node at the URL node.
func NewNodeProxy(t testing.TB, node string) *NodeProxy {
	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	p := &NodeProxy{nodeURL: node, counts: make(map[string]int), client: &http.Client{Transport: transport}, unintercepted: new(sync.WaitGroup)}
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		transport.CloseIdleConnections()
	})
	p.URL = server.URL
	return p
}

// Intercept passes every later call to intercept, concurrently. Nil removes the interceptor. It waits for the unintercepted
// calls in progress, so that none of them observes the test's next step.
func (p *NodeProxy) Intercept(intercept func(*RPC)) {
	p.mu.Lock()
	inFlight := p.unintercepted
	p.intercept, p.unintercepted = intercept, new(sync.WaitGroup)
	p.mu.Unlock()
	inFlight.Wait()
}

// Count returns the number of calls of method so far, or of all methods if method is empty.
func (p *NodeProxy) Count(method string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts[method]
}

func (p *NodeProxy) serve(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     json.RawMessage
		Method string
		Params []json.RawMessage
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	p.mu.Lock()
	p.counts[request.Method]++
	p.counts[""]++
	intercept := p.intercept
	if intercept == nil {
		p.unintercepted.Add(1)
		defer p.unintercepted.Done()
	}
	p.mu.Unlock()

	call := &RPC{Method: request.Method, Params: request.Params, proxy: p, id: request.ID}
	if intercept != nil {
		intercept(call)
	}
	if call.response == nil && !call.drop {
		call.send()
	}
	if call.drop {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(call.response)
}

func (c *RPC) encodeMessage(fields map[string]any) []byte {
	fields["jsonrpc"], fields["id"] = "2.0", c.id
	text, err := json.Marshal(fields)
	if err != nil {
		panic(err)
	}
	return text
}

func (c *RPC) send() {
	request := c.encodeMessage(map[string]any{"method": c.Method, "params": append([]json.RawMessage{}, c.Params...)})
	response, err := c.proxy.client.Post(c.proxy.nodeURL, "application/json", bytes.NewReader(request))
	if err == nil {
		defer response.Body.Close()
		c.response, err = io.ReadAll(response.Body)
	}
	c.drop = err != nil
}

// Forward sends the call to the node with its current Params, and returns the result.
func (c *RPC) Forward() json.RawMessage {
	c.send()
	var response struct{ Result json.RawMessage }
	_ = json.Unmarshal(c.response, &response)
	return response.Result
}

// Reply sets the call's result, instead of the node's.
func (c *RPC) Reply(result any) { c.response = c.encodeMessage(map[string]any{"result": result}) }

// Fail responds with a JSON-RPC error.
func (c *RPC) Fail(message string) {
	c.response = c.encodeMessage(map[string]any{"error": map[string]any{"code": -32000, "message": message}})
}

// Drop closes the connection without a response.
func (c *RPC) Drop() { c.drop = true }
