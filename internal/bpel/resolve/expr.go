package resolve

import (
	"maps"
	"strings"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// exprs resolves those of the expressions that are there and were parsed.
func (r *resolver) exprs(list ...*syntax.Expr) {
	for _, e := range list {
		if e == nil || e.Tree == nil {
			continue
		}
		xpath.Inspect(e.Tree, func(x xpath.Expr) bool {
			switch x := x.(type) {
			case *xpath.Variable:
				if _, added := e.AddedVariable(x); !added {
					r.variableUse(e, x)
				}
			case *xpath.Call:
				if e.Calls(x, "getVariableProperty") {
					r.propertyUse(e, x)
				}
			}
			return true
		})
	}
}

// variableUse resolves $variable or $variable.part (§8.2.2).
func (r *resolver) variableUse(e *syntax.Expr, x *xpath.Variable) {
	written := x.Name.String()
	if _, done := e.Variables[written]; done {
		return
	}
	name, part, hasPart := strings.Cut(written, ".")
	use := syntax.VariableUse{Variable: r.variables.lookup(name)}
	if use.Variable == nil {
		r.undeclared(name, e.PositionAt(x.Offset()))
		return
	}
	if hasPart {
		if m := use.Variable.Message.Decl; m != nil {
			use.Part = m.Part(part)
		}
		if use.Part == nil { // only now is the position worth its cost
			r.part(use.Variable, part, e.PositionAt(x.Offset()), "SA00010")
			return
		}
	}
	if e.Variables == nil {
		e.Variables = map[string]syntax.VariableUse{}
	}
	e.Variables[written] = use
}

// propertyUse resolves a call of bpel:getVariableProperty (§8.3).
func (r *resolver) propertyUse(e *syntax.Expr, call *xpath.Call) {
	var args []*xpath.Literal
	for _, arg := range call.Args {
		if literal, ok := arg.(*xpath.Literal); ok {
			args = append(args, literal)
		}
	}
	if len(args) != 2 || len(call.Args) != 2 {
		r.errorAt(e.PositionAt(call.Offset()), "SA00030", "%s takes two string literals: a variable's name and a property's", call.Name)
		if len(call.Args) == 2 {
			r.propertyName(e, call.Args[1])
		}
		return
	}
	use := syntax.PropertyUse{Variable: r.variables.lookup(args[0].Value), Property: r.propertyName(e, args[1])}
	if use.Variable == nil {
		r.undeclared(args[0].Value, e.PositionAt(args[0].Offset()))
	}
	if use.Variable == nil || use.Property == nil {
		return
	}
	use.Alias = r.variableAlias(use.Property, use.Variable, e.PositionAt(call.Offset()))
	if e.Properties == nil {
		e.Properties = map[*xpath.Call]syntax.PropertyUse{}
	}
	e.Properties[call] = use
}

// propertyName finds the property that an argument names.
func (r *resolver) propertyName(e *syntax.Expr, arg xpath.Expr) *wsdl.Property {
	at := func() tree.Position { return e.PositionAt(arg.Offset()) }
	literal, ok := arg.(*xpath.Literal)
	if !ok || !syntax.IsQName(literal.Value) {
		r.errorAt(at(), "SA00031", "the property must be a qualified name in quotes")
		return nil
	}
	name, err := e.Namespaces.Resolve(literal.Value)
	if err != nil {
		r.errorAt(at(), "SA00031", "the prefix of %q is not declared", literal.Value)
		return nil
	}
	p := r.defs.Property(name)
	if p == nil {
		r.notImported(wsdl.PropertyKind, name, e.Namespaces, at())
	}
	return p
}

// joinCondition binds the variables of a join condition to incoming links (§8.2.5).
func (r *resolver) joinCondition(s *syntax.Standard) {
	e := s.JoinCondition
	if e == nil || e.Tree == nil {
		return
	}
	incoming := make(map[string]*syntax.Link, len(s.Targets))
	for _, t := range s.Targets {
		incoming[t.Link.Name] = t.Link.Decl
	}
	e.Links = map[string]*syntax.Link{}
	xpath.Inspect(e.Tree, func(x xpath.Expr) bool {
		if v, ok := x.(*xpath.Variable); ok {
			name := v.Name.String()
			if l, ok := incoming[name]; !ok {
				r.errorAt(e.PositionAt(v.Offset()), "SA00073", "%q is no incoming link of this activity%s",
					name, r.Suggest(name, maps.Keys(incoming)))
			} else if l != nil {
				e.Links[name] = l
			}
		}
		return true
	})
}
