package operator

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/bpel/activity"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
)

// Wait is something that an execution waits for.
type Wait struct {
	Kind string `json:"kind" enum:"message,event,timer,partner,retry,operator,links,lock,host,turn,resume,debugger"`
	For  string `json:"for" doc:"In plain words, to follow \"it waits for\"."`

	Until   time.Time `json:"until,omitzero" doc:"When a timer or retry is due."`
	Failure string    `json:"failure,omitempty" doc:"The id by which a failed call is retried, skipped or faulted."`
}

func (d *describer) waits(o *vm.Outline) (waits []Wait) {
	add := func(kind, format string, args ...any) {
		waits = append(waits, Wait{Kind: kind, For: fmt.Sprintf(format, args...)})
	}
	if o.Depth == 0 && d.Stuck {
		waits = append(waits, Wait{Kind: "operator", For: "an operator, as it is stuck: " + d.Reason, Failure: d.ID})
	}
	if o.Depth == 0 && d.status == vm.Suspended {
		add("resume", "an operator to resume it")
	}
	switch {
	case len(o.Listens) == 0:
	case d.view == nil:
		for _, at := range o.Listens {
			add("message", "a message for %s%s", operationOf(at.Route.Operation.Name, at.Route.Port), correlatedBy(at.Key))
		}
	case len(d.view.Events) == 0:
		add("event", "no event from outside, in state %s", d.view.State)
	default:
		add("event", "the event %s, in state %s", series(d.view.Events, "or"), d.view.State)
	}
	for _, c := range o.Calls {
		waits = append(waits, d.call(c, o.Site))
	}
	alarm := "the time "
	if d.view != nil {
		alarm = "a timer to expire at "
	}
	if len(o.Links) > 0 {
		add("links", "%s", linksOf(o.Links))
		alarm = "its join to time out at "
	}
	for _, due := range o.Alarms {
		waits = append(waits, Wait{Kind: "timer", For: alarm + due.Format(time.RFC3339), Until: due})
	}
	if len(o.Locks) > 0 {
		add("lock", "another isolated scope to finish")
	}
	if o.Away {
		add("host", "host %s to finish it", o.Host)
	}
	if o.Ready {
		add("turn", "its turn to run")
	}
	return waits
}

func (d *describer) call(c vm.OpenCall, site *vm.Site) Wait {
	what := operationOf(c.Operation.Name, c.Port)
	if f := flow.Of(d.process.Program); f != nil && f.Performs(c.Port) {
		what = "action " + site.Name
	}
	failed := fmt.Sprintf("attempt %d at %s failed: %s", c.Failures, what, c.Reason)
	switch {
	case c.Answered:
		return Wait{Kind: "resume", For: "the instance to be resumed, with the answer to " + what}
	case c.Reason == "":
		return Wait{Kind: "partner", For: "the answer to " + what}
	case isHeld(&c):
		return Wait{Kind: "debugger", For: "the debugger to send or answer the call of " + what}
	case c.Until.IsZero():
		return Wait{Kind: "operator", For: "an operator, as " + failed, Failure: failureID(d.ID, c.ID)}
	}
	return Wait{Kind: "retry", For: "a retry at " + c.Until.Format(time.RFC3339) + ", as " + failed, Until: c.Until, Failure: failureID(d.ID, c.ID)}
}

func operationOf(name string, port *vm.Port) string {
	return fmt.Sprintf("operation %s on partner link %s", name, port.Link)
}

func correlatedBy(key string) string {
	var values []string
	for property, text := range activity.Properties(key) {
		values = append(values, fmt.Sprintf("%s %q", property[strings.LastIndexByte(property, '}')+1:], text))
	}
	if values == nil {
		return ""
	}
	return ", with " + series(values, "and")
}

func linksOf(slots []*vm.Slot) string {
	var names []string
	for _, s := range slots {
		names = append(names, s.Name)
	}
	switch names = slices.DeleteFunc(names, func(name string) bool { return name == "" }); len(names) {
	case 0:
		return "an activity that must come before it"
	case 1:
		return "the link " + names[0]
	}
	return "the links " + series(names, "and")
}

// series returns "a", "a or b", "a, b or c" and so on. There must be an item.
func series(items []string, conjunction string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}
