package httpapi

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/payment"
)

// maxUnacknowledgedBytes is how much of a response may still be in transit when its call is committed as delivered.
// Waiting for the last bytes too would add a round trip to the time in which a crash refunds a delivered call.
const maxUnacknowledgedBytes = 32 << 10

// deliveryWriter is the response writer of a route that can return a paid result. It measures how much of that result is sent.
type deliveryWriter struct {
	http.ResponseWriter
	// ctx ends when the caller disconnects.
	ctx  context.Context
	conn *countingConn
	// charge is set once the response that is about to be written holds its result. /mcp sets it from another goroutine.
	charge atomic.Pointer[payment.ChargeResult]

	// deferredStatus is the status of a paid response whose header waits for the length of its body.
	deferredStatus int
	hasFailed      bool
}

// deliveryTracker finishes each paid call according to how much of its response was sent.
type deliveryTracker struct {
	closeCharge func(context.Context, *payment.ChargeResult)
	// streamCommits are the commits of streams whose handlers have returned.
	streamCommits sync.WaitGroup
}

// trackDelivery wraps a handler that can return a paid result, and that calls expectDelivery before it writes one.
func (t *deliveryTracker) trackDelivery(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, response := c.Request().Context(), c.Response()
		w := &deliveryWriter{ResponseWriter: response.Writer, ctx: ctx, conn: getCountingConn(ctx)}
		response.Writer, w.conn.delivery = w, w
		bytesBefore := w.conn.bytesWritten.Load()
		defer func() {
			response.Writer, w.conn.delivery = w.ResponseWriter, nil
			if charge := w.charge.Load(); charge != nil {
				t.closeCharge(ctx, charge)
			}
		}()

		err := next(c)
		charge := w.charge.Load()
		if charge == nil || !response.Committed {
			return err
		}
		if w.deferredStatus != 0 {
			w.ResponseWriter.WriteHeader(w.deferredStatus)
		}
		if response.Status != http.StatusOK || w.deferredStatus != 0 {
			return err
		}
		isStream, maxOutstanding := charge.StreamedBytes > 0, maxUnacknowledgedBytes
		if isStream && ctx.Err() != nil {
			maxOutstanding = 0
		}
		readBefore := w.conn.bytesRead.Load()
		flushErr := http.NewResponseController(w.ResponseWriter).Flush()
		sentBytes := w.conn.bytesWritten.Load() - bytesBefore
		isComplete := err == nil && flushErr == nil && !w.hasFailed && (sentBytes <= int64(maxOutstanding) || w.waitForTransmission(maxOutstanding))
		switch {
		case isComplete && isStream:
			// A stream ends only when the handler returns, and its caller must not wait for the commit.
			w.charge.Store(nil)
			t.streamCommits.Go(func() {
				charge.Finish(payment.DeliveryComplete)
				t.closeCharge(ctx, charge)
			})
		case isComplete:
			charge.Finish(payment.DeliveryComplete)
			// A client sends its next request only once it has the response.
			if w.conn.bytesRead.Load() == readBefore && !w.waitForTransmission(0) {
				charge.Reopen(ctx)
			}
		case sentBytes > 0 && !isStream:
			charge.Finish(payment.DeliveryPartial)
		}
		return err
	}
}

// waitForTransmission reports whether all but maxOutstanding bytes of the response reach the caller.
// The wait counts as a blocked write, so that the memory budget can disconnect a caller that does not read.
func (w *deliveryWriter) waitForTransmission(maxOutstanding int) (received bool) {
	getMeteredConn(w.ctx).TrackWrite(func() { received = w.conn.waitForAcknowledgement(w.ctx, maxOutstanding) })
	return received
}

// expectDelivery records that the next response on the connection of ctx holds the result of charge. It must precede
// that response. If the response is never sent, the charge is finished as undelivered when the handler returns.
func expectDelivery(ctx context.Context, charge *payment.ChargeResult) {
	getCountingConn(ctx).delivery.charge.Store(charge)
}

func (w *deliveryWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *deliveryWriter) WriteHeader(status int) {
	if w.charge.Load() != nil && status == http.StatusOK {
		w.deferredStatus = status
		return
	}
	w.ResponseWriter.WriteHeader(status)
}

// Write takes a paid result that is not a stream in one call. Its Content-Length lets the caller
// have the whole response before the commit, where chunks would end only when the handler returns.
func (w *deliveryWriter) Write(body []byte) (int, error) {
	if w.deferredStatus != 0 {
		// A caller that has closed only its sending side could still read a result that is not charged.
		if err := w.ctx.Err(); err != nil {
			w.deferredStatus = http.StatusServiceUnavailable
			return 0, err
		}
		w.Header().Set(echo.HeaderContentLength, strconv.Itoa(len(body)))
		w.ResponseWriter.WriteHeader(w.deferredStatus)
		w.deferredStatus = 0
	}
	count, err := w.ResponseWriter.Write(body)
	w.hasFailed = w.hasFailed || err != nil
	return count, err
}
