// Package value reads and builds the data that Go code exchanges with processes.
// It is all that the code from "tutti gen" needs, and can be used by hand too.
//
// An [Element] is the engine's own immutable tree, so handing one over copies
// nothing, and no XML text is involved unless [Parse] or [Element.String] is called.
package value

import (
	"iter"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// Name is a local name in a namespace, which may be empty.
type Name struct{ Space, Local string }

// String returns {space}local, or only local for a name in no namespace.
func (n Name) String() string { return tree.Name(n).String() }

// Element is a named value with attributes, text and child elements. It never
// changes, and may be kept and shared between goroutines.
//
// The nil *Element, which [Element.Child] gives for one that is absent, reads as one
// with no name, attributes or content.
type Element tree.Node

func (e *Element) node() *tree.Node { return (*tree.Node)(e) }

// Parse checks that data is an XML document, and returns its root. What is inside
// the root stays text until something looks into it.
func Parse(data []byte) (*Element, error) {
	doc, err := tree.Parse("", data, tree.Options{LazyDepth: 1})
	if err != nil {
		return nil, err
	}
	return (*Element)(doc.Root()), nil
}

// String returns e as XML.
func (e *Element) String() string {
	if e == nil {
		return ""
	}
	return e.node().String()
}

// Name returns the name of e.
func (e *Element) Name() Name {
	if e == nil {
		return Name{}
	}
	return Name(e.node().Name())
}

// WithName returns an element like e under another name, or nil if e is nil. The
// name is held to the rules of a [Builder].
func (e *Element) WithName(name Name) *Element {
	if e == nil || e.Name() == name && e.node().Flaw() == nil {
		return e
	}
	return (*Element)(tree.Rename(e.node(), tree.Name(name)))
}

// WithDefault returns e or, if it is empty, an element like it that holds text.
// It returns nil if e is nil.
func (e *Element) WithDefault(text string) *Element {
	if e == nil || e.Text() != "" || e.node().Depth() > 1 || e.node().Flaw() != nil {
		return e
	}
	return (*Element)(e.node().WithText(text))
}

// Text returns all the text inside e, or "" if e is nil.
func (e *Element) Text() string {
	if e == nil {
		return ""
	}
	return e.node().Text()
}

// Child returns the first child element with a name. It is nil if there is none,
// or if e is nil.
func (e *Element) Child(name Name) *Element {
	if e == nil {
		return nil
	}
	return (*Element)(e.node().Element(tree.Name(name)))
}

// Children yields the child elements in order.
func (e *Element) Children() iter.Seq[*Element] {
	return func(yield func(*Element) bool) {
		if e == nil {
			return
		}
		n := e.node()
		for i := range n.Len() {
			if child := n.Child(i); child.Kind() == tree.ElementNode && !yield((*Element)(child)) {
				return
			}
		}
	}
}

// Count returns how many child elements have a name.
func (e *Element) Count(name Name) (n int) {
	for child := range e.Children() {
		if child.Name() == name {
			n++
		}
	}
	return n
}

// Attr returns the value of an attribute, and whether e has it.
func (e *Element) Attr(name Name) (string, bool) {
	if e == nil {
		return "", false
	}
	return e.node().Attr(tree.Name(name))
}

// Attr is an attribute, with its text as Value.
type Attr struct {
	Name  Name
	Value string

	space string // of the prefix in Value, if that was read and looks like a QName
}

// OtherAttrs returns the attributes of e that are none of those named, nor
// xsi:type, xsi:nil or their like.
func (e *Element) OtherAttrs(named ...Name) []Attr {
	if e == nil {
		return nil
	}
	var others []Attr
	for _, a := range e.node().Attrs() {
		if name := Name(a.Name()); name.Space != xsd.InstanceNamespace && !slices.Contains(named, name) {
			other := Attr{Name: name, Value: a.Text()}
			if prefix, _, ok := cutQName(other.Value); ok {
				other.space, _ = e.node().Scope().Lookup(prefix)
			}
			others = append(others, other)
		}
	}
	return others
}

// IsNil reports whether e has xsi:nil="true". An absent element has not.
func (e *Element) IsNil() bool {
	text, ok := e.Attr(xsi("nil"))
	text = tree.TrimSpace(text)
	return ok && (text == "true" || text == "1")
}

// Type returns what the xsi:type of e names, or the zero Name if it has none.
func (e *Element) Type() (Name, error) {
	if text, ok := e.Attr(xsi("type")); ok {
		return e.ParseName(text)
	}
	return Name{}, nil
}

// ParseName reads an xsd:QName that is the text or an attribute of e.
func (e *Element) ParseName(text string) (Name, error) {
	var scope *tree.Scope
	if e != nil {
		scope = e.node().Scope()
	}
	name, err := scope.Resolve(text)
	return Name(name), err
}

func xsi(local string) Name { return Name{xsd.InstanceNamespace, local} }
