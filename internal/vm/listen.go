package vm

import (
	"slices"
	"time"

	"github.com/tutti/tutti/internal/trace"
	"github.com/tutti/tutti/internal/value"
)

// Receiver is a node that listens for messages.
type Receiver interface {
	// Key returns the key under which the listen with this tag takes messages.
	Key(x *Execution, tag int) Key
	// Received hands over a message. The listen goes on until it is cancelled.
	// Rivals are other listens that the message matches as well.
	Received(x *Execution, tag int, d *Delivery, rivals []Listener) Next
}

// Key says which messages of a route a listen takes.
type Key struct {
	// Text is a correlation key, or "" for any message.
	Text string
	// Loose has the machine ask again whenever the instance holds a new key.
	Loose bool
	// Mute, with Loose, takes no message for now.
	Mute bool
}

// Listener identifies a listen.
type Listener struct {
	Execution *Execution
	Tag       int
}

// Listen asks for the messages of a route.
func (x *Execution) Listen(tag int, r *Route) {
	x.await(&wait{kind: messageWait, tag: tag, route: r, key: x.site.node.(Receiver).Key(x, tag)})
}

// Listeners returns the oldest listens for a route under a key: two at most,
// which is as many as a [Delivery] looks at.
func (x *Execution) Listeners(r *Route, key string) (found []Listener) {
	k := x.state.keys[key]
	if k == nil || k.listens(r) == nil {
		return nil
	}
	for e := k.listens(r).head; e != nil && len(found) < 2; e = e.next {
		found = append(found, Listener{e.item.x, e.item.tag})
	}
	return found
}

// Delivery is the [Input] that offers a message to an instance. It is refused,
// with no effect, unless a listen matches it.
type Delivery struct {
	// To lists each route and key that the message fits.
	To      []Address
	Message *value.Message
	// Request names the caller who awaits a reply, and is "" if none does.
	Request string
	// At is when the message arrived, if that was before the step. Alarms that
	// fell due after that go off after it.
	At time.Time
	// Trace is passed on to the calls that the message leads to.
	Trace trace.Context
}

// Address is a route and one of a message's keys for it.
type Address struct {
	Route *Route
	Key   string
}

func (d *Delivery) apply(s *State) bool {
	if s.status != Running {
		return false
	}
	var matches []*wait
	for _, to := range d.To {
		k := s.keys[to.Key]
		if k == nil || k.listens(to.Route) == nil {
			continue
		}
		// Two are enough to show a conflict.
		for e, n := k.listens(to.Route).head, 0; e != nil && n < 2; e, n = e.next, n+1 {
			if !slices.Contains(matches, e.item) {
				matches = append(matches, e.item)
			}
		}
	}
	if len(matches) == 0 {
		return false
	}
	w := matches[0]
	var rivals []Listener
	for _, m := range matches[1:] {
		rivals = append(rivals, Listener{m.x, m.tag})
	}
	s.changed(s.keys[w.key.Text]) // if the listen goes on, more may be waiting for it
	w.x.touch()
	s.latestTrace = d.Trace
	s.proceed(w.x, w.x.site.node.(Receiver).Received(w.x, w.tag, d, rivals))
	return true
}

// Start is the [Input] that begins an instance. It must be the first.
type Start struct {
	// Route is one that Starts, or nil if the program needs no message.
	Route   *Route
	Message *value.Message
	// Request is as in a [Delivery].
	Request string
	// Trace becomes [State.Trace].
	Trace trace.Context
	// Debug is nil unless the instance is debugged from its start.
	Debug *Debug
}

func (in *Start) apply(s *State) bool {
	if in.Message != nil {
		s.start = in
	}
	if in.Debug != nil {
		in.Debug.apply(s)
	}
	s.trace = in.Trace
	s.reportInstance(instanceStarted)
	s.enqueue(s.create(nil, s.program.Root.site()))
	return true
}

// TakeStart returns the message that started the instance, if it came by
// route r and no one has taken it yet.
func (x *Execution) TakeStart(r *Route) (Delivery, bool) {
	in := x.state.start
	if in == nil || in.Route != r {
		return Delivery{}, false
	}
	x.state.start = nil
	return Delivery{Message: in.Message, Request: in.Request}, true
}
