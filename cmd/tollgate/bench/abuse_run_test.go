//go:build bench

package bench_test

import (
	"bufio"
	"context"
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

	"github.com/prometheus/procfs"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

const (
	// memoryCapBytes is enforced by killing the process, like a container's limit, since a cgroup needs privileges. Unlike a
	// cgroup's usage, the resident size excludes the kernel's socket buffers.
	memoryCapBytes = 1e9

	targetMegabytes, targetLatencyRatio = 600, 3

	idleLatencyDuration    = 2 * blockTime
	legitimateCallInterval = 20 * time.Millisecond
	// These are the minimum intervals between one abusive sender's requests.
	repeatInterval, onlyOnce = time.Second, 24 * time.Hour
	// sendBufferBytes keeps the senders' unsent data from exhausting the TCP memory of the kernel that they share with the gateway.
	sendBufferBytes = 64 << 10
)

// abuseRun is one load against one gateway process.
type abuseRun struct {
	*server
	node     *gatewaytest.NodeProxy
	duration time.Duration
	// legitimateKey and abuserKey are header lines.
	legitimateKey, abuserKey string

	// ctx ends with the load.
	ctx      context.Context
	senders  sync.WaitGroup
	mu       sync.Mutex
	outcomes map[string]int
}

func (a *abuseRun) withAbuserKey(r request) request {
	r.headers += a.abuserKey
	return r
}

func (a *abuseRun) countOutcome(outcome string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ctx.Err() == nil {
		a.outcomes[outcome]++
	}
}

func encodeRequest(r request) []byte {
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %d\r\n\r\n%s", r.path, r.headers, len(r.body), r.body)
}

// sendEncoded writes a request, which may be incomplete, and reads a response. Any status but 200 is a *statusError.
func (c *caller) sendEncoded(message []byte) error {
	// A rejection may close the connection before the request has been written.
	_, _ = c.conn.Write(message)
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode == http.StatusOK {
		return err
	}
	return &statusError{status: response.StatusCode}
}

// callOnNewConn runs call on a connection that is closed when it returns, or when ctx ends.
func (a *abuseRun) callOnNewConn(ctx context.Context, call func(*caller) error) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(a.url, "http://"))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if err := conn.(*net.TCPConn).SetWriteBuffer(sendBufferBytes); err != nil {
		return err
	}
	return call(&caller{conn: conn, reader: bufio.NewReader(conn)})
}

// startSenders has each sender repeat send on a new connection until the load ends. n is the request's sequence number.
func (a *abuseRun) startSenders(senderCount int, interval time.Duration, send func(c *caller, n int) error) {
	var requestCount atomic.Int64
	for range senderCount {
		a.senders.Go(func() {
			for a.ctx.Err() == nil {
				next := time.After(interval)
				err := a.callOnNewConn(a.ctx, func(c *caller) error { return send(c, int(requestCount.Add(1))-1) })
				if rejection, ok := errors.AsType[*statusError](err); ok {
					a.countOutcome(strconv.Itoa(rejection.status))
				} else if err != nil {
					a.countOutcome("disconnected")
				} else {
					a.countOutcome("200")
				}
				select {
				case <-next:
				case <-a.ctx.Done():
				}
			}
		})
	}
}

// latencySample is the latencies of a legitimate caller, in ascending order, including those of failed calls.
type latencySample struct {
	latencies    []time.Duration
	failureCount int
}

func (s latencySample) getPercentile(percent int) float64 {
	return toMilliseconds(s.latencies[len(s.latencies)*percent/100])
}

// sampleLatency makes legitimate calls, one at a time, for duration. It reconnects after a failure.
func (a *abuseRun) sampleLatency(call func(*caller) error, duration time.Duration) (sample latencySample) {
	ctx, cancel := context.WithTimeout(a.Context(), duration+time.Minute)
	defer cancel()
	for end := time.Now().Add(duration); time.Now().Before(end); time.Sleep(legitimateCallInterval) {
		err := a.callOnNewConn(ctx, func(c *caller) error {
			for ; time.Now().Before(end); time.Sleep(legitimateCallInterval) {
				start := time.Now()
				err := call(c)
				sample.latencies = append(sample.latencies, time.Since(start))
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			if sample.failureCount++; sample.failureCount == 1 {
				a.Logf("first failed legitimate call: %v", err)
			}
		}
	}
	gatewaytest.AssertEqual(a, "a legitimate call was made", len(sample.latencies) > 0, true)
	slices.Sort(sample.latencies)
	return sample
}

// enforceMemoryCap kills the gateway if it exceeds memoryCapBytes. It returns the peak resident size when ctx ends.
func (a *abuseRun) enforceMemoryCap(ctx context.Context, gateway procfs.Proc) (peakBytes uint64) {
	for ; ; time.Sleep(20 * time.Millisecond) {
		if status, err := gateway.NewStatus(); err == nil {
			peakBytes = max(peakBytes, status.VmHWM)
		}
		if peakBytes > memoryCapBytes {
			a.gateway.Kill()
			a.Errorf("the gateway was killed at %d bytes of resident memory", peakBytes)
			return peakBytes
		} else if ctx.Err() != nil {
			return peakBytes
		}
	}
}

// measure runs a load, and adds its row to abuseRows.
func (a *abuseRun) measure(test abuseCase) {
	call := repeatWithKey(sizingRequest, a.legitimateKey)
	if test.legitimateCall != nil {
		call = test.legitimateCall(a)
	}
	// The first call of a paid sample then waits for a whole block, as the later ones do.
	a.waitForNextBlock()
	idle := a.sampleLatency(call, idleLatencyDuration)

	ctx, stop := context.WithCancel(a.Context())
	defer stop()
	a.ctx, a.outcomes = ctx, make(map[string]int)
	gateway, peakBytes := gatewaytest.Must(procfs.NewProc(a.pid))(a), make(chan uint64, 1)
	go func() { peakBytes <- a.enforceMemoryCap(ctx, gateway) }()
	cpuBefore, start := readCPU(a.T), time.Now()
	test.start(a)
	loaded := a.sampleLatency(call, a.duration)
	cores := readCPU(a.T).since(cpuBefore)["tollgate"].Seconds() / time.Since(start).Seconds()
	stop()
	a.senders.Wait()

	megabytes, ratio, targetStatus := float64(<-peakBytes)/1e6, loaded.getPercentile(50)/idle.getPercentile(50), "met"
	if megabytes >= targetMegabytes || ratio > targetLatencyRatio || loaded.failureCount > 0 {
		targetStatus = "**missed**"
	}
	abuseRows = append(abuseRows, fmt.Sprintf("| %s | %s | %s | %s / %s | %s / %s | %s | %d of %d | %s | %s |", test.name, formatNumber(megabytes), formatNumber(cores),
		formatNumber(idle.getPercentile(50)), formatNumber(idle.getPercentile(99)), formatNumber(loaded.getPercentile(50)), formatNumber(loaded.getPercentile(99)),
		formatNumber(ratio), loaded.failureCount, len(loaded.latencies), strings.TrimPrefix(fmt.Sprint(a.outcomes), "map"), targetStatus))
}

var abuseRows []string

func printAbuseRows() {
	if len(abuseRows) == 0 {
		return
	}
	fmt.Printf("\n| Load | Peak RSS (MB) | Gateway CPU (cores) | Idle p50 / p99 (ms) | Under load p50 / p99 (ms) | Ratio of p50 | Legitimate calls failed | The load's responses | Under %d MB and %dx |\n",
		targetMegabytes, targetLatencyRatio)
	fmt.Printf("%s|\n%s\n", strings.Repeat("|---", 9), strings.Join(abuseRows, "\n"))
}
