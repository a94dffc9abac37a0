package tree

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Append appends n to dst as XML in UTF-8, with no XML declaration. The
// namespaces in outer are taken to be declared around it.
//
// Each element gets the declarations that it needs to keep all of its in-scope
// namespaces, and a name whose prefix is unbound or clashes is given one that
// works. A character that XML forbids becomes U+FFFD. An attribute or
// namespace node on its own is written as its value.
func Append(dst []byte, n *Node, outer *Scope) []byte {
	w := writers.Get().(*writer)
	w.buf, w.namespaces.outer = dst, outer
	w.node(n, surroundings{outer, outer.uri("")})
	dst, *w = w.buf, writer{namespaces: declarations{stack: emptied(w.namespaces.stack)}}
	writers.Put(w)
	return dst
}

var writers = sync.Pool{New: func() any { return new(writer) }}

// String returns n as XML.
func (n *Node) String() string { return string(Append(nil, n, nil)) }

type writer struct {
	buf        []byte
	namespaces declarations // of prefixes only: surroundings has the default
}

// surroundings are what the start tags around a node have declared.
type surroundings struct {
	scope        *Scope // all of whose prefixes are in force
	defaultSpace string
}

func (w *writer) write(s string) { w.buf = append(w.buf, s...) }

func (w *writer) node(n *Node, around surroundings) {
	switch n.kind {
	case DocumentNode:
		w.children(n, around)
	case ElementNode:
		w.element(n, around)
	case CommentNode:
		w.comment(n.value())
	case InstructionNode:
		w.instruction(n.tag.Local, n.value())
	default:
		w.buf = appendEscaped(w.buf, n.value(), textEscapes)
	}
}

func (w *writer) children(n *Node, around surroundings) {
	for child := range n.Children() {
		w.node(child, around)
	}
}

func (w *writer) element(n *Node, around surroundings) {
	declared := len(w.namespaces.stack)
	if n.scope != around.scope {
		w.declareScope(n.scope, around.scope)
	}
	prefix, defaultSpace := w.elementPrefix(n)
	w.buf = append(w.buf, '<')
	w.name(prefix, n.tag.Local)
	if defaultSpace != around.defaultSpace {
		w.attr("", "xmlns", defaultSpace)
	}
	w.writeDeclarations(declared)
	for _, a := range n.Attrs() {
		before := len(w.namespaces.stack)
		prefix := w.attrPrefix(a.tag)
		w.writeDeclarations(before)
		w.attr(prefix, a.tag.Local, a.value())
	}
	if n.far() == nil && n.Len() == 0 {
		w.buf = append(w.buf, '/', '>')
	} else {
		w.buf = append(w.buf, '>')
		w.content(n, surroundings{n.scope, defaultSpace})
		w.buf = append(w.buf, '<', '/')
		w.name(prefix, n.tag.Local)
		w.buf = append(w.buf, '>')
	}
	w.namespaces.popTo(declared)
}

// content writes the children of n: from their source, if n has that and it
// means the same here.
func (w *writer) content(n *Node, around surroundings) {
	if l := n.lazy(); l != nil && w.inForce(l.scope, around) {
		w.write(l.source)
		return
	}
	w.children(n, around)
}

func (w *writer) inForce(s *Scope, around surroundings) bool {
	if s != around.scope {
		for prefix, uri := range s.All() {
			if prefix != "" && w.namespaces.uri(prefix) != uri {
				return false
			}
		}
	}
	return s.uri("") == around.defaultSpace
}

// declareScope puts the prefixes of s in force, given that those of known
// are. Only the parts of their chains that the two do not share can differ.
func (w *writer) declareScope(s, known *Scope) {
	unshared := make([]*Scope, 0, 8)
	for a, b := s, known; a != b; {
		if a.chain() >= b.chain() {
			unshared, a = append(unshared, a), a.parent
		} else {
			if a == nil {
				break
			}
			unshared, b = append(unshared, b), b.parent
		}
	}
	for _, part := range slices.Backward(unshared) {
		for _, b := range part.bindings {
			if uri := s.uri(b.prefix); b.prefix != "" && uri != "" && uri != w.namespaces.uri(b.prefix) {
				w.namespaces.push(b.prefix, uri)
			}
		}
	}
}

// elementPrefix returns the prefix to write n with, having put it in force,
// and the default namespace that n is to have.
func (w *writer) elementPrefix(n *Node) (prefix, defaultSpace string) {
	prefix, space := n.tag.prefix, n.tag.Space
	if space == "" {
		return "", ""
	}
	defaultSpace = n.scope.uri("")
	switch {
	case prefix == "" && space == defaultSpace, prefix != "" && w.namespaces.uri(prefix) == space:
		return prefix, defaultSpace
	case n.scope.uri(prefix) != "" || isReserved(prefix, space):
		return w.otherPrefix(space), defaultSpace
	case prefix != "":
		w.namespaces.push(prefix, space)
		return prefix, defaultSpace
	case n.lazy() != nil:
		// A new default namespace would capture the names in the source text.
		return w.otherPrefix(space), defaultSpace
	}
	return "", space
}

// attrPrefix returns the prefix to write an attribute with, having put it in
// force. It rebinds none, since the same tag may have used it already.
func (w *writer) attrPrefix(t *tag) string {
	if t.Space == "" {
		return ""
	}
	if t.prefix != "" {
		uri := w.namespaces.uri(t.prefix)
		if uri == t.Space {
			return t.prefix
		}
		if uri == "" && !isReserved(t.prefix, t.Space) {
			w.namespaces.push(t.prefix, t.Space)
			return t.prefix
		}
	}
	return w.otherPrefix(t.Space)
}

// otherPrefix returns a prefix that is in force for space, making one up if
// there is none.
func (w *writer) otherPrefix(space string) string {
	d := &w.namespaces
	for _, decl := range d.stack {
		if decl.uri == space && d.uri(decl.prefix) == space {
			return decl.prefix
		}
	}
	if prefix, _ := d.outer.PrefixOf(space); prefix != "" && d.uri(prefix) == space {
		return prefix
	}
	for i := 1; ; i++ {
		if prefix := "ns" + strconv.Itoa(i); d.uri(prefix) == "" {
			d.push(prefix, space)
			return prefix
		}
	}
}

func (w *writer) writeDeclarations(from int) {
	for _, d := range w.namespaces.stack[from:] {
		w.attr("xmlns", d.prefix, d.uri)
	}
}

func (w *writer) name(prefix, local string) {
	if prefix != "" {
		w.buf = append(append(w.buf, prefix...), ':')
	}
	w.write(local)
}

func (w *writer) attr(prefix, local, value string) {
	w.buf = append(w.buf, ' ')
	w.name(prefix, local)
	w.buf = append(appendEscaped(append(w.buf, '=', '"'), value, attrEscapes), '"')
}

// comment writes a comment, spacing out the hyphens that would end it, as
// XSLT 1.0 §7.4 has it.
func (w *writer) comment(text string) {
	for strings.Contains(text, "--") {
		text = strings.ReplaceAll(text, "--", "- -")
	}
	w.write("<!--")
	w.buf = appendEscaped(w.buf, text, noEscapes)
	if strings.HasSuffix(text, "-") {
		w.write(" ")
	}
	w.write("-->")
}

// instruction writes a processing instruction, spacing out any ?> in it, as
// XSLT 1.0 §7.3 has it.
func (w *writer) instruction(target, data string) {
	w.write("<?")
	w.write(target)
	if data != "" {
		w.write(" ")
		w.buf = appendEscaped(w.buf, strings.ReplaceAll(data, "?>", "? >"), noEscapes)
	}
	w.write("?>")
}

// escapes says which bytes cannot simply be copied, and what to write for
// those that are ASCII.
type escapes struct {
	special [256]bool
	as      [utf8.RuneSelf]string
}

// A parser would normalise a carriage return, and any white space in an
// attribute, unless it is written as a reference.
var (
	noEscapes   = newEscapes(nil)
	textEscapes = newEscapes(map[byte]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '\r': "&#13;"})
	attrEscapes = newEscapes(map[byte]string{
		'&': "&amp;", '<': "&lt;", '"': "&quot;", '\r': "&#13;", '\n': "&#10;", '\t': "&#9;",
	})
)

func newEscapes(as map[byte]string) *escapes {
	e := new(escapes)
	for c := range e.special {
		e.special[c] = c >= utf8.RuneSelf || !IsChar(rune(c))
	}
	for c, s := range as {
		e.special[c], e.as[c] = true, s
	}
	return e
}

func appendEscaped(dst []byte, s string, e *escapes) []byte {
	copied := 0
	for i := 0; i < len(s); i++ {
		if !e.special[s[i]] {
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 || !IsChar(r) {
			escape := string(utf8.RuneError)
			if r < utf8.RuneSelf && e.as[r] != "" {
				escape = e.as[r]
			}
			dst = append(append(dst, s[copied:i]...), escape...)
			copied = i + size
		}
		i += size - 1
	}
	return append(dst, s[copied:]...)
}
