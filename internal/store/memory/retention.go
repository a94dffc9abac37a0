package memory

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Aged implements [store.Retention].
func (s *Store) Aged(_ context.Context, status vm.Status, by time.Time, limit int) (ids []store.ID, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range s.finished {
		in := s.instances.get(id)
		if len(ids) == limit || in.Ended.After(by) {
			break
		}
		if in.Status == status {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Unread implements [store.Retention].
func (s *Store) Unread(_ context.Context, ids []store.ID, after store.Cursor) (map[store.ID]int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j, unread := &s.journal, map[store.ID]int64{}
	read, err := j.passed(after)
	for _, id := range ids {
		if in := s.instances.get(id); in != nil {
			for n := in.last; n > max(read, j.dropped); n = j.entries[n-j.dropped-1].previous {
				unread[id] = int64(n)
			}
		}
	}
	return unread, err
}

// Delete implements [store.Retention].
func (s *Store) Delete(_ context.Context, ids []store.ID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delete(ids)
	return nil
}

func (s *Store) delete(ids []store.ID) {
	for _, id := range ids {
		if in := s.instances.get(id); in != nil && in.Status.Ended() {
			s.deployments[in.Deployment-1].counts[in.Status]--
			s.journal.trim(in, 0, math.MaxInt64)
			s.drop(in)
		}
	}
	s.finished = slices.DeleteFunc(s.finished, func(id store.ID) bool { return s.instances.get(id) == nil })
}

// Erase implements [store.Retention].
func (s *Store) Erase(_ context.Context, id store.ID, reply []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.delete([]store.ID{id}); s.instances.get(id) != nil {
		return nil
	}
	for _, r := range s.receipts {
		if r.instance == id {
			r.Reply = reply
		}
	}
	return nil
}

// Trim implements [store.Retention].
func (s *Store) Trim(_ context.Context, id store.ID, first, last int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if in := s.instances.get(id); in != nil {
		s.journal.trim(in, first, last)
	}
	return nil
}

// trim takes batches out of an instance's chain, and leaves their entries empty.
func (j *journal) trim(in *instance, first, last int64) {
	for link := &in.last; *link > j.dropped; {
		e := &j.entries[*link-j.dropped-1]
		if place := int64(*link); place < first || place > last {
			link = &e.previous
			continue
		}
		j.bytes -= len(e.Data)
		*link, *e = e.previous, entry{}
	}
}

// Unindex implements [store.Retention].
func (s *Store) Unindex(_ context.Context, id store.ID, limit int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if in := s.instances.get(id); in != nil && len(in.keys) > limit {
		for text, state := range in.keys {
			if !state.Held && len(state.Listening) == 0 {
				s.unindex(in, text)
				delete(in.keys, text)
			}
		}
	}
	return nil
}
