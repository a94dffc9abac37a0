package resolve

import "github.com/tutti/tutti/internal/bpel/syntax"

// placement resolves what a flow or forEach evaluates to place its branches. The
// tt:host of an iteration sees the counter, and nothing else of its scope.
func (r *resolver) placement(a syntax.Activity) {
	if !syntax.Spreads(a) {
		return
	}
	for _, w := range a.Base().Placement.Weights {
		r.exprs(w.Host, w.Value)
	}
	if f, ok := a.(*syntax.ForEach); ok {
		counter := []*syntax.Variable{f.Counter}
		r.variables.push(counter, variableName)
		defer r.variables.pop(counter, variableName)
	}
	for branch := range syntax.Children(a) {
		r.exprs(branch.Base().Placement.Host)
	}
}
