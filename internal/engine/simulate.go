package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

// A Simulation runs one engine on a virtual clock, for tests of processes.
//
// Its members are the goroutine that made it, and those that [Simulation.Go]
// starts. While one of them is at work the engine does nothing by itself, and the
// clock stands. Once all wait, for a reply or for time to pass, [Simulation.Run]
// feeds the listeners, makes the calls, moves the early messages and rings the alarms,
// one at a time and in a fixed order. So a test takes the same course at every run,
// and needs no polling.
type Simulation struct {
	// Mock, unless nil, may answer a call in place of its partner.
	Mock func(MockCall) (MockAnswer, bool)
	// Mocked, unless nil, says which partners have a mock, and so need no address.
	Mocked func(*vm.Program, *vm.Port) bool
	// Observe, unless nil, is given the events of each committed step, one step at
	// a time, for [vm.Program.Events].
	Observe func(p *vm.Program, instance string, batch []byte)
	// Patience, unless zero, is the real time for which a binding or a listener may
	// keep the clock standing. After that Run returns an [ErrStalled].
	Patience time.Duration

	engine  *Engine
	inboxes []*inboxSweep
	feeds   []*feed
	// ended is closed when Run has returned err.
	ended chan struct{}
	err   error

	mu    sync.Mutex
	clock time.Time
	// busy counts the members that are at work, and idle is told when none is.
	busy   int
	idle   chan struct{}
	outing *outing // that of the member that was last set going, or nil
	stall  error   // why a member has given up, or nil
	calls  []*call
	paused []*pausedMember
	timers []*virtualTimer // the earliest first
	// lastDeferred, unless nil, is closed when the latest function given to Defer has returned.
	lastDeferred chan struct{}
}

// MockCall is an attempt at a call.
type MockCall struct {
	vm.Call
	Caller *vm.Program
	// To is the address that it is for, and Local says that a process of the
	// engine serves it there.
	To    string
	Local bool
}

// MockAnswer is what a [Binding] would return, and how long it would take.
type MockAnswer struct {
	Message *value.Message
	Err     error
	After   time.Duration
}

type pausedMember struct {
	until time.Time
	ready func() bool // or nil
	// untimed has it wait for ready alone.
	untimed bool
	rank    rank
	outing  *outing // that it is on, or nil
	resume  chan struct{}
}

// A rank says what a paused member lets happen before it goes on.
type rank int

const (
	afterWork      rank = iota // all that the engine can do at the time
	afterMembers               // that, and any other member that can go on
	afterListeners             // only the feeding of listeners
)

type virtualTimer struct {
	at time.Time
	f  func()
}

// NewSimulation returns one whose clock stands at start.
func NewSimulation(start time.Time) *Simulation {
	return &Simulation{clock: start.Truncate(time.Microsecond), busy: 1, idle: make(chan struct{}, 1), ended: make(chan struct{})}
}

// Now reads the clock.
func (s *Simulation) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clock
}

// Go runs f as a new member.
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
	if s.busy += n; s.busy <= 0 && len(s.idle) == 0 {
		s.idle <- struct{}{}
	}
}

// Sleep has a member wait for d to pass. The error is that of Run, if it has returned.
func (s *Simulation) Sleep(d time.Duration) error {
	return s.pause(pausedMember{until: s.Now().Add(d)})
}

// Advance is Sleep, but returns only when nothing more can happen at that time. It
// returns at an earlier time if done, which may be nil, holds then.
func (s *Simulation) Advance(d time.Duration, done func() bool) error {
	return s.pause(pausedMember{until: s.Now().Add(d), ready: done, rank: afterMembers})
}

// Await has a member wait until ready holds, however long that takes on the clock.
func (s *Simulation) Await(ready func() bool) error {
	return s.pause(pausedMember{untimed: true, ready: ready})
}

// Defer runs f as a new member, once the others wait and ready holds. If the engine
// closes first, what is left runs then, one at a time and in order, ready or not.
func (s *Simulation) Defer(name string, ready func() bool, f func()) {
	m, done := &pausedMember{untimed: true, ready: ready, resume: make(chan struct{})}, make(chan struct{})
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier := s.lastDeferred
	s.paused, s.lastDeferred = append(s.paused, m), done
	go func() {
		defer close(done)
		select {
		case <-m.resume:
		case <-s.engine.closed:
			if s.recall(m) && earlier != nil {
				<-earlier
			}
		}
		defer s.add(-1)
		defer s.begin(name).end()
		f()
	}()
}

// recall sets a paused member to work. It reports false if that has been done.
func (s *Simulation) recall(m *pausedMember) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.paused, m)
	if i >= 0 {
		s.busy++
		s.paused = slices.Delete(s.paused, i, i+1)
	}
	return i >= 0
}

// Run drives the simulation until ctx ends, and then releases the members that wait.
// It returns the error that they get.
func (s *Simulation) Run(ctx context.Context) error {
	defer close(s.ended)
	for s.err == nil {
		if s.err = s.awaitIdle(ctx); s.err == nil {
			s.err = s.doNext()
		}
	}
	return s.err
}

func (s *Simulation) doNext() error {
	if s.feedListener() || s.resume(afterListeners) || s.makeCall() || s.fireTimer() {
		return nil
	}
	// An early message goes before an alarm, as it does in real time.
	expiry, err := s.moveMessages()
	if err != nil || expiry.Equal(s.Now()) {
		return err
	}
	wake, err := s.ringAlarm()
	if err == nil && !wake.Equal(s.Now()) && !s.resume(afterWork) && !s.resume(afterMembers) {
		s.moveClock(expiry, wake)
	}
	return err
}

// moveClock goes to the first time at which something is due.
func (s *Simulation) moveClock(times ...time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.timers) > 0 {
		times = append(times, s.timers[0].at)
	}
	for _, m := range s.paused {
		times = append(times, m.until)
	}
	if times = slices.DeleteFunc(times, time.Time.IsZero); len(times) > 0 && s.busy <= 0 {
		s.clock = slices.MinFunc(times, time.Time.Compare)
	}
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

// pause lets the simulation go on without the calling member.
func (s *Simulation) pause(m pausedMember) error {
	m.resume = make(chan struct{})
	s.mu.Lock()
	m.outing, s.outing = s.outing, nil
	s.paused = append(s.paused, &m)
	s.mu.Unlock()
	s.add(-1)
	select {
	case <-m.resume:
		return nil
	case <-s.ended:
		return s.err
	}
}

func (s *Simulation) resume(r rank) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.paused, func(m *pausedMember) bool {
		return m.rank == r && (!m.untimed && !m.until.After(s.clock) || m.ready != nil && m.ready())
	})
	if i >= 0 {
		s.busy++
		s.outing = s.paused[i].outing
		close(s.paused[i].resume)
		s.paused = slices.Delete(s.paused, i, i+1)
	}
	return i >= 0
}

// await is [Engine.await] on the virtual clock.
func (s *Simulation) await(ctx context.Context, w *waiter, limit time.Duration) (reply, error) {
	err := s.pause(pausedMember{until: s.Now().Add(limit), ready: func() bool { return len(w.replies) > 0 || ctx.Err() != nil }})
	if err == nil && len(w.replies) > 0 {
		return <-w.replies, nil
	}
	return reply{}, cmp.Or(err, ctx.Err(), noReplyWithin(limit))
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
		if in := s.attempt(c); in != nil {
			s.engine.run(in)
		}
	})
	return true
}

func (s *Simulation) attempt(c *call) *instance {
	if c.routes == nil {
		defer s.begin("the call of " + c.deployment.Program.Name.Local + " to " + c.Port.Link + "." + c.Operation.Name).end()
	}
	return s.engine.attempt(c)
}

// intercept gives an attempt its time limit on the virtual clock, and reports
// whether a mock answers it.
func (s *Simulation) intercept(c *call, limit time.Duration, finish func(reply)) bool {
	var answer MockAnswer
	mocked := false
	if s.Mock != nil {
		answer, mocked = s.Mock(MockCall{c.Call, c.deployment.Program, c.deployment.Address(c.Call), c.routes != nil})
	}
	if mocked && answer.After < limit {
		s.after(answer.After, func() { finish(reply{answer.Message, answer.Err}) })
	} else {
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
