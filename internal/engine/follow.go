package engine

import (
	"errors"
	"time"

	"github.com/tutti/tutti/internal/vm"
)

// Follower is told how one instance fares. Its methods must not block.
type Follower interface {
	// Answered gives the fault, or nil, with which the message that started the
	// instance was answered. It is not called for a one-way message.
	Answered(err error)
	// Ended is called once, and last. The fault is "" unless the status is Faulted.
	Ended(status vm.Status, fault, reason string)
}

// ErrKeyHeld refuses to launch an instance whose correlation key a live one holds.
var ErrKeyHeld = errors.New("a live instance already holds the correlation values of the message")

// Launch starts an instance of an in-memory process, and returns after its first
// step. Unlike [Engine.Deliver] it offers the message to no other instance, and
// holds no goroutine for the reply. After an error, f is told nothing.
func (e *Engine) Launch(in Inbound, f Follower) error {
	family, m, err := e.open(in)
	switch {
	case err != nil:
		return err
	case m.Start == "" || family.current.backend.durable:
		return unroutable(nil)
	case !e.enter():
		return ErrShutdown
	}
	defer e.leave()
	if err := e.stamp(m, in.Routes[0].Operation.Output != nil); err != nil {
		return err
	}
	var c *caller
	if m.Request != "" {
		c = e.callers.add(m.Request, func(r reply) { f.Answered(r.err) })
	}
	err = e.perform(family.current.backend, m.ID, job{messages: []*message{m}, start: family.current, follower: f}).err
	if err == nil || errors.Is(err, ErrStuck) { // That one has ended, as faulted.
		return nil
	}
	if c != nil {
		e.callers.remove(c)
	}
	if errors.Is(err, errAgain) {
		return ErrKeyHeld
	}
	return err
}

// tellFollower is called after each turn.
func (in *instance) tellFollower() {
	if f := in.follower; f != nil && in.row.Status.Ended() {
		in.follower = nil
		f.Ended(in.row.Status, in.row.Fault, in.row.Reason)
	}
}

// Attempt is one attempt at a call, and what came of it.
type Attempt struct {
	Program *vm.Program
	Call    *vm.Call
	// Follower is that of the calling instance, or nil.
	Follower Follower
	// Took counts from when the call was made, so it includes any wait in a queue.
	Took time.Duration
	// Err is nil, the partner's *value.Fault, or the failure.
	Err error
}

// Observe has f called, from many goroutines, as each attempt at a call ends. It
// applies to the calls that are made from now on.
func (e *Engine) Observe(f func(Attempt)) { e.observer.Store(&f) }

// observed is what a call carries if the engine is observed.
type observed struct {
	tell     func(Attempt)
	follower Follower
	made     time.Time
	told     bool // under call.mu
}

func (e *Engine) observedOf(in *instance) *observed {
	if f := e.observer.Load(); f != nil {
		return &observed{tell: *f, follower: in.follower, made: time.Now()}
	}
	return nil
}

func (c *call) tellObserver(err error) {
	o := c.observed
	if o == nil {
		return
	}
	c.mu.Lock()
	told := o.told
	o.told = true
	c.mu.Unlock()
	if !told {
		o.tell(Attempt{c.deployment.Program, &c.Call, o.follower, time.Since(o.made), err})
	}
}

// GiveUp tells the observer of each call that a closed engine left unanswered,
// as having failed with err.
func (e *Engine) GiveUp(err error) {
	<-e.closed
	e.table.mu.Lock()
	defer e.table.mu.Unlock()
	for _, in := range e.table.instances {
		for _, c := range in.calls {
			c.tellObserver(err)
		}
	}
}
