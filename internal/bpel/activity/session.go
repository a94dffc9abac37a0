package activity

import (
	"slices"

	"github.com/tutti/tutti/internal/vm"
)

// Session says which session an invoke uses, if its partner is stateful: one for
// each value of its correlation sets, or the partner link's own if it has none.
type Session struct {
	// Slot is in the innermost of the scopes that declare the link and the sets.
	Slot *vm.Slot
	Sets []*CorrelationSet
	// Peers has the sets of each session slot of the link, Slot among them.
	Peers map[*vm.Slot][]*CorrelationSet
}

// sessionTicket is the word of an invoke that ties its answer to its session.
const sessionTicket = 3

// session returns nil for a stateless partner.
func (n *Invoke) session(x *vm.Execution) (s *vm.Session) {
	if !x.Env().HasSessions(n.PartnerLink.Partner) {
		return nil
	}
	// A set that the response initiates has no value yet; the slot alone then
	// ties later calls to this one.
	key, _ := jointKey(x, n.Session.Sets)
	if key != "" && len(x.Env().Hosts) > 0 && !x.Get(n.Session.Slot).IsSet() {
		n.Session.join(x, n.PartnerLink.Slot, key)
	}
	s, x.Words[sessionTicket] = x.Session(n.Session.Slot, n.PartnerLink.Slot, key)
	return s
}

// join opens the slot at the host where another frame has the session with its key,
// if one does, since only holds on one host can share a session.
func (s *Session) join(x *vm.Execution, link *vm.Slot, key string) {
	// Such a frame has some set of its own with the value of one of these. Asking
	// that first spares a search for each branch of a loop whose keys all differ.
	if !slices.ContainsFunc(s.Sets, func(set *CorrelationSet) bool { return x.Holders(x.Get(set.Slot).Text()) > 1 }) {
		return
	}
	for frame, slot := range x.Frame(link.Layout()).OpenSessions() {
		if theirs, _ := jointKey(frame, s.Peers[slot]); theirs != key {
			continue
		}
		if host, _ := frame.SessionHost(slot); vm.StandIn(x.Env().Hosts, host) == host {
			x.OpenSession(s.Slot, host)
			return
		}
	}
}

func (n *Invoke) sessionAnswered(x *vm.Execution, a *vm.Answer) {
	if ticket := x.Words[sessionTicket]; ticket != 0 {
		x.SessionAnswered(n.Session.Slot, ticket, a)
	}
}
