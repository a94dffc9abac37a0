package syntax

import (
	"iter"
	"slices"
)

// All yields the activities of one type, in document order.
func All[A Activity](p *Process) iter.Seq[A] {
	return func(yield func(A) bool) {
		for _, a := range p.Activities {
			if a, ok := a.(A); ok && !yield(a) {
				return
			}
		}
	}
}

// Children returns the activities directly inside a, in the schema's order:
// those of a scope's handlers come before its body.
func Children(a Activity) iter.Seq[Activity] { return slices.Values(children(a)) }

func children(a Activity) []Activity {
	var list []Activity
	switch a := a.(type) {
	case *Sequence:
		return a.Body
	case *Flow:
		return a.Body
	case *While:
		list = append(list, a.Body)
	case *RepeatUntil:
		list = append(list, a.Body)
	case *ForEach:
		list = append(list, a.Body)
	case *If:
		for _, b := range a.Branches {
			list = append(list, b.Body)
		}
	case *Pick:
		for _, m := range a.OnMessages {
			list = append(list, m.Body)
		}
		for _, alarm := range a.OnAlarms {
			list = append(list, alarm.Body)
		}
	case *Scope:
		list = append(a.handlerBodies(), a.Body)
	}
	return list
}

func (s *Scope) handlerBodies() []Activity {
	var list []Activity
	for _, c := range s.Catches {
		list = append(list, c.Body)
	}
	if s.CatchAll != nil {
		list = append(list, s.CatchAll.Body)
	}
	if s.Compensation != nil {
		list = append(list, s.Compensation.Body)
	}
	if s.Termination != nil {
		list = append(list, s.Termination.Body)
	}
	for _, h := range s.OnEvents {
		list = append(list, h.Body)
	}
	for _, h := range s.OnAlarms {
		list = append(list, h.Body)
	}
	return list
}

// Inspect calls visit for a and, if that returns true, inspects each of its
// children. It recurses no deeper than the XML is nested.
func Inspect(a Activity, visit func(Activity) bool) {
	if !visit(a) {
		return
	}
	for _, c := range children(a) {
		Inspect(c, visit)
	}
}

// Kind returns the name of the element that a is written as, such as "assign".
// It is "process" for the outermost scope and "invoke" for an implied one.
func Kind(a Activity) string { return a.Base().Node.Name().Local }

// IsStart reports whether a is a start activity (§5.5).
func IsStart(a Activity) bool {
	switch a := a.(type) {
	case *Receive:
		return a.CreateInstance
	case *Pick:
		return a.CreateInstance
	}
	return false
}
