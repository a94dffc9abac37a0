package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// An inboxSweep moves early messages on: to a listener, to a new instance, or
// among the dead letters. Each key has one batch out at most, which keeps its order.
type inboxSweep struct {
	sweep[store.Key]
	backend *backend

	// offered has the messages that are out; one may be filed under many keys.
	offered map[store.ID]bool
	bytes   int
	// appetite is twice what the last batch under a key had taken of it. So a
	// backlog drains in large steps, yet little is read only to be refused.
	appetite map[store.Key]int
}

func newInboxSweep(e *Engine, b *backend) *inboxSweep {
	return &inboxSweep{
		sweep: newSweep[store.Key](e, &b.inbox), backend: b,
		offered: map[store.ID]bool{}, appetite: map[store.Key]int{},
	}
}

func (s *inboxSweep) round(now time.Time) (time.Time, error) {
	ready, err := s.backend.store.Ready(context.Background(), s.limit())
	if err != nil {
		return time.Time{}, s.backend.failed("list ready keys", err)
	}
	maps.DeleteFunc(s.appetite, func(k store.Key, _ int) bool { return !slices.Contains(ready, k) })
	for _, key := range ready {
		if !s.free(key) || s.bytes >= config.SweepBytes {
			continue
		}
		if err := s.move(key); errors.Is(err, errAgain) {
			s.alarm.ring()
		} else if err != nil {
			s.rest(key)
			return time.Time{}, err
		}
	}
	return s.expire(now)
}

// move offers the oldest message that can move under a key, and those like it.
func (s *inboxSweep) move(key store.Key) error {
	b := s.backend
	stored, err := s.batch(key)
	if err != nil {
		return b.failed("read the inbox", err)
	}
	if len(stored) == 0 {
		return s.recheck(key)
	}
	if i := slices.IndexFunc(stored, func(m store.Message) bool { return s.offered[m.ID] }); i == 0 {
		return nil
	} else if i > 0 {
		stored = stored[:i]
	}
	first := &stored[0]
	id, _, err := b.store.Lookup(context.Background(), key.Process, first.To)
	if err != nil {
		return b.failed("look up a listener", err)
	}
	var j job
	if id == 0 {
		if first.Start == "" {
			return s.recheck(key)
		}
		if j.start = s.catalog.starter(b, key.Process); j.start == nil {
			s.rest(key) // The process may be deployed again.
			return nil
		}
		if r := j.start.Program.Route(first.Start); r == nil || !r.Starts {
			return s.bury(stored[:1], "its operation no longer starts an instance")
		}
		if id, err = s.ids.take(); err != nil {
			return b.failed("reserve ids", err)
		}
		stored = stored[:1]
	}
	for i, m := range stored {
		decoded, err := decodeMessage(m)
		if err != nil {
			return s.bury(stored[i:i+1], "it is damaged: "+err.Error())
		}
		j.messages = append(j.messages, decoded)
	}
	s.offer(key, id, j)
	return nil
}

// batch returns the oldest message under a key that can move, followed by those
// that have the same addresses and would overtake no other.
func (s *inboxSweep) batch(key store.Key) ([]store.Message, error) {
	heads, err := s.backend.store.Heads(context.Background(), key)
	if err != nil {
		return nil, err
	}
	// Of a message's two queues, that of a listener goes before that of a start.
	slices.Reverse(heads)
	slices.SortStableFunc(heads, func(a, b store.Head) int { return a.Compare(b.Position) })
	i := slices.IndexFunc(heads, func(h store.Head) bool { return h.CanMove })
	if i < 0 {
		return nil, nil
	}
	head := heads[i]
	queue, err := s.backend.store.Queue(context.Background(), key, head.Route, max(1, s.appetite[key]), config.SweepBytes-s.bytes)
	rival := slices.IndexFunc(heads, func(h store.Head) bool { return h.ID != head.ID })
	for n := 1; n < len(queue); n++ {
		if !slices.Equal(queue[n].To, queue[0].To) || rival >= 0 && heads[rival].Compare(queue[n].Position) < 0 {
			return queue[:n], err
		}
	}
	return queue, err
}

func (s *inboxSweep) offer(key store.Key, to store.ID, j job) {
	for _, m := range j.messages {
		s.offered[m.ID] = true
		s.bytes += len(m.Body)
	}
	messages := j.messages
	j.done = s.handOut(key, func(r result) {
		for _, m := range messages {
			delete(s.offered, m.ID)
			s.bytes -= len(m.Body)
		}
		s.appetite[key] = min(2*r.taken, config.SweepBatch)
	})
	s.send(s.backend, to, mail{jobs: []job{j}})
}

// recheck has the store think again about a key under which nothing can move.
func (s *inboxSweep) recheck(key store.Key) error {
	defer s.alarm.ring()
	return s.backend.commit(&store.Change{Recheck: []store.Key{key}})
}

// expire gives up the messages whose time is over, and says when the next one's is.
func (s *inboxSweep) expire(now time.Time) (time.Time, error) {
	expired, next, err := s.backend.store.Expired(context.Background(), now, config.SweepBatch)
	if err != nil {
		return time.Time{}, s.backend.failed("list expired messages", err)
	}
	expired = slices.DeleteFunc(expired, func(m store.Message) bool { return s.offered[m.ID] })
	if len(expired) == 0 {
		return next, nil
	}
	if err := s.bury(expired, "no instance took it within its time to live"); errors.Is(err, ErrStore) {
		return time.Time{}, err
	}
	return next, nil
}

func (s *inboxSweep) bury(messages []store.Message, reason string) error {
	defer s.alarm.ring()
	var c store.Change
	for _, m := range messages {
		c.Bury = append(c.Bury, store.Burial{Message: m.ID, Reason: reason})
		if n := s.backend.node; n != nil {
			n.announceBurial(&c, m.Request, reason)
		}
	}
	if err := s.backend.commit(&c); err != nil {
		return err
	}
	s.log.Warn("messages became dead letters", "count", len(messages), "reason", reason)
	for _, m := range messages {
		s.callers.tell(m.Request, reply{err: fmt.Errorf("%w: %s", ErrDeadLetter, reason)})
	}
	return nil
}
