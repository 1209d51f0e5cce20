package membudget

import (
	"cmp"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

const (
	sweepInterval = 250 * time.Millisecond
	// stalledConnBytes is the cost of a connection in mid-request: stack, buffers, a header and a body's prefix.
	stalledConnBytes = 64 << 10
	// stalledCapacityDivisor gives the part of the capacity that stalled connections may cost.
	stalledCapacityDivisor = 4
)

// ListenerConfig configures NewListener.
type ListenerConfig struct {
	// MaxConns is the number of open connections above which idle ones are closed.
	MaxConns int
	// MaxHeaderBytes is the most that the server reads of one request's header.
	MaxHeaderBytes int64
	// GetAddress returns the address under which a peer is counted.
	GetAddress func(peer netip.Addr) netip.Addr
	// RejectHeader writes the response to a large header that does not fit in the budget.
	RejectHeader func(conn net.Conn, err error)
}

// Listener accepts connections of type *Conn, and bounds those that are idle or stalled.
type Listener struct {
	net.Listener
	budget *Budget
	config ListenerConfig

	mu             sync.Mutex
	conns          map[*Conn]struct{}
	sweepScheduled bool
}

// NewListener wraps the listener of an HTTP/1 server, which must call each connection's BeginRequest and EndRequest.
func (b *Budget) NewListener(inner net.Listener, config ListenerConfig) *Listener {
	return &Listener{Listener: inner, budget: b, config: config, conns: make(map[*Conn]struct{})}
}

// Accept returns the next connection.
func (l *Listener) Accept() (net.Conn, error) {
	inner, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &Conn{Conn: inner, listener: l, idleStart: time.Now()}
	if peer, ok := inner.RemoteAddr().(*net.TCPAddr); ok {
		c.address = l.config.GetAddress(peer.AddrPort().Addr())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns[c] = struct{}{}
	l.scheduleSweep()
	return c, nil
}

func (l *Listener) remove(c *Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.conns, c)
}

// scheduleSweep keeps a timer running for as long as there are connections. l.mu must be held.
func (l *Listener) scheduleSweep() {
	if l.sweepScheduled || len(l.conns) == 0 {
		return
	}
	l.sweepScheduled = true
	time.AfterFunc(sweepInterval, func() {
		l.sweep(time.Now())
		l.mu.Lock()
		defer l.mu.Unlock()
		l.sweepScheduled = false
		l.scheduleSweep()
	})
}

// candidate is a connection that a sweep may end.
type candidate struct {
	conn *Conn
	// age is how long it has been idle, or its lag.
	age  time.Duration
	cost int64
}

// sweep closes idle connections above MaxConns, and evicts stalled ones above their part of the capacity.
func (l *Listener) sweep(now time.Time) {
	l.mu.Lock()
	conns := slices.AppendSeq(make([]*Conn, 0, len(l.conns)), maps.Keys(l.conns))
	l.mu.Unlock()

	var idle, stalled []candidate
	excessConns, excessBytes := len(conns)-l.config.MaxConns, -l.budget.capacity/stalledCapacityDivisor
	for _, c := range conns {
		if lag := c.getLag(now); lag > reducedMaxLag {
			stalled = append(stalled, candidate{conn: c, age: lag, cost: stalledConnBytes + c.getUncountedWriteBytes()})
			excessBytes += stalled[len(stalled)-1].cost
		} else if excessConns > 0 {
			if idleTime := c.getIdleTime(now); idleTime > 0 {
				idle = append(idle, candidate{conn: c, age: idleTime, cost: 1})
			}
		}
	}
	// A brief stall is tolerated unless the stalled connections cost as much as the whole budget.
	if excessBytes < l.budget.capacity {
		stalled = slices.DeleteFunc(stalled, func(c candidate) bool { return c.age <= maxLag })
	}
	for _, c := range selectCandidates(stalled, excessBytes) {
		c.conn.evict()
	}
	for _, c := range selectCandidates(idle, int64(excessConns)) {
		// It fails only on a connection that is closed already.
		_ = c.conn.Close()
	}
}

// selectCandidates returns candidates that cost at least excess: the oldest of the addresses that cost most.
func selectCandidates(candidates []candidate, excess int64) []candidate {
	if excess <= 0 {
		return nil
	}
	addressCosts := make(map[netip.Addr]int64)
	for _, c := range candidates {
		addressCosts[c.conn.address] += c.cost
	}
	slices.SortFunc(candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(addressCosts[y.conn.address], addressCosts[x.conn.address]), cmp.Compare(y.age, x.age))
	})
	count := 0
	for ; count < len(candidates) && excess > 0; count++ {
		excess -= candidates[count].cost
	}
	return candidates[:count]
}

// getIdleTime returns zero unless the connection is between requests.
func (c *Conn) getIdleTime(now time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.phase != idlePhase {
		return 0
	}
	return now.Sub(c.idleStart)
}

// getUncountedWriteBytes returns the part of a pending write that no reservation covers, such as a page of a listing.
func (c *Conn) getUncountedWriteBytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.reservation.Load(); r != nil {
		return max(0, c.writeBytes-r.resultBytes.Load())
	}
	return c.writeBytes
}
