package resolve

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// names holds the declarations that are in scope, the innermost of each name last.
type names[T any] map[string][]*T

// push enters a scope. Of two declarations of one name, the first counts.
func (m names[T]) push(decls []*T, name func(*T) string) {
	for _, d := range slices.Backward(decls) {
		m[name(d)] = append(m[name(d)], d)
	}
}

func (m names[T]) pop(decls []*T, name func(*T) string) {
	for _, d := range decls {
		if stack := m[name(d)]; len(stack) > 1 {
			m[name(d)] = stack[:len(stack)-1]
		} else {
			delete(m, name(d))
		}
	}
}

func (m names[T]) lookup(name string) *T {
	if stack := m[name]; len(stack) > 0 {
		return stack[len(stack)-1]
	}
	return nil
}

// bind resolves a reference, if it is written.
func bind[T any](r *resolver, ref *syntax.Ref[T], in names[T], code, what string) *T {
	if !ref.Written() {
		return nil
	}
	if ref.Name != "" { // only a default exchange has no name
		ref.Decl = in.lookup(ref.Name)
	}
	if ref.Decl == nil {
		r.Errorf(ref.Attr, code, "%s %q is not declared%s", what, ref.Name, r.Suggest(ref.Name, maps.Keys(in)))
	}
	return ref.Decl
}

func (r *resolver) variable(ref *syntax.Ref[syntax.Variable]) *syntax.Variable {
	if ref.Written() && ref.Decl == nil {
		if ref.Decl = r.variables.lookup(ref.Name); ref.Decl == nil {
			r.undeclared(ref.Name, r.at(ref.Attr))
		}
	}
	return ref.Decl
}

func (r *resolver) undeclared(variable string, at tree.Position) {
	if v := r.eventVariables[variable]; v != nil {
		r.errorAt(at, "SA00095", "variable %q exists only in the scope of the <onEvent> that declares it, at %s",
			variable, r.at(v.Node))
		return
	}
	r.errorAt(at, "SA00010", "variable %q is not declared%s", variable, r.Suggest(variable, maps.Keys(r.variables)))
}

func eventVariables(p *syntax.Process) map[string]*syntax.Variable {
	found := map[string]*syntax.Variable{}
	for s := range syntax.All[*syntax.Scope](p) {
		for _, v := range s.Variables {
			if v.Kind == syntax.EventVariable || v.Kind == syntax.PartVariable {
				found[v.Name] = v
			}
		}
	}
	return found
}

// part finds a part of a variable. If that holds no message, the error has the given code.
func (r *resolver) part(v *syntax.Variable, name string, at tree.Position, code string) *wsdl.Part {
	if m := v.Message.Decl; m != nil {
		return r.messagePart(m, name, at, "SA00010")
	}
	if v.SchemaType() != nil {
		r.errorAt(at, code, "variable %q is not a message, so it has no part %q", v.Name, name)
	}
	return nil
}

func (r *resolver) messagePart(m *wsdl.Message, name string, at tree.Position, code string) *wsdl.Part {
	part := m.Part(name)
	if part == nil {
		r.errorAt(at, code, "message %q has no part %q%s", m.Name.Local, name,
			r.Suggest(name, each(m.Parts, func(p *wsdl.Part) string { return p.Name })))
	}
	return part
}

func (r *resolver) errorAt(at tree.Position, code, format string, args ...any) {
	r.Report(diag.Error, at, code, fmt.Sprintf(format, args...))
}

// each yields one field of every item of a list.
func each[T, F any](list []T, field func(T) F) iter.Seq[F] {
	return func(yield func(F) bool) {
		for _, item := range list {
			if !yield(field(item)) {
				return
			}
		}
	}
}
