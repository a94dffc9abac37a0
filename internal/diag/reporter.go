package diag

import (
	"fmt"

	"github.com/tutti/tutti/internal/xml/tree"
)

// Limit is how many findings of one severity a [Reporter] keeps. One more, with
// the code [CodeLimit], says that the rest are left out.
const Limit = 10_000

// CodeLimit is the code of the finding that ends a list that is too long.
const CodeLimit = "too-many-findings"

// A Reporter collects findings at the nodes of a document.
type Reporter struct {
	doc *tree.Document
	*findings
}

type findings struct {
	list     List
	counts   map[Severity]int
	compared int // names that Suggest has looked at
}

// NewReporter returns a reporter with no findings.
func NewReporter(doc *tree.Document) *Reporter {
	return &Reporter{doc, &findings{counts: map[Severity]int{}}}
}

// In returns a reporter that adds to the same list, for another document.
func (r *Reporter) In(doc *tree.Document) *Reporter { return &Reporter{doc, r.findings} }

// List returns the findings in the order in which they were made.
func (r *Reporter) List() List { return r.list }

// Errorf reports an error at a node.
func (r *Reporter) Errorf(n *tree.Node, code, format string, args ...any) {
	r.Report(Error, r.doc.Position(n), code, fmt.Sprintf(format, args...))
}

// Warnf reports a warning at a node.
func (r *Reporter) Warnf(n *tree.Node, code, format string, args ...any) {
	r.Report(Warning, r.doc.Position(n), code, fmt.Sprintf(format, args...))
}

// Report adds a finding at a position.
func (r *Reporter) Report(severity Severity, at tree.Position, code, message string) {
	r.counts[severity]++
	switch n := r.counts[severity]; {
	case n > Limit+1:
		return
	case n > Limit:
		code, message = CodeLimit, fmt.Sprintf("more %ss follow, past the limit of %d", severity, Limit)
	}
	d := FromError(severity, code, &tree.Error{Position: at, Message: message})
	if r.doc != nil && r.doc.Name == at.File {
		d.Document = r.doc
	}
	r.list = append(r.list, d)
}
