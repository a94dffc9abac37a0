package diag

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/tutti/tutti/internal/xml/tree"
)

// reach is how many characters of a long line are shown on each side of the caret.
const reach = 100

// WriteJSON writes the findings as a JSON array, which is [] if there are none.
func (l List) WriteJSON(w io.Writer) error {
	if l == nil {
		l = List{}
	}
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(l)
}

// WriteText writes each finding, with its source line and a caret under the place.
func (l List) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	var (
		doc    *tree.Document
		number int
		line   []rune // kept, since a whole file may be one line
	)
	for _, d := range l {
		fmt.Fprintln(out, Printable(d.String()))
		if d.Document == nil {
			continue
		}
		if d.Document != doc || d.Line != number {
			doc, number, line = d.Document, d.Line, []rune(d.Document.Line(d.Line))
		}
		if len(line) > 0 {
			out.WriteString(excerpt(line, d.Column)) //nolint:errcheck // Flush returns the error
		}
	}
	return out.Flush()
}

// excerpt returns two lines: the source around a column, and a caret.
func excerpt(line []rune, column int) string {
	at := min(max(column-1, 0), len(line))
	start, end := max(at-reach, 0), min(at+reach, len(line))
	before, after := string(line[start:at]), string(line[at:end])
	if start > 0 {
		before = "..." + before
	}
	if end < len(line) {
		after += "..."
	}
	before = Printable(strings.TrimLeft(before, " \t"))
	const indent = "    "
	return indent + before + Printable(after) + "\n" + indent + strings.Repeat(" ", cells(before)) + "^\n"
}

// Printable keeps text on its line, and from commanding a terminal.
func Printable(text string) string { return strings.Map(printable, text) }

// printable keeps a file's control characters away from the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// cells returns the width of s in a terminal.
func cells(s string) int {
	n := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		case !unicode.Is(unicode.Mn, r):
			n++
		}
	}
	return n
}
