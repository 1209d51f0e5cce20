package e2e_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/tools"
)

// withLargeResult makes the echo tool return size bytes without delay, and counts its runs in runCount.
func withLargeResult(size int, runCount *atomic.Int64) func(*gatewaytest.Harness) {
	result := bytes.Repeat([]byte("x"), size)
	return func(h *gatewaytest.Harness) {
		h.GetToolDefinition("echo").Prepare = func(json.RawMessage) (tools.Run, error) {
			return func(context.Context, tools.Caller) (tools.Output, error) {
				runCount.Add(1)
				return tools.Output{ContentType: "text/plain", Body: result}, nil
			}, nil
		}
	}
}

func TestResponseAbortedByTheCallerIsChargedOnceAndReturnedToItsRetry(t *testing.T) {
	const size = 7 << 20
	var runCount atomic.Int64
	h := startHarness(t, withLargeResult(size, &runCount))
	second, wallet := h.StartReplica(), h.NewWallet()
	retry := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	connection := dialAndSend(h, h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody))
	gatewaytest.AssertEqual(t, "status line", gatewaytest.Must(bufio.NewReader(connection).ReadString('\n'))(t), "HTTP/1.1 200 OK\r\n")
	gatewaytest.AssertEqual(t, "joinable calls during the download", h.QueryCount(`SELECT count(*) FROM payments WHERE collector_until > now()`), 1)

	// The retry arrives before the result is stored.
	unlock := lockResults(h)
	gatewaytest.RequireNoError(t, connection.Close())
	waitUntilJoinable(h)
	response := second.DoAsync(retry)
	waitUntilJoined(h)
	unlock()
	gatewaytest.AssertEqual(t, "length of the retry's result", len(response().AssertStatus(t, 200).Body), size)
	gatewaytest.AssertEqual(t, "tool runs", runCount.Load(), 1)
	h.WaitForStatus(getOnlyPaymentID(h), audit.Delivered)
	h.AssertSpent(wallet, gatewaytest.Price)
}

// lockResults blocks every write of a large result, until the returned function is called.
// It holds a lock that a trigger takes, since a lock on the table would block the statement that changes states too.
func lockResults(h *gatewaytest.Harness) (unlock func()) {
	t := h.T
	t.Helper()
	gatewaytest.Must(h.DB.Exec(t.Context(), `
		CREATE FUNCTION wait_for_lock() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(402); RETURN NEW; END $$;
		CREATE TRIGGER wait_for_lock BEFORE INSERT ON results FOR EACH ROW WHEN (octet_length(NEW.body) > 100000) EXECUTE FUNCTION wait_for_lock()`))(t)
	transaction := gatewaytest.Must(h.DB.Begin(t.Context()))(t)
	unlock = func() { _ = transaction.Rollback(context.Background()) }
	t.Cleanup(unlock)
	gatewaytest.Must(transaction.Exec(t.Context(), `SELECT pg_advisory_xact_lock(402)`))(t)
	return unlock
}

func TestBlockedWriteOfALargeResultDelaysNoOtherCallAndLosesNoCharge(t *testing.T) {
	h := startHarness(t, withLargeResult(1<<20, new(atomic.Int64)), func(h *gatewaytest.Harness) { h.GetToolDefinition("echo").Timeout = 2 * time.Second })
	agent := h.NewFundedAgent(h.NewWallet(), gatewaytest.InitialBalance)
	unlock := lockResults(h)
	large := agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)
	// The handler keeps this connection until the result is stored.
	large.IdempotencyKey, large.Header = testIdempotencyKey, map[string]string{"Connection": "close"}
	id := h.Do(large).AssertStatus(t, 200).PaymentID()

	small := agent.NewPostRequest(gatewaytest.ExpensiveToolPath, helloBody)
	small.IdempotencyKey = testIdempotencyKey + "-small"
	h.WaitForStatus(h.Do(small).AssertStatus(t, 200).PaymentID(), audit.Delivered)
	waitUntilCount(h, "the call has outlasted its initial lease", 1,
		`SELECT count(*) FROM payments WHERE tool = 'echo' AND state = 'settled' AND created_at < now() - interval '4 seconds'`)
	unlock()
	h.WaitForStatus(id, audit.Delivered)
	h.AssertAccountBalance(agent, gatewaytest.InitialBalance-gatewaytest.Price-gatewaytest.ExpensiveToolPrice)
}
