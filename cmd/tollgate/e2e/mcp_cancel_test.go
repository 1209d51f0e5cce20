package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/gateway/mcpcancel"
)

const headerMCPSessionID = "Mcp-Session-Id"

func newMCPMessage(sessionID, fields string) gatewaytest.Request {
	request := newMCPCall("", "{}")
	request.Body, request.Header[headerMCPSessionID] = `{"jsonrpc":"2.0",`+fields+`}`, sessionID
	return request
}

func initializeMCPSession(h *gatewaytest.Harness) (sessionID string) {
	h.T.Helper()
	response := h.Do(newMCPMessage("", `"id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test"}}`))
	sessionID = response.AssertStatus(h.T, http.StatusOK).Header.Get(headerMCPSessionID)
	gatewaytest.AssertEqual(h.T, "the session id's length", len(sessionID), 26)
	return sessionID
}

func sendMCPCancellation(t *testing.T, replica *gatewaytest.Replica, sessionID, requestID string) {
	t.Helper()
	fields := fmt.Sprintf(`"method":"notifications/cancelled","params":{"requestId":%s}`, requestID)
	replica.Do(newMCPMessage(sessionID, fields)).AssertStatus(t, http.StatusAccepted)
}

// startBlockedMCPCall starts a prepaid call with request id 1, and returns once its tool runs.
func startBlockedMCPCall(h *gatewaytest.Harness, agent gatewaytest.Agent, sessionID string) (readResponse func() gatewaytest.Response) {
	request := newMCPCall("echo", blockingBody)
	request.APIKey, request.Header[headerMCPSessionID] = agent.APIKey, sessionID
	readResponse = h.DoAsync(request)
	<-h.Upstream.Blocked
	return readResponse
}

func waitForCancellationSubscribers(h *gatewaytest.Harness, count int64) {
	h.T.Helper()
	client := redis.NewClient(gatewaytest.Must(redis.ParseURL(h.Redis.URL()))(h.T))
	defer func() { _ = client.Close() }()
	gatewaytest.WaitUntil(h.T, "every replica has subscribed", func() bool {
		return client.PubSubNumSub(context.Background(), mcpcancel.Channel).Val()[mcpcancel.Channel] == count
	})
}

func TestMCPCancellationOnAnotherReplicaWithholdsAndRefundsTheResult(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.Options.Settings.ResumeWindow = time.Second })
	other, agent, sessionID := h.StartReplica(), h.NewFundedAgent(h.NewWallet(), gatewaytest.Price), initializeMCPSession(h)
	waitForCancellationSubscribers(h, 2)
	readResponse := startBlockedMCPCall(h, agent, sessionID)
	sendMCPCancellation(t, other, sessionID, "1")
	gatewaytest.WaitUntil(t, "the call has no collector", func() bool { return h.QueryCount(`SELECT count(*) FROM payments WHERE collector_until <= now()`) == 1 })
	h.Upstream.Release()
	gatewaytest.AssertEqual(t, "the body of the cancelled request's response", readResponse().AssertStatus(t, http.StatusAccepted).Body, "")
	h.WaitUntilIdle()
	h.AssertAccountBalance(agent, gatewaytest.Price)
}

func TestMCPCancellationAffectsOnlyItsOwnRunningRequest(t *testing.T) {
	h := startHarness(t)
	agent, sessionID := h.NewFundedAgent(h.NewWallet(), gatewaytest.Price), initializeMCPSession(h)
	readResponse := startBlockedMCPCall(h, agent, sessionID)
	sendMCPCancellation(t, h.Replica, initializeMCPSession(h), "1")
	sendMCPCancellation(t, h.Replica, "", "1")
	sendMCPCancellation(t, h.Replica, sessionID, "2")
	sendMCPCancellation(t, h.Replica, sessionID, `"1"`)
	h.Upstream.Release()
	assertMCPResult(t, readResponse(), http.StatusOK, "hold", "true")
	sendMCPCancellation(t, h.Replica, sessionID, "1")
	h.WaitUntilIdle()
	h.AssertAccountBalance(agent, 0)
}
