package dialect

import (
	"iter"

	"github.com/tutti/tutti/internal/bpel/syntax"
)

func copies(p *syntax.Process) iter.Seq[*syntax.Copy] {
	return func(yield func(*syntax.Copy) bool) {
		for a := range syntax.All[*syntax.Assign](p) {
			for _, op := range a.Operations {
				if c, ok := op.(*syntax.Copy); ok && !yield(c) {
					return
				}
			}
		}
	}
}

// specs yields both sides of every copy, and every initial value.
func specs(p *syntax.Process) iter.Seq[*syntax.Spec] {
	return func(yield func(*syntax.Spec) bool) {
		for c := range copies(p) {
			if !yield(c.From) || !yield(c.To) {
				return
			}
		}
		for v := range allVariables(p) {
			if v.Init != nil && !yield(v.Init) {
				return
			}
		}
	}
}

func catches(p *syntax.Process) iter.Seq[*syntax.Catch] {
	return func(yield func(*syntax.Catch) bool) {
		for s := range syntax.All[*syntax.Scope](p) {
			for _, c := range s.Catches {
				if !yield(c) {
					return
				}
			}
		}
	}
}

// untypedCatches yields those that have a variable and do not say its type.
func untypedCatches(p *syntax.Process) iter.Seq[*syntax.Catch] {
	return func(yield func(*syntax.Catch) bool) {
		for c := range catches(p) {
			if c.Variable != nil && !c.Message.Written() && !c.Element.Written() && !yield(c) {
				return
			}
		}
	}
}

// allVariables yields the variables of scopes and of catches.
func allVariables(p *syntax.Process) iter.Seq[*syntax.Variable] {
	return func(yield func(*syntax.Variable) bool) {
		for s := range syntax.All[*syntax.Scope](p) {
			for _, v := range s.Variables {
				if !yield(v) {
					return
				}
			}
		}
		for c := range catches(p) {
			if c.Variable != nil && !yield(c.Variable) {
				return
			}
		}
	}
}
