// Package membudget bounds the request and response bytes that a replica holds at once.
//
// Each request has a Reservation in one Budget. A reservation that does not fit waits. While any does, clients that
// hold bytes and transfer them too slowly are disconnected. Smaller reservations may fill more of the budget than
// larger ones, and results more than requests, so small calls always have a reserve and admitted calls can finish.
package membudget

import (
	"net/netip"
	"sync"
	"time"
)

// DefaultCapacity returns a capacity at which several bodies of maxBodyBytes fit at once on every transport.
func DefaultCapacity(maxBodyBytes int64) int64 { return max(256<<20, 16*maxBodyBytes) }

// Size thresholds, which apply to a request's input and to its result separately.
const (
	// uncountedBytes belong to the fixed cost of a call, like its connection's buffers. An ordinary call takes no lock.
	uncountedBytes = 4 << 10
	maxSmallBytes  = 32 << 10
	maxMediumBytes = 256 << 10
)

// class selects the ceiling and the queue of a reservation. Lower classes are served first.
type class int

const (
	smallResult class = iota
	smallRequest
	mediumResult
	mediumRequest
	// largeResultGrowth adds to a result that is large already, so granting it leads to a release sooner.
	largeResultGrowth
	largeParse
	largeResult
	largeRequest
	classCount
)

func (c class) isRequest() bool { return c == smallRequest || c == mediumRequest || c == largeRequest }

// Ceilings are in units of capacity/ceilingScale. The remainder above the highest is for the overdraft.
const (
	ceilingScale = 32
	// largeRequestCeiling bounds the sum of large requests, so that capacity remains for their parsing and results.
	largeRequestCeiling = 12
)

// ceilings is the total usage up to which each class is granted.
var ceilings = [classCount]int64{
	smallResult: 30, smallRequest: 29, mediumResult: 26, mediumRequest: 25,
	largeResultGrowth: 24, largeParse: 24, largeResult: 22, largeRequest: 22,
}

// usage is the bytes that a reservation, an address or the whole replica holds.
type usage struct{ total, largeRequests int64 }

func (u *usage) add(change usage) {
	u.total += change.total
	u.largeRequests += change.largeRequests
}

func (u usage) fits(c class, size, capacity int64) bool {
	unit := capacity / ceilingScale
	return u.total+size <= ceilings[c]*unit && (c != largeRequest || u.largeRequests+size <= largeRequestCeiling*unit)
}

// account is the state of one client address. It exists while a reservation refers to it.
type account struct {
	usage
	reservationCount int
	// queues are ordered by the reservations' age.
	queues     [classCount][]*waiter
	parseSlots parseSlots
	// evictionCount is the number of recent evictions, the last of which was at lastEviction.
	evictionCount int
	lastEviction  time.Time
}

// Budget is the memory that a replica's requests share. It is safe for concurrent use.
type Budget struct {
	capacity int64
	// addressCapacity is the share of one address. It is large because all callers behind a proxy may have one address.
	addressCapacity int64
	parseSlots      parseSlots

	mu           sync.Mutex
	used         usage
	accounts     map[netip.Addr]*account
	reservations map[*Reservation]struct{}
	lastSequence uint64
	// queued holds, for each class, the accounts that have waiters.
	queued       [classCount]map[*account]struct{}
	waiterCounts [classCount]int
	// overdraftHolder is the one reservation that may exceed the ceilings. Results grow while they hold bytes,
	// so without it they could all wait for each other.
	overdraftHolder   *Reservation
	evictionScheduled bool
}

// New returns a budget of capacity bytes.
func New(capacity int64) *Budget {
	b := &Budget{
		capacity: capacity, addressCapacity: capacity / 4 * 3, parseSlots: newParseSlots(),
		accounts: make(map[netip.Addr]*account), reservations: make(map[*Reservation]struct{}),
	}
	for c := range b.queued {
		b.queued[c] = make(map[*account]struct{})
	}
	return b
}

// UsedBytes returns the bytes that are reserved now.
func (b *Budget) UsedBytes() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.overdraftHolder != nil {
		return b.used.total + b.overdraftHolder.overdraftBytes
	}
	return b.used.total
}

// fitsAddress exempts large parses from the address share, because parseSlots limits those per address.
func (b *Budget) fitsAddress(a *account, c class, size int64) bool {
	return c == largeParse || a.fits(c, size, b.addressCapacity)
}

func (b *Budget) fits(a *account, c class, size int64) bool {
	return b.used.fits(c, size, b.capacity) && b.fitsAddress(a, c, size)
}

// mayOverdraw reports whether a reservation could otherwise wait for ever: a result, or a body above the share.
func (b *Budget) mayOverdraw(c class, size int64) bool {
	if c.isRequest() {
		return !usage{}.fits(c, size, b.addressCapacity)
	}
	return c != largeParse
}

// register attaches r to its address's account, and returns false if r has been released. b.mu must be held.
func (b *Budget) register(r *Reservation) bool {
	// Release sets its own flag before it reads this one, so at least one side sees the other.
	r.registered.Store(true)
	if r.released.Load() {
		return false
	}
	if r.account == nil {
		if b.accounts[r.address] == nil {
			b.accounts[r.address] = new(account)
		}
		b.lastSequence++
		r.account, r.sequence, b.reservations[r] = b.accounts[r.address], b.lastSequence, struct{}{}
		r.account.reservationCount++
	}
	return true
}

// adjust changes the usage of r, of its address and of the replica. b.mu must be held.
func (b *Budget) adjust(r *Reservation, change usage) {
	r.used.add(change)
	r.account.add(change)
	b.used.add(change)
}

// grant adds size bytes to r, as an overdraft if they do not fit. b.mu must be held.
func (b *Budget) grant(r *Reservation, c class, size int64) {
	switch {
	case !b.fits(r.account, c, size):
		b.overdraftHolder = r
		r.overdraftBytes += size
	case c == largeRequest:
		b.adjust(r, usage{total: size, largeRequests: size})
	default:
		b.adjust(r, usage{total: size})
	}
}

// shrink returns size bytes that r was granted in class c.
func (b *Budget) shrink(r *Reservation, c class, size int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.account == nil {
		return
	}
	repaid := min(size, r.overdraftBytes)
	r.overdraftBytes -= repaid
	if b.overdraftHolder == r && r.overdraftBytes == 0 {
		b.overdraftHolder = nil
	}
	change := usage{total: repaid - size}
	if c == largeRequest {
		change.largeRequests = max(change.total, -r.used.largeRequests)
	}
	b.adjust(r, change)
	b.dispatch()
}

// unregister returns all of r's bytes, and ends its waits.
func (b *Budget) unregister(r *Reservation) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.account == nil {
		return
	}
	for len(r.waiters) > 0 {
		b.wake(r.waiters[0])
	}
	b.adjust(r, usage{total: -r.used.total, largeRequests: -r.used.largeRequests})
	if b.overdraftHolder == r {
		b.overdraftHolder = nil
	}
	r.account.reservationCount--
	if r.account.reservationCount == 0 {
		delete(b.accounts, r.address)
	}
	delete(b.reservations, r)
	r.account = nil
	b.dispatch()
}
