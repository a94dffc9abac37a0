package check

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// A shape is what is known of a value before the process runs.
type shape struct {
	kind     shapeKind
	typ      *xsd.Type    // or nil
	element  *xsd.Element // or nil
	root     bool         // it is a whole variable or part
	optional bool         // it may be absent from a valid document, or filtered out
}

type shapeKind uint8

const (
	unknownShape shapeKind = iota
	elementShape
	leafShape  // attributes or text
	otherShape // a string, a number, a boolean or a whole message
)

// isOther reports whether the value is known to be no element.
func (s shape) isOther() bool { return s.kind >= leafShape }

// variableShape follows §8.2.2: a value of a simple type is no node.
func variableShape(v *syntax.Variable, part *wsdl.Part) shape {
	if v == nil {
		return shape{}
	}
	s := shape{kind: elementShape, root: true, typ: v.SchemaType(), element: v.Element.Decl}
	switch {
	case part != nil:
		s.typ, s.element = part.Type, part.Element
	case v.Message.Decl != nil:
		return shape{kind: otherShape}
	}
	if s.typ == nil {
		return shape{}
	}
	if s.element == nil && s.typ.IsSimple() {
		s.kind = otherShape
	}
	return s
}

// A typer works out the shapes in one expression.
type typer struct {
	*checker
	source snippet // with no reporter, it reports nothing
}

// paths warns of what the schema shows to be wrong with an expression.
func (c *checker) paths(e *syntax.Expr, context shape) {
	if e.Tree == nil || e.Language != syntax.XPath1 {
		return
	}
	t := &typer{c, snippet{c.Reporter, e.Process.Document, e.Node, diag.Warning, e}}
	if name := e.Node.Name().Local; name == "condition" || name == "transitionCondition" {
		t.test(e.Tree, context)
	} else {
		t.shapeOf(e.Tree, context)
	}
}

func (c *checker) queryPaths(s *syntax.Spec) {
	if s.Query == nil {
		return
	}
	if v := s.Variable.Decl; v != nil && v.Message.Decl != nil && !s.Part.Written() && s.Header.Local == "" {
		c.Warnf(s.Node, CodeWholeMessage, "variable %q is a message, so a query needs a part", v.Name)
	}
	c.paths(s.Query, queryContext(s))
}

// aliasPaths is paths for the query of an alias, whose context is the aliased value.
func (c *checker) aliasPaths(a *wsdl.Alias, query xpath.Expr, source snippet) {
	context := shape{kind: elementShape, root: true, typ: a.Type, element: a.Element}
	switch {
	case a.Part != nil:
		context.typ, context.element = a.Part.Type, a.Part.Element
	case a.Element != nil:
		context.typ = a.Element.Type
	}
	source.severity, source.expr = diag.Warning, &syntax.Expr{Namespaces: a.Query.Namespaces}
	(&typer{c, source}).shapeOf(query, context)
}

func queryContext(s *syntax.Spec) shape {
	if s.Part.Written() && s.Part.Decl == nil {
		return shape{}
	}
	return variableShape(s.Variable.Decl, s.Part.Decl)
}

func (c *checker) specShape(s *syntax.Spec) shape {
	switch s.Kind {
	case syntax.LiteralSpec:
		if s.Literal.Kind() == tree.TextNode {
			return shape{kind: leafShape}
		}
		return shape{kind: elementShape}
	case syntax.VariableSpec:
		if s.Query == nil {
			return queryContext(s)
		}
		return (&typer{c, snippet{expr: s.Query}}).shapeOf(s.Query.Tree, queryContext(s))
	case syntax.ExpressionSpec:
		return (&typer{c, snippet{expr: s.Expr}}).shapeOf(s.Expr.Tree, shape{})
	case syntax.PropertySpec:
		if s.Alias != nil && s.Alias.Query == nil {
			return variableShape(s.Variable.Decl, s.Alias.Part)
		}
	}
	return shape{}
}

func (t *typer) warn(offset int, code, format string, args ...any) {
	if t.source.reporter != nil {
		t.source.report(offset, code, format, args...)
	}
}

// test is shapeOf for an expression that is converted to a boolean.
func (t *typer) test(x xpath.Expr, context shape) {
	s := t.shapeOf(x, context)
	isNode := s.kind == elementShape || s.kind == leafShape
	if isNode && !s.optional && s.typ != nil && s.typ.DerivesFrom("boolean") {
		t.warn(x.Offset(), CodeBooleanNode,
			`this is true whenever the node exists, even if it holds "false"; compare it with 'true' and '1'`)
	}
}

func (t *typer) shapeOf(x xpath.Expr, context shape) shape {
	switch x := x.(type) {
	case *xpath.Literal, *xpath.Numeral:
		return shape{kind: otherShape}
	case *xpath.Variable:
		use := t.source.expr.Variables[x.Name.String()]
		return variableShape(use.Variable, use.Part)
	case *xpath.Negation:
		t.shapeOf(x.Operand, context)
		return shape{kind: otherShape}
	case *xpath.Call:
		return t.call(x, context)
	case *xpath.Operation:
		return t.operation(x, context)
	case *xpath.Filter:
		return t.filter(t.shapeOf(x.Primary, context), x.Predicates)
	case *xpath.Path:
		if x.Start != nil {
			context = t.shapeOf(x.Start, context)
		} else if x.Absolute {
			context = shape{}
		}
		for _, step := range x.Steps {
			context = t.filter(t.step(step, context), step.Predicates)
		}
		return context
	}
	return shape{}
}

func (t *typer) call(x *xpath.Call, context shape) shape {
	for _, arg := range x.Args {
		if x.Name == (xpath.QName{Local: "not"}) { // whoever writes boolean() asks for the conversion
			t.test(arg, context)
		} else {
			t.shapeOf(arg, context)
		}
	}
	if isCore(x) && x.Name.Local != "id" {
		return shape{kind: otherShape}
	}
	return shape{}
}

func (t *typer) operation(x *xpath.Operation, context shape) shape {
	op, list := x.Rest[0].Op, operands(x)
	// A node-set that is compared with a boolean becomes one (XPath 1.0 §3.4).
	tests := op <= xpath.And || op <= xpath.NotEqual && len(list) == 2 && slices.ContainsFunc(list, isBoolConstant)
	for _, operand := range list {
		if tests {
			t.test(operand, context)
		} else {
			t.shapeOf(operand, context)
		}
	}
	if op == xpath.Union {
		return shape{}
	}
	return shape{kind: otherShape}
}

func isBoolConstant(x xpath.Expr) bool {
	call, ok := x.(*xpath.Call)
	return ok && call.Name.Prefix == "" && (call.Name.Local == "true" || call.Name.Local == "false")
}

func (t *typer) filter(s shape, predicates []xpath.Expr) shape {
	for _, p := range predicates {
		inner := s
		inner.optional = false // a predicate sees only nodes that are there
		t.test(p, inner)
		if _, isIndex := p.(*xpath.Numeral); !isIndex {
			s.optional = true
		}
	}
	return s
}

func (t *typer) step(step xpath.Step, from shape) shape {
	test := step.Test.Kind
	switch {
	case step.Axis == xpath.SelfAxis && test == xpath.AnyNodeTest:
		return from
	case step.Axis == xpath.ChildAxis && test == xpath.TextTest:
		return shape{kind: leafShape, typ: from.typ, optional: from.optional}
	case test == xpath.NameTest && from.kind == elementShape && from.typ != nil &&
		(step.Axis == xpath.ChildAxis || step.Axis == xpath.AttributeAxis):
		s := t.named(step, from)
		s.optional = s.optional || from.optional
		return s
	case step.Axis == xpath.AttributeAxis || test == xpath.TextTest:
		return shape{kind: leafShape}
	}
	return shape{}
}

// A childKey is a step by name from a type.
type childKey struct {
	typ       *xsd.Type
	name      tree.Name
	attribute bool
}

func (t *typer) named(step xpath.Step, from shape) shape {
	written := step.Test.Name
	key := childKey{from.typ, tree.Name{Local: written.Local}, step.Axis == xpath.AttributeAxis}
	if written.Prefix != "" {
		var declared bool
		if key.name.Space, declared = t.source.expr.Namespaces.Lookup(written.Prefix); !declared {
			return shape{}
		}
	}
	s, ok := t.children[key]
	if !ok {
		s = key.find()
		t.children[key] = s
	}
	if s.kind != unknownShape {
		return s
	}
	what, owner, known := "child", from.typ.String(), from.typ.ChildNames
	if key.attribute {
		what, known = "attribute", from.typ.AttributeNames
	}
	if from.element != nil {
		owner = "<" + from.element.Name.Local + ">"
	}
	t.warn(step.Offset(), CodeImpossiblePath, "the schema gives %s no %s %q%s", owner, what, written, t.suggestStep(written, known()))
	return shape{}
}

// find returns the zero shape if the type cannot have such a node.
func (k childKey) find() shape {
	if k.attribute {
		switch use, open := k.typ.Attribute(k.name); {
		case open:
			return shape{kind: leafShape}
		case use != nil:
			return shape{kind: leafShape, typ: use.Type, optional: !use.Required}
		}
		return shape{}
	}
	switch e, open := k.typ.Child(k.name); {
	case open:
		return shape{kind: elementShape}
	case e != nil:
		return shape{kind: elementShape, typ: e.Type, element: e, optional: !requires(k.typ.Particle, e)}
	}
	return shape{}
}

// requires reports whether all content that matches p has the element e.
func requires(p *xsd.Particle, e *xsd.Element) bool {
	seen := map[*xsd.Group]bool{}
	for pending := []*xsd.Particle{p}; len(pending) > 0; pending = pending[1:] {
		switch p := pending[0]; {
		case p == nil || p.Min == 0:
		case p.Element == e:
			return true
		case p.Group != nil && p.Group.Compositor != xsd.Choice && !seen[p.Group]:
			seen[p.Group] = true
			pending = append(pending, p.Group.Particles...)
		}
	}
	return false
}

// suggestStep offers a name with the right prefix, or one that is spelt alike.
func (t *typer) suggestStep(written xpath.QName, known []tree.Name) string {
	i := slices.IndexFunc(known, func(n tree.Name) bool { return n.Local == written.Local })
	if i < 0 {
		near := t.Nearest(written.Local, func(yield func(string) bool) {
			for _, n := range known {
				if !yield(n.Local) {
					return
				}
			}
		})
		if i = slices.IndexFunc(known, func(n tree.Name) bool { return n.Local == near }); i < 0 {
			return ""
		}
	}
	// In XPath 1.0 the default namespace does not apply.
	return diag.DidYouMean(syntax.Spell(known[i], t.source.expr.Namespaces.Bind("", "")))
}
