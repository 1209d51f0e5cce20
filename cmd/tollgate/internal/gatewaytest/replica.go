package gatewaytest

import (
	"context"
	"net/http"
	"sync"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
)

// Replica is one gateway, with its own proxies to the node and the database.
type Replica struct {
	*app.App
	NodeProxy *NodeProxy
	Database  *TCPProxy

	harness   *Harness
	transport *http.Transport
	stop      sync.Once
}

// StartReplica adds a gateway to the deployment, and waits until it is ready.
func (h *Harness) StartReplica() *Replica {
	h.T.Helper()
	replica := Must(h.TryStartReplica())(h.T)
	replica.WaitUntilReady(true)
	if h.DirectStores == nil {
		h.DirectStores = Must(app.OpenDatabaseAndChain(context.Background(), &h.Options))(h.T)
		h.T.Cleanup(func() {
			defer h.DirectStores.Close()
			h.assertFinalState()
		})
	}
	return replica
}

// TryStartReplica starts a gateway without waiting for readiness, or returns its startup error.
func (h *Harness) TryStartReplica() (*Replica, error) {
	options := h.Options
	replica := &Replica{
		harness: h, transport: &http.Transport{MaxIdleConnsPerHost: 512},
		NodeProxy: NewNodeProxy(h.T, options.Secrets.RPCURLs[0]), Database: NewTCPProxy(h.T, options.Secrets.DatabaseURL),
	}
	options.Secrets.RPCURLs = append([]string{replica.NodeProxy.URL}, options.Secrets.RPCURLs[1:]...)
	options.Secrets.DatabaseURL = replica.Database.URL
	var err error
	if replica.App, err = app.Start(context.Background(), options); err != nil {
		return nil, err
	}
	h.T.Cleanup(func() {
		defer replica.transport.CloseIdleConnections()
		defer replica.stop.Do(replica.Abort)
		h.assertFinalState()
	})
	return replica, nil
}

// Isolate disconnects the replica from the database and the chain.
func (r *Replica) Isolate() {
	r.Database.Disconnect()
	r.NodeProxy.Intercept((*RPC).Drop)
}

// Crash stops the replica without letting it write to the database or the chain.
func (r *Replica) Crash() {
	r.Isolate()
	r.stop.Do(r.Abort)
}

// Restart crashes the first replica and replaces it with a new one.
func (h *Harness) Restart() {
	h.T.Helper()
	h.Crash()
	h.Replica = h.StartReplica()
}

// WaitUntilReady waits until /readyz succeeds if ready is true, or fails if it is false.
func (r *Replica) WaitUntilReady(ready bool) {
	r.harness.T.Helper()
	WaitUntil(r.harness.T, "the gateway's readiness changes", func() bool { return (r.Get("/readyz").Status == http.StatusOK) == ready })
}
