package membudget

import (
	"context"
	"net"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxTransferDuration defines the minimum transfer rate: a whole body or response within this time.
	maxTransferDuration = 8 * time.Second
	minTransferBytes    = 64 << 10
	// writeChunkBytes is the step in which a long write reports progress.
	writeChunkBytes = 256 << 10
	// maxUncountedHeaderBytes may be read before MaxHeaderBytes is reserved.
	maxUncountedHeaderBytes = 16 << 10
)

// phase is the state of an HTTP/1 connection's current request.
type phase int

const (
	idlePhase phase = iota
	headerPhase
	bodyPhase
	// handlerPhase has a read pending only because net/http watches for a disconnect.
	handlerPhase
)

// Conn is a client connection that measures its lag: the time spent waiting for the client,
// less the time that the transferred bytes would take at the required rate.
type Conn struct {
	net.Conn
	listener *Listener
	address  netip.Addr
	// reservation is the latest one that was made for the connection.
	reservation atomic.Pointer[Reservation]

	mu    sync.Mutex
	phase phase
	lag   time.Duration
	// readStart and writeStart are zero unless that operation is pending.
	idleStart, readStart, writeStart     time.Time
	headerBytes, uploadBytes, writeBytes int64
	headerReservation                    *Reservation
	uploadEvicted                        bool
}

// BeginRequest reports that the request's header has been read.
func (c *Conn) BeginRequest(hasBody bool) {
	if hasBody {
		c.setPhase(bodyPhase)
	} else {
		c.setPhase(handlerPhase)
	}
}

// EndRequest reports that the response has been written.
func (c *Conn) EndRequest() { c.setPhase(idlePhase) }

func (c *Conn) setPhase(next phase) {
	c.mu.Lock()
	header := c.headerReservation
	c.phase, c.lag, c.headerBytes, c.uploadBytes, c.headerReservation = next, 0, 0, 0, nil
	if next == idlePhase {
		c.idleStart = time.Now()
	}
	c.mu.Unlock()
	if header != nil {
		header.Release()
	}
}

func (c *Conn) setUploadSize(size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.uploadBytes = size
}

// endUpload reports whether the upload was evicted. After an incomplete one net/http still reads, to discard the rest.
func (c *Conn) endUpload(complete bool) (evicted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if complete {
		c.phase, c.lag = handlerPhase, 0
	}
	return c.uploadEvicted
}

func (c *Conn) isReceiving() bool { return c.phase == headerPhase || c.phase == bodyPhase }

// addProgress accounts for an operation since start that moved byteCount of transferBytes. c.mu must be held.
func (c *Conn) addProgress(start time.Time, byteCount int, transferBytes int64) {
	credit := maxTransferDuration * time.Duration(byteCount) / time.Duration(max(transferBytes, minTransferBytes))
	c.lag = max(0, c.lag+time.Since(start)-credit)
}

func (c *Conn) Read(p []byte) (int, error) {
	if err := c.reserveLargeHeader(); err != nil {
		return 0, err
	}
	c.mu.Lock()
	if c.uploadEvicted {
		c.mu.Unlock()
		return 0, os.ErrDeadlineExceeded
	}
	if c.isReceiving() {
		c.readStart = time.Now()
	}
	c.mu.Unlock()

	byteCount, err := c.Conn.Read(p)

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isReceiving() && !c.readStart.IsZero() {
		c.addProgress(c.readStart, byteCount, c.uploadBytes)
	}
	c.readStart = time.Time{}
	if c.phase == idlePhase && byteCount > 0 {
		c.phase = headerPhase
	}
	if c.phase == headerPhase {
		c.headerBytes += int64(byteCount)
	}
	return byteCount, err
}

func (c *Conn) reserveLargeHeader() error {
	c.mu.Lock()
	if c.headerBytes <= maxUncountedHeaderBytes || c.headerReservation != nil {
		c.mu.Unlock()
		return nil
	}
	header, config := c.listener.budget.NewReservation(c.address, c), c.listener.config
	c.headerReservation = header
	c.mu.Unlock()
	// net/http holds a header line twice while it parses it.
	err := header.ReserveRequest(context.Background(), 2*config.MaxHeaderBytes)
	if err != nil {
		config.RejectHeader(c, err)
		// After Close, net/http writes no response of its own.
		_ = c.Close()
	}
	return err
}

func (c *Conn) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		chunk := p[written:min(len(p), written+writeChunkBytes)]
		outermost := c.beginWrite(len(p))
		var byteCount int
		byteCount, err = c.Conn.Write(chunk)
		if outermost {
			c.endWrite(byteCount)
		}
		written += byteCount
	}
	return written, err
}

// TrackWrite measures write, which sends a short response and may bypass Write, as time spent waiting for the client.
func (c *Conn) TrackWrite(write func()) {
	if c.beginWrite(0) {
		defer c.endWrite(minTransferBytes)
	}
	write()
}

func (c *Conn) beginWrite(size int) (outermost bool) {
	if r := c.reservation.Load(); r != nil {
		r.endDecoding()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.writeStart.IsZero() {
		return false
	}
	c.writeStart, c.writeBytes = time.Now(), int64(size)
	return true
}

func (c *Conn) endWrite(byteCount int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.addProgress(c.writeStart, byteCount, c.writeBytes)
	c.writeStart, c.writeBytes = time.Time{}, 0
}

// getLag returns zero unless the server is waiting for the client now.
func (c *Conn) getLag(now time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !c.writeStart.IsZero():
		return c.lag + now.Sub(c.writeStart)
	case c.isReceiving() && !c.readStart.IsZero():
		return c.lag + now.Sub(c.readStart)
	}
	return 0
}

// evict aborts the transfer that the server is waiting for, if any.
// For an upload it fails only the reads, so that the handler can send an error response.
func (c *Conn) evict() {
	c.mu.Lock()
	writing := !c.writeStart.IsZero()
	if !writing && c.phase == bodyPhase {
		c.uploadEvicted = true
		// This and the calls below fail only on a connection that is closed already.
		_ = c.SetReadDeadline(time.Now())
	}
	closing := writing || c.phase == headerPhase
	c.mu.Unlock()
	if !closing {
		return
	}
	// A reset frees the kernel's send buffer too.
	if tcp, ok := c.Conn.(interface{ SetLinger(seconds int) error }); ok {
		_ = tcp.SetLinger(0)
	}
	_ = c.Close()
}

// CloseWrite lets net/http deliver an error response before it closes a connection with unread input.
func (c *Conn) CloseWrite() error {
	if tcp, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return tcp.CloseWrite()
	}
	return nil
}

// Close closes the connection, and stops counting it.
func (c *Conn) Close() error {
	err := c.Conn.Close()
	c.listener.remove(c)
	c.setPhase(handlerPhase)
	return err
}
