package engine

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
)

// A feed does the work of one listener's couriers in a [Simulation].
type feed struct {
	couriers []*courier
	tails    []*tail // one for each courier
	// out says that a member is carrying events, and owns the rest.
	out atomic.Bool
}

func (s *Simulation) takeListeners() {
	for _, couriers := range s.engine.dispatcher.listeners {
		f := &feed{couriers: couriers}
		for _, c := range couriers {
			f.tails = append(f.tails, s.engine.newTail(c.backend, c.saved, &c.listener.Filter))
		}
		s.feeds = append(s.feeds, f)
	}
}

// hasNews reports whether a read of t might find something.
func hasNews(t *tail) bool { return t.news == nil || t.busy() || isClosed(t.news) }

// feedListener reports whether it has found a listener that may lack events.
func (s *Simulation) feedListener() bool {
	i := slices.IndexFunc(s.feeds, func(f *feed) bool { return !f.out.Load() && slices.ContainsFunc(f.tails, hasNews) })
	if i < 0 || s.engine.dispatcher.ctx.Err() != nil {
		return false
	}
	f := s.feeds[i]
	f.out.Store(true)
	s.Go(func() {
		defer f.out.Store(false)
		defer s.begin("listener " + f.couriers[0].listener.Name).end()
		for i, c := range f.couriers {
			s.carry(c, f.tails[i])
		}
	})
	return true
}

// carry gives a listener the next page.
func (s *Simulation) carry(c *courier, t *tail) {
	ctx := s.engine.dispatcher.ctx
	var page []event.Event
	if !s.persevere(c, func() (err error) { page, err = t.next(ctx); return err }) {
		return
	}
	c.hold(t, page)
	if len(page) > 0 && s.persevere(c, func() error { return c.deliver(ctx, page) }) {
		c.hold(t, nil)
	}
}

// maxTries ends the simulation of a listener that keeps failing, which would
// otherwise be tried a million times in a virtual year.
const maxTries = 1000

// persevere is [courier.persevere] on the virtual clock, and leaves nothing to chance.
func (s *Simulation) persevere(c *courier, try func() error) bool {
	delay := config.ListenerFirstPause
	for tries := 1; s.engine.dispatcher.ctx.Err() == nil; tries++ {
		err := try()
		if c.note(err); err != nil && tries == maxTries {
			s.giveUp(fmt.Errorf("%w: listener %s has failed %d times in a row: %w", ErrStalled, c.listener.Name, tries, err))
		}
		if err == nil || s.Sleep(delay) != nil {
			return err == nil
		}
		delay = min(2*delay, config.ListenerLastPause)
	}
	return false
}

// awaitListeners has a member wait until the listeners have been offered what is
// committed. Nothing else happens meanwhile.
func (s *Simulation) awaitListeners() {
	if len(s.feeds) > 0 {
		_ = s.pause(pausedMember{until: s.Now(), rank: afterListeners}) // The member's next wait reports it.
	}
}
