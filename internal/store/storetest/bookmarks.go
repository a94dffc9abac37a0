package storetest

import (
	"strconv"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

func (f *fixture) writeEvents(data []byte) {
	f.t.Helper()
	s := f.start()
	s.Events = data
	f.write(s)
}

// awaitFeed returns the first page that has a batch. A shared store may hold
// batches back for as long as any older transaction is open.
func (f *fixture) awaitFeed(after store.Cursor, limit int) ([]store.Batch, store.Cursor) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		batches, next, err := f.other.Feed(f.t.Context(), after, limit)
		if f.check(err); len(batches) > 0 {
			return batches, next
		}
	}
	f.t.Fatalf("no batch follows %q", after)
	return nil, ""
}

func testBookmarks(f *fixture) {
	ctx := f.t.Context()
	present, err := f.Present(ctx)
	f.check(err)
	equal(f, "the present of an empty store is empty", present == "", false)

	// Enough that the order of the cursors as text is not the right one.
	places := []store.Cursor{present}
	for i := range 11 {
		f.writeEvents([]byte(strconv.Itoa(i)))
		batches, next := f.awaitFeed(places[i], 1)
		equal(f, "batch", string(batches[0].Data), strconv.Itoa(i))
		places = append(places, next)
	}
	present, err = f.Present(ctx)
	f.check(err)
	f.writeEvents([]byte("later"))
	batches, _ := f.awaitFeed(present, 1)
	equal(f, "the first batch after the present", string(batches[0].Data), "later")

	for _, b := range []store.Bookmark{{Name: "a", Cursor: places[1]}, {Name: "b", Cursor: places[9]}, {Name: "c"}} {
		got, err := f.Bookmark(ctx, b.Name, b.Cursor)
		f.check(err)
		equal(f, "a new bookmark", got, b.Cursor)
	}
	f.check(f.MoveBookmark(ctx, "a", places[11]))
	got, err := f.other.Bookmark(ctx, "a", places[2])
	f.check(err)
	equal(f, "a bookmark that was moved", got, places[11])
	all, err := f.other.Bookmarks(ctx)
	f.check(err)
	equal(f, "bookmarks", all, []store.Bookmark{{Name: "c"}, {Name: "b", Cursor: places[9]}, {Name: "a", Cursor: places[11]}})
}

func testFeedStopsAtItsSize(f *fixture) {
	f.writeEvents(make([]byte, config.EventBytes))
	f.writeEvents([]byte("small"))
	batches, next := f.awaitFeed("", 10)
	equal(f, "batches in a page", len(batches), 1)
	if len(batches[0].Data) == config.EventBytes { // A store in memory has dropped it.
		batches, _ = f.awaitFeed(next, 10)
	}
	equal(f, "the batch after a large one", string(batches[0].Data), "small")
}
