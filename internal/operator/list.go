package operator

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Filter selects instances. A field that is zero selects all.
type Filter struct {
	Process  string    `query:"process" doc:"The name of a process, with or without its {namespace}."`
	Version  string    `query:"version" doc:"The number of a version, or at least 8 digits of its hash."`
	Status   string    `query:"status" doc:"One or more, with commas between, of running, suspended, completed, faulted and terminated."`
	Since    time.Time `query:"since" doc:"The earliest start, in RFC 3339."`
	Property string    `query:"property" doc:"NAME:VALUE, for a correlation property that has or had the value. The name may have its {namespace}, or be * for any."`
	Failed   bool      `query:"failed" doc:"Only those that await an operator."`
}

// AnyProperty is the name that stands for every correlation property.
const AnyProperty = "*"

var statuses = [...]vm.Status{vm.Running, vm.Suspended, vm.Completed, vm.Faulted, vm.Terminated}

func (o Operator) query(ctx context.Context, f Filter) (q engine.Query, err error) {
	q = engine.Query{Process: f.Process, Since: f.Since, Failed: f.Failed}
	if f.Status != "" {
		for name := range strings.SplitSeq(f.Status, ",") {
			i := slices.IndexFunc(statuses[:], func(s vm.Status) bool { return s.String() == strings.TrimSpace(name) })
			if i < 0 {
				return q, invalidf("unknown status %.50q: choose among running, suspended, completed, faulted and terminated", name)
			}
			q.Status |= store.StatusesOf(statuses[i])
		}
	}
	if f.Property != "" {
		var space int // A namespace has colons of its own.
		if f.Property[0] == '{' {
			space = strings.IndexByte(f.Property, '}') + 1
		}
		local, text, ok := strings.Cut(f.Property[space:], ":")
		if !ok || local == "" {
			return q, invalidf("the property %.200q is not NAME:VALUE, such as orderId:42", f.Property)
		}
		q.Keys = func(p *vm.Program) []string { return propertyKeys(p, f.Property[:space]+local, text) }
	}
	if f.Version != "" {
		q.Hash, err = o.hashOf(ctx, f.Process, f.Version)
	}
	return q, err
}

func propertyKeys(p *vm.Program, name, text string) (keys []string) {
	for _, property := range p.Properties {
		if name != AnyProperty && !engine.Named(property.Name.String(), name) {
			continue
		}
		spelt := text
		if property.Type != nil {
			if canonical, err := property.Type.Canonical(text, nil); err == nil {
				spelt = canonical
			}
		}
		keys = append(keys, activity.PropertyKey(property.Name, spelt))
	}
	return keys
}

// Instance is an instance as a list shows it.
type Instance struct {
	ID      string    `json:"id"`
	Process string    `json:"process" doc:"As {namespace}name."`
	Version string    `json:"version"`
	Status  string    `json:"status" enum:"running,suspended,completed,faulted,terminated"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Parked  int       `json:"parked,omitempty" doc:"How many of its calls have failed, and await an operator."`
	Stuck   bool      `json:"stuck,omitempty" doc:"A step of it failed on an internal error, and it awaits an operator."`
	Fault   string    `json:"fault,omitempty" doc:"The fault that ended it."`
	Reason  string    `json:"reason,omitempty" doc:"Why it ended, or is stuck."`
}

func summarise(in engine.Instance) Instance {
	return Instance{
		ID: in.ID, Process: in.Process, Version: in.Hash, Status: in.Status.String(),
		Started: in.Started.UTC().Truncate(time.Microsecond), Ended: in.Ended.UTC().Truncate(time.Microsecond),
		Parked: in.Parked, Stuck: in.Stuck, Fault: in.Fault, Reason: in.Reason,
	}
}

// Instance returns the instance with an id.
func (o Operator) Instance(ctx context.Context, id string) (Instance, error) {
	in, err := o.engine.Instance(ctx, id)
	return summarise(in), classify(err)
}

// Instances is a page of instances.
type Instances struct {
	Page[Instance]
	Total int `json:"total" doc:"Of all pages: exact by process, version and status, and up to 10,000 with any other filter."`
}

// List returns the instances that pass a filter, the newest first.
func (o Operator) List(ctx context.Context, f Filter, p Paging) (Instances, error) {
	page := Instances{Page: Page[Instance]{Items: []Instance{}}}
	q, err := o.query(ctx, f)
	if err != nil {
		return page, err
	}
	limit, err := p.limit()
	if err != nil {
		return page, err
	}
	found, err := o.engine.List(ctx, q, p.Cursor, limit+1)
	if err != nil {
		return page, classify(err)
	}
	if len(found) > limit {
		found, page.Next = found[:limit], found[limit-1].ID
	}
	for _, in := range found {
		page.Items = append(page.Items, summarise(in))
	}
	page.Total, err = o.engine.Total(ctx, q)
	return page, err
}

// Each visits the instances that pass a filter, the newest first, until visit
// returns false.
func (o Operator) Each(ctx context.Context, f Filter, visit func(Instance) bool) error {
	q, err := o.query(ctx, f)
	if err != nil {
		return err
	}
	return o.each(ctx, q, "", func(in engine.Instance) bool { return visit(summarise(in)) })
}

// Process is a process that is deployed, or has instances.
type Process struct {
	Name string `json:"name" doc:"As {namespace}name."`
	// These are empty unless a version takes messages.
	Language   string   `json:"language,omitempty" enum:"bpel,flow"`
	Version    string   `json:"version,omitempty" doc:"The newest version that takes messages."`
	InMemory   bool     `json:"inMemory,omitempty"`
	Properties []string `json:"properties,omitempty" doc:"The correlation properties by which its instances can be found."`

	Instances map[string]int `json:"instances" doc:"How many there are of each status."`
}

// Processes returns every process, in order of name.
func (o Operator) Processes(ctx context.Context) ([]Process, error) {
	counts, err := o.engine.Counts(ctx)
	if err != nil {
		return nil, err
	}
	all := map[string]Process{}
	for name := range counts {
		all[name] = Process{}
	}
	for _, v := range slices.Backward(o.engine.Processes()) {
		p := Process{Language: "bpel", Version: v.Hash, InMemory: v.InMemory}
		if flow.Of(v.Program) != nil {
			p.Language = "flow"
		}
		for _, property := range v.Program.Properties {
			p.Properties = append(p.Properties, property.Name.String())
		}
		all[v.Program.Name.String()] = p
	}
	processes := []Process{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		p := all[name]
		p.Name, p.Instances = name, map[string]int{}
		for _, s := range statuses {
			p.Instances[s.String()] = counts[name][s]
		}
		processes = append(processes, p)
	}
	return processes, nil
}

// Events returns the events of an instance, in order or the latest first.
func (o Operator) Events(ctx context.Context, id string, latestFirst bool, p Paging) (Page[event.Event], error) {
	limit, err := p.limit()
	if err != nil {
		return Page[event.Event]{}, err
	}
	events, next, err := o.engine.History(ctx, id, p.Cursor, latestFirst, limit)
	return Page[event.Event]{append([]event.Event{}, events...), next}, classify(err)
}

// Subscribe follows the events of all instances; see [engine.Engine.Subscribe].
func (o Operator) Subscribe(ctx context.Context, from string, f event.Filter) (*engine.Subscription, error) {
	if err := f.Validate(); err != nil {
		return nil, &mistake{ErrInvalid, err}
	}
	s, err := o.engine.Subscribe(ctx, from, f)
	return s, classify(err)
}
