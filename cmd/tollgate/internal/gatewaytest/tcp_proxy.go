package gatewaytest

import (
	"context"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// TCPProxy forwards TCP connections to a server, until a test disconnects them.
type TCPProxy struct {
	// URL is the server's URL, with the proxy's address as its host.
	URL string

	server      string
	beforeReply atomic.Pointer[func()]
	mu          sync.Mutex
	// connected is canceled by Disconnect, which closes every connection.
	connected  context.Context
	disconnect context.CancelFunc
}

// NewTCPProxy starts a proxy for the server at serverURL.
func NewTCPProxy(t testing.TB, serverURL string) *TCPProxy {
	address, err := url.Parse(serverURL)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &TCPProxy{server: address.Host}
	address.Host = listener.Addr().String()
	p.URL = address.String()
	p.Reconnect()
	t.Cleanup(func() {
		_ = listener.Close()
		p.Disconnect()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.forwardConnection(client)
		}
	}()
	return p
}

// Disconnect closes every connection, and each new one until Reconnect.
func (p *TCPProxy) Disconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.disconnect()
}

// Reconnect accepts new connections again.
func (p *TCPProxy) Reconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.connected == nil || p.connected.Err() != nil {
		p.connected, p.disconnect = context.WithCancel(context.Background())
	}
}

// BeforeReply sets a hook that runs before data from the server is forwarded. If the hook calls Disconnect, the data is lost.
func (p *TCPProxy) BeforeReply(call func()) { p.beforeReply.Store(&call) }

func (p *TCPProxy) forwardConnection(client net.Conn) {
	p.mu.Lock()
	ctx, cancel := context.WithCancel(p.connected)
	p.mu.Unlock()
	defer cancel()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.server)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() {
		_, _ = io.Copy(server, client)
		cancel()
	}()
	for buffer := make([]byte, 32<<10); ; {
		n, err := server.Read(buffer)
		if call := p.beforeReply.Load(); call != nil && n > 0 {
			(*call)()
		}
		if ctx.Err() != nil {
			return
		}
		if _, writeErr := client.Write(buffer[:n]); err != nil || writeErr != nil {
			return
		}
	}
}
