package vm

import (
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
)

// Layout lists the slots of a frame. An execution whose node has a layout is
// a frame: it holds those slots, fresh for each run, for all that runs inside.
type Layout struct {
	// Number is that of the activity that declares the slots.
	Number int

	slots  []*Slot
	byKind [slotKinds][]*Slot
}

// SlotKind says what a slot is for. The numbers are part of the stored format.
type SlotKind uint8

// The kinds of slot.
const (
	VariableSlot SlotKind = iota
	// EndpointSlot holds the address that a process gave a partner.
	EndpointSlot
	// KeySlot holds a correlation key; see [Execution.Hold].
	KeySlot
	// RequestSlot holds a request that awaits its reply; see [Execution.Open].
	RequestSlot
	// LinkSlot holds the status of a link; see [Execution.SetLink].
	LinkSlot
	// SessionSlot holds a session with a partner; see [Execution.Session].
	SessionSlot
	slotKinds
)

func (k SlotKind) String() string {
	return [slotKinds]string{
		VariableSlot: "variable", EndpointSlot: "partner link", KeySlot: "correlation set",
		RequestSlot: "request", LinkSlot: "link", SessionSlot: "session",
	}[k]
}

// Slot is a place in a frame.
type Slot struct {
	Kind SlotKind
	// Name is empty for a slot that the source only implies.
	Name string
	// Type and Parts describe a variable to those who read events: its broad
	// type and, for a message, the names of its parts.
	Type  event.DataType
	Parts []string
	// Parser is nil unless an operator may change the variable.
	Parser Parser
	// Alias is a second name by which the variable is masked.
	Alias string
	// Fields is nil unless the variable gathers those that nothing declares.
	Fields *Fields

	layout  *Layout
	index   int // in the frame
	ordinal int // among the slots of its kind
}

// Add appends a slot. Stored state names a slot by its kind and its order
// within that kind, so slots must be added in the order of the source.
func (l *Layout) Add(kind SlotKind, name string) *Slot {
	s := &Slot{Kind: kind, Name: name, layout: l, index: len(l.slots), ordinal: len(l.byKind[kind])}
	l.slots = append(l.slots, s)
	l.byKind[kind] = append(l.byKind[kind], s)
	return s
}

// Slots returns the slots in order. The caller must not change the list.
func (l *Layout) Slots() []*Slot { return l.slots }

// String describes the slot for people.
func (s *Slot) String() string {
	kind := s.Kind.String()
	if s.Name == "" {
		return "an implied " + kind
	}
	return kind + " " + s.Name
}

// Layout returns the layout that the slot belongs to.
func (s *Slot) Layout() *Layout { return s.layout }

// Frame returns the nearest execution with layout l: x, or one around it.
func (x *Execution) Frame(l *Layout) *Execution {
	for x.site.Layout != l {
		x = x.outer
	}
	return x
}

// Get returns what a slot holds, as seen from x. The caller must not write
// through the pointer, nor keep it.
func (x *Execution) Get(s *Slot) *value.Value { return &x.Frame(s.layout).slots[s.index] }

// Set writes a variable or endpoint slot.
func (x *Execution) Set(s *Slot, v value.Value) {
	f := x.Frame(s.layout)
	f.slots[s.index] = v
	f.touch()
}

// A write is what a slot held before Stage changed it.
type write struct {
	slot *Slot
	old  value.Value
}

// Stage is Set as part of a change that is made whole or not at all. The node
// must call Commit or Rollback before it returns.
func (x *Execution) Stage(s *Slot, v value.Value) {
	f := x.Frame(s.layout)
	// Filled in place, since building a write and then copying it stalls the processor.
	x.state.staged = append(x.state.staged, write{})
	w := &x.state.staged[len(x.state.staged)-1]
	w.slot, w.old = s, f.slots[s.index]
	f.slots[s.index] = v
	f.touch()
}

// Rollback undoes what was staged.
func (x *Execution) Rollback() {
	s := x.state
	for i := len(s.staged) - 1; i >= 0; i-- {
		x.Set(s.staged[i].slot, s.staged[i].old)
	}
	s.staged = s.staged[:0]
}

// Commit keeps what was staged, and reports it as one event.
func (x *Execution) Commit() {
	s := x.state
	if x.Reporting() {
		var changes []Change
		seen := map[*Slot]bool{}
		for _, w := range s.staged {
			if w.slot.Kind == VariableSlot && !seen[w.slot] {
				seen[w.slot] = true
				changes = append(changes, Change{event.Old, w.slot, w.old}, Change{event.New, w.slot, *x.Get(w.slot)})
			}
		}
		x.Report(changes...)
	}
	s.staged = s.staged[:0]
}
