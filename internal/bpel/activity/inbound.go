package activity

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/vm"
)

// Inbound is what receive, onMessage and onEvent share (§10.4).
type Inbound struct {
	Route *vm.Route
	// Start marks a start activity. Started, if not nil, is the link by which
	// it enables the event handlers of the scopes around it.
	Start   bool
	Started *vm.Slot
	// PartnerLink is nil if it is declared by the scope of an onEvent.
	PartnerLink *vm.Slot
	// Request is the slot of its message exchange, or nil if it is one-way.
	Request      *vm.Slot
	Correlations Correlations
	// It listens under the joint key of the Required sets. If it has none, it
	// listens under the first of the Optional sets that is initiated, and
	// failing that for any message.
	Required, Optional []*CorrelationSet
	Payload            data.Payload
	// Callback may be nil. With ByCallback it also listens under that one's key.
	Callback   *Callback
	ByCallback bool
	// EarlyConflicts has it look for a conflict when it is enabled, too.
	EarlyConflicts bool
}

// receiver is a node with inbound message activities, one for each tag.
type receiver interface{ inbound(tag int) *Inbound }

func (in *Inbound) key(x *vm.Execution, tag int) vm.Key {
	if tag >= callbackTag {
		return vm.Key{Text: CallbackKey(in.Callback.id(x))}
	}
	if len(in.Required) > 0 {
		key, ok := jointKey(x, in.Required)
		return vm.Key{Text: key, Loose: !ok, Mute: !ok}
	}
	for _, set := range in.Optional {
		if v := x.Get(set.Slot); v.IsSet() {
			return vm.Key{Text: v.Text()}
		}
	}
	return vm.Key{Loose: len(in.Optional) > 0}
}

// listen enables a receive or an onMessage.
func (in *Inbound) listen(x *vm.Execution, tag int) error {
	for _, set := range in.Required {
		if !x.Get(set.Slot).IsSet() {
			return uninitiated(set)
		}
	}
	return in.enable(x, tag)
}

func (in *Inbound) enable(x *vm.Execution, tag int) error {
	if in.EarlyConflicts {
		if err := in.earlyConflict(x, tag); err != nil {
			return err
		}
	}
	if x.Listen(tag, in.Route); in.ByCallback {
		x.Listen(tag+callbackTag, in.Route)
	}
	return nil
}

func (in *Inbound) takeStart(x *vm.Execution) (vm.Delivery, bool) {
	if !in.Start {
		return vm.Delivery{}, false
	}
	return x.TakeStart(in.Route)
}

// conflict returns the fault for a message that the rivals could take too.
func (in *Inbound) conflict(x *vm.Execution, rivals []vm.Listener) error {
	for _, rival := range rivals {
		switch competes, sameSets := in.compare(x, rival); {
		case sameSets:
			return in.conflicting()
		case competes:
			return fault.AmbiguousReceive.Errorf("the message for %s fits two waiting activities", in.Route.ID)
		}
	}
	return nil
}

// earlyConflict returns the fault for enabling in beside its equal. A key that
// may yet change is left to be judged when a message comes.
func (in *Inbound) earlyConflict(x *vm.Execution, tag int) error {
	key := in.key(x, tag)
	if key.Loose {
		return nil
	}
	for _, rival := range x.Listeners(in.Route, key.Text) {
		if _, sameSets := in.compare(x, rival); sameSets {
			return in.conflicting()
		}
	}
	return nil
}

func (in *Inbound) conflicting() error {
	return fault.ConflictingReceive.Errorf("two activities wait for %s with the same correlation sets", in.Route.ID)
}

// compare reports whether a listen is another one on the same partner link, and
// if so whether it has the same correlation sets.
func (in *Inbound) compare(x *vm.Execution, rival vm.Listener) (competes, sameSets bool) {
	other := rival.Execution.Node().(receiver).inbound(rival.Tag % callbackTag)
	if other == in && rival.Execution == x || in.PartnerLink == nil || !sameSlot(x, in.PartnerLink, rival.Execution, other.PartnerLink) {
		return false, false
	}
	sameSets = len(in.Correlations) == len(other.Correlations)
	for _, c := range in.Correlations {
		sameSets = sameSets && slices.ContainsFunc(other.Correlations, func(o *Correlation) bool { return o.Set == c.Set })
	}
	return true, sameSets
}

func sameSlot(x *vm.Execution, a *vm.Slot, y *vm.Execution, b *vm.Slot) bool {
	return a == b && x.Frame(a.Layout()) == y.Frame(b.Layout())
}

// accept takes a message into the scope of x. The request is opened before
// anything else can fail, so that a handler can answer it, and an unhandled
// fault reaches its caller.
func (in *Inbound) accept(x *vm.Execution, d *vm.Delivery, conflict error) error {
	if in.Request != nil && !x.Open(in.Request, d.Request) {
		f := fault.ConflictingRequest.Errorf("an earlier request for %s is still unanswered", in.Route.ID)
		x.Reply(vm.Reply{Request: d.Request, Fault: f})
		return f
	}
	if conflict != nil {
		return conflict
	}
	if err := in.Correlations.apply(x, d.Message); err != nil {
		return err
	}
	if in.Started != nil {
		x.SetLink(in.Started, true)
	}
	return in.Payload.Store(x, in.Callback.receive(x, d.Message))
}
