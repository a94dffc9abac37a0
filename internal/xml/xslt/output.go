package xslt

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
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
func (o *output) finish(root *tree.Node, unescaped []string) (Result, error) {
	method := o.method
	if method == "" {
		method = impliedMethod(root)
	}
	var err error
	switch {
	case method == Text:
		root = tree.NewDocument(tree.NewText(root.Text()))
	case method == HTML:
		root = tree.NewDocument(tree.NewText(string(fillIn(o.html(root), unescaped))))
	case len(unescaped) > 0:
		root, err = reparse(root, unescaped)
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

// fillIn puts each unescaped text in the place of its mark.
func fillIn(markup []byte, unescaped []string) []byte {
	var filled []byte
	for _, s := range unescaped {
		before, after, _ := bytes.Cut(markup, []byte("<?"+unescapedTarget+"?>"))
		filled, markup = append(append(filled, before...), s...), after
	}
	return append(filled, markup...)
}

// reparse gives the tree that a reader of the output would see, in which the
// unescaped text is markup.
func reparse(root *tree.Node, unescaped []string) (*tree.Node, error) {
	wrapped := tree.NewElement(tree.Name{Local: "result"}, "", nil, nil, root)
	markup := fillIn(tree.Append(nil, wrapped, nil), unescaped)
	doc, err := tree.Parse("", markup, tree.Options{MaxSize: len(markup), MaxDepth: maxResultDepth})
	if problem, ok := errors.AsType[*tree.Error](err); ok {
		return nil, fmt.Errorf("with disable-output-escaping, the result is not well-formed: %s", problem.Message)
	}
	return tree.NewDocument(slices.Collect(doc.Root().Children())...), err
}
