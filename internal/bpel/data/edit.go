package data

import (
	"log/slog"
	"slices"

	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// FromList copies all that code selects, as the children of one element. With
// a place, code is a query on that.
func FromList(code xpath.Code, p *Place, q *Query) From {
	return func(x *vm.Execution) (value.Value, error) {
		c := x.Context()
		if p != nil {
			v, err := p.Read(x)
			if err != nil {
				return v, err
			}
			q.enter(c, v, p.document)
		}
		v, err := code.Value(c)
		switch {
		case err != nil || v.Type() == xpath.NodesType && len(v.Nodes()) == 0:
			return value.Value{}, err
		case v.Type() != xpath.NodesType:
			return list(tree.NewText(v.String())), nil
		}
		return list(Nodes(v.Nodes())...), nil
	}
}

// FromOne is [FromList] for a source that gives one value.
func FromOne(from From) From {
	return func(x *vm.Execution) (value.Value, error) {
		v, err := from(x)
		if err != nil || !v.IsSet() {
			return v, err
		}
		return list(asNode(v)), nil
	}
}

func list(nodes ...*tree.Node) value.Value {
	return value.Element(tree.NewElement(tree.Name{Local: "list"}, "", nil, nil, nodes...))
}

// Nodes returns the nodes that cursors are at.
func Nodes(cursors []tree.Cursor) []*tree.Node {
	nodes := make([]*tree.Node, len(cursors))
	for i, at := range cursors {
		nodes[i] = at.Node()
	}
	return nodes
}

// Append adds a list as the last children of the target.
func (t *Target) Append(x *vm.Execution, list value.Value) error {
	at, err := t.locate(x)
	if err != nil {
		return err
	}
	n := at.Node()
	if n.Kind() != tree.ElementNode {
		return fault.SelectionFailure.Errorf("<to> must select an element to append to")
	}
	return t.stageRoot(x, at.Replace(n.Splice(n.Len(), n.Len(), slices.Collect(list.Element().Children())...)))
}

// Insert returns the writing of a list before the first node of the target, or after its last.
func (t *Target) Insert(after bool) To {
	return func(x *vm.Execution, list value.Value) error {
		targets, err := t.all(x)
		if err != nil {
			return err
		}
		parent, changed, err := InsertBeside(targets, after, slices.Collect(list.Element().Children()))
		if err != nil {
			return err
		}
		return t.stageRoot(x, parent.Replace(changed))
	}
}

// ReplaceAll puts a list in place of the nodes of the target, under their name.
func (t *Target) ReplaceAll(x *vm.Execution, list value.Value) error {
	targets, err := t.all(x)
	if err == nil && len(targets) == 0 {
		var made tree.Cursor
		made, err = t.locate(x)
		targets = []tree.Cursor{made}
	}
	if err != nil {
		return err
	}
	first, nodes := targets[0].Node(), slices.Collect(list.Element().Children())
	if first.Kind() != tree.ElementNode {
		return fault.SelectionFailure.Errorf("<to> must select elements")
	}
	for i, n := range nodes {
		if n.Kind() == tree.ElementNode {
			nodes[i] = rename(n, first.Name(), first.Prefix())
		} else {
			nodes[i] = first.WithText(n.Text())
		}
	}
	parent, changed, err := exchange(targets, nodes)
	if err != nil {
		return err
	}
	return t.stageRoot(x, parent.Replace(changed))
}

// Remove takes the nodes of the target out of their parent.
func (t *Target) Remove(x *vm.Execution, _ value.Value) error {
	targets, err := t.all(x)
	if err != nil || len(targets) == 0 {
		return err
	}
	parent, changed, err := Without(targets)
	if err != nil {
		return err
	}
	return t.stageRoot(x, parent.Replace(changed))
}

// InsertBeside returns the parent of the first of targets, or of the last, and
// what it becomes with nodes before that one, or after it.
func InsertBeside(targets []tree.Cursor, after bool, nodes []*tree.Node) (tree.Cursor, *tree.Node, error) {
	if len(targets) == 0 {
		return tree.Cursor{}, nil, fault.SelectionFailure.Errorf("there is no node to insert beside")
	}
	at, offset := targets[0], 0
	if after {
		at, offset = targets[len(targets)-1], 1
	}
	parent, err := parentElement(at)
	if err == nil && at.Node().Kind() == tree.AttributeNode {
		err = fault.SelectionFailure.Errorf("nothing can be inserted beside an attribute")
	}
	if err != nil {
		return parent, nil, err
	}
	return parent, parent.Node().Splice(at.Index()+offset, at.Index()+offset, nodes...), nil
}

// Without returns the one parent of targets, and what it becomes without them.
func Without(targets []tree.Cursor) (tree.Cursor, *tree.Node, error) { return exchange(targets, nil) }

// exchange is [Without], but puts nodes where the first of targets was. It does both
// at once, since a removal joins the text on either side and so loses the place.
func exchange(targets []tree.Cursor, nodes []*tree.Node) (tree.Cursor, *tree.Node, error) {
	if len(targets) == 0 {
		return tree.Cursor{}, nil, fault.SelectionFailure.Errorf("there is no node to remove")
	}
	parent, err := parentElement(targets[0])
	if err != nil {
		return parent, nil, err
	}
	n, attrs, gone := parent.Node(), slices.Clone(parent.Node().Attrs()), map[int]bool{}
	for _, at := range targets {
		switch other, err := parentElement(at); {
		case err != nil || tree.Compare(other, parent) != 0:
			return parent, nil, fault.SelectionFailure.Errorf("the nodes to remove must have one parent")
		case at.Node().Kind() == tree.AttributeNode:
			attrs[at.Index()] = nil
		default:
			gone[at.Index()] = true
		}
	}
	n = n.WithAttrs(slices.DeleteFunc(attrs, func(a *tree.Node) bool { return a == nil }))
	first := targets[0].Index()
	if len(gone) == 1 && len(targets) == 1 {
		return parent, n.Splice(first, first+1, nodes...), nil // which does not copy a long list
	}
	var kept []*tree.Node
	for i := range n.Len() {
		if i == first {
			kept = append(kept, nodes...)
		}
		if !gone[i] {
			kept = append(kept, n.Child(i))
		}
	}
	return parent, n.Splice(0, n.Len(), kept...), nil
}

func parentElement(at tree.Cursor) (tree.Cursor, error) {
	parent, ok := at.Parent()
	if !ok || parent.Node().Kind() != tree.ElementNode || at.Node().Kind() == tree.NamespaceNode {
		return parent, fault.SelectionFailure.Errorf("the node must be a child or an attribute of an element")
	}
	return parent, nil
}

// Log returns a copy that writes its source to the log. It cannot fault: if the
// source does, that is what is written.
func Log(from From, level slog.Level) (From, To) {
	text := func(x *vm.Execution) (value.Value, error) {
		v, err := from(x)
		if err != nil {
			return value.Text(err.Error()), nil
		}
		parts := []value.Value{v}
		if m := v.Message(); m != nil {
			parts = m.Parts
		}
		var b []byte
		for _, part := range parts {
			if e := part.Element(); e != nil && hasElements(e) {
				b = tree.Append(b, e, nil)
			} else {
				b = append(b, part.Text()...)
			}
		}
		return value.Text(string(b)), nil
	}
	return text, func(x *vm.Execution, v value.Value) error {
		x.Log(level, v.Text())
		return nil
	}
}
