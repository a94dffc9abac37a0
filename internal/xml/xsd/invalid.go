package xsd

import (
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Invalid is the first fault that a validation found.
type Invalid struct {
	Path    string     // such as /order/line[2]/@price, with the document's prefixes
	Node    *tree.Node // the element or attribute at Path
	Message string     // what was found, and what was expected
}

func (e *Invalid) Error() string { return e.Path + ": " + e.Message }

// invalid makes the fault of the current element.
func (v *validator) invalid(format string, args ...any) *Invalid {
	path, n := v.locate(v.path)
	return &Invalid{Path: path, Node: n, Message: fmt.Sprintf(format, args...)}
}

// at moves a fault from an element to one of its attributes.
func (e *Invalid) at(attr *tree.Node) *Invalid {
	e.Path, e.Node = e.Path+"/@"+attr.WrittenName(), attr
	return e
}

// locate follows child indexes from the root.
func (v *validator) locate(indexes []int) (path string, n *tree.Node) {
	n = v.root
	var b strings.Builder
	b.WriteString("/" + n.WrittenName())
	for _, index := range indexes {
		child := n.Child(index)
		b.WriteString("/" + child.WrittenName())
		position, namesakes := 0, 0
		for i := range n.Len() {
			if sibling := n.Child(i); sibling.Kind() == tree.ElementNode && sibling.Name() == child.Name() {
				namesakes++
			}
			if i == index {
				position = namesakes
			}
		}
		if namesakes > 1 {
			fmt.Fprintf(&b, "[%d]", position)
		}
		n = child
	}
	return b.String(), n
}
