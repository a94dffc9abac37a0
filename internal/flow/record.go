package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Flow data are elements in no namespace, so that XPath can read them. A field
// holds text, a record its members, and a list, which has the attribute list,
// its items. No white space lies between elements.

const listAttribute = "list"

func attribute(name, text string) *tree.Node { return tree.NewAttr(tree.Name{Local: name}, "", text) }

func element(name string, children ...*tree.Node) *tree.Node {
	return tree.NewElement(tree.Name{Local: name}, "", nil, nil, children...)
}

func leaf(name, text string) *tree.Node { return element(name, tree.NewText(text)) }

func list(name string, items ...*tree.Node) *tree.Node {
	return tree.NewElement(tree.Name{Local: name}, "", nil, []*tree.Node{attribute(listAttribute, "true")}, items...)
}

func renamed(n *tree.Node, name string) *tree.Node {
	if n.Name() == (tree.Name{Local: name}) {
		return n
	}
	return n.WithName(tree.Name{Local: name}, "")
}

func isList(n *tree.Node) bool { return n.Get(listAttribute) != "" }

// isCompound reports whether n is a record or a list, rather than text.
func isCompound(n *tree.Node) bool {
	for range n.Elements() {
		return true
	}
	return isList(n)
}

// nodeOf returns a value as an element of the given name.
func nodeOf(name string, v value.Value) *tree.Node {
	if n := v.Element(); n != nil {
		return renamed(n, name)
	}
	return leaf(name, v.Text())
}

// plain returns any element as flow data: with no namespaces, and with its
// attributes as members if it has other members, or no text.
func plain(n *tree.Node) *tree.Node {
	name := n.Name().Local
	if !isCompound(n) && (n.Len() > 0 || len(n.Attrs()) == 0) {
		return leaf(name, n.Text())
	}
	var members []*tree.Node
	for _, a := range n.Attrs() {
		if a.Name().Space == "" && a.Name().Local != listAttribute {
			members = append(members, leaf(a.Name().Local, a.Text()))
		}
	}
	for child := range n.Elements() {
		members = append(members, plain(child))
	}
	if isList(n) {
		return list(name, members...)
	}
	return element(name, members...)
}

// A fieldPath is a dotted path. A step is a name, or an index from 0.
type fieldPath []string

func splitPath(text string) fieldPath { return strings.Split(text, ".") }

func (p fieldPath) String() string { return strings.Join(p, ".") }

func (p fieldPath) valid() bool { return tree.IsNCName(p[0]) && p.validSteps() }

func (p fieldPath) validSteps() bool {
	return !slices.ContainsFunc(p, func(step string) bool {
		_, isIndex := index(step)
		return !isIndex && !tree.IsNCName(step)
	})
}

func index(step string) (int, bool) {
	if step == "" || step[0] < '0' || step[0] > '9' {
		return 0, false
	}
	i, err := strconv.Atoi(step)
	return i, err == nil
}

// locate returns the place among the children of n that a step names, or -1.
func locate(n *tree.Node, step string) int {
	if i, ok := index(step); ok {
		if i < n.Len() && n.Child(i).Kind() == tree.ElementNode {
			return i
		}
		return -1
	}
	i := 0
	for child := range n.Children() {
		if child.Name().Local == step {
			return i
		}
		i++
	}
	return -1
}

// find returns the element that p leads to from n, or nil.
func (p fieldPath) find(n *tree.Node) *tree.Node {
	for _, step := range p {
		if n == nil {
			return nil
		}
		i := locate(n, step)
		if i < 0 {
			return nil
		}
		n = n.Child(i)
	}
	return n
}

// flatten yields each field under n with its path. Members that share a name go
// by their index, as the items of a list do.
func flatten(n *tree.Node, prefix string, yield func(path, text string) bool) bool {
	counts := map[string]int{}
	for child := range n.Elements() {
		counts[child.Name().Local]++
	}
	i := 0
	for child := range n.Elements() {
		step := child.Name().Local
		if isList(n) || counts[step] > 1 {
			step = strconv.Itoa(i)
		}
		i++
		if isCompound(child) {
			if !flatten(child, prefix+step+".", yield) {
				return false
			}
		} else if !yield(prefix+step, child.Text()) {
			return false
		}
	}
	return true
}

// byName groups the members of a record, in the order of first appearance.
func byName(n *tree.Node) [][]*tree.Node {
	var groups [][]*tree.Node
	places := map[string]int{}
	for child := range n.Elements() {
		i, seen := places[child.Name().Local]
		if !seen {
			i, places[child.Name().Local], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], child)
	}
	return groups
}
