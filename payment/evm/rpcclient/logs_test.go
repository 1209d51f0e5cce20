package rpcclient

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"pgregory.net/rapid"
)

func newBlockFilter(from, to uint64) LogFilter {
	return LogFilter{Topics: [][]common.Hash{{{1}}}, From: from, To: to}
}

// newLogNode has one log of the given size in each block up to its head, and omits later blocks without an error.
func newLogNode(t *testing.T, head uint64, size func(block uint64) uint64) *fakeNode {
	p := newFakeNode(t, chainID, func(params []json.RawMessage) (any, error) {
		var filter struct{ FromBlock, ToBlock hexutil.Uint64 }
		err := json.Unmarshal(params[0], &filter)
		logs := []*types.Log{}
		for block := uint64(filter.FromBlock); block <= min(uint64(filter.ToBlock), head); block++ {
			logs = append(logs, &types.Log{Topics: []common.Hash{}, Data: make([]byte, size(block))})
		}
		return logs, err
	})
	p.head.Store(head)
	return p
}

func getMinimalLogSize(uint64) uint64 { return 1 }

// scanChunkSizes returns the number of logs in each chunk of a scan.
func scanChunkSizes(t *testing.T, client *Client, filter LogFilter) (string, error) {
	var counts []int
	err := client.ScanLogs(t.Context(), filter, func(logs []*types.Log, _ uint64) error {
		counts = append(counts, len(logs))
		return nil
	})
	return fmt.Sprint(counts), err
}

func TestScanLogsVisitsEachBlockOnceInOrder(t *testing.T) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	var limit atomic.Uint64
	// One node serves every case, so each scan starts with the span that the last one left.
	client := dialNodes(t, newFakeNode(t, chainID, func(params []json.RawMessage) (any, error) {
		var filter struct{ FromBlock, ToBlock hexutil.Uint64 }
		if err := json.Unmarshal(params[0], &filter); err != nil || uint64(filter.ToBlock-filter.FromBlock) >= limit.Load() {
			return nil, errors.New("range too wide")
		}
		// The two logs mark the ends of the requested range.
		return []*types.Log{{BlockNumber: uint64(filter.FromBlock), Topics: []common.Hash{}}, {BlockNumber: uint64(filter.ToBlock), Topics: []common.Hash{}}}, nil
	}).URL)
	rapid.Check(t, func(rt *rapid.T) {
		limit.Store(rapid.Uint64Range(1, 5000).Draw(rt, "cap"))
		next := rapid.Uint64Range(0, 1<<40).Draw(rt, "from")
		last := next + rapid.Uint64Range(0, 30*limit.Load()).Draw(rt, "length")
		err := client.ScanLogs(t.Context(), newBlockFilter(next, last), func(logs []*types.Log, lastBlock uint64) error {
			if logs[0].BlockNumber != next || logs[1].BlockNumber != lastBlock {
				return fmt.Errorf("read %d to %d, expected %d to %d", logs[0].BlockNumber, logs[1].BlockNumber, next, lastBlock)
			}
			next = lastBlock + 1
			return nil
		})
		if err != nil || next != last+1 {
			rt.Fatalf("stopped before block %d of %d: %v", next, last, err)
		}
	})

	limit.Store(0)
	if err := client.ScanLogs(t.Context(), newBlockFilter(0, 5000), nil); !IsRPCError(err) {
		t.Errorf("a node that rejects a single block returned %v", err)
	}
}

func TestScanLogsSplitsARangeWithLargeResponses(t *testing.T) {
	// In hex, each block's log is a third of the limit, and the last one's is over it.
	const last = 7
	busy := newLogNode(t, 100, func(block uint64) uint64 {
		if block > last {
			return 1
		}
		return maxLogBytes / 6 * (1 + 3*(block/last))
	})
	fallback := newLogNode(t, 100, getMinimalLogSize)
	client := dialNodes(t, busy.URL, fallback.URL)
	if actual, err := scanChunkSizes(t, client, newBlockFilter(0, last)); err != nil || actual != "[2 2 2 1 1]" {
		t.Errorf("got chunks of %s blocks: %v", actual, err)
	}
	if fallback.calls.Load() != 0 {
		t.Error("an oversized response caused a failover")
	}

	rare := LogFilter{Topics: [][]common.Hash{{{2}}}, From: 37, To: 100}
	if actual, err := scanChunkSizes(t, client, rare); err != nil || actual != "[64]" {
		t.Errorf("another event was read in chunks of %s blocks: %v", actual, err)
	}
}

func TestScanLogsSkipsALaggingNode(t *testing.T) {
	lagging, current := newLogNode(t, 50, getMinimalLogSize), newLogNode(t, 300, getMinimalLogSize)
	if actual, err := scanChunkSizes(t, dialNodes(t, lagging.URL, current.URL), newBlockFilter(1, 300)); err != nil || actual != "[300]" {
		t.Errorf("with the second URL at the head, read %s: %v", actual, err)
	}

	client := dialNodes(t, current.URL, lagging.URL)
	current.down.Store(true)
	if actual, err := scanChunkSizes(t, client, newBlockFilter(1, 300)); actual != "[]" || !strings.Contains(fmt.Sprint(err), "RPC URL 2 is at block 50") {
		t.Errorf("with no URL at the head, read %s: %v", actual, err)
	}

	capped := newFakeNode(t, chainID, func(params []json.RawMessage) (any, error) {
		var filter struct{ FromBlock, ToBlock hexutil.Uint64 }
		if err := json.Unmarshal(params[0], &filter); err != nil || filter.ToBlock-filter.FromBlock >= 150 {
			return nil, errors.New("range too wide")
		}
		return []*types.Log{}, nil
	})
	if actual, err := scanChunkSizes(t, dialNodes(t, capped.URL, lagging.URL), newBlockFilter(1, 300)); err != nil || actual != "[0 0]" {
		t.Errorf("with the first URL rejecting a wide range, read %s: %v", actual, err)
	}
}
