package ode

import (
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/xml/tree"
)

// element returns one of the management types. Among its content, attributes
// come anywhere and nil stands for nothing.
func element(local string, content ...*tree.Node) *tree.Node {
	var attrs, children []*tree.Node
	for _, n := range content {
		switch {
		case n == nil:
		case n.Kind() == tree.AttributeNode:
			attrs = append(attrs, n)
		default:
			children = append(children, n)
		}
	}
	return tree.NewElement(tree.Name{Space: typesNamespace, Local: local}, "ns", nil, attrs, children...)
}

// result returns the one child of a response, which is in no namespace.
func result(n *tree.Node) *tree.Node {
	scope := (*tree.Scope)(nil).Bind("ns", typesNamespace)
	return tree.NewElement(tree.Name{Local: n.Name().Local}, "", scope, nil, slices.Collect(n.Children())...)
}

func leaf(local, text string) *tree.Node { return element(local, tree.NewText(text)) }

func attr(local, text string) *tree.Node { return tree.NewAttr(tree.Name{Local: local}, "", text) }

func moment(local string, t time.Time) *tree.Node {
	return leaf(local, t.UTC().Format("2006-01-02T15:04:05.000Z"))
}

// qualified returns an element that holds a QName, which is given as {namespace}local.
func qualified(local, name string) *tree.Node {
	return withQName(name, func(qname string) *tree.Node { return leaf(local, qname) })
}

// withQName declares a prefix for a name on the element that is built with it.
func withQName(name string, build func(qname string) *tree.Node) *tree.Node {
	space, local := splitName(name)
	if space == "" {
		return build(local)
	}
	n := build("q:" + local)
	return n.WithScope(n.Scope().Bind("q", space))
}

func splitName(name string) (space, local string) {
	if end := strings.LastIndexByte(name, '}'); end > 0 {
		return name[1:end], name[end+1:]
	}
	return "", name
}
