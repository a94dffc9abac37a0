package vmtest

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
)

type line struct {
	at   time.Duration
	text string
}

// Trace returns what has happened, a line for each event and message, under a
// heading for each time after the first. An activity with no name is left out,
// but for its faults; one that starts and ends with nothing between is one line.
func (in *Instance) Trace() string {
	var b strings.Builder
	var at time.Duration
	for _, l := range in.trace {
		if l.at != at {
			at = l.at
			fmt.Fprintf(&b, "at %gs\n", at.Seconds())
		}
		fmt.Fprintln(&b, l.text)
	}
	// Namespaces make a trace long, and have tests of their own.
	return regexp.MustCompile(` xmlns(:\w+)?="[^"]*"|\{[^}]*\}`).ReplaceAllString(b.String(), "")
}

// Timeline returns the events of one type, as "A@0s B@1.5s". It names each by
// its link, state or transition, or else its activity, and leaves out those with
// no name. The name of a false link has a "!" before it.
func (in *Instance) Timeline(t event.Type) string {
	var items []string
	for _, e := range in.Events {
		name := cmp.Or(e.Name, e.ActivityName)
		if e.Type != t || name == "" {
			continue
		}
		if e.Value != nil && !*e.Value {
			name = "!" + name
		}
		items = append(items, fmt.Sprintf("%s@%gs", name, e.Time.Sub(Epoch()).Seconds()))
	}
	return strings.Join(items, " ")
}

func (in *Instance) note(format string, args ...any) {
	in.trace = append(in.trace, line{in.env.Now.Sub(Epoch()), fmt.Sprintf(format, args...)})
}

func (in *Instance) record(effects vm.Effects) {
	in.tb.Helper()
	events, err := in.state.Program().Events(in.env.Instance, effects.Events)
	if err != nil {
		in.tb.Fatal(err)
	}
	if len(events) > 0 {
		in.Batches = append(in.Batches, effects.Events)
	}
	for _, e := range events {
		if in.Events = append(in.Events, e); e.Seq != uint64(len(in.Events)) {
			in.tb.Fatalf("event %d has seq %d", len(in.Events), e.Seq)
		}
		in.noteEvent(e)
	}
	for _, r := range effects.Replies {
		if in.Replies = append(in.Replies, r); r.Fault != nil {
			in.note("reply %s: fault %s%s", r.Request, r.Fault.Name, text(r.Fault.Data.Message()))
		} else {
			in.note("reply %s:%s", r.Request, text(r.Message))
		}
	}
	for _, c := range effects.Calls {
		in.Calls = append(in.Calls, c)
		in.note("call %s.%s:%s", cmp.Or(c.Address, c.Port.Link), c.Operation.Name, text(c.Message))
	}
	for range effects.Withdrawn {
		in.note("call withdrawn")
	}
}

// text returns the string-value of each part, after a space.
func text(m *value.Message) string {
	var b strings.Builder
	if m != nil {
		for _, part := range m.Parts {
			b.WriteString(" " + part.Text())
		}
	}
	return b.String()
}

func (in *Instance) noteEvent(e event.Event) {
	name := cmp.Or(e.ActivityName, e.ActivityKind)
	switch e.Type {
	case event.Started:
	case event.ActivityStarted, event.ActivityEnded, event.ActivityTerminated, event.ActivitySkipped:
		in.noteActivity(e)
	case event.ActivityFaulted:
		in.note("faulted %s: %s", name, e.Fault)
	case event.LinkResolved:
		in.note("link %s = %t", e.Name, *e.Value)
	case event.VariableChanged:
		for _, v := range e.Variables[event.New] {
			in.note("$%s = %s", v.Name, v.Value)
		}
	default:
		in.note("%s", strings.Join(strings.Fields(fmt.Sprintln(e.Type, cmp.Or(e.Name, name), e.Fault, e.Reason)), " "))
	}
}

func (in *Instance) noteActivity(e event.Event) {
	if e.ActivityName == "" {
		return
	}
	if n := len(in.Events); e.Type == event.ActivityEnded && n > 1 {
		if previous := in.Events[n-2]; previous.Run == e.Run && previous.Time.Equal(e.Time) && previous.Type == event.ActivityStarted {
			if last := &in.trace[len(in.trace)-1]; last.text == "start "+e.ActivityName {
				last.text = e.ActivityName
				return
			}
		}
	}
	in.note("%s %s", strings.ToLower(strings.TrimPrefix(string(e.Type), "ACTIVITY-")), e.ActivityName)
}
