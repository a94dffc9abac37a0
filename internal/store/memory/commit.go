package memory

import (
	"context"
	"slices"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Commit implements [store.Store].
func (s *Store) Commit(_ context.Context, changes []*store.Change) ([]store.Outcome, error) {
	outcomes := make([]store.Outcome, len(changes))
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, c := range changes {
		outcomes[i] = s.commit(c)
	}
	return outcomes, nil
}

// CommitOne is [Store.Commit] for one change.
func (s *Store) CommitOne(c *store.Change) store.Outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commit(c)
}

func (s *Store) commit(c *store.Change) store.Outcome {
	if s.conflicts(c) {
		return store.Outcome{Conflict: true}
	}
	return store.Outcome{Ready: s.apply(c)}
}

func (s *Store) conflicts(c *store.Change) bool {
	return slices.ContainsFunc(c.Consume, func(id store.ID) bool { return s.messages[id] == nil }) ||
		slices.ContainsFunc(c.Bury, func(b store.Burial) bool { return s.messages[b.Message] == nil }) ||
		slices.ContainsFunc(c.Discard, func(id store.ID) bool { return s.deadIndex(id) < 0 }) ||
		slices.ContainsFunc(c.Receipts, func(r store.Receipt) bool { return s.receipts[r.Key] != nil }) ||
		c.Step != nil && s.stepConflicts(c.Step, len(c.Consume) > 0)
}

func (s *Store) stepConflicts(step *store.Step, consumes bool) bool {
	var version int64
	if in := s.instances.get(step.New.ID); in != nil {
		version = in.Version
	}
	return version != step.Old.Version || slices.ContainsFunc(step.Claims, func(claim string) bool {
		k := store.Key{Process: step.New.Process, Text: claim}
		return s.held(k) || !consumes && s.ready[k] != nil
	})
}

// apply reports whether a key that c touched is ready.
func (s *Store) apply(c *store.Change) (ready bool) {
	touched := slices.Clone(c.Recheck)
	if c.Step != nil {
		touched = s.step(c.Step, touched)
	}
	for _, id := range c.Consume {
		touched = s.remove(s.messages[id], touched)
	}
	for _, id := range c.Discard {
		s.dead = without(s.dead, s.deadIndex(id))
	}
	for _, b := range c.Bury {
		m := s.messages[b.Message]
		touched = s.remove(m, touched)
		if s.dead = append(s.dead, store.DeadLetter{Message: m.Message, Reason: b.Reason}); len(s.dead) > config.MemoryHistory {
			s.dead = without(s.dead, 0)
		}
	}
	for _, m := range c.Post {
		touched = s.post(m, touched)
	}
	s.applyReceipts(c)
	for _, k := range touched {
		ready = s.touch(k) || ready
	}
	return ready
}

// step writes an instance, and adds the keys that this touches to touched.
func (s *Store) step(step *store.Step, touched []store.Key) []store.Key {
	in := s.instances.get(step.New.ID)
	counts := &s.deployments[step.New.Deployment-1].counts
	if in == nil {
		in = &instance{}
		s.instances.put(step.New.ID, in)
	} else {
		counts[in.Status]--
	}
	counts[step.New.Status]++
	in.Instance = step.New
	s.wakes.set(in, &in.slot, in.Wake)
	in.save(step.State)
	if step.Events != nil {
		s.journal.add(in, step.Events)
	}

	for _, state := range step.Keys {
		touched = append(touched, s.setKey(in, state))
	}
	if in.Status.Ended() || step.Old.Stuck != in.Stuck {
		for _, state := range in.keys {
			touched = append(touched, s.setKey(in, state))
		}
	}
	if in.Status.Ended() {
		s.retire(in)
	}
	return touched
}

func (in *instance) save(state vm.Snapshot) {
	if state.Root != nil {
		in.root = state.Root
	}
	if in.chunks == nil && len(state.Put) > 0 {
		in.chunks = map[uint64][]byte{}
	}
	for _, c := range state.Put {
		in.chunks[c.ID] = c.Data
	}
	for _, id := range state.Delete {
		delete(in.chunks, id)
	}
}

// retire adds an instance to the history, which may push out the oldest.
func (s *Store) retire(in *instance) {
	if s.finished = append(s.finished, in.ID); len(s.finished) <= config.MemoryHistory {
		return
	}
	s.drop(s.instances.get(s.finished[0]))
	s.finished = s.finished[1:]
}

// drop forgets an instance that has ended.
func (s *Store) drop(in *instance) {
	s.instances.remove(in.ID)
	for text := range in.keys {
		s.unindex(in, text)
	}
}

func (s *Store) unindex(in *instance, text string) {
	k := store.Key{Process: in.Process, Text: text}
	s.key(k).indexed.set(in.ID, false)
	s.tidy(k)
}
