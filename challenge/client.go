package challenge

import (
	"context"
	"errors"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// probeInterval is the longest delay before an idle client detects an outage.
	probeInterval = time.Second
	// minProbeInterval is the delay between probes during an outage or after a failed command.
	minProbeInterval = 200 * time.Millisecond
	// clusterProbeKeyCount keys spread over the hash slots, so that a probe writes to every primary of an ordinary cluster.
	clusterProbeKeyCount = 64
	probeKeyPrefix       = "tollgate:probe:"
)

// OutageError reports that Redis cannot accept writes.
type OutageError struct {
	// Condition is safe to show to callers: "unreachable", "out of memory", "read-only" or "refusing writes".
	Condition string
	Cause     error
}

func (e *OutageError) Error() string { return "Redis is " + e.Condition + ": " + e.Cause.Error() }

func (e *OutageError) Unwrap() error { return e.Cause }

// ClassifyError converts the error of a Redis command to an *OutageError.
func ClassifyError(err error) *OutageError {
	if outage, ok := errors.AsType[*OutageError](err); ok {
		return outage
	}
	_, isReply := errors.AsType[redis.Error](err)
	switch {
	case redis.IsOOMError(err):
		return &OutageError{"out of memory", err}
	case redis.IsReadOnlyError(err):
		return &OutageError{"read-only", err}
	case isReply:
		return &OutageError{"refusing writes", err}
	}
	return &OutageError{"unreachable", err}
}

// Client is a Redis client with a circuit breaker. After a command times out or a background probe cannot write,
// every command fails at once with an *OutageError, until a probe succeeds. Concurrent commands share round trips.
type Client struct {
	redis.Cmdable
	connection redis.UniversalClient
	timeout    time.Duration
	probeKeys  []string

	outage       atomic.Pointer[OutageError]
	probeRequest chan struct{}
	stopProbing  context.CancelFunc
	probing      sync.WaitGroup
}

// Open calls Connect, pings Redis and starts the background probe. ctx bounds only the startup.
// The URL's read_timeout bounds each command, including its retry.
func Open(ctx context.Context, url string) (*Client, error) {
	connection, err := Connect(url)
	if err != nil {
		return nil, err
	}
	c := &Client{connection: connection, probeRequest: make(chan struct{}, 1)}
	keyCount := 1
	switch typed := connection.(type) {
	case *redis.Client:
		c.timeout = typed.Options().ReadTimeout
	case *redis.ClusterClient:
		c.timeout, keyCount = typed.Options().ReadTimeout, clusterProbeKeyCount
	}
	if c.timeout <= 0 {
		// The URL disables the timeout.
		c.timeout = time.Hour
	}
	for index := range keyCount {
		c.probeKeys = append(c.probeKeys, probeKeyPrefix+strconv.Itoa(index))
	}
	if err = connection.Ping(ctx).Err(); err == nil {
		connection.AddHook(breakerHook{c})
		c.Cmdable, err = connection.AutoPipeline()
	}
	if err != nil {
		_ = connection.Close()
		return nil, err
	}
	c.probe(ctx)
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	c.stopProbing = stop
	c.probing.Go(func() { c.runProbes(background) })
	return c, nil
}

// Close stops the probe and closes the connections.
func (c *Client) Close() error {
	c.stopProbing()
	err := c.connection.Close()
	c.probing.Wait()
	return err
}

// Timeout returns the duration after which a command marks Redis as unavailable.
func (c *Client) Timeout() time.Duration { return c.timeout }

// CheckReady returns the current *OutageError, or nil. It does no I/O.
func (c *Client) CheckReady() error {
	if outage := c.outage.Load(); outage != nil {
		return outage
	}
	return nil
}

func (c *Client) runProbes(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(minProbeInterval):
		}
		if c.outage.Load() == nil {
			select {
			case <-ctx.Done():
				return
			case <-c.probeRequest:
			case <-time.After(probeInterval - minProbeInterval):
			}
		}
		c.probe(ctx)
	}
}

// probeMarker is the context key that exempts a probe and its connection handshake from the breaker.
type probeMarker struct{}

// probe writes keys, because a full or read-only server still responds to PING.
// It bypasses the automatic pipeline, where it would delay commands that must fail immediately.
func (c *Client) probe(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, probeMarker{}, true), c.timeout)
	defer cancel()
	_, err := c.connection.Pipelined(ctx, func(pipeline redis.Pipeliner) error {
		for _, key := range c.probeKeys {
			pipeline.Set(ctx, key, "", time.Minute)
		}
		return nil
	})
	if err != nil {
		c.outage.Store(ClassifyError(err))
	} else {
		c.outage.Store(nil)
	}
}

// runCommands runs send, which is one command or one pipeline, unless there is an outage.
func (c *Client) runCommands(ctx context.Context, commands []redis.Cmder, send func(context.Context) error) error {
	if ctx.Value(probeMarker{}) != nil {
		return send(ctx)
	}
	if outage := c.outage.Load(); outage != nil {
		for _, command := range commands {
			command.SetErr(outage)
		}
		return outage
	}
	// The deadline leaves time to retry on a closed connection, but not after a timeout.
	bounded, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	err := send(bounded)
	if err == nil || errors.Is(err, redis.Nil) || ctx.Err() != nil {
		return err
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		c.outage.Store(ClassifyError(err))
	}
	// Any other error may be specific to one command, so a probe determines whether there is an outage.
	select {
	case c.probeRequest <- struct{}{}:
	default:
	}
	return err
}

// breakerHook routes every command through Client.runCommands.
type breakerHook struct{ client *Client }

func (breakerHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h breakerHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		return h.client.runCommands(ctx, []redis.Cmder{command}, func(ctx context.Context) error { return next(ctx, command) })
	}
}

func (h breakerHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		return h.client.runCommands(ctx, commands, func(ctx context.Context) error { return next(ctx, commands) })
	}
}
