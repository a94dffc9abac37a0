package value

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// CheckText returns an error if e has more than text and the attributes named, of
// which the zero Name stands for all. Its xsi:type may be typ, or one that XML Schema
// has built in. The other attributes of xsi, and those of SOAP, do not count.
func (e *Element) CheckText(typ Name, attrs ...Name) error {
	if (*tree.Node)(e).IsBareLeaf() { // The rest is apart, so that this much is inlined.
		return nil
	}
	return e.checkText(typ, attrs)
}

func (e *Element) checkText(typ Name, attrs []Name) error {
	for child := range e.Children() {
		return Unexpected(child)
	}
	return e.checkAttrs(typ, attrs)
}

// CheckChildren is [Element.CheckText] for an element that is to have child elements,
// and no text but white space.
func (e *Element) CheckChildren(typ Name, attrs ...Name) error {
	if e == nil || e.node().IsBareBranch() {
		return nil
	}
	for child := range e.node().Children() {
		if child.Kind() == tree.TextNode && !tree.IsSpace(child.Text()) {
			return fmt.Errorf("the schema has no text %s here", datatype.Quote(tree.TrimSpace(child.Text())))
		}
	}
	return e.checkAttrs(typ, attrs)
}

func (e *Element) checkAttrs(typ Name, attrs []Name) error {
	switch actual, err := e.Type(); {
	case err != nil:
		return fmt.Errorf("@xsi:type: %w", err)
	case actual != Name{} && actual != typ && actual.Space != xsd.Namespace && actual.Space != soapEncoding:
		return fmt.Errorf("xsi:type %s would be lost", actual)
	case slices.Contains(attrs, Name{}):
		return nil
	}
	for _, a := range e.node().Attrs() {
		if name := Name(a.Name()); !isProtocol(name.Space) && !slices.Contains(attrs, name) {
			return fmt.Errorf("the schema has no attribute %s here", name)
		}
	}
	return nil
}

// soapEncoding has a twin of each built-in type, which Axis writes in its place.
const soapEncoding = "http://schemas.xmlsoap.org/soap/encoding/"

// isProtocol reports whether attributes of a namespace tell how data travels, as
// mustUnderstand does, and are no part of it.
func isProtocol(space string) bool {
	return space == xsd.InstanceNamespace || space == "http://schemas.xmlsoap.org/soap/envelope/" ||
		space == "http://www.w3.org/2003/05/soap-envelope"
}

// Unexpected returns the error for an element that a type has no place for.
func Unexpected(e *Element) error { return fmt.Errorf("the schema has no element %s here", e.Name()) }
