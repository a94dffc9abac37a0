package xpath

// Rewrite replaces each expression in e, innermost first, by what change
// returns for it. It changes e, and returns its new root.
func Rewrite(e Expr, change func(Expr) Expr) Expr {
	one := func(e *Expr) {
		if *e != nil {
			*e = Rewrite(*e, change)
		}
	}
	all := func(list []Expr) {
		for i := range list {
			one(&list[i])
		}
	}
	switch e := e.(type) {
	case *Call:
		all(e.Args)
	case *Negation:
		one(&e.Operand)
	case *Operation:
		one(&e.First)
		for i := range e.Rest {
			one(&e.Rest[i].Operand)
		}
	case *Filter:
		one(&e.Primary)
		all(e.Predicates)
	case *Path:
		one(&e.Start)
		for i := range e.Steps {
			one(&e.Steps[i].Expr)
			all(e.Steps[i].Predicates)
		}
	case *Version2:
		one(&e.Body)
		if v, ok := e.Body.(*Variable); ok {
			return v // as Parse2 has it
		}
	case *List:
		all(e.Items)
	case *Conditional:
		one(&e.Condition)
		one(&e.Then)
		one(&e.Else)
	case *Iteration:
		one(&e.In)
		one(&e.Body)
	case *Cast:
		one(&e.Operand)
	}
	return change(e)
}
