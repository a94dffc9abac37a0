package store

import "context"

// Journal reads events.
type Journal interface {
	// Events returns the batches of an instance, in order.
	Events(ctx context.Context, id ID) ([]Batch, error)
	// Feed returns the batches that follow a cursor, in order of commit, and the
	// cursor that follows them. No batch ever appears before a cursor given out.
	// It stops at limit batches, or after the one that takes their data to
	// config.EventBytes.
	Feed(ctx context.Context, after Cursor, limit int) ([]Batch, Cursor, error)
}

// Bookmarks keeps each listener's place among the batches of a [Journal].
type Bookmarks interface {
	// Present returns a cursor that every batch committed from now on follows.
	// It is not empty.
	Present(ctx context.Context) (Cursor, error)
	// Bookmark returns the cursor that is kept under a name. If there is none, it
	// keeps and returns first.
	Bookmark(ctx context.Context, name string, first Cursor) (Cursor, error)
	// MoveBookmark replaces the cursor under a name that has one.
	MoveBookmark(ctx context.Context, name string, to Cursor) error
	// Bookmarks returns them all, the one that is furthest behind first.
	Bookmarks(ctx context.Context) ([]Bookmark, error)
}

// Bookmark is how far a listener has got.
type Bookmark struct {
	Name   string
	Cursor Cursor
}

// SharedJournal is implemented by a store that several engines use at once. An
// engine then polls it for events, and runs a listener only under its lock.
type SharedJournal interface {
	// Exclusively waits until no one else holds the name, and holds it while it
	// calls run, whose context ends if the hold is lost. It returns nil once run
	// has returned, and else why it could not be called.
	Exclusively(ctx context.Context, name string, run func(context.Context)) error
}
