//go:build bench

package bench_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

// request is a POST, with its headers as lines.
type request struct{ path, headers, body string }

const sizingArguments = `{"equity":"100000","entry_price":"185.50","stop_price":"180.00","direction":"long"}`

var sizingRequest = request{path: "/tools/calculate_position_size/call", body: sizingArguments}

func (r request) withHeader(header, value string) request {
	r.headers += header + ": " + value + "\r\n"
	return r
}

// caller is one connection of the load generator, which must use little CPU since it shares the machine.
type caller struct {
	conn   net.Conn
	reader *bufio.Reader
	out    []byte
}

// statusError is a response with an unexpected status.
type statusError struct {
	status int
	body   []byte
}

func (e *statusError) Error() string { return fmt.Sprintf("%d: %.200s", e.status, e.body) }

// post returns a response whose body the caller must read and close.
func (c *caller) post(r request, expected int) (*http.Response, error) {
	c.out = c.out[:0]
	for _, part := range []string{"POST ", r.path, " HTTP/1.1\r\nHost: localhost\r\n", r.headers, "Content-Length: ", strconv.Itoa(len(r.body)), "\r\n\r\n", r.body} {
		c.out = append(c.out, part...)
	}
	if _, err := c.conn.Write(c.out); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil || response.StatusCode == expected {
		return response, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return nil, &statusError{response.StatusCode, body}
}

func (c *caller) exchange(r request, expected int) (http.Header, error) {
	response, err := c.post(r, expected)
	if err != nil {
		return nil, err
	}
	return response.Header, response.Body.Close()
}

// load is a closed loop: each caller repeats call until duration has elapsed.
type load struct {
	callers  int
	duration time.Duration
	call     func(c *caller, n int) error
}

// run is the result of a load. Its rate covers the time from the first request to the last response.
type run struct {
	// calls counts the served calls, and shed those that got a 503, whose callers waited for its Retry-After.
	calls, shed       int
	rate              float64
	p50, p99, slowest time.Duration
	cpu               cpuTimes
	// failure is the first call that failed, which ends the run.
	failure error
}

func (r run) String() string {
	return fmt.Sprintf("%.1f calls/s, p50 %s, p99 %s, CPU per call %s, shed %d, failure: %v", r.rate, r.p50, r.p99, r.cpu.formatPerCall(r.calls), r.shed, r.failure)
}

// failureOrShed returns the run's failure, or an error if any call was shed.
func (r run) failureOrShed() error {
	if r.failure == nil && r.shed > 0 {
		return fmt.Errorf("%d calls got 503", r.shed)
	}
	return r.failure
}

func (s *server) runLoad(l load) (r run) {
	connections := make([]*caller, l.callers)
	for i := range connections {
		conn := gatewaytest.Must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))(s)
		defer conn.Close() //nolint:errcheck // All responses have been read.
		gatewaytest.RequireNoError(s, conn.SetDeadline(time.Now().Add(l.duration+2*time.Minute)))
		connections[i] = &caller{conn: conn, reader: bufio.NewReaderSize(conn, 8<<10)}
	}
	latencies := make([][]time.Duration, l.callers)
	var next atomic.Int64
	var failure atomic.Pointer[error]
	var all sync.WaitGroup
	cpuBefore, startedAt := readCPU(s.T), time.Now()
	for i, c := range connections {
		all.Go(func() {
			for more := true; more; more = time.Since(startedAt) < l.duration && failure.Load() == nil {
				at := time.Now()
				err := l.call(c, int(next.Add(1))-1)
				if rejection, ok := errors.AsType[*statusError](err); ok && rejection.status == http.StatusServiceUnavailable {
					time.Sleep(2 * time.Second)
					continue
				} else if err != nil {
					failure.CompareAndSwap(nil, &err)
				}
				latencies[i] = append(latencies[i], time.Since(at))
			}
		})
	}
	all.Wait()
	sorted := slices.Sorted(slices.Values(slices.Concat(latencies...)))
	r.calls, r.shed = len(sorted), int(next.Load())-len(sorted)
	gatewaytest.AssertEqual(s, "some call got a status other than 503", r.calls > 0, true)
	r.rate, r.cpu = float64(r.calls)/time.Since(startedAt).Seconds(), readCPU(s.T).since(cpuBefore)
	r.p50, r.p99, r.slowest = sorted[r.calls/2], sorted[r.calls*99/100], sorted[r.calls-1]
	if err := failure.Load(); err != nil {
		r.failure = *err
	}
	return r
}

// runRequests sends requests round-robin, and fails the test unless each gets the expected status.
func (s *server) runRequests(callers int, duration time.Duration, expected int, requests ...request) run {
	r := s.runLoad(load{callers, duration, func(c *caller, n int) error {
		_, err := c.exchange(requests[n%len(requests)], expected)
		return err
	}})
	s.Logf("%s, %d callers: %s", requests[0].path, callers, r)
	gatewaytest.RequireNoError(s, r.failureOrShed())
	return r
}

func toMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
