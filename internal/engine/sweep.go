package engine

import (
	"context"
	"errors"
	"maps"
	"math"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/config"
)

const (
	// failurePause is how long a sweep stops for after the store has failed.
	failurePause = 100 * time.Millisecond
	// restPeriod is how long it passes over an item that it could not move.
	restPeriod = time.Second
)

// An alarm wakes a sweep sooner than it had planned.
type alarm struct {
	// planned is when the sweep will next look anyway, in microseconds since 1970.
	planned atomic.Int64
	rung    chan struct{}
}

func (a *alarm) init() { a.rung = make(chan struct{}, 1) }

func (a *alarm) ring() {
	select {
	case a.rung <- struct{}{}:
	default:
	}
}

// ringBy has the sweep look at the store no later than t.
func (a *alarm) ringBy(t time.Time) {
	if t.UnixMicro() < a.planned.Load() {
		a.ring()
	}
}

// A sweep hands out work that the store lists, a bounded batch at a time. An
// item stays listed until its work is committed, so a crash loses none. Only
// the sweep's own goroutine touches its fields.
type sweep[K comparable] struct {
	*Engine
	alarm *alarm

	out     map[K]bool
	resting map[K]time.Time
	// finished brings what is left to do for items that were out.
	finished chan func()
	failed   bool
}

// A round hands out what is listed, and says when more will be, or zero.
type round func(now time.Time) (next time.Time, err error)

func newSweep[K comparable](e *Engine, a *alarm) sweep[K] {
	return sweep[K]{
		Engine: e, alarm: a,
		out: map[K]bool{}, resting: map[K]time.Time{}, finished: make(chan func(), config.SweepBatch),
	}
}

func (s *sweep[K]) run(r round) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-timer.C:
		case <-s.alarm.rung:
		case finish := <-s.finished:
			finish()
		}
		// Only here, before the store is read: what is not out then is not stale.
		for len(s.finished) > 0 {
			(<-s.finished)()
		}
		if s.failed && !pause(s.ctx, failurePause) {
			return
		}
		s.failed = false
		if len(s.out) <= config.SweepBatch/2 {
			timer.Reset(time.Until(s.once(r)))
		}
	}
}

// once makes one round, and returns when the next is due.
func (s *sweep[K]) once(r round) time.Time {
	// The round may miss whatever is committed from here on.
	s.alarm.planned.Store(math.MaxInt64)
	now := time.Now()
	maps.DeleteFunc(s.resting, func(_ K, until time.Time) bool { return !until.After(now) })
	next, err := r(now)
	if err != nil {
		s.failed, next = true, now
	}
	if poll := now.Add(s.options.Poll); next.IsZero() || poll.Before(next) {
		next = poll
	}
	for _, until := range s.resting {
		if until.Before(next) {
			next = until
		}
	}
	s.alarm.planned.Store(next.UnixMicro())
	return next
}

// limit is how many items to list.
func (s *sweep[K]) limit() int { return config.SweepBatch + len(s.resting) }

// free reports whether an item may be handed out.
func (s *sweep[K]) free(k K) bool {
	_, resting := s.resting[k]
	return !resting && !s.out[k] && len(s.out) < config.SweepBatch
}

// handOut notes that an item is out, and returns its job's done. The sweep will
// pass the result to then, unless that is nil.
func (s *sweep[K]) handOut(k K, then func(result)) func(result) {
	s.out[k] = true
	return func(r result) {
		s.finished <- func() {
			delete(s.out, k)
			if errors.Is(r.err, ErrStore) {
				s.failed = true
			}
			if errors.Is(r.err, ErrStore) || errors.Is(r.err, ErrNoProgram) {
				s.rest(k)
			}
			if then != nil {
				then(r)
			}
		}
	}
}

func (s *sweep[K]) rest(k K) { s.resting[k] = time.Now().Add(restPeriod) }

// pause waits for d, and reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
