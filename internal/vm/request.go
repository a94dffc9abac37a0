package vm

import (
	"github.com/tutti/tutti/internal/value"
)

// Reply answers a request with a message or a fault.
type Reply struct {
	Request string
	Message *value.Message
	Fault   *value.Fault
}

// Reply sends r once the step is committed.
func (x *Execution) Reply(r Reply) { x.state.reply(r) }

func (s *State) reply(r Reply) {
	if r.Request != "" {
		s.effects.Replies = append(s.effects.Replies, r)
	}
}

// Open puts a request in a request slot, and reports false if the slot is
// taken. If the frame ends with the request still open, the caller is sent the
// fault that ended it.
func (x *Execution) Open(slot *Slot, request string) bool {
	if x.Get(slot).IsSet() {
		return false
	}
	x.Set(slot, value.Text(request))
	return true
}

// Close takes the request out of a slot.
func (x *Execution) Close(slot *Slot) string {
	request := x.Get(slot).Text()
	x.Set(slot, value.Value{})
	return request
}

// Unanswered returns a slot of the frame x that holds a request, or nil.
func (x *Execution) Unanswered() *Slot {
	for _, slot := range x.site.Layout.byKind[RequestSlot] {
		if x.slots[slot.index].IsSet() {
			return slot
		}
	}
	return nil
}

func (s *State) abandonRequests(x *Execution) {
	if x.site.Layout == nil {
		return
	}
	for slot := x.Unanswered(); slot != nil; slot = x.Unanswered() {
		s.abandon(x.Close(slot), s.cause(x))
	}
}

func (s *State) abandon(request string, cause *value.Fault) {
	if cause == nil {
		cause = value.Faultf(s.program.NoReply, "the process can no longer answer this request")
	}
	s.reply(Reply{Request: request, Fault: cause})
}
