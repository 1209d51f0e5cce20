package devchain

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/miner"
)

var errClosed = errors.New("the local chain is closed")

// Now is the later of the wall clock and the head's time. Each block adds at least a second,
// so a chain that mines fast runs ahead of the wall clock.
func (c *Chain) Now() time.Time {
	now, head := time.Now(), c.headTime()
	if head.After(now) {
		return head
	}
	return now
}

// Commit seals a block with the pending transactions, if any.
func (c *Chain) Commit() {
	panicOnError(c.withLock(func() error { return c.sealBlock(true) }))
}

// DropPending empties the transaction pool.
func (c *Chain) DropPending() {
	panicOnError(c.withLock(func() error {
		c.eth.TxPool().Clear()
		return nil
	}))
}

// AdvanceTime seals an empty block at Now plus d. Pending transactions stay pending.
func (c *Chain) AdvanceTime(d time.Duration) error {
	if d < 0 {
		return fmt.Errorf("the chain's time cannot go back by %s", -d)
	}
	return c.withLock(func() error {
		block, err := c.buildBlock(c.head(), c.Now().Add(d), empty)
		if err != nil {
			return err
		}
		return c.insertBlock(block)
	})
}

// Reorg replaces the last depth blocks by depth+1 empty ones, in one step. It also empties the pool,
// to which the node returns their transactions. The chain's time does not go back.
func (c *Chain) Reorg(depth int) error {
	return c.withLock(func() error {
		head, now := c.head(), c.Now()
		if depth < 1 || uint64(depth) > head.Number.Uint64() {
			return fmt.Errorf("cannot replace %d blocks of a chain of %d", depth, head.Number)
		}
		parent := c.eth.BlockChain().GetHeaderByNumber(head.Number.Uint64() - uint64(depth))
		blocks := make([]*types.Block, depth+1)
		for n := range blocks {
			block, err := c.buildBlock(parent, now.Add(time.Duration(n-depth)*time.Second), empty)
			if err != nil {
				return err
			}
			if _, err := c.eth.BlockChain().InsertBlockWithoutSetHead(context.Background(), block, false); err != nil {
				return fmt.Errorf("insert block %d: %w", block.Number(), err)
			}
			blocks[n], parent = block, block.Header()
		}
		if _, err := c.eth.BlockChain().SetCanonical(blocks[depth]); err != nil {
			return fmt.Errorf("switch to the new blocks: %w", err)
		}
		c.eth.TxPool().Clear()
		return nil
	})
}

func (c *Chain) withLock(change func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return errClosed
	}
	return change()
}

// panicOnError ignores errClosed. Any other error means that the node rejected its own block, which is unrecoverable.
func panicOnError(err error) {
	if err != nil && !errors.Is(err, errClosed) {
		panic(fmt.Errorf("local chain: %w", err))
	}
}

func (c *Chain) head() *types.Header { return c.eth.BlockChain().CurrentBlock() }

func (c *Chain) headTime() time.Time { return time.Unix(int64(c.head().Time), 0) }

// sealBlock builds a block from the pool, and inserts it if it has a transaction or allowEmpty is set.
func (c *Chain) sealBlock(allowEmpty bool) error {
	// The pool processes transactions and new heads in the background.
	if err := c.eth.TxPool().Sync(); err != nil {
		return fmt.Errorf("wait for the pool: %w", err)
	}
	block, err := c.buildBlock(c.head(), time.Now(), fromPool)
	if err != nil {
		return err
	}
	if len(block.Transactions()) == 0 && !allowEmpty {
		return nil
	}
	return c.insertBlock(block)
}

// contents selects the transactions of a new block.
type contents int

const (
	empty contents = iota
	fromPool
)

func (c *Chain) buildBlock(parent *types.Header, at time.Time, blockContents contents) (*types.Block, error) {
	args := &miner.BuildPayloadArgs{
		Parent:       parent.Hash(),
		Timestamp:    max(uint64(at.Unix()), parent.Time+1),
		FeeRecipient: c.Admin,
		Withdrawals:  types.Withdrawals{},
		BeaconRoot:   new(common.Hash),
	}
	// Without it, an empty block would have the hash of the empty block that it replaces.
	_, _ = rand.Read(args.Random[:]) // never fails
	block, _, err := c.eth.Miner().BuildTestingPayload(args, nil, blockContents == empty, nil)
	if err != nil {
		return nil, fmt.Errorf("build a block: %w", err)
	}
	return block, nil
}

func (c *Chain) insertBlock(block *types.Block) error {
	if _, err := c.eth.BlockChain().InsertChain(types.Blocks{block}); err != nil {
		return fmt.Errorf("insert block %d: %w", block.Number(), err)
	}
	return c.eth.TxPool().Sync()
}
