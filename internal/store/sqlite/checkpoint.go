package sqlite

import (
	"context"
	"database/sql"
	"sync"
)

const (
	// pageBytes is what a write at a random place in an index adds to the log.
	pageBytes = 4096
	// checkpointBytes is about how long the write-ahead log grows.
	checkpointBytes = 16 << 20
	// commitBytes is about what a commit adds to it besides its data: a page of
	// each table and index that it writes.
	commitBytes = 6 * pageBytes
)

// A checkpointer copies the write-ahead log into the database while commits go on.
type checkpointer struct {
	written int // since it was last woken; under the writer's lock
	wake    chan struct{}
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (c *checkpointer) start(db *sql.DB, writer sync.Locker) {
	var ctx context.Context
	ctx, c.cancel = context.WithCancel(context.Background())
	c.wake = make(chan struct{}, 1)
	// A checkpoint that fails loses nothing, and the next takes up its work.
	checkpoint := func() { _, _ = db.ExecContext(context.Background(), `PRAGMA wal_checkpoint(PASSIVE)`) }
	c.running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-c.wake:
			}
			// The log starts over only once all of it is copied, so commits must
			// pause for the little that they added during the first pass.
			checkpoint()
			writer.Lock()
			checkpoint()
			writer.Unlock()
		}
	})
}

// committed notes a commit with so many bytes of data.
func (c *checkpointer) committed(bytes int) {
	if c.written += commitBytes + bytes; c.written < checkpointBytes {
		return
	}
	c.written = 0
	c.ring()
}

// failed notes a commit that failed. It may be the log itself that has filled the
// disk, so it is copied now, and again after the first commit that finds room.
func (c *checkpointer) failed() {
	c.written = checkpointBytes
	c.ring()
}

func (c *checkpointer) ring() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *checkpointer) stop() {
	if c.cancel != nil {
		c.cancel()
		c.running.Wait()
	}
}
