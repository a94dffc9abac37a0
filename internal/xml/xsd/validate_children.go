package xsd

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

// matcher starts a match for the current element, or returns nil if it may
// have no child elements.
func (v *validator) matcher(c *compiledType) matcher {
	if c.model == nil {
		return nil
	}
	for len(v.levels) <= len(v.path) {
		v.levels = append(v.levels, new(level))
	}
	var m matcher = &v.levels[len(v.path)].ordered
	if c.all {
		m = &v.levels[len(v.path)].unordered
	}
	m.start(c.model)
	return m
}

// children validates content that is not simple.
func (v *validator) children(n *tree.Node, t *Type) *Invalid {
	m := v.matcher(t.compile())
	for i := range n.Len() {
		switch child := n.Child(i); {
		case child.Kind() == tree.ElementNode:
			v.path = append(v.path, i)
			if fault := v.child(child, m); fault != nil {
				return fault
			}
			v.path = v.path[:len(v.path)-1]
		case child.Kind() != tree.TextNode || t.Content == MixedContent:
		case t.Content == EmptyContent:
			return v.invalid("unexpected text %s: expected no content", datatype.Quote(child.Text()))
		case !tree.IsSpace(child.Text()):
			return v.invalid("unexpected text %s: expected %s", datatype.Quote(child.Text()), expectation(m))
		}
	}
	if m != nil && !m.done() {
		return v.invalid("the content ends too soon: expected %s", expectation(m))
	}
	return nil
}

func (v *validator) child(n *tree.Node, m matcher) *Invalid {
	if m != nil {
		if c, ok := m.step(n.Name()); ok && c.element != nil {
			return v.element(n, c.element, c.element.Type)
		} else if ok {
			return v.wild(n, c.leaf.Any.Process)
		}
	}
	return v.invalid("unexpected element %s: expected %s", n.Name(), expectation(m))
}

// expectation says what may come next in a match.
func expectation(m matcher) string {
	if m == nil {
		return "no child elements"
	}
	if ordered, ok := m.(*match); ok && ordered.overflow {
		return fmt.Sprintf("content that can be counted within the limit of %d readings", maxStates)
	}
	var names []string
	for _, p := range m.expected() {
		if p.Any != nil {
			names = append(names, p.Any.describe())
			continue
		}
		for e := range p.Element.Alternatives() {
			if !e.Abstract {
				names = append(names, e.Name.String())
			}
		}
	}
	if m.done() {
		names = append(names, "the end of the content")
	}
	return cmp.Or(oneOf(distinct(names)), "what no element can satisfy")
}

// oneOf lists alternatives for a message.
func oneOf(names []string) string {
	const shown = 10
	if len(names) > shown {
		names = append(names[:shown:shown], fmt.Sprintf("one of %d more", len(names)-shown))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}
