package workbench

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tutti/tutti/internal/config"
)

// Table is the data rows of a file. It has at least one.
type Table struct {
	Columns []string
	rows    [][]string
}

// Row is one of a table's.
type Row struct {
	// Number counts from 1, without the header and empty rows.
	Number          int
	Columns, Values []string
}

const separators = ",;\t|"

// ReadTable reads CSV whose first row names the columns. The separator is a comma,
// a semicolon, a tab or a bar: the one in the header, or on a first line "sep=;".
// Unless tabs separate, the spaces around a value that has no quotes are dropped.
func ReadTable(file string, r io.Reader) (*Table, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, encodings.BOMOverride(transform.Nop)), config.MaxRowsSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(data) > config.MaxRowsSize {
		return nil, fmt.Errorf("%s is larger than the limit of %v for data rows", file, config.Size(config.MaxRowsSize))
	}
	if !bytes.ContainsRune(data, '\n') {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	t, err := parseTable(data)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", file, err)
	}
	return t, nil
}

func parseTable(data []byte) (*Table, error) {
	if err := checkText(data); err != nil {
		return nil, err
	}
	first, _, _ := bytes.Cut(data, []byte("\n"))
	if sep, ok := bytes.CutPrefix(bytes.Trim(first, "\"\r"), []byte("sep=")); ok && len(sep) == 1 && bytes.ContainsAny(sep, separators) {
		return split(data[len(first):], rune(sep[0]), true) // The line break stays, and so the line numbers.
	}
	var fitting []*Table
	var firstErr error
	for _, sep := range separatorsIn(data) {
		if t, err := split(data, sep, false); err == nil {
			fitting = append(fitting, t)
		} else if firstErr == nil {
			firstErr = err
		}
	}
	switch len(fitting) {
	case 0:
		return nil, firstErr
	case 1:
		return fitting[0], nil
	}
	return nil, errors.New("1:1: more than one separator fits; name it on a first line such as sep=;")
}

// checkText refuses what a message could not hold.
func checkText(data []byte) error {
	line, column := 1, 1
	for len(data) > 0 {
		c, size := utf8.DecodeRune(data)
		switch {
		case c == utf8.RuneError && size == 1, c == 0:
			return fmt.Errorf("%d:%d: this is not UTF-8 text; save the file as CSV UTF-8", line, column)
		case c == '\n':
			line, column = line+1, 0
		case c < ' ' && c != '\t' && c != '\r', c == 0xFFFE, c == 0xFFFF:
			return fmt.Errorf("%d:%d: XML cannot hold the character %U", line, column, c)
		}
		data, column = data[size:], column+1
	}
	return nil
}

// separatorsIn returns those that the first line with any text has outside quotes.
func separatorsIn(data []byte) (found []rune) {
	for line := range bytes.Lines(data) {
		if len(bytes.Trim(line, separators+" \"\r\n")) == 0 {
			continue
		}
		quoted := false
		for _, c := range string(line) {
			if quoted = quoted != (c == '"'); !quoted && strings.ContainsRune(separators, c) && !slices.Contains(found, c) {
				found = append(found, c)
			}
		}
		break
	}
	if found == nil {
		return []rune{','}
	}
	return found
}

// split reads a table whose separator was declared, or guessed.
func split(data []byte, separator rune, declared bool) (*Table, error) {
	r := csv.NewReader(bytes.NewReader(data))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	var header []string
	var t Table
	source := lineCursor{data, 1}
	for {
		record, err := r.Read()
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("%d:%d: %w", parse.Line, parse.Column, parse.Err)
		}
		if err != nil && len(t.rows) > 0 {
			return &t, nil
		} else if err != nil {
			return nil, errors.New("1:1: there are no rows; the first row names the columns, and the others hold the data")
		}
		for i, v := range record {
			// The reader trims only the left, and does not say which values had quotes.
			if trimmed := strings.TrimRightFunc(v, unicode.IsSpace); r.TrimLeadingSpace && trimmed != v && source.at(r.FieldPos(i)) != '"' {
				record[i] = trimmed
			}
		}
		field := 0
		switch {
		case !slices.ContainsFunc(record, hasText):
		case header == nil:
			header = record
			field, err = t.name(header)
		case len(header) == 1 && len(t.rows) == 0 && !declared && strings.ContainsAny(record[0], separators[1:]):
			line, _ := r.FieldPos(0)
			return nil, fmt.Errorf("%d:%d: the first row names one column, but this row has a separator: "+
				"remove any title above the header, or add a first line sep=,", line, strings.IndexAny(record[0], separators[1:])+1)
		default:
			field, err = t.add(header, record)
		}
		if err != nil {
			line, column := r.FieldPos(field)
			return nil, fmt.Errorf("%d:%d: %w", line, column, err)
		}
	}
}

// A lineCursor is the rest of a text, from the start of a line. It only moves forward.
type lineCursor struct {
	rest []byte
	line int
}

func (c *lineCursor) at(line, column int) byte {
	for ; c.line < line; c.line++ {
		_, c.rest, _ = bytes.Cut(c.rest, []byte("\n"))
	}
	return c.rest[column-1]
}

func hasText(s string) bool { return strings.TrimSpace(s) != "" }

// name takes the columns from the header. An error is about the field returned.
func (t *Table) name(header []string) (int, error) {
	seen := map[string]bool{}
	for i, name := range header {
		if name = strings.TrimSpace(name); seen[name] {
			return i, fmt.Errorf("two columns are named %.100q", name)
		} else if name != "" {
			seen[name], t.Columns = true, append(t.Columns, name)
		}
	}
	return 0, nil
}

// add keeps the values of the named columns. An error is about the field returned.
func (t *Table) add(header, record []string) (int, error) {
	values := record[:0]
	for i, v := range record {
		if i < len(header) && hasText(header[i]) {
			values = append(values, v)
		} else if hasText(v) {
			return i, fmt.Errorf("column %d has a value but no name; the first row must name every column", i+1)
		}
	}
	if len(values) < len(t.Columns) {
		return len(record) - 1, fmt.Errorf("the row has %d values, but there are %d columns", len(values), len(t.Columns))
	}
	t.rows = append(t.rows, values)
	return 0, nil
}
