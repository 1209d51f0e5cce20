package lossbudget

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack"
)

func TestRedisStoreAppliesAllWritesOrNone(t *testing.T) {
	for _, isReal := range []bool{false, true} {
		t.Run(fmt.Sprint("real=", isReal), func(t *testing.T) {
			server, err := devstack.StartRedis(t.Context(), devstack.RedisOptions{Real: isReal})
			assertEqual(t, "start error", err, nil)
			t.Cleanup(func() { assertEqual(t, "close error", server.Close(), nil) })
			options, err := redis.ParseURL(server.URL())
			assertEqual(t, "URL error", err, nil)
			client := redis.NewClient(options)
			t.Cleanup(func() { _ = client.Close() })
			assertConflicts := func(expected []Conflict, writes ...Write) {
				t.Helper()
				conflicts, err := RedisStore{client}.CompareAndSwap(t.Context(), writes)
				if err != nil || !slices.Equal(conflicts, expected) {
					t.Fatalf("CompareAndSwap() = %v, %v, expected %v", conflicts, err, expected)
				}
			}

			const version1, version2 = "\x00\xff\n\x80aaaa", "bbbbbbbb"
			create := Write{"a", "", []byte(version1 + "{}"), time.Hour}
			assertConflicts(nil, create)
			// A resent write has no conflict with itself.
			assertConflicts(nil, create)
			assertConflicts([]Conflict{{1, version1 + "{}"}}, Write{"b", "", []byte(version2), time.Hour}, Write{"a", version2, []byte("other"), time.Hour})
			assertConflicts([]Conflict{{0, ""}}, Write{Key: "b", ExpectedVersion: version2})
			assertConflicts(nil, Write{Key: "b"}, Write{"a", version1, []byte(version2), time.Minute})
			assertConflicts([]Conflict{{0, version2}}, Write{Key: "a"})
			ttl := client.TTL(t.Context(), redisKeyPrefix+"a").Val()
			assertEqual(t, "TTL is that of the last write", ttl > 0 && ttl <= time.Minute, true)
		})
	}
}

func FuzzLoadRecord(f *testing.F) {
	f.Add(`12345678{"refilled":1,"created":1,"loss":5,"tool_loss":[{"tool":"a","gas":5}],"leases":[{"replica":"r","expires":9,"usage":{"total":1}}]}`)
	f.Add("short")
	f.Fuzz(func(t *testing.T, value string) {
		var cached, reloaded cachedRecord[walletRecord]
		cached.load(value)
		assertEqual(t, "version", cached.version, value[:min(len(value), versionLength)])
		cached.next = cached.record
		reloaded.load(string(cached.encodeNext(time.Hour).Value))
		assertEqual(t, "reloaded record", fmt.Sprint(reloaded.record), fmt.Sprint(cached.record))
	})
}
