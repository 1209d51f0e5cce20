//go:build interop

package interop_test

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

// This is not an e2e test because the race detector would make it ten times as slow. It is not parallel because it uses every
// core, and the failover tests depend on timeouts.
func TestUnpaidRequestsUseOnlyRedis(t *testing.T) {
	const requests, ttl = 100_000, 10 * time.Minute
	h := gatewaytest.New(t)
	// This replica polls the chain only once in hours, so the requests cause any RPC call that it makes.
	h.Options.TimeScale, h.Options.Settings.ChallengeTTL = 3600, ttl
	h.WaitUntilIdle()
	replica := h.StartReplica()
	h.Crash()
	rpcCalls := replica.NodeProxy.Count("")
	const written = `SELECT (SELECT count(*) FROM payments) + (SELECT count(*) FROM entries) + (SELECT count(*) FROM relay_slots)`
	rows := h.QueryCount(written)
	// A request that succeeds without a database does not use one.
	replica.Database.Disconnect()

	var sent, challenged atomic.Int64
	var senders sync.WaitGroup
	for range 32 {
		senders.Go(func() {
			for sent.Add(1) <= requests {
				if replica.Do(gatewaytest.Request{Method: "HEAD", Path: gatewaytest.EchoToolPath}).Status == 402 {
					challenged.Add(1)
				}
			}
		})
	}
	senders.Wait()
	gatewaytest.AssertEqual(t, "challenges", challenged.Load(), requests)
	gatewaytest.AssertEqual(t, "rows", h.QueryCount(written), rows)
	// The initial chain refresh and reconciliation may have run late.
	if extra := replica.NodeProxy.Count("") - rpcCalls; extra > 12 {
		t.Errorf("%d RPC calls, expected at most 12", extra)
	}

	client := redis.NewClient(gatewaytest.Must(redis.ParseURL(h.Redis.URL()))(t))
	defer client.Close() //nolint:errcheck // Nothing was written.
	keys := gatewaytest.Must(client.Keys(t.Context(), "*").Result())(t)
	keys = slices.DeleteFunc(keys, func(key string) bool { return strings.HasPrefix(key, "tollgate:probe:") })
	if len(keys) < requests || len(keys) > requests+1 {
		t.Fatalf("Redis has %d keys, expected one for each challenge and one for the address", len(keys))
	}
	ttlCommands := gatewaytest.Must(client.Pipelined(t.Context(), func(pipe redis.Pipeliner) error {
		for _, key := range keys {
			pipe.PTTL(t.Context(), key)
		}
		return nil
	}))(t)
	for i, command := range ttlCommands {
		if remaining := command.(*redis.DurationCmd).Val(); remaining == -1 || remaining > ttl {
			t.Fatalf("key %s has a TTL of %s", keys[i], remaining)
		}
	}
}
