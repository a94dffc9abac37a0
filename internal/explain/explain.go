// Package explain says what the compiler made of a process: its slots, the parts of
// messages that are never parsed, and where each parallel branch may run.
//
// It reads a compiled program, and decides nothing that a run depends on.
package explain

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/bpel/compile"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/vm"
)

// Process is the explanation of one process or flow.
type Process struct {
	Name   string  `json:"name"`
	File   string  `json:"file"`
	Frames []Frame `json:"frames"`
	// Parts are those that arrive in messages and hold elements.
	Parts   []Part   `json:"parts"`
	Spreads []Spread `json:"spreads"`
}

// Activity locates an activity.
type Activity struct {
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
	Line int    `json:"line"`
}

func (a Activity) String() string {
	if a.Name == "" {
		return fmt.Sprintf("%s (line %d)", a.Kind, a.Line)
	}
	return fmt.Sprintf("%s %s (line %d)", a.Kind, a.Name, a.Line)
}

// Frame is an activity that holds slots, fresh for each of its runs.
type Frame struct {
	Activity
	Slots []Slot `json:"slots"`
}

// Slot is a place in a frame. One that the source only implies has no name.
type Slot struct {
	Number int    `json:"number"`
	Kind   string `json:"kind"`
	Name   string `json:"name,omitempty"`
	Type   string `json:"type,omitempty"`
}

// Spread is a flow or a parallel forEach.
type Spread struct {
	Activity
	// Weights are those of its tt:weights, as "host=value". With none, those of the launch apply.
	Weights  []string `json:"weights,omitempty"`
	Branches []Branch `json:"branches"`
}

// Branch is a child of a flow, or each iteration of a forEach.
type Branch struct {
	Activity
	// Mode is "shipped" or "steered", and Why says what keeps a steered one's control at home.
	Mode string `json:"mode"`
	Why  string `json:"why,omitempty"`
	// Batched says that iterations are shipped many at a time.
	Batched bool `json:"batched,omitempty"`
	// Host is the expression in its tt:host.
	Host string `json:"host,omitempty"`
	// Reads and Writes are the slots from outside it that it uses, and Pins the stateful
	// partner links whose sessions are from outside it.
	Reads  []string `json:"reads,omitempty"`
	Writes []string `json:"writes,omitempty"`
	Pins   []string `json:"pins,omitempty"`
}

// Program explains a program. Stateful is as in [vm.Env].
func Program(p *vm.Program, file string, stateful []bool) Process {
	e := Process{Name: p.Name.String(), File: file, Frames: []Frame{}, Parts: []Part{}, Spreads: []Spread{}}
	source, env := compile.SyntaxOf(p), &vm.Env{Stateful: stateful}
	for site, node := range p.Nodes() {
		if site.Layout != nil && len(site.Layout.Slots()) > 0 {
			e.Frames = append(e.Frames, frameOf(site, node))
		}
		switch n := node.(type) {
		case *activity.Flow:
			a := source.Activities[n.Number].(*syntax.Flow)
			e.Spreads = append(e.Spreads, spreadOf(source, a, a.Body, &n.Spread, env))
		case *activity.ForEach:
			if a := source.Activities[n.Number].(*syntax.ForEach); n.Parallel {
				s := spreadOf(source, a, []syntax.Activity{a.Body}, &n.Spread, env)
				b := &s.Branches[0]
				b.Batched = n.Batch != nil && b.Why == "" && b.Host == ""
				e.Spreads = append(e.Spreads, s)
			}
		}
	}
	if source != nil {
		e.Parts = append(e.Parts, partsOf(source)...)
	}
	return e
}

func frameOf(site *vm.Site, node vm.Node) Frame {
	f := Frame{Activity: Activity{Kind: site.Kind, Name: site.Name}}
	if site.Source != nil {
		f.Line = site.Source.Position().Line
	}
	if _, ok := node.(*activity.Catch); ok {
		f.Kind = "the catch around " + f.Kind
	}
	for i, s := range site.Layout.Slots() {
		f.Slots = append(f.Slots, Slot{i, s.Kind.String(), s.Name, string(s.Type)})
	}
	return f
}

func activityOf(p *syntax.Process, a syntax.Activity) Activity {
	return Activity{syntax.Kind(a), a.Base().Name, p.Document.Position(a.Base().Node).Line}
}

func spreadOf(p *syntax.Process, a syntax.Activity, branches []syntax.Activity, compiled *activity.Spread, env *vm.Env) Spread {
	s := Spread{Activity: activityOf(p, a)}
	for _, w := range a.Base().Placement.Weights {
		s.Weights = append(s.Weights, w.Host.Text+"="+w.Value.Text)
	}
	for i, branch := range branches {
		plan := &compiled.Plans[i]
		b := Branch{Activity: activityOf(p, branch), Mode: "shipped", Reads: names(plan.Reads), Writes: names(plan.Writes)}
		if o := plan.Obstacle(env); o != nil {
			b.Mode, b.Why = "steered", fmt.Sprintf("%s (line %d)", o.Reason, o.At.Position().Line)
		}
		if host := branch.Base().Placement.Host; host != nil {
			b.Host = host.Text
		}
		for _, use := range plan.Sessions {
			if env.HasSessions(use.Port) && !slices.Contains(b.Pins, use.Port.Link) {
				b.Pins = append(b.Pins, use.Port.Link)
			}
		}
		s.Branches = append(s.Branches, b)
	}
	return s
}

func names(slots []*vm.Slot) (all []string) {
	for _, s := range slots {
		if s.Name != "" {
			all = append(all, s.String())
		}
	}
	return all
}
