package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// A Simulation runs one engine on a virtual clock, for tests of processes.
//
// That engine does nothing by itself. [Simulation.Advance] makes its calls, moves
// its early messages and rings its alarms, one at a time and in a fixed order,
// and waits for all that follows from each. So a test takes the same course at
// every run, and knows without polling when nothing is left to happen.
//
// One goroutine drives it, and hands in messages through [Simulation.Go].
type Simulation struct {
	// Mock, unless nil, may answer a call in place of its partner.
	Mock func(caller *vm.Program, call vm.Call) (MockAnswer, bool)
	// Observe, unless nil, is given the events of each committed step, one step at
	// a time, for [vm.Program.Events].
	Observe func(p *vm.Program, instance string, batch []byte)

	engine  *Engine
	inboxes []*inboxSweep

	mu    sync.Mutex
	clock time.Time
	// busy counts the goroutines that are at work, and idle is told when none is.
	busy    int
	idle    chan struct{}
	calls   []*call
	callers []*pausedCaller
	timers  []*virtualTimer // the earliest first
}

// MockAnswer is what a [Binding] would return, and how long it would take.
type MockAnswer struct {
	Message *value.Message
	Err     error
	After   time.Duration
}

type pausedCaller struct {
	ready  func() bool
	resume chan struct{}
}

type virtualTimer struct {
	at time.Time
	f  func()
}

// NewSimulation returns one whose clock stands at start.
func NewSimulation(start time.Time) *Simulation {
	return &Simulation{clock: start.Truncate(time.Microsecond), idle: make(chan struct{}, 1)}
}

// Now reads the clock.
func (s *Simulation) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clock
}

// Go runs f in a goroutine. Advance waits until f has returned, or awaits a
// reply in [Engine.Deliver].
func (s *Simulation) Go(f func()) {
	s.add(1)
	go func() {
		defer s.add(-1)
		f()
	}()
}

func (s *Simulation) add(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy += n; s.busy == 0 && len(s.idle) == 0 {
		s.idle <- struct{}{}
	}
}

// Advance lets d pass, and returns when nothing more can happen by then. If a
// process never rests, it returns the error of ctx.
func (s *Simulation) Advance(ctx context.Context, d time.Duration) error {
	for end := s.Now().Add(d); ; {
		if err := s.awaitIdle(ctx); err != nil {
			return err
		}
		if s.resumeCaller() || s.makeCall() || s.fireTimer() {
			continue
		}
		// An early message goes before an alarm, as it does in real time.
		expiry, errInbox := s.moveMessages()
		if errInbox == nil && expiry.Equal(s.Now()) {
			continue
		}
		wake, errAlarm := s.ringAlarm()
		if err := errors.Join(errInbox, errAlarm); err != nil {
			return err
		}
		if now := s.Now(); !wake.Equal(now) {
			if !now.Before(end) {
				return nil
			}
			s.moveClock(end, expiry, wake)
		}
	}
}

func (s *Simulation) awaitIdle(ctx context.Context) error {
	for ctx.Err() == nil {
		s.mu.Lock()
		busy := s.busy
		s.mu.Unlock()
		if busy == 0 {
			return nil
		}
		select {
		case <-s.idle:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// moveClock goes to the first timer, or to the earliest time that is not zero.
func (s *Simulation) moveClock(times ...time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.timers) > 0 {
		times = append(times, s.timers[0].at)
	}
	s.clock = slices.MinFunc(slices.DeleteFunc(times, time.Time.IsZero), time.Time.Compare)
}

// moveMessages returns when there is next something to do in an inbox, or zero.
// That is now if it has done something.
func (s *Simulation) moveMessages() (next time.Time, err error) {
	now := s.Now()
	for _, inbox := range s.inboxes {
		for len(inbox.finished) > 0 {
			(<-inbox.finished)()
		}
		for len(inbox.alarm.rung) > 0 {
			<-inbox.alarm.rung
		}
		clear(inbox.resting)
		expiry, err := inbox.round(now)
		if err != nil || len(inbox.out) > 0 || len(inbox.alarm.rung) > 0 {
			return now, err
		}
		if expiry.After(now) && (next.IsZero() || expiry.Before(next)) {
			next = expiry
		}
	}
	return next, nil
}

// ringAlarm is like moveMessages, for the instance that has been due the longest.
func (s *Simulation) ringAlarm() (next time.Time, err error) {
	e, now := s.engine, s.Now()
	for _, b := range e.backends {
		due, wake, err := b.store.Due(context.Background(), now, 1, e.catalog.brokenIn(b))
		if err != nil {
			return now, err
		}
		if len(due) > 0 {
			e.send(b, due[0], mail{jobs: []job{{done: func(result) {}}}})
			return now, nil
		}
		if wake.After(now) && (next.IsZero() || wake.Before(next)) {
			next = wake
		}
	}
	return next, nil
}

func (s *Simulation) after(d time.Duration, f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &virtualTimer{s.clock.Add(d), f}
	i, _ := slices.BinarySearchFunc(s.timers, t.at, func(t *virtualTimer, at time.Time) int { return cmp.Or(t.at.Compare(at), -1) })
	s.timers = slices.Insert(s.timers, i, t)
}

func (s *Simulation) fireTimer() bool {
	s.mu.Lock()
	if len(s.timers) == 0 || s.timers[0].at.After(s.clock) {
		s.mu.Unlock()
		return false
	}
	f := s.timers[0].f
	s.timers = s.timers[1:]
	s.mu.Unlock()
	s.Go(f)
	return true
}

// pause lets the simulation go on without the calling goroutine, until it is ready.
func (s *Simulation) pause(ready func() bool) {
	c := &pausedCaller{ready, make(chan struct{})}
	s.mu.Lock()
	s.callers = append(s.callers, c)
	s.mu.Unlock()
	s.add(-1)
	select {
	case <-c.resume:
	case <-s.engine.closed:
	}
}

func (s *Simulation) resumeCaller() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.callers, func(c *pausedCaller) bool { return c.ready() })
	if i >= 0 {
		s.busy++
		close(s.callers[i].resume)
		s.callers = slices.Delete(s.callers, i, i+1)
	}
	return i >= 0
}

// queue keeps calls in the order of their instances, whichever stepped first.
func (s *Simulation) queue(c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, _ := slices.BinarySearchFunc(s.calls, c, func(a, b *call) int { return cmp.Or(cmp.Compare(a.instance, b.instance), -1) })
	s.calls = slices.Insert(s.calls, i, c)
}

func (s *Simulation) makeCall() bool {
	s.mu.Lock()
	if len(s.calls) == 0 {
		s.mu.Unlock()
		return false
	}
	c := s.calls[0]
	s.calls = s.calls[1:]
	s.mu.Unlock()
	s.Go(func() {
		if in := s.engine.attempt(c); in != nil {
			s.engine.run(in)
		}
	})
	return true
}

// intercept gives an attempt its time limit on the virtual clock, and reports
// whether a mock answers it.
func (s *Simulation) intercept(c *call, limit time.Duration, finish func(reply)) bool {
	var answer MockAnswer
	mocked := false
	if s.Mock != nil {
		answer, mocked = s.Mock(c.deployment.Program, c.Call)
	}
	switch {
	case mocked && answer.After < limit:
		s.after(answer.After, func() { finish(reply{answer.Message, answer.Err}) })
	case mocked || c.routes != nil && c.Operation.Output != nil:
		s.after(limit, func() { finish(reply{err: tooLate(limit)}) })
	}
	return mocked
}

func (s *Simulation) observe(in *instance, batch []byte) {
	if s.Observe != nil && len(batch) > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.Observe(in.deployment.Program, in.name, batch)
	}
}

// attach makes s the simulation of e.
func (s *Simulation) attach(e *Engine) {
	s.engine, e.lanes.simulation = e, s
	for _, b := range e.backends {
		s.inboxes = append(s.inboxes, newInboxSweep(e, b))
	}
}
