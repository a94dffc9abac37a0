package console

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diagram"
	"github.com/tutti/tutti/internal/operator"
)

// A variable is one of a scope that is running, with its latest changes.
type variable struct {
	operator.Variable
	// Key tells it apart from others of its name, and Owner is nil for the process.
	Key     string
	Owner   *diagram.Activity
	Text    string
	Brief   string
	Changes []change // the latest first
	// Long says that it has a page of its own.
	Long bool
}

type change struct {
	Time     time.Time
	By       *diagram.Activity // nil for an operator
	Old, New string
}

// uses are those in which a variable has its value as of the event.
var uses = [...]event.Use{event.New, event.Output, event.Input, event.Fault}

const (
	maxChanges   = 5
	maxVariables = 200
)

func (p *instancePage) variables(events []event.Event) (all []variable) {
	type declared struct {
		scope int
		name  string
	}
	changes := map[declared][]change{}
	for _, e := range slices.Backward(events) {
		for _, use := range uses {
			for _, v := range e.Variables[use] {
				if key := (declared{v.ScopeID, v.Name}); len(changes[key]) < maxChanges && writes(&e, use) {
					changes[key] = append(changes[key], p.change(&e, v))
				}
			}
		}
	}
	for _, v := range p.Variables[:min(len(p.Variables), maxVariables)] {
		shown := variable{
			Variable: v, Key: v.Name + "-" + strconv.FormatUint(v.Run, 10), Owner: p.activity(v.Scope),
			Changes: changes[declared{v.Scope, v.Name}], Long: v.Large,
		}
		if v.Value != nil {
			shown.Text, shown.Long = *v.Value, len(*v.Value) > config.ShownText
			shown.Brief = gist(event.Variable{Type: v.Type, Value: *v.Value})
		}
		all = append(all, shown)
	}
	return all
}

// writes tells a variable that took a value from one that was only sent or thrown.
func writes(e *event.Event, use event.Use) bool {
	switch e.ActivityKind {
	case "reply", "throw", "rethrow":
		return use == event.New
	case "invoke":
		return use != event.Input
	}
	return true
}

func (p *instancePage) change(e *event.Event, v event.Variable) change {
	c := change{Time: e.Time, By: p.activity(e.ActivityID), New: v.Value}
	for _, old := range e.Variables[event.Old] {
		if old.ScopeID == v.ScopeID && old.ID == v.ID {
			c.Old = old.Value
		}
	}
	c.Old, c.New = difference(tidy(c.Old), tidy(c.New))
	return c
}

// difference leaves out the lines that two texts begin and end with alike.
func difference(before, after string) (removed, added string) {
	a, b := strings.Split(before, "\n"), strings.Split(after, "\n")
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	const limit = 1000
	return clip(strings.Join(a, "\n"), limit), clip(strings.Join(b, "\n"), limit)
}

// gist gives the start of a value, without the tags of one that is XML.
func gist(v event.Variable) string {
	text := clip(v.Value, config.ShownText)
	if v.Type == event.Message || v.Type == event.Element || v.Type == event.ComplexType {
		var words []string
		for piece := range strings.SplitSeq(text, "<") {
			if _, content, _ := strings.Cut(piece, ">"); strings.TrimSpace(content) != "" {
				words = append(words, html.UnescapeString(strings.TrimSpace(content)))
			}
		}
		text = strings.Join(words, " · ")
	}
	return clip(text, 120)
}

// A moment is an event in the timeline.
type moment struct {
	*event.Event
	State diagram.State
	// Text is about the activity of this kind and name, if there is one.
	Kind, Name, Text string
}

func moments(events []event.Event) []moment {
	type phrase struct {
		state diagram.State
		text  string
	}
	phrases := map[event.Type]phrase{
		event.Started: {diagram.Running, "The instance started"}, event.Completed: {diagram.Done, "The instance completed"},
		event.Faulted: {diagram.Faulted, "The instance faulted"}, event.Terminated: {diagram.Terminated, "The instance was terminated"},
		event.Suspended: {diagram.Paused, "The instance was suspended"}, event.Resumed: {diagram.Running, "The instance went on"},
		event.ActivityStarted: {diagram.Running, "started"}, event.ActivityEnded: {diagram.Done, "ended"},
		event.ActivityFaulted: {diagram.Faulted, "faulted"}, event.ActivityTerminated: {diagram.Terminated, "was terminated"},
		event.ActivitySkipped: {diagram.Dead, "was skipped"}, event.VariableChanged: {"assign", ""},
		event.LinkResolved: {"link", "set the link"}, event.JoinUnsatisfied: {diagram.Dead, "found its join unsatisfied"},
		event.JoinTimedOut: {"wait", "timed out at its join"}, event.StateEntered: {diagram.Running, "entered state"},
		event.StateExited: {diagram.Done, "left state"}, event.TransitionTaken: {"link", "took the event"},
	}
	all := make([]moment, len(events))
	for i, e := range events {
		m := moment{Event: &events[i], Kind: e.ActivityKind, Name: e.ActivityName}
		p, known := phrases[e.Type]
		if !known {
			p.text = string(e.Type)
		}
		m.State, m.Text = cmp.Or(p.state, diagram.Running), clip(strings.TrimSpace(p.text+" "+particulars(&e)), 400)
		all[i] = m
	}
	return all
}

// particulars returns what follows the phrase for the type of an event.
func particulars(e *event.Event) string {
	var parts []string
	switch {
	case e.Value != nil:
		return e.Name + " to " + strconv.FormatBool(*e.Value)
	case e.Fault != "":
		return strings.TrimSuffix("with "+local(e.Fault)+": "+e.Reason, ": ")
	case e.Reason != "":
		return "(" + e.Reason + ")"
	}
	for _, use := range uses {
		for _, v := range e.Variables[use] {
			verb := "sent "
			if writes(e, use) {
				verb = "set "
			}
			parts = append(parts, verb+v.Name+" = "+cmp.Or(gist(v), "(empty)"))
		}
	}
	return e.Name + strings.Join(parts, "; ")
}
