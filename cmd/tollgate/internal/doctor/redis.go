package doctor

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/challenge"
)

func (c *checker) checkRedis(ctx context.Context) CheckResult {
	client, err := challenge.Connect(c.deployment.Secrets.RedisURL)
	if err == nil {
		defer func() { _ = client.Close() }()
		err = client.Ping(ctx).Err()
	}
	if err != nil {
		return newResult(Failed, "%v", err).withFix("Start Redis, or correct the host and password in TOLLGATE_REDIS_URL.")
	}
	// Hosted servers often forbid CONFIG, and seldom INFO.
	info := redis.NewInfoCmd(ctx, "info")
	if client.Process(ctx, info) != nil || info.Item("Memory", "maxmemory") == "" {
		return newResult(OK, "it responds, but does not report its memory")
	}
	used, _ := strconv.ParseUint(info.Item("Memory", "used_memory"), 10, 64)
	limit, _ := strconv.ParseUint(info.Item("Memory", "maxmemory"), 10, 64)
	policy := info.Item("Memory", "maxmemory_policy")
	const raiseMemoryFix = "Raise maxmemory, or lower challenge_ttl."
	switch {
	// A cluster's client may have queried any node.
	case info.Item("Replication", "role") == "slave" && info.Item("Cluster", "cluster_enabled") != "1":
		return newResult(Failed, "this is a replica, which cannot store a challenge").withFix("Point TOLLGATE_REDIS_URL at the primary, or use redis+sentinel://.")
	case limit == 0:
		return newResult(OK, "it uses %d MiB, and has no limit", used>>20)
	case policy != "noeviction":
		return newResult(Warning, "when memory is full, %s evicts open challenges and rate counters, and valid payments are rejected", policy).
			withFix("Set maxmemory-policy to noeviction, on a Redis that holds nothing else.")
	case used >= limit:
		return newResult(Failed, "its %d MiB are full, so no challenge can be stored", limit>>20).withFix(raiseMemoryFix)
	case used >= limit/5*4:
		return newResult(Warning, "it uses %d%% of its memory, and when that is full no challenge can be stored", 100*used/limit).withFix(raiseMemoryFix)
	}
	return newResult(OK, "it uses %d of %d MiB, and evicts nothing", used>>20, limit>>20)
}
