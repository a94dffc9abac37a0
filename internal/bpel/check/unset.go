package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// A read is a use of a variable's value by an activity.
type read struct {
	variable *syntax.Variable
	by       syntax.Activity
	node     *tree.Node   // where it is, unless it is in an expression
	expr     *syntax.Expr // or nil
	offset   int
	optional bool // it may be passed over although the activity runs
	late     bool // it may come after what the activity holds
}

// A dataFlow holds the reads and writes of a process's variables.
type dataFlow struct {
	reads  []read
	writes map[*syntax.Variable]numbers
}

// unsetVariables warns of the first read of each variable that no write can
// come before. It takes a write to any part for one to the whole.
func (c *checker) unsetVariables() {
	f := &dataFlow{writes: map[*syntax.Variable]numbers{}}
	if !f.collect(c.process) {
		return
	}
	slices.SortStableFunc(f.reads, func(a, b read) int { return cmp.Compare(a.by.Base().Number, b.by.Base().Number) })
	warned := map[*syntax.Variable]bool{}
	for _, r := range f.reads {
		if warned[r.variable] || f.mayBeWritten(r) {
			continue
		}
		warned[r.variable] = true
		at := c.at(r.node)
		if r.expr != nil {
			at = r.expr.PositionAt(r.offset)
		}
		c.Report(diag.Warning, at, CodeUnsetVariable, fmt.Sprintf("variable %q is read before anything writes it", r.variable.Name))
	}
}

// collect returns false if it cannot tell what is written: an extension might
// write what it likes, and a target that did not resolve might mean any variable.
func (f *dataFlow) collect(p *syntax.Process) bool {
	for _, a := range p.Activities {
		switch a := a.(type) {
		case *syntax.ExtensionActivity:
			return false
		case *syntax.Assign:
			if !f.assign(a) {
				return false
			}
		case *syntax.Scope:
			f.initialValues(a)
		case *syntax.Throw:
			f.readRef(a.Variable, a)
		case *syntax.Validate:
			for _, ref := range a.Variables {
				f.readRef(ref, a)
			}
		}
	}
	for _, x := range p.Interactions {
		if !f.interaction(x) {
			return false
		}
	}
	for _, e := range p.Exprs {
		if name := e.Node.Name().Local; name != "from" && name != "to" && !e.IsQuery() {
			f.condition(e)
		}
	}
	for _, list := range f.writes {
		slices.Sort(list)
	}
	return true
}

func (f *dataFlow) write(v *syntax.Variable, by syntax.Activity) {
	f.writes[v] = append(f.writes[v], by.Base().Number)
}

// startsUnset reports whether v has no value when its scope starts, and needs one.
// A message needs none unless it is known to have parts.
func startsUnset(v *syntax.Variable) bool {
	return v != nil && v.Kind == syntax.DeclaredVariable && v.Init == nil &&
		(!v.Message.Written() || v.Message.Decl != nil && len(v.Message.Decl.Parts) > 0)
}

func (f *dataFlow) add(r read) {
	if startsUnset(r.variable) {
		f.reads = append(f.reads, r)
	}
}

func (f *dataFlow) readRef(ref syntax.Ref[syntax.Variable], by syntax.Activity) {
	f.add(read{variable: ref.Decl, by: by, node: ref.Attr})
}

func (f *dataFlow) interaction(x *syntax.Interaction) bool {
	f.readRef(x.Out.Variable, x.Owner)
	for _, part := range x.Out.Parts {
		f.readRef(part.Variable, x.Owner)
	}
	f.write(x.In.Variable.Decl, x.Owner)
	for _, part := range x.In.Parts {
		if unbound(part.Variable) {
			return false
		}
		f.write(part.Variable.Decl, x.Owner)
	}
	return !unbound(x.In.Variable)
}

func unbound(ref syntax.Ref[syntax.Variable]) bool { return ref.Written() && ref.Decl == nil }

func (f *dataFlow) initialValues(s *syntax.Scope) {
	for _, v := range s.Variables {
		if v.Init == nil {
			continue
		}
		for _, r := range specReads(v.Init, s) {
			if w := r.variable; w.Scope == s && w.Init != nil && w.Index >= v.Index {
				f.reads = append(f.reads, r)
			} else {
				f.add(r)
			}
		}
	}
}

func (f *dataFlow) assign(a *syntax.Assign) bool {
	for _, op := range a.Operations {
		k, ok := op.(*syntax.Copy)
		if !ok || !isResolved(k.To) {
			return false
		}
		target := targetOf(k.To)
		var reads []read
		if !k.IgnoreMissingFromData {
			reads = append(specReads(k.From, a), slices.DeleteFunc(specReads(k.To, a), func(r read) bool { return r.variable == target })...)
		}
		for _, r := range reads {
			if w := f.writes[r.variable]; len(w) == 0 || w[len(w)-1] != a.Number { // else an earlier copy wrote it
				f.add(r)
			}
		}
		f.write(target, a)
	}
	return true
}

// isResolved reports whether every variable that a to-spec names is known.
func isResolved(s *syntax.Spec) bool {
	e := s.Expr
	if e == nil {
		return !unbound(s.Variable)
	}
	if e.Tree == nil {
		return false
	}
	resolved := true
	xpath.Inspect(e.Tree, func(x xpath.Expr) bool {
		switch x := x.(type) {
		case *xpath.Variable:
			_, added := e.AddedVariable(x)
			resolved = resolved && (added || e.Variables[x.Name.String()].Variable != nil)
		case *xpath.Call:
			resolved = resolved && (!e.Calls(x, "getVariableProperty") || e.Properties[x].Variable != nil)
		}
		return resolved
	})
	return resolved
}

// targetOf returns the variable that a to-spec writes, or nil.
func targetOf(s *syntax.Spec) *syntax.Variable {
	if s.Expr == nil {
		return s.Variable.Decl
	}
	if reads := exprReads(s.Expr); len(reads) > 0 {
		return reads[0].variable
	}
	return nil
}

func specReads(s *syntax.Spec, by syntax.Activity) []read {
	reads := append(exprReads(s.Expr), exprReads(s.Query)...)
	if v := s.Variable.Decl; v != nil {
		reads = append(reads, read{variable: v, by: by, node: s.Variable.Attr})
	}
	return reads
}

// condition notes the reads of an expression that is no part of a copy.
func (f *dataFlow) condition(e *syntax.Expr) {
	for _, r := range exprReads(e) {
		r.late = e.Node.Name().Local == "transitionCondition"
		switch a := e.Owner.(type) {
		case *syntax.RepeatUntil, *syntax.Scope: // an alarm may be set only after the start activity
			r.late = true
		case *syntax.While:
			r.late = r.late || r.optional
		case *syntax.If:
			r.optional = r.optional || e != a.Branches[0].Condition
		}
		f.add(r)
	}
}

func exprReads(e *syntax.Expr) []read {
	if e == nil || len(e.Variables)+len(e.Properties) == 0 {
		return nil
	}
	var reads []read
	lazy := false // an operator or a predicate so far may leave something unevaluated
	xpath.Inspect(e.Tree, func(x xpath.Expr) bool {
		var v *syntax.Variable
		switch x := x.(type) {
		case *xpath.Variable:
			v = e.Variables[x.Name.String()].Variable
		case *xpath.Call:
			v = e.Properties[x].Variable
		case *xpath.Operation:
			lazy = lazy || x.Rest[0].Op <= xpath.And
		case *xpath.Path, *xpath.Filter:
			lazy = true
		}
		if v != nil {
			reads = append(reads, read{variable: v, by: e.Owner, expr: e, offset: x.Offset(), optional: lazy && len(reads) > 0})
		}
		return true
	})
	return reads
}

// mayBeWritten walks from a read out to its variable's scope, and looks at
// each level for a write that can come first.
func (f *dataFlow) mayBeWritten(r read) bool {
	writes := f.writes[r.variable]
	if r.late && len(writes.in(r.by)) > 0 {
		return true
	}
	optional := r.optional
	for child, parent := range upwards(r.by) {
		if child == r.variable.Scope {
			break
		}
		optional = optional || isOptional(child) && !isLoop(parent)
		if writesBefore(writes, child, parent, optional) {
			return true
		}
		optional = optional || isOptional(child)
	}
	return false
}

// writesBefore reports whether a write in parent can come before a read in
// child. One that is not optional happens on the first pass of a loop.
func writesBefore(writes numbers, child, parent syntax.Activity, optional bool) bool {
	switch parent := parent.(type) {
	case *syntax.Sequence:
		return len(writes.between(parent.Number, child.Base().Number-1)) > 0
	case *syntax.Flow:
		return writes.beside(child)
	case *syntax.Pick:
		return len(writes.between(parent.Number, parent.Number)) > 0
	case *syntax.Scope:
		switch child.Base().Place {
		case syntax.InBody:
			return writes.inEventHandlers(parent)
		case syntax.InCompensationHandler:
			return len(writes) > 0
		case syntax.InEventHandler:
			return len(writes.in(parent)) > 0
		}
		return writes.beside(child)
	}
	return isLoop(parent) && optional && len(writes.in(parent)) > 0
}
