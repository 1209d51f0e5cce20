package challenge

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Every command blocks a request, so a fast 503 is preferable to long retries.
const (
	redisTimeout = 2 * time.Second
	redisRetries = 1
)

var errInvalidURL = errors.New("not a Redis URL such as redis://:password@host:6379/0, " +
	"redis+sentinel://host:26379?master_name=name or redis+cluster://host:6379?addr=other:6379")

// Connect returns a client for a single server, Sentinel or Cluster, selected by the scheme of url.
// Its error omits url, which contains a password.
func Connect(url string) (redis.UniversalClient, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	scheme, topology, _ := strings.Cut(strings.ToLower(scheme), "+")
	url = scheme + "://" + rest
	switch topology {
	case "":
		if o, err := redis.ParseURL(url); err == nil {
			applyDefaultTimeouts(&o.DialTimeout, &o.ReadTimeout, &o.MaxRetries, &o.DialerRetries)
			return redis.NewClient(o), nil
		}
	case "sentinel":
		if o, err := redis.ParseFailoverURL(url); err == nil && o.MasterName != "" {
			applyDefaultTimeouts(&o.DialTimeout, &o.ReadTimeout, &o.MaxRetries, &o.DialerRetries)
			return redis.NewFailoverClient(o), nil
		}
	case "cluster":
		if o, err := redis.ParseClusterURL(url); err == nil {
			applyDefaultTimeouts(&o.DialTimeout, &o.ReadTimeout, &o.MaxRetries, &o.DialerRetries)
			return redis.NewClusterClient(o), nil
		}
	}
	return nil, errInvalidURL
}

// applyDefaultTimeouts sets the timeouts and retry counts that the URL omits.
func applyDefaultTimeouts(dialTimeout, readTimeout *time.Duration, retries, dialAttempts *int) {
	*dialTimeout, *readTimeout = cmp.Or(*dialTimeout, redisTimeout), cmp.Or(*readTimeout, redisTimeout)
	*retries, *dialAttempts = cmp.Or(*retries, redisRetries), cmp.Or(*dialAttempts, 1)
}
