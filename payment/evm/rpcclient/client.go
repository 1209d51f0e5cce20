// Package rpcclient is a JSON-RPC client for an EVM chain, with failover between URLs.
// Its errors contain no URL, because URLs contain API keys.
package rpcclient

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/rpc"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// callTimeout is the point at which failing over delays a payment less than waiting does.
const callTimeout = 5 * time.Second

// Client calls one chain through a list of endpoints. It keeps using the last one that succeeded.
type Client struct {
	chain     usdc.ChainID
	endpoints []*endpoint
	current   atomic.Int64
	transport *http.Transport
	logSpans  logSpans
}

type endpoint struct {
	label           string
	client          *rpc.Client
	redactor        *strings.Replacer
	isChainVerified atomic.Bool
	// knownBlock is a block number that the endpoint has reached.
	knownBlock atomic.Uint64
}

// WrongChainError means that an endpoint's chain id is not the configured one.
type WrongChainError struct{ Actual, Expected usdc.ChainID }

func (e *WrongChainError) Error() string {
	return fmt.Sprintf("the node has chain id %d, but the network's chain id is %d", e.Actual, e.Expected)
}

// Dial verifies the chain id of every reachable endpoint, and fails if none is reachable.
// The others are verified before their first use.
func Dial(ctx context.Context, urls []string, chain usdc.ChainID) (*Client, error) {
	c := &Client{chain: chain, transport: http.DefaultTransport.(*http.Transport).Clone()}
	c.transport.MaxIdleConnsPerHost = 32
	var errs []error
	for i, address := range urls {
		e, err := c.newEndpoint(ctx, i, address)
		if err != nil {
			return nil, err
		}
		c.endpoints = append(c.endpoints, e)
		if err := e.call(ctx, chain, new(hexutil.Uint64), "eth_blockNumber"); err != nil {
			if _, isWrongChain := errors.AsType[*WrongChainError](err); isWrongChain {
				c.Close()
				return nil, err
			}
			errs = append(errs, err)
		}
	}
	if len(errs) == len(urls) {
		c.Close()
		return nil, fmt.Errorf("no node is reachable: %w", errors.Join(errs...))
	}
	return c, nil
}

func (c *Client) newEndpoint(ctx context.Context, index int, address string) (*endpoint, error) {
	label := fmt.Sprintf("RPC URL %d", index+1)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, fmt.Errorf("%s is not an http or https URL", label)
	}
	client, err := rpc.DialOptions(ctx, address, rpc.WithHTTPClient(&http.Client{Transport: limitedTransport{c.transport}}))
	if err != nil {
		return nil, fmt.Errorf("%s: creating the JSON-RPC client failed", label)
	}
	return &endpoint{label: label, client: client, redactor: newRedactor(parsed)}, nil
}

// newRedactor returns a replacer that redacts each part of address that could be an API key.
func newRedactor(address *url.URL) *strings.Replacer {
	password, _ := address.User.Password()
	basicAuth := base64.StdEncoding.EncodeToString([]byte(address.User.Username() + ":" + password))
	parts := append([]string{address.String(), address.Hostname(), address.User.Username(), password, basicAuth}, strings.Split(address.Path, "/")...)
	// A server may repeat a part as it was sent, or decoded.
	for _, raw := range strings.FieldsFunc(address.RequestURI(), func(r rune) bool { return strings.ContainsRune("/?&;=", r) }) {
		decoded, _ := url.QueryUnescape(raw)
		parts = append(parts, raw, decoded)
	}
	for _, values := range address.Query() {
		parts = append(parts, values...)
	}
	// The first match wins, so a part must come before any part that it starts with.
	slices.SortFunc(parts, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, part := range parts {
		if len(part) >= 6 {
			pairs = append(pairs, part, "[hidden]")
		}
	}
	return strings.NewReplacer(pairs...)
}

// Close closes the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Rotate switches to the next endpoint. It is for an endpoint that responds but has stopped syncing.
func (c *Client) Rotate() { c.current.Add(1) }

// Error is a failed call.
type Error struct {
	// FromServer is true if the node rejected the request, and false for a transport error.
	FromServer bool
	// isTooLong is true if the response exceeded the client's limit, as any other node's would.
	isTooLong bool
	text      string
}

func (e *Error) Error() string { return e.text }

func (c *Client) call(ctx context.Context, result any, method string, args ...any) error {
	return c.tryEndpoints(ctx, func(e *endpoint) error { return e.call(ctx, c.chain, result, method, args...) })
}

// tryEndpoints runs operation on each endpoint, until one succeeds or returns an error that the others would too.
func (c *Client) tryEndpoints(ctx context.Context, operation func(*endpoint) error) error {
	start := c.current.Load()
	var err error
	for tried := range int64(len(c.endpoints)) {
		err = operation(c.endpoints[(start+tried)%int64(len(c.endpoints))])
		if err == nil {
			c.current.CompareAndSwap(start, start+tried)
			return nil
		}
		if callErr, _ := errors.AsType[*Error](err); ctx.Err() != nil || ClassifyTxError(err) != UnknownTxError || callErr != nil && callErr.isTooLong {
			break
		}
	}
	return err
}

func (e *endpoint) call(ctx context.Context, chain usdc.ChainID, result any, method string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if !e.isChainVerified.Load() {
		var id hexutil.Uint64
		if err := e.client.CallContext(ctx, &id, "eth_chainId"); err != nil {
			return e.callErr("eth_chainId", err)
		}
		if usdc.ChainID(id) != chain {
			return fmt.Errorf("%s: %w", e.label, &WrongChainError{Actual: usdc.ChainID(id), Expected: chain})
		}
		e.isChainVerified.Store(true)
	}
	if err := e.client.CallContext(ctx, result, method, args...); err != nil {
		return e.callErr(method, err)
	}
	return nil
}

func (e *endpoint) callErr(method string, err error) *Error {
	_, fromServer := errors.AsType[rpc.Error](err)
	// Some providers reject a request with an HTTP status instead of a JSON-RPC error.
	if status, ok := errors.AsType[rpc.HTTPError](err); ok {
		fromServer = status.StatusCode == http.StatusBadRequest || status.StatusCode == http.StatusRequestEntityTooLarge
	}
	_, isTooLong := errors.AsType[*http.MaxBytesError](err)
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return &Error{FromServer: fromServer, isTooLong: isTooLong, text: fmt.Sprintf("%s: %s: %.300s", e.label, method, e.redactor.Replace(err.Error()))}
}
