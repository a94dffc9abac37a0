// Package flow has what Go code needs to extend state-machine flows and to read
// their instances. The options of package tutti register what is written with it.
package flow

import "github.com/tutti/tutti/internal/flow"

// View is an instance as a client sees it.
type View struct {
	// Instance is its id, and State that of the state which it is in.
	Instance, State string
	// Status is running, suspended, completed or aborted.
	Status string
	// Outcome is the typeIdInfo of the final state that it completed in, and Page
	// that of any other state.
	Outcome, Page string
	// Reason says why it was aborted.
	Reason string
	// Events are those that it waits for from outside: none unless it rests.
	Events []string
	// Data are the fields of its context.
	Data Record
}

// ErrNotTaken refuses an event for which the state has no transition.
var ErrNotTaken = flow.ErrNotTaken

// Record is immutable flow data, addressed by dotted paths such as items.0.price:
//
//	Get(path string) string
//	Lookup(path string) (string, bool)
//	All() iter.Seq2[string, string]
//	MarshalJSON() ([]byte, error)
//
// As JSON it is an object of each field's path and text. The zero Record is empty.
type Record = flow.Record

// NewRecord returns a record of some fields, given by their dotted paths. With it a
// test can fill in a [Scope], a [Call] or a [Request].
func NewRecord(fields map[string]string) (Record, error) { return flow.NewRecord(fields) }

// Event has the Name, as notifier.event, and the Data of something that was fired.
type Event = flow.Event

// Scope is what an action or a guard can read: the id of the Instance, its Data,
// the Event that is being handled and the Latest one that was fired.
type Scope = flow.Scope

// Action is a func(context.Context, *Call) error that does work in the world. It runs
// after the step that reached it is committed, and again if the engine dies before
// its result is. An error or a panic fires its error event.
type Action = flow.Action

// Call is one run of an [Action]. It embeds a [Scope], and has an ID that stays the
// same if the run is repeated. What it sets and fires counts if the action returns nil:
//
//	Set(path, text string)
//	Fire(event string, data map[string]string)
//	Ask(ctx context.Context, alias, request string, data map[string]string) error
//
// To fire ok gives data to the one ok event that follows the others. To fire error
// fails the action with those data: what it sets and has fired counts, and what it
// fires later does not.
//
// Data follows what it sets, and Latest what it fires. A test can make a Call of its
// own, which has no services and leaves the names of events as they are.
type Call = flow.Call

// Guard is a func(Scope) (bool, error) that decides on an action. It runs inside a step,
// so it must be pure and quick.
type Guard = flow.Guard

// Notifier is a func(context.Context, *Request) error: a service that a context
// names with refService, and of which actions ask things. What it fires counts if it
// returns nil.
type Notifier = flow.Notifier

// Request is what an action asks of a [Notifier]: its Name and Data, and the
// Instance and Service by which to answer later. To answer at once:
//
//	Fire(event string, data map[string]string)
type Request = flow.Request

// Element is an element of a definition, from which a constructor reads:
//
//	Tag() string
//	Attr(name string) string
//	Text() string
//	Children() iter.Seq[Element]
type Element = flow.Element

// NewElement returns an action for a kind of state or processor to add.
func NewElement(tag string, attributes map[string]string) Element {
	return flow.NewElement(tag, attributes)
}

// StateKind is what a state's element amounts to: whether it is Initial or Final,
// its outcome or page as Info, and the Entry and Exit actions that follow those
// that are written.
type StateKind = flow.StateKind

// PlainState reads the attributes that every state has.
func PlainState(e Element) (StateKind, error) { return flow.PlainState(e) }

// ProcessorKind is what a processor's element amounts to: the id of its Context,
// whether to KeepQueue when a state is left, and the Entry and Exit actions that
// follow those of each state.
type ProcessorKind = flow.ProcessorKind

// PlainProcessor reads the attributes that every processor has.
func PlainProcessor(e Element) (ProcessorKind, error) { return flow.PlainProcessor(e) }
