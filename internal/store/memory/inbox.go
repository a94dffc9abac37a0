package memory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// A key is all that is filed under one correlation key.
type key struct {
	indexed sorted
	holders int
	routes  []*route // in order of name
}

type route struct {
	name      string
	listeners sorted
	queue     []*message // in order of position
}

type message struct {
	store.Message
	slot slot // in Store.expiries
}

func (s *Store) key(k store.Key) *key {
	entry := s.keys[k]
	if entry == nil {
		entry = &key{}
		s.keys[k] = entry
	}
	return entry
}

func (k *key) search(name string) (int, bool) {
	return slices.BinarySearchFunc(k.routes, name, func(r *route, name string) int { return cmp.Compare(r.name, name) })
}

func (k *key) route(name string) *route {
	i, found := k.search(name)
	if !found {
		k.routes = slices.Insert(k.routes, i, &route{name: name})
	}
	return k.routes[i]
}

// find is route for readers: it adds nothing.
func (s *Store) find(k store.Key, name string) route {
	if entry := s.keys[k]; entry != nil {
		if i, found := entry.search(name); found {
			return *entry.routes[i]
		}
	}
	return route{}
}

// tidy drops whatever is empty under a key.
func (s *Store) tidy(k store.Key) {
	entry := s.keys[k]
	if entry == nil {
		return
	}
	entry.routes = slices.DeleteFunc(entry.routes, func(r *route) bool { return len(r.listeners)+len(r.queue) == 0 })
	if len(entry.routes)+len(entry.indexed)+entry.holders == 0 {
		delete(s.keys, k)
	}
}

func (s *Store) held(k store.Key) bool {
	entry := s.keys[k]
	return entry != nil && entry.holders > 0
}

// setKey replaces what an instance has to do with a key, and returns that key.
func (s *Store) setKey(in *instance, state vm.KeyState) store.Key {
	k := store.Key{Process: in.Process, Text: state.Key}
	entry, old := s.key(k), in.keys[state.Key]
	state.Indexed = state.Indexed || old.Indexed
	if in.Status.Ended() {
		state.Held, state.Listening = false, nil
	}
	entry.indexed.set(in.ID, state.Indexed)
	if old.Held {
		entry.holders--
	}
	if state.Held {
		entry.holders++
	}
	for _, name := range old.Listening {
		entry.route(name).listeners.set(in.ID, false)
	}
	for _, name := range state.Listening {
		entry.route(name).listeners.set(in.ID, !in.Stuck)
	}
	if !state.Indexed && !state.Held && len(state.Listening) == 0 {
		delete(in.keys, state.Key)
		return k
	}
	if in.keys == nil {
		in.keys = map[string]vm.KeyState{}
	}
	in.keys[state.Key] = state
	return k
}

func (r *route) search(m *message) int {
	i, _ := slices.BinarySearchFunc(r.queue, m, func(a, b *message) int { return a.Compare(b.Position) })
	return i
}

func (s *Store) post(stored store.Message, touched []store.Key) []store.Key {
	m := &message{Message: stored}
	s.messages[m.ID] = m
	s.expiries.set(m, &m.slot, m.Expires)
	s.waiting[m.Process]++
	for _, q := range m.Queues() {
		k := store.Key{Process: m.Process, Text: q.Key}
		r := s.key(k).route(q.Route)
		r.queue = slices.Insert(r.queue, r.search(m), m)
		touched = append(touched, k)
	}
	return touched
}

func (s *Store) remove(m *message, touched []store.Key) []store.Key {
	delete(s.messages, m.ID)
	s.expiries.set(m, &m.slot, time.Time{})
	s.waiting[m.Process]--
	for _, q := range m.Queues() {
		k := store.Key{Process: m.Process, Text: q.Key}
		r := s.keys[k].route(q.Route)
		r.queue = without(r.queue, r.search(m))
		touched = append(touched, k)
	}
	return touched
}

// touch decides whether a key is ready.
func (s *Store) touch(k store.Key) bool {
	s.tidy(k)
	if e := s.ready[k]; e != nil {
		s.readyOrder.Remove(e)
		delete(s.ready, k)
	}
	if !slices.ContainsFunc(s.heads(k), func(h store.Head) bool { return h.CanMove }) {
		return false
	}
	s.ready[k] = s.readyOrder.PushBack(k)
	return true
}

func (s *Store) heads(k store.Key) (heads []store.Head) {
	entry := s.keys[k]
	if entry == nil {
		return nil
	}
	for _, r := range entry.routes {
		if len(r.queue) == 0 {
			continue
		}
		h := store.Head{Route: r.name, Position: r.queue[0].Position, CanMove: len(r.listeners) > 0}
		if r.name == "" {
			h.CanMove = !slices.ContainsFunc(r.queue[0].Claims, func(claim string) bool {
				return s.held(store.Key{Process: k.Process, Text: claim})
			})
		}
		heads = append(heads, h)
	}
	return heads
}

// Lookup implements [store.Inbox].
func (s *Store) Lookup(_ context.Context, p store.ProcessID, to []store.Address) (listener store.ID, ready bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range to {
		k := store.Key{Process: p, Text: a.Key}
		ready = ready || s.ready[k] != nil
		if listeners := s.find(k, a.Route).listeners; listener == 0 && len(listeners) > 0 {
			listener = listeners[0]
		}
	}
	return listener, ready, nil
}

// Listening implements [store.Inbox].
func (s *Store) Listening(_ context.Context, p store.ProcessID, to store.Address) ([]store.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.find(store.Key{Process: p, Text: to.Key}, to.Route).listeners), nil
}

// Ready implements [store.Inbox].
func (s *Store) Ready(_ context.Context, limit int) ([]store.Key, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var keys []store.Key
	for e := s.readyOrder.Front(); e != nil && len(keys) < limit; e = e.Next() {
		keys = append(keys, e.Value.(store.Key))
	}
	return keys, nil
}

// Heads implements [store.Inbox].
func (s *Store) Heads(_ context.Context, k store.Key) ([]store.Head, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.heads(k), nil
}

// Queue implements [store.Inbox].
func (s *Store) Queue(_ context.Context, k store.Key, name string, limit, maxBytes int) ([]store.Message, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var front []store.Message
	for _, m := range s.find(k, name).queue {
		front = append(front, m.Message)
		if maxBytes -= len(m.Body); maxBytes <= 0 || len(front) == limit {
			break
		}
	}
	return front, nil
}

// Waiting implements [store.Inbox].
func (s *Store) Waiting(_ context.Context, p store.ProcessID) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.waiting[p], nil
}

// Expired implements [store.Inbox].
func (s *Store) Expired(_ context.Context, now time.Time, limit int) ([]store.Message, time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var expired []store.Message
	for at, m := range s.expiries.inOrder() {
		if len(expired) == limit || at.After(now) {
			return expired, later(at, now), nil
		}
		bare := m.Message
		bare.Body = nil
		expired = append(expired, bare)
	}
	return expired, time.Time{}, nil
}

// DeadLetters implements [store.Inbox].
func (s *Store) DeadLetters(_ context.Context, after store.ID, limit int) ([]store.DeadLetter, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	letters := slices.DeleteFunc(slices.Clone(s.dead), func(d store.DeadLetter) bool { return d.ID <= after })
	slices.SortFunc(letters, func(a, b store.DeadLetter) int { return cmp.Compare(a.ID, b.ID) })
	for i := range letters {
		letters[i].Body = nil
	}
	return letters[:min(limit, len(letters))], nil
}
