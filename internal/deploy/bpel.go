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
		name := tree.Name{Space: tree.TrimSpace(doc.Root().Get("targetNamespace")), Local: tree.TrimSpace(doc.Root().Get("name"))}
		chosen = cmp.Or(u.options.Dialect(name), suggested)
	}
	d, findings := u.readAs(chosen, doc)
	if d != nil {
		return Outcome{File: doc.Name, Dialect: chosen, Definitions: []*Definition{d}, Findings: findings}
	}
	if chosen == dialect.Standard {
		if suggested == dialect.Standard {
			suggested = dialect.ODE
		}
		// A dialect that only skips a misspelt element is no way forward.
		misspelt := func(d diag.Diagnostic) bool { return d.Code == syntax.CodeUnknownElement }
		if other, warnings := u.readAs(suggested, doc); other != nil && !slices.ContainsFunc(warnings, misspelt) {
			first := &findings[slices.IndexFunc(findings, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })]
			first.Message += fmt.Sprintf("; the dialect %s would take this file (--dialect %[1]s)", suggested)
		}
	}
	return Outcome{File: doc.Name, Dialect: chosen, Findings: findings}
}

func (u *unit) readAs(name dialect.Name, doc *tree.Document) (*Definition, diag.List) {
	home := u.homeOf(doc.Name)
	find := &finder{unit: u, home: home, tolerant: name != dialect.Standard}
	recorded := newRecorder(u)
	recorded.finder, recorded.main = find, doc.Name
	files := withShipped(recorded)
	p, findings := dialect.Reader{Dialect: name, Functions: u.options.Functions}.Check(doc, files)
	if findings = append(findings, find.findings...).Sorted(); findings.HasErrors() {
		return nil, findings
	}
	d, err := compileBPEL(name, p, files)
	if err != nil {
		return nil, append(findings, Finding(doc.Name, CodeCompile, err))
	}
	a := recorded.archive(doc)
	a.dialect, d.Unit = name, home.folder
	d.seal(a.encode())
	return d, findings
}

func (o Options) restoreBPEL(name dialect.Name, doc *tree.Document, files tree.Loader) (*Definition, error) {
	p, findings := dialect.Reader{Dialect: name, Functions: o.Functions}.Resolve(doc, files)
	if findings.HasErrors() {
		return nil, errors.New(findings.Errors()[0].String())
	}
	return compileBPEL(name, p, files)
}

func compileBPEL(name dialect.Name, p dialect.Process, files tree.Loader) (*Definition, error) {
	program, err := compile.Process(p.Process, files)
	if err != nil {
		return nil, err
	}
	return &Definition{Source: p.Document, Program: program, Interfaces: p.Definitions, Dialect: name, Hints: p.Hints}, nil
}
