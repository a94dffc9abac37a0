package xslt

import (
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Method is an output method (XSLT 1.0 §16).
type Method string

// The output methods.
const (
	XML  Method = "xml"
	HTML Method = "html"
	Text Method = "text"
)

// output is what the xsl:output elements say. A result is a tree or a string and
// never bytes, so the attributes that only shape the bytes of XML have no effect.
type output struct {
	method                       Method // empty if the result decides
	encoding, mediaType          string
	doctypePublic, doctypeSystem string
	indent                       bool
}

func (c *compiler) output(e *element) {
	o := &c.sheet.output
	if c.name(e, "method").Space != "" {
		o.method = XML // §16 leaves a processor's own methods open
	} else if method := c.choice(e, "method", string(XML), string(HTML), string(Text)); method != "" {
		o.method = Method(method)
	}
	if e.has("indent") {
		o.indent = c.flag(e, "indent")
	}
	for attr, field := range map[string]*string{
		"encoding": &o.encoding, "media-type": &o.mediaType,
		"doctype-public": &o.doctypePublic, "doctype-system": &o.doctypeSystem,
	} {
		if value, ok := e.attr(attr); ok {
			*field = value
		}
	}
}

// finish applies the output method to a result tree.
func (o *output) finish(root *tree.Node, raw unescaped) (Result, error) {
	method := o.method
	if method == "" {
		method = impliedMethod(root)
	}
	var err error
	switch {
	case method == Text:
		root = tree.NewDocument(tree.NewText(root.Text()))
	case method == HTML:
		root = tree.NewDocument(tree.NewText(string(raw.fillIn(o.html(root)))))
	case len(raw) > 0:
		root, err = raw.asMarkup(root)
	}
	return Result{method, root}, err
}

func impliedMethod(root *tree.Node) Method {
	for n := range root.Children() {
		switch {
		case n.Kind() == tree.ElementNode && n.Name().Space == "" && strings.EqualFold(n.Name().Local, "html"):
			return HTML
		case n.Kind() == tree.ElementNode, n.Kind() == tree.TextNode && !isBlank(n):
			return XML
		}
	}
	return XML
}
