package tuttitest

import (
	"testing"

	"github.com/tutti/tutti/internal/scenario"
)

// Snapshot is an instance as it was when it was asked for.
type Snapshot struct {
	// ID is what the methods of the engine know it by.
	ID string
	// Status is running, suspended, completed, faulted or terminated.
	Status string
	// Fault is the one that it ended with, as {namespace}name, or "".
	Fault string

	t        testing.TB
	instance scenario.Instance
	scope    scenario.Scope
}

// Snapshots returns the instances of a process or flow, the oldest first.
func (e *Engine) Snapshots(process string) []*Snapshot {
	e.t.Helper()
	var all []*Snapshot
	for _, in := range e.instances(process) {
		all = append(all, e.snapshot(in))
	}
	return all
}

// Latest returns the newest instance of a process or flow, which must have one.
func (e *Engine) Latest(process string) *Snapshot {
	e.t.Helper()
	all := e.instances(process)
	if len(all) == 0 {
		e.t.Fatalf("%s has no instance", process)
	}
	return e.snapshot(all[len(all)-1])
}

func (e *Engine) instances(process string) []scenario.Instance {
	e.t.Helper()
	e.Advance(0)
	all, err := e.rig.Instances(process)
	e.must(err)
	return all
}

func (e *Engine) snapshot(in scenario.Instance) *Snapshot {
	e.t.Helper()
	scope, _, err := e.rig.Look(e.t.Context(), in)
	e.must(err)
	return &Snapshot{in.ID, in.Status.String(), in.Fault, e.t, in, scope}
}

// Runs returns how often activities of a name had started. The process must have one.
func (s *Snapshot) Runs(activity string) int {
	s.t.Helper()
	n, err := s.instance.Runs(activity)
	if err != nil {
		s.t.Fatal(err)
	}
	return n
}

// Expect is like the function [Expect]. The expression reads the variables of a
// process's open scopes, as in $order.body/id, or the data of a flow.
func (s *Snapshot) Expect(xpath string) {
	s.t.Helper()
	if err := s.scope.Assert(xpath); err != nil {
		s.t.Error(err)
	}
}
