package devstack

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

func newRedisClient(t *testing.T, url string) *redis.Client {
	client := redis.NewClient(must(redis.ParseURL(url))(t))
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", description)
		}
	}
}

func TestRedis(t *testing.T) {
	_, lookupErr := exec.LookPath("redis-server")
	for _, options := range []RedisOptions{{}, {Real: true}} {
		t.Run(fmt.Sprintf("%+v", options), func(t *testing.T) {
			ctx := t.Context()
			r := must(StartRedis(ctx, options))(t)
			defer func() { requireNoError(t, r.Close()) }()
			if expected := options.Real && lookupErr == nil; r.IsReal() != expected {
				t.Errorf("IsReal = %v", r.IsReal())
			}
			if err := newRedisClient(t, strings.Replace(r.URL(), r.password, "", 1)).Get(ctx, "long").Err(); !redis.IsAuthError(err) {
				t.Errorf("a client without the password got %v", err)
			}

			client := newRedisClient(t, r.URL())
			requireNoError(t, client.Set(ctx, "long", 1, time.Hour).Err())
			requireNoError(t, client.Set(ctx, "short", 1, 50*time.Millisecond).Err())
			waitUntil(t, "the key expired", func() bool { return errors.Is(client.Get(ctx, "short").Err(), redis.Nil) })
			requireNoError(t, client.Get(ctx, "long").Err())

			r.Stop()
			requireNoError(t, r.Start(ctx))
			if err := client.Get(ctx, "long").Err(); !errors.Is(err, redis.Nil) {
				t.Errorf("GET after a restart returned %v", err)
			}
			requireNoError(t, r.Close())
			if err := r.Start(ctx); !errors.Is(err, errClosed) {
				t.Errorf("Start after Close returned %v", err)
			}
		})
	}
}
