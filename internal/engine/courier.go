package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/memory"
)

// A courier carries the events of one store to one listener. Steps never wait
// for it: the store is its queue, and it holds one page.
type courier struct {
	engine   *Engine
	backend  *backend
	listener Listener
	// turn is held to call the listener, which another store's courier shares.
	turn chan struct{}

	// taken is the place up to which the listener has all, and saved what the
	// store was last told of that.
	taken, saved store.Cursor
	savedAt      time.Time

	mu      sync.Mutex
	status  ListenerStatus
	offered time.Time    // of the first event of the page in hand, or zero
	ahead   store.Cursor // how far it has read
}

func (c *courier) addTo(s *ListenerStatus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.Delivered += c.status.Delivered
	s.Rejected += c.status.Rejected
	s.Failures += c.status.Failures
	s.Dropped += c.status.Dropped
	s.Error = cmp.Or(s.Error, c.status.Error)
	if !c.offered.IsZero() {
		s.Lag = max(s.Lag, time.Since(c.offered))
	}
	if ring, ok := c.backend.store.(*memory.Store); ok {
		_, _, dropped, _ := ring.FeedCounting(c.ahead, 0)
		s.Dropped += dropped
	}
}

func (c *courier) run() {
	d := &c.engine.dispatcher
	shared, ok := c.backend.store.(store.SharedJournal)
	if !ok {
		c.carry(d.ctx)
		return
	}
	for d.draining.Err() == nil {
		// An engine that stops gives up waiting for the lock, but keeps one that it has.
		ctx, cancel := context.WithCancel(d.ctx)
		keep := context.AfterFunc(d.draining, cancel)
		err := shared.Exclusively(ctx, "listener "+c.listener.Name, func(ctx context.Context) {
			keep()
			if c.persevere(ctx, func() error { return c.resume(ctx) }) {
				c.carry(ctx)
			}
		})
		keep()
		cancel()
		if err != nil && d.draining.Err() == nil {
			_ = c.backend.failed("lock a listener", err)
		}
		pause(d.draining, config.ListenerSave)
	}
}

// resume learns how far another engine got.
func (c *courier) resume(ctx context.Context) error {
	place, err := c.backend.store.Bookmark(ctx, c.listener.Name, c.saved)
	if err == nil {
		c.saved = place
	}
	return err
}

// carry goes on until ctx ends, or the engine has stopped and all is delivered.
func (c *courier) carry(ctx context.Context) {
	draining := c.engine.dispatcher.draining
	t := c.engine.newTail(c.backend, c.saved, &c.listener.Filter)
	c.taken = c.saved
	defer c.hold(t, nil)
	defer c.save()
	for {
		last := draining.Err() != nil && !t.busy()
		var page []event.Event
		if !c.persevere(ctx, func() (err error) { page, err = t.next(ctx); return err }) {
			return
		}
		c.hold(t, page)
		if len(page) > 0 && !c.persevere(ctx, func() error { return c.deliver(ctx, page) }) {
			return
		}
		if c.taken = t.place; time.Since(c.savedAt) >= config.ListenerSave {
			c.save()
		}
		if t.busy() {
			continue
		}
		if c.hold(t, nil); last || !c.await(ctx, t) {
			return
		}
	}
}

// await reports false if ctx ends before there is reason to read again.
func (c *courier) await(ctx context.Context, t *tail) bool {
	draining := c.engine.dispatcher.draining
	var unsaved <-chan time.Time
	if c.taken != c.saved {
		unsaved = time.After(config.ListenerSave)
	}
	select {
	case <-t.news:
		pause(draining, config.EventLinger)
	case <-t.poll():
	case <-unsaved:
	case <-draining.Done():
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// hold notes the page that is about to be offered, and what was lost before it.
func (c *courier) hold(t *tail, page []event.Event) {
	if t.lost > 0 {
		c.engine.log.Warn("a listener has missed events", "listener", c.listener.Name, "steps", t.lost)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.Dropped += t.lost
	c.ahead, c.offered, t.lost = t.ahead, time.Time{}, 0
	if len(page) > 0 {
		c.offered = page[0].Time
	}
}

func (c *courier) deliver(ctx context.Context, page []event.Event) (err error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	defer c.engine.rescue(&err, "running listener "+c.listener.Name)
	err = c.listener.Handle(ctx, page)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err == nil:
		c.status.Delivered += uint64(len(page))
	case errors.Is(err, event.ErrRejected):
		c.engine.log.Error("a listener has given up events", "listener", c.listener.Name, "events", len(page), "error", err)
		c.status.Rejected += uint64(len(page))
		return nil
	}
	return err
}

// persevere tries until it succeeds. It reports false if ctx ends first, or if
// it fails when the engine has stopped.
func (c *courier) persevere(ctx context.Context, try func() error) bool {
	draining := c.engine.dispatcher.draining
	pauses := backoff.ExponentialBackOff{
		InitialInterval: config.ListenerFirstPause, MaxInterval: config.ListenerLastPause,
		Multiplier: 2, RandomizationFactor: backoff.DefaultRandomizationFactor,
	}
	for ctx.Err() == nil {
		last := draining.Err() != nil
		err := try()
		if ctx.Err() == nil {
			c.note(err)
		}
		if err == nil || last {
			return err == nil
		}
		select {
		case <-time.After(pauses.NextBackOff()):
		case <-draining.Done():
		case <-ctx.Done():
		}
	}
	return false
}

// note keeps the outcome of an attempt, and logs it if it is news.
func (c *courier) note(err error) {
	c.mu.Lock()
	before := c.status.Error
	if c.status.Error = ""; err != nil {
		c.status.Failures++
		c.status.Error = err.Error()
	}
	c.mu.Unlock()
	switch {
	case err != nil && err.Error() != before:
		c.engine.log.Warn("a listener failed, and will be tried again", "listener", c.listener.Name, "error", err)
	case err == nil && before != "":
		c.engine.log.Info("a listener works again", "listener", c.listener.Name)
	}
}

// save stores the listener's place. If that fails, the next save does for both.
func (c *courier) save() {
	if c.taken == c.saved {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), config.ListenerDrain)
	defer cancel()
	c.savedAt = time.Now()
	if err := c.backend.store.MoveBookmark(ctx, c.listener.Name, c.taken); err != nil {
		_ = c.backend.failed("keep a listener's place", err)
		return
	}
	c.saved = c.taken
}
