//go:build chaos

package chaos

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/anvil"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/devchain"
)

const blockTime = time.Second

// chain is anvil with Circle's token. The test mines its blocks, because anvil's own miner could run during a reorg.
type chain struct {
	devchain.Controls
	t *testing.T
	// mu keeps the gateways from observing a partial block or reorg, which no real node exposes.
	mu sync.RWMutex
	// includedAt maps a contracts.AuthorizationID to the time.Time of the first block that included it. A reorg removes no entry.
	includedAt sync.Map
}

// newChain returns a chain that mines each transaction at once, until startMining.
func newChain(t *testing.T) *chain {
	node := gatewaytest.Must(anvil.Start(t.Context(), anvil.Options{}))(t)
	t.Cleanup(func() { gatewaytest.RequireNoError(t, node.Close()) })
	return &chain{Controls: node.Controls, t: t}
}

func (c *chain) callRPC(result any, method string, args ...any) {
	if err := c.Client.Client().CallContext(context.Background(), result, method, args...); err != nil {
		c.t.Errorf("%s: %v", method, err)
	}
}

func (c *chain) startMining() {
	c.callRPC(nil, "evm_setAutomine", false)
	runPeriodically(c.t, blockTime, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.callRPC(nil, "evm_mine")
		c.recordInclusions()
	})
}

// recordInclusions adds the newest block's authorizations to includedAt. The caller holds mu, so no gateway has seen that block.
func (c *chain) recordInclusions() {
	var logs []*types.Log
	c.callRPC(&logs, "eth_getLogs", map[string]any{"address": c.Network.Token, "fromBlock": "latest", "toBlock": "latest"})
	for _, event := range contracts.ParseAuthorizationEvents(c.Network.Token, logs) {
		c.includedAt.LoadOrStore(event.AuthorizationID, time.Now())
	}
}

// dropPending empties the transaction pool, and returns the number of transactions dropped.
func (c *chain) dropPending() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	var pool struct{ Pending, Queued hexutil.Uint }
	c.callRPC(&pool, "txpool_status")
	c.callRPC(nil, "anvil_dropAllTransactions")
	return int(pool.Pending + pool.Queued)
}

// reorg replaces the newest depth blocks with empty ones, and returns the number of transactions removed. It does nothing if
// those blocks are already empty.
func (c *chain) reorg(depth int) (removed int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var head hexutil.Uint64
	c.callRPC(&head, "eth_blockNumber")
	for returned := range hexutil.Uint64(depth) {
		var count hexutil.Uint
		c.callRPC(&count, "eth_getBlockTransactionCountByNumber", head-returned)
		removed += int(count)
	}
	if removed > 0 {
		c.callRPC(nil, "anvil_reorg", depth, []any{})
		// anvil_reorg also rewinds the chain's clock.
		c.callRPC(nil, "evm_setTime", time.Now().Unix())
	}
	return removed
}

// forward sends a gateway's RPC call to the node.
func (c *chain) forward(call *gatewaytest.RPC) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	call.Forward()
}

// runPeriodically calls step once per period until the test ends.
func runPeriodically(t *testing.T, period time.Duration, step func()) {
	var loop sync.WaitGroup
	t.Cleanup(loop.Wait)
	loop.Go(func() {
		for ticks := time.Tick(period); t.Context().Err() == nil; <-ticks {
			step()
		}
	})
}

// sleep returns false if ctx ends before d has elapsed.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
