package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/bpel/compile"
	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
)

func (u *unit) readBPEL(doc *tree.Document) Outcome {
	home := u.homeOf(doc.Name)
	suggested := home.dialectOf(doc.Name)
	if suggested == "" {
		suggested = dialect.Suggested(doc, &finder{unit: u, home: home})
	}
	chosen := suggested
	if u.options.Dialect != nil {
		chosen = cmp.Or(u.options.Dialect(processName(doc)), suggested)
	}
	if chosen == dialect.ODE && home.marker.Path == DescriptorName {
		return u.readListed(doc, home)
	}
	d, findings := u.readAs(chosen, doc, nil)
	if d != nil {
		return Outcome{File: doc.Name, Dialect: chosen, Definitions: []*Definition{d}, Findings: findings}
	}
	if chosen == dialect.Standard {
		if suggested == dialect.Standard {
			suggested = dialect.ODE
		}
		// A dialect that only skips a misspelt element is no way forward.
		misspelt := func(d diag.Diagnostic) bool { return d.Code == syntax.CodeUnknownElement }
		if other, warnings := u.readAs(suggested, doc, nil); other != nil && !slices.ContainsFunc(warnings, misspelt) {
			first := &findings[slices.IndexFunc(findings, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })]
			first.Message += fmt.Sprintf("; the dialect %s would take this file (--dialect %[1]s)", suggested)
		}
	}
	return Outcome{File: doc.Name, Dialect: chosen, Findings: findings}
}

// readAs reads a process, by its entry in a descriptor unless l is nil.
func (u *unit) readAs(name dialect.Name, doc *tree.Document, l *listing) (*Definition, diag.List) {
	home := u.homeOf(doc.Name)
	find := &finder{unit: u, home: home, tolerant: name != dialect.Standard}
	recorded := newRecorder(u)
	recorded.finder, recorded.main = find, doc.Name
	files := withShipped(recorded)
	p, findings := l.reader(name, u.options, doc, files).Check(doc, files)
	if l != nil {
		findings = append(findings, l.Findings...)
		_, _ = l.load(descriptorLocation) // It has been read, and is only recorded here.
	}
	if findings = append(findings, find.findings...).Sorted(); findings.HasErrors() {
		return nil, findings
	}
	d, planned, err := compileBPEL(name, p, files, l)
	if err != nil {
		return nil, append(findings, Finding(doc.Name, CodeCompile, err))
	}
	if findings = append(findings, planned...); findings.HasErrors() {
		return nil, findings
	}
	a := recorded.archive(doc)
	if l != nil {
		l.keep(a, u, doc)
	}
	a.dialect, d.Unit = name, home.folder
	d.seal(a.encode())
	return d, findings
}

func (o Options) restoreBPEL(a *archive, doc *tree.Document, files tree.Loader) (*Definition, error) {
	l, err := a.listing(doc, files)
	if err != nil {
		return nil, err
	}
	p, findings := l.reader(a.dialect, o, doc, files).Resolve(doc, files)
	if findings.HasErrors() {
		return nil, errors.New(findings.Errors()[0].String())
	}
	d, _, err := compileBPEL(a.dialect, p, files, l)
	return d, err
}

func compileBPEL(name dialect.Name, p dialect.Process, files tree.Loader, l *listing) (*Definition, diag.List, error) {
	program, err := compile.Process(p.Process, files)
	if err != nil {
		return nil, nil, err
	}
	d := &Definition{Source: p.Document, Program: program, Interfaces: p.Definitions, Dialect: name}
	if name != dialect.ODE {
		return d, nil, nil
	}
	return d, d.planODE(p.Hints, l), nil
}
