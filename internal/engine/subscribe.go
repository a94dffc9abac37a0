package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
)

// Places from which to subscribe, besides a [Subscription.Cursor].
const (
	Present   = ""
	Beginning = cursorSeparator
)

// cursorSeparator stands between the cursors of the stores.
const cursorSeparator = "~"

// ErrCursor refuses a place to subscribe from that no subscription gave out.
var ErrCursor = errors.New("that is not a cursor of this engine")

// Subscription follows events as they are committed. It has no goroutine and
// needs no closing, and one that is not read costs nothing. It is not safe for
// concurrent use.
type Subscription struct {
	engine *Engine
	tails  []*tail
	turn   int // so that a busy store does not starve the other
}

// Subscribe follows the events that pass a filter. From the [Present], that is
// all that are committed after it returns.
func (e *Engine) Subscribe(ctx context.Context, from string, f event.Filter) (*Subscription, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	s, places := &Subscription{engine: e}, make([]string, len(e.backends))
	copy(places, strings.Split(from, cursorSeparator))
	for i, b := range e.backends {
		place, err := b.store.Present(ctx)
		if err != nil {
			return nil, b.failedUnder(ctx, "find the latest event", err)
		}
		if from != Present {
			place = store.Cursor(places[i])
			// The store has just answered, so it is the cursor that is to blame.
			if _, _, err := b.store.Feed(ctx, place, 1); err != nil {
				return nil, cmp.Or(ctx.Err(), ErrCursor)
			}
		}
		s.tails = append(s.tails, e.newTail(b, place, &f))
	}
	return s, nil
}

// Next waits for events, and returns at least one, in order of commit. Its error
// is that of ctx, [ErrStore], or [ErrShutdown]; after the first two it may be
// called again, and misses nothing.
func (s *Subscription) Next(ctx context.Context) ([]event.Event, error) {
	for {
		closed := isClosed(s.engine.closed)
		events, err := s.Poll(ctx)
		switch {
		case len(events) > 0:
			return events, nil
		case closed:
			return nil, ErrShutdown
		case err != nil:
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-s.engine.closed:
		case <-s.tails[0].poll():
		case <-s.tails[0].news:
			pause(ctx, config.EventLinger)
		case <-s.tails[len(s.tails)-1].news:
			pause(ctx, config.EventLinger)
		}
	}
}

// Poll is like Next, but returns no events rather than wait for some.
func (s *Subscription) Poll(ctx context.Context) ([]event.Event, error) {
	for ctx.Err() == nil {
		for range s.tails {
			s.turn = (s.turn + 1) % len(s.tails)
			t := s.tails[s.turn]
			if events, err := t.next(ctx); err != nil && ctx.Err() == nil {
				return nil, t.backend.failed("read events", err)
			} else if len(events) > 0 {
				return events, nil
			}
		}
		if !slices.ContainsFunc(s.tails, (*tail).busy) {
			break
		}
	}
	return nil, ctx.Err()
}

// Cursor returns a place from which another subscription misses nothing that
// this one has yet to return. It may repeat some that this one has returned.
func (s *Subscription) Cursor() string {
	var places []string
	for _, t := range s.tails {
		places = append(places, string(t.place))
	}
	return strings.Join(places, cursorSeparator) + cursorSeparator
}

// Dropped counts the steps whose events the subscription was too slow for.
func (s *Subscription) Dropped() (n uint64) {
	for _, t := range s.tails {
		n += t.lost
	}
	return n
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
