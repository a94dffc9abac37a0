package memory

import (
	"context"
	"slices"

	"github.com/tutti/tutti/internal/store"
)

// passing returns, in no order, the instances that pass a filter.
func (s *Store) passing(f store.Filter) (ids []store.ID) {
	candidates := s.instances.ids()
	if f.Key != "" {
		entry := s.keys[store.Key{Process: f.Process, Text: f.Key}]
		if entry == nil {
			return nil
		}
		candidates = slices.Values(entry.indexed)
	}
	for id := range candidates {
		if f.Passes(&s.instances.get(id).Instance) {
			ids = append(ids, id)
		}
	}
	return ids
}

// List implements [store.Listings].
func (s *Store) List(_ context.Context, f store.Filter, before store.ID, limit int) (page []store.Instance, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := s.passing(f)
	slices.Sort(ids)
	for _, id := range slices.Backward(ids) {
		if len(page) == limit {
			break
		}
		if before == 0 || id < before {
			page = append(page, s.instances.get(id).Instance)
		}
	}
	return page, nil
}

// Total implements [store.Listings].
func (s *Store) Total(_ context.Context, f store.Filter, limit int) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return min(len(s.passing(f)), limit), nil
}

// History implements [store.Listings].
func (s *Store) History(_ context.Context, id store.ID, from int64, backward bool, limit int) (entries []store.Entry, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in, j := s.instances.get(id), &s.journal
	if in == nil {
		return nil, nil
	}
	for n := in.last; n > j.dropped; {
		e := j.entries[n-j.dropped-1]
		if place := int64(n); place == from || (place < from) == backward {
			entries = append(entries, store.Entry{Place: place, Data: e.Data})
		}
		n = e.previous
	}
	if !backward {
		slices.Reverse(entries)
	}
	return entries[:min(limit, len(entries))], nil
}

// deadIndex returns the place of a dead letter, or -1.
func (s *Store) deadIndex(id store.ID) int {
	return slices.IndexFunc(s.dead, func(d store.DeadLetter) bool { return d.ID == id })
}

// DeadLetter implements [store.Listings].
func (s *Store) DeadLetter(_ context.Context, id store.ID) (store.DeadLetter, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.deadIndex(id); i >= 0 {
		return s.dead[i], nil
	}
	return store.DeadLetter{}, store.ErrNotFound
}
