// Package story tells what instances did, from their events, as indented trees
// for a person at a terminal.
package story

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/diag"
)

// Story gathers events. The zero Story is empty.
type Story struct {
	roots []*line
	// runs has the line of each instance, as its run 0, and of each activity.
	runs map[run]*line
}

type run struct {
	instance string
	id       uint64
}

type line struct {
	text string
	// outcome is "" for one that needs no comment.
	outcome  string
	began    time.Time
	took     time.Duration
	children []*line
	// state, for a flow, is the line of the state that it is in.
	state *line
}

const unfinished = "still running"

// add puts a line under l or, if that is a flow, under its state.
func (l *line) add(child *line) *line {
	parent := cmp.Or(l.state, l)
	parent.children = append(parent.children, child)
	return child
}

// Add takes the next event of an instance.
func (s *Story) Add(e *event.Event) {
	root := s.root(e)
	// own is the line of the event's activity or, while that has none, of the one around it.
	own := cmp.Or(s.runs[run{e.Instance, e.Run}], s.runs[run{e.Instance, e.ParentRun}], root)
	activity := strings.TrimSpace(e.ActivityKind + " " + e.ActivityName)
	switch e.Type {
	case event.Started:
	case event.ActivityStarted:
		s.runs[run{e.Instance, e.Run}] = own.add(&line{text: activity, outcome: unfinished, began: e.Time})
	case event.ActivitySkipped:
		own.add(&line{text: activity, outcome: "skipped"})
	case event.ActivityEnded:
		own.end(e, "")
	case event.Completed:
		own.end(e, "completed")
	case event.ActivityFaulted, event.Faulted:
		own.end(e, strings.TrimSuffix("faulted with "+local(e.Fault)+": "+e.Reason, ": "))
	case event.ActivityTerminated, event.Terminated:
		own.end(e, "terminated")
	case event.VariableChanged:
		for _, text := range changes(e.Variables) {
			own.add(&line{text: text})
		}
	case event.LinkResolved:
		own.add(&line{text: fmt.Sprintf("link %s is %t", e.Name, *e.Value)})
	case event.StateEntered:
		own.state = nil
		own.state = own.add(&line{text: "state " + e.Name, began: e.Time})
	case event.StateExited:
		cmp.Or(own.state, own).took, own.state = e.Time.Sub(cmp.Or(own.state, own).began), nil
	case event.TransitionTaken:
		own.add(&line{text: "on " + e.Name})
	case event.JoinUnsatisfied:
		own.add(&line{text: "the join of " + activity + " is not satisfied"})
	case event.JoinTimedOut:
		own.add(&line{text: "the join of " + activity + " timed out"})
	case event.Suspended:
		own.add(&line{text: "suspended"})
	case event.Resumed:
		own.add(&line{text: "resumed"})
	default:
		own.add(&line{text: string(e.Type)})
	}
}

func (s *Story) root(e *event.Event) *line {
	key := run{e.Instance, 0}
	if s.runs == nil {
		s.runs = map[run]*line{}
	}
	if s.runs[key] == nil {
		s.runs[key] = &line{text: local(e.Process), outcome: unfinished, began: e.Time}
		s.roots = append(s.roots, s.runs[key])
	}
	return s.runs[key]
}

func (l *line) end(e *event.Event, outcome string) { l.outcome, l.took = outcome, e.Time.Sub(l.began) }

func local(name string) string { return name[strings.LastIndexByte(name, '}')+1:] }

// Detail says in a line what an event has besides its type, time and instance.
func Detail(e *event.Event) string {
	parts := []string{strings.TrimSpace(e.ActivityKind + " " + e.ActivityName), e.Name, local(e.Fault), e.Reason, strings.Join(changes(e.Variables), ", ")}
	if e.Value != nil {
		parts[1] += fmt.Sprintf(" is %t", *e.Value)
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
}

// changes leaves out the old values, which the story has shown already.
func changes(variables map[event.Use][]event.Variable) (lines []string) {
	for _, use := range []event.Use{event.Input, event.Output, event.Fault, event.New} {
		for _, v := range variables[use] {
			text := v.Name + " = " + Brief(v)
			if use != event.New {
				text = strings.ToLower(string(use)) + " " + text
			}
			lines = append(lines, text)
		}
	}
	return lines
}

// maxValue is how many characters of a value are shown.
const maxValue = 160

var (
	declarations = regexp.MustCompile(` xmlns(:[^=\s]+)?="[^"]*"|^<message>|</message>$`)
	indentation  = regexp.MustCompile(`>\s+<`)
)

// Brief returns the start of a value, without namespaces or indentation.
func Brief(v event.Variable) string {
	text := v.Value
	if strings.HasPrefix(text, "<") && v.Type != event.String {
		text = indentation.ReplaceAllString(declarations.ReplaceAllString(text, ""), "><")
	}
	if short := fmt.Sprintf("%.*s", maxValue, text); len(short) < len(text) {
		text = short + "…"
	}
	if v.Type == event.String {
		return `"` + text + `"`
	}
	return text
}

// Write writes the tree of each instance, in the order that they started.
func (s *Story) Write(w io.Writer) error {
	buffered := bufio.NewWriter(w)
	for _, root := range s.roots {
		root.write(buffered, "")
	}
	return buffered.Flush()
}

// noticeable is the least time that is worth showing.
const noticeable = 100 * time.Millisecond

func (l *line) write(w *bufio.Writer, indent string) {
	text := l.text
	if l.outcome != "" {
		text += ": " + l.outcome
	}
	if l.took >= noticeable {
		text += " (" + l.took.Round(noticeable).String() + ")"
	}
	fmt.Fprintln(w, indent+diag.Printable(text))
	for _, child := range l.children {
		child.write(w, indent+"  ")
	}
}
