package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tutti/tutti/internal/diag"
)

// table lines up rows for a person.
type table struct {
	*tabwriter.Writer
	text strings.Builder
	out  io.Writer
}

func newTable(w io.Writer) *table {
	t := &table{out: w}
	t.Writer = tabwriter.NewWriter(&t.text, 0, 0, 2, ' ', 0)
	return t
}

// Flush writes the table, with no padding at the ends of its lines.
func (t *table) Flush() error {
	err := t.Writer.Flush()
	defer t.text.Reset()
	for line := range strings.Lines(t.text.String()) {
		if err == nil {
			_, err = fmt.Fprintln(t.out, strings.TrimRight(line, " \n"))
		}
	}
	return err
}

// row keeps each cell on its line, and from commanding the terminal.
func (t *table) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = diag.Printable(cell)
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

// field is a row that is left out if it has no value.
func (t *table) field(name, value string) {
	if value != "" {
		t.row(name+":", value)
	}
}

// section begins a table of its own.
func (t *table) section(headings ...string) {
	t.row()
	t.row(headings...)
}

// more says how to get the next page, if there is one.
func (t *table) more(cursor string) {
	if cursor != "" {
		t.section("There are more: add --cursor " + cursor)
	}
}

// moment is in the local time zone, and empty for the zero time.
func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}

// localName drops the {namespace} of a name.
func localName(name string) string { return name[strings.LastIndexByte(name, '}')+1:] }
