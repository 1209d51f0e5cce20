package mcpproxy

import (
	"context"
	"crypto/sha256"
	"encoding/json/jsontext"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tollgate/tollgate/gateway/mcpserver"
	"github.com/tollgate/tollgate/payment/client"
)

const (
	// The Go SDK sends a cancellation from another goroutine, so a host's retry can arrive before it.
	// A call waits this long for the cancellation of an identical call that is still running.
	cancellationGrace = 100 * time.Millisecond
	// A cancellation can race with the response, and the host then discards the response. A later cancellation
	// is ignored: the TypeScript SDK sends one whenever a finished call's abort signal fires.
	lateCancellationWindow = 2 * time.Second
)

// callRecord is one tools/call. Only callTracker changes it, under its mutex.
type callRecord struct {
	digest     [sha256.Size]byte
	requestID  jsonrpc.ID
	cancelled  bool
	finishedAt time.Time
	outcome    paidCall
}

// isInheritable reports whether the call has a payment whose result the host has not received.
func (r *callRecord) isInheritable() bool {
	return r.outcome.interrupted || r.cancelled && r.outcome.isPaidResult()
}

// callTracker passes the payment or result of a cancelled or interrupted call to the host's next identical call.
type callTracker struct {
	mutex   sync.Mutex
	records []*callRecord
	// changed is closed, and replaced, when a call is cancelled or finishes.
	changed chan struct{}
}

func newCallTracker() *callTracker { return &callTracker{changed: make(chan struct{})} }

func digestCall(call mcpserver.Call) [sha256.Size]byte {
	arguments := jsontext.Value(slices.Clone(call.Arguments))
	// Arguments that do not compact are compared as they are.
	_ = arguments.Compact()
	return sha256.Sum256(append([]byte(call.Tool+"\x00"), arguments...))
}

// begin records a call, and returns the outcome that it inherits, or the zero value.
// It first waits for an identical call that is cancelled to finish.
func (t *callTracker) begin(ctx context.Context, call mcpserver.Call) (*callRecord, paidCall) {
	record := &callRecord{digest: digestCall(call), requestID: call.RequestID}
	graceEnded := time.After(cancellationGrace)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	defer func() { t.records = append(t.records, record) }()
	for ctx.Err() == nil {
		mustWait := false
		for index, earlier := range t.records {
			switch {
			case earlier.digest != record.digest:
			case earlier.isInheritable():
				t.records = slices.Delete(t.records, index, index+1)
				return record, earlier.outcome
			case earlier.finishedAt.IsZero():
				mustWait = mustWait || earlier.cancelled || graceEnded != nil
			}
		}
		if !mustWait {
			break
		}
		changed := t.changed
		t.mutex.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-graceEnded:
			graceEnded = nil
		}
		t.mutex.Lock()
	}
	return record, paidCall{}
}

// finish stores the call's outcome for as long as a cancellation or an identical call can still need it.
func (t *callTracker) finish(ctx context.Context, record *callRecord, outcome paidCall) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	record.outcome, record.finishedAt, record.cancelled = outcome, time.Now(), record.cancelled || ctx.Err() != nil
	t.notifyChange()
	time.AfterFunc(lateCancellationWindow, func() { t.expire(record) })
}

func (t *callTracker) expire(record *callRecord) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if remaining := client.ResumeWindow - time.Since(record.finishedAt); record.isInheritable() && remaining > 0 {
		time.AfterFunc(remaining, func() { t.expire(record) })
		return
	}
	t.records = slices.DeleteFunc(t.records, func(r *callRecord) bool { return r == record })
}

func (t *callTracker) markCancelled(requestID jsonrpc.ID) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, record := range t.records {
		record.cancelled = record.cancelled || record.requestID == requestID
	}
	t.notifyChange()
}

func (t *callTracker) notifyChange() {
	close(t.changed)
	t.changed = make(chan struct{})
}

// observeCancellations is MCP middleware. The SDK ends a running call's context by itself,
// but ignores the cancellation of a call that has already returned.
func (t *callTracker) observeCancellations(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if params, _ := request.GetParams().(*mcp.CancelledParams); params != nil {
			if requestID, err := jsonrpc.MakeID(params.RequestID); err == nil {
				t.markCancelled(requestID)
			}
		}
		return next(ctx, method, request)
	}
}
