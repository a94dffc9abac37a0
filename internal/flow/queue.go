package flow

import (
	"fmt"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// An event is held as a value: its name as text or, if it has data, an element
// <event name="..."> around the fields.

func newEvent(name string, data *tree.Node, attrs ...*tree.Node) value.Value {
	attrs = append([]*tree.Node{attribute("name", name)}, attrs...)
	return value.Element(renamed(data, "event").WithAttrs(attrs))
}

func eventName(e value.Value) string {
	if n := e.Element(); n != nil {
		return n.Get("name")
	}
	return e.Text()
}

func eventNode(e value.Value) *tree.Node {
	if n := e.Element(); n != nil {
		return n
	}
	return newEvent(e.Text(), element("event")).Element()
}

func publicEvent(n *tree.Node) Event { return Event{Name: n.Get("name"), Data: Record{n}} }

// maxQueue limits the events that wait, so that a flow that fires more than it
// handles cannot grow for ever.
const maxQueue = 10_000

// queue is the slots of the events that await handling. The first has a slot to
// itself, as there is seldom another; the rest are children of one element.
type queue struct{ head, tail *vm.Slot }

func (q *queue) push(x *vm.Execution, e value.Value) error {
	if !x.Get(q.head).IsSet() {
		x.Set(q.head, e)
		return nil
	}
	tail := x.Get(q.tail).Element()
	if tail == nil {
		tail = element("queue")
	}
	if tail.Len()+1 >= maxQueue {
		return fmt.Errorf("more events are queued than the limit of %d", maxQueue)
	}
	grown := value.Element(tail.Splice(tail.Len(), tail.Len(), eventNode(e)))
	if err := checkSize(x, "the event queue", grown); err != nil {
		return err
	}
	x.Set(q.tail, grown)
	return nil
}

// pop removes and returns the first event, which is unset if there is none.
func (q *queue) pop(x *vm.Execution) value.Value {
	first, tail := *x.Get(q.head), x.Get(q.tail).Element()
	if tail == nil || tail.Len() == 0 {
		x.Set(q.head, value.Value{})
		return first
	}
	x.Set(q.head, value.Element(tail.Child(0)))
	x.Set(q.tail, value.Element(tail.Splice(0, 1)))
	return first
}

func (q *queue) clear(x *vm.Execution) {
	if x.Get(q.head).IsSet() {
		x.Set(q.head, value.Value{})
		x.Set(q.tail, value.Value{})
	}
}
