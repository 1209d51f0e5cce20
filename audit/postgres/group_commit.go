package postgres

import (
	"context"
	"sync"
)

const (
	maxGroupRows  = 1024
	maxGroupBytes = 1 << 20
	// maxCommitAttempts allows for a deadlock, or for a connection that broke while it was idle.
	maxCommitAttempts = 3
)

// GroupCommitter lets concurrent writers share commits: the rows that arrive during one commit form the next.
type GroupCommitter[Row, Result any] struct {
	commit  func(context.Context, []Row) ([]Result, error)
	getSize func(Row) int

	mu         sync.Mutex
	queue      []*group[Row, Result]
	isFlushing bool
}

type group[Row, Result any] struct {
	rows      []Row
	byteCount int
	done      chan struct{}
	results   []Result
	err       error
}

// NewGroupCommitter returns a GroupCommitter. commit writes rows and returns one result for each, and must be safe to repeat.
// getSize returns a row's size in bytes, and is nil if all rows are small.
func NewGroupCommitter[Row, Result any](commit func(context.Context, []Row) ([]Result, error), getSize func(Row) int) *GroupCommitter[Row, Result] {
	return &GroupCommitter[Row, Result]{commit: commit, getSize: getSize}
}

// Write returns once the commit of row has ended. After an error the row may still have taken effect.
// It takes no context, because a caller that returned early could not know what it had written.
func (c *GroupCommitter[Row, Result]) Write(row Row) (result Result, _ error) {
	c.mu.Lock()
	if n := len(c.queue); n == 0 || len(c.queue[n-1].rows) >= maxGroupRows || c.queue[n-1].byteCount >= maxGroupBytes {
		c.queue = append(c.queue, &group[Row, Result]{done: make(chan struct{})})
	}
	last := c.queue[len(c.queue)-1]
	index := len(last.rows)
	last.rows = append(last.rows, row)
	if c.getSize != nil {
		last.byteCount += c.getSize(row)
	}
	if !c.isFlushing {
		c.isFlushing = true
		go c.flushQueue()
	}
	c.mu.Unlock()

	<-last.done
	if last.err != nil {
		return result, last.err
	}
	return last.results[index], nil
}

func (c *GroupCommitter[Row, Result]) flushQueue() {
	for {
		c.mu.Lock()
		if len(c.queue) == 0 {
			c.isFlushing = false
			c.mu.Unlock()
			return
		}
		next := c.queue[0]
		c.queue[0], c.queue = nil, c.queue[1:]
		c.mu.Unlock()
		c.commitGroup(next)
	}
}

func (c *GroupCommitter[Row, Result]) commitGroup(g *group[Row, Result]) {
	defer close(g.done)
	ctx, cancel := context.WithTimeout(context.Background(), StatementTimeout)
	defer cancel()
	for range maxCommitAttempts {
		g.results, g.err = c.commit(ctx, g.rows)
		if g.err == nil || ctx.Err() != nil {
			return
		}
	}
}
