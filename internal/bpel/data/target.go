package data

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Target is a node in a place, as a copy writes it.
type Target struct {
	Place *Place
	// At most one of Query and Expr selects the node; with neither, it is the
	// place itself. Expr starts from the place's variable.
	Query *Query
	Expr  xpath.Nodes
	// Steps, if there are any, are those of Query or Expr, whose nodes are made
	// if they are missing.
	Steps []Step
	// KeepName is keepSrcElementName, for which Schemas has the substitution groups.
	KeepName bool
	Schemas  *xsd.Set
}

// To returns the function that writes the target.
func (t *Target) To() To {
	switch {
	case t.Query != nil || t.Expr != nil:
		return t.writeInside
	case t.KeepName:
		return t.writeRenamed
	}
	return t.Place.Write
}

// Write stages the replacement of all that the place holds.
func (p *Place) Write(x *vm.Execution, v value.Value) error {
	if p.Simple() && p.part < 0 && v.Kind() == value.NumberKind { // a loop's counter, which needs no checks
		x.Stage(p.Variable.Slot, v)
		return nil
	}
	if p.Simple() && v.Kind() != value.ElementKind {
		return p.stage(x, v)
	}
	if p.Simple() && p.part >= 0 && p.Variable.Loose && hasElements(v.Element()) {
		return p.stage(x, v)
	}
	v, err := p.Fit(*p.peek(x), v)
	if err != nil {
		return err
	}
	return p.stage(x, v)
}

// Fit returns what something of this shape, which now holds old, holds once v
// is copied to it.
func (s *Shape) Fit(old, v value.Value) (value.Value, error) {
	if s.Simple() {
		if e := v.Element(); e != nil {
			return value.Text(e.Text()), refuseNil(e)
		}
		return v, nil
	}
	if e := v.Element(); e != nil && !old.IsSet() {
		return value.Element(rename(e, s.Root, "")), nil
	}
	n, err := replace(asNode(s.orBlank(old)), v)
	return value.Element(n), err
}

// orBlank gives a value to what has none, so that it can be a target (§8.4.2).
func (s *Shape) orBlank(v value.Value) value.Value {
	switch {
	case v.IsSet():
		return v
	case s.Simple():
		return value.Text("")
	}
	var scope *tree.Scope
	return value.Element(tree.NewElement(s.Root, "", scope.Bind("", s.Root.Space), nil))
}

func (t *Target) writeRenamed(x *vm.Execution, v value.Value) error {
	e := v.Element()
	if e == nil || t.Place.Simple() {
		return notElements()
	}
	if head := t.Place.Element; head != nil && e.Name() != head.Name {
		if member := t.Schemas.Element(e.Name()); member == nil || !member.Substitutes(head) {
			return fault.MismatchedAssignmentFailure.Errorf("$%s holds a %s, for which %s cannot stand", t.Place, head.Name, e.Name())
		}
	}
	return t.Place.stage(x, v)
}

func notElements() error {
	return fault.MismatchedAssignmentFailure.Errorf("keepSrcElementName needs an element on both sides")
}

func (t *Target) writeInside(x *vm.Execution, v value.Value) error {
	at, err := t.locate(x)
	if err != nil {
		return err
	}
	var n *tree.Node
	switch parent, ok := at.Parent(); {
	case !t.KeepName:
		n, err = replace(at.Node(), v)
	case !ok || parent.Node().Kind() == tree.DocumentNode:
		return t.writeRenamed(x, v)
	case v.Element() == nil || at.Node().Kind() != tree.ElementNode:
		err = notElements()
	default:
		n = v.Element()
	}
	if err != nil {
		return err
	}
	return t.stageRoot(x, at.Replace(n))
}

func (t *Target) stageRoot(x *vm.Execution, root *tree.Node) error {
	switch root.Kind() {
	case tree.DocumentNode:
		root = root.Child(0)
	case tree.TextNode:
		return t.Place.stage(x, value.Text(root.Text()))
	}
	return t.Place.stage(x, value.Element(root))
}

// locate returns the one node that the target selects.
func (t *Target) locate(x *vm.Execution) (tree.Cursor, error) {
	nodes, err := t.all(x)
	switch {
	case err != nil:
		return tree.Cursor{}, err
	case len(nodes) == 0 && t.Steps != nil:
		return t.grow(x)
	}
	return oneNode(nodes, "to")
}

// all returns every node that the target selects.
func (t *Target) all(x *vm.Execution) ([]tree.Cursor, error) {
	p := t.Place
	if old := *p.peek(x); !old.IsSet() {
		if err := p.stage(x, p.orBlank(old)); err != nil {
			return nil, err
		}
	}
	c, find := x.Context(), t.Expr
	if t.Query != nil {
		t.Query.enter(c, *p.peek(x), p.document)
		find = t.Query.Code.Nodes
	} else if find == nil {
		return []tree.Cursor{tree.NewCursor(asNode(*p.peek(x)), p.document)}, nil
	}
	nodes, err := find(c)
	if err == nil && slices.ContainsFunc(nodes, func(at tree.Cursor) bool { return at.Document() != p.document }) {
		err = fault.SelectionFailure.Errorf("<to> selects a node outside $%s", p)
	}
	return nodes, err
}

// replace returns what the node old becomes when v is copied to it (§8.4.2).
// An element takes the attributes and children of an element, and keeps its
// name; in every other case only text is copied.
func replace(old *tree.Node, v value.Value) (*tree.Node, error) {
	e := v.Element()
	switch {
	case old.Kind() != tree.ElementNode && e != nil:
		return old.WithText(e.Text()), refuseNil(e)
	case e != nil:
		return rename(e, old.Name(), old.Prefix()), nil
	case len(old.Attrs()) > 0 && isNil(old):
		old = old.WithAttrs(slices.DeleteFunc(slices.Clone(old.Attrs()), func(a *tree.Node) bool { return a.Name() == nilName() }))
	}
	return old.WithText(v.Text()), nil
}

func rename(e *tree.Node, name tree.Name, prefix string) *tree.Node {
	if e.Name() == name {
		return e
	}
	return e.WithName(name, prefix)
}

func nilName() tree.Name {
	return tree.Name{Space: "http://www.w3.org/2001/XMLSchema-instance", Local: "nil"}
}

func isNil(e *tree.Node) bool {
	text, _ := e.Attr(nilName())
	text = tree.TrimSpace(text)
	return text == "true" || text == "1"
}

func refuseNil(e *tree.Node) error {
	if isNil(e) {
		return fault.SelectionFailure.Errorf("%s is nil, so it has no text to copy", e.Name())
	}
	return nil
}
