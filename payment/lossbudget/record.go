package lossbudget

import (
	"encoding/binary"
	"encoding/json/v2"
	"math/rand/v2"
	"time"
)

const (
	// leaseDuration is how long the calls in flight of a replica that crashed still count.
	leaseDuration = 15 * time.Second
	// leaseRenewalInterval lets two renewals fail before a lease expires.
	leaseRenewalInterval = 5 * time.Second

	// creditTTL is the lifetime of an unused record that holds credit. The ledger replaces it afterwards.
	creditTTL = 24 * time.Hour
	// lossTTL is the time in which any budget refills.
	lossTTL = time.Hour
	// emptyTTL is short because a wallet with no funds can create a record.
	emptyTTL = time.Minute
)

// cachedRecord is a stored record as this replica last read or wrote it.
type cachedRecord[Record any] struct {
	key     string
	version string
	record  Record
	// next and nextVersion are those of the write in progress.
	next        Record
	nextVersion string
}

// load replaces the cached record with a stored value. If the Store has lost the key, or the value is not
// a record, the cached record is kept, and the next write restores it.
func (c *cachedRecord[Record]) load(value string) {
	c.version = value[:min(len(value), versionLength)]
	var stored Record
	if json.Unmarshal([]byte(value[len(c.version):]), &stored) == nil {
		c.record = stored
	}
}

// encodeNext returns the write that stores c.next.
func (c *cachedRecord[Record]) encodeNext(ttl time.Duration) Write {
	// Records hold only integers, addresses and validated names, so encoding cannot fail.
	body, _ := json.Marshal(&c.next)
	value := binary.LittleEndian.AppendUint64(make([]byte, 0, versionLength+len(body)), rand.Uint64())
	c.nextVersion = string(value)
	return Write{Key: c.key, ExpectedVersion: c.version, Value: append(value, body...), TTL: ttl}
}

// commitNext makes c.next the cached record. If it was not stored, the version stays, so that a later
// write stores it unless another replica has written meanwhile.
func (c *cachedRecord[Record]) commitNext(stored bool) {
	c.record = c.next
	if stored {
		c.version = c.nextVersion
	}
}

// lease is what one replica has in flight.
type lease[Usage any] struct {
	ReplicaID string `json:"replica"`
	// ExpiresAt is in Unix seconds.
	ExpiresAt int64 `json:"expires"`
	Usage     Usage `json:"usage"`
}

func newLease[Usage any](replicaID string, now time.Time, usage Usage) lease[Usage] {
	return lease[Usage]{replicaID, now.Add(leaseDuration).Unix(), usage}
}

// filterOtherLeases returns a new slice of the unexpired leases of replicas other than replicaID.
func filterOtherLeases[Usage any](leases []lease[Usage], replicaID string, now time.Time) (others []lease[Usage]) {
	for _, l := range leases {
		if l.ReplicaID != replicaID && l.ExpiresAt > now.Unix() {
			others = append(others, l)
		}
	}
	return others
}

// refillClock is the Unix second up to which a record has been refilled.
type refillClock int64

// advance returns the seconds to refill. The clock never moves back, so clock skew between replicas refills nothing twice.
func (c *refillClock) advance(now time.Time) int64 {
	elapsed := max(0, now.Unix()-int64(*c))
	*c += refillClock(elapsed)
	return min(elapsed, int64(creditTTL/time.Second))
}
