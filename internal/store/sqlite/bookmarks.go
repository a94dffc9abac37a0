package sqlite

import (
	"context"
	"fmt"
	"strconv"

	"github.com/tutti/tutti/internal/store"
)

// eventID returns the id of the last row of events that a cursor has passed.
func eventID(c store.Cursor) (int64, error) {
	if c == "" {
		return 0, nil
	}
	id, err := strconv.ParseInt(string(c), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a cursor", c)
	}
	return id, nil
}

// Present implements [store.Bookmarks].
func (s *Store) Present(ctx context.Context) (c store.Cursor, err error) {
	r := s.reader(ctx)
	r.one(`SELECT CAST(coalesce(max(id), 0) AS TEXT) FROM events`, nil, &c)
	return c, r.err
}

// Bookmark implements [store.Bookmarks].
func (s *Store) Bookmark(ctx context.Context, name string, first store.Cursor) (c store.Cursor, err error) {
	err = s.transact(ctx, func(t *tx) {
		t.exec(`INSERT OR IGNORE INTO bookmarks VALUES (?, ?)`, name, string(first))
		t.one(`SELECT cursor FROM bookmarks WHERE name = ?`, []any{name}, &c)
	})
	return c, err
}

// MoveBookmark implements [store.Bookmarks].
func (s *Store) MoveBookmark(ctx context.Context, name string, to store.Cursor) error {
	return s.transact(ctx, func(t *tx) { t.exec(`UPDATE bookmarks SET cursor = ? WHERE name = ?`, string(to), name) })
}

// Bookmarks implements [store.Bookmarks].
func (s *Store) Bookmarks(ctx context.Context) (all []store.Bookmark, err error) {
	r := s.reader(ctx)
	for scan := range r.rows(`SELECT name, cursor FROM bookmarks ORDER BY CAST(cursor AS INTEGER), name`) {
		var b store.Bookmark
		scan(&b.Name, &b.Cursor)
		all = append(all, b)
	}
	return all, r.err
}
