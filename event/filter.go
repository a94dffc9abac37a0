package event

import (
	"fmt"
	"slices"
	"strings"
)

// Filter chooses events. An event must pass each field that is set, so the zero
// Filter passes all.
type Filter struct {
	// Processes are names, with or without their {namespace}.
	Processes []string
	// Types may end in *, as BP-* does, to stand for all that begin so.
	Types []Type
	// Instance is the id of one.
	Instance string
}

// Match reports whether e passes the filter.
func (f *Filter) Match(e *Event) bool {
	local := e.Process[strings.LastIndexByte(e.Process, '}')+1:]
	return (f.Instance == "" || f.Instance == e.Instance) &&
		(len(f.Processes) == 0 || slices.Contains(f.Processes, e.Process) || slices.Contains(f.Processes, local)) &&
		(len(f.Types) == 0 || slices.ContainsFunc(f.Types, e.Type.matches))
}

func (t Type) matches(pattern Type) bool {
	prefix, open := strings.CutSuffix(string(pattern), "*")
	return t == pattern || open && strings.HasPrefix(string(t), prefix)
}

// Validate refuses a type that no event has.
func (f *Filter) Validate() error {
	known := []Type{
		Started, Completed, Faulted, Terminated, Suspended, Resumed,
		ActivityStarted, ActivityEnded, ActivityFaulted, ActivityTerminated, ActivitySkipped,
		VariableChanged, LinkResolved, JoinUnsatisfied, JoinTimedOut, StateEntered, StateExited, TransitionTaken,
	}
	for _, pattern := range f.Types {
		if !slices.ContainsFunc(known, func(t Type) bool { return t.matches(pattern) }) {
			return fmt.Errorf("unknown event type %q: choose among %s", pattern, strings.Trim(fmt.Sprint(known), "[]"))
		}
	}
	return nil
}
