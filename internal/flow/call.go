package flow

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Call is one run of an [Action]. What it sets and fires takes effect, in order,
// when the action returns nil; the action's ok event follows. A mistake in a path
// fails the action then. A Call is for one goroutine. One that a test makes belongs
// to no flow: it has no services, and leaves the names of events as they are.
type Call struct {
	// Scope has the data as they were when the action began, and as it has set
	// them since. With an inputMapFmt it has only the mapped fields. Latest follows
	// what it fires.
	Scope
	// ID is unique to this run, and the same if it is repeated after a crash.
	ID string

	action       *action
	sets, events []*tree.Node
	err          error
}

// Set writes text to the field at a dotted path.
func (c *Call) Set(path, text string) {
	p := splitPath(path)
	if !p.valid() || len(p) > maxDataDepth {
		c.fail(fmt.Errorf("%.200q is not a path of fields", path))
		return
	}
	var undeclared *shape
	changed, err := undeclared.write(Tree(c.Data), p, leaf("value", text))
	if c.fail(err); err == nil {
		c.Data = Record{changed}
		c.sets = append(c.sets, leaf("set", text).WithAttrs([]*tree.Node{attribute("path", path)}))
	}
}

// Fire fires an event, with data given by dotted paths, or nil. A name with no
// dot is one of the action's own. To fire ok gives data to the one ok event that
// follows the others. To fire error fails the action with those data: what it sets
// and has fired counts, and what it fires later does not.
func (c *Call) Fire(event string, data map[string]string) {
	if c.action != nil {
		event = c.action.qualified(event)
	}
	record, err := NewRecord(data)
	if c.fail(err); err == nil {
		c.add(newEvent(event, record.node).Element())
	}
}

func (c *Call) add(event *tree.Node) {
	c.events, c.Latest = append(c.events, event), publicEvent(event)
}

// Ask has the service that the context knows by an alias carry out a request.
// What the service fires counts only if it returns nil.
func (c *Call) Ask(ctx context.Context, alias, request string, data map[string]string) error {
	var notifier Notifier
	if c.action != nil {
		notifier = c.action.machine.data.services[alias]
	}
	if notifier == nil {
		return fmt.Errorf("the context has no service %q", alias)
	}
	record, err := NewRecord(data)
	if err != nil {
		return err
	}
	answer := &Call{action: c.action}
	if err := notifier(ctx, &Request{Instance: c.Instance, Service: alias, Name: request, Data: record, call: answer}); err != nil {
		return err
	}
	c.fail(answer.err)
	for _, event := range answer.events {
		c.add(event)
	}
	return nil
}

func (c *Call) fail(err error) { c.err = cmp.Or(c.err, err) }

// Request is what an action asks of a [Notifier].
type Request struct {
	// Instance and Service, the alias, are what a notifier needs to answer later,
	// by sending the event Service.name from outside.
	Instance, Service string
	Name              string
	Data              Record

	call *Call
}

// Fire fires an event of the service. It must be called before the notifier
// returns. When the event is handled, its declared fields are written to the context.
func (r *Request) Fire(event string, data map[string]string) {
	if r.call != nil { // nil in a request that a test made
		r.call.Fire(r.Service+"."+event, data)
	}
}
