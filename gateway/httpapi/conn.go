package httpapi

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/tollgate/tollgate/tools/membudget"
)

// countingListener wraps each TCP connection in a countingConn.
type countingListener struct{ net.Listener }

func (l countingListener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &countingConn{TCPConn: accepted.(*net.TCPConn), readReturned: make(chan struct{}, 1)}, nil
}

// countingConn counts its bytes, and can wait until the peer has acknowledged them. It serves one request at a time.
type countingConn struct {
	*net.TCPConn
	bytesRead, bytesWritten atomic.Int64
	// readReturned is signaled when the peer sends data or closes, either of which may acknowledge a response.
	readReturned chan struct{}
	// delivery is set during a request that can return a paid result.
	delivery *deliveryWriter
}

func (c *countingConn) Write(p []byte) (int, error) {
	count, err := c.TCPConn.Write(p)
	c.bytesWritten.Add(int64(count))
	return count, err
}

func (c *countingConn) Read(p []byte) (int, error) {
	count, err := c.TCPConn.Read(p)
	c.bytesRead.Add(int64(count))
	select {
	case c.readReturned <- struct{}{}:
	default:
	}
	return count, err
}

// A bare acknowledgement wakes no reader, so the socket is polled.
const minAcknowledgementPoll, maxAcknowledgementPoll = 5 * time.Millisecond, 80 * time.Millisecond

// waitForAcknowledgement waits until the peer has acknowledged all but maxOutstanding of the bytes written.
// It reports false if the connection is reset first, or after responseWriteTimeout. ctx is the request's.
func (c *countingConn) waitForAcknowledgement(ctx context.Context, maxOutstanding int) bool {
	deadline := time.Now().Add(responseWriteTimeout)
	for interval := minAcknowledgementPoll; ; interval = min(2*interval, maxAcknowledgementPoll) {
		// The reset is read first, so that the count is final if there was one.
		reset := ctx.Err() != nil && isReset(c.TCPConn)
		outstanding, err := countUnacknowledgedBytes(c.TCPConn)
		if err == nil && outstanding <= maxOutstanding {
			return true
		}
		if err != nil || reset || time.Now().After(deadline) {
			return false
		}
		select {
		case <-c.readReturned:
		case <-time.After(interval):
		}
	}
}

type connKey struct{}

// withConn is the public server's ConnContext. Its connections are a membudget.Conn around a countingConn.
func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

func getMeteredConn(ctx context.Context) *membudget.Conn {
	return ctx.Value(connKey{}).(*membudget.Conn)
}

func getCountingConn(ctx context.Context) *countingConn {
	return getMeteredConn(ctx).Conn.(*countingConn)
}
