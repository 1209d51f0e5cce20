package devchain

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/core"
)

// Mode determines when the chain seals blocks automatically.
type Mode struct {
	onPending bool
	paced     bool
	period    time.Duration
}

var (
	// Manual seals a block only for Commit, and for each call of Controls that sends a transaction.
	Manual = Mode{}
	// Instant seals a block as soon as a transaction is pending. Follow its time with Now.
	Instant = Mode{onPending: true}
	// Paced is Instant for clients that sign by the wall clock: it waits rather than run far ahead
	// of that clock, and seals empty blocks rather than fall behind it.
	Paced = Mode{onPending: true, paced: true}
)

// Every seals a block each period, empty or not.
func Every(period time.Duration) Mode { return Mode{period: max(period, time.Millisecond)} }

const (
	// Standard clients' authorizations are valid for at least a minute, which exceeds this lead.
	maxPacedLead = 10 * time.Second
	// Base's block time.
	pacedIdleInterval = 2 * time.Second
	// The interval for state that has no event: the wall clock, and transactions that a block left out.
	pollInterval = 100 * time.Millisecond
)

// SetMiningMode switches the mode. Once it returns, the old mode seals no more blocks.
func (c *Chain) SetMiningMode(mode Mode) {
	c.mu.Lock()
	c.mode, c.nextBlockAt = mode, time.Now().Add(mode.period)
	c.mu.Unlock()
	c.wakeMiner()
}

func (c *Chain) wakeMiner() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *Chain) startMiner() {
	// The pool blocks until its event is read and sealing waits for the pool, so each has its own goroutine.
	txEvents := make(chan core.NewTxsEvent)
	subscription := c.eth.TxPool().SubscribeTransactions(txEvents, true)
	c.workers.Go(func() {
		defer subscription.Unsubscribe()
		for {
			select {
			case <-txEvents:
				c.wakeMiner()
			case <-c.stop:
				return
			}
		}
	})
	c.workers.Go(func() {
		for {
			wait := pollInterval
			panicOnError(c.withLock(func() (err error) {
				wait, err = c.mineOnce()
				return err
			}))
			select {
			case <-c.wake:
			case <-time.After(wait):
			case <-c.stop:
				return
			}
		}
	})
}

// mineOnce seals a block if the mode requires one now, and returns the delay until the next check.
func (c *Chain) mineOnce() (wait time.Duration, err error) {
	if period := c.mode.period; period > 0 {
		if late := time.Since(c.nextBlockAt); late >= 0 {
			c.nextBlockAt = c.nextBlockAt.Add(late.Truncate(period) + period)
			err = c.sealBlock(true)
		}
		return time.Until(c.nextBlockAt), err
	}
	lead := time.Until(c.headTime())
	pending, _ := c.eth.TxPool().Stats()
	switch {
	case c.mode.paced && lead >= maxPacedLead:
	case c.mode.paced && lead <= -pacedIdleInterval:
		err = c.sealBlock(true)
	case c.mode.onPending && pending > 0:
		err = c.sealBlock(false)
	}
	return pollInterval, err
}

func (c *Chain) commitIfManual(context.Context) error {
	return c.withLock(func() error {
		if c.mode != Manual {
			return nil
		}
		return c.sealBlock(false)
	})
}
