package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// ErrStalled ends a [Simulation] whose patience has run out.
var ErrStalled = errors.New("the test cannot go on")

// An outing is a member's stay in code that is not the engine's. If that code blocks,
// as on its context, the simulation cannot tell it from code that is at work: to ask
// for Done is not to wait for it. To move the clock on a guess would make a test's
// course depend on the speed of the machine, so the simulation gives up instead.
type outing struct {
	name string
	over atomic.Bool
}

// begin puts the calling member on an outing.
func (s *Simulation) begin(name string) *outing {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outing = &outing{name: name}
	return s.outing
}

func (e *outing) end() { e.over.Store(true) }

// giveUp has Run return err once the members wait.
func (s *Simulation) giveUp(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stall = err
}

// patienceTicks divide the patience, so that a stop in a debugger uses up one at most.
const patienceTicks = 10

// awaitIdle returns nil once no member is at work.
func (s *Simulation) awaitIdle(ctx context.Context) error {
	var tick <-chan time.Time
	for ticks := 0; ctx.Err() == nil; {
		s.mu.Lock()
		busy, out, stall := s.busy, s.outing, s.stall
		s.mu.Unlock()
		switch {
		case busy <= 0:
			return stall
		case out == nil || out.over.Load():
			ticks = 0
		case ticks == patienceTicks:
			return fmt.Errorf("%w: %s has not returned after %v of real time; to wait in a test, use Sleep of the tuttitest engine "+
				"(e.Sleep), not ctx.Done(), a channel or time.Sleep", ErrStalled, out.name, s.Patience)
		}
		if tick == nil {
			tick = time.Tick(s.Patience / patienceTicks)
		}
		select {
		case <-s.idle:
		case <-tick:
			ticks++
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
