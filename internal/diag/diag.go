// Package diag collects findings about source files and shows them to people
// and programs.
//
// A finding always has a place, a severity, a code and a message. The work
// that a broken file can cause here is bounded, however many faults it has.
// The package knows nothing of any language and reads no file.
package diag

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Severity says whether a finding stops a deployment.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Diagnostic is one finding. Lines and columns count from 1.
type Diagnostic struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Message  string   `json:"message"`

	// Document gives the source line to show. It may be nil.
	Document *tree.Document `json:"-"`
}

// FromError returns a diagnostic for a fault that an XML package found.
func FromError(severity Severity, code string, err *tree.Error) Diagnostic {
	return Diagnostic{
		File: err.File, Line: err.Line, Column: err.Column,
		Severity: severity, Code: code, Message: err.Message,
	}
}

// String returns the finding on one line: its place, its code and its message.
func (d Diagnostic) String() string {
	place := tree.Position{File: d.File, Line: d.Line, Column: d.Column}.String()
	if d.Severity == Warning {
		place += ": warning"
	}
	return place + ": " + d.Code + ": " + d.Message
}

// A List is the findings of one run.
type List []Diagnostic

// HasErrors reports whether any finding is an error.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}

// Errors returns the findings that are errors.
func (l List) Errors() List {
	return slices.DeleteFunc(slices.Clone(l), func(d Diagnostic) bool { return d.Severity != Error })
}

// Err returns the findings that are errors as one, with a line for each, or nil.
func (l List) Err() error {
	var errs []error
	for _, d := range l.Errors() {
		errs = append(errs, errors.New(d.String()))
	}
	return errors.Join(errs...)
}

// Sorted returns the findings by file, line, column and code, without repeats.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortFunc(sorted, compare)
	return slices.CompactFunc(sorted, func(a, b Diagnostic) bool { return compare(a, b) == 0 })
}

func compare(a, b Diagnostic) int {
	return cmp.Or(
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Severity, b.Severity),
		cmp.Compare(a.Code, b.Code),
		cmp.Compare(a.Message, b.Message),
	)
}
