package xslt

import (
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xpath"
)

// element is an element of a stylesheet, with what it inherits from those
// around it.
type element struct {
	place
	module     *module
	forwards   bool     // XSLT 1.0 §2.5
	xpath2     bool     // its expressions are XPath 2.0; its patterns stay 1.0
	keepSpace  bool     // §3.4
	excluded   []string // namespaces, §7.1.1
	extensions []string // namespaces, §14.1
}

// kind returns the local name of an XSLT element, and "" for any other node.
func kind(n *tree.Node) string {
	if name := n.Name(); n.Kind() == tree.ElementNode && name.Space == Namespace {
		return name.Local
	}
	return ""
}

func (e *element) kind() string { return kind(e.node) }

// String returns the element's name as it was written.
func (e *element) String() string { return e.node.WrittenName() }

func (e *element) attr(local string) (string, bool) { return e.node.Attr(tree.Name{Local: local}) }

func (e *element) has(local string) bool {
	_, ok := e.attr(local)
	return ok
}

// attrPlace returns the place of an attribute, or that of e if it has none such.
func (e *element) attrPlace(local string) place {
	if a := e.node.AttrNode(tree.Name{Local: local}); a != nil {
		return place{e.document, a}
	}
	return e.place
}

// keepsSpace applies any xml:space of n to what holds around it.
func keepsSpace(n *tree.Node, around bool) bool {
	value, _ := n.Attr(tree.Name{Space: tree.XMLNamespace, Local: "space"})
	return value == "preserve" || (around && value != "default")
}

// child returns the element for n, which is inside parent.
func (c *compiler) child(parent *element, n *tree.Node) *element {
	e := *parent
	e.node, e.keepSpace = n, keepsSpace(n, parent.keepSpace)
	space := Namespace // of the attributes below
	switch e.kind() {
	case "stylesheet", "transform":
		space = ""
	case "":
	default:
		return &e
	}
	if version, ok := n.Attr(tree.Name{Space: space, Local: "version"}); ok {
		e.forwards, e.xpath2 = xpath.ParseNumber(version) != 1, xpath.ParseNumber(version) >= 2
	}
	e.extensions = c.namespaces(&e, tree.Name{Space: space, Local: "extension-element-prefixes"}, e.extensions)
	e.excluded = c.namespaces(&e, tree.Name{Space: space, Local: "exclude-result-prefixes"}, e.excluded)
	return &e
}

// namespaces returns list with the namespaces of the prefixes in an attribute.
func (c *compiler) namespaces(e *element, attr tree.Name, list []string) []string {
	prefixes, _ := e.node.Attr(attr)
	list = slices.Clip(list)
	for prefix := range strings.FieldsSeq(prefixes) {
		list = append(list, c.namespaceOf(e, prefix))
	}
	return list
}

// namespaceOf resolves a prefix, or #default.
func (c *compiler) namespaceOf(e *element, prefix string) string {
	uri, ok := e.node.Scope().Lookup(defaultAsEmpty(prefix))
	if !ok && prefix != "#default" && !e.forwards {
		c.fail(e.place, "prefix %q is not declared", prefix)
	}
	return uri
}

func defaultAsEmpty(prefix string) string {
	if prefix == "#default" {
		return ""
	}
	return prefix
}

// content returns the elements and text in e, as if comments and processing
// instructions were not there, and without the white space that §3.4 strips.
func (e *element) content() []*tree.Node {
	var nodes []*tree.Node
	for n := range e.node.Children() {
		if n.Kind() == tree.ElementNode || n.Kind() == tree.TextNode {
			nodes = append(nodes, n)
		}
	}
	if len(nodes) < e.node.Len() {
		nodes = slices.Collect(tree.NewDocument(nodes...).Children()) // joins text
	}
	if e.keepSpace || e.kind() == "text" {
		return nodes
	}
	return slices.DeleteFunc(nodes, isBlank)
}

func isBlank(n *tree.Node) bool { return n.Kind() == tree.TextNode && tree.IsSpace(n.Text()) }

// only returns the children of e, which must be XSLT elements of the given kinds.
func (c *compiler) only(e *element, kinds ...string) []*element {
	var children []*element
	for _, n := range e.content() {
		switch {
		case slices.Contains(kinds, kind(n)):
			children = append(children, c.checked(c.child(e, n)))
		case n.Kind() == tree.ElementNode && !e.forwards:
			c.fail(place{e.document, n}, "%s is not allowed in %s", n.WrittenName(), e)
		case n.Kind() == tree.TextNode && !isBlank(n):
			c.fail(e.place, "text is not allowed in %s", e)
		}
	}
	return children
}

// leading splits the content of e into the XSLT elements of one kind that it
// starts with, and the rest.
func (c *compiler) leading(e *element, of string) (first []*element, rest []*tree.Node) {
	content := e.content()
	rest = content
	for i, n := range content {
		if kind(n) == of {
			first, rest = append(first, c.checked(c.child(e, n))), content[i+1:]
		} else if !isBlank(n) {
			break
		}
	}
	return first, rest
}

// expand resolves a QName. The default namespace does not apply (§2.4).
func expand(qname string, scope *tree.Scope) (tree.Name, error) {
	name, err := scope.Resolve(qname)
	if !strings.Contains(qname, ":") {
		name.Space = ""
	}
	return name, err
}

// name resolves the QName in an attribute. It is zero if e has no such attribute.
func (c *compiler) name(e *element, attr string) tree.Name {
	qname, ok := e.attr(attr)
	if !ok {
		return tree.Name{}
	}
	name, err := expand(qname, e.node.Scope())
	if err != nil && (!e.forwards || attr != "mode") {
		c.report(e.attrPlace(attr), err)
	}
	return name
}

// choice returns an attribute that must have one of some values, or "".
func (c *compiler) choice(e *element, attr string, values ...string) string {
	value, ok := e.attr(attr)
	if slices.Contains(values, value) {
		return value
	}
	if ok && !e.forwards {
		c.fail(e.attrPlace(attr), "%s is %q, but must be %s", attr, value, strings.Join(values, " or "))
	}
	return ""
}

func (c *compiler) flag(e *element, attr string) bool { return c.choice(e, attr, "yes", "no") == "yes" }
