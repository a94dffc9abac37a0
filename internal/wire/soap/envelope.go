package soap

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// envelope is a message taken apart, but not yet matched to an operation.
type envelope struct {
	doc     *tree.Document
	version version
	headers []*tree.Node
	// body is the Body element, and content the elements in it.
	body    *tree.Node
	content []*tree.Node
	// mayBeBare admits a document that is no envelope as the content, and bare says that it was.
	mayBeBare, bare bool
}

// errVersionMismatch marks an Envelope element of no known version of SOAP.
var errVersionMismatch = errors.New("the envelope is of neither SOAP 1.1 nor SOAP 1.2")

// parse opens the envelope in data.
func (e *envelope) parse(name string, data []byte, o tree.Options) error {
	doc, err := tree.Parse(name, data, o)
	if err != nil {
		return err
	}
	return e.open(doc)
}

// open takes doc apart as an envelope. It allows nothing after the body, as
// SOAP 1.2 and the WS-I Basic Profile do not. The version is set as soon as it
// is known, even if there is an error.
func (e *envelope) open(doc *tree.Document) error {
	e.doc = doc
	root := doc.Root()
	switch name := root.Name(); {
	case name == soap11.name("Envelope"):
		e.version = soap11
	case name == soap12.name("Envelope"):
		e.version = soap12
	case name.Local == "Envelope":
		return fmt.Errorf("%s: %w: its namespace is %q", doc.Position(root), errVersionMismatch, name.Space)
	case e.mayBeBare:
		e.body, e.content, e.bare = root, []*tree.Node{root}, true
		return nil
	default:
		return doc.Errorf(root, "expected a SOAP envelope, found %s", name)
	}
	children, err := e.elements(make([]*tree.Node, 0, 2), root)
	if err != nil {
		return err
	}
	if len(children) > 0 && children[0].Name() == e.version.name("Header") {
		if e.headers, err = e.elements(nil, children[0]); err != nil {
			return err
		}
		children = children[1:]
	}
	switch {
	case len(children) == 0:
		return doc.Errorf(root, "the envelope has no Body")
	case children[0].Name() != e.version.name("Body"):
		return doc.Errorf(children[0], "expected the SOAP Body, found %s", children[0].Name())
	case len(children) > 1:
		return doc.Errorf(children[1], "stray element %s after the Body", children[1].Name())
	}
	e.body = children[0]
	e.content, err = e.elements(nil, e.body)
	return err
}

// elements appends the children of an element that may hold no text.
func (e *envelope) elements(dst []*tree.Node, parent *tree.Node) ([]*tree.Node, error) {
	for i := range parent.Len() {
		switch n := parent.Child(i); {
		case n.Kind() == tree.ElementNode:
			dst = append(dst, n)
		case n.Kind() == tree.TextNode && !tree.IsSpace(n.Text()):
			return nil, e.doc.Errorf(n, "stray text %q in %s", shorten(tree.TrimSpace(n.Text()), 40), parent.Name().Local)
		}
	}
	return dst, nil
}

// first returns the name of the body's first element: zero if it is empty.
func (e *envelope) first() tree.Name {
	if len(e.content) == 0 {
		return tree.Name{}
	}
	return e.content[0].Name()
}

// notUnderstoodError is a mandatory header block that means nothing here.
type notUnderstoodError struct {
	name tree.Name
	at   tree.Position
}

func (e *notUnderstoodError) Error() string {
	return fmt.Sprintf("%s: header %s must be understood, and is not", e.at, e.name)
}

// shorten cuts a text from outside down to about n bytes.
func shorten(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "") + "…"
}
