package explain

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// Part is a part of an incoming message, by the variable that takes it.
type Part struct {
	// Name is as in an expression, such as $order.body. Line is that of the declaration.
	Name string `json:"name"`
	Line int    `json:"line"`
	// Opaque says that nothing looks into it, so it is passed on as bytes. Otherwise
	// Why says what first may.
	Opaque bool   `json:"opaque"`
	Why    string `json:"why,omitempty"`
}

// A place is a variable, or a part of one.
type place syntax.VariableUse

func (p place) simple() bool {
	shape := data.NewShape(p.Variable.Name, p.Variable.Element.Decl, p.Variable.Type.Decl)
	if p.Part != nil {
		shape = data.PartShape(p.Part)
	}
	return shape.Simple()
}

// placesOf returns those that a variable or part is made of. The variable may be nil.
func placesOf(v *syntax.Variable, part *wsdl.Part) (places []place) {
	switch {
	case v == nil:
		return nil
	case part != nil || v.Message.Decl == nil:
		return []place{{v, part}}
	}
	for _, part := range v.Message.Decl.Parts {
		places = append(places, place{v, part})
	}
	return places
}

// A reading finds what looks into each place. A copy shares its source's content, so
// what looks into a copy looks into the source.
type reading struct {
	process *syntax.Process
	why     map[place]string
	looked  []place
	sources map[place][]place
	// whole has the expressions that only name what a copy takes or replaces.
	whole map[*syntax.Expr]bool
}

func partsOf(p *syntax.Process) (parts []Part) {
	r := reading{process: p, why: map[place]string{}, sources: map[place][]place{}, whole: map[*syntax.Expr]bool{}}
	for _, a := range p.Activities {
		r.activity(a)
	}
	for _, e := range p.Exprs {
		r.expression(e)
	}
	var arriving []place
	for _, in := range p.Interactions {
		r.correlations(in)
		arriving = append(arriving, carriers(&in.In, nil)...)
	}
	for ; len(r.looked) > 0; r.looked = r.looked[1:] {
		for _, source := range r.sources[r.looked[0]] {
			r.note(source, r.why[r.looked[0]])
		}
	}
	seen := map[place]bool{}
	for _, at := range arriving {
		if seen[at] || at.simple() {
			continue
		}
		seen[at] = true
		part := Part{"$" + at.Variable.Name, p.Document.Position(at.Variable.Node).Line, r.why[at] == "", r.why[at]}
		if at.Part != nil {
			part.Name += "." + at.Part.Name
		}
		parts = append(parts, part)
	}
	return parts
}

func (r *reading) note(at place, why string) {
	if r.why[at] == "" {
		r.why[at], r.looked = why, append(r.looked, at)
	}
}

func (r *reading) look(places []place, what string, n *tree.Node) {
	for _, at := range places {
		r.note(at, fmt.Sprintf("%s (line %d)", what, r.process.Document.Position(n).Line))
	}
}

func (r *reading) activity(a syntax.Activity) {
	switch a := a.(type) {
	case *syntax.Assign:
		for _, operation := range a.Operations {
			if c, ok := operation.(*syntax.Copy); ok {
				r.copy(c, a.Validate)
			}
		}
	case *syntax.Scope:
		for _, v := range a.Variables {
			if v.Init != nil {
				r.copy(&syntax.Copy{Node: v.Node, From: v.Init, To: &syntax.Spec{Kind: syntax.VariableSpec, Variable: syntax.Ref[syntax.Variable]{Decl: v}}}, false)
			}
		}
	case *syntax.Validate:
		for _, v := range a.Variables {
			r.look(placesOf(v.Decl, nil), "it is validated", a.Node)
		}
	case *syntax.Throw:
		r.look(placesOf(a.Variable.Decl, nil), "it is thrown, and a handler may read it", a.Node)
	}
}

func (r *reading) copy(c *syntax.Copy, validates bool) {
	from, to := r.side(c.From), r.side(c.To)
	if validates {
		r.look(to, "it is validated", c.Node)
	}
	if c.Mode != syntax.Replace {
		r.look(to, "it is edited", c.Node)
	}
	// What is copied into an element, or becomes text, is as good as read.
	if c.Mode != syntax.Replace || len(from) != len(to) {
		r.look(from, "its content is copied", c.Node)
		return
	}
	for i, at := range to {
		if r.sources[at] = append(r.sources[at], from[i]); at.simple() {
			r.look(from[i:i+1], "its text is copied", c.Node)
		}
	}
}

// side returns the places that one side of a copy stands for whole, if it does.
func (r *reading) side(s *syntax.Spec) []place {
	switch {
	case s == nil || s.Header.Local != "":
	case s.Kind == syntax.VariableSpec && s.Query == nil:
		return placesOf(s.Variable.Decl, s.Part.Decl)
	case s.Kind == syntax.VariableSpec:
		r.look(placesOf(s.Variable.Decl, s.Part.Decl), "a query selects in it", s.Node)
	case s.Kind == syntax.PropertySpec:
		r.look(placesOf(s.Variable.Decl, s.Alias.Part), "a property is in it", s.Node)
	case s.Kind == syntax.ExpressionSpec:
		if v, ok := s.Expr.Tree.(*xpath.Variable); ok {
			use := s.Expr.Variables[v.Name.String()]
			r.whole[s.Expr] = true
			return placesOf(use.Variable, use.Part)
		}
	}
	return nil
}

func (r *reading) expression(e *syntax.Expr) {
	if r.whole[e] {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(e.Variables)) {
		use := e.Variables[name]
		r.look(placesOf(use.Variable, use.Part), "an expression uses it", e.Node)
	}
	for _, use := range e.Properties {
		if use.Alias != nil {
			r.look(placesOf(use.Variable, use.Alias.Part), "a property is in it", e.Node)
		}
	}
}

func (r *reading) correlations(in *syntax.Interaction) {
	for _, c := range in.Correlations {
		for _, alias := range c.In {
			r.look(carriers(&in.In, alias.Part), "a correlation value is in it", c.Node)
		}
		for _, alias := range c.Out {
			r.look(carriers(&in.Out, alias.Part), "a correlation value is in it", c.Node)
		}
	}
}

// carriers returns the places that hold a part of a message or, with nil, any part.
func carriers(p *syntax.Payload, part *wsdl.Part) (places []place) {
	if v := p.Variable.Decl; v != nil && v.Message.Decl == nil {
		return placesOf(v, nil)
	}
	for _, c := range p.Parts {
		if part == nil || c.Part.Decl == part {
			places = append(places, placesOf(c.Variable.Decl, nil)...)
		}
	}
	return append(places, placesOf(p.Variable.Decl, part)...)
}
