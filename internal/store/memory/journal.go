package memory

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// A journal holds the latest batches of events, which are numbered from 1.
type journal struct {
	// name tells its cursors from those of a store that came before it.
	name    string
	dropped uint64
	entries []entry
	bytes   int

	bookmarks []store.Bookmark
}

type entry struct {
	store.Batch
	previous uint64 // the number of the instance's batch before, or 0
}

// entryOverhead is about what an entry costs besides its data.
const entryOverhead = 64

func (j *journal) add(in *instance, data []byte) {
	batch := store.Batch{Instance: in.ID, Token: in.Token, Deployment: in.Deployment, Data: data}
	j.entries = append(j.entries, entry{batch, in.last})
	in.last = j.dropped + uint64(len(j.entries))
	for j.bytes += len(data) + entryOverhead; j.bytes > config.MemoryEventBytes && len(j.entries) > 1; j.dropped++ {
		j.bytes -= len(j.entries[0].Data) + entryOverhead
		j.entries = without(j.entries, 0)
	}
}

// Dropped counts the batches of events that made way for later ones.
func (s *Store) Dropped() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.journal.dropped
}

// Events implements [store.Journal].
func (s *Store) Events(_ context.Context, id store.ID) ([]store.Batch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in, j := s.instances.get(id), &s.journal
	if in == nil {
		return nil, nil
	}
	var batches []store.Batch
	for n := in.last; n > j.dropped; {
		e := j.entries[n-j.dropped-1]
		batches, n = append(batches, e.Batch), e.previous
	}
	slices.Reverse(batches)
	return batches, nil
}

// Feed implements [store.Journal].
func (s *Store) Feed(_ context.Context, after store.Cursor, limit int) ([]store.Batch, store.Cursor, error) {
	batches, next, _, err := s.FeedCounting(after, limit)
	return batches, next, err
}

// FeedCounting is Feed, and also counts the batches that followed the cursor but
// were dropped.
func (s *Store) FeedCounting(after store.Cursor, limit int) (batches []store.Batch, next store.Cursor, dropped uint64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := &s.journal
	passed, err := j.passed(after)
	if err != nil {
		return nil, after, 0, err
	}
	read := max(passed, j.dropped)
	dropped = read - passed
	for bytes := 0; read-j.dropped < uint64(len(j.entries)) && len(batches) < limit && bytes < config.EventBytes; read++ {
		if b := j.entries[read-j.dropped].Batch; b.Instance != 0 { // or it was deleted
			batches, bytes = append(batches, b), bytes+len(b.Data)
		}
	}
	return batches, j.cursor(read), dropped, nil
}

func (j *journal) cursor(passed uint64) store.Cursor {
	return store.Cursor(j.name + "." + strconv.FormatUint(passed, 10))
}

// passed counts the batches before a cursor. One of another memory store stands
// for the beginning.
func (j *journal) passed(c store.Cursor) (uint64, error) {
	name, number, _ := strings.Cut(string(c), ".")
	n, err := strconv.ParseUint(number, 10, 64)
	switch {
	case err != nil && c != "":
		return 0, fmt.Errorf("%q is not a cursor", c)
	case name != j.name:
		return 0, nil
	}
	return n, nil
}
