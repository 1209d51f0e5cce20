package membudget

import (
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

// pipeListener accepts in-memory connections, whose waits take simulated time.
type pipeListener struct {
	net.Listener
	client net.Conn
}

func (l *pipeListener) Accept() (server net.Conn, err error) {
	server, l.client = net.Pipe()
	return server, nil
}

func newTestListener(b *Budget, maxConns int) *Listener {
	return b.NewListener(new(pipeListener), ListenerConfig{
		MaxConns: maxConns, MaxHeaderBytes: 128 << 10,
		RejectHeader: func(conn net.Conn, err error) { _, _ = io.WriteString(conn, err.Error()) },
	})
}

func acceptConn(t *testing.T, l *Listener) (server *Conn, client net.Conn) {
	accepted, err := l.Accept()
	requireNoError(t, err)
	t.Cleanup(func() { _ = accepted.Close() })
	return accepted.(*Conn), l.Listener.(*pipeListener).client
}

// serveResult reserves and writes a result on a new connection. The channel gets the outcome.
func serveResult(t *testing.T, l *Listener, size int64) (client net.Conn, outcome chan error) {
	server, client := acceptConn(t, l)
	server.BeginRequest(false)
	r, outcome := l.budget.NewReservation(makeAddress(1), server), make(chan error, 1)
	go func() {
		defer r.Release()
		err := ReserveResult(WithReservation(t.Context(), r), size)
		if err == nil {
			_, err = server.Write(make([]byte, size))
		}
		outcome <- err
	}()
	synctest.Wait()
	return client, outcome
}

func readAtRate(client net.Conn, bytesPerSecond int64) {
	for {
		if _, err := io.CopyN(io.Discard, client, bytesPerSecond/10); err != nil {
			return
		}
		time.Sleep(time.Second / 10)
	}
}

func TestSlowReaderIsEvictedOnlyUnderPressure(t *testing.T) {
	for name, test := range map[string]struct {
		bytesPerSecond            int64
		pressure, expectsEviction bool
	}{
		"slow, alone":          {bytesPerSecond: 100 << 10},
		"slow, under pressure": {bytesPerSecond: 100 << 10, pressure: true, expectsEviction: true},
		"fast, under pressure": {bytesPerSecond: 2 * mebibyte, pressure: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l := newTestListener(New(8*mebibyte), 10)
				client, outcome := serveResult(t, l, 8*mebibyte)
				go readAtRate(client, test.bytesPerSecond)
				if test.pressure {
					_, ctx := startRequest(t, l.budget, 2)
					requireNoError(t, ReserveResult(ctx, 8*mebibyte))
				}
				if err := <-outcome; (err != nil) != test.expectsEviction {
					t.Errorf("the write returned %v, expected eviction: %t", err, test.expectsEviction)
				}
				requireNoError(t, client.Close())
				time.Sleep(time.Second)
			})
		})
	}
}

func TestStalledUploadIsEvictedForAWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newTestListener(New(4*mebibyte), 10)
		server, client := acceptConn(t, l)
		server.BeginRequest(true)
		stalled, outcome := l.budget.NewReservation(makeAddress(1), server), make(chan error, 1)
		go func() {
			defer stalled.Release()
			_, err := stalled.ReadBody(t.Context(), Body{Reader: server, Length: mebibyte, Limit: mebibyte, CopyCount: 1})
			outcome <- err
		}()
		_, err := client.Write(make([]byte, mebibyte-1))
		requireNoError(t, err)
		time.Sleep(time.Minute)
		requireUsedBytes(t, l.budget, mebibyte)

		r, ctx := startRequest(t, l.budget, 1)
		requireNoError(t, r.ReserveRequest(ctx, mebibyte))
		requireExhausted(t, <-outcome, false)
	})
}

func TestLargeHeaderIsCountedUntilItsRequestBegins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newTestListener(New(testCapacity), 10)
		server, client := acceptConn(t, l)
		go func() { _, _ = io.Copy(io.Discard, server) }()
		_, err := client.Write(make([]byte, maxUncountedHeaderBytes+1))
		requireNoError(t, err)
		synctest.Wait()
		requireUsedBytes(t, l.budget, 256<<10)
		server.BeginRequest(false)
		requireUsedBytes(t, l.budget, 0)
	})
}

func countClosed(clients []net.Conn) (closedCount int) {
	for _, client := range clients {
		if errors.Is(client.SetDeadline(time.Time{}), io.ErrClosedPipe) {
			closedCount++
		}
	}
	return closedCount
}

func TestOldestIdleConnectionsAboveTheLimitAreClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newTestListener(New(testCapacity), 6)
		var clients []net.Conn
		for index := range 10 {
			server, client := acceptConn(t, l)
			if index == 0 {
				server.BeginRequest(false)
			}
			clients = append(clients, client)
			time.Sleep(time.Millisecond)
		}
		time.Sleep(time.Second)
		if total, oldestIdle := countClosed(clients), countClosed(clients[1:5]); total != 4 || oldestIdle != 4 {
			t.Fatalf("%d connections were closed, %d of them among the 4 oldest idle ones; expected 4 and 4", total, oldestIdle)
		}
	})
}

func TestStalledHeadersAboveTheirPartOfTheCapacityAreClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const allowedCount = 8
		l := newTestListener(New(allowedCount*stalledConnBytes*stalledCapacityDivisor), 100)
		var clients []net.Conn
		for range 20 {
			server, client := acceptConn(t, l)
			go func() { _, _ = io.Copy(io.Discard, server) }()
			_, err := io.WriteString(client, "POST /")
			requireNoError(t, err)
			clients = append(clients, client)
		}
		time.Sleep(2 * maxLag)
		if closedCount := countClosed(clients); closedCount != 20-allowedCount {
			t.Fatalf("%d connections were closed, expected %d", closedCount, 20-allowedCount)
		}
	})
}
