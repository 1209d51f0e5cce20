//go:build interop

package interop_test

import (
	"context"
	"testing"

	"github.com/tollgate/tollgate/challenge"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/subprocess"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func runRedisCommand(h *gatewaytest.Harness, arguments ...any) {
	h.T.Helper()
	client := gatewaytest.Must(challenge.Connect(h.Redis.URL() + "?read_timeout=1m"))(h.T)
	defer func() { _ = client.Close() }()
	gatewaytest.RequireNoError(h.T, client.Do(context.Background(), arguments...).Err())
}

func TestReadinessReportsARedisThatRejectsWrites(t *testing.T) {
	closedPort := gatewaytest.Must(subprocess.FreePort())(t)
	for _, c := range []struct {
		condition     string
		fail, restore []any
	}{
		{"out of memory", []any{"CONFIG", "SET", "maxmemory", 1}, []any{"CONFIG", "SET", "maxmemory", 0}},
		{"read-only", []any{"REPLICAOF", "127.0.0.1", closedPort}, []any{"REPLICAOF", "NO", "ONE"}},
		{"refusing writes", []any{"CONFIG", "SET", "min-replicas-to-write", 1}, []any{"CONFIG", "SET", "min-replicas-to-write", 0}},
	} {
		t.Run(c.condition, func(t *testing.T) {
			t.Parallel()
			h := gatewaytest.New(t)
			agent, request := h.NewFundedAgent(h.NewWallet(), gatewaytest.Price), h.NewPaidRequest(h.NewWallet(), gatewaytest.EchoToolPath, "{}")
			runRedisCommand(h, c.fail...)
			cause := "the challenge store is " + c.condition
			gatewaytest.WaitUntil(t, "/readyz reports: "+cause, func() bool { return h.Get("/readyz").Field("detail") == cause })
			h.Get("/readyz").AssertStatus(t, 503)
			h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath}).AssertStatus(t, 503, "detail", cause)
			h.Do(request).AssertStatus(t, 503)
			h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, "{}")).AssertStatus(t, 200)

			runRedisCommand(h, c.restore...)
			h.WaitUntilReady(true)
			h.Do(request).AssertStatus(t, 200)
		})
	}
}
