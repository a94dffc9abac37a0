package value

import (
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Builder adds attributes and content to the element that is open.
//
// A local name must be an NCName, and an attribute can be neither named xmlns nor
// given twice. An element that breaks these rules, or holds one that does, fails the
// call in which it is handed to the engine. [Element.String] shows why in a comment,
// and has U+FFFD for what a name cannot hold, as it has in text.
type Builder tree.Builder

func (b *Builder) nodes() *tree.Builder { return (*tree.Builder)(b) }

// Build returns an element that holds what content adds to it. The builder must
// not be used once content has returned.
func Build(name Name, content func(*Builder)) *Element {
	return (*Element)(tree.Build(tree.Name(name), func(b *tree.Builder) { content((*Builder)(b)) }))
}

// Leaf returns an element that holds only text.
func Leaf(name Name, text string) *Element { return Build(name, func(b *Builder) { b.Text(text) }) }

// Nil returns an element with xsi:nil="true".
func Nil(name Name) *Element { return Build(name, markNil) }

func markNil(b *Builder) { b.Attr(xsi("nil"), "true") }

// Child adds an element that holds what content adds to it.
func (b *Builder) Child(name Name, content func(*Builder)) {
	b.nodes().Start(tree.Name(name))
	content(b)
	b.nodes().End()
}

// Leaf adds an element that holds only text.
func (b *Builder) Leaf(name Name, text string) { b.nodes().Leaf(tree.Name(name), text) }

// Nil adds an element with xsi:nil="true".
func (b *Builder) Nil(name Name) { b.Child(name, markNil) }

// Add adds an element as it is, unless it is nil.
func (b *Builder) Add(e *Element) {
	if e != nil {
		b.nodes().Add(e.node())
	}
}

// Text adds text.
func (b *Builder) Text(s string) { b.nodes().Text(s) }

// Attr adds an attribute.
func (b *Builder) Attr(name Name, text string) { b.nodes().Attr(tree.Name(name), text) }

// Attrs adds attributes. For one from [Element.OtherAttrs] whose value reads as a
// QName with a prefix, it declares that prefix.
func (b *Builder) Attrs(attrs []Attr) {
	for _, a := range attrs {
		if a.space != "" {
			if prefix, local, ok := cutQName(a.Value); ok && !b.nodes().Declare(prefix, a.space) {
				a.Value = b.FormatName(Name{a.space, local})
			}
		}
		b.Attr(a.Name, a.Value)
	}
}

func cutQName(text string) (prefix, local string, ok bool) {
	prefix, local, _ = strings.Cut(tree.TrimSpace(text), ":")
	return prefix, local, tree.IsNCName(prefix) && tree.IsNCName(local)
}

// Type sets xsi:type, unless the name is zero.
func (b *Builder) Type(name Name) {
	if name != (Name{}) {
		b.Attr(xsi("type"), b.FormatName(name))
	}
}

// FormatName returns an xsd:QName for the text or an attribute of the open element.
func (b *Builder) FormatName(name Name) string { return b.nodes().QName(tree.Name(name)) }
