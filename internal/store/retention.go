package store

import (
	"context"
	"time"

	"github.com/tutti/tutti/internal/vm"
)

// Retention deletes what is no longer wanted, beside the commits that go on.
type Retention interface {
	// Aged returns instances that ended with a status no later than a time, about
	// the earliest first.
	Aged(ctx context.Context, status vm.Status, by time.Time, limit int) ([]ID, error)
	// Unread returns the earliest [Entry.Place] of a batch that follows a cursor,
	// for each of the instances that has one.
	Unread(ctx context.Context, ids []ID, after Cursor) (map[ID]int64, error)
	// Delete deletes those of the instances that have ended, with their state, keys
	// and events.
	Delete(ctx context.Context, ids []ID) error
	// Erase is Delete for one, and also puts reply in place of each that the
	// instance has left in a receipt.
	Erase(ctx context.Context, id ID, reply []byte) error

	// Trim deletes the batches of an instance between two places, both included.
	Trim(ctx context.Context, id ID, first, last int64) error
	// Unindex has an instance that has indexed more than limit keys found only by
	// those that it holds or listens on.
	Unindex(ctx context.Context, id ID, limit int) error
}
