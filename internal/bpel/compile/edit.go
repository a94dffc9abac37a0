package compile

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// edit compiles a copy that does something other than replace its target.
func (c *compiler) edit(s *syntax.Copy) (data.From, data.To) {
	if s.Mode == syntax.Log {
		return data.Log(c.from(s.From), s.Level)
	}
	t := c.target(s)
	switch {
	case t == nil || wholeMessage(s.From) != nil:
		return data.FromValue(value.Text("")), data.ToFault(fault.SelectionFailure.Errorf("both sides must select nodes in a variable"))
	case s.Mode == syntax.Remove:
		return data.FromValue(value.Text("")), t.Remove
	case s.Mode == syntax.ReplaceAll:
		return c.fromList(s.From), t.ReplaceAll
	case s.Mode == syntax.Append:
		return c.fromList(s.From), t.Append
	}
	return c.fromList(s.From), t.Insert(s.Mode == syntax.InsertAfter)
}

func (c *compiler) fromList(s *syntax.Spec) data.From {
	switch {
	case s.Kind == syntax.ExpressionSpec:
		return data.FromList(c.code(s.Expr), nil, nil)
	case s.Query != nil && s.Header.Local == "" && wholeMessage(s) == nil:
		place := c.read(s.Variable.Decl).Place(s.Part.Decl)
		q := c.query(s.Query, place)
		return data.FromList(q.Code, place, q)
	}
	return data.FromOne(c.from(s))
}

func (c *compiler) header(s *syntax.Spec, writes bool) *data.Header {
	h := &data.Header{Variable: c.variable(s.Variable.Decl, writes), Name: s.Header, Document: c.newDocuments(1)}
	if s.Query != nil {
		h.Query = &data.Query{Code: c.code(s.Query)}
	}
	return h
}

// steps compiles the path of a to-spec step by step, so that its nodes can be
// made. It returns nil if the spec is no plain path from its place.
func (c *compiler) steps(s *syntax.Spec, t *xsd.Type) []data.Step {
	e := c.targetExpr(s)
	if e == nil {
		return nil
	}
	root, wrap := e.Tree, func(x xpath.Expr) xpath.Expr { return x }
	if v2, ok := root.(*xpath.Version2); ok {
		root, wrap = v2.Body, func(x xpath.Expr) xpath.Expr { return &xpath.Version2{Pos: v2.Pos, Body: x} }
	}
	compile := func(x xpath.Expr) xpath.Code {
		piece := *e
		piece.Tree = wrap(x)
		return c.code(&piece)
	}
	path, ok := root.(*xpath.Path)
	if !ok || path.Absolute {
		return nil
	}
	if _, fromVariable := path.Start.(*xpath.Variable); fromVariable != (s.Kind == syntax.ExpressionSpec) || !fromVariable && path.Start != nil {
		return nil
	}
	written := path.Steps
	if last := len(written) - 1; written[last].Test.Kind == xpath.TextTest {
		written = written[:last] // text that is not there is written to its element
	}
	steps := make([]data.Step, len(written))
	for i, w := range written {
		steps[i] = data.Step{Select: compile(&xpath.Path{Pos: w.Pos, Steps: written[i : i+1]}).Nodes, Blank: blank(w, e.Namespaces)}
		if len(w.Predicates) == 1 {
			steps[i].Position = compile(w.Predicates[0]).Value
		}
		if w.Axis != xpath.SelfAxis {
			steps[i].Later, t = inSchema(t, steps[i].Blank)
		}
	}
	return steps
}

// targetExpr returns the expression or query that selects inside a to-spec's place.
func (c *compiler) targetExpr(s *syntax.Spec) *syntax.Expr {
	switch {
	case s.Kind == syntax.ExpressionSpec:
		return s.Expr
	case s.Kind != syntax.PropertySpec || s.Alias.Query == nil:
		return s.Query
	}
	q := s.Alias.Query
	e := &syntax.Expr{Process: c.process, Namespaces: q.Namespaces}
	e.Tree, e.Err = c.process.Options.ParseXPath(q.Language, q.Text)
	return e
}

// blank returns an empty node that a step would select, or nil.
func blank(s xpath.Step, namespaces *tree.Scope) *tree.Node {
	prefix, name := s.Test.Name.Prefix, tree.Name{Local: s.Test.Name.Local}
	if prefix != "" {
		name.Space, _ = namespaces.Lookup(prefix)
	}
	var scope *tree.Scope
	switch {
	case s.Expr != nil || s.Test.Kind != xpath.NameTest || len(s.Predicates) > 1 || !tree.IsNCName(name.Local) || prefix != "" && name.Space == "":
		return nil
	case s.Axis == xpath.ChildAxis:
		return tree.NewElement(name, prefix, scope.Bind(prefix, name.Space), nil)
	case s.Axis == xpath.AttributeAxis:
		return tree.NewAttr(name, prefix, "")
	}
	return nil
}

// inSchema returns the names that follow a child in its parent's type, and the child's type.
func inSchema(parent *xsd.Type, child *tree.Node) (map[tree.Name]bool, *xsd.Type) {
	if parent == nil || child == nil {
		return nil, nil
	}
	declared, _ := parent.Child(child.Name())
	if declared == nil {
		return nil, nil
	}
	later, names := map[tree.Name]bool{}, parent.ChildNames()
	for _, name := range names[slices.Index(names, child.Name())+1:] {
		later[name] = true
	}
	return later, declared.Type
}
