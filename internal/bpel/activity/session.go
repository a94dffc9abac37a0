package activity

import "github.com/tutti/tutti/internal/vm"

// Session says which session an invoke uses, if its partner is stateful: one for
// each value of its correlation sets, or the partner link's own if it has none.
type Session struct {
	// Slot is in the innermost of the scopes that declare the link and the sets.
	Slot *vm.Slot
	Sets []*CorrelationSet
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
	s, x.Words[sessionTicket] = x.Session(n.Session.Slot, n.PartnerLink.Slot, key)
	return s
}

func (n *Invoke) sessionAnswered(x *vm.Execution, a *vm.Answer) {
	if ticket := x.Words[sessionTicket]; ticket != 0 {
		x.SessionAnswered(n.Session.Slot, ticket, a)
	}
}
