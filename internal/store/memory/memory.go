// Package memory is a store that lasts as long as its process.
//
// It keeps every live instance and waiting message, but only the latest
// finished instances, dead letters, receipts and events (see package config).
// Its calls never fail, and never wait on anything but each other.
package memory

import (
	"cmp"
	"container/list"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Store is a [store.Store] in memory.
type Store struct {
	mu          sync.Mutex
	lastID      store.ID
	deployments []*deployment // by ID, from 1
	processes   map[string]store.ProcessID

	instances table
	finished  []store.ID // oldest first
	wakes     schedule[*instance]

	keys       map[store.Key]*key
	ready      map[store.Key]*list.Element
	readyOrder list.List // of store.Key, the latest touched last
	messages   map[store.ID]*message
	expiries   schedule[*message]
	waiting    map[store.ProcessID]int
	dead       []store.DeadLetter // oldest first

	receipts        map[string]*receipt
	receiptExpiries schedule[*receipt]

	journal journal
}

type deployment struct {
	store.Deployment
	version store.Version
	counts  [vm.Terminated + 1]int
}

type instance struct {
	store.Instance
	slot   slot // in Store.wakes
	root   []byte
	chunks map[uint64][]byte
	keys   map[string]vm.KeyState
	// last is the number of its latest batch in the journal, or 0.
	last uint64
}

// New returns an empty store.
func New() *Store {
	return &Store{
		processes: map[string]store.ProcessID{},
		instances: table{},
		keys:      map[store.Key]*key{},
		ready:     map[store.Key]*list.Element{},
		messages:  map[store.ID]*message{},
		waiting:   map[store.ProcessID]int{},
		receipts:  map[string]*receipt{},
		journal:   journal{name: rand.Text()[:8]},
	}
}

// Close does nothing.
func (s *Store) Close() error { return nil }

// Reserve implements [store.Store].
func (s *Store) Reserve(_ context.Context, n int) (store.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := s.lastID + 1
	s.lastID += store.ID(n)
	return first, nil
}

// Deploy implements [store.Deployments].
func (s *Store) Deploy(_ context.Context, d store.Deployment) (store.Deployment, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, known := range s.deployments {
		if known.Name == d.Name && known.Hash == d.Hash {
			return known.Deployment, nil
		}
	}
	if s.processes[d.Name] == 0 {
		s.processes[d.Name] = store.ProcessID(len(s.processes) + 1)
	}
	d.ID, d.Process = store.DeploymentID(len(s.deployments)+1), s.processes[d.Name]
	s.deployments = append(s.deployments, &deployment{Deployment: d})
	return d, nil
}

// Deployment implements [store.Deployments].
func (s *Store) Deployment(_ context.Context, id store.DeploymentID) (store.Deployment, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id < 1 || int(id) > len(s.deployments) {
		return store.Deployment{}, store.ErrNotFound
	}
	return s.deployments[id-1].Deployment, nil
}

// Counts implements [store.Deployments]. It still counts the finished instances
// that were dropped.
func (s *Store) Counts(context.Context) ([]store.Count, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var counts []store.Count
	for _, d := range s.deployments {
		for status, total := range d.counts {
			if total != 0 {
				counts = append(counts, store.Count{
					Deployment: d.ID, Process: d.Process, Name: d.Name, Hash: d.Hash, Status: vm.Status(status), Total: total,
				})
			}
		}
	}
	return counts, nil
}

// Instance implements [store.Instances].
func (s *Store) Instance(_ context.Context, id store.ID) (store.Instance, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if in := s.instances.get(id); in != nil {
		return in.Instance, nil
	}
	return store.Instance{}, store.ErrNotFound
}

// Load implements [store.Instances].
func (s *Store) Load(_ context.Context, id store.ID) (store.Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in := s.instances.get(id)
	if in == nil {
		return store.Record{}, store.ErrNotFound
	}
	r := store.Record{Instance: in.Instance, Root: in.root}
	for _, id := range slices.Sorted(maps.Keys(in.chunks)) {
		r.Chunks = append(r.Chunks, vm.Chunk{ID: id, Data: in.chunks[id]})
	}
	return r, nil
}

// Due implements [store.Instances].
func (s *Store) Due(_ context.Context, now time.Time, limit int, except []store.DeploymentID) ([]store.ID, time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var due []store.ID
	for at, in := range s.wakes.inOrder() {
		if len(due) == limit || at.After(now) {
			return due, later(at, now), nil
		}
		if !slices.Contains(except, in.Deployment) {
			due = append(due, in.ID)
		}
	}
	return due, time.Time{}, nil
}

// later returns t if it is after now, and else zero.
func later(t, now time.Time) time.Time {
	if t.After(now) {
		return t
	}
	return time.Time{}
}

// Calling implements [store.Instances].
func (s *Store) Calling(_ context.Context, after store.ID, limit int) ([]store.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var ids sorted
	for id := range s.instances.ids() {
		if s.instances.get(id).Calling {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids.page(after, limit), nil
}

// Find implements [store.Instances].
func (s *Store) Find(_ context.Context, k store.Key, after store.ID, limit int) ([]store.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if entry := s.keys[k]; entry != nil {
		return entry.indexed.page(after, limit), nil
	}
	return nil, nil
}

// sorted is a set of ids, which mostly come at its end and go from its front.
type sorted []store.ID

func (s *sorted) set(id store.ID, member bool) {
	switch i, found := slices.BinarySearch(*s, id); {
	case member && !found:
		*s = slices.Insert(*s, i, id)
	case found && !member:
		*s = without(*s, i)
	}
}

func (s sorted) page(after store.ID, limit int) []store.ID {
	i, _ := slices.BinarySearchFunc(s, after+1, cmp.Compare)
	return append([]store.ID(nil), s[i:min(i+limit, len(s))]...)
}

// without removes an item, moving whichever side of it is shorter.
func without[T any](s []T, i int) []T {
	if i > len(s)/2 {
		return slices.Delete(s, i, i+1)
	}
	copy(s[1:], s[:i])
	clear(s[:1])
	return s[1:]
}
