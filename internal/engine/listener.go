package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// Listener is an [event.Listener] that the engine feeds, and does not close.
type Listener struct {
	event.Listener
	// Name is what its place is stored under. No other listener may have it.
	Name   string
	Filter event.Filter
	// FromBeginning has a listener that has no stored place start at the oldest
	// event that is kept, rather than at the present.
	FromBeginning bool
}

// ListenerStatus says how a listener is doing on this engine.
type ListenerStatus struct {
	Name string
	// Lag is the age of the oldest event that it has been offered and has not
	// taken, or zero if there is none.
	Lag time.Duration
	// Delivered and Rejected count events, and Failures the attempts that failed.
	// Dropped counts the steps whose events it will never get.
	Delivered, Rejected, Failures, Dropped uint64
	// Error is why the last attempt failed, or "" if it did not.
	Error string
}

// dispatcher runs the couriers: one for each listener and store.
type dispatcher struct {
	mu        sync.Mutex
	listeners [][]*courier

	// draining ends when the last step is committed, and ctx when the couriers
	// have had their time to catch up.
	ctx, draining context.Context
	abort, drain  context.CancelFunc
	running       sync.WaitGroup
}

func (d *dispatcher) init() {
	d.ctx, d.abort = context.WithCancel(context.Background())
	d.draining, d.drain = context.WithCancel(d.ctx)
}

// Listen adds to Options.Listeners. It must be called before Start.
func (e *Engine) Listen(l Listener) {
	e.options.Listeners = append(slices.Clip(e.options.Listeners), l)
}

// placeListeners gives each listener its place, before any step can commit.
func (e *Engine) placeListeners(ctx context.Context) error {
	var listeners [][]*courier
	for i, l := range e.options.Listeners {
		if slices.ContainsFunc(e.options.Listeners[:i], func(other Listener) bool { return other.Name == l.Name }) {
			return fmt.Errorf("two listeners are named %q", l.Name)
		}
		couriers, turn := []*courier{}, make(chan struct{}, 1)
		for _, b := range e.backends {
			place, err := l.place(ctx, b.store)
			if err != nil {
				return fmt.Errorf("listener %s: %w", l.Name, err)
			}
			couriers = append(couriers, &courier{engine: e, backend: b, listener: l, turn: turn, saved: place, ahead: place})
		}
		listeners = append(listeners, couriers)
	}
	e.dispatcher.mu.Lock()
	defer e.dispatcher.mu.Unlock()
	e.dispatcher.listeners = listeners
	return nil
}

func (l *Listener) place(ctx context.Context, s store.Store) (first store.Cursor, err error) {
	if err := l.Filter.Validate(); err != nil {
		return "", err
	}
	if !l.FromBeginning {
		if first, err = s.Present(ctx); err != nil {
			return "", err
		}
	}
	return s.Bookmark(ctx, l.Name, first)
}

func (d *dispatcher) start() {
	for _, c := range slices.Concat(d.listeners...) {
		d.running.Go(c.run)
	}
}

// stop lets the listeners catch up for a while, and then cancels them. One that
// ignores that is left behind.
func (d *dispatcher) stop(ctx context.Context) {
	d.drain()
	stopped := make(chan struct{})
	go func() {
		d.running.Wait()
		close(stopped)
	}()
	for _, patience := range []time.Duration{config.ListenerDrain, config.ListenerSave} {
		select {
		case <-stopped:
		case <-ctx.Done():
		case <-time.After(patience):
		}
		d.abort()
	}
}

// Listeners returns the status of each listener, once the engine has started.
func (e *Engine) Listeners() []ListenerStatus {
	e.dispatcher.mu.Lock()
	defer e.dispatcher.mu.Unlock()
	var all []ListenerStatus
	for _, couriers := range e.dispatcher.listeners {
		status := ListenerStatus{Name: couriers[0].listener.Name}
		for _, c := range couriers {
			c.addTo(&status)
		}
		all = append(all, status)
	}
	return all
}

// slowestListener returns the stored place of the listener that is furthest
// behind in a store, or false if the engine has none. The places of listeners
// that are no longer configured are kept, but hold nothing back.
func (e *Engine) slowestListener(ctx context.Context, in *backend) (store.Bookmark, bool, error) {
	bookmarks, err := in.store.Bookmarks(ctx)
	if err != nil {
		return store.Bookmark{}, false, in.failedUnder(ctx, "read the places of listeners", err)
	}
	for _, b := range bookmarks {
		if slices.ContainsFunc(e.options.Listeners, func(l Listener) bool { return l.Name == b.Name }) {
			return b, true, nil
		}
	}
	return store.Bookmark{}, false, nil
}
