package tree

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Position is a place in a file. Lines and columns count from 1, and columns
// count characters.
type Position struct {
	File         string
	Line, Column int
}

// String returns file:line:column, without the parts that are not known.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	place := strconv.Itoa(p.Line) + ":" + strconv.Itoa(p.Column)
	if p.File == "" {
		return place
	}
	return p.File + ":" + place
}

// Error is something wrong at a place in a document.
type Error struct {
	Position
	Message string
}

func (e *Error) Error() string {
	if e.Position == (Position{}) {
		return e.Message
	}
	return fmt.Sprintf("%s: %s", e.Position, e.Message)
}

// Document is a parsed file or message. It is safe between goroutines.
type Document struct {
	Name string
	Node *Node // the document node

	source  string // in UTF-8, with line ends normalised
	indexed sync.Once
	marks   []mark // of every markEvery'th byte of source
}

// markEvery bounds the work of finding a position, even in one long line.
const markEvery = 256

// A mark is a line and a column.
type mark struct{ line, column int32 }

// after returns the mark that is reached from m by reading s.
func (m mark) after(s string) mark {
	for i := range len(s) {
		if s[i] == '\n' {
			m = mark{m.line + 1, 1}
		} else if utf8.RuneStart(s[i]) {
			m.column++
		}
	}
	return m
}

func (d *Document) index() {
	d.marks = []mark{{1, 1}}
	for s := d.source; len(s) >= markEvery; s = s[markEvery:] {
		d.marks = append(d.marks, d.marks[len(d.marks)-1].after(s[:markEvery]))
	}
}

// Root returns the document element.
func (d *Document) Root() *Node {
	for element := range d.Node.Elements() {
		return element
	}
	return nil
}

// Position returns where a node of d starts. A nil node, or one that was built
// and not parsed, is at the start of the file.
func (d *Document) Position(n *Node) Position {
	if n == nil {
		return d.position(0)
	}
	return d.position(int(n.offset))
}

func (d *Document) position(offset int) Position {
	d.indexed.Do(d.index)
	offset = min(offset, len(d.source))
	m := d.marks[offset/markEvery].after(d.source[offset-offset%markEvery : offset])
	return Position{d.Name, int(m.line), int(m.column)}
}

// Line returns line n of the source without its end, or "" if there is none.
func (d *Document) Line(n int) string {
	d.indexed.Do(d.index)
	k := max(0, sort.Search(len(d.marks), func(k int) bool { return int(d.marks[k].line) >= n })-1)
	at := int(d.marks[k].line)
	for line := range strings.Lines(d.source[k*markEvery:]) {
		if at == n {
			return strings.TrimSuffix(line, "\n")
		}
		at++
	}
	return ""
}

// Errorf returns an error at the position of n.
func (d *Document) Errorf(n *Node, format string, args ...any) *Error {
	return &Error{d.Position(n), fmt.Sprintf(format, args...)}
}
