package diagram

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/event"
)

// State is how an activity or a link stands in an instance. Each has an icon of
// its own, so that none is told by colour alone.
type State string

// The states of activities, from the least to the most pressing.
const (
	Dead       State = "dead"
	Done       State = "done"
	Terminated State = "terminated"
	Faulted    State = "faulted"
	Running    State = "running"
	Waiting    State = "waiting"
	Failed     State = "failed" // it awaits an operator
	Paused     State = "paused"
)

// States returns the states of activities, in that order.
func States() []State {
	return []State{Dead, Done, Terminated, Faulted, Running, Waiting, Failed, Paused}
}

// The states of links.
const (
	Pending State = "pending"
	True    State = "true"
	False   State = "false"
	unset   State = "unset" // its flow is not running, and did not set it
)

// Mark is what is known of the latest run of an activity.
type Mark struct {
	State State
	// Runs counts its starts, among the events that were replayed.
	Runs int
	// Note says what it waits for, or what went wrong.
	Note       string
	Breakpoint bool

	began uint64 // the seq of the event, or 0 if none was seen
}

// Overlay is one instance's progress through a diagram.
type Overlay struct {
	Marks map[*Activity]Mark
	Links map[*Link]State
	// Selected may be nil.
	Selected *Activity
	// Href, unless nil, makes each activity a link.
	Href func(*Activity) string
	// Partial says that events were left out, so runs are not counted.
	Partial bool

	// Away has the activities that run on a host, where only events tell of what
	// is inside them.
	Away map[*Activity]bool

	diagram *Diagram
	// These hold the seq of an event: the start of each run that has no end, the
	// latest end of each activity, and the first after those that were left out.
	unended map[activityRun]uint64
	ended   map[*Activity]uint64
	resumed uint64
}

type activityRun struct {
	*Activity
	run uint64
}

// Replay returns what some events of an instance, in order, show to be over. Of a
// loop it shows the latest round. What is not over is for [Overlay.Live] and
// [Overlay.Infer].
func (d *Diagram) Replay(events []event.Event) *Overlay {
	o := &Overlay{
		Marks: map[*Activity]Mark{}, Links: map[*Link]State{}, Away: map[*Activity]bool{},
		diagram: d, unended: map[activityRun]uint64{}, ended: map[*Activity]uint64{},
	}
	resolved := map[*Link]uint64{}
	current := map[*Activity]*Activity{} // the state of each processor
	for i := range events {
		e := &events[i]
		if i == 0 && e.Seq != 1 || i > 0 && e.Seq != events[i-1].Seq+1 {
			o.Partial, o.resumed = true, e.Seq
			clear(current)
		}
		switch a := d.Activity(e.ActivityID); {
		case a == nil:
		case e.Type == event.LinkResolved:
			if l := a.Link(e.Name); l != nil {
				if o.Links[l], resolved[l] = False, e.Seq; *e.Value {
					o.Links[l] = True
				}
			}
		case e.Type == event.StateEntered:
			current[a] = a.named[e.Name]
			o.begin(current[a], e.Seq, Done)
		case e.Type == event.TransitionTaken && current[a] != nil:
			o.begin(current[a].named[e.Name], e.Seq, Done)
		default:
			o.replay(a, e)
		}
	}
	o.forgetEarlierRounds(resolved)
	return o
}

func (o *Overlay) begin(a *Activity, seq uint64, s State) {
	m := Mark{State: s, Runs: o.Marks[a].Runs, began: seq}
	if s != Dead {
		m.Runs++
	}
	o.Marks[a] = m
}

func (o *Overlay) replay(a *Activity, e *event.Event) {
	m := o.Marks[a]
	switch e.Type {
	case event.ActivityStarted:
		o.unended[activityRun{a, e.Run}] = e.Seq
		fallthrough
	case event.Started:
		o.begin(a, e.Seq, Done)
		return
	case event.ActivitySkipped:
		o.begin(a, e.Seq, Dead)
		return
	case event.JoinUnsatisfied, event.JoinTimedOut: // unless it is skipped next
		m.State, m.Note, m.began = Faulted, "its join failed", e.Seq
	case event.Faulted, event.ActivityFaulted:
		m.State, m.Note = Faulted, "it faulted with "+e.Fault[strings.LastIndexByte(e.Fault, '}')+1:]+phrase(":", e.Reason)
	case event.Terminated, event.ActivityTerminated:
		m.State = Terminated
	case event.Completed, event.ActivityEnded:
		m.State = Done
	default:
		return
	}
	if e.Type != event.JoinUnsatisfied && e.Type != event.JoinTimedOut {
		delete(o.unended, activityRun{a, e.Run})
		o.ended[a] = e.Seq
	}
	if m.began == 0 {
		m.began = o.Marks[a.Parent].began
	}
	o.Marks[a] = m
}

func (o *Overlay) forgetEarlierRounds(resolved map[*Link]uint64) {
	round := map[*Activity]uint64{} // when it, or one around it, last began
	for _, a := range o.diagram.Activities {
		m := o.Marks[a]
		if round[a] = max(round[a.Parent], m.began); m.began < round[a] {
			o.Marks[a] = Mark{Runs: m.Runs}
		}
	}
	for l, seq := range resolved {
		if seq < round[l.Flow] {
			delete(o.Links, l)
		}
	}
}

// Live says that a run of an activity has not ended, and so neither have those
// around it. Of several runs, the most pressing is shown.
func (o *Overlay) Live(a *Activity, s State, note string) {
	for order := States(); a != nil; a, s, note = a.Parent, Running, "" {
		m := o.Marks[a]
		if slices.Index(order, m.State) >= slices.Index(order, s) {
			return
		}
		m.State, m.Note = s, note
		o.Marks[a] = m
	}
}

// settle shows a run that has a start and no end as running, unless one around it
// has ended since, or its end is likely among the events that were left out.
func (o *Overlay) settle() {
	started, succeeded := map[*Activity]uint64{}, map[*Activity]uint64{}
	for r, seq := range o.unended {
		started[r.Activity] = max(started[r.Activity], seq)
	}
	for a, m := range o.Marks {
		if a != nil && a.previous != nil {
			succeeded[a.previous] = m.began
		}
	}
	over, away := map[*Activity]uint64{}, map[*Activity]bool{} // of it, or one around it
	for _, a := range o.diagram.Activities {
		over[a], away[a] = over[a.Parent], away[a.Parent] || o.Away[a]
		switch seq, m := started[a], o.Marks[a]; {
		case seq == 0, seq < o.resumed && (!away[a] || succeeded[a] > seq):
		case over[a] < seq:
			o.Live(a, Running, "")
			continue
		case m.State == Done && m.began == seq:
			m.State = Terminated
			o.Marks[a] = m
		}
		over[a] = max(over[a], o.ended[a])
	}
}

// Infer fills in what makes no event: what has not ended, the branches that were
// not taken, what lies inside those, and what must be over as its successor has begun.
func (o *Overlay) Infer() {
	o.settle()
	set := func(a *Activity, s State) {
		if m := o.Marks[a]; m.State == "" {
			m.State = s
			o.Marks[a] = m
		}
	}
	chosen := map[*Activity]bool{}
	for _, a := range slices.Backward(o.diagram.Activities) {
		if o.Marks[a].State == "" {
			continue
		}
		if chosen[a.Parent] = true; a.previous != nil {
			set(a.previous, Done)
		}
	}
	for _, a := range o.diagram.Activities {
		around := o.Marks[a.Parent]
		if around.State == Dead || a.alternative && (chosen[a.Parent] || around.State == Done && around.Runs > 0 && !o.Partial) {
			set(a, Dead)
		}
	}
}
