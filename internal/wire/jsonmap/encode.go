package jsonmap

import (
	"cmp"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// appendElement writes an element of type t, which is nil if no schema declares it.
func (c *Codec) appendElement(dst []byte, n *tree.Node, t *xsd.Type) []byte {
	if IsNull(n) {
		return append(dst, "null"...)
	}
	declared := cmp.Or(t, c.anyType)
	actual := cmp.Or(c.namedType(n), declared)
	s := c.shape(actual)
	space := s.openNamespace()
	if t == nil {
		space = n.Name().Space
	}
	named := actual != declared && declared != c.anyType && !actual.IsSimple()
	if (s.scalar || actual == c.anyType) && !named && !hasMembers(n) {
		return appendScalar(dst, n.Text(), textType(actual), n.Scope())
	}
	dst = append(dst, '{')
	if named {
		name := actual.Name.Local
		if derived(declared, name) != actual {
			name = qualified(actual.Name)
		}
		dst = appendString(appendKey(dst, typeKey), name)
	}
	dst = c.appendChildren(appendAttributes(dst, n, s), n, s, space)
	if text := ownText(n); actual.Content == xsd.SimpleContent || !tree.IsSpace(text) {
		dst = appendScalar(appendKey(dst, textKey), text, textType(actual), n.Scope())
	}
	return append(dst, '}')
}

// IsNull reports whether an element is null in JSON, as its xsi:nil is true.
func IsNull(n *tree.Node) bool {
	text, _ := n.Attr(instanceName("nil"))
	text = tree.TrimSpace(text)
	return text == "true" || text == "1"
}

// namedType returns the type that xsi:type names, or nil.
func (c *Codec) namedType(n *tree.Node) *xsd.Type {
	if qname, ok := n.Attr(instanceName("type")); ok {
		if name, err := n.Scope().Resolve(qname); err == nil {
			return c.schemas.Type(name)
		}
	}
	return nil
}

func hasMembers(n *tree.Node) bool {
	for _, attr := range n.Attrs() {
		if attr.Name().Space != xsd.InstanceNamespace {
			return true
		}
	}
	for range n.Elements() {
		return true
	}
	return false
}

func ownText(n *tree.Node) string {
	var text strings.Builder
	for child := range n.Children() {
		if child.Kind() == tree.TextNode {
			text.WriteString(child.Text())
		}
	}
	return text.String()
}

func appendAttributes(dst []byte, n *tree.Node, s *shape) []byte {
	for _, attr := range n.Attrs() {
		if f := s.attributes[attr.Name()]; f != nil {
			dst = appendScalar(appendKey(dst, f.key), attr.Text(), f.attribute.Type.Datatype, n.Scope())
		} else if attr.Name().Space != xsd.InstanceNamespace {
			dst = appendString(appendKey(dst, s.attributeKey(attr.Name())), attr.Text())
		}
	}
	return dst
}

// appendChildren writes the declared children in the order of the schema, and
// then any others, whose plain keys mean the given namespace.
func (c *Codec) appendChildren(dst []byte, n *tree.Node, s *shape, space string) []byte {
	declared := make([][]*tree.Node, len(s.fields))
	var names []tree.Name
	others := map[tree.Name][]*tree.Node{}
	for child := range n.Elements() {
		name := child.Name()
		if f := s.fieldOf(name); f != nil {
			declared[f.index] = append(declared[f.index], child)
		} else if others[name] = append(others[name], child); len(others[name]) == 1 {
			names = append(names, name)
		}
	}
	for i, f := range s.fields {
		if len(declared[i]) > 0 || f.list() && !f.chosen {
			dst = c.appendElements(appendKey(dst, f.key), declared[i], f.list(), f.element.Type)
		}
	}
	var open []*tree.Node
	for _, name := range names {
		var t *xsd.Type
		if global := c.schemas.Element(name); global != nil {
			t = global.Type
		}
		dst = c.appendElements(appendKey(dst, s.childKey(name, space)), others[name], false, t)
		open = append(open, others[name]...)
	}
	if s.loose && !c.plain {
		return s.appendOrder(dst, n, &draft{children: declared, open: open}, space)
	}
	return dst
}

// childKey is the key that children of a name are written under.
func (s *shape) childKey(name tree.Name, space string) string {
	if f := s.fieldOf(name); f != nil {
		return f.key
	}
	if key := keyOf(name, space); s.byKey[key] == nil {
		return key
	}
	return qualified(name)
}

// fieldOf forgives the wrong namespace, which processes often give a literal,
// unless a wildcard makes that another element.
func (s *shape) fieldOf(name tree.Name) *field {
	if f := s.children[name]; f != nil || s.wildcard.Allows(name.Space) {
		return f
	}
	if f := s.byKey[name.Local]; f != nil && f.element != nil {
		return f
	}
	return nil
}

func (c *Codec) appendElements(dst []byte, nodes []*tree.Node, list bool, t *xsd.Type) []byte {
	if len(nodes) == 1 && !list {
		return c.appendElement(dst, nodes[0], t)
	}
	dst = append(dst, '[')
	for _, n := range nodes {
		dst = c.appendElement(separate(dst), n, t)
	}
	return append(dst, ']')
}
