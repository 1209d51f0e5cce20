package devstack

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/alicebob/miniredis/v2"
)

// RedisOptions configures StartRedis.
type RedisOptions struct {
	// Real selects redis-server, if it is installed, instead of miniredis.
	Real bool
}

// Redis is a private server that keeps nothing on disk. It is safe for concurrent use.
type Redis struct {
	// binaryPath is empty for miniredis.
	binaryPath string
	password   string
	port       port

	mu     sync.Mutex
	stop   func()
	closed bool
}

// StartRedis starts a server on a free loopback port. ctx bounds only the start: the caller must call Close.
func StartRedis(ctx context.Context, options RedisOptions) (*Redis, error) {
	r := &Redis{password: rand.Text()}
	if program, err := exec.LookPath("redis-server"); options.Real && err == nil {
		r.binaryPath = program
	}
	var err error
	if r.port, err = r.startServer(ctx); err != nil {
		return nil, fmt.Errorf("start Redis: %w", err)
	}
	return r, nil
}

func (r *Redis) startServer(ctx context.Context) (port, error) {
	return startOnPort(ctx, r.port, func(port port) error {
		if r.IsReal() {
			return r.startRedisServer(ctx, port)
		}
		return r.startMiniredis(port)
	})
}

func (r *Redis) startRedisServer(ctx context.Context, port port) error {
	// The configuration is passed on standard input, since every user can read a command line.
	cmd := exec.Command(r.binaryPath, "-")
	cmd.Stdin = strings.NewReader(fmt.Sprintf("bind %s\nport %s\nrequirepass %s\nsave \"\"\ndbfilename tollgate-%s.rdb\n", loopback, port, r.password, rand.Text()))
	cmd.Dir, cmd.Env = "/", []string{"LC_ALL=C"}
	server, err := startServerProcess(ctx, cmd, nil, syscall.SIGKILL)
	if err == nil {
		r.stop = server.stop
	}
	return err
}

func (r *Redis) startMiniredis(port port) error {
	server := miniredis.NewMiniRedis()
	server.RequireAuth(r.password)
	if err := server.StartAddr(port.address()); err != nil {
		return err
	}
	stopping := make(chan struct{})
	var clock sync.WaitGroup
	clock.Go(func() { expireKeys(server, stopping) })
	r.stop = func() {
		close(stopping)
		clock.Wait()
		server.Close()
	}
	return nil
}

// expireKeys advances miniredis's clock until stopping is closed. Its keys do not expire otherwise.
func expireKeys(server *miniredis.Miniredis, stopping <-chan struct{}) {
	const minInterval = 20 * time.Millisecond
	for last := time.Now(); ; {
		// FastForward visits every key under the server's lock, so the interval grows with its duration.
		interval := max(minInterval, 20*time.Since(last))
		select {
		case <-stopping:
			return
		case <-time.After(min(interval, time.Second)):
		}
		now := time.Now()
		server.FastForward(now.Sub(last))
		last = now
	}
}

// URL returns the connection URL, including the password.
func (r *Redis) URL() string {
	address := url.URL{Scheme: "redis", User: url.UserPassword("", r.password), Host: r.port.address()}
	return address.String()
}

// IsReal reports whether the server is redis-server and not miniredis.
func (r *Redis) IsReal() bool { return r.binaryPath != "" }

// Stop terminates the server and discards its data.
func (r *Redis) Stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stop != nil {
		r.stop()
		r.stop = nil
	}
}

// Start restarts a stopped server, with no data, on the same port.
func (r *Redis) Start(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return fmt.Errorf("start Redis: %w", errClosed)
	}
	if r.stop != nil {
		return nil
	}
	if _, err := r.startServer(ctx); err != nil {
		return fmt.Errorf("start Redis: %w", err)
	}
	return nil
}

// Close stops the server permanently.
func (r *Redis) Close() error {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.Stop()
	return nil
}
