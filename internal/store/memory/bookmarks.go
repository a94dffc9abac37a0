package memory

import (
	"cmp"
	"context"
	"slices"

	"github.com/tutti/tutti/internal/store"
)

// Present implements [store.Bookmarks].
func (s *Store) Present(context.Context) (store.Cursor, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := &s.journal
	return j.cursor(j.dropped + uint64(len(j.entries))), nil
}

func (j *journal) bookmark(name string) int {
	return slices.IndexFunc(j.bookmarks, func(b store.Bookmark) bool { return b.Name == name })
}

// Bookmark implements [store.Bookmarks].
func (s *Store) Bookmark(_ context.Context, name string, first store.Cursor) (store.Cursor, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := &s.journal
	if i := j.bookmark(name); i >= 0 {
		return j.bookmarks[i].Cursor, nil
	}
	j.bookmarks = append(j.bookmarks, store.Bookmark{Name: name, Cursor: first})
	return first, nil
}

// MoveBookmark implements [store.Bookmarks].
func (s *Store) MoveBookmark(_ context.Context, name string, to store.Cursor) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.journal.bookmark(name); i >= 0 {
		s.journal.bookmarks[i].Cursor = to
	}
	return nil
}

// Bookmarks implements [store.Bookmarks].
func (s *Store) Bookmarks(context.Context) ([]store.Bookmark, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := &s.journal
	return slices.SortedFunc(slices.Values(j.bookmarks), func(a, b store.Bookmark) int {
		m, _ := j.passed(a.Cursor)
		n, _ := j.passed(b.Cursor)
		return cmp.Or(cmp.Compare(m, n), cmp.Compare(a.Name, b.Name))
	}), nil
}
