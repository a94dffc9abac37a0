package diag

import (
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/xml/tree"
)

// maxColumn is how far along a line TextPosition will read the source.
const maxColumn = 1000

// TextPosition returns the place in doc of a byte offset in the text that lies
// directly inside an element. Without such text it is that of the element.
func TextPosition(doc *tree.Document, element *tree.Node, offset int) tree.Position {
	var last *tree.Node
	for n := range element.Children() {
		if n.Kind() != tree.TextNode {
			continue
		}
		if offset < len(n.Text()) {
			return advance(doc, doc.Position(n), n.Text()[:offset])
		}
		offset -= len(n.Text())
		last = n
	}
	if last == nil {
		return doc.Position(element)
	}
	return advance(doc, doc.Position(last), strings.TrimRight(last.Text(), " \t\n"))
}

// advance returns the position after text, which starts at p.
func advance(doc *tree.Document, p tree.Position, text string) tree.Position {
	if i := strings.LastIndexByte(text, '\n'); i >= 0 {
		p.Line, p.Column, text = p.Line+strings.Count(text, "\n"), 1, text[i+1:]
	}
	characters := utf8.RuneCountInString(text)
	if tree.IsSpace(text) || p.Column > maxColumn {
		p.Column += characters
		return p
	}
	source := doc.Line(p.Line)
	for range p.Column - 1 {
		_, size := utf8.DecodeRuneInString(source)
		source = source[size:]
	}
	p.Column += utf8.RuneCountInString(source[:written(source, characters)])
	return p
}

// written returns how many bytes of source it takes to write some characters
// of text, with references and the marks of CDATA sections.
func written(source string, characters int) int {
	const open, shut = "<![CDATA[", "]]>"
	rest, inSection := source, false
	for rest != "" {
		switch {
		case !inSection && strings.HasPrefix(rest, open):
			rest, inSection = rest[len(open):], true
		case inSection && strings.HasPrefix(rest, shut):
			rest, inSection = rest[len(shut):], false
		case characters == 0:
			return len(source) - len(rest)
		case !inSection && rest[0] == '&' && strings.Contains(rest, ";"):
			_, rest, _ = strings.Cut(rest, ";")
			characters--
		default:
			_, size := utf8.DecodeRuneInString(rest)
			rest = rest[size:]
			characters--
		}
	}
	return len(source)
}
