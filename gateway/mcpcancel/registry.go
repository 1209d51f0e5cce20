// Package mcpcancel routes an MCP notifications/cancelled message to the replica that serves the request it names.
package mcpcancel

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common/lru"
	"github.com/redis/go-redis/v9"
)

const (
	// Channel is the Redis Pub/Sub channel that carries cancellations between replicas.
	Channel = "tollgate:mcp-cancelled"
	// A cancellation travels on another connection than its request, and can overtake it. It is remembered
	// only briefly, because a client that resumes a session starts its request ids again.
	unmatchedTTL      = 5 * time.Second
	maxUnmatchedCount = 4096
)

// Key identifies one request of one session. It does not reveal the session id.
type Key [sha256.Size]byte

// NewKey derives the key of a request from its Mcp-Session-Id header and the JSON text of its id.
func NewKey(sessionID string, requestID []byte) Key {
	return sha256.Sum256(append([]byte(sessionID+"\x00"), requestID...))
}

// Registry holds the cancellable requests of one replica.
type Registry struct {
	client redis.UniversalClient

	mutex    sync.Mutex
	requests map[Key]*Request
	// unmatched holds the arrival time of each cancellation that matched no request.
	unmatched lru.BasicLRU[Key, time.Time]
}

// NewRegistry returns a registry that exchanges cancellations with other replicas through client.
func NewRegistry(client redis.UniversalClient) *Registry {
	return &Registry{client: client, requests: make(map[Key]*Request), unmatched: lru.NewBasicLRU[Key, time.Time](maxUnmatchedCount)}
}

// Request is a registered request.
type Request struct {
	registry *Registry
	key      Key
	cancel   context.CancelFunc
}

// Register returns a context that ends when parent does, or when key is cancelled before Request.Unregister.
// Unregister does not end the context, so parent must end eventually.
func (r *Registry) Register(parent context.Context, key Key) (context.Context, *Request) {
	ctx, cancel := context.WithCancel(parent)
	request := &Request{registry: r, key: key, cancel: cancel}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.requests[key] = request
	if arrivedAt, found := r.unmatched.Peek(key); found {
		r.unmatched.Remove(key)
		if time.Since(arrivedAt) < unmatchedTTL {
			cancel()
		}
	}
	return ctx, request
}

// Unregister makes later cancellations ineffective. When it returns, any earlier one has ended the context.
func (r *Request) Unregister() {
	r.registry.mutex.Lock()
	defer r.registry.mutex.Unlock()
	if r.registry.requests[r.key] == r {
		delete(r.registry.requests, r.key)
	}
}

// Cancel cancels the request with key on whichever replica serves it.
func (r *Registry) Cancel(ctx context.Context, key Key) error {
	if r.cancelLocally(key) {
		return nil
	}
	if err := r.client.Publish(ctx, Channel, key[:]).Err(); err != nil {
		return fmt.Errorf("publish to Redis channel %s: %w", Channel, err)
	}
	return nil
}

func (r *Registry) cancelLocally(key Key) (found bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	request, found := r.requests[key]
	if !found {
		r.unmatched.Add(key, time.Now())
		return false
	}
	request.cancel()
	return true
}

// Run applies the cancellations that other replicas publish, until ctx ends. It resubscribes after a Redis outage.
func (r *Registry) Run(ctx context.Context) {
	subscription := r.client.Subscribe(ctx, Channel)
	// Closing ends the loop below, and fails only if the connection is already closed.
	context.AfterFunc(ctx, func() { _ = subscription.Close() })
	for message := range subscription.Channel() {
		if len(message.Payload) == len(Key{}) {
			r.cancelLocally(Key([]byte(message.Payload)))
		}
	}
}
