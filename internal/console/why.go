package console

import (
	"fmt"
	"slices"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diagram"
)

// A reason is part of the answer to "why is this instance where it is?".
type reason struct {
	State diagram.State
	// Activity is nil if it concerns the whole instance.
	Activity *diagram.Activity
	// Handler is the kind of event handler that waits to run the activity, if one does.
	Handler string
	// Text follows the name of the activity, or is a sentence of its own.
	Text, Detail string
	Inputs       []input
	// Failure is the id by which a failed call is repaired, and Until when a wait ends.
	Failure string
	Until   time.Time
	// Count is how many runs of the activity wait in the same way.
	Count int

	kind string
}

// urgency goes by state, and then puts what the body waits for before what only
// might interrupt it: an event handler, or the timer of a flow.
func (r *reason) urgency() int {
	n := 2 * slices.Index(diagram.States(), r.State)
	if r.Activity != nil && r.Handler == "" {
		n++
	}
	return n
}

// An input is a link into a join.
type input struct {
	Name  string
	Badge badge
	From  *diagram.Activity
	// Why follows the name of its source.
	Why string
}

const maxReasons = 8

func (p *instancePage) activity(number int) *diagram.Activity {
	if p.diagram == nil || number == 0 {
		return nil
	}
	return p.diagram.Activity(number)
}

// explain works out the reasons.
func (p *instancePage) explain() {
	p.explainEnd()
	p.explainStop()
	p.explainWaits()
	if p.diagram != nil && p.Live() {
		p.explainStalls()
	}
	slices.SortStableFunc(p.Reasons, func(a, b reason) int { return b.urgency() - a.urgency() })
	if len(p.Reasons) > maxReasons {
		p.Reasons, p.MoreReasons = p.Reasons[:maxReasons], len(p.Reasons)-maxReasons
	}
}

func (p *instancePage) explainEnd() {
	r := reason{State: standing(p.Instance).State, Detail: p.Reason}
	switch took := span(max(p.Ended.Sub(p.Started), time.Microsecond)); {
	case p.Status == "completed" && p.State != "":
		r.Text = fmt.Sprintf("It completed in state %s, after %s.", p.State, took)
	case p.Status == "completed":
		r.Text = "It completed after " + took + "."
	case p.Status == "terminated":
		r.Text = "It was terminated after " + took + "."
	case p.Status == "faulted":
		r.Text = fmt.Sprintf("It ended with the fault %s.", local(p.Fault))
		if r.Activity = p.culprit(); r.Activity != nil {
			r.Text, r.Inputs = fmt.Sprintf("raised the fault %s, which ended the instance.", local(p.Fault)), p.inputs(r.Activity)
		}
	case p.Stuck && len(p.Executions) == 0:
		r.Text, r.Failure = "It is stuck, and waits for an operator.", p.ID
	default:
		return
	}
	p.Reasons = append(p.Reasons, r)
}

// culprit follows the activities that faulted inward, from the process.
func (p *instancePage) culprit() (innermost *diagram.Activity) {
	if p.diagram == nil {
		return nil
	}
	around := p.diagram.Activities[0]
	for _, a := range p.diagram.Activities {
		if p.overlay.Marks[a].State == diagram.Faulted && a.Parent == around {
			around, innermost = a, a
		}
	}
	return innermost
}

func (p *instancePage) explainStop() {
	stop := p.Debugging.Stop
	if stop == nil {
		return
	}
	r := reason{State: diagram.Paused, Activity: p.diagram.Activity(stop.ID)}
	switch g := stop.Guard; stop.At {
	case "activity":
		if r.Text = "is about to start."; stop.Kind == "state" {
			r.Text = "is about to be entered."
		}
	case "call":
		r.Text = "is about to send its call. Go on to send it, or answer it for the partner first."
	case "fault":
		r.Text, r.Detail = "has raised the fault "+local(stop.Fault)+".", stop.Reason
	case "join":
		r.Text, r.Inputs = "cannot run, as its join is not satisfied.", p.inputs(r.Activity)
	case "guard":
		r.Text, r.Detail = "is about to ask its guard: "+g.Test, fmt.Sprintf("The guard is %t now, which means %s.", g.Holds, g.Modifier)
		if g.Error != "" {
			r.Detail = "The guard would fail: " + g.Error
		}
	}
	if stop.Problem != "" {
		r.Detail += " The breakpoint's condition failed: " + stop.Problem
	}
	p.Reasons = append(p.Reasons, r)
}

func (p *instancePage) explainWaits() {
	for _, x := range p.Executions {
		for _, w := range x.Waiting {
			r := reason{State: stateOf(w), Activity: p.activity(x.ID), Text: "waits for " + w.For + ".", Failure: w.Failure, Until: w.Until, Count: 1, kind: w.Kind}
			switch {
			case w.Kind == "turn" && p.Paused(), p.Debugging.Stop != nil && w.Kind != "operator":
				continue // The stop is the reason, and the diagram has the rest.
			case r.Activity == nil:
				if r.Text = "It " + r.Text; w.Kind == "resume" {
					r.State = diagram.Paused
				}
			case w.Kind == "links":
				// A join that no link has reached is an effect of some other wait, not a cause.
				if r.Inputs = p.inputs(r.Activity); !slices.ContainsFunc(r.Inputs, func(in input) bool { return in.Badge.State != diagram.Pending }) {
					continue
				}
			case w.Kind == "message", w.Kind == "timer":
				r.Handler = r.Activity.Handler
			}
			same := func(other reason) bool { return other.Activity == r.Activity && other.kind == r.kind }
			// The branches of a wide loop come to one reason, and the choices of a pick to several.
			if i := slices.IndexFunc(p.Reasons, same); i >= 0 && x.Waiting[0] == w {
				p.Reasons[i].Count++
				break
			}
			p.Reasons = append(p.Reasons, r)
		}
	}
}

// explainStalls finds the joins that have all their links and still wait, as one
// does that ignores dead paths.
func (p *instancePage) explainStalls() {
	for _, l := range p.diagram.Links {
		a, marks := l.To, p.overlay.Marks
		if p.overlay.Links[l] == diagram.False && a.IgnoresDeadPaths && marks[a].State == "" && marks[a.Parent].State == diagram.Running {
			const text = "waits for ever, as its join ignores dead paths and a link is false."
			p.overlay.Live(a, diagram.Waiting, "it "+text)
			p.Reasons = append(p.Reasons, reason{State: diagram.Waiting, Activity: a, Text: text, Inputs: p.inputs(a)})
		}
	}
}

// inputs says how each link into an activity stands, and why.
func (p *instancePage) inputs(a *diagram.Activity) (inputs []input) {
	for _, l := range a.Inputs[:min(len(a.Inputs), config.ConsoleRows)] {
		state, source := p.overlay.Links[l], p.overlay.Marks[l.From].State
		in := input{Name: l.Name, Badge: badgeOf(state), From: l.From}
		switch {
		case state == "":
			continue
		case state == diagram.Pending:
			in.Why = "has not ended"
		case state == diagram.True:
			in.Why = "has set it"
		case source == diagram.Dead:
			in.Why = "did not run, so this path is dead"
		case source == diagram.Faulted || source == diagram.Terminated:
			in.Why = "did not complete, so this path is dead"
		case l.When != "":
			in.Why = "makes it true only " + l.When + ", so this path is dead"
		default:
			in.Why = "did not complete, so this path is dead"
		}
		inputs = append(inputs, in)
	}
	return inputs
}
