package challenge

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
	"github.com/ethereum/go-ethereum/common"
	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
)

func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", description)
		}
	}
}

func TestStalledRedisGetsNoMoreCommandsUntilItRecovers(t *testing.T) {
	fake, ctx := miniredis.RunT(t), t.Context()
	var client *Client
	waitUntil(t, "the client connects", func() bool {
		client, _ = Open(ctx, "redis://"+fake.Addr()+"?read_timeout=300ms")
		return client != nil
	})
	defer func() { _ = client.Close() }()
	resumed := make(chan struct{})
	resume := sync.OnceFunc(func() { close(resumed) })
	defer resume()
	var incrementCount atomic.Int64
	fake.Server().SetPreHook(func(_ *server.Peer, command string, _ ...string) bool {
		if command == "INCR" {
			incrementCount.Add(1)
		}
		<-resumed
		return false
	})

	if err := client.Get(ctx, "key").Err(); err == nil || errors.Is(err, redis.Nil) {
		t.Fatalf("a command to a stalled server returned %v", err)
	}
	pipeline := client.Pipeline()
	pipelined := pipeline.Incr(ctx, "key")
	_, pipelineErr := pipeline.Exec(ctx)
	for name, err := range map[string]error{
		"CheckReady": client.CheckReady(), "command": client.Incr(ctx, "key").Err(), "pipeline": pipelineErr, "pipelined command": pipelined.Err(),
		"script": redis.NewScript(`return redis.call("INCR", KEYS[1])`).Run(ctx, client, []string{"key"}).Err(),
	} {
		if outage, ok := errors.AsType[*OutageError](err); !ok || outage.Condition != "unreachable" {
			t.Errorf("%s: got %v, expected the remembered outage", name, err)
		}
	}

	resume()
	waitUntil(t, "commands succeed again", func() bool { return client.Set(ctx, "key", 1, 0).Err() == nil })
	if count := incrementCount.Load(); count != 0 {
		t.Errorf("%d commands were sent during the outage", count)
	}
}

func TestCommandErrorIsNotAnOutage(t *testing.T) {
	client, ctx := openTestClient(t, devstacktest.NewRedis(t).URL()+"?read_timeout=1m"), t.Context()
	if err := client.Eval(ctx, `return redis.error_reply("ERR bad argument")`, nil).Err(); err == nil {
		t.Fatal("the script did not fail")
	}
	if err := errors.Join(client.CheckReady(), client.Set(ctx, "key", 1, 0).Err()); err != nil {
		t.Error(err)
	}
}

func TestOldestChallengesAreEvictedAtCapacity(t *testing.T) {
	client, ctx := openTestClient(t, devstacktest.NewRedis(t).URL()+"?read_timeout=1m"), t.Context()
	store := NewStore(client, time.Hour)
	const capacity = 2 * evictionBatchSize
	store.challenges.capacity, store.signIns.capacity = capacity, capacity
	var memos, nonces []string
	for range capacity + evictionBatchSize {
		memo, err := store.Issue(ctx, "echo", 1, common.Address{})
		signIn, signInErr := store.IssueSignIn(ctx, common.Hash{})
		if err := errors.Join(err, signInErr); err != nil {
			t.Fatal(err)
		}
		memos, nonces = append(memos, memo), append(nonces, signIn.Nonce)
	}
	for _, prefix := range []string{keyPrefix, signInPrefix} {
		if count := len(client.Keys(ctx, prefix+"*").Val()); count != capacity {
			t.Errorf("Redis holds %d keys under %s, expected %d", count, prefix, capacity)
		}
	}
	for index, expected := range map[int]error{0: ErrUnknown, evictionBatchSize - 1: ErrUnknown, evictionBatchSize: nil, len(memos) - 1: nil} {
		_, err := store.Find(ctx, memos[index])
		_, signInErr := store.FindSignIn(ctx, nonces[index])
		if !errors.Is(err, expected) || !errors.Is(signInErr, expected) {
			t.Errorf("index %d: got %v and %v, expected %v", index, err, signInErr, expected)
		}
	}
}

func TestExpiredKeysDoNotCountTowardsCapacity(t *testing.T) {
	queue, now := &evictionQueue{ttl: time.Minute, capacity: 2 * evictionBatchSize}, time.Now()
	for range 10 * evictionBatchSize {
		now = now.Add(time.Second)
		if evicted := queue.push("MEMO", now); evicted.count > 0 {
			t.Fatalf("evicted %d keys with 60 unexpired", evicted.count)
		}
	}
}
