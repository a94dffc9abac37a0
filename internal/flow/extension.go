package flow

import (
	"context"
	"encoding/json"
	"iter"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// An Action does work in the world. It runs after the step that reached it is
// committed, and again if the engine dies before its result is. It may run for
// many instances at once. An error or a panic fires the action's error event,
// and nothing that it set or fired counts.
type Action func(ctx context.Context, c *Call) error

// A Guard decides on an action. It runs inside a step, so it must be pure and
// quick. An error or a panic fires the error event of its action.
type Guard func(s Scope) (bool, error)

// A Notifier is a service that a context names with refService. Actions ask
// things of it with [Call.Ask], and it answers by firing events.
type Notifier func(ctx context.Context, r *Request) error

// StateKind is what a state's element amounts to, apart from its children.
type StateKind struct {
	// Initial and Final place the state in its processor.
	Initial, Final bool
	// Info is the outcome of a final state, and the page of any other.
	Info string
	// Entry and Exit are actions that follow those that are written.
	Entry, Exit []Element
}

// ProcessorKind is what a processor's element amounts to, apart from its
// children.
type ProcessorKind struct {
	// Context is the id of its context, or "".
	Context string
	// KeepQueue keeps queued events when a state is left.
	KeepQueue bool
	// Entry and Exit are actions that follow those of each state.
	Entry, Exit []Element
}

// Scope is what an action or a guard can read.
type Scope struct {
	// Instance is the id of the instance.
	Instance string
	Data     Record
	// Event is the one that is being handled, and Latest the last one fired.
	Event, Latest Event
}

// Event is something that a notifier fired.
type Event struct {
	// Name is notifier.event, or "" if there has been no event yet.
	Name string
	Data Record
}

// Record is flow data, addressed by dotted paths such as items.0.price. It is
// immutable.
type Record struct{ node *tree.Node }

// Lookup returns the text at a path, and whether there is such a field.
func (r Record) Lookup(path string) (string, bool) {
	if n := splitPath(path).find(r.node); n != nil {
		return n.Text(), true
	}
	return "", false
}

// Get returns the text at a path, or "".
func (r Record) Get(path string) string {
	text, _ := r.Lookup(path)
	return text
}

// All yields the path and text of each field, in the order of declaration.
func (r Record) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if r.node != nil {
			flatten(r.node, "", yield)
		}
	}
}

// MarshalJSON gives an object of each field's path and text, as the JSON routes do.
func (r Record) MarshalJSON() ([]byte, error) { return json.Marshal(maps.Collect(r.All())) }

// Tree returns a record as expressions see it.
func Tree(r Record) *tree.Node {
	if r.node == nil {
		return element("data")
	}
	return r.node
}

// Element is an element of a definition, from which a constructor initialises
// what it makes. The zero Element reads as empty, and is no action.
type Element struct{ node *tree.Node }

func (e Element) orEmpty() *tree.Node {
	if e.node == nil {
		return element("")
	}
	return e.node
}

// NewElement returns an element that no file holds: an action that a kind of
// state or processor implies.
func NewElement(tag string, attributes map[string]string) Element {
	var attrs []*tree.Node
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		attrs = append(attrs, attribute(name, attributes[name]))
	}
	return Element{tree.NewElement(tree.Name{Local: tag}, "", nil, attrs)}
}

// Tag returns the element's name.
func (e Element) Tag() string { return e.orEmpty().Name().Local }

// Attr returns the value of an attribute, or "".
func (e Element) Attr(name string) string { return e.orEmpty().Get(name) }

// Text returns the text inside the element.
func (e Element) Text() string { return e.orEmpty().Text() }

// Children yields the elements inside the element.
func (e Element) Children() iter.Seq[Element] {
	return func(yield func(Element) bool) {
		for child := range e.orEmpty().Elements() {
			if !yield(Element{child}) {
				return
			}
		}
	}
}
