package lossbudget

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

// versionLength is the length of the random prefix that identifies each stored value.
const versionLength = 8

// Write replaces one value.
type Write struct {
	Key string
	// ExpectedVersion is the prefix that the stored value must have, or empty if Key must not exist.
	ExpectedVersion string
	// Value begins with its own version. If it is empty, Key is only compared.
	Value []byte
	TTL   time.Duration
}

// Conflict is a Write whose key has another version.
type Conflict struct {
	// Index is that of the Write.
	Index int
	// Value is the stored value, or empty if the key does not exist.
	Value string
}

// Store holds the records that replicas share.
type Store interface {
	// CompareAndSwap applies all writes atomically, or applies none and returns the conflicts.
	CompareAndSwap(ctx context.Context, writes []Write) ([]Conflict, error)
}

// redisKeyPrefix has a hash tag, since a script's keys must share a slot in Redis Cluster.
const redisKeyPrefix = "{tollgate:loss}:"

// A key that already has the new value is no conflict: the client resends a script whose reply it lost.
var compareAndSwapScript = redis.NewScript(fmt.Sprintf(`
local conflicts = {}
for i, key in ipairs(KEYS) do
	local stored = redis.call('GET', key) or ''
	if string.sub(stored, 1, %d) ~= ARGV[3*i-2] and (stored == '' or stored ~= ARGV[3*i-1]) then
		conflicts[#conflicts+1] = i-1
		conflicts[#conflicts+1] = stored
	end
end
if #conflicts == 0 then
	for i, key in ipairs(KEYS) do
		if ARGV[3*i-1] ~= '' then
			redis.call('SET', key, ARGV[3*i-1], 'PX', ARGV[3*i])
		end
	end
end
return conflicts`, versionLength))

// RedisStore is a Store on one Redis server, Sentinel or Cluster.
type RedisStore struct{ Client redis.Scripter }

// CompareAndSwap implements Store in one round trip.
func (s RedisStore) CompareAndSwap(ctx context.Context, writes []Write) ([]Conflict, error) {
	keys, arguments := make([]string, len(writes)), make([]any, 0, 3*len(writes))
	for i, write := range writes {
		keys[i] = redisKeyPrefix + write.Key
		arguments = append(arguments, write.ExpectedVersion, write.Value, write.TTL.Milliseconds())
	}
	reply, err := compareAndSwapScript.Run(ctx, s.Client, keys, arguments...).Slice()
	if err != nil {
		return nil, fmt.Errorf("write %d loss budget records: %w", len(writes), err)
	}
	var conflicts []Conflict
	for i := 0; i+1 < len(reply); i += 2 {
		index, isIndex := reply[i].(int64)
		value, isValue := reply[i+1].(string)
		if !isIndex || !isValue || index < 0 || index >= int64(len(writes)) {
			return nil, fmt.Errorf("write %d loss budget records: reply element %d is not an index and a value", len(writes), i)
		}
		conflicts = append(conflicts, Conflict{int(index), value})
	}
	return conflicts, nil
}
