package engine

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/memory"
)

// A bell wakes those who wait for events. While no one does, ringing it costs
// one load.
type bell struct{ waiting atomic.Pointer[chan struct{}] }

// next returns a channel that the next ring closes.
func (b *bell) next() <-chan struct{} {
	for {
		if c := b.waiting.Load(); c != nil {
			return *c
		}
		b.waiting.CompareAndSwap(nil, new(make(chan struct{})))
	}
}

func (b *bell) ring() {
	if c := b.waiting.Load(); c != nil && b.waiting.CompareAndSwap(c, nil) {
		close(*c)
	}
}

// A tail follows the events of one store. It renders them a page at a time, so
// what it holds does not grow with how far behind it is.
type tail struct {
	*Engine
	backend *backend
	filter  *event.Filter

	// All before place has been handed out. What lies between place and ahead
	// is in events and then batches.
	place, ahead store.Cursor
	events       []event.Event
	batches      []store.Batch
	// full says that the last read got as much as it asked for.
	full bool
	// news is closed by the first commit after that read began.
	news <-chan struct{}
	// lost counts the steps whose events were dropped or could not be rendered.
	lost uint64
}

func (e *Engine) newTail(b *backend, from store.Cursor, f *event.Filter) *tail {
	return &tail{Engine: e, backend: b, filter: f, place: from, ahead: from}
}

// busy reports whether there may be more to hand out without waiting.
func (t *tail) busy() bool { return t.full || len(t.events)+len(t.batches) > 0 }

// next returns the next page, which is empty if nothing passed the filter. It
// reads the store at most once.
func (t *tail) next(ctx context.Context) ([]event.Event, error) {
	if len(t.events)+len(t.batches) == 0 {
		if err := t.read(ctx); err != nil {
			return nil, err
		}
	}
	for bytes := 0; len(t.batches) > 0 && len(t.events) < config.EventPage && bytes < config.EventBytes; {
		bytes += len(t.batches[0].Data)
		if err := t.renderFirst(); err != nil {
			return nil, err
		}
	}
	n := pageLength(t.events)
	page := t.events[:n:n]
	if t.events = t.events[n:]; len(t.events) == 0 {
		t.events = nil
	}
	if len(t.events)+len(t.batches) == 0 {
		t.place, t.batches = t.ahead, nil
	}
	return page, nil
}

func (t *tail) read(ctx context.Context) (err error) {
	t.news = t.backend.events.next()
	var next store.Cursor
	var dropped uint64
	if ring, ok := t.backend.store.(*memory.Store); ok {
		t.batches, next, dropped, err = ring.FeedCounting(t.ahead, config.EventSteps)
	} else {
		t.batches, next, err = t.backend.store.Feed(ctx, t.ahead, config.EventSteps)
	}
	if err != nil {
		t.batches = nil
		return err
	}
	bytes := 0
	for _, b := range t.batches {
		bytes += len(b.Data)
	}
	t.ahead, t.lost = next, t.lost+dropped
	t.full = len(t.batches) == config.EventSteps || bytes >= config.EventBytes
	return nil
}

// renderFirst turns a batch into events. One that can never be rendered must not
// hold up all that follow it.
func (t *tail) renderFirst() error {
	batch, n := t.batches[0], len(t.events)
	if id := t.filter.Instance; id == "" || id == publicID(batch.Instance, batch.Token) {
		events, err := t.render(t.events, t.backend, batch)
		if errors.Is(err, ErrStore) || errors.Is(err, ErrShutdown) {
			return err
		} else if err != nil {
			t.lost++
			t.log.Error("a step's events cannot be read", "instance", publicID(batch.Instance, batch.Token), "error", err)
		}
		passed := slices.DeleteFunc(events[n:], func(e event.Event) bool { return !t.filter.Match(&e) })
		t.events = events[:n+len(passed)]
	}
	t.batches = t.batches[1:]
	return nil
}

func pageLength(events []event.Event) int {
	bytes := 0
	for i := range events {
		if i == config.EventPage || bytes >= config.EventBytes {
			return i
		}
		bytes += valueBytes(&events[i])
	}
	return len(events)
}

func valueBytes(e *event.Event) (n int) {
	for _, variables := range e.Variables {
		for _, v := range variables {
			n += len(v.Value)
		}
	}
	return n
}

// poll returns when to read again though this engine has committed nothing, or
// nil for never.
func (t *tail) poll() <-chan time.Time {
	if _, shared := t.backend.store.(store.SharedJournal); shared {
		return time.After(config.EventPoll)
	}
	return nil
}
