package vm

import (
	"iter"
	"strconv"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Session names the conversation with a stateful partner that a call is part of.
// The conversation itself is the binding's, and is not stored.
type Session struct {
	// Hold names one frame's use of the session, until it is in [Effects.Closed].
	Hold string
	// Key, unless empty, is the same for holds that share one session.
	Key string
	// Resumed says that the partner has answered under this hold, so a binding that
	// does not know it must answer with [SessionLost].
	Resumed bool
	// Host is where it was opened, and so where its calls must be made from.
	Host string
}

// SessionLost names the fault for a call whose session is no more.
func SessionLost() tree.Name { return tree.Name{Space: value.Namespace, Local: "sessionLost"} }

// HasSessions reports whether the calls of a port belong to sessions.
func (e *Env) HasSessions(p *Port) bool { return e.Stateful != nil && e.Stateful[p.Index] }

// A session slot holds the serial of its hold, which is negative until the partner
// has answered. Unless it was opened at home, its host is with that in a message.

func holdValue(serial int64, host string) value.Value {
	if host == "" {
		return value.Number(float64(serial))
	}
	return value.Of(&value.Message{Parts: []value.Value{value.Text(strconv.FormatInt(serial, 10)), value.Text(host)}})
}

func holdOf(v value.Value) (serial int64, host string) {
	if m := v.Message(); m != nil && len(m.Parts) == 2 {
		serial, _ = strconv.ParseInt(m.Parts[0].Text(), 10, 64) // holdValue wrote it
		return serial, m.Parts[1].Text()
	}
	return int64(v.Number()), ""
}

// SessionHost returns the host of the session in a slot, if one is open.
func (x *Execution) SessionHost(slot *Slot) (host string, open bool) {
	_, host = holdOf(*x.Get(slot))
	return host, x.Get(slot).IsSet()
}

// OpenSessions yields each session slot that is open, with its frame, in x and all
// that runs inside it.
func (x *Execution) OpenSessions() iter.Seq2[*Execution, *Slot] {
	return func(yield func(*Execution, *Slot) bool) { x.openSessions(yield) }
}

func (x *Execution) openSessions(yield func(*Execution, *Slot) bool) bool {
	if x.slots != nil {
		for _, slot := range x.site.Layout.byKind[SessionSlot] {
			if x.slots[slot.index].IsSet() && !yield(x, slot) {
				return false
			}
		}
	}
	for child := range x.children.all() {
		if !child.openSessions(yield) {
			return false
		}
	}
	return true
}

// OpenSession gives a slot that is not open a hold on a session at a host.
func (x *Execution) OpenSession(slot *Slot, host string) {
	x.Set(slot, holdValue(-int64(x.state.nextSerial()), host))
}

// Session returns the session in a slot, which it opens if need be, and a ticket
// for [Execution.SessionAnswered]. Holds share a session if they have the same
// link, in the same frame, and the same key, unless that is empty.
func (x *Execution) Session(slot, link *Slot, key string) (s *Session, ticket int64) {
	if !x.Get(slot).IsSet() {
		x.OpenSession(slot, x.Host())
	}
	held, host := holdOf(*x.Get(slot))
	s = &Session{Hold: x.state.holdName(held), Resumed: held > 0, Host: host}
	if key != "" {
		s.Key = x.state.holdName(int64(x.Frame(link.layout).serial)) + ":" + link.Name + ":" + key
	}
	return s, max(held, -held)
}

// SessionAnswered notes what an answer says of its session. A lost one is given
// up, so that the next call opens another.
func (x *Execution) SessionAnswered(slot *Slot, ticket int64, a *Answer) {
	switch held, host := holdOf(*x.Get(slot)); {
	case max(held, -held) != ticket:
	case a.Fault != nil && (a.Fault.Name == SessionLost() || a.Fault.Name == HostLost()):
		x.state.closeSession(x.Frame(slot.layout), slot)
	case a.Fault == nil || a.Fault.Name.Space != value.Namespace: // a failure may never have reached it
		x.Set(slot, holdValue(ticket, host))
	}
}

func (s *State) holdName(serial int64) string {
	return s.env.Instance + ":" + strconv.FormatInt(max(serial, -serial), 10)
}

// closeSessions ends those of a frame.
func (s *State) closeSessions(frame *Execution) {
	for _, slot := range frame.site.Layout.byKind[SessionSlot] {
		s.closeSession(frame, slot)
	}
}

func (s *State) closeSession(frame *Execution, slot *Slot) {
	if held := &frame.slots[slot.index]; held.IsSet() {
		serial, _ := holdOf(*held)
		s.effects.Closed = append(s.effects.Closed, s.holdName(serial))
		*held = value.Value{}
		frame.touch()
	}
}

func (w *writer) session(s *Session) {
	if w.Bool(s != nil); s != nil {
		w.String(s.Hold)
		w.String(s.Key)
		w.Bool(s.Resumed)
		w.String(s.Host)
	}
}

func (l *loader) session() *Session {
	if !l.Bool() {
		return nil
	}
	return &Session{Hold: l.String(), Key: l.String(), Resumed: l.Bool(), Host: l.String()}
}
