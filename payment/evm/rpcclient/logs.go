package rpcclient

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
)

const (
	maxLogSpan = 2000
	// maxLogBytes is about 6,000 logs. It bounds a scan's memory if the node has no limit of its own.
	maxLogBytes = 4 << 20
	// successesBeforeWidening consecutive responses double the span, because the rejection that halved it
	// may have applied only to blocks with many logs.
	successesBeforeWidening = 16
)

// LogFilter selects one contract's logs in the blocks From to To inclusive. Topics[0] must name at least one event.
type LogFilter struct {
	Contract common.Address
	Topics   [][]common.Hash
	From, To uint64
}

// logSpans stores how many blocks one request can cover, per event,
// so that scanning a frequent event does not slow the search for a rare one.
type logSpans struct{ byEvent sync.Map }

func (s *logSpans) getSpan(event common.Hash) uint64 {
	stored, _ := s.byEvent.Load(event)
	span, _ := stored.(uint64)
	return cmp.Or(span, maxLogSpan)
}

func (s *logSpans) setSpan(event common.Hash, span uint64) {
	s.byEvent.Store(event, min(span, maxLogSpan))
}

// ScanLogs reads the range in chunks, and calls visit with each chunk's logs and last block.
// Providers limit the range with nonstandard errors, so any error halves the span, as does an oversized response.
func (c *Client) ScanLogs(ctx context.Context, filter LogFilter, visit func(logs []*types.Log, lastBlock uint64) error) error {
	event := filter.Topics[0][0]
	for chunk, successCount := filter, 0; chunk.From <= filter.To; {
		span := c.logSpans.getSpan(event)
		chunk.To = min(filter.To, chunk.From+span-1)
		logs, queried, err := c.fetchLogs(ctx, chunk)
		switch {
		case err == nil:
		case !queried:
			return err
		case chunk.To == chunk.From || ctx.Err() != nil:
			// The range was not the cause, so the next scan starts with the full span.
			c.logSpans.setSpan(event, maxLogSpan)
			return err
		default:
			c.logSpans.setSpan(event, (chunk.To-chunk.From+1)/2)
			successCount = 0
			continue
		}
		if err := visit(logs, chunk.To); err != nil {
			return err
		}
		if successCount++; successCount%successesBeforeWidening == 0 {
			c.logSpans.setSpan(event, 2*span)
		}
		chunk.From = chunk.To + 1
	}
	return nil
}

// fetchLogs queries only endpoints that have the whole range, because some nodes omit missing blocks
// without an error. queried is false if there was no such endpoint.
func (c *Client) fetchLogs(ctx context.Context, filter LogFilter) (logs Logs, queried bool, err error) {
	// A single block cannot be split, so it has no response limit.
	limited := ctx
	if filter.To > filter.From {
		limited = withResponseLimit(ctx, maxLogBytes)
	}
	err = c.tryEndpoints(ctx, func(e *endpoint) error {
		if err := c.requireBlock(ctx, e, filter.To); err != nil {
			return err
		}
		queried = true
		return e.call(limited, c.chain, &logs, "eth_getLogs", struct {
			Address common.Address  `json:"address"`
			Topics  [][]common.Hash `json:"topics"`
			From    hexutil.Uint64  `json:"fromBlock"`
			To      hexutil.Uint64  `json:"toBlock"`
		}{filter.Contract, filter.Topics, hexutil.Uint64(filter.From), hexutil.Uint64(filter.To)})
	})
	return logs, queried, err
}

func (c *Client) requireBlock(ctx context.Context, e *endpoint, block uint64) error {
	if block <= e.knownBlock.Load() {
		return nil
	}
	var head Header
	if err := e.call(ctx, c.chain, &head, "eth_getBlockByNumber", formatBlockTag(nil), false); err != nil {
		return err
	}
	if e.knownBlock.Store(uint64(head.Number)); uint64(head.Number) < block {
		return fmt.Errorf("%s is at block %d, and does not have block %d yet", e.label, head.Number, block)
	}
	return nil
}
