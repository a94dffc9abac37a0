package xslt

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/xml/tree"
)

// htmlWriter is the html output method (XSLT 1.0 §16.2). It does not indent.
type htmlWriter struct {
	*output
	buf []byte
}

func (o *output) html(root *tree.Node) []byte {
	w := htmlWriter{output: o}
	pending := o.doctypePublic != "" || o.doctypeSystem != ""
	for n := range root.Children() {
		if pending && n.Kind() == tree.ElementNode {
			pending = false
			w.doctype()
		}
		w.node(n, nil, false)
	}
	return w.buf
}

func (w *htmlWriter) write(parts ...string) {
	for _, s := range parts {
		w.buf = append(w.buf, s...)
	}
}

func (w *htmlWriter) doctype() {
	if w.doctypePublic != "" {
		w.write(`<!DOCTYPE html PUBLIC "`, w.doctypePublic, `"`)
	} else {
		w.write(`<!DOCTYPE html SYSTEM`)
	}
	if w.doctypeSystem != "" {
		w.write(` "`, w.doctypeSystem, `"`)
	}
	w.write(">\n")
}

// node writes n where the namespaces of outer are declared. In a script or a
// style sheet, text is raw.
func (w *htmlWriter) node(n *tree.Node, outer *tree.Scope, raw bool) {
	switch {
	case n.Kind() == tree.ElementNode:
		w.element(n, outer)
	case n.Kind() == tree.TextNode && raw:
		w.write(n.Text())
	case n.Kind() == tree.InstructionNode && !isMark(n):
		w.write("<?", tree.TrimSpace(n.Name().Local+" "+n.Text()), ">")
	default:
		w.buf = tree.Append(w.buf, n, nil)
	}
}

func (w *htmlWriter) element(n *tree.Node, outer *tree.Scope) {
	w.write("<", n.WrittenName())
	scope := w.declare(n, outer)
	isHTML, name := n.Name().Space == "", ""
	if isHTML {
		name = strings.ToLower(n.Name().Local)
	}
	for _, a := range n.Attrs() {
		w.attribute(a, isHTML && a.Name().Space == "")
	}
	if !isHTML && n.Len() == 0 {
		w.write("/>")
		return
	}
	w.write(">")
	if name == "head" {
		w.write(`<meta http-equiv="Content-Type" content="`)
		w.escape(cmp.Or(w.mediaType, "text/html")+"; charset="+cmp.Or(w.encoding, "UTF-8"), true)
		w.write(`">`)
	}
	for child := range n.Children() {
		w.node(child, scope, name == "script" || name == "style")
	}
	if !isEmptyElement(name) {
		w.write("</", n.WrittenName(), ">")
	}
}

// declare writes the namespace declarations that n needs, and returns all those
// then in force.
func (w *htmlWriter) declare(n *tree.Node, scope *tree.Scope) *tree.Scope {
	bind := func(prefix, uri string) {
		if bound := scope.Bind(prefix, uri); bound != scope {
			scope = bound
			w.write(" ", strings.TrimSuffix("xmlns:"+prefix, ":"), `="`)
			w.escape(uri, false)
			w.write(`"`)
		}
	}
	bind(n.Prefix(), n.Name().Space)
	for prefix, uri := range n.Scope().All() {
		if prefix != n.Prefix() {
			bind(prefix, uri)
		}
	}
	return scope
}

func (w *htmlWriter) attribute(a *tree.Node, isHTML bool) {
	w.write(" ", a.WrittenName())
	name, value := strings.ToLower(a.Name().Local), a.Text()
	if isHTML && isBooleanAttribute(name) && strings.EqualFold(value, name) {
		return
	}
	if isHTML && isURIAttribute(name) {
		value = escapeURI(value)
	}
	w.write(`="`)
	w.escape(value, isHTML)
	w.write(`"`)
}

// escape writes the value of an attribute. In HTML, "<" and "&{" stay as they are.
func (w *htmlWriter) escape(value string, isHTML bool) {
	for i := range len(value) {
		switch c := value[i]; {
		case c == '"':
			w.write("&quot;")
		case c == '<' && !isHTML:
			w.write("&lt;")
		case c == '&' && (!isHTML || !strings.HasPrefix(value[i:], "&{")):
			w.write("&amp;")
		default:
			w.buf = append(w.buf, c)
		}
	}
}

// escapeURI is HTML 4.0 §B.2.1. A quotation mark is no URI character either.
func escapeURI(uri string) string {
	var escaped []byte
	for _, c := range []byte(uri) {
		if c < utf8.RuneSelf && c != '"' {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		}
	}
	return string(escaped)
}

func isEmptyElement(name string) bool {
	switch name {
	case "area", "base", "basefont", "br", "col", "frame", "hr", "img", "input", "isindex", "link", "meta", "param":
		return true
	}
	return false
}

func isBooleanAttribute(name string) bool {
	switch name {
	case "checked", "compact", "declare", "defer", "disabled", "ismap", "multiple", "nohref", "noresize",
		"noshade", "nowrap", "readonly", "selected":
		return true
	}
	return false
}

func isURIAttribute(name string) bool {
	switch name {
	case "action", "archive", "background", "cite", "classid", "codebase", "data", "href", "longdesc",
		"profile", "src", "usemap":
		return true
	}
	return false
}
